//! The HTTP API, as a script would call it.

use std::fs;
use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use serde_json::json;

use crate::harness::programs::sum;
use crate::harness::{Judge, assert_fields};

const JSON: &str = "Content-Type: application/json";

#[test]
fn over_tcp_only_the_health_check_is_open() {
    let judge = Judge::with_sum();
    assert_eq!(judge.tcp("GET /healthz", &[], "").status, 200);
    for route in [
        "GET /api/v1/status",
        "GET /api/v1/problems",
        "POST /api/v1/problems",
        "GET /api/v1/problems/sum",
        "PATCH /api/v1/problems/sum",
        "DELETE /api/v1/problems/sum",
        "GET /api/v1/problems/sum/tests",
        "POST /api/v1/problems/sum/tests",
        "POST /api/v1/problems/sum/tests/generate",
        "POST /api/v1/problems/sum/tests/remove",
        "GET /api/v1/problems/sum/tests/2/input",
        "POST /api/v1/problems/sum/submissions?file_name=a",
        "GET /api/v1/submissions",
        "GET /api/v1/submissions/1",
        "GET /api/v1/submissions/1/file",
        "POST /api/v1/files",
    ] {
        assert_eq!(
            judge.tcp(route, &[JSON, "Authorization: Bearer guess"], "").status,
            401,
            "{route}"
        );
    }
    judge.run(&format!("problem list --server {}", judge.url())).exits(2);
}

#[test]
fn the_api_and_the_command_line_give_the_same_json() {
    let judge = Judge::with_sum();
    let route = "POST /api/v1/problems/sum/submissions?file_name=a.out";
    let sent = judge.http(route, &[], fs::read(sum()).unwrap());
    assert_eq!((sent.status, &sent.json()["id"]), (201, &json!(1)));
    let graded = judge.http("GET /api/v1/submissions/1?wait_ms=30000", &[], "").json();
    assert_fields(&graded, json!({"verdict": "AC", "score": 100}));
    for (route, command) in [
        ("submissions/1", "show 1"),
        ("submissions?verdict=AC", "history"),
        ("problems", "problem list"),
        ("problems/snake", "problem show snake"),
        ("problems/sum/tests", "test list sum"),
    ] {
        assert_eq!(
            judge.http(&format!("GET /api/v1/{route}"), &[], "").json(),
            judge.json(command)
        );
    }
}

#[test]
fn a_test_is_added_by_sending_its_files_and_then_naming_them() {
    let judge = Judge::with_sum();
    let upload = |path: &str, content: &str| {
        let mut file = judge.http("POST /api/v1/files", &[], content).json();
        file["path"] = path.into();
        file
    };
    let request = json!({"inputs": [upload("4.in", "2 2\n")], "answer": upload("4.ans", "4\n")});
    let added = judge.http("POST /api/v1/problems/sum/tests", &[JSON], request.to_string());
    assert_eq!(added.json()[0]["name"], "secret/4");
    let answer = judge.http("GET /api/v1/problems/sum/tests/secret%2F4/answer", &[], "");
    assert_eq!(answer.text(), "4\n");
    assert_eq!(answer.header("X-Content-Type-Options"), Some("nosniff"));
}

#[test]
fn every_error_is_a_problem_document_and_changes_nothing() {
    let judge = Judge::with_sum();
    let before = judge.json("problem list");
    let deep = format!(r#"{{"inputs": {}"#, "[".repeat(10_000));
    let naming = |hash: &str, size: u64| {
        json!({"inputs": [{"path": "9.in", "hash": hash, "size": size}], "raw": true}).to_string()
    };
    let never_sent = naming(&"0".repeat(64), 4);
    let wrong_size = naming(&blake3::hash(b"1 2\n").to_hex(), u64::MAX);
    for (route, body, status) in [
        ("GET /api/v1/nothing", "", 404),
        ("PUT /api/v1/problems", "", 405),
        ("GET /api/v1/problems/..%2F..%2Fjudge.db", "", 404),
        ("GET /api/v1/problems/%ff", "", 400),
        ("GET /api/v1/submissions/one", "", 400),
        ("GET /api/v1/submissions/-1", "", 404),
        ("GET /api/v1/submissions?limit=0", "", 400),
        ("GET /api/v1/submissions?verdicts=AC", "", 400),
        ("POST /api/v1/problems/sum/submissions", "", 400),
        ("POST /api/v1/problems/sum/submissions?file_name=a&time_limit=9", "", 400),
        ("PATCH /api/v1/problems/sum", "{", 400),
        ("PATCH /api/v1/problems/sum", r#"{"time_limit_ms": -1}"#, 400),
        ("PATCH /api/v1/problems/sum", r#"{"time_limits": 2}"#, 422),
        ("POST /api/v1/problems/sum/tests", "{}", 400),
        ("POST /api/v1/problems/sum/tests", &deep, 400),
        ("POST /api/v1/problems/sum/tests", &never_sent, 400),
        ("POST /api/v1/problems/sum/tests", &wrong_size, 400),
    ] {
        let response = judge.http(route, &[JSON], body);
        assert_eq!(response.status, status, "{route} {body:.200}: {}", response.text());
        assert_eq!(response.header("Content-Type"), Some("application/problem+json"), "{route}");
        assert!(response.json()["status"] == status && response.json()["detail"].is_string());
    }
    assert_eq!(judge.json("problem list"), before);
}

#[test]
fn an_upload_that_stalls_blocks_nobody_and_one_that_breaks_off_is_not_stored() {
    let judge = Judge::with_sum();
    let program = fs::read(sum()).unwrap();
    let head = format!(
        "POST /api/v1/problems/sum/submissions?file_name=a HTTP/1.0\r\nContent-Length: {}\r\n\r\n",
        program.len() + 1
    );
    let mut stream = UnixStream::connect(judge.socket()).unwrap();
    stream.write_all(&[head.as_bytes(), &program].concat()).unwrap();
    assert_eq!(judge.submit("sum", sum())["id"], 1);
    stream.shutdown(Shutdown::Write).unwrap();
    stream.read_to_end(&mut Vec::new()).unwrap();
    judge.run("show 2").refused(&["no submission"]);
}
