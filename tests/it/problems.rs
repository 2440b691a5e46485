//! `judge problem`, and what a change means for the verdicts already given.

use std::os::unix::fs::symlink;

use serde_json::json;

use crate::harness::programs::{sum, sum_with};
use crate::harness::{Judge, Outcome, assert_fields, column, eventually};

fn test_names(judge: &Judge, slug: &str) -> Vec<String> {
    column(&judge.json(&format!("test list {slug}")), "name")
}

fn is_stale(judge: &Judge, id: i64) -> bool {
    judge.json(&format!("show {id}"))["stale"].as_bool().unwrap()
}

#[test]
fn a_plain_folder_becomes_a_problem_with_its_tests_in_natural_order() {
    let judge = Judge::start();
    for (number, extension) in [(1, "ans"), (2, "out"), (10, "OUT")] {
        judge.write(format!("Lab 1/{number}.in"), format!("{number} 1\r\n"));
        judge.write(format!("Lab 1/{number}.{extension}"), format!("\u{feff}{}\r\n", number + 1));
    }
    judge.write("Lab 1/statement.md", "Add two numbers.\x1b[2J");
    judge.write("Lab 1/notes.docx", "");
    let added = judge.run_args(["problem", "add", "Lab 1/", "--json"]).ok();
    let expected = json!({
        "slug": "lab-1", "name": "lab-1", "revision": 1, "time_limit_ms": 1000,
        "memory_limit_mib": 256, "test_count": 3, "scoring": "pass-fail", "visible": true,
        "opens_at": null, "due_at": null,
    });
    assert_fields(&added.notes(&["notes.docx", "line ends"]).json(), expected);
    assert_eq!(test_names(&judge, "lab-1"), ["secret/1", "secret/2", "secret/10"]);
    assert_eq!(judge.submit("lab-1", sum())["verdict"], "AC");
    judge.run("problem show lab-1").prints(&[r"Add two numbers.\x1b[2J"]);
}

#[test]
fn a_zip_from_a_mac_is_read_and_what_was_skipped_is_listed() {
    let judge = Judge::start();
    let files = [
        ("week/tests/1.in", "1 2\n"),
        ("week/tests/1.out", "3\n"),
        ("week/tests/2.in", "2 2\n"),
        ("week/tests/2.ans", "4\n"),
        ("week/.DS_Store", "\0"),
        ("__MACOSX/week/tests/._1.in", "\0"),
    ];
    judge.zip("week.zip", &files);
    judge.run("problem add week.zip").ok().notes(&["skipped", "__MACOSX", ".DS_Store"]);
    assert_eq!(test_names(&judge, "week"), ["secret/1", "secret/2"]);
}

#[test]
fn what_is_not_a_whole_problem_is_refused_and_leaves_nothing() {
    let judge = Judge::start();
    let before = judge.json("problem list");
    judge.write("words/readme.md", "hello");
    judge.run("problem add words").refused(&["no test inputs", "readme.md", "1.in"]);
    judge.write("half/1.in", "1 2\n");
    judge.run("problem add half").refused(&["1.in", "no answer", "--reference"]);
    judge.run("problem add half/1.in").refused(&["folder", "judge test add"]);
    judge.run("problem add absent").refused(&["absent"]);
    judge.write("broken.zip", "PK\x03\x04 and no more");
    judge.run("problem add broken.zip").refused(&["broken.zip", "cannot unpack"]);
    judge.zip("escape.zip", &[("../1.in", "1 2\n"), ("../1.ans", "3\n")]);
    judge.run("problem add escape.zip").refused(&["../1.in", "outside"]);
    symlink(judge.write("private", "3\n"), judge.path("half/1.ans")).unwrap();
    judge.run("problem add half").refused(&["1.ans", "outside"]);
    assert_eq!(judge.json("problem list"), before);
}

#[test]
fn a_slug_is_safe_in_a_path_and_a_url() {
    let judge = Judge::with_sum();
    for slug in ["../up", "Two Words", "", "a?b", &"x".repeat(100)] {
        judge.run_args(["problem", "add", "sum", "--slug", slug]).refused(&["lower-case"]);
        judge.run_args(["problem", "show", slug]).refused(&["no problem"]);
    }
}

