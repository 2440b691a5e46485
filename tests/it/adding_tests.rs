//! `judge test`: an instructor gives inputs, and the judge checks them and makes the answers.

use std::fs::{self, File};

use serde_json::{Value, json};

use crate::harness::programs::{main_of, sum, sum_with};
use crate::harness::{Judge, assert_fields, column};

/// A Flood-It board that is in no bundled test, and takes 2 steps.
const BOARD: &str = "2\n3 4\n4 1\n0\n";
const BAD_BOARD: &str = "2\n3 4\n4 6\n0\n";

/// A judge whose `sum` has a reference.
fn with_reference() -> Judge {
    let judge = Judge::start();
    judge.copy("right", sum());
    judge.add_sum("--reference right");
    judge
}

fn stored(judge: &Judge, slug_and_name: &str) -> [String; 2] {
    ["input", "answer"]
        .map(|part| judge.run(&format!("test show {slug_and_name} --{part}")).ok().stdout)
}

/// Any change to a problem shows here, as a revision.
fn state(judge: &Judge) -> Value {
    judge.json("problem list")
}

#[test]
fn an_input_alone_becomes_a_test() {
    let judge = Judge::start();
    judge.write("corner.in", BOARD);
    let expected = json!({
        "name": "secret/corner", "sample": false, "input_bytes": BOARD.len(), "answer_bytes": 2,
        "answer_source": "reference",
    });
    let added = judge.json("test add flood corner.in");
    assert_fields(&added[0], expected);
    assert_eq!(judge.json("test list flood").as_array().unwrap().last(), Some(&added[0]));
    assert_eq!(stored(&judge, "flood corner"), [BOARD, "2\n"]);
    assert_eq!(judge.json("problem show flood")["revision"], 2);
}

#[test]
fn what_editors_leave_is_tidied_and_reported() {
    let judge = with_reference();
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    let files: [(Vec<u8>, &str); 8] = [
        ("7\r\n0\r\n".into(), "line ends"),
        ("7\r1\r".into(), "line ends"),
        ("\u{feff}7\n2\n".into(), "byte-order mark"),
        ("7\n3\n\x1a".into(), "end-of-file mark"),
        ("7\n4".into(), "last newline"),
        (utf16("\u{feff}7\r\n5\r\n", u16::to_le_bytes), "UTF-16"),
        (utf16("\u{feff}7\n6", u16::to_be_bytes), "UTF-16"),
        (utf16("7\n7\n", u16::to_le_bytes), "UTF-16"),
    ];
    for (b, (content, fix)) in files.into_iter().enumerate() {
        judge.write(format!("t{b}.in"), content);
        judge.run(&format!("test add sum t{b}.in")).ok().notes(&[&format!("t{b}.in"), fix]);
        assert_eq!(
            stored(&judge, &format!("sum t{b}")),
            [format!("7\n{b}\n"), format!("{}\n", 7 + b)]
        );
    }
    judge.write("key", utf16("\u{feff}17\r\n", u16::to_le_bytes));
    judge
        .pipe("8 9\n", "test add sum - --name keyed --answer key")
        .ok()
        .notes(&["answer", "UTF-16"]);
    assert_eq!(stored(&judge, "sum keyed"), ["8 9\n", "17\n"]);
}

#[test]
fn raw_keeps_the_bytes() {
    let (judge, bytes) = (with_reference(), b"7 8\r\n\xff\0\x1a");
    assert_eq!(judge.pipe(bytes, "test add sum - --raw --name odd").ok().stderr, "");
    assert_eq!(judge.run("test show sum odd --input").bytes, bytes);
}

#[test]
fn one_invalid_input_keeps_all_out_and_is_named_with_its_line() {
    let judge = Judge::start();
    judge.write("good.in", BOARD);
    judge.write("bad.in", BAD_BOARD);
    let before = state(&judge);
    judge.run("test add flood good.in bad.in").refused(&["bad.in", "line 3", "0 to 5"]);
    judge.run("test add flood good.in absent.in").refused(&["absent.in"]);
    judge.run("test add flood bad.in --replace").refused(&["line 3"]);
    judge.pipe("", "test add flood -").refused(&["line 1"]);
    assert_eq!(state(&judge), before);
}

