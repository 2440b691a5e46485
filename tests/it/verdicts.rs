//! A verdict names the true cause, in plain words. Limits are missed or met by a wide margin.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::harness::programs::{c, main_of, sum, sum_source, sum_with};
use crate::harness::{Judge, assert_fields, assert_has, column, sql};

#[track_caller]
fn assert_verdict(judge: &Judge, program: &Path, verdict: &str, words: &[&str]) -> Value {
    let submission = judge.submit("sum", program);
    assert_fields(&submission, json!({"verdict": verdict}));
    assert_has(submission["message"].as_str().unwrap(), words);
    submission
}

#[test]
fn submit_shows_the_tests_going_by_and_then_the_verdict() {
    let judge = Judge::with_sum();
    judge.copy("a.out", sum());
    let outcome = judge.run("submit sum a.out").ok().prints(&["AC", "3 tests", "time ", "memory "]);
    let user = judge.json("status")["user"].as_str().unwrap().to_owned();
    let outcome = outcome.notes(&["Submission 1", &format!("as {user}"), "judge.sock"]);
    let places = ["sample/1", "secret/2", "secret/3"].map(|test| outcome.stderr.find(test));
    assert!(places[0].is_some() && places.is_sorted(), "{outcome}");
    assert!(!outcome.to_string().contains('\x1b'), "colour is for terminals: {outcome}");
}

#[test]
fn a_submission_has_every_documented_field() {
    let judge = Judge::with_sum();
    let submission = judge.submit("sum", judge.copy("a.out", sum_with("if (a == 20) a--;")));
    let user = &judge.json("status")["user"];
    let expected = json!({
        "id": 1, "problem": "sum", "user": user, "submitted_by": user, "file_name": "a.out",
        "language": "binary", "trial": false, "due_at": null, "late": false, "state": "done",
        "revision": 1, "stale": false, "verdict": "WA", "score": 0, "earlier": [],
        "message": "secret/2, line 1: expected 42, got 41",
    });
    assert_fields(&submission, expected);
    let time = |name: &str| submission[name].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    assert!(time("submitted_at") <= time("judged_at"));
    let runs = &submission["runs"];
    assert_eq!(column(runs, "verdict"), ["AC", "WA"], "a test that never ran has no entry");
    for figure in ["cpu_ms", "memory_kib"] {
        let [first, second] = [0, 1].map(|run| runs[run][figure].as_f64().unwrap());
        assert_eq!(submission[figure].as_f64(), Some(first.max(second)), "{figure}");
    }
    assert!(runs[1]["wall_ms"].as_f64() > Some(0.0) && runs[1]["memory_kib"].as_u64() > Some(0));
}

