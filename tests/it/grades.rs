//! Deadlines, extensions and the gradebook.

use serde_json::{Value, json};

use crate::harness::programs::{sum, sum_with};
use crate::harness::{Judge, assert_fields, column};

/// A course with `ada`, `bo` and `cy`, in which `sum` is due at noon on 2026-03-10. The program
/// `right` scores 100 on it, and `half` 50.
fn course() -> Judge {
    let judge = Judge::start();
    judge.add_sum("--scoring per-test --due 2026-03-10T12:00Z");
    judge.write("class.txt", "ada\nbo\ncy\n");
    judge.run("user import class.txt").ok();
    judge.copy("right", sum());
    judge.copy("half", sum_with("a = labs(a);"));
    judge
}

fn grade(judge: &Judge, student: usize, flags: &str) -> Value {
    judge.json(&format!("gradebook --problem sum {flags}"))[student]["problems"][0].clone()
}

#[test]
fn the_best_or_last_on_time_score_counts_with_any_later_one_beside_it() {
    let judge = course();
    judge.run("submit sum right --as ada --at 2026-03-09").ok();
    judge.run("submit sum half --as ada --at 2026-03-10T12:00:00Z").exits(1);
    judge.run("submit sum half --as bo --at 2026-03-10T19:59+08:00").exits(1);
    let late = judge.json("submit sum right --as bo --at 2026-03-10T12:00:01Z");
    assert_fields(&late, json!({"user": "bo", "late": true, "verdict": "AC"}));
    assert_ne!(late["submitted_by"], "bo");
    judge.run("submit sum right --as cy --at 2026-03-09 --samples").ok();

    assert_eq!(column(&judge.json("gradebook"), "name"), ["ada", "bo", "cy"]);
    assert_fields(
        &grade(&judge, 0, ""),
        json!({"score": 100, "submission": 1, "late_score": null}),
    );
    assert_fields(&grade(&judge, 0, "--policy last"), json!({"score": 50, "submission": 2}));
    let bo = json!({"score": 50, "late_score": 100, "late_submitted_at": "2026-03-10T12:00:01Z", "identical_to": ["ada"]});
    assert_fields(&grade(&judge, 1, ""), bo);
    assert_fields(
        &grade(&judge, 2, ""),
        json!({"score": null, "submission": null, "identical_to": []}),
    );
}

#[test]
fn an_extension_covers_work_already_sent_and_never_shortens_a_deadline() {
    let judge = course();
    judge.run("submit sum right --as ada --at 2026-03-11").ok();
    judge.run_args(["extend", "sum", "ada", "--due", "2026-03-12 08:00 Asia/Shanghai"]).ok();
    assert_fields(&judge.json("show 1"), json!({"late": false, "due_at": "2026-03-12T00:00:00Z"}));
    assert_fields(&grade(&judge, 0, ""), json!({"score": 100, "late_score": null}));
    judge.run("problem set sum --due 2026-04-01T00:00Z").ok();
    assert_eq!(judge.json("show 1")["due_at"], "2026-04-01T00:00:00Z");
    judge.run("extend flood ada --due 3d").refused(&["no deadline"]);
}

#[test]
fn a_student_cannot_choose_the_name_or_time_of_a_submission() {
    let judge = course();
    let dee = judge.add_user("dee", "student");
    dee.run("submit sum right --as dee --at 2026-03-01").refused(&["an instructor"]);
    assert_eq!(dee.json("submit sum right")["late"], true);
    judge.run("submit sum right --as ada --at 2999-01-01").refused(&["future"]);
}

#[test]
fn an_override_stands_until_it_is_cleared_and_stale_grades_are_warned_of() {
    let judge = course();
    judge.run("submit sum right --as ada --at 2026-03-09").ok();
    judge.run("override sum ada --score 70 --reason copied").ok();
    assert_fields(&grade(&judge, 0, ""), json!({"score": 70, "overridden": true, "stale": false}));
    judge.run("override sum ada --clear --reason appeal").ok();
    judge.write("9.ans", "18\n");
    judge.pipe("9 9\n", "test add sum - --answer 9.ans").ok();
    assert_fields(&grade(&judge, 0, ""), json!({"score": 100, "overridden": false, "stale": true}));
    judge.run("gradebook").ok().notes(&["judge rejudge sum"]);
}

