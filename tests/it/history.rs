//! `judge history`, `show` and `status`.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::harness::programs::{sum, sum_with};
use crate::harness::{Judge, Outcome, assert_fields, column, eventually};

/// Submissions 1 to 4: AC and WA on `sum`, WA on `snake`, and AC on `sum`.
fn with_history() -> Judge {
    let judge = Judge::with_sum();
    for (slug, program) in
        [("sum", sum()), ("sum", sum_with("a++;")), ("snake", sum()), ("sum", sum())]
    {
        judge.submit(slug, program);
    }
    judge
}

#[track_caller]
fn ids(judge: &Judge, filters: &[&str]) -> String {
    column(&judge.run_args([&["history", "--json"], filters].concat()).ok().json(), "id").join(" ")
}

fn csv_rows(bytes: &[u8]) -> Vec<std::collections::HashMap<String, String>> {
    csv::Reader::from_reader(bytes).deserialize().map(Result::unwrap).collect()
}

#[test]
fn filters_combine_and_the_newest_comes_first() {
    let judge = with_history();
    let status = judge.json("status");
    assert_eq!(ids(&judge, &["--user", status["user"].as_str().unwrap()]), "4 3 2 1");
    assert_eq!(ids(&judge, &["--problem", "sum"]), "4 2 1");
    assert_eq!(ids(&judge, &["--verdict", "WA"]), "3 2");
    assert_eq!(ids(&judge, &["--verdict", "wa", "--problem", "sum"]), "2");
    assert_eq!(ids(&judge, &["--problem", "flood"]), "");
    assert_eq!(judge.json("history")[0].get("runs"), None);
    judge.run("history --verdict TLE").ok().prints(&["No submissions"]);
    judge.run("history --verdict OK").refused(&["AC", "WA"]);
    judge.run_args(["history", "--user", "' OR 1=1 --"]).refused(&["no user"]);
}

#[test]
fn pages_follow_on_without_gaps_or_repeats() {
    let judge = with_history();
    judge.run("history --limit 2").ok().notes(&["--before 3"]);
    assert_eq!(ids(&judge, &["--limit", "2"]), "4 3");
    judge.submit("sum", sum());
    assert_eq!(ids(&judge, &["--limit", "2", "--before", "3"]), "2 1");
    assert_eq!(judge.run("history --limit 2 --before 3").ok().stderr, "");
    assert_eq!(ids(&judge, &["--before", "3", "--verdict", "AC"]), "1");
    assert_eq!(ids(&judge, &["--limit", "999999999999"]), "5 4 3 2 1");
    judge.run("history --limit 0").refused(&["--limit"]);
}

#[test]
fn times_are_dates_moments_or_spans() {
    let judge = Judge::with_sum();
    let submission = judge.submit("sum", sum());
    let moment = submission["submitted_at"].as_str().unwrap();
    let (day, minute) = (&moment[..10], moment[..16].replace('T', " "));
    for (since, until) in
        [(day, day), (moment, moment), ("2h", "now"), (&minute, "2999-01-12 9:30")]
    {
        assert_eq!(ids(&judge, &["--since", since, "--until", until]), "1", "{since} to {until}");
    }
    for filter in [["--until", "2h"], ["--until", "2020-01-12"], ["--since", "2999-01-12T09:30"]] {
        assert_eq!(ids(&judge, &filter), "", "{filter:?}");
    }
    for time in ["01/02/2027", "2027-02-30", "soon", "99999999999d", ""] {
        judge.run_args(["history", "--since", time]).refused(&["2027-01-12", "2h"]);
    }
    judge.run("history --since 1h --until 2h").refused(&["swap"]);
}

#[test]
fn csv_has_the_fields_of_the_json_and_is_not_cut_to_a_page() {
    let judge = Judge::with_sum();
    assert!(judge.run("history --csv").ok().stdout.starts_with("id,problem,user,"));
    let program = fs::read(sum_with("a++;")).unwrap();
    for _ in 0..51 {
        judge.http("POST /api/v1/problems/sum/submissions?file_name=a", &[], &program);
    }
    judge.wait_until_idle();
    let (page, rows) = (judge.json("history"), csv_rows(&judge.run("history --csv").ok().bytes));
    assert_eq!((page.as_array().unwrap().len(), rows.len()), (50, 51));
    for (name, cell) in &rows[0] {
        assert_eq!(*cell, column(&page, name)[0].replace("null", ""), "{name}");
    }
}

#[test]
fn a_files_name_stays_text_in_a_terminal_and_a_spreadsheet() {
    let judge = Judge::with_sum();
    let names =
        ["=1+1", "@a,\"b\"", "x\x1b[2J\r\ny", "\u{202e}蛇&trial=true#%00", "'; DROP TABLE x"];
    for name in names {
        let submission = judge.submit("sum", judge.copy(name, sum()));
        assert_fields(&submission, json!({"file_name": name, "trial": false}));
    }
    let legacy = judge.write(OsStr::from_bytes(b"\xc9\xdf"), fs::read(sum()).unwrap());
    assert_eq!(judge.submit("sum", legacy)["file_name"], "蛇");
    for command in ["history", "history --csv", "show 3", "show 4"] {
        let text = judge.run(command).ok().stdout;
        assert!(!text.contains(['\x1b', '\r', '\u{202e}']), "{command}: {text:?}");
    }
    assert_eq!(judge.run("history").stdout.lines().count(), 7);
    let rows = csv_rows(&judge.run("history --csv").bytes);
    assert_eq!([&rows[5]["file_name"], &rows[4]["file_name"]], ["'=1+1", "'@a,\"b\""]);
}

#[test]
fn show_gives_every_run_or_the_file_that_was_sent() {
    let judge = with_history();
    judge.run("show 1").ok().prints(&["Submission 1", "sample/1", "secret/3", "AC"]);
    judge.run("show 2").ok().prints(&["expected 3, got 4"]);
    judge.run("show 2 --wait").exits(1);
    assert_eq!(judge.run("show 1 --file").ok().bytes, fs::read(sum()).unwrap());
    judge.run("show 5").refused(&["no submission 5", "judge history"]);
}

#[test]
fn work_in_hand_shows_in_the_status_and_the_history() {
    let judge = Judge::with_config("workers = 1");
    judge.add_sum("--time-limit 600");
    judge.enqueue("sum", sum_with("if (a == 20) sleep(200);"));
    judge.copy("a", sum());
    judge.run("submit sum a --no-wait").ok().prints(&["judge show 2 --wait"]);
    eventually("the sample has run", || judge.json("show 1")["runs"][0]["verdict"] == "AC");
    assert_fields(&judge.json("status"), json!({"workers": 1, "running": 1, "queued": 1}));
    judge.run("status").prints(&["1 running, 1 queued"]);
    assert_eq!(column(&judge.json("history"), "state"), ["queued", "running"]);
    assert_eq!(column(&judge.json("history"), "verdict"), ["null", "null"]);
}

#[test]
fn a_reader_that_has_left_ends_a_command_quietly() {
    let judge = with_history();
    for line in ["history", "history --csv", "show 1 --json", "show 1 --file"] {
        let (_, pipe) = std::io::pipe().unwrap();
        assert_eq!(Outcome::of(judge.command(line.split(' ')).stdout(pipe)).ok().stderr, "");
    }
}

#[test]
fn a_reader_that_has_left_does_not_turn_a_wrong_answer_into_success() {
    let (judge, (_, pipe)) = (Judge::with_sum(), std::io::pipe().unwrap());
    Outcome::of(judge.command(["submit", "sum"]).arg(sum_with("a++;")).stdout(pipe)).exits(1);
}
