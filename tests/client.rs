//! The command line with no daemon behind it, in the full build and in the client alone.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Output};
use std::{fs, thread};

use tempfile::TempDir;

fn judge(home: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_judge"));
    command.args(line.split_whitespace()).current_dir(home).env_clear().env("HOME", home.path());
    command
}

#[track_caller]
fn assert_ends(output: Output, code: i32, words: &str) {
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.code() == Some(code) && printed.contains(words), "{printed}");
}

/// A server that refuses one request, with the request's own head as the reason.
fn echoing_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let failure = serde_json::json!({"title": "", "status": 403, "detail": head.join("\n")});
        write!(stream, "HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n{failure}").unwrap();
    });
    url
}

#[test]
#[cfg(target_os = "linux")]
fn a_saved_token_goes_only_to_its_own_judge() {
    let home = TempDir::new().unwrap();
    // Being nearest, this file hides any settings that the host has.
    fs::write(home.path().join("judge.toml"), "").unwrap();
    let login = format!("server = '{}'\ntoken = 'secret'\n", echoing_server());
    fs::create_dir_all(home.path().join(".config/judge")).unwrap();
    fs::write(home.path().join(".config/judge/login.toml"), login).unwrap();
    assert_ends(judge(&home, "status").output().unwrap(), 2, "Bearer secret");

    let other = judge(&home, "status").env("JUDGE_SERVER", echoing_server()).output().unwrap();
    assert!(!String::from_utf8_lossy(&other.stderr).contains("secret"));
    assert_ends(other, 2, "GET /api/v1/status");
}

#[test]
#[cfg(not(daemon))]
fn the_daemons_commands_say_what_they_need() {
    let home = TempDir::new().unwrap();
    for line in ["serve --listen 0", "grade snake a.c --json", "verify -h", "worker", "doctor"] {
        assert_ends(judge(&home, line).output().unwrap(), 2, "Linux");
    }
    assert_eq!(fs::read_dir(&home).unwrap().count(), 0);
}
