//! What students are given of a package's statements and samples, by every route.

use super::{Fixture, MODERN};
use crate::harness::{assert_has, programs, sql};

const SVG: &str = "<svg xmlns='http://www.w3.org/2000/svg'/>";

/// A student of the fixture's judge.
struct Student<'a> {
    fixture: &'a Fixture,
    authorization: String,
}

impl<'a> Student<'a> {
    fn of(fixture: &'a Fixture) -> Self {
        let user = fixture.judge.json("user add ada");
        let authorization = format!("Authorization: Bearer {}", user["token"].as_str().unwrap());
        Self { fixture, authorization }
    }

    fn get(&self, path: &str) -> Option<String> {
        let response = self.fixture.judge.http(&format!("GET {path}"), &[&self.authorization], "");
        (response.status == 200).then(|| response.text())
    }

    /// Everything that the routes of the problem and of its first sample give.
    fn everything(&self) -> String {
        let paths = [
            "/api/v1/problems/p",
            "/api/v1/problems/p/tests/sample%2F1/input",
            "/api/v1/problems/p/tests/sample%2F1/answer",
            "/api/v1/submissions/1",
            "/problems/p",
            "/problems/p/tests/sample/1",
            "/problems/p/data/input/sample/1",
            "/problems/p/data/answer/sample/1",
            "/problems/p/pictures/sample/1",
            "/submissions/1",
        ];
        paths.iter().filter_map(|path| self.get(path)).collect()
    }
}

#[test]
fn latex_is_given_with_its_macros_and_files_and_without_its_comments() {
    let fixture = Fixture::with_tests("");
    let statement = "% \\problemname{SECRET}\n\\problemname{Towns}\\def\\maxn{500}\n\
        At most \\maxn{} towns. % SECRET\n\\input{limits} \\odd{one} \\input{../data/secret/2.in}\n\
        \\iffalse SECRET \\includegraphics{key} \\fi";
    fixture
        .file("problem_statement/problem.tex", statement)
        .file("problem_statement/limits.tex", "Two roads. \\includegraphics{map} % SECRET")
        .file("problem_statement/map.svg", SVG)
        .file("problem_statement/key.svg", SVG);
    let notes = fixture.judge.run("problem add p").ok().stderr;
    assert_has(&notes, &["shown as source", "\\odd", "../data/secret/2.in"]);

    let student = Student::of(&fixture);
    let shown = fixture.judge.run("problem show p").ok().stdout;
    for text in [shown, student.get("/problems/p").unwrap(), student.everything()] {
        assert_has(&text, &["Towns", "At most 500 towns.", "Two roads.", "\\odd"]);
        assert!(!text.contains("SECRET"), "{text}");
    }
    assert!(student.get("/problems/p/files/map.svg").is_some());
    assert!(student.get("/problems/p/files/key.svg").is_none());
}

#[test]
fn a_statement_in_a_legacy_encoding_is_read_and_noted() {
    let fixture = Fixture::with_tests(MODERN);
    let statement = "输出一行,包含两个整数的和。<!-- SECRET -->";
    fixture.file("statement/problem.zh.md", encoding_rs::GBK.encode(statement).0);
    assert_has(&fixture.judge.run("problem add p").ok().stderr, &["as GBK"]);
    let given = Student::of(&fixture).everything();
    assert!(given.contains("两个整数的和") && !given.contains("SECRET"), "{given}");
}

#[test]
fn a_statement_that_would_grow_without_bound_is_refused() {
    let fixture = Fixture::with_tests(MODERN);
    let unclosed: String = (0..2000).map(|id| format!("<b id={id}>")).collect();
    fixture.file("statement/problem.en.html", unclosed + &"<p>x".repeat(2000));
    assert_has(&fixture.judge.run("problem add p").stderr, &["problem.en.html", "200 deep"]);
    fixture.file("statement/problem.en.html", "").file("statement/problem.en.tex", r"\def\a{\a}\a");
    assert_has(&fixture.judge.run("problem add p").stderr, &["problem.en.tex", "1 MiB", r"\a"]);
    assert_eq!(fixture.judge.http("GET /api/v1/problems/p", &[], "").status, 404);
}

#[test]
fn a_sample_is_shown_and_downloaded_as_its_package_says() {
    let fixture = Fixture::with_tests(MODERN);
    fixture
        .file("data/sample/1.in", "1 2 SECRET")
        .file("data/sample/1.ans", "3 SECRET")
        .file("data/sample/1.out", "the output")
        .file("data/sample/1.in.statement", "to read")
        .file("data/sample/1.in.download", "to keep");
    fixture.judge.run("problem add p").ok();
    let student = Student::of(&fixture);
    assert_has(&student.get("/problems/p").unwrap(), &["to read", "the output"]);
    assert_eq!(student.get("/problems/p/data/input/sample/1").unwrap(), "to keep");
    assert_eq!(student.get("/problems/p/data/answer/sample/1").unwrap(), "the output");
    assert!(!student.everything().contains("SECRET"));
    let graded = fixture.judge.http("GET /problems/p/data/answer/sample/1", &[], "");
    assert_eq!(graded.text(), "3 SECRET");
}

#[test]
fn an_interactive_samples_own_files_are_given_by_no_route() {
    let fixture = Fixture::with_tests(&format!("{MODERN}type: interactive\n"));
    fixture
        .file("output_validator/run", "#!/bin/sh\nexit 43\n")
        .file("input_visualizer/run", "#!/bin/sh\necho \"<svg>$(cat \"$1\")</svg>\"\n")
        .file("data/sample/1.in", "SECRET")
        .file("data/sample/1.ans", "SECRET")
        .file("data/sample/1.interaction", "<ping\n>pong\n");
    fixture.judge.run("problem add p").ok();
    let student = Student::of(&fixture);
    let solution = programs::sum();
    fixture.judge.run_args(["submit", "p", solution.to_str().unwrap(), "--as", "ada"]);
    assert_has(&student.get("/api/v1/submissions/1").unwrap(), &["WA", "sample/1"]);
    let given = student.everything();
    assert_has(&given, &["pong", "Try the samples"]);
    assert!(!given.contains("SECRET"), "{given}");
}

#[test]
fn a_stored_title_that_came_from_a_comment_is_corrected() {
    let mut fixture = Fixture::with_tests("");
    fixture
        .file("problem_statement/problem.tex", "% \\problemname{Use a heap}\n\\problemname{Towns}");
    fixture.judge.run("problem add p").ok();
    fixture.judge.stop();
    let rename = "UPDATE revisions SET spec = json_set(spec, '$.name', 'Use a heap') \
                  WHERE spec ->> 'name' = 'Towns' RETURNING 'renamed'";
    assert_eq!(sql(&fixture.judge.database(), rename), ["renamed"]);
    fixture.judge.serve();
    assert_eq!(fixture.judge.json("problem show p")["name"], "Towns");
}
