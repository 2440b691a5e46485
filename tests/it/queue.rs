//! Taking turns, the limits on each student, and clients that lose their connection.

use std::fs;
use std::process::Stdio;

use rustix::process::Signal;

use crate::harness::probes::linger;
use crate::harness::programs::{sum, sum_with};
use crate::harness::{Judge, column, eventually};

/// A judge whose one worker is held for a minute by submission 1.
fn blocked(settings: &str) -> Judge {
    let judge = Judge::with_config(&format!("workers = 1\n{settings}"));
    judge.add_sum("--time-limit 60");
    judge.copy("right", sum());
    judge.enqueue("sum", sum_with("sleep(60);"));
    eventually("the worker is busy", || judge.json("show 1")["state"] == "running");
    judge
}

#[test]
fn students_take_turns_and_see_their_place() {
    let mut judge = blocked("");
    let (ada, bo) = (judge.add_user("ada", "student"), judge.add_user("bo", "student"));
    for _ in 0..10 {
        ada.run("submit sum right --no-wait").ok();
    }
    assert_eq!(bo.json("submit sum right --no-wait")["queue_position"], 2);
    assert_eq!(ada.json("show 11")["queue_position"], 11);
    // Under a short limit, the restart soon gets past the first.
    judge.run("problem set sum --time-limit 0.5").ok();
    judge.restart();
    judge.wait_until_idle();
    let log = judge.log();
    let judged = |id: u32| log.find(&format!("submission{{id={id}}}: judged")).unwrap();
    assert!(judged(12) < judged(4), "{log}");
}

#[test]
fn a_student_past_a_limit_is_refused_and_others_are_not() {
    for (limit, words) in [
        ("max_queued_per_student = 2", "2 submissions queued"),
        ("max_submissions_per_minute = 2", "2 submissions a minute"),
    ] {
        let judge = blocked(limit);
        let (ada, bo) = (judge.add_user("ada", "student"), judge.add_user("bo", "student"));
        judge.write("large", [fs::read(sum()).unwrap(), vec![0; 4 << 20]].concat());
        ada.run("submit sum right --no-wait").ok();
        ada.run("submit sum right --no-wait").ok();
        ada.run("submit sum large --no-wait").refused(&[words]);
        bo.run("submit sum right --no-wait").ok();
    }
}

#[test]
fn an_upload_that_is_sent_again_is_one_submission() {
    let judge = Judge::with_sum();
    let send = |key: &str| {
        let route = format!("POST /api/v1/problems/sum/submissions?file_name=a&request_id={key}");
        judge.http(&route, &[], fs::read(sum()).unwrap()).json()["id"].clone()
    };
    assert_eq!([send("x"), send("x"), send("y")], [1, 1, 2]);
}

#[test]
fn a_waiting_client_outlasts_restarts_which_count_as_no_failure() {
    let mut judge = blocked("");
    let mut submit = judge.command(["submit", "sum", "right"]);
    let mut client = submit.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("it is queued", || judge.json("status")["queued"] == 1);
    for _ in 0..3 {
        judge.kill();
        judge.serve();
        eventually("the worker is busy", || judge.json("show 1")["state"] == "running");
    }
    judge.run("problem set sum --time-limit 0.5").ok();
    judge.restart();
    assert!(client.wait().unwrap().success());
    judge.wait_until_idle();
    assert_eq!(column(&judge.json("history"), "verdict"), ["AC", "TLE"]);
}

#[test]
fn the_next_student_waits_for_one_test_of_a_slow_submission() {
    let judge = Judge::with_config("workers = 1");
    judge.add_sum("");
    judge.copy("right", sum());
    let inputs = Vec::from_iter((0..20).map(|number| number.to_string()));
    let inputs = Vec::from_iter(inputs.iter().map(String::as_str));
    let slug = judge.add_inputs(&inputs, "ok", "--time-limit 30 --scoring per-test");
    judge.enqueue(&slug, linger());
    let first_test = judge.process("lingering");
    judge.add_user("ada", "student").run("submit sum right --no-wait").ok();
    // No submission is interrupted in its first quarter of a second.
    std::thread::sleep(std::time::Duration::from_millis(300));
    first_test.signal(Signal::USR1);
    assert_eq!(judge.wait(2)["verdict"], "AC");
    judge.process("lingering");
    assert_eq!(column(&judge.json("show 1")["runs"], "verdict"), ["AC"]);
}

#[test]
fn a_rejudge_gets_a_share_while_endless_loops_are_queued() {
    let judge = Judge::with_config("workers = 1");
    judge.add_sum("--time-limit 0.5");
    judge.submit("sum", sum());
    for _ in 0..40 {
        judge.enqueue("sum", sum_with("sleep(60);"));
    }
    assert_eq!(judge.json("rejudge sum --full --submission 1")["submission_count"], 1);
    assert!(judge.json("status")["queued"].as_u64().unwrap() > 20);
}
