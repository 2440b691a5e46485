//! `judge rejudge`, changing the reference, and `judge problem audit`.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::harness::programs::{sum, sum_with};
use crate::harness::{Judge, assert_fields, column, eventually};

/// Computes for `b` milliseconds when `a` is 1000, and fills `b` MiB when `a` is 2000.
const HUNGRY: &str = "
    if (a == 1000) while (clock() < b * 1000) {}
    if (a == 2000) memset(malloc(b << 20), 1, b << 20);";

fn add_test(judge: &Judge, name: &str, a: i64, b: i64) {
    judge.write(format!("{name}.in"), format!("{a} {b}\n"));
    judge.write(format!("{name}.ans"), format!("{}\n", a + b));
    judge.run(&format!("test add sum {name}.in --answer {name}.ans --replace")).ok();
}

#[test]
fn a_new_test_costs_one_run_for_each_submission_that_reaches_it() {
    let judge = Judge::with_sum();
    judge.submit("sum", sum());
    judge.submit("sum", sum_with("a = (int) a;"));
    judge.submit("sum", sum_with("a++;"));
    judge.write("big.in", "5000000000 1\n");
    judge.write("big.ans", "5000000001\n");
    judge
        .run("test add sum big.in big.ans")
        .prints(&["2 verdicts are now stale", "judge rejudge sum"]);

    let change = json!({"id": 2, "user": judge.json("status")["user"], "from": "AC", "to": "WA", "from_score": 100, "to_score": 0});
    let preview =
        json!({"submission_count": 2, "runs_executed": 2, "runs_reused": 6, "changes": [change]});
    assert_fields(&judge.json("rejudge sum --dry-run"), preview);
    assert_fields(&judge.json("show 2"), json!({"verdict": "AC", "stale": true, "earlier": []}));

    let applied =
        json!({"submission_count": 2, "runs_executed": 0, "runs_reused": 8, "changes": [change]});
    assert_fields(&judge.json("rejudge sum"), applied);
    let shown = judge.json("show 2");
    assert_fields(&shown, json!({"verdict": "WA", "stale": false, "revision": 2}));
    assert_fields(&shown["earlier"][0], json!({"verdict": "AC", "revision": 1}));
    assert_eq!(column(&shown["runs"], "verdict"), ["AC", "AC", "AC", "WA"]);
    assert_eq!(column(&judge.json("history --verdict WA"), "id"), ["3", "2"]);
    judge.run("rejudge sum").ok().prints(&["No verdict is stale"]);
    assert_fields(&judge.json("rejudge sum --full"), json!({"runs_executed": 9, "runs_reused": 0}));
    assert_fields(&judge.json("rejudge sum --full --submission 3"), json!({"submission_count": 1}));
    judge.run("rejudge flood --submission 3").refused(&["is for sum"]);
}

#[test]
fn adding_a_test_can_rejudge_at_once() {
    let judge = Judge::with_sum();
    judge.submit("sum", sum_with("if (a == 7) a = 0;"));
    judge.write("7.ans", "14\n");
    judge
        .pipe("7 7\n", "test add sum - --answer 7.ans --rejudge")
        .ok()
        .prints(&["1 of 1 verdict changed"]);
    assert_eq!(judge.json("show 1")["verdict"], "WA");
}

#[test]
fn raising_the_time_limit_reruns_only_the_timeouts() {
    let judge = Judge::start();
    judge.add_sum("--time-limit 0.2");
    add_test(&judge, "slow", 1000, 500);
    judge.submit("sum", sum());
    assert_eq!(judge.submit("sum", sum_with(HUNGRY))["verdict"], "TLE");
    judge.run("problem set sum --time-limit 3").prints(&["1 verdict is now stale"]);
    let rejudge = judge.json("rejudge sum");
    assert_fields(&rejudge, json!({"submission_count": 1, "runs_executed": 1, "runs_reused": 3}));
    assert_fields(&rejudge["changes"][0], json!({"from": "TLE", "to": "AC"}));
}

