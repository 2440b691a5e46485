//! Partial credit: both dialects of groups, custom graders, and equal shares.

use super::{Fixture, MODERN, checker, wrong_if};
use crate::harness::programs::{self, sum, sum_with};

const TESTS: [&str; 5] = ["sample/1", "secret/a/2", "secret/a/3", "secret/b/4", "secret/b/5"];

fn scored(version: &str) -> Fixture {
    let p = Fixture::new(&format!("problem_format_version: {version}\ntype: scoring"));
    p.tests(&TESTS);
    p
}

#[test]
fn legacy_groups_inherit_their_rules_key_by_key() {
    for version in ["legacy", "2023-07-draft"] {
        let p = scored(version);
        p.file(
            "data/testdata.yaml",
            "on_reject: continue\nrange: 0 100\ngrader_flags: ignore_sample",
        );
        p.file("data/secret/testdata.yaml", "grader_flags: no_errors accept_if_any_accepted");
        p.file(
            "data/secret/a/testdata.yaml",
            "on_reject: break\naccept_score: 30\ngrader_flags: min",
        );
        p.file(
            "data/secret/b/testdata.yaml",
            "accept_score: '70'\ngrader_flags: always_accept avg",
        );
        p.add().ok();
        p.assert_grades(&[
            (wrong_if("a == 1"), "AC 100"),
            (wrong_if("a == 3"), "AC 70"),
            (wrong_if("a == 5"), "AC 65"),
        ]);
        p.judge.run("problem export p new --dialect 2025-09").refused(&["legacy grading"]);
    }
}

#[test]
fn a_legacy_checker_may_give_the_scores() {
    let p =
        Fixture::with_tests("type: scoring\nvalidation: custom score\ngrading: {objective: min}");
    let by_output = r#"if (scanf("%ld", &got) && got) feedback("score.txt", "%ld", got);"#;
    p.program("output_validators/score", checker(by_output)).add().ok();
    p.assert_grades(&[
        (sum(), "AC 36"),
        (wrong_if("1"), "AC 39"),
        (sum_with("a = b = 0;"), "JE 0"),
    ]);
}

#[test]
fn a_custom_grader_combines_its_groups_children() {
    let source = r#"int main(int argc, char **argv) {
        char verdict[9];
        double score, passed = 0;
        while (scanf("%8s %lf", verdict, &score) == 2) passed += score;
        if (passed == 0) return 1;
        printf("AC %f\n", passed * passed * atoi(argv[1]));
    }"#;
    let p = Fixture::new("type: scoring");
    p.tests(&["secret/1", "secret/2", "secret/3"]);
    p.file("data/secret/testdata.yaml", "grading: custom\ngrader_flags: 10\non_reject: continue");
    p.add().refused(&["graders/"]);
    p.program("graders/square", programs::c(source, &[])).add().ok();
    p.assert_grades(&[(sum(), "AC 90"), (wrong_if("a == 1"), "AC 40"), (wrong_if("1"), "JE 0")]);
}

#[test]
fn grader_flags_shape_the_verdict_of_a_pass_fail_problem() {
    let p = Fixture::with_tests("");
    p.file("data/testdata.yaml", "on_reject: continue\ngrader_flags: ignore_sample").add().ok();
    assert_eq!(p.judge.json("problem show p")["scoring"], "pass-fail");
    let mixed = sum_with("if (a == 3) abort(); b++;");
    p.assert_grades(&[
        (wrong_if("a == 1"), "AC 100"),
        (wrong_if("a == 2"), "WA 0"),
        (mixed, "RTE 0"),
    ]);
}

#[test]
fn modern_groups_aggregate_and_require_each_other() {
    let p = scored("2025-09");
    p.file("data/secret/a/test_group.yaml", "max_score: 30");
    p.file(
        "data/secret/b/test_group.yaml",
        "max_score: 70\nscore_aggregation: sum\nrequire_pass: secret/a",
    );
    p.add().ok();
    p.assert_grades(&[
        (sum(), "AC 100"),
        (wrong_if("a == 5"), "WA 65"),
        (wrong_if("a == 3"), "WA 0"),
    ]);
    p.judge.run("problem export p old --dialect legacy").refused(&["scored groups"]);
    p.judge.run("problem set p --scoring pass-fail").ok();
    p.assert_grades(&[(sum(), "AC 100"), (wrong_if("a == 5"), "WA 0")]);
}

#[test]
fn a_modern_checker_scales_a_tests_worth() {
    let p = scored("2025-09");
    let by_excess = r#"if (scanf("%ld", &got)) feedback("score_multiplier.txt", "%f", 1 - (got - answer) / 2.0);"#;
    p.program("output_validator/scale", checker(by_excess)).add().ok();
    p.assert_grades(&[
        (sum(), "AC 100"),
        (wrong_if("a == 2"), "AC 87.5"),
        (sum_with("b--;"), "JE 0"),
    ]);
}

#[test]
fn groups_that_do_not_add_up_are_refused() {
    let p = scored("2025-09");
    p.file("data/secret/a/test_group.yaml", "max_score: 30")
        .add()
        .refused(&["secret/b/4.in", "no scored group"]);
    for (settings, words) in [
        ("score_aggregation: sum", "b/test_group.yaml: max_score must be given"),
        ("max_score: 70\nrequire_pass: [c]", "secret/c is neither"),
        ("max_score: 70\nscore_aggregation: avg", "pass-fail or sum or min"),
        ("accept_score: 70", "different dialects"),
    ] {
        p.file("data/secret/b/test_group.yaml", settings).add().refused(&[words]);
    }
    p.remove("data/secret/b").file("problem.yaml", MODERN).add().refused(&["type: scoring"]);
}

#[test]
fn per_test_scoring_shares_100_among_the_hidden_tests() {
    let p = Fixture::new("");
    p.remove("problem.yaml").tests(&TESTS).judge.run("problem add p --scoring per-test").ok();
    let grades = [(sum(), "AC 100"), (wrong_if("a == 4"), "WA 75"), (wrong_if("a == 1"), "WA 100")];
    p.assert_grades(&grades);
    p.assert_grades_through("--dialect legacy", &grades);
}