#[test]
fn a_reference_that_fails_or_is_too_slow_is_refused() {
    let judge = Judge::start();
    let flaws = "if (a == 8) abort(); while (a == 9 && clock() < 60e6) {}";
    judge.copy("flawed", sum_with(flaws));
    judge.add_sum("--reference flawed --time-limit 0.2");
    let before = state(&judge);
    judge.write("crash.in", "8 1\n");
    judge.write("slow.in", "9 1\n");
    judge.run("test add sum crash.in").refused(&["crash.in", "flawed", "SIGABRT"]);
    judge.run("test add sum slow.in").refused(&["slow.in", "flawed", "TLE", "200 ms"]);
    assert_eq!(state(&judge), before);
}

#[test]
fn a_reference_that_prints_nothing_does_not_go_unnoticed() {
    let judge = Judge::start();
    judge.copy("mute", main_of(""));
    judge.write("quiet/1.in", "1 2\n");
    judge.run("problem add quiet --reference mute").ok().notes(&["1.in", "printed nothing"]);
}

#[test]
fn a_given_answer_must_agree_with_the_reference_unless_it_overrules_it() {
    let judge = Judge::start();
    judge.write("board.in", BOARD);
    judge.write("five", "5\n");
    let before = state(&judge);
    let reason = ["board.in", "line 1", "5", "2", "--replace"];
    judge.run("test add flood board.in --answer five").refused(&reason);
    assert_eq!(state(&judge), before);
    let added = judge.run("test add flood board.in --answer five --replace --json").ok();
    assert_eq!(added.notes(&["overruling"]).json()[0]["answer_source"], "given");
    assert_eq!(stored(&judge, "flood board"), [BOARD, "5\n"]);
}

