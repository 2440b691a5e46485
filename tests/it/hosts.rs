//! Which layers a host gives, what is said when some are missing, and binaries of other runtimes.
//!
//! `JUDGE_TEST_LAYERS` names the layers that this host is meant to have, as `.ci/hosts` sets it.

use std::env;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::probes::{attempt, deny, through};
use crate::harness::programs::{build_if_able, sum};
use crate::harness::{Judge, Outcome, assert_fields, assert_has, needs};

const SERVE: [&str; 3] = ["serve", "--listen", "127.0.0.1:0"];

/// `command`, on this host less the things named, which are words that `deny` takes.
fn without(things: &[&str], command: Command) -> Command {
    things.iter().fold(command, |inner, thing| through(&[&deny(), thing], &inner))
}

fn diagnose(judge: &Judge, things: &[&str]) -> Outcome {
    Outcome::of(&mut without(things, judge.command(["doctor", "--json"])))
}

fn holding(diagnosis: &Value) -> Vec<&str> {
    let layers = diagnosis["layers"].as_array().unwrap().iter();
    layers.filter(|layer| layer["ok"] == true).map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn each_judgement_records_the_layers_that_the_doctor_finds() {
    let mut judge = Judge::with_sum();
    let diagnosis = diagnose(&judge, &[]).ok().json();
    let layers = holding(&diagnosis);
    assert!(diagnosis["ok"] == true && layers.contains(&"seccomp"), "{diagnosis:#}");
    if let Ok(meant) = env::var("JUDGE_TEST_LAYERS") {
        assert_eq!(layers.join(" "), meant, "{diagnosis:#}");
    }
    judge.submit("sum", sum());
    judge.restart();
    assert_fields(&judge.json("show 1"), json!({"verdict": "AC", "layers": layers}));
}

#[test]
fn one_layer_stands_in_for_another_and_the_doctor_gives_the_fix() {
    let mut judge = Judge::with_sum();
    let before = judge.submit("sum", sum())["layers"].as_array().unwrap().clone();
    if !needs("Landlock", before.contains(&json!("landlock"))) {
        return;
    }
    let secret = format!("read {}", judge.data_dir().join("judge.db").display());
    let prying = judge.add_inputs(&[secret], "refused", "");
    let mut cases = vec![("namespaces", "namespaces"), ("mounts", "namespaces")];
    cases.extend(before.contains(&json!("namespaces")).then_some(("landlock", "landlock")));
    for (denied, lost) in cases {
        judge.stop();
        judge.serve_with(without(&[denied], judge.command(SERVE)));
        let left: Vec<_> = before.iter().filter(|layer| *layer != lost).collect();
        assert_fields(&judge.submit("sum", sum()), json!({"verdict": "AC", "layers": left}));
        assert_fields(&judge.submit(&prying, attempt()), json!({"verdict": "AC"}));
    }
    assert_eq!(judge.json("show 1")["layers"], json!(before), "the past is not rewritten");
    let doctor = Outcome::of(&mut without(&["mounts"], judge.command(["doctor"]))).ok();
    doctor.prints(&["missing namespaces", "fix: allow user namespaces", "can grade safely"]);
}

#[test]
fn with_too_few_layers_the_daemon_refuses_to_start_and_says_what_to_change() {
    let judge = Judge::unstarted();
    for (denied, fixes) in [
        (&["namespaces", "landlock"][..], &["max_user_namespaces", "lsm="][..]),
        (&["mounts", "landlock"], &["apparmor_restrict_unprivileged_userns", "lsm="]),
        (&["seccomp"], &["CONFIG_SECCOMP_FILTER"]),
        (&["seccomp", "landlock"], &["CONFIG_SECCOMP_FILTER"]),
    ] {
        Outcome::of(&mut without(denied, judge.command(SERVE))).refused(fixes);
        assert!(!judge.socket().exists());
        let diagnosis = diagnose(&judge, denied).exits(1).json();
        assert_eq!(diagnosis["ok"], false);
        assert_has(&diagnosis.to_string(), fixes);
    }
}

/// Each of these programs adds in a second thread, after recursing through some 20 MiB of stack.
#[track_caller]
fn assert_accepted(program: Option<impl AsRef<Path>>) {
    let Some(program) = program else { return };
    let judge = Judge::start();
    judge.add_sum("--memory-limit 128 --time-limit 10");
    assert_fields(&judge.submit("sum", program), json!({"verdict": "AC"}));
}

#[test]
fn a_musl_binary_works() {
    let source = r#"#include <pthread.h>
        #include <stdio.h>
        long a, b;
        int dive(int depth) { volatile char frame[1024] = {0}; return depth ? dive(depth - 1) + frame[9] : 0; }
        void *add(void *unused) { printf("%ld\n", a + b); return unused; }
        int main(void) {
            pthread_t other;
            if (scanf("%ld %ld", &a, &b) != 2 || dive(20000)) return 1;
            return pthread_create(&other, 0, add, 0) || pthread_join(other, 0);
        }"#;
    assert_accepted(build_if_able(&["musl-gcc", "-static", "-o", "out", "a.c"], "a.c", source));
}

#[test]
fn a_rust_binary_works() {
    let source = r#"fn dive(depth: u32) -> i64 {
            let frame = [0_u8; 1024];
            if depth == 0 { 0 } else { dive(depth - 1) + i64::from(frame[9]) }
        }
        fn main() {
            let (line, zero) = (std::io::stdin().lines().next().unwrap().unwrap(), dive(20_000));
            let add = move || line.split(' ').map(|n| n.parse::<i64>().unwrap()).sum::<i64>();
            println!("{}", zero + std::thread::spawn(add).join().unwrap());
        }"#;
    let rustc = ["rustc", "-Cstrip=symbols", "-o", "out", "a.rs"];
    assert_accepted(build_if_able(&rustc, "a.rs", source));
}

#[test]
fn a_go_binary_works() {
    let source = r#"package main
        import ("fmt"; "runtime")
        func dive(depth int) int { var frame [1024]byte; if depth == 0 { return 0 }; return dive(depth-1) + int(frame[depth%1024]) }
        func main() {
            var a, b int
            fmt.Scan(&a, &b)
            sum, zero := make(chan int), dive(20000)
            runtime.LockOSThread()
            go func() { sum <- a + b }()
            fmt.Println(zero + <-sum)
        }"#;
    assert_accepted(build_if_able(&["go", "build", "-o", "out", "a.go"], "a.go", source));
}
