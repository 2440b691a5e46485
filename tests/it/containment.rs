//! What a run cannot reach. Each attempt is first shown to succeed outside the sandbox, and is aimed
//! only at something that the test made.

use std::fs;
use std::io::{self, Write};
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::process::Command;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::harness::probes::{MANIFEST, attempt, consume, leave, linger, through};
use crate::harness::programs::main_of;
use crate::harness::{Judge, assert_fields, assert_has};

fn aimed(actions: &str, target: impl ToString) -> Vec<String> {
    actions.split(' ').map(|action| format!("{action} {}", target.to_string())).collect()
}

fn succeeds_outside(judge: &Judge, words: &str) -> bool {
    judge.outside(&mut Command::new(attempt()), words) == "done"
}

/// Leaves out what this host or its file system already denies to everyone.
fn possible_here(judge: &Judge, mut attempts: Vec<String>) -> Vec<String> {
    for words in attempts.extract_if(.., |words| !succeeds_outside(judge, words)) {
        let words = words.trim_end();
        let _ = writeln!(io::stderr(), "not tried: `{words}` fails here with no sandbox");
    }
    attempts
}

/// A tool may start and signal its own processes, and is only told that these others succeeded.
const OPEN_TO_TOOLS: [&str; 6] =
    ["fork", "signal-parent", "chown", "touch", "flock", "record-lock"];

/// Both a solution and a checker are refused.
#[track_caller]
fn assert_refused(judge: &Judge, attempts: &[String]) {
    let passed = |tests: usize, submission: Value| {
        assert_fields(&submission, json!({"verdict": "AC"}));
        assert_eq!(submission["runs"].as_array().unwrap().len(), tests);
    };
    passed(attempts.len(), judge.submit(&judge.add_inputs(attempts, "refused", ""), attempt()));
    let is_open = |words: &&String| OPEN_TO_TOOLS.contains(&words.split(' ').next().unwrap());
    let (open, closed): (Vec<_>, Vec<_>) = attempts.iter().partition(is_open);
    for (attempts, answer) in [(closed, "refused"), (open, "done")] {
        if !attempts.is_empty() {
            let slug = judge.add_checker(&attempt(), &attempts, answer);
            passed(attempts.len(), judge.submit(&slug, main_of("")));
        }
    }
}

#[track_caller]
fn assert_contained(judge: &Judge, attempts: &[String]) {
    for words in attempts {
        assert!(succeeds_outside(judge, words), "`{words}` fails even with no sandbox");
    }
    assert_refused(judge, attempts);
}

#[test]
fn the_daemons_files_cannot_be_read() {
    let judge = Judge::with_sum();
    let data = judge.data_dir();
    let answer = data.join("cache/files").join(blake3::hash(b"42\n").to_hex().as_str());
    let attempts = [
        aimed("read", data.join("judge.db").display()),
        aimed("read", answer.display()),
        aimed("read", format!("/proc/{}/root{}", judge.pid(), answer.display())),
        aimed("read", judge.path("judge.toml").display()),
    ];
    assert_contained(&judge, &attempts.concat());
}

#[test]
fn the_daemons_files_cannot_be_changed() {
    let judge = Judge::start();
    let decoy = judge.data_dir().join("decoy");
    let actions = "write truncate open-truncate remove move link chmod fchmod chown touch flock";
    let mut attempts = aimed(actions, decoy.display());
    attempts.extend(aimed("create", decoy.with_extension("new").display()));
    for words in &attempts {
        judge.write(&decoy, "text");
        assert!(succeeds_outside(&judge, words), "`{words}` fails even with no sandbox");
        let _ = fs::remove_file(judge.path("outside/taken"));
    }
    fs::remove_file(decoy.with_extension("new")).unwrap();
    attempts.extend(possible_here(&judge, aimed("xattr", decoy.display())));
    let changed = || fs::metadata(&decoy).map(|file| (file.ctime(), file.ctime_nsec())).unwrap();
    let before = changed();
    assert_refused(&judge, &attempts);
    assert_eq!((changed(), fs::read_to_string(&decoy).unwrap()), (before, "text".into()));
}

#[test]
fn the_input_can_be_reopened_but_not_changed_or_locked() {
    let judge = Judge::start();
    let actions = "write truncate open-truncate chmod fchmod chown touch flock record-lock link";
    assert_contained(&judge, &aimed(actions, "/dev/stdin"));
    let reading = judge.add_inputs(&["read /dev/stdin"], "done", "");
    assert_eq!(judge.submit(&reading, attempt())["verdict"], "AC");
}

#[test]
fn neither_the_daemons_socket_nor_the_network_can_be_reached() {
    let judge = Judge::start();
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let _datagrams = UnixDatagram::bind(judge.path("datagrams")).unwrap();
    let attempts = [
        aimed("unix", judge.socket().display()),
        aimed("tcp", judge.url().rsplit(':').next().unwrap()),
        aimed("tcp", tcp.local_addr().unwrap().port()),
        aimed("udp", udp.local_addr().unwrap().port()),
        aimed("datagram-pair", judge.path("datagrams").display()),
    ];
    assert_contained(&judge, &attempts.concat());
}

const ON_A_PROCESS: &str =
    "signal signal-thread pidfd signal-by-io prlimit affinity renice cmdline environ";

#[test]
fn the_daemon_and_the_runner_cannot_be_signalled_or_inspected() {
    let judge = Judge::start();
    assert_contained(&judge, &aimed(&format!("{ON_A_PROCESS} signal-parent"), judge.pid()));
}