#[test]
fn a_failed_sample_shows_its_input_and_the_first_difference() {
    let judge = Judge::with_sum();
    judge.copy("a.out", sum_with(r#"a = 70; fputs("got here", stderr);"#));
    let shown = ["1 2", "> 1 | 3", "> 1 | 72", "got here", "WA", "line 1: expected 3, got 72"];
    judge.run("submit sum a.out").exits(1).prints(&shown);
}

#[test]
fn spacing_does_not_count_but_every_token_does() {
    let judge = Judge::with_sum();
    let printing = |format: &str| sum_with(&format!(r#"printf("{format}", a + b); return 0;"#));
    for format in ["%ld", r" \t%ld \r\n\r\n"] {
        assert_verdict(&judge, &printing(format), "AC", &[]);
    }
    for (format, reason) in [
        (r"%ld\n0\n", "line 2: expected no more output, got 0"),
        ("%ld0", "expected 3, got 30"),
        ("%02ld", "expected 3, got 03"),
    ] {
        assert_verdict(&judge, &printing(format), "WA", &[reason]);
    }
    assert_verdict(&judge, &main_of(""), "WA", &["nothing was printed"]);
}

#[test]
fn any_bytes_that_a_program_prints_stay_text() {
    let judge = Judge::with_sum();
    // However many bytes a preview takes, one of these lines has a character across the cut.
    let program = main_of(
        r#"for (int fd = 1; fd <= 2; fd++) for (int line = 0; line < 3; line++) {
            write(fd, "xx", line);
            for (int i = 0; i < 900; i++) write(fd, "蛇", 3);
            write(fd, "\n\xff\0\x1b[2J\r\a\xc2\x9b\n", 11);
        }"#,
    );
    assert_verdict(&judge, &program, "WA", &["got 蛇蛇", "…"]);
    for command in ["show 1", "show 1 --json", "history", "history --csv"] {
        let text = String::from_utf8(judge.run(command).ok().bytes).unwrap();
        assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{command}: {text:?}");
    }
    judge.run("show 1").prints(&[r"\xff\x00\x1b[2J"]);
}

#[test]
fn a_crash_is_named_in_plain_words() {
    let judge = Judge::with_sum();
    for (statements, words) in [
        ("*(volatile int *)0 = 1;", ["SIGSEGV", "bad pointer"]),
        ("abort();", ["SIGABRT", "assertion"]),
        ("raise(SIGFPE);", ["SIGFPE", "division by zero"]),
        ("raise(SIGKILL);", ["SIGKILL", "itself"]),
        ("exit(137);", ["exited", "code 137"]),
        (r#"printf("%ld\n", a + b); return 1;"#, ["exited", "code 1"]),
    ] {
        assert_verdict(&judge, &sum_with(statements), "RTE", &words);
    }
}

#[test]
fn a_timeout_says_whether_the_program_computed_or_sat_idle() {
    let judge = Judge::start();
    judge.add_sum("--time-limit 0.1");
    assert_verdict(&judge, &sum_with("while (clock() < 60e6) {}"), "TLE", &["computed", "100 ms"]);
    let idle = assert_verdict(&judge, &sum_with("sleep(60);"), "TLE", &["idle", "wall", "CPU"]);
    assert!(idle["runs"][0]["wall_ms"].as_f64().unwrap() < 30_000.0, "{idle}");
}

#[test]
fn running_out_of_memory_is_not_a_crash() {
    let judge = Judge::start();
    judge.add_sum("--memory-limit 64 --time-limit 10");
    let touching = |mib| sum_with(&format!("memset(malloc({mib} << 20), 1, {mib} << 20);"));
    assert_verdict(&judge, &touching(128), "MLE", &["64 MiB"]);
    assert_verdict(&judge, &touching(16), "AC", &[]);
    let large_array =
        format!("char cells[128 << 20]; {}", sum_source("memset(cells, 1, 1 << 27);"));
    assert_verdict(&judge, &c(&large_array, &[]), "MLE", &["64 MiB"]);
    // As a C++ program ends when `new` is refused.
    let refused = r#"if (!malloc(1L << 60)) { fputs("what(): std::bad_alloc", stderr); abort(); }"#;
    assert_verdict(&judge, &sum_with(refused), "MLE", &["allocation", "bad_alloc"]);
}

#[test]
fn memory_that_is_only_reserved_is_free() {
    let judge = Judge::start();
    judge.add_sum("--memory-limit 64");
    let reserve = "char *space = mmap(0, 8L << 30, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
        if (mprotect(space, 1 << 20, PROT_READ | PROT_WRITE)) return 1;
        memset(space, 1, 1 << 20);";
    assert_verdict(&judge, &sum_with(reserve), "AC", &[]);
}

fn with_threads(count: u32, then: &str) -> std::path::PathBuf {
    let helpers = "void *idle(void *unused) { sleep(60); return unused; }
        int dive(int depth) { char frame[1024]; memset(frame, 0, 1024);
            return depth ? dive(depth - 1) + frame[9] : 0; }";
    let start = "pthread_t thread; if (pthread_create(&thread, 0, idle, 0)) abort();";
    let main = sum_source(&format!("for (int i = 0; i < {count}; i++) {{ {start} }} {then}"));
    c(&format!("{helpers}\n{main}"), &[])
}

#[test]
fn the_stack_is_as_large_as_the_memory_limit_even_with_threads() {
    let judge = Judge::start();
    judge.add_sum("--time-limit 10");
    assert_verdict(&judge, &with_threads(4, "if (a == 1) a += dive(100000);"), "AC", &[]);
}

#[test]
fn threads_are_allowed_up_to_a_limit_that_is_named() {
    let judge = Judge::start();
    judge.add_sum("--time-limit 10");
    assert_verdict(&judge, &with_threads(32, ""), "AC", &[]);
    assert_verdict(&judge, &with_threads(600, "sleep(5);"), "RTE", &["threads", "256"]);
}

#[test]
fn a_flood_of_output_is_cut_off_and_little_of_it_is_kept() {
    let judge = Judge::with_config("workers = 1");
    judge.add_sum("--time-limit 10");
    let flooding = |fd| {
        let fill = "static char junk[1 << 20]; for (int i = 0; i < 1 << 20; i++) junk[i] = rand();";
        main_of(&format!("{fill} for (int i = 0; i < 200; i++) write({fd}, junk, 1 << 20);"))
    };
    assert_verdict(&judge, &flooding(1), "OLE", &["8 MiB"]);
    let noisy = judge.submit("sum", flooding(2));
    assert!(noisy["verdict"] == "WA" || noisy["verdict"] == "OLE", "{noisy}");
    assert_verdict(&judge, &sum(), "AC", &[]);
    let size = |name| fs::metadata(judge.data_dir().join(name)).unwrap().len();
    assert!(size("judge.db-wal") < 2 << 20 && judge.run("show 2 --json").bytes.len() < 20_000);
}

#[test]
fn a_program_need_not_read_its_input() {
    let judge = Judge::start();
    judge.write("sum/1.in", "1 2\n".repeat(2_500_000));
    judge.write("sum/1.ans", "3\n");
    judge.run("problem add sum").ok();
    assert_verdict(&judge, &main_of(r#"close(0); puts("3");"#), "AC", &[]);
}

#[test]
fn a_trial_runs_only_the_samples() {
    let judge = Judge::with_sum();
    judge.copy("three", main_of(r#"puts("3");"#));
    let trial = judge.json("submit sum three --samples");
    assert_fields(&trial, json!({"verdict": "AC", "trial": true}));
    assert_eq!(column(&trial["runs"], "test"), ["sample/1"]);
    judge.run("history").prints(&["trial"]);
    judge.run("test remove sum sample/1").ok();
    judge.run("submit sum three --samples").refused(&["no samples"]);
}

#[test]
fn a_fault_of_the_judge_is_never_the_programs_and_the_queue_moves_on() {
    let mut judge = Judge::with_config("workers = 1");
    judge.add_sum("");
    assert_verdict(&judge, &sum(), "AC", &[]);
    judge.stop();
    // The last input is gone from the cache, and cannot be read from the database either.
    let hash = blake3::hash(b"-5 5\n").to_hex();
    fs::remove_file(judge.data_dir().join("cache/files").join(hash.as_str())).unwrap();
    let misplace = format!("UPDATE chunks SET number = 1 - number WHERE hash = x'{hash}'");
    sql(&judge.database(), &misplace);
    judge.serve();
    assert_verdict(&judge, &sum(), "JE", &["no fault of the program"]);
    assert_has(&judge.log(), &["trying again"]);
    assert_verdict(&judge, &main_of(""), "WA", &[]);
    sql(&judge.database(), &misplace);
    assert_verdict(&judge, &sum(), "AC", &[]);
}
