//! Finds tests in a plain folder, however its files are named.
//!
//! An input and its answer have the same path, but for the word that says which is which:
//! `1.in` and `1.ans`, `input1.txt` and `output1.txt`, `Input/1.txt` and `Output/1.txt`.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use super::files::{Files, is_c_or_cpp};
use super::{Package, extras, statements, tidy};
use crate::model::{Blob, Draft, Spec, Tree, names, refuse, text};

const INPUT_WORDS: [&str; 3] = ["inputs", "input", "in"];
/// Where a test has several answers, the earlier word wins.
const ANSWER_WORDS: [&str; 8] =
    ["answers", "answer", "ans", "expected", "outputs", "output", "out", "ou"];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Input,
    /// With the position of its word in [`ANSWER_WORDS`].
    Answer(usize),
}

/// A problem that is only tests, and perhaps a statement and a `problem.toml`.
pub(super) fn read_problem(mut files: Files) -> Result<Package> {
    let mut spec = Spec { statements: statements::read(&mut files), ..Spec::default() };
    spec.scoring = extras::read(&mut files, &mut spec)?.unwrap_or_default();
    if let Some(path) = files.rest.keys().find(|path| spec.checkers.is_empty() && is_checker(path))
    {
        refuse!(
            "{path} looks like a checker; remove it, or if it uses testlib, write \
             `checker = \"{path}\"` in problem.toml"
        );
    }
    spec.other_files = statements::take_extras(&mut files);
    let mut drafts = find_tests(&files.rest, files.notes)?;
    drafts.sort_by_key(|draft| !draft.name.starts_with("sample/"));
    tidy::drafts(&mut drafts, files.cache, files.notes)?;
    Ok(Package { names_reference: spec.reference.is_some(), spec, drafts, inference: None })
}

/// To skip a checker would be to reject right answers.
fn is_checker(path: &str) -> bool {
    let stem = names::split_extension(names::file_name(path)).0.to_ascii_lowercase();
    is_c_or_cpp(path) && ["check", "checker", "chk", "spj", "interactor"].contains(&&*stem)
}

/// The tests in a folder, in natural order. Those named `sample…` or `example…` are samples.
pub(super) fn find_tests(tree: &Tree, notes: &mut Vec<String>) -> Result<Vec<Draft>> {
    let mut found: BTreeMap<String, Vec<(Role, &String, Blob)>> = BTreeMap::new();
    let mut skipped = Vec::new();
    for (path, file) in tree {
        match classify(path) {
            Some((role, key)) => found.entry(key).or_default().push((role, path, file.blob)),
            None => skipped.push(path),
        }
    }
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_by(|a, b| names::natural_order(&a.0, &b.0));
    let (mut drafts, mut taken) = (Vec::new(), HashSet::new());
    for (key, mut files) in found {
        files.sort();
        let (inputs, answers) = files.split_at(files.partition_point(|file| file.0 == Role::Input));
        let &[(_, path, input)] = inputs else {
            if let [(_, first, _), (_, second, _), ..] = inputs {
                refuse!("{first} and {second} are inputs of the same name; rename one");
            }
            skipped.extend(answers.iter().map(|&(_, path, _)| path));
            continue;
        };
        skipped.extend(answers.iter().skip(1).map(|&(_, path, _)| path));
        let name = names::unused(&test_name(&key), |name| taken.contains(name));
        taken.insert(name.clone());
        let answer = answers.first().map(|&(_, _, answer)| answer);
        drafts.push(Draft::new(name, path.clone(), input, answer));
    }
    if drafts.is_empty() {
        let seen =
            if tree.is_empty() { "an empty folder".into() } else { text::some_of(tree.keys()) };
        refuse!("found no test inputs, only {seen}; name them like 1.in, with answers like 1.ans");
    }
    if !skipped.is_empty() {
        notes.push(format!("skipped {}: not an input or its answer", text::some_of(skipped)));
    }
    Ok(drafts)
}

