//! Interactive and multi-pass problems.

use std::path::PathBuf;

use super::{Fixture, MODERN, checker, wrong_if};
use crate::harness::assert_has;
use crate::harness::programs::{main_of, sum, sum_with};

const ASK: &str = r#"printf("%ld %ld\n", a, b); fflush(stdout);
    if (scanf("%ld", &got) != 1 || got != a + b) return 43;"#;
/// Asks for a + b, and then for 100 more than the reply.
const ASK_TWICE: &str = r#"if (scanf("%ld", &got) != 1 || got != a + b) return 43;
    if (b != 100) feedback("nextpass.in", "%ld 100\n", got);"#;

fn interactive(interactor: &str) -> Fixture {
    let p = Fixture::with_tests(&format!("{MODERN}type: interactive"));
    p.remove("data/secret/3.ans").program("output_validator/talk", checker(interactor)).add().ok();
    p
}

fn after_replying(statements: &str) -> PathBuf {
    sum_with(&format!(r#"printf("%ld\n", a + b); fflush(stdout); {statements}"#))
}

#[test]
fn a_solution_talks_to_the_interactor() {
    let p = interactive(ASK);
    let grades =
        [(sum(), "AC 100"), (wrong_if("a == 3"), "WA 0"), (after_replying("abort();"), "RTE 0")];
    p.assert_grades(&grades);
    p.assert_grades_through("--dialect legacy", &grades);
}

#[test]
fn a_crash_is_not_blamed_on_the_reply_that_never_came() {
    assert_eq!(interactive(ASK).grade(sum_with("abort();")), "RTE 0");
}

#[test]
fn two_sides_that_wait_for_each_other_are_out_of_time() {
    let p = interactive(ASK);
    p.judge.run("problem set p --time-limit 0.1").ok();
    assert_eq!(p.grade(sum_with(r#"printf("%ld\n", a + b); getchar(); getchar();"#)), "TLE 0");
}

#[test]
fn the_time_that_an_interactor_takes_is_not_the_solutions() {
    // Each takes longer than the 1.3 s for which the solution may sit idle.
    for delay in ["while (clock() < 1.5 * CLOCKS_PER_SEC);", "sleep(2);"] {
        let p = interactive(&format!("if (a == 2) {{ {delay} }} {ASK}"));
        p.judge.run("problem set p --time-limit 0.1").ok();
        assert_eq!(p.grade(sum()), "AC 100");
        assert_eq!(p.grade(sum_with("if (a == 2) getchar(), getchar();")), "TLE 0");
    }
}

#[test]
fn a_solution_that_writes_a_megabyte_before_reading_gets_a_normal_verdict() {
    let p = interactive(ASK);
    let spaces = r#"long a, b; printf("%1000000s", ""); fflush(stdout);
        if (scanf("%ld %ld", &a, &b) == 2) printf("%ld\n", a + b);"#;
    assert_eq!(p.grade(main_of(spaces)), "AC 100");
}

#[test]
fn an_interactor_that_rejects_first_always_decides() {
    let p = interactive("return 43;");
    let babbler = main_of(r#"for (int i = 0; i < 1000000; i++) puts("1"); abort();"#);
    let ids: Vec<_> = (0..100).map(|_| p.judge.enqueue("p", &babbler)).collect();
    p.judge.wait_until_idle();
    let rejected = p.judge.json("history --verdict WA --limit 200");
    assert_eq!(rejected.as_array().unwrap().len(), ids.len());
}

#[test]
fn an_interactor_whose_solution_has_gone_is_not_killed_for_writing() {
    let p =
        interactive(r#"if (getchar() == EOF) printf("%1000000s", ""); fflush(stdout); return 43;"#);
    assert_eq!(p.grade(main_of("")), "WA 0");
}

#[test]
fn an_interactor_that_crashes_is_the_judges_error() {
    assert_eq!(interactive("abort();").grade(sum()), "JE 0");
}

#[test]
fn a_multi_pass_solution_runs_again_on_what_the_checker_leaves() {
    let p = Fixture::with_tests("validation: custom multi-pass");
    p.program("output_validator/again", checker(ASK_TWICE)).add().ok();
    let hoarder = sum_with(r#"if (b == 100 && access("kept", F_OK)) b++; fopen("kept", "w");"#);
    p.assert_grades(&[(sum(), "AC 100"), (wrong_if("b == 100"), "WA 0"), (hoarder, "WA 0")]);
    p.judge.run("problem export p old --dialect legacy").refused(&["multi-pass"]);
}

#[test]
fn passes_may_be_interactive() {
    let p = Fixture::with_tests(&format!("{MODERN}type: [interactive, multi-pass]"));
    let interactor = format!(r#"printf("%ld %ld\n", a, b); fflush(stdout); {ASK_TWICE}"#);
    p.program("output_validator/again", checker(&interactor)).add().ok();
    p.assert_grades(&[(sum(), "AC 100"), (wrong_if("b == 100"), "WA 0")]);
}

#[test]
fn a_pass_too_many_is_the_judges_error() {
    let p =
        Fixture::with_tests(&format!("{MODERN}type: multi-pass\nlimits: {{validation_passes: 3}}"));
    p.program("output_validator/again", checker(r#"feedback("nextpass.in", "1 2\n");"#)).add().ok();
    assert_eq!(p.grade(sum()), "JE 0");
    assert_has(&p.message(sum()), &["3"]);
}
