//! Example solutions: what `judge verify` expects of them, and what an import takes from them.

use std::path::PathBuf;

use super::{Fixture, LEGACY, MODERN, wrong_if};
use crate::harness::column;
use crate::harness::programs::{sum, sum_source, sum_with};

/// The examples that `judge verify` finds not to be as expected.
#[track_caller]
fn unexpected(p: &Fixture) -> Vec<String> {
    let outcome = p.judge.run("verify p --json");
    let found = outcome.json();
    assert_eq!(column(&found["errors"], "0"), [""; 0], "{outcome}");
    let rows =
        column(&found["submissions"], "path").into_iter().zip(column(&found["submissions"], "ok"));
    let paths: Vec<_> = rows
        .filter(|(_, ok)| ok != "true")
        .map(|(path, _)| path.replace("submissions/", ""))
        .collect();
    outcome.exits(i32::from(!paths.is_empty()));
    paths
}

fn wrong_then_crashing() -> PathBuf {
    sum_with("if (a == 3) abort(); b++;")
}

fn source(statements: &str) -> String {
    format!("#include <stdio.h>\n#include <time.h>\n{}", sum_source(statements))
}

#[test]
fn legacy_folders_speak_of_the_whole_verdict_and_modern_ones_of_each_test() {
    let p = Fixture::with_tests(LEGACY);
    p.program("submissions/accepted/right", sum())
        .program("submissions/accepted/wrong", wrong_if("a == 3"));
    p.program("submissions/wrong_answer/mixed", wrong_then_crashing());
    p.program("submissions/runtime_error/mixed", wrong_then_crashing());
    p.program("submissions/rejected/right", sum())
        .program("submissions/drafts/wrong", wrong_if("1"));
    p.add().ok().notes(&["submissions/drafts: the name says no verdict"]);
    let lenient = ["accepted/wrong", "rejected/right"];
    assert_eq!(unexpected(&p), lenient);
    p.file("problem.yaml", MODERN);
    assert_eq!(
        unexpected(&p),
        [&lenient[..], &["runtime_error/mixed", "wrong_answer/mixed"]].concat()
    );
    p.remove("").judge.run("problem export p p").ok();
    assert_eq!(unexpected(&p), lenient);
}

#[test]
fn a_folder_may_spell_its_verdict_as_other_judges_do() {
    let p = Fixture::with_tests(LEGACY);
    p.program("submissions/run_time_exception/crashing", sum_with("abort();"));
    p.program("submissions/run_time_exception/right", sum());
    p.program("submissions/Brute-Force/wrong", wrong_if("1"));
    assert_eq!(unexpected(&p), ["Brute-Force/wrong", "run_time_exception/right"]);
}

#[test]
fn submissions_yaml_replaces_a_folders_defaults_and_adds_rules() {
    let p = Fixture::with_tests(MODERN);
    p.program("submissions/wrong_answer/mixed", wrong_then_crashing());
    p.program("submissions/other/two", wrong_if("a == 2"))
        .program("submissions/other/three", wrong_if("a == 3"));
    p.program("submissions/other/untouched", wrong_if("1"));
    p.file(
        "submissions/submissions.yaml",
        "wrong_answer: {permitted: [WA, RTE]}\n\
         '*/t{wo,hree}':\n  sample: {permitted: [AC]}\n  secret/*2: {required: [WA]}\n  secret/9: {required: [WA]}\n",
    );
    assert_eq!(unexpected(&p), ["other/three"]);
    p.add().ok().notes(&["secret/9 matches no test"]);
    p.file("submissions/submissions.yaml", "'**': {}").add().refused(&["submissions.yaml", "`**`"]);
}

#[test]
fn a_comment_may_say_what_is_expected_and_a_compile_error_is_one_row() {
    let p = Fixture::with_tests(LEGACY);
    let comment = "// @EXPECTED_RESULTS@: TIMELIMIT, WRONG-ANSWER\n";
    p.file("submissions/mixed/wrong.c", comment.to_owned() + &source("b++;"));
    p.file("submissions/mixed/right.c", comment.to_owned() + &source(""));
    p.file("submissions/accepted/broken.c", "int main(")
        .file("submissions/accepted/old.exe", b"MZ\x90\0\x03\0");
    assert_eq!(unexpected(&p), ["accepted/broken.c", "mixed/right.c"]);
}

#[test]
fn a_time_limit_is_inferred_from_the_slowest_accepted_solution() {
    let p = Fixture::new("limits: {time_multiplier: 100}");
    p.remove(".timelimit").tests(&["secret/1"]).add().refused(&["--time-limit"]);
    p.program("submissions/accepted/quick", sum());
    p.program("submissions/accepted/slow", sum_with("while (clock() < CLOCKS_PER_SEC / 5);"));
    p.program(
        "submissions/time_limit_exceeded/slower",
        sum_with("while (clock() < 5 * CLOCKS_PER_SEC);"),
    );
    p.add().ok().notes(&["inferred", "submissions/accepted/slow"]);
    let limit = p.judge.json("problem show p")["time_limit_ms"].as_u64().unwrap();
    assert!((20_000..100_000).contains(&limit) && limit.is_multiple_of(1000), "{limit}");
}

#[test]
fn the_model_solution_or_else_a_compiled_one_answers_later_tests() {
    let p = Fixture::with_tests(MODERN);
    p.file("submissions/accepted/a.py", "print(sum(map(int, input().split())))");
    p.file("submissions/accepted/b.c", source("")).program("submissions/accepted/c", sum());
    p.remove("data/secret/3.ans").add().ok().notes(&["accepted/b.c makes the missing answers"]);
    p.file("submissions/submissions.yaml", "accepted/c: {model_solution: true}");
    p.add().ok().notes(&["accepted/c makes the missing answers"]);
    p.remove("submissions/accepted/a.py").add().ok();
    p.judge.pipe("7 8\n", "test add p - --name later").ok();
    assert_eq!(p.judge.run("test show p later --answer").stdout, "15\n");
}

#[test]
fn included_files_are_built_into_each_solution() {
    let p = Fixture::with_tests(&format!("{MODERN}constants: {{format: '%ld'}}"));
    let driver = r#"#include <stdio.h>
        long add(long, long);
        int main(void) { long a, b; if (scanf("%ld %ld", &a, &b)) printf("{{format}}\n", add(a, b)); }"#;
    p.file("include/c/driver.c", driver).add().ok();
    let solution = |name: &str, body: &str| {
        p.judge.write(name, format!("long add(long a, long b) {{ return {body}; }}"))
    };
    p.assert_grades(&[
        (solution("right.c", "a + b"), "AC 100"),
        (solution("wrong.c", "a"), "WA 0"),
    ]);
}