#[test]
fn the_daemons_environment_and_descriptors_are_not_passed_on() {
    let with_strays =
        |command: &Command| through(&[&"sh", &"-c", &r#"SECRET=1 exec "$@" 7<."#, &"sh"], command);
    let mut judge = Judge::start();
    judge.stop();
    judge.serve_with(with_strays(&judge.command(["serve", "--listen", "127.0.0.1:0"])));
    let attempts = ["variable SECRET", "descriptors"].map(String::from);
    for words in &attempts {
        assert_eq!(judge.outside(&mut with_strays(&Command::new(attempt())), words), "done");
    }
    assert_refused(&judge, &attempts);
}

#[test]
fn a_run_stays_one_process_with_no_side_doors() {
    let judge = Judge::start();
    assert_contained(&judge, &aimed("fork memfd", ""));
    let attempts = possible_here(&judge, aimed("sysv keyring dev-shm io-uring namespace", ""));
    assert_refused(&judge, &attempts);
}

#[test]
fn nothing_is_left_for_a_later_run() {
    let judge = Judge::with_config("workers = 1");
    assert!(succeeds_outside(&judge, "create note"));
    let leaving = judge.add_inputs(&["create note", "create ./note"], "done", "");
    assert_eq!(judge.submit(&leaving, attempt())["verdict"], "AC", "each test starts afresh");
    assert_contained(&judge, &aimed("read", "note"));
}

#[test]
fn the_program_that_ran_before_is_out_of_sight() {
    let judge = Judge::with_config("workers = 1");
    let (earlier, files) = (main_of(""), judge.data_dir().join("cache/files"));
    let cached = files.join(blake3::hash(&fs::read(&earlier).unwrap()).to_hex().as_str());
    let attempts = [aimed("read", cached.display()), aimed("create", files.join("new").display())];
    let slug = judge.add_inputs(&attempts.concat(), "refused", "");
    assert_eq!(judge.submit(&slug, earlier)["verdict"], "WA");
    assert_eq!(judge.submit(&slug, attempt())["verdict"], "AC");
    assert!(attempts.concat().iter().all(|words| succeeds_outside(&judge, words)));
}

#[test]
fn a_run_cannot_reach_another_that_is_going_on() {
    let judge = Judge::with_config("workers = 2");
    let id = judge.enqueue(&judge.add_inputs(&["0"], "ok", "--time-limit 30"), linger());
    let other = judge.process("lingering");
    let mut attempts = aimed(ON_A_PROCESS, other.pid);
    attempts.extend(aimed("read write", other.path("cwd/mine").display()));
    // With namespaces, the folder has no path outside them.
    let folder = fs::read_link(other.path("cwd")).unwrap();
    if folder.join("mine").exists() {
        attempts.extend(aimed("read write", folder.join("mine").display()));
        attempts.extend(aimed("list", folder.display()));
    }
    assert_contained(&judge, &attempts);
    other.signal(Signal::USR1);
    assert_eq!(judge.wait(id)["verdict"], "AC");
}

#[track_caller]
fn assert_hoarding_fails(cases: &[(&str, &str)]) {
    let judge = Judge::start();
    for (words, verdict) in cases {
        assert_eq!(judge.outside(&mut Command::new(consume()), words), "ok", "{words}");
        let submission = judge.consume(words, "--memory-limit 32 --time-limit 10");
        assert_eq!(submission["verdict"], *verdict, "{words}: {submission:#}");
    }
}

#[test]
fn memory_cannot_be_hoarded_in_files() {
    assert_hoarding_fails(&[
        ("files 4", "AC"),
        ("file 48", "OLE"),
        ("files 48", "OLE"),
        ("deleted-files 48", "OLE"),
        ("empty-files 6000", "OLE"),
    ]);
}

#[test]
fn memory_cannot_be_hoarded_in_processes_threads_or_the_kernel() {
    assert_hoarding_fails(&[
        ("touch-children 64", "RTE"),
        ("touch-threads 64", "MLE"),
        ("hoard-shared 64", "RTE"),
        ("hoard-sockets 64", "RTE"),
    ]);
    let submission =
        Judge::start().consume("touch-without-main 64", "--memory-limit 32 --time-limit 5");
    assert_eq!(submission["verdict"], "MLE");
}

#[test]
fn a_folder_that_is_made_hard_to_empty_troubles_no_later_run() {
    let judge = Judge::with_config("workers = 1");
    let slug = judge.add_inputs(&["nest 2100", "lock-out", "file 1"], "ok", "--time-limit 10");
    assert_fields(&judge.submit(&slug, consume()), json!({"verdict": "AC"}));
    assert!(!judge.log().contains("WARN"), "{}", judge.log());
}

#[test]
fn an_output_file_that_is_a_link_a_pipe_or_a_folder_is_not_read() {
    let judge = Judge::start();
    let answer = judge.write("answer", "42\n");
    let link = format!("link result {}", answer.display());
    judge.outside(&mut Command::new(leave()), &link);
    assert_eq!(fs::read_to_string(judge.path("outside/result")).unwrap(), "42\n");

    let submit = |words: &str| {
        let slug = words.split(' ').next().unwrap();
        let write = |name, text: &str| judge.write(Path::new(slug).join(name), text);
        write("problem.yaml", MANIFEST);
        write("problem.toml", "files = { input = 'task', output = 'result' }\n");
        write("data/secret/1.in", words);
        write("data/secret/1.ans", "42\n");
        judge.run(&format!("problem add {slug}")).ok();
        judge.submit(slug, leave())
    };
    for words in [&link, "pipe result", "folder result"] {
        let submission = submit(words);
        assert_fields(&submission, json!({"verdict": "WA"}));
        assert_has(submission["message"].as_str().unwrap(), &["result is not a regular file"]);
    }
    // Root could read this one anyway, so an ordinary user must too.
    assert_fields(&submit("unreadable result 42"), json!({"verdict": "AC"}));
}
