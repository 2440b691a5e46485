//! No process, folder or cgroup outlives its purpose, and no outside kill becomes a verdict.

use std::fs;
use std::path::PathBuf;

use rustix::process::Signal;
use serde_json::json;

use crate::harness::probes::{consume, linger};
use crate::harness::programs::main_of;
use crate::harness::{Judge, Process, assert_fields, assert_has};

/// A judge, its one submission, and that one's run, which waits for a signal.
fn in_mid_run(time_limit: &str) -> (Judge, i64, Process) {
    let judge = Judge::with_config("workers = 1");
    let slug = judge.add_inputs(&["0"], "ok", &format!("--time-limit {time_limit}"));
    let id = judge.enqueue(&slug, linger());
    let run = judge.process("lingering");
    (judge, id, run)
}

/// The folders and cgroups that the judge has for its runs.
fn belongings(judge: &Judge, run: &Process) -> Vec<PathBuf> {
    let cells = fs::read_dir(judge.data_dir().join("scratch")).unwrap();
    let mut paths: Vec<_> = cells.map(|cell| cell.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths.extend(run.cgroups());
    assert!(paths.iter().all(|path| path.exists()), "{paths:?}");
    paths
}

#[track_caller]
fn assert_idle(judge: &Judge) {
    for name in judge.processes().iter().map(Process::name) {
        assert!(name == "judge-keeper" || name == "judge-runner", "{name} is left");
    }
}

#[track_caller]
fn assert_gone(mut paths: Vec<PathBuf>) {
    paths.retain(|path| path.exists());
    assert!(paths.is_empty(), "{paths:?} are left");
}

#[test]
fn a_run_has_gone_by_its_verdict() {
    let (judge, id, run) = in_mid_run("0.5");
    assert_eq!(judge.wait(id)["verdict"], "TLE");
    assert!(run.has_ended());
    assert_idle(&judge);
}

#[test]
fn a_tools_children_do_not_outlive_it_and_cannot_be_countless() {
    let judge = Judge::start();
    for (words, verdict) in [("orphans 20", "AC"), ("children 256", "JE")] {
        let slug = judge.add_checker(&consume(), &[words], "ok");
        assert_fields(&judge.submit(&slug, main_of("")), json!({"verdict": verdict}));
        assert_idle(&judge);
    }
}

#[test]
fn a_tools_children_die_with_its_runner_and_with_the_daemon() {
    let mut judge = Judge::with_config("workers = 1");
    judge.enqueue(&judge.add_checker(&linger(), &["0"], "ok"), main_of(""));
    let child = judge.process("lingering");
    child.signal(Signal::STOP);
    child.parent().parent().signal(Signal::KILL);
    child.wait();
    judge.process("lingering").signal(Signal::STOP);
    let processes = judge.processes();
    judge.kill();
    processes.iter().for_each(Process::wait);
}

#[test]
fn a_stop_kills_the_run_and_leaves_nothing() {
    let (mut judge, _, run) = in_mid_run("100");
    let (processes, paths) = (judge.processes(), belongings(&judge, &run));
    assert!(judge.stop().success());
    assert!(processes.iter().all(Process::has_ended));
    assert_gone(paths);
    assert!(!judge.log().contains("WARN"), "{}", judge.log());
}

#[test]
fn no_process_survives_kill_9_and_the_next_start_clears_up() {
    let (mut judge, id, run) = in_mid_run("100");
    let (processes, paths) = (judge.processes(), belongings(&judge, &run));
    // A stopped run does not even end by its own alarm.
    run.signal(Signal::STOP);
    judge.kill();
    processes.iter().for_each(Process::wait);
    judge.serve();
    assert_gone(paths);
    judge.process("lingering").signal(Signal::USR1);
    assert_fields(&judge.wait(id), json!({"verdict": "AC", "earlier": []}));
}

#[track_caller]
fn assert_retried_after(harm: impl FnOnce(&Process)) {
    let (judge, id, run) = in_mid_run("100");
    harm(&run);
    run.wait();
    judge.process("lingering").signal(Signal::USR1);
    assert_fields(&judge.wait(id), json!({"verdict": "AC", "earlier": []}));
    assert_has(&judge.log(), &["trying again"]);
}

#[test]
fn a_run_that_is_killed_from_outside_is_tried_again() {
    assert_retried_after(|run| run.signal(Signal::KILL));
    assert_retried_after(|run| run.signal(Signal::TERM));
}

#[test]
fn a_runner_that_dies_is_replaced_and_its_run_is_tried_again() {
    assert_retried_after(|run| {
        let runner = run.parent();
        assert_eq!(runner.name(), "judge-runner");
        runner.signal(Signal::KILL);
    });
}

#[test]
fn a_runner_that_dies_while_idle_is_replaced() {
    let (judge, id, run) = in_mid_run("100");
    let runner = run.parent();
    run.signal(Signal::USR1);
    assert_eq!(judge.wait(id)["verdict"], "AC");
    runner.signal(Signal::KILL);
    runner.wait();
    assert_eq!(judge.consume("spin 1", "")["verdict"], "AC");
}

#[test]
fn a_run_that_is_killed_every_time_is_the_judges_fault() {
    let (judge, id, mut run) = in_mid_run("100");
    for _ in 0..2 {
        run.signal(Signal::KILL);
        run.wait();
        run = judge.process("lingering");
    }
    run.signal(Signal::KILL);
    let submission = judge.wait(id);
    assert_eq!(submission["verdict"], "JE");
    assert_has(submission["message"].as_str().unwrap(), &["killed from outside"]);
}

#[test]
fn a_run_cannot_pass_off_its_own_kill_as_the_hosts() {
    let judge = Judge::start();
    for way in ["raise", "kill-self", "kill-own-group", "kill-by-timer"] {
        assert_eq!(judge.consume(&format!("{way} 9"), "")["verdict"], "RTE", "{way}");
    }
    assert!(!judge.log().contains("trying again"), "{}", judge.log());
}
