//! `judge problem export`. The tests of each kind of problem also take it through an export.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use serde_json::json;

use super::{Fixture, MODERN, checker, test_names, wrong_if};
use crate::harness::programs::sum;
use crate::harness::{Judge, Outcome, assert_fields, has_program, needs};

const BUNDLED: [&str; 2] = ["flood", "snake"];

#[test]
fn a_plain_folder_keeps_its_order_its_limits_and_its_reference() {
    let p = Fixture { judge: Judge::start() };
    for a in [1, 2, 10] {
        p.file(&format!("{a}.in"), format!("{a} 10\n"));
    }
    p.file("statement.md", "Add them.").judge.copy("a.out", sum());
    p.judge.run("problem add p --reference a.out --time-limit 0.25 --memory-limit 64").ok();
    for flags in ["", "--dialect legacy"] {
        p.assert_grades_through(flags, &[(sum(), "AC 100"), (wrong_if("a == 10"), "WA 0")]);
        assert_eq!(test_names(&p.judge, "copy"), ["secret/01", "secret/02", "secret/10"]);
        let limits = json!({"time_limit_ms": 250, "memory_limit_mib": 64});
        assert_fields(&p.judge.json("problem show copy"), limits);
        p.judge.run("problem show copy").prints(&["Add them."]);
    }
    p.judge.pipe("7 8\n", "test add copy - --name later").ok();
    p.judge.run("test show copy later --answer").prints(&["15"]);
}

#[test]
fn a_problem_that_mixes_the_dialects_is_written_as_a_draft() {
    let p = Fixture::with_tests("type: scoring\nvalidation: custom multi-pass");
    let exact = r#"if (scanf("%ld", &got) != 1 || got != answer) return 43;"#;
    p.program("output_validator/check", checker(exact)).add().ok();
    p.assert_grades(&[(sum(), "AC 3"), (wrong_if("a == 3"), "WA 2")]);
    assert_eq!(p.judge.json("problem export p again")["dialect"], "2023-07-draft");
}

#[test]
fn files_that_decide_nothing_come_along() {
    let p = Fixture::with_tests(&format!("{MODERN}credits: {{authors: [A, {{name: B}}]}}"));
    p.file("statement/figure.svg", "<svg/>").file("attachments/tool.py", "pass").add().ok();
    p.judge.run("problem export p a/b --dialect legacy").ok();
    let read = |path: &str| fs::read_to_string(p.judge.path("a/b").join(path)).unwrap();
    assert_eq!(
        [read("problem_statement/figure.svg"), read("attachments/tool.py")],
        ["<svg/>", "pass"]
    );
    assert!(read("problem.yaml").contains("A, B"));
}

#[test]
fn only_a_new_or_empty_folder_is_written_to() {
    let judge = Judge::with_sum();
    judge.run("problem export sum sum").refused(&["not empty"]);
    judge.run("problem export sum sum/2.in").refused(&["cannot write"]);
    judge.run("problem export smu new").refused(&["sum"]);
    assert!(!judge.path("new").exists());
    fs::create_dir(judge.path("empty")).unwrap();
    judge.run("problem export sum empty").ok();
    assert_eq!(fs::read_to_string(judge.path("empty/data/secret/2.in")).unwrap(), "20 22\n");
}

#[test]
fn a_server_that_lies_gets_nothing_written() {
    let judge = Judge::unstarted();
    let file = |path: &str, content: &str| json!({"path": path, "hash": blake3::hash(content.as_bytes()).to_hex().as_str(), "size": content.len()});
    let absolute = judge.path("escaped");
    let lies = [
        file("../../escaped", "x"),
        file(absolute.to_str().unwrap(), "x"),
        file(".git/config", "x"),
        file("b", "y"),
        file("b", ""),
    ];
    let listener = UnixListener::bind(judge.path("liar.sock")).unwrap();
    let listings = lies.clone().map(|lie| {
        json!({"slug": "p", "revision": 1, "dialect": "legacy", "notes": [], "files": [file("a", "x"), lie]})
    });
    thread::spawn(move || {
        let mut listings = listings.iter();
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: String = head.take_while(|line| !line.is_empty()).collect();
            let body = if head.contains("/export") {
                listings.next().unwrap().to_string()
            } else {
                "x".into()
            };
            write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n{body}").unwrap();
        }
    });
    for lie in lies {
        judge
            .run("problem export p out --server liar.sock")
            .exits(3)
            .notes(&[lie["path"].as_str().unwrap()]);
        assert_eq!(fs::read_dir(judge.path("")).unwrap().count(), 1, "{lie}");
    }
}

#[test]
fn the_bundled_problems_pass_verify() {
    let judge = Judge::unstarted();
    if !needs("rustc", has_program("rustc")) {
        return;
    }
    for slug in BUNDLED {
        let package = Path::new(env!("CARGO_MANIFEST_DIR")).join("problems").join(slug);
        let found = Outcome::of(judge.command(["verify", "--json"]).arg(package)).ok().json();
        let examples = found["submissions"].as_array().unwrap();
        assert!(
            examples.len() > 5 && examples.iter().all(|it| it["verdict"].is_string()),
            "{found:#}"
        );
    }
}

#[test]
fn the_bundled_problems_pass_verifyproblem_once_exported() {
    if !needs("verifyproblem, from problemtools on PyPI", has_program("verifyproblem")) {
        return;
    }
    let judge = Judge::start();
    for slug in BUNDLED {
        judge.run(&format!("problem export {slug} {slug} --dialect legacy")).ok();
        let mut command = Command::new("verifyproblem");
        // Its checks of a statement would need LaTeX.
        command.arg(judge.path(slug)).args([
            "--parts",
            "config",
            "data",
            "graders",
            "submissions",
            "validators",
        ]);
        Outcome::of(&mut command).ok().prints(&[" 0 errors", "OK: WA"]);
    }
}