#[test]
fn a_mistyped_slug_gets_a_suggestion_from_every_command() {
    let judge = Judge::start();
    judge.copy("a", sum());
    for command in [
        "submit snkae a",
        "problem show Snake",
        "problem set snak --time-limit 2",
        "problem remove snakes",
        "test list snkae",
        "test add snkae a",
        "test generate snkae",
        "history --problem snkae",
        "grade snkae a",
    ] {
        judge.run(command).refused(&["did you mean `snake`?"]);
    }
    judge.run("problem show chess").refused(&["judge problem list"]);
}

#[test]
fn a_new_reference_remakes_its_answers_and_leaves_given_ones() {
    let judge = Judge::start();
    judge.copy("wrong", sum_with("if (a == 7) a++;"));
    judge.copy("right", sum());
    judge.write("sum/made.in", "7 1\n");
    judge.add_sum("--reference wrong");
    let answer = |name: &str| judge.run(&format!("test show sum {name} --answer")).ok().stdout;
    assert_eq!(answer("made"), "9\n");
    judge
        .run("problem set sum --reference right")
        .ok()
        .notes(&["1 answer:", "secret/made: was 9, now 8"]);
    assert_eq!(answer("made"), "8\n");
    judge.copy("worse", sum_with("a++;"));
    judge.run("problem set sum --reference worse").ok().notes(&["fails", "secret/2"]);
    assert_eq!(answer("2"), "42\n");
    judge.copy("crashing", sum_with("abort();"));
    judge.run("problem set sum --reference crashing").refused(&["secret/made", "SIGABRT"]);
    assert_eq!(answer("made"), "9\n");
}

#[test]
fn adding_a_folder_again_keeps_what_an_instructor_set_and_added() {
    let judge = Judge::start();
    judge.copy("right", sum());
    judge.add_sum("--time-limit 3 --memory-limit 64 --reference right --visible false");
    judge.pipe("8 8\n", "test add sum - --name extra").ok();
    judge.write("sum/4.in", "4 4\n");
    let again = judge.run("problem add sum --memory-limit 128 --json").ok();
    let expected = json!({
        "revision": 3, "test_count": 5, "time_limit_ms": 3000, "memory_limit_mib": 128,
        "visible": false,
    });
    assert_fields(&again.notes(&["secret/extra"]).json(), expected);
}

#[test]
fn settings_change_one_at_a_time() {
    let judge = Judge::with_sum();
    let set = |settings: &str| judge.json(&format!("problem set sum {settings}"));
    assert_fields(&set("--time-limit 2.5"), json!({"time_limit_ms": 2500, "revision": 2}));
    assert_fields(
        &set("--memory-limit 64"),
        json!({"time_limit_ms": 2500, "memory_limit_mib": 64}),
    );
    assert_fields(&set("--memory-limit 64 --visible no"), json!({"visible": false, "revision": 3}));
    let dates = json!({"opens_at": "2027-01-05T00:00:00Z", "due_at": "2027-01-12T23:59:59Z"});
    assert_fields(&set("--opens 2027-01-05 --due 2027-01-12"), dates);
    judge.run("problem set sum --due 2027-01-04").refused(&["before it opens"]);
    assert_fields(
        &set("--opens none"),
        json!({"opens_at": null, "due_at": "2027-01-12T23:59:59Z"}),
    );
    judge.run("problem set sum").refused(&["--time-limit"]);
}

#[test]
fn a_deadline_is_read_in_the_callers_time_zone_and_marks_late_work() {
    let judge = Judge::with_sum();
    let mut set = judge.command(["problem", "set", "sum", "--json", "--due", "2020-01-12 09:30"]);
    assert_eq!(Outcome::of(set.env("TZ", "CST-8")).ok().json()["due_at"], "2020-01-12T01:30:00Z");
    assert_fields(&judge.submit("sum", sum()), json!({"verdict": "AC", "late": true}));
    judge.run("problem set sum --due 2h").ok();
    assert_fields(&judge.json("show 1"), json!({"late": false, "stale": false}));
}

