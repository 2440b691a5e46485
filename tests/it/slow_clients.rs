//! Clients that stall, trickle, stop reading or come in crowds.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::time::Duration;
use std::{fs, thread};

use crate::harness::programs::sum;
use crate::harness::{Judge, assert_has, eventually};

const IMPATIENT: &str = "client_timeout_seconds = 2";

fn begin(judge: &Judge, line: &str, length: usize) -> UnixStream {
    let mut stream = UnixStream::connect(judge.socket()).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    let head = format!("{line} HTTP/1.0\r\nContent-Type: application/json\r\n");
    write!(stream, "{head}Content-Length: {length}\r\n\r\n").unwrap();
    stream
}

#[test]
fn a_body_that_stalls_or_trickles_is_refused() {
    let judge = Judge::with_config(IMPATIENT);
    let stalled = begin(&judge, "POST /api/v1/problems/snake/submissions?file_name=a", 100);
    let trickling = begin(&judge, "POST /api/v1/problems", 1000);
    let mut drip = trickling.try_clone().unwrap();
    thread::spawn(move || {
        (0..1000).try_for_each(|_| {
            thread::sleep(Duration::from_millis(100));
            drip.write_all(b" ")
        })
    });
    for stream in [stalled, trickling] {
        assert_has(&io::read_to_string(stream).unwrap(), &[" 408 ", "too slow", "send it again"]);
    }
    assert_eq!(judge.json("history"), serde_json::json!([]));
}

#[test]
fn a_slow_but_steady_upload_may_outlast_the_timeout() {
    let judge = Judge::with_config(IMPATIENT);
    let mut stream = begin(&judge, "POST /api/v1/files", 40 * 8192);
    for _ in 0..40 {
        thread::sleep(Duration::from_millis(100));
        stream.write_all(&[0; 8192]).unwrap();
    }
    assert_has(&io::read_to_string(stream).unwrap(), &[" 200 "]);
}

#[test]
fn a_client_that_says_nothing_or_stops_reading_is_dropped() {
    let judge = Judge::with_config(&format!("{IMPATIENT}\nlog_level = 'debug'"));
    let file = judge.http("POST /api/v1/files", &[], vec![0; 16 << 20]).json();
    let mut deaf =
        begin(&judge, &format!("GET /api/v1/files/{}", file["hash"].as_str().unwrap()), 0);
    let mut silent = UnixStream::connect(judge.socket()).unwrap();
    eventually("both are dropped", || judge.log().matches("ended badly").count() == 2);
    assert_eq!(silent.read(&mut [0]).unwrap(), 0);
    assert!((1..8 << 20).contains(&io::copy(&mut deaf, &mut io::sink()).unwrap()));
}

#[test]
fn a_crowd_on_the_port_is_refused_and_leaves_the_socket_and_grading_free() {
    let judge = Judge::with_config("max_connections = 8\nclient_timeout_seconds = 600");
    judge.add_sum("");
    let address = judge.url().replace("http://", "");
    let crowd: Vec<_> = (0..8).map(|_| TcpStream::connect(&address).unwrap()).collect();
    let refusal = judge.tcp("GET /healthz", &[], "");
    assert_eq!((refusal.status, refusal.header("retry-after")), (503, Some("1")));
    assert_has(&refusal.text(), &["too many connections"]);
    assert_eq!(judge.submit("sum", sum())["verdict"], "AC");
    drop(crowd);
    eventually("there is room again", || judge.tcp("GET /healthz", &[], "").status == 200);
}

#[test]
fn few_descriptors_mean_few_connections_and_grading_goes_on() {
    const LIMIT: u64 = 256;
    let mut judge = Judge::with_config("workers = 2\nclient_timeout_seconds = 600");
    judge.add_sum("");
    judge.stop();
    judge.serve_with(judge.serve_after(&["sh"], &format!("ulimit -n {LIMIT}"), &[]));
    let address = judge.url().replace("http://", "");
    assert_has(&judge.log(), &["only 256 files", "ulimit -n"]);
    let _crowd: Vec<_> = (0..LIMIT + 50).map(|_| TcpStream::connect(&address).unwrap()).collect();
    assert_eq!(judge.submit("sum", sum())["verdict"], "AC");
    let open = fs::read_dir(format!("/proc/{}/fd", judge.pid())).unwrap().count();
    assert!(open < 200 && !judge.log().contains("could not accept"), "{open} are open");
}