/// For each input among `files` that has an answer there, the path of that answer.
pub(super) fn answers_of(files: &Tree) -> HashMap<&str, &str> {
    let mut known: Vec<_> =
        files.keys().filter_map(|path| Some((classify(path)?, &**path))).collect();
    known.sort_by(|((a, a_key), _), ((b, b_key), _)| (a_key, a).cmp(&(b_key, b)));
    let pairs =
        known.array_windows().filter_map(|[((first, key), input), ((second, other), answer)]| {
            (key == other && *first == Role::Input && *second != Role::Input)
                .then_some((*input, *answer))
        });
    pairs.collect()
}

/// If a file is named like an answer, the name of the test that it answers: `3` for `3.ans`.
pub(super) fn test_answered_by(path: &str) -> Option<String> {
    // Of the folders above a file, only the nearest says anything about it.
    let folder = names::file_name(names::folder(path));
    let (role, key) = classify(&format!("{folder}/{}", names::file_name(path)))?;
    (role != Role::Input).then(|| names::test_name_from(names::file_name(&key)))
}

pub(super) fn is_sample_folder(name: &str) -> bool {
    ["sample", "samples", "example", "examples"].contains(&&*name.to_ascii_lowercase())
}

fn test_name(key: &str) -> String {
    let is_sample =
        |part: &str| is_sample_folder(part.trim_end_matches(|c: char| !c.is_alphabetic()));
    let group = if key.split('/').any(is_sample) { "sample" } else { "secret" };
    let (folders, file) = key.rsplit_once('/').unwrap_or(("", key));
    let is_telling =
        |part: &&str| !["", "data", "secret"].contains(part) && !is_sample_folder(part);
    let parts: Vec<_> = folders.split('/').filter(is_telling).chain([file]).collect();
    format!("{group}/{}", names::test_name_from(&parts.join("-")))
}

/// What a file is, and the path that it shares with its partner.
fn classify(path: &str) -> Option<(Role, String)> {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    if file.starts_with('.') {
        return None;
    }
    let mut folders: Vec<&str> = folders.split('/').filter(|folder| !folder.is_empty()).collect();
    let by_folder = folders.iter().rev().find_map(|folder| role_of(folder));
    folders.retain(|folder| role_of(folder).is_none());
    let file = match names::split_extension(file) {
        (stem, extension) if extension.eq_ignore_ascii_case("txt") => stem,
        _ => file,
    };
    let (role, stem) = by_extension(file)
        .or_else(|| {
            by_stem(file)
                .filter(|_| names::split_extension(file).1.chars().all(|c| c.is_ascii_digit()))
        })
        .or_else(|| Some((by_folder?, file.into())))?;
    folders.push(&stem);
    Some((role, folders.join("/")))
}

/// `1.in`, or `sum.in1`.
fn by_extension(file: &str) -> Option<(Role, String)> {
    let (stem, extension) = names::split_extension(file);
    let word = extension.trim_end_matches(|c: char| c.is_ascii_digit());
    Some((role_of(word)?, format!("{stem}{}", &extension[word.len()..])))
}

/// `input1`, `in_1` or `case1-input`.
fn by_stem(file: &str) -> Option<(Role, String)> {
    let is_word = |c: char| c.is_ascii_alphabetic();
    let (after, before) = (file.trim_start_matches(is_word), file.trim_end_matches(is_word));
    let (role, rest) = match role_of(&file[..file.len() - after.len()]) {
        Some(role) => (role, after),
        None => (role_of(&file[before.len()..])?, before),
    };
    Some((role, rest.trim_matches(['-', '_', '.', ' ']).into()))
}

fn role_of(word: &str) -> Option<Role> {
    let is_it = |known: &&str| known.eq_ignore_ascii_case(word);
    let answer = || ANSWER_WORDS.iter().position(is_it).map(Role::Answer);
    INPUT_WORDS.iter().any(is_it).then_some(Role::Input).or_else(answer)
}
