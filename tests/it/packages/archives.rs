//! Folders and zips as people really make them, and as an attacker might.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;

use zip::write::SimpleFileOptions;

use super::{Fixture, LEGACY, inputs, test_names};
use crate::harness::Judge;

const TEST: [(&str, &str); 2] = [("1.in", "1 2\n"), ("1.ans", "3\n")];

/// A zip of [`TEST`] and these links.
fn zip_with_links(judge: &Judge, links: &[(&str, &str)]) {
    let mut zip = zip::ZipWriter::new(File::create(judge.path("p.zip")).unwrap());
    for (path, content) in TEST {
        zip.start_file(format!("a/{path}"), SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    for (link, target) in links {
        zip.add_symlink(*link, *target, SimpleFileOptions::default()).unwrap();
    }
    zip.finish().unwrap();
}

fn edit_zip(judge: &Judge, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(judge.path("p.zip")).unwrap();
    edit(&mut bytes);
    judge.write("p.zip", bytes);
}

/// Makes every entry claim to unpack to `size` bytes.
fn claim_size(judge: &Judge, size: u32) {
    edit_zip(judge, |bytes| {
        for entry in Vec::from_iter(memchr::memmem::find_iter(bytes, b"PK\x01\x02")) {
            bytes[entry + 24..entry + 28].copy_from_slice(&size.to_le_bytes());
        }
    });
}

#[track_caller]
fn assert_refused(judge: &Judge, words: &[&str]) {
    judge.run("problem add p.zip").refused(words);
    judge.run("problem show p").refused(&["no problem"]);
}

#[test]
fn a_package_is_found_in_its_wrapper_whatever_lies_beside_it() {
    let judge = Judge::start();
    let mut files = vec![
        ("README.txt", "hello"),
        ("__MACOSX/week/sum/._problem.yaml", ""),
        ("week/sum/problem.yaml", "limits: {time_limit: 3}"),
        ("week\\sum\\data\\secret\\1.in", "1 2\n"),
        ("week/sum/data/secret/1.ans", "3\n"),
    ];
    judge.zip("sum.kpp", &files);
    judge
        .run("problem add sum.kpp")
        .ok()
        .notes(&["README.txt: outside the package", "__MACOSX"])
        .prints(&["1 test, 3 s"]);
    files.push(("week/product/problem.yaml", ""));
    judge.zip("p.zip", &files);
    assert_refused(&judge, &["several problems", "week/product, week/sum"]);
}

#[test]
fn inputs_find_their_answers_however_they_are_named() {
    let judge = Judge::start();
    for [input, answer] in [
        ["#.IN", "#.OUT"],
        ["Input/#.txt", "Output/#.txt"],
        ["input/input#.txt", "output/output#.txt"],
        ["tests/input#.txt", "tests/output#.txt"],
        ["SUM.IN#", "SUM.OU#"],
    ] {
        let files = [
            (input, "10", "ten\n"),
            (answer, "10", "X\n"),
            (input, "2", "two\n"),
            (answer, "2", "II\n"),
        ];
        let files = files.map(|(pattern, number, content)| (pattern.replace('#', number), content));
        judge.zip("p.zip", &files.each_ref().map(|(path, content)| (path.as_str(), *content)));
        judge.run("problem add p.zip").ok();
        assert_eq!(inputs(&judge, "p"), [b"two\n", b"ten\n"], "{input}");
        let first = &test_names(&judge, "p")[0];
        judge.run(&format!("test show p {first} --answer")).prints(&["II"]);
    }
}

#[test]
fn names_in_gbk_are_read() {
    let judge = Judge::start();
    judge.zip("p.zip", &[("@@@@1.in", "1 2\n"), ("@@@@1.ans", "3\n")]);
    edit_zip(&judge, |bytes| {
        for name in Vec::from_iter(memchr::memmem::find_iter(bytes, b"@@@@")) {
            bytes[name..name + 4].copy_from_slice(b"\xb2\xe2\xca\xd4");
        }
    });
    judge.run("problem add p.zip").ok();
    assert_eq!(test_names(&judge, "p"), ["secret/测试1"]);
}

#[test]
fn links_within_a_zip_are_followed_and_no_others() {
    let judge = Judge::start();
    // Each of these targets would be inside the test's own folder.
    let beside = judge.write("beside.in", "1 2\n");
    for (links, words) in [
        (&[("a/2.in", "../../beside.in")][..], "outside the archive"),
        (&[("a/2.in", beside.to_str().unwrap())], "outside the archive"),
        (&[("a/2.in", "3.in")], "not in the archive"),
        (&[("x", "y"), ("y", "x")], "circle"),
        (&[("a/self", "../a")], "circle"),
    ] {
        zip_with_links(&judge, links);
        assert_refused(&judge, &[words]);
    }
    zip_with_links(&judge, &[("a/2.in", "1.in"), ("a/2.ans", "./1.ans"), ("b", "a")]);
    judge.run("problem add p.zip").ok().prints(&["4 tests"]);
}

#[test]
fn links_that_multiply_files_are_refused() {
    let judge = Judge::start();
    let level = |depth: usize| if depth == 0 { "a".into() } else { format!("d{depth}") };
    let links = (1..18).flat_map(|depth| {
        ["l", "r"].map(|side| (format!("d{depth}/{side}"), format!("../{}", level(depth - 1))))
    });
    let links: Vec<_> = links.collect();
    zip_with_links(
        &judge,
        &Vec::from_iter(links.iter().map(|(link, target)| (&**link, &**target))),
    );
    assert_refused(&judge, &["50000 files"]);
}

#[test]
fn a_path_that_leaves_the_zip_is_refused() {
    let judge = Judge::start();
    let absolute = judge.path("escaped.in");
    for path in [
        "../escaped.in",
        "a/../../escaped.in",
        "..\\escaped.in",
        "C:\\escaped.in",
        absolute.to_str().unwrap(),
    ] {
        judge.zip("p.zip", &[TEST[0], TEST[1], (path, "1 2\n")]);
        assert_refused(&judge, &["outside the archive"]);
    }
    assert!(!absolute.exists());
}

#[test]
fn sizes_are_checked_before_unpacking_and_held_to_after() {
    let judge = Judge::start();
    let names: Vec<_> = (0..9).map(|number| format!("{number}.in")).collect();
    let filler = "1".repeat(100_000);
    judge.zip("p.zip", &Vec::from_iter(names.iter().map(|name| (&**name, &*filler))));
    for (size, words) in
        [(2 << 30, "limit of 1 GiB"), (1 << 30, "limit of 8 GiB"), (10, "cannot unpack")]
    {
        claim_size(&judge, size);
        assert_refused(&judge, &[words]);
    }
    edit_zip(&judge, |bytes| bytes.truncate(100));
    assert_refused(&judge, &["cannot unpack"]);
}

#[test]
fn a_zip_of_too_many_files_is_refused() {
    let judge = Judge::start();
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    (0..=50_000).for_each(|number| zip.start_file(format!("{number}.in"), stored).unwrap());
    judge.write("p.zip", zip.finish().unwrap().into_inner());
    assert_refused(&judge, &["50000 files"]);
}

#[test]
fn a_link_may_leave_a_folder_only_within_its_repository() {
    let p = Fixture::with_tests(LEGACY);
    p.file("data/secret/4.ans", "3\n");
    symlink(p.judge.write("shared.in", "1 2\n"), p.judge.path("p/data/secret/4.in")).unwrap();
    p.add().refused(&["data/secret/4.in leads outside"]);
    p.judge.write(".git/HEAD", "");
    p.add().ok().prints(&["4 tests"]);
}
