//! Whatever replaces a test or a problem takes the one that was meant, and says what it replaced.

use serde_json::json;

use crate::harness::programs::sum;
use crate::harness::{Judge, assert_fields, column};

pub fn stored(judge: &Judge, slug_and_name: &str) -> [String; 2] {
    ["input", "answer"]
        .map(|part| judge.run(&format!("test show {slug_and_name} --{part}")).ok().stdout)
}

fn revision(judge: &Judge) -> u64 {
    judge.json("problem show sum")["revision"].as_u64().unwrap()
}

#[test]
fn replace_corrects_the_test_with_that_input_and_not_one_with_a_made_up_name() {
    let judge = Judge::with_sum();
    for (input, answer) in [("7 1\n", "8\n"), ("7 2\n", "0\n")] {
        judge.write("key", answer);
        judge.pipe(input, "test add sum - --answer key").ok();
    }
    judge.write("key", "9\n");
    judge
        .pipe("7 2\n", "test add sum - --answer key --replace")
        .prints(&["replacing secret/stdin-2"])
        .notes(&["replaced the answer of secret/stdin-2", "“0”", "“9”", "revision 3"]);
    judge.pipe("4 5\n", "test add sum - --answer key --replace").ok().notes(&["matches no test"]);
    assert_eq!(stored(&judge, "sum stdin"), ["7 1\n", "8\n"]);
    assert_eq!(stored(&judge, "sum stdin-2"), ["7 2\n", "9\n"]);
}

#[test]
fn a_file_replaces_the_test_with_its_input_or_else_with_its_path() {
    let judge = Judge::start();
    judge.copy("right", sum());
    judge.add_sum("--reference right");
    judge.write("2.in", "-5 5\n");
    assert_eq!(column(&judge.json("test add sum 2.in --replace"), "name"), ["secret/3"]);
    assert_eq!(stored(&judge, "sum 2"), ["20 22\n", "42\n"]);

    judge.pipe("9 9\n", "test add sum - --name 1").ok();
    judge.write("data/sample/1.in", "1 1\n");
    let replaced = judge.json("test add sum data/sample/1.in --replace");
    assert_fields(&replaced[0], json!({"name": "sample/1", "replaced": true}));
    assert_eq!(stored(&judge, "sum secret/1"), ["9 9\n", "18\n"]);
}

#[test]
fn a_renumbered_folder_replaces_tests_by_name_and_loses_none_of_its_own() {
    let judge = Judge::start();
    judge.copy("right", sum());
    judge.add_sum("--reference right");
    judge.write("new/2.in", "6 6\n");
    judge.write("new/3.in", "20 22\n");
    judge.run("test add sum new --replace").prints(&["replacing secret/2, secret/3"]);
    assert_eq!(
        [stored(&judge, "sum 2"), stored(&judge, "sum 3")].concat(),
        ["6 6\n", "12\n", "20 22\n", "42\n"]
    );
}

#[test]
fn replace_with_an_unknown_name_is_refused() {
    let judge = Judge::with_sum();
    judge.write("key", "2\n");
    for (input, name) in [("1 1\n", "secret/33"), ("-5 5\n", "three"), ("1 1\n", "9 --sample")] {
        let line = format!("test add sum - --answer key --replace --name {name}");
        judge.pipe(input, &line).refused(&["there is no test"]);
    }
    assert_eq!(revision(&judge), 1);
}

#[test]
fn an_answer_alone_replaces_an_answer_or_is_refused() {
    let judge = Judge::with_sum();
    for file in ["3.ans", "3.OUT", "output3.txt", "expected/3.txt", "33.ans", "4.in"] {
        judge.write(file, format!("{}\r\n", file.len()));
    }
    judge.run("test add sum 3.ans").refused(&["3.ans", "without its input", "--replace"]);
    judge.run("test add sum 33.ans --replace").refused(&["33.ans", "no test `33`"]);
    judge.run("test add sum 4.in 3.ans --replace").refused(&["3.ans", "no input goes with it"]);
    judge.run("test add sum 3.ans --answer 4.in --replace").refused(&["named like an answer"]);
    assert_eq!(revision(&judge), 1);
    for file in ["3.ans", "output3.txt", "3.OUT", "expected/3.txt"] {
        judge.run(&format!("test add sum {file} --replace")).prints(&["replacing secret/3"]);
        assert_eq!(stored(&judge, "sum 3"), ["-5 5\n", &format!("{}\n", file.len())]);
    }
    judge.pipe("0\n", "test add sum --name 3 --answer - --replace").ok();
    assert_eq!(stored(&judge, "sum 3"), ["-5 5\n", "0\n"]);
}

