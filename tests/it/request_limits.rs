//! Bodies that are too large, and users who open too many connections.

use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use crate::harness::{Judge, assert_has, eventually};

const PATIENCE: Option<Duration> = Some(Duration::from_secs(60));
const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data; boundary=b";

#[test]
fn a_stated_length_over_the_limit_is_refused_before_any_of_the_body_is_sent() {
    let judge = Judge::with_config("max_submission_mib = 2\nclient_timeout_seconds = 600");
    for (path, kind, mib, limit) in [
        ("/api/v1/files", JSON, 1025, "1 GiB"),
        ("/api/v1/problems/snake/submissions?file_name=a.c", JSON, 3, "2 MiB"),
        ("/api/v1/class-lists", JSON, 9, "8 MiB"),
        ("/api/v1/problems", JSON, 33, "32 MiB"),
        ("/problems/snake", MULTIPART, 7, "2 MiB"),
        ("/problems/snake", FORM, 5, "4 MiB"),
        ("/class-lists", MULTIPART, 13, "8 MiB"),
        ("/upload", MULTIPART, 3000, "1 GiB each"),
        ("/problems/snake/tests", MULTIPART, 9000, "8 GiB in all"),
        ("/users", MULTIPART, 5_u64, "4 MiB"),
    ] {
        let mut stream = UnixStream::connect(judge.socket()).unwrap();
        stream.set_read_timeout(PATIENCE).unwrap();
        let head = format!("POST {path} HTTP/1.1\r\nHost: judge\r\nExpect: 100-continue\r\n");
        write!(stream, "{head}Content-Type: {kind}\r\nContent-Length: {}\r\n\r\n", mib << 20)
            .unwrap();
        let answer = io::read_to_string(stream).unwrap();
        assert!(answer.starts_with("HTTP/1.1 413 ") && answer.contains(limit), "{path}: {answer}");
    }
    let stranger = judge.tcp("POST /sign-in", &[], "x".repeat(20_000));
    assert_has(&stranger.text(), &["16 KiB"]);
}

#[test]
fn a_body_of_no_stated_length_is_refused_with_the_limit_too() {
    let judge = Judge::with_config("max_submission_mib = 2");
    for (path, mib, limit) in
        [("problems", 33, "32 MiB"), ("problems/snake/submissions?file_name=a.c", 3, "2 MiB")]
    {
        let mut stream = UnixStream::connect(judge.socket()).unwrap();
        stream.set_read_timeout(PATIENCE).unwrap();
        let request = format!(
            "POST /api/v1/{path} HTTP/1.1\r\nConnection: close\r\nContent-Type: {JSON}\r\n\
             Transfer-Encoding: chunked\r\n\r\n{:x}\r\n{}\r\n0\r\n\r\n",
            mib << 20,
            " ".repeat(mib << 20)
        );
        // The refusal may come before all of it has been sent.
        let _ = stream.write_all(request.as_bytes());
        assert_has(&io::read_to_string(stream).unwrap(), &[" 413 ", limit]);
    }
}

#[test]
fn one_user_cannot_take_all_the_connections() {
    let judge = Judge::with_config("max_connections = 40\nclient_timeout_seconds = 600");
    let [ada, bo] = ["ada", "bo"].map(|name| judge.add_user(name, "student"));
    let address = judge.url().replace("http://", "");
    let hold = |path: &str| {
        let mut stream = TcpStream::connect(&address).unwrap();
        stream.set_read_timeout(PATIENCE).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nAuthorization: Bearer {}\r\n\r\n", ada.token)
            .unwrap();
        let status = BufReader::new(&stream).lines().next().unwrap().unwrap();
        (stream, status[9..12].to_owned())
    };
    let paths = ["/api/v1/status", "/submissions"].iter().cycle().take(60);
    let (held, statuses): (Vec<_>, Vec<_>) = paths.map(|path| hold(path)).unzip();
    assert_eq!(statuses, [vec!["200"; 10], vec!["429"; 50]].concat());
    assert_eq!(bo.json("status")["user"], "bo");
    ada.run("status").refused(&["10 connections", "limit for one user"]);
    drop(held);
    eventually("she is let in again", || hold("/api/v1/status").1 == "200");
}