#[test]
fn no_cell_of_the_gradebook_is_read_as_a_formula() {
    let judge = course();
    judge
        .run_args(["user", "set", "ada", "--full-name", "=HYPERLINK(\"x\"),é", "--email=@a;+b"])
        .ok();
    judge.run("override sum ada --score 7.5 --reason x").ok();
    let csv = judge.run("gradebook --problem sum --csv").ok().stdout;
    let header = "\u{feff}name,full_name,email,student_id,sum,sum late_score,sum late_submitted_at,sum remarks\n";
    assert_eq!(
        csv,
        format!(
            "{header}ada,\"'=HYPERLINK(\"\"x\"\"),é\",'@a;'+b,,7.5,,,overridden: x\nbo,,,,,,,\ncy,,,,,,,\n"
        )
    );
}

#[test]
fn a_deadline_is_read_as_it_is_printed_and_23_59_lasts_its_minute() {
    let judge = course();
    let set = |due: &str| judge.run_args(["problem", "set", "sum", "--json", "--due", due]);
    assert_eq!(set("2026-07-01 23:59 EDT").ok().json()["due_at"], "2026-07-02T03:59:59Z");
    assert_eq!(judge.json("submit sum right --as ada --at 2026-07-02T03:59:30Z")["late"], false);
    set("2026-07-05 12:00 PST").refused(&["several time zones"]);
    set("2026-01-05 12:00 CST").refused(&["several time zones", "America/Chicago"]);
}

#[test]
fn a_deadline_in_the_past_is_warned_of() {
    let judge = course();
    judge.run("problem set sum --due 2001-01-01").ok().notes(&["in the past", "late"]);
    judge.run("problem set sum --reveal true").ok().notes(&["in the past", "hidden tests"]);
    assert_eq!(judge.run("problem set sum --due 2999-01-01").ok().stderr, "");
    judge.run("problem add sum --due 2002-01-01").ok().notes(&["in the past", "hidden tests"]);
    judge.run("problem remove sum").ok();
    judge.run("problem add sum").ok().notes(&["in the past", "hidden tests"]);
}

#[test]
fn an_extension_or_override_says_what_it_replaces() {
    let judge = course();
    judge.run("extend sum ada --due 2026-03-20").ok();
    judge.run("extend sum ada --due none --dry-run").ok().notes(&["replaces", "2026-03-20"]);
    let slip = judge.run("extend sum ada --due 2025-03-21").ok();
    slip.notes(&["warning", "before the deadline", "replaces", "2026-03-20"]);

    judge.run("extend sum ada --due 2999-01-01").ok();
    judge.run("problem set sum --reveal true").ok();
    judge.run("extend sum ada --due none --dry-run").ok().notes(&["hidden tests at once"]);

    judge.run("override sum ada --score 80 --reason talked").ok();
    judge.run("override sum ada --score 8 --reason slip --dry-run").ok().notes(&["score of 80"]);
    assert_eq!(grade(&judge, 0, "")["score"], 80);
}

#[test]
fn the_time_and_memory_on_a_hidden_test_do_not_spell_out_its_input() {
    let judge = Judge::with_sum();
    let ada = judge.add_user("ada", "student");
    judge.copy("spy", sum_with("memset(malloc(b << 19), 1, b << 19); usleep(1000 * b);"));
    let submission = ada.json("submit sum spy");
    let runs = &submission["runs"];
    assert_eq!(column(runs, "rounded_up"), ["false", "true", "true"]);
    assert_eq!(column(runs, "memory_kib")[1..], ["32768", "32768"]);
    for run in &runs.as_array().unwrap()[1..] {
        assert_eq!(run["wall_ms"].as_f64().unwrap() % 1000.0, 0.0);
    }
    assert_fields(&submission, json!({"memory_kib": 32768, "rounded_up": true}));
    ada.run("history").prints(&["≤ 32 MiB"]);
    assert!(judge.json("show 1")["runs"][1]["memory_kib"].as_u64().unwrap() < 20 << 10);

    judge.copy("slow", sum_with("while (a == 20);"));
    let message = ada.run("submit sum slow --json").exits(1).json()["message"].clone();
    assert_eq!(message, "secret/2: computed for longer than the limit");
}
