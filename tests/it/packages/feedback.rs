//! What a package lets a student know of a hidden test that they fail.

use std::path::PathBuf;

use super::{Fixture, LEGACY, MODERN, wrong_if};
use crate::harness::assert_has;

fn submit(slug: &str, file: PathBuf) -> String {
    format!("submit {slug} {} --json", file.display())
}

#[test]
fn full_feedback_shows_a_hidden_test_only_to_a_student_who_fails_it() {
    let p = Fixture::with_tests(MODERN);
    p.file("data/secret/2.yaml", "full_feedback: true\nhint: Mind the carry");
    p.add().ok().notes(&["full_feedback is set for secret/2"]);
    p.judge.run("problem export p copy").ok();
    p.judge.run("problem add copy").ok();
    p.judge.run("problem export p old --dialect legacy").refused(&["cannot express"]);
    let student = p.judge.add_user("ann", "student");
    for slug in ["p", "copy"] {
        let failed = student.run(&submit(slug, wrong_if("a == 2"))).json();
        assert_eq!(failed["runs"][1]["input"], "2 10\n");
        assert_has(failed["message"].as_str().unwrap(), &["13", "hint: Mind the carry"]);
        let passed = student.run(&submit(slug, wrong_if("a == 3"))).json().to_string();
        assert_has(&passed, &["the test is hidden"]);
        assert!(!["2 10", "3 10", "carry"].iter().any(|it| passed.contains(it)), "{passed}");
    }
}

#[test]
fn a_hint_does_not_open_its_test_and_survives_an_export_in_either_dialect() {
    let p = Fixture::with_tests(LEGACY);
    p.file("data/secret/3.hint", "Try odd\r\nnumbers\r\n").add().ok();
    let student = p.judge.add_user("ann", "student");
    for dialect in ["legacy", "2025-09"] {
        p.judge.run(&format!("problem export p {dialect} --dialect {dialect}")).ok();
        p.judge.run(&format!("problem add {dialect}")).ok();
        let failed = student.run(&submit(dialect, wrong_if("a == 3"))).json();
        assert_eq!(failed["message"], "secret/3: the test is hidden; hint: Try odd numbers");
        assert!(failed["runs"][2]["input"].is_null(), "{failed}");
    }
}