#[test]
fn a_full_rejudge_replaces_the_runs_that_later_ones_reuse() {
    let judge = Judge::with_sum();
    judge.submit("sum", sum());
    add_test(&judge, "extra", 4, 4);
    judge.run("rejudge sum").ok();
    judge.run("test remove sum extra").ok();
    judge.run("rejudge sum --full").ok();
    add_test(&judge, "extra", 4, 4);
    assert_fields(&judge.json("rejudge sum"), json!({"runs_executed": 1, "runs_reused": 3}));
}

#[derive(Clone, Debug)]
enum Change {
    /// Adds or replaces the test of this number.
    Put(u8, i64, i64),
    WrongAnswer(u8),
    Remove(u8),
    Set(&'static str),
    Preview,
    Rejudge,
}

fn changes() -> impl Strategy<Value = Vec<Change>> {
    let inputs = prop::sample::select(&[(1000, 100), (2000, 40), (7, 1), (8, 2), (9, 3)][..]);
    let settings = [
        "--time-limit 0.05",
        "--time-limit 2",
        "--memory-limit 20",
        "--memory-limit 200",
        "--scoring per-test",
        "--scoring pass-fail",
    ];
    let change = prop_oneof![
        4 => (0..3u8, inputs).prop_map(|(test, (a, b))| Change::Put(test, a, b)),
        1 => (0..3u8).prop_map(Change::WrongAnswer),
        1 => (0..3u8).prop_map(Change::Remove),
        4 => prop::sample::select(settings.to_vec()).prop_map(Change::Set),
        1 => Just(Change::Preview),
        3 => Just(Change::Rejudge),
    ];
    prop::collection::vec(change, 14)
}

proptest! {
    #![proptest_config(Config {
        cases: 5, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..Config::default()
    })]

    #[test]
    fn after_any_changes_an_incremental_verdict_equals_a_fresh_one(changes in changes()) {
        let judge = Judge::with_sum();
        let programs = ["", HUNGRY, "if (a == 7) a = 0;", "if (a == 8) abort();"].map(sum_with);
        for program in &programs {
            judge.submit("sum", program);
        }
        for change in changes {
            match change {
                Change::Put(test, a, b) => add_test(&judge, &format!("t{test}"), a, b),
                Change::WrongAnswer(test) => {
                    judge.write("wrong.ans", "1\n");
                    judge.write(format!("t{test}.in"), "7 1\n");
                    judge.run(&format!("test add sum t{test}.in --replace --answer wrong.ans")).ok();
                }
                Change::Remove(test) => drop(judge.run(&format!("test remove sum t{test}"))),
                Change::Set(setting) => drop(judge.run(&format!("problem set sum {setting}")).ok()),
                Change::Preview => drop(judge.run("rejudge sum --dry-run").ok()),
                Change::Rejudge => drop(judge.run("rejudge sum").ok()),
            }
        }
        judge.run("rejudge sum").ok();
        let result = |submission: Value| [submission["verdict"].clone(), submission["score"].clone()];
        for (id, program) in (1..).zip(&programs) {
            prop_assert_eq!(result(judge.json(&format!("show {id}"))), result(judge.submit("sum", program)));
        }
    }
}

/// A judge with one worker, and six submissions that each take a second or more to rejudge.
fn with_a_long_rejudge() -> (Judge, i64) {
    let judge = Judge::with_config("workers = 1");
    judge.add_sum("");
    for _ in 0..6 {
        judge.submit("sum", sum_with("if (a > 100) usleep(250000);"));
    }
    for test in 1..=4 {
        add_test(&judge, &format!("nap{test}"), 100 + test, 0);
    }
    let id = judge.json("rejudge sum --no-wait")["id"].as_i64().unwrap();
    (judge, id)
}

fn progress(judge: &Judge, id: i64) -> Value {
    judge.http(&format!("GET /api/v1/rejudges/{id}"), &[], "").json()
}

#[test]
fn a_rejudge_yields_to_a_submission_and_can_be_cancelled() {
    let (judge, id) = with_a_long_rejudge();
    assert_eq!(judge.submit("sum", sum())["verdict"], "AC");
    assert_eq!(progress(&judge, id)["state"], "running");
    judge.run("rejudge sum --cancel").ok().prints(&["Cancelled"]);
    let stale =
        column(&judge.json("history"), "stale").iter().filter(|stale| *stale == "true").count();
    assert!(stale > 0);
    assert_fields(&progress(&judge, id), json!({"state": "cancelled", "done": 6 - stale}));
}

