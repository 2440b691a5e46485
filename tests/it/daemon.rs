//! `judge serve`: starting, stopping, crashing, and what survives.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::programs::{sum, sum_with};
use crate::harness::{Judge, Outcome, assert_fields, assert_has, column, eventually};

#[test]
fn a_first_start_needs_no_compiler_and_says_what_to_try_next() {
    let mut judge = Judge::unstarted();
    let mut serve = judge.command(["serve", "--listen", "127.0.0.1:0"]);
    serve.env("PATH", judge.path("nothing"));
    let banner = judge.serve_with(serve);
    assert_has(&banner, &[judge.socket().to_str().unwrap(), &judge.url()]);
    let (_, next) = banner.rsplit_once(": judge ").unwrap();
    judge.run(next).ok().prints(&["flood", "snake"]);
    let status = json!({"ready": true, "url": judge.url(), "queued": 0, "running": 0});
    assert_fields(&judge.json("status"), status);
    assert_has(&judge.log(), &["INFO", "flood", "snake"]);
}

#[test]
fn the_hidden_tests_are_closed_to_other_users() {
    let mut judge = Judge::unstarted();
    judge.serve();
    for name in [".", "judge.db", "cache"] {
        let mode = fs::metadata(judge.data_dir().join(name)).unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0, "{name} has mode {mode:o}");
    }
}

#[test]
fn a_second_daemon_on_the_same_data_is_refused_and_harms_nothing() {
    let judge = Judge::with_sum();
    judge.run("serve --listen 127.0.0.1:0").refused(&["already running", "--data-dir"]);
    assert_eq!(judge.submit("sum", sum())["verdict"], "AC");
}

#[test]
fn a_port_that_is_taken_is_refused() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let (judge, address) = (Judge::unstarted(), taken.local_addr().unwrap().to_string());
    judge.run(&format!("serve --listen {address}")).refused(&[&address, "--listen"]);
    assert!(!judge.socket().exists());
}

#[test]
fn sigterm_and_ctrl_c_stop_it_cleanly() {
    for signal in [Signal::TERM, Signal::INT] {
        let mut judge = Judge::start();
        assert!(judge.end_with(signal).success());
        assert!(!judge.socket().exists() && !judge.data_dir().join("judge.db-wal").exists());
    }
}

#[test]
fn with_no_daemon_both_ways_on_are_offered() {
    let ways = ["--server", "JUDGE_SERVER", "judge serve"];
    Judge::unstarted().run("status").exits(3).notes(&ways);
    // A crash leaves its socket behind.
    let mut judge = Judge::start();
    judge.kill();
    judge.run("problem list --json").exits(3).notes(&ways);
}

/// Ends the daemon with one submission running and two queued.
fn assert_work_outlives(end: impl FnOnce(&mut Judge)) {
    let mut judge = Judge::with_config("workers = 1");
    judge.add_sum("--time-limit 5");
    let programs = [sum_with("if (a == 20) sleep(2);"), sum(), sum_with("a++;")];
    let ids = programs.map(|program| judge.enqueue("sum", program));
    eventually("one is running", || judge.json("status")["running"] != 0);
    end(&mut judge);
    judge.serve();
    for (id, verdict) in ids.into_iter().zip(["AC", "AC", "WA"]) {
        assert_fields(&judge.wait(id), json!({"verdict": verdict, "earlier": []}));
    }
    assert_eq!(column(&judge.json("history"), "id"), ["3", "2", "1"]);
    assert_eq!(column(&judge.wait(ids[0])["runs"], "test"), ["sample/1", "secret/2", "secret/3"]);
}

#[test]
fn work_in_hand_at_a_stop_is_graded_once_after_the_next_start() {
    assert_work_outlives(|judge| assert!(judge.stop().success()));
}

#[test]
fn work_in_hand_at_a_crash_is_graded_once_after_the_next_start() {
    assert_work_outlives(Judge::kill);
}

#[test]
fn a_stop_does_not_wait_for_a_long_run_or_blame_it() {
    let mut judge = Judge::start();
    judge.add_sum("--time-limit 600");
    let id = judge.enqueue("sum", sum_with("sleep(200);"));
    let is_running = |judge: &Judge| judge.json(&format!("show {id}"))["state"] == "running";
    eventually("it runs", || is_running(&judge));
    judge.restart();
    eventually("it runs again", || is_running(&judge));
}

#[test]
fn later_starts_keep_what_an_instructor_changed() {
    let mut judge = Judge::start();
    judge.run("problem remove flood").ok();
    judge.run("test remove snake 04-one-step").ok();
    judge.run("problem set snake --time-limit 3").ok();
    let before = judge.json("problem list");
    judge.restart();
    assert_eq!(judge.json("problem list"), before);
    assert_eq!(column(&before, "slug"), ["snake"]);
}

#[test]
fn the_cache_can_be_deleted_at_any_time() {
    let mut judge = Judge::with_sum();
    let cache = judge.data_dir().join("cache");
    for _ in 0..2 {
        assert_eq!(judge.submit("sum", sum())["verdict"], "AC");
        fs::remove_dir_all(&cache).unwrap();
    }
    assert_eq!(judge.run("test show sum 2 --input").ok().stdout, "20 22\n");
    judge.stop();
    fs::remove_dir_all(&cache).unwrap();
    judge.serve();
    judge.run("test generate snake --count 1").ok();
}

#[test]
fn the_database_alone_is_the_whole_judge() {
    let mut old = Judge::with_sum();
    let submission = old.submit("sum", sum());
    old.stop();
    let mut new = Judge::unstarted();
    new.copy(".local/share/judge/judge.db", old.data_dir().join("judge.db"));
    new.serve();
    assert_eq!(new.json("show 1"), submission);
    assert_eq!(new.submit("sum", sum())["verdict"], "AC");
}

#[test]
fn a_data_folder_may_be_deeper_than_a_sockets_name_allows() {
    let mut judge = Judge::unstarted();
    let deep = judge.path("课程 folder/".repeat(12));
    let mut serve = judge.command(["serve", "--listen", "127.0.0.1:0", "--data-dir"]);
    serve.arg(&deep);
    judge.serve_with(serve);
    Outcome::of(judge.command(["status", "--data-dir"]).arg(&deep)).ok();
}

/// Before 3.51.3, a race in resetting the WAL could lose commits.
#[test]
fn the_bundled_sqlite_has_the_fix_for_lost_commits() {
    let judge = Judge::start();
    // SQLite stamps a file's header with the version that last wrote it.
    let database = fs::read(judge.data_dir().join("judge.db")).unwrap();
    let version = u32::from_be_bytes(database[96..100].try_into().unwrap());
    assert!(version >= 3_051_003, "SQLite is {version}");
}