#[test]
fn odd_limits_are_refused() {
    let judge = Judge::with_sum();
    for seconds in ["0", "-1", "1e9", "0.0001"] {
        judge.run(&format!("problem set sum --time-limit {seconds}")).refused(&["600 seconds"]);
    }
    for seconds in ["2s", "NaN", "inf"] {
        judge
            .run(&format!("problem set sum --time-limit {seconds}"))
            .refused(&["a number", "no unit", "0.5"]);
    }
    judge.run("problem set sum --memory-limit 1G").refused(&["no unit", "256"]);
    for mib in ["0", "-1", "4294967360"] {
        judge.run(&format!("problem set sum --memory-limit {mib}")).refused(&["65536 MiB"]);
    }
    assert_eq!(judge.json("problem show sum")["revision"], 1);
}

#[test]
fn a_problem_with_no_tests_accepts_nothing() {
    let judge = Judge::with_sum();
    judge.copy("a", sum());
    judge.run("submit sum a").ok();
    judge.run("test remove sum 1 2 3").ok();
    judge.run("submit sum a").refused(&["no tests", "judge test add"]);
    assert!(is_stale(&judge, 1));
}

#[test]
fn a_removed_problem_keeps_its_history_and_can_come_back() {
    let judge = Judge::with_sum();
    let submission = judge.submit("sum", judge.copy("a", sum()));
    judge.run("problem remove sum").ok();
    assert_eq!(column(&judge.json("problem list"), "slug"), ["flood", "snake"]);
    judge.run("submit sum a").refused(&["removed"]);
    assert_eq!(judge.json("show 1"), submission);
    assert_eq!(column(&judge.json("history --problem sum"), "id"), ["1"]);
    judge.add_sum("");
    judge.run("submit sum a").ok();
}

#[test]
fn a_verdict_is_stale_once_a_change_could_alter_it() {
    let judge = Judge::with_sum();
    judge.submit("sum", sum());
    judge.submit("sum", sum_with("if (a == 20) a++;"));
    let staleness = || [1, 2].map(|id| is_stale(&judge, id));
    judge.run("problem set sum --time-limit 2").ok();
    assert_eq!(staleness(), [false, false]);
    judge.write("key", "16\n");
    judge.pipe("8 8\n", "test add sum - --name new --answer key").ok();
    assert_eq!(staleness(), [true, false], "the wrong one still fails an earlier test");
    judge.run("history").prints(&["stale"]);
    judge.run("show 1").prints(&["revision 1", "stale"]);
    judge.run("test remove sum new 2").ok();
    assert_eq!(staleness(), [false, true]);
    assert_eq!(column(&judge.json("show 2")["runs"], "test"), ["sample/1", "secret/2"]);
}

#[test]
fn a_timeout_is_stale_once_the_limit_is_raised() {
    let judge = Judge::start();
    judge.add_sum("--time-limit 0.1");
    assert_eq!(judge.submit("sum", sum_with("while (clock() < 60e6) {}"))["verdict"], "TLE");
    judge.run("problem set sum --time-limit 0.05").ok();
    assert!(!is_stale(&judge, 1));
    judge.run("problem set sum --time-limit 2").ok();
    assert!(is_stale(&judge, 1));
}

#[test]
fn a_test_added_during_grading_leaves_the_verdict_on_its_own_revision() {
    let judge = Judge::with_config("workers = 2");
    judge.add_sum("--time-limit 5");
    judge.write("key", "16\n");
    let id = judge.enqueue("sum", sum_with("if (a == 1) sleep(1);"));
    eventually("it begins", || judge.json(&format!("show {id}"))["state"] != "queued");
    judge.pipe("8 8\n", "test add sum - --answer key").ok();
    let expected =
        json!({"verdict": "AC", "revision": 1, "stale": true, "message": "passed 3 tests"});
    assert_fields(&judge.wait(id), expected);
}