#[test]
fn a_rejudge_goes_on_after_a_crash() {
    let (mut judge, id) = with_a_long_rejudge();
    eventually("one is rejudged", || progress(&judge, id)["done"] != 0);
    judge.kill();
    judge.serve();
    eventually("all are rejudged", || progress(&judge, id)["state"] == "done");
    assert_fields(&progress(&judge, id), json!({"submission_count": 6, "runs_executed": 24}));
    for submission in judge.json("history").as_array().unwrap() {
        assert_fields(submission, json!({"stale": false, "verdict": "AC"}));
        assert_eq!(submission["earlier"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_checker_that_crashes_in_a_rejudge_costs_nobody_their_verdict() {
    let judge = Judge::start();
    judge.write("p/problem.yaml", "validation: custom\n");
    judge.write("p/data/secret/1.in", "1 2\n");
    judge.write("p/data/secret/1.ans", "3\n");
    for (code, revision) in [(42, 1), (1, 2)] {
        judge.write("p/output_validators/check.c", format!("int main(void) {{ return {code}; }}"));
        assert_eq!(judge.json("problem add p --time-limit 5")["revision"], revision);
        judge.submit("p", sum());
    }
    assert_fields(
        &judge.run("rejudge p --json").exits(3).json(),
        json!({"failed_count": 1, "changes": []}),
    );
    assert_fields(&judge.json("show 1"), json!({"verdict": "AC", "stale": true}));
}

#[test]
fn a_change_that_would_break_the_scored_groups_is_refused() {
    let judge = Judge::start();
    judge.write("p/problem.yaml", "type: scoring\n");
    judge.write("p/data/testdata.yaml", "accept_score: 10\nrange: 0 10\n");
    judge.write("p/data/secret/1.in", "1 2\n");
    judge.write("p/data/secret/1.ans", "3\n");
    judge.run("problem add p --time-limit 5").ok();
    judge
        .pipe("2 1\n", "test add p - --answer p/data/secret/1.ans")
        .refused(&["scored groups", "range"]);
}

#[test]
fn a_new_reference_shows_its_differences_and_spares_given_answers() {
    let judge = Judge::start();
    judge.copy("old", sum_with("if (a == 9) a = 0;"));
    judge.copy("new", sum_with("if (a == 20) a = 0;"));
    judge.add_sum("--reference old");
    judge.pipe("9 1\n", "test add sum - --name nine").ok();
    let answer = |test: &str| judge.run(&format!("test show sum {test} --answer")).ok();

    let differences = ["secret/nine: was 1, now 10", "the reference itself fails secret/2"];
    judge.run("problem set sum --reference new --dry-run").ok().notes(&differences);
    assert_eq!(judge.json("problem show sum")["revision"], 2);
    judge.run("problem set sum --reference new").ok().notes(&differences);
    answer("nine").prints(&["10"]);
    answer("2").prints(&["42"]);
}

#[test]
fn an_audit_says_which_tests_catch_what() {
    let judge = Judge::start();
    judge.copy("right", sum());
    judge.add_sum("--reference right --time-limit 0.5");
    add_test(&judge, "slow", 1000, 1000);
    judge.submit("sum", sum());
    judge.submit("sum", sum_with("a = labs(a);"));
    judge.submit("sum", sum_with("if (a > 10) abort();"));
    judge.submit("sum", sum_with(HUNGRY));
    let audit = judge.json("problem audit sum");
    assert_eq!(column(&audit["solutions"], "submission"), ["4", "3", "2"]);
    assert_eq!(audit["solutions"][1]["rejected_by"], json!(["secret/2", "secret/slow"]));
    assert_fields(&audit, json!({"idle_tests": ["sample/1"], "uncaught": []}));
    assert_eq!(audit["caught_once"].as_array().unwrap().len(), 2);
    let timing = &audit["timing"];
    assert_eq!(timing["slowest_right"]["solution"], "right");
    assert!(
        (900.0..1900.0).contains(&timing["fastest_too_slow"]["cpu_ms"].as_f64().unwrap()),
        "{timing}"
    );
    assert_eq!(timing["suggested_time_limit_ms"], 500);
}
