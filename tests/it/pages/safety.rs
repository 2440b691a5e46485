//! Hostile and oversized text, in every place that a page shows someone else's.

use serde_json::json;

use super::{Session, link, token};
use crate::harness::probes::MANIFEST;
use crate::harness::programs::{main_of, sum};
use crate::harness::{Browser, Judge, assert_has};

const BAIT: &str = "<img id=bait src=x onerror=document.title=7>";
const SVG: &str = "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'><script>document.title=7</script></svg>";

fn add_package(judge: &Judge, slug: &str, files: &[(&str, &str)]) -> String {
    let base = [
        ("problem.yaml", MANIFEST),
        ("data/sample/1.in", BAIT),
        ("data/sample/1.ans", BAIT),
        ("data/secret/1.in", "1"),
        ("data/secret/1.ans", "1"),
    ];
    for (path, content) in base.iter().chain(files) {
        judge.write(format!("{slug}/{path}"), content);
    }
    judge.run(&format!("problem add {slug}")).ok().stderr
}

#[test]
fn what_others_wrote_stays_text() {
    let (judge, Some(browser)) = (Judge::start(), Browser::start()) else { return };
    let statement = format!(
        "Prose <b id=bait onclick=a()>here</b> <script>document.title=7</script> $\\text{{{BAIT}}}$ ![](a.svg) <form id=bait>"
    );
    let manifest = MANIFEST.replace("Probe", &format!("'{BAIT}'"));
    add_package(
        &judge,
        "evil",
        &[
            ("problem.yaml", &manifest),
            ("statement/problem.en.md", &statement),
            ("statement/a.svg", SVG),
            ("input_visualizer/run", &format!("echo \"{SVG}\"")),
        ],
    );
    judge.run_args(["user", "add", "s1", "--full-name", BAIT]).ok();
    judge
        .run_args(["override", "evil", "s1", "--score", "1", "--reason", &format!("\">{BAIT}")])
        .ok();
    judge.submit(
        "evil",
        judge.copy(BAIT, main_of(&format!(r#"puts("{BAIT}!"); fputs("{BAIT}", stderr);"#))),
    );
    judge.submit("evil", judge.write("a.c", format!("#error {BAIT}")));

    browser.go(&link(&judge));
    for path in [
        "/",
        "/problems/evil",
        "/submissions/1",
        "/submissions/2",
        "/users",
        "/gradebook",
        &format!("/submissions?user=\">{BAIT}"),
    ] {
        browser.go(&(judge.url() + path)).sees(&["<img id=bait"]).inspect("hostile");
        assert_eq!(
            browser
                .run("return [document.title == 7, document.querySelector('#bait, main script')]"),
            json!([false, null]),
            "{path}"
        );
    }
    for path in ["files/a.svg", "pictures/sample/1"] {
        let image = judge.http(&format!("GET /problems/evil/{path}"), &[], "");
        assert!(image.header("content-security-policy").unwrap().ends_with("sandbox"));
        assert!(image.header("content-disposition").unwrap().starts_with("attachment"));
    }
}

#[test]
fn a_statement_of_any_shape_is_shown() {
    let judge = Judge::start();
    let nested = |depth: usize| format!("Deep ${}x{}$", "{".repeat(depth), "}".repeat(depth));
    let statements = [
        ("aa.md", nested(990)),
        ("bb.md", nested(100_000)),
        ("cc.html", "Deep".to_owned() + &"<div>".repeat(100_000)),
        ("dd.tex", "Deep ".to_owned() + &"\\emph{".repeat(100_000)),
        ("ee.md", format!("Deep ${}$", "{".repeat(1999))),
    ];
    let files: Vec<_> =
        statements.iter().map(|(name, text)| (format!("statement/problem.{name}"), text)).collect();
    let mut files: Vec<_> =
        files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
    files.push(("statement/problem.en.pdf", "%PDF-1.4"));
    add_package(&judge, "deep", &files);
    for (name, _) in &statements {
        assert!(
            judge
                .http(&format!("GET /problems/deep?lang={}", &name[..2]), &[], "")
                .text()
                .contains("Deep"),
            "{name}"
        );
    }
    assert!(judge.http("GET /problems/deep", &[], "").text().contains("files/problem.en.pdf"));
    let pdf = judge.http("GET /problems/deep/files/problem.en.pdf", &[], "");
    assert_eq!((pdf.header("content-type"), &*pdf.text()), (Some("application/pdf"), "%PDF-1.4"));
}

#[test]
fn a_statement_has_its_constants_transcripts_and_only_its_own_figures() {
    let judge = Judge::start();
    let statement = "\\problemname{Named} Up to \\constant{N} or $10^{5}$. \\includegraphics[width=1cm]{map}\n% \\includegraphics{key}";
    let images =
        ["statement/map.svg", "statement/key.svg", "statement/5.svg"].map(|path| (path, SVG));
    let texts = [
        (
            "problem.yaml",
            "problem_format_version: 2025-09\nlimits: {time_limit: 1}\nconstants: {N: 77}",
        ),
        ("statement/problem.en.tex", statement),
        ("data/sample/1.interaction", "<ping\n>pong"),
        ("data/sample/1.in.statement", "as shown"),
    ];
    add_package(&judge, "whole", &[&images[..], &texts].concat());
    assert_has(
        &judge.http("GET /problems/whole", &[], "").text(),
        &["<h1>Named", "Up to 77", "pong", "as shown"],
    );
    let status =
        |name| judge.http(&format!("GET /problems/whole/files/{name}.svg"), &[], "").status;
    assert_eq!(["map", "key", "5"].map(status), [200, 404, 404]);
}

#[test]
fn a_visualizer_may_leave_a_file_and_one_that_fails_is_only_noted() {
    let judge = Judge::start();
    add_package(
        &judge,
        "file",
        &[("input_visualizer/run", r#"echo "<svg>$(cat "$2")</svg>" >testcase.svg"#)],
    );
    assert_eq!(
        judge.http("GET /problems/file/pictures/secret/1", &[], "").text(),
        "<svg>1</svg>\n"
    );
    for script in ["exit 3", "echo words", "head -c 9000000 /dev/zero"] {
        assert!(
            add_package(&judge, "bad", &[("input_visualizer/run", script)])
                .contains("inputs will not be drawn"),
            "{script}"
        );
        assert!(!judge.http("GET /problems/bad", &[], "").text().contains("/pictures/"));
    }
}

#[test]
fn long_lists_are_paged_and_large_forms_refused() {
    let judge = Judge::with_sum();
    judge.write("class.csv", (0..450).map(|number| format!("s{number:03}\n")).collect::<String>());
    judge.run("user import class.csv").ok();
    let last = judge.http("GET /gradebook?page=99", &[], "").text();
    assert!(last.contains("Page 3 of 3") && last.contains("s449") && !last.contains("s399"));
    let session = Session::of(&judge, &token(&judge, "ta", "assistant"));
    assert_eq!(
        session.post("/problems/sum", &format!("source={}", "x".repeat(5 << 20))).status,
        413
    );
    assert_eq!(judge.tcp("POST /sign-in", &[super::FORM], "x".repeat(100_000)).status, 413);
    let multipart = |head: &str, content: &[u8]| {
        let start =
            format!("--b\r\nContent-Disposition: form-data; name=file; filename=a{head}\r\n\r\n");
        let body = [start.as_bytes(), content, b"\r\n--b--\r\n"].concat();
        judge.http("POST /problems/sum", &["Content-Type: multipart/form-data; boundary=b"], body)
    };
    assert_eq!(multipart(&"x".repeat(5 << 20), b"").status, 413);
    assert_eq!(judge.json("history"), json!([]));
    assert_eq!(
        multipart("", &[std::fs::read(sum()).unwrap(), vec![0; 9 << 20]].concat()).status,
        303
    );
}