#[test]
fn two_answers_to_one_input_are_pointed_out() {
    let judge = Judge::with_sum();
    judge.write("key", "7\n");
    let line = "test add sum - --name 3 --answer key --replace";
    judge.pipe("20 22\n", line).ok().notes(&["secret/2 has the same input as secret/3"]);
}

#[test]
fn adding_another_problem_under_one_name_says_what_it_replaced() {
    let judge = Judge::start();
    let first = [("1.in", "1\n"), ("1.ans", "1\n"), ("2.in", "2\n"), ("2.ans", "2\n")];
    judge.zip("tests.zip", &[&first[..], &[("statement.md", "Echo.")]].concat());
    judge.run("problem add tests.zip").prints(&["Added tests"]);
    judge.zip("tests.zip", &[("1.in", "3\n"), ("1.ans", "9\n")]);
    judge.run("problem add tests.zip").prints(&["Replaced tests"]).notes(&[
        "removed 1 test (secret/2)",
        "replaced the input and answer of secret/1",
        "removed the statement",
        "revert the problem to revision 1",
    ]);
}

#[test]
fn a_dry_run_says_what_would_be_lost_and_changes_nothing() {
    let judge = Judge::with_sum();
    judge.run("problem set sum --time-limit 2").prints(&["changed the time limit from 1 s to 2 s"]);
    judge.write("sum/3.ans", "1\n");
    let state = || ["problem list", "log"].map(|line| judge.json(line));
    let before = state();
    for (line, note) in [
        ("test add sum sum/3.ans --replace", "would replace the answer of secret/3"),
        ("test remove sum 2", "would remove 1 test (secret/2)"),
        ("problem add sum", "would replace the answer of secret/3"),
        ("problem add sum --slug other", ""),
        ("problem revert sum 1", "would change the time limit from 2 s to 1 s"),
        ("problem remove sum", ""),
    ] {
        let outcome = judge.run(&format!("{line} --dry-run")).ok();
        outcome.prints(&["Nothing has changed"]).notes(&[note]);
        judge.json(&format!("{line} --dry-run"));
        assert_eq!(state(), before, "{line}");
    }
}

#[test]
fn a_removed_problem_that_is_added_again_keeps_its_settings_and_added_tests() {
    let judge = Judge::start();
    judge.add_sum("--visible false --due 2999-01-12 --feedback verdict --time-limit 3");
    judge.write("key", "16\n");
    judge.pipe("8 8\n", "test add sum - --answer key").ok();
    judge.run("problem remove sum").ok();
    let again = judge.run("problem add sum --json").ok().notes(&["was removed"]);
    let expected = json!({
        "visible": false, "due_at": "2999-01-12T23:59:59Z", "feedback": "verdict",
        "time_limit_ms": 3000, "test_count": 4,
    });
    assert_fields(&again.json(), expected);
}

#[test]
fn a_problem_without_hidden_tests_gets_a_warning() {
    let judge = Judge::with_sum();
    judge.write("open/sample1.in", "1 2\n");
    judge.write("open/sample1.ans", "3\n");
    judge.run("problem add open").ok().notes(&["no hidden tests"]);
    judge.run("verify open").notes(&["no hidden tests"]);
    judge.write("open/1.in", "1 2\n");
    judge.write("open/1.ans", "3\n");
    judge.run("problem add open").ok().notes(&["except copies of the samples"]);
    assert!(!judge.run("test remove sum 2").ok().stderr.contains("hidden"));
    judge.run("test remove sum 3").ok().notes(&["no hidden tests"]);
}
