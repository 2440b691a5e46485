//! The files that solutions, validators and checkers find where they run.

use super::{Fixture, MODERN, checker};
use crate::harness::programs::{sum, sum_source};

fn source(statements: &str) -> String {
    format!("#include <stdio.h>\n{}", sum_source(statements))
}

#[test]
fn a_solution_finds_the_included_files_and_a_tests_file_replaces_one() {
    let p = Fixture::with_tests(MODERN);
    p.file("include/default/extra.txt", "0").file("data/secret/3.files/extra.txt", "5");
    p.file("data/secret/3.ans", "18\n").add().ok();
    let adding = r#"long c; if (fscanf(fopen("extra.txt", "r"), "%ld", &c)) b += c;"#;
    p.assert_grades(&[(p.judge.write("adding.c", source(adding)), "AC 100")]);
}

#[test]
fn a_validator_finds_its_own_files_what_it_built_and_the_tests_files() {
    let p = Fixture::with_tests(MODERN);
    p.file("input_validators/v/build", "cp limit made")
        .file("input_validators/v/run", "exec sh check.sh")
        .file("input_validators/v/limit", "2")
        .file(
            "input_validators/v/check.sh",
            "read a b\n[ $a -le $(cat made) ] || [ -f waiver ] && exit 42\nexit 43\n",
        );
    p.add().refused(&["data/secret/3.in", "invalid input"]);
    p.file("data/secret/3.files/waiver", "").add().ok();
    p.assert_grades(&[(sum(), "AC 100")]);
    p.file("data/secret/3.files/limit", "9").add().refused(&["3.in", "both have a file limit"]);
}

#[test]
fn a_checker_finds_the_submitted_and_the_included_files() {
    let p = Fixture::with_tests(MODERN);
    let looking = r#"if (!fopen("words.txt", "r") || !fopen("wanted.c", "r")) return 43;"#;
    p.program("output_validator/check", checker(looking));
    p.file("include/default/words.txt", "one").add().ok();
    let named = |name: &str| p.judge.write(name, source(""));
    p.assert_grades(&[(named("wanted.c"), "AC 100"), (named("other.c"), "WA 0")]);
}

#[test]
fn a_submitted_file_cannot_pose_as_one_that_a_checkers_script_runs() {
    let p = Fixture::with_tests(MODERN);
    p.file(
        "output_validator/run",
        "[ ! -e helper.c -a -e submitted-helper.c ] && exit 42\nexit 43",
    );
    p.add().ok();
    assert_eq!(p.grade(p.judge.write("helper.c", source(""))), "AC 100");
}
