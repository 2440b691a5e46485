//! A host that pauses, loses its cache or has low limits does not decide a verdict.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Signal, kill_process};
use serde_json::json;

use crate::harness::programs::{c, sum_source, sum_with};
use crate::harness::{Judge, Process, assert_fields, assert_has};

/// Longer than the 2.5 s of wall time that a limit of 0.5 s allows.
const PAUSE: Duration = Duration::from_millis(3500);

/// Has `pause` interrupt a run that then prints more than a pipe holds.
#[track_caller]
fn assert_accepted_after(pause: impl FnOnce(&Judge, &Process)) {
    let judge = Judge::start();
    judge.add_sum("--time-limit 0.5");
    let program = sum_with(
        r#"if (a == 20) {
            static char spaces[4 << 20];
            pthread_setname_np(pthread_self(), "printing");
            for (int i = 0; i < 10; i++) usleep(100000);
            fwrite(memset(spaces, ' ', sizeof spaces), 1, sizeof spaces, stdout);
        }"#,
    );
    let id = judge.enqueue("sum", program);
    pause(&judge, &judge.process("printing"));
    assert_fields(&judge.wait(id), json!({"verdict": "AC", "earlier": []}));
}

#[test]
fn a_run_is_repeated_if_the_daemon_was_stopped() {
    assert_accepted_after(|judge, _| {
        kill_process(judge.pid(), Signal::STOP).unwrap();
        thread::sleep(PAUSE);
        kill_process(judge.pid(), Signal::CONT).unwrap();
    });
}

#[test]
fn a_run_is_repeated_if_its_whole_sandbox_was_frozen() {
    assert_accepted_after(|_, run| {
        let runner = run.parent();
        runner.signal(Signal::STOP);
        run.signal(Signal::STOP);
        thread::sleep(PAUSE);
        run.signal(Signal::CONT);
        runner.signal(Signal::CONT);
    });
}

#[test]
fn a_run_is_repeated_if_it_was_stopped_from_outside_but_not_if_it_stopped_itself() {
    assert_accepted_after(|_, run| run.signal(Signal::STOP));
    let judge = Judge::start();
    judge.add_sum("--time-limit 0.1");
    assert_eq!(judge.submit("sum", sum_with("raise(SIGSTOP);"))["verdict"], "TLE");
}

#[test]
fn a_cache_that_is_deleted_again_and_again_changes_no_verdict() {
    let judge = Judge::start();
    judge.add_sum("--time-limit 5");
    let (cache, is_over) = (judge.data_dir().join("cache"), AtomicBool::new(false));
    thread::scope(|scope| {
        scope.spawn(|| {
            for _ in (0..500).take_while(|_| !is_over.load(Relaxed)) {
                let _ = fs::remove_dir_all(&cache);
                thread::sleep(Duration::from_millis(250));
            }
        });
        // Each run outlasts several deletions.
        let sent = [("", "AC"), ("a++;", "WA"), ("return 1;", "RTE")].map(|(fault, verdict)| {
            let source = sum_source(&format!("usleep(600000); {fault}"));
            judge.write("a.c", format!("#include <stdio.h>\n#include <unistd.h>\n{source}"));
            (judge.enqueue("sum", "a.c"), verdict)
        });
        for (id, verdict) in sent {
            assert_fields(&judge.wait(id), json!({"verdict": verdict}));
        }
        is_over.store(true, Relaxed);
    });
}

#[test]
fn a_low_hard_limit_is_named_and_lowers_no_verdict_in_a_rejudge() {
    let mut judge = Judge::with_sum();
    let dive = "int dive(int n) { volatile char frame[1024] = {0}; return n ? dive(n - 1) + frame[9] : 0; }";
    let deep = c(&format!("{dive} {}", sum_source("if (a == 20) a += dive(40000);")), &[]);
    assert_eq!(judge.submit("sum", &deep)["verdict"], "AC");
    judge.stop();
    judge.serve_with(judge.serve_after(&["sh"], "ulimit -s 8192", &[]));
    let named = ["limits a program's stack to 8 MiB"];
    assert_has(&judge.log(), &named);
    judge.run("status").prints(&named);
    let crashed = judge.submit("sum", &deep);
    assert_eq!(crashed["verdict"], "RTE");
    assert_has(crashed["message"].as_str().unwrap(), &named);
    judge.run("rejudge sum --full").exits(3);
    assert_fields(&judge.json("show 1"), json!({"verdict": "AC", "earlier": []}));
}

#[test]
fn a_soft_limit_of_the_daemon_does_not_reach_a_run() {
    let mut judge = Judge::with_sum();
    judge.stop();
    judge.serve_with(judge.serve_after(&["sh"], "ulimit -Sv 16000000", &[]));
    let reserver = sum_with(
        "if (mmap(0, 32L << 30, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED) abort();",
    );
    assert_eq!(judge.submit("sum", reserver)["verdict"], "AC");
}