#[test]
fn the_references_answer_is_checked_against_the_other_accepted_solutions() {
    let judge = Judge::start();
    judge.copy("careless", main_of(r#"puts("5");"#));
    judge.run("problem set flood --reference careless").ok().notes(&["sample/1"]);
    judge.write("board.in", BOARD);
    judge.run("test add flood board.in").refused(&[
        "board.in",
        "disagrees",
        "submissions/accepted",
    ]);
}

#[test]
fn with_no_reference_an_answer_must_be_given() {
    let judge = Judge::with_sum();
    judge.write("4.in", "2 2\n");
    judge.run("test add sum 4.in").refused(&["4.in", "no answer", "--reference"]);
    judge.write("4.ans", "4\n");
    assert_eq!(column(&judge.json("test add sum 4.ans 4.in"), "name"), ["secret/4"]);
    assert_eq!(stored(&judge, "sum 4"), ["2 2\n", "4\n"]);
}

#[test]
fn a_duplicate_is_reported_and_skipped() {
    let judge = with_reference();
    judge.write("old.in", "20 22\r\n");
    let before = state(&judge);
    judge.run("test add sum old.in").ok().notes(&["old.in", "duplicate of secret/2"]);
    assert_eq!(state(&judge), before);
    judge.write("new.in", "5 6\n");
    judge.write("twin.in", "5 6");
    let added = judge.run("test add sum old.in new.in twin.in --json").ok().notes(&["twin.in"]);
    assert_eq!(column(&added.json(), "name"), ["secret/new"]);
}

#[test]
fn a_test_is_overwritten_only_by_replace() {
    let judge = with_reference();
    judge.pipe("30 3\n", "test add sum - --name 2").refused(&["secret/2", "--replace"]);
    judge.write("2.in", "30 3\n");
    judge.run("test add sum 2.in").ok().notes(&["secret/2-2"]);
    assert_eq!(stored(&judge, "sum 2"), ["20 22\n", "42\n"]);

    let program = sum_with("if (a == 40) a++;");
    assert_eq!(judge.submit("sum", &program)["verdict"], "AC");
    judge.pipe("40 4\n", "test add sum - --name 2 --replace").ok();
    let names = ["sample/1", "secret/2", "secret/3", "secret/2-2"];
    assert_eq!(column(&judge.json("test list sum"), "name"), names);
    assert_eq!(judge.submit("sum", &program)["message"], "secret/2, line 1: expected 44, got 45");
}

#[test]
fn replace_keeps_a_given_answer_while_the_input_is_the_same() {
    let judge = with_reference();
    judge.write("odd.in", "2 2\n");
    judge.pipe("5\n", "test add sum odd.in --answer - --replace").ok();
    judge.run("test add sum odd.in --replace").ok();
    assert_eq!(stored(&judge, "sum odd"), ["2 2\n", "5\n"]);
}

#[test]
fn files_folders_zips_and_standard_input_are_taken_in_the_order_given() {
    let judge = with_reference();
    judge.write("z.txt", "1 100\n");
    for number in [1, 2, 10] {
        judge.write(format!("more/t{number}.in"), format!("2 {number}\n"));
    }
    judge.zip("more.zip", &[("a.in", "3 100\n"), ("a.out", "103\n")]);
    let added = judge.pipe("4 100\n", "test add sum z.txt more more.zip - --json").ok().json();
    let names = ["z", "t1", "t2", "t10", "a", "stdin"].map(|name| format!("secret/{name}"));
    assert_eq!(column(&added, "name"), names);
    judge.run("test add sum more --name one").refused(&["--name", "one input"]);
    judge.run("test add sum - --answer -").refused(&["only once"]);
}

#[test]
fn a_sample_is_public_and_runs_before_the_hidden_tests() {
    let judge = with_reference();
    judge.pipe("600 66\n", "test add sum - --sample --name big").ok();
    assert_eq!(column(&judge.json("test list sum"), "sample"), ["true", "true", "false", "false"]);
    let shown = judge.run("problem show sum").prints(&["600 66", "666"]);
    assert!(!shown.stdout.contains("20 22"), "{shown}");
    judge
        .pipe("20 22\n", "test add sum - --sample --replace")
        .refused(&["secret/2", "test remove"]);
}

#[test]
fn names_are_checked_or_made_harmless() {
    let judge = with_reference();
    for name in ["../x", "a b", "", "\x1b[2J", &"x".repeat(300)] {
        judge.write("t.in", "9 9\n");
        let outcome = judge.run_args(["test", "add", "sum", "t.in", "--name", name]);
        assert!(!outcome.refused(&["cannot name a test"]).stderr.contains('\x1b'));
    }
    judge.write("第 1 题\x1b?#%.in", "9 9\n");
    let added = judge.run_args(["test", "add", "sum", "第 1 题\x1b?#%.in", "--json"]).ok().json();
    assert_eq!(added[0]["name"], "secret/第-1-题----");
    assert_eq!(stored(&judge, "sum secret/第-1-题----"), ["9 9\n", "18\n"]);
}

#[test]
fn tests_are_removed_all_together_or_not_at_all() {
    let judge = Judge::with_sum();
    judge.run("test remove sum 2 secret/33").refused(&["secret/33", "did you mean `secret/3`"]);
    assert_eq!(column(&judge.json("test remove sum 2 secret/3"), "name"), ["secret/2", "secret/3"]);
    assert_fields(&judge.json("problem show sum"), json!({"test_count": 1, "revision": 2}));
    judge.run("test show sum 2 --input").refused(&["no test"]);
}

#[test]
fn additions_at_the_same_moment_are_all_kept() {
    let judge = &with_reference();
    std::thread::scope(|scope| {
        for b in 0..6 {
            scope.spawn(move || judge.pipe(format!("50 {b}\n"), "test add sum -").ok());
        }
    });
    assert_fields(&judge.json("problem show sum"), json!({"test_count": 9, "revision": 7}));
}

#[test]
fn a_huge_test_takes_little_memory_and_a_larger_one_is_refused() {
    let judge = with_reference();
    let file = File::options().write(true).open(judge.write("huge.in", "6 7\n")).unwrap();
    file.set_len(300 << 20).unwrap();
    assert_eq!(judge.json("test add sum huge.in --raw")[0]["input_bytes"], 300 << 20);
    assert_eq!(judge.submit("sum", sum())["verdict"], "AC");
    let status = fs::read_to_string(format!("/proc/{}/status", judge.pid().as_raw_pid())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    assert!(peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() < 150 << 10, "{peak}");
    file.set_len(2 << 30).unwrap();
    judge.run("test add sum huge.in").refused(&["huge.in", "1 GiB"]);
}
