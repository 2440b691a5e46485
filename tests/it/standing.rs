//! Disclosure and staleness are worked out when a result is read, from the rules of that moment.

use serde_json::{Value, json};

use crate::harness::programs::{sum, sum_with};
use crate::harness::{Judge, column};

#[test]
fn a_message_follows_what_is_revealed_now() {
    let judge = Judge::with_sum();
    let ada = judge.add_user("ada", "student");
    judge.copy("half", sum_with("a = labs(a);"));
    ada.run("submit sum half").exits(1);
    let read = || {
        let message = ada.json("show 1")["message"].clone();
        assert_eq!(ada.json("history")[0]["message"], message);
        message
    };
    assert_eq!(read(), "secret/3: the test is hidden");
    judge.run("problem set sum --due 2001-01-01 --reveal true").ok();
    assert_eq!(read(), "secret/3, line 1: expected 0, got 10");
    judge.run("extend sum ada --due 2999-01-01").ok();
    assert_eq!(read(), "secret/3: the test is hidden");
    judge.run("problem set sum --feedback verdict").ok();
    assert_eq!(read(), "");
}

/// Lists and the gradebook take a short cut, and a rejudge reads every run.
#[test]
fn the_gradebook_the_history_and_a_rejudge_agree_on_what_is_stale() {
    let judge = Judge::start();
    judge.add_sum("--time-limit 0.3");
    judge.write("class.txt", "a\nb\nc\nd\ne\nf\n");
    judge.run("user import class.txt").ok();
    judge.copy("a", sum());
    judge.copy("b", sum_with("memset(malloc(40 << 20), 1, 40 << 20);"));
    judge.copy("c", sum_with("while (a == 20);"));
    judge.copy("d", sum_with("a = labs(a);"));
    judge.copy("e", sum_with("if (a == 20) abort();"));
    judge.write("f.c", "oops");
    for file in ["a", "b", "c", "d", "e", "f.c"] {
        judge.run(&format!("submit sum {file} --as {}", &file[..1]));
    }
    assert_eq!(column(&judge.json("history"), "verdict"), ["CE", "RTE", "WA", "TLE", "AC", "AC"]);
    judge.write("9.in", "9 9\n");
    judge.write("9.ans", "18\n");
    for (change, expected) in [
        ("problem set sum --time-limit 0.25", ""),
        ("problem set sum --time-limit 0.4", "c"),
        ("problem set sum --time-limit 0.3 --memory-limit 32", "b"),
        ("problem set sum --memory-limit 512", "e"),
        ("test add sum 9.in --answer 9.ans", "abe"),
        ("problem set sum --memory-limit 256", "ab"),
        ("problem set sum --scoring per-test", "abcde"),
    ] {
        judge.run(change).ok();
        let stale = |rows: Value, flag: &str, name: &str| {
            let rows = rows.as_array().unwrap().iter();
            let rows = rows.filter(|row| row.pointer(flag) == Some(&json!(true)));
            let mut names = Vec::from_iter(rows.map(|row| row[name].as_str().unwrap()));
            names.sort_unstable();
            names.concat()
        };
        let gradebook = judge.json("gradebook --problem sum");
        assert_eq!(stale(gradebook, "/problems/0/stale", "name"), expected, "{change}");
        assert_eq!(stale(judge.json("history"), "/stale", "user"), expected, "{change}");
        let rejudge = judge.json("rejudge sum --dry-run");
        assert_eq!(rejudge["submission_count"], expected.len(), "{change}");
    }
}
