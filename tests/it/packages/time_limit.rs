//! The time limit that `submissions.yaml` leads to, and its margins.

use std::path::PathBuf;

use super::{Fixture, LEGACY, MODERN};
use crate::harness::programs::{sum, sum_with};

/// A right solution that takes `ms` of CPU time on the test `secret/2`, and no time on others.
fn slow_on_2(ms: u32) -> PathBuf {
    sum_with(&format!("while (a == 2 && clock() < CLOCKS_PER_SEC / 1000 * {ms});"))
}

#[test]
fn a_rule_for_some_tests_bounds_the_inferred_limit_on_those_alone() {
    let limits = "limits: {time_resolution: 10, time_multipliers: {ac_to_time_limit: 60}}";
    let p = Fixture::with_tests(&format!("{MODERN}{limits}"));
    p.remove(".timelimit").program("submissions/accepted/quick", sum());
    p.program("submissions/accepted/slow", slow_on_2(200));
    for (rules, is_timed) in [
        ("{}", true),
        ("accepted/slow: {use_for_time_limit: false}", false),
        ("accepted/slow: {secret/2: {use_for_time_limit: false}}", false),
        ("accepted/slow: {secret/3: {use_for_time_limit: false}}", true),
        ("accepted: {permitted: [AC, TLE]}\n'*/*': {secret/2: {permitted: [AC]}}", true),
        ("accepted: {permitted: [AC, TLE]}\n'*/*': {secret/3: {permitted: [AC]}}", false),
        ("accepted: {use_for_time_limit: false}\n'*/slow': {use_for_time_limit: lower}", true),
    ] {
        p.file("submissions/submissions.yaml", rules).add().ok();
        let limit = p.judge.json("problem show p")["time_limit_ms"].as_u64().unwrap();
        assert_eq!(limit > 10_000, is_timed, "{rules}: {limit} ms");
    }
}

#[test]
fn verify_fails_an_accepted_solution_that_is_too_near_the_limit() {
    let p = Fixture::with_tests(&format!(
        "{MODERN}limits: {{time_multipliers: {{ac_to_time_limit: 20}}}}"
    ));
    p.program("submissions/accepted/slow", slow_on_2(200));
    p.judge.run("verify p").exits(1).prints(&["accepted/slow takes", "secret/2", "20 times"]);
    p.judge.run("verify p --time-limit 3").ok().notes(&["20 times"]);
    p.file("submissions/submissions.yaml", "accepted/slow: {use_for_time_limit: false}");
    p.judge.run("verify p").ok();
}

#[test]
fn verify_fails_a_slow_solution_that_is_too_near_the_limit_and_only_notes_a_legacy_one() {
    let margin =
        |times| format!("{MODERN}limits: {{time_multipliers: {{time_limit_to_tle: {times}}}}}");
    let p = Fixture::with_tests(&margin(20));
    p.file(".timelimit", "0.1").program("submissions/time_limit_exceeded/near", slow_on_2(400));
    p.judge.run("verify p").exits(1).prints(&["near takes only", "20 times"]);
    p.add().ok();
    p.judge.run("problem export p copy").ok();
    p.judge.run("verify copy").exits(1).prints(&["near takes only"]);
    p.file("problem.yaml", margin(2)).judge.run("verify p").ok();
    p.file("problem.yaml", format!("{LEGACY}limits: {{time_safety_margin: 20}}"));
    p.judge.run("verify p").ok().notes(&["near takes only"]);
}
