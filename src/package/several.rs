//! Recognises a plain folder that holds the tests of several problems, one in each subfolder.
//!
//! Subfolders are also how people group the tests of one problem, so this goes by two signs: an
//! input that has different answers in two of them, and names that do not read as groups.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::pairing::is_role_folder;
use crate::grading::Cache;
use crate::model::{Blob, Draft, names, refuse, text};

/// Words in the names of folders that group the tests of one problem.
const GROUP_WORDS: &str = "sample example secret hidden public private visible open test pretest \
    testcase testset case data subtask sub group batch set part level small medium large big huge \
    tiny min max easy normal hard basic simple advanced edge corner special boundary random \
    manual handmade hand generated gen stress extra hack system main official bonus old new";
/// With a number after it, each of these names a problem. Any other word then names a group.
const PROBLEM_WORDS: [&str; 10] =
    ["p", "prob", "problem", "task", "q", "question", "lab", "hw", "ex", "exercise"];
/// How many folders are searched for one whose tests the others repeat.
const MAX_SUBTASKS: usize = 20;
/// How much of two answers is compared.
const COMPARED_BYTES: u64 = 4096;

/// Refuses tests that no program could pass, since two folders answer one input differently.
pub(super) fn check_answers(drafts: &[Draft], cache: &Cache) -> Result<()> {
    let mut first_seen = HashMap::new();
    for (draft, folder) in drafts.iter().zip(subfolders(drafts)) {
        let (Some(answer), false) = (draft.answer, draft.name.starts_with("sample/")) else {
            continue;
        };
        let (other, other_answer, other_folder) =
            *first_seen.entry(draft.input).or_insert((&draft.label, answer, folder));
        if other_folder != folder
            && other_answer != answer
            && tokens(other_answer, cache)? != tokens(answer, cache)?
        {
            refuse!(
                "it seems to hold several problems, since {other} and {} are the same input with \
                 different answers; add the problems one at a time, or correct an answer",
                draft.label
            );
        }
    }
    Ok(())
}

/// Refuses tests whose folders are named as problems are.
pub(super) fn check_names(drafts: &[Draft]) -> Result<()> {
    let of_each = subfolders(drafts);
    let folders: BTreeSet<_> = of_each.iter().copied().collect();
    // Each test may have a folder of its own, with files such as `input.txt`.
    let files: BTreeSet<_> = drafts.iter().map(|draft| names::file_name(&draft.label)).collect();
    let is_folder_per_test =
        files.len() == 1 && !files.iter().any(|file| file.contains(|c: char| c.is_ascii_digit()));
    let is_one_problem = folders.len() == 1
        || is_folder_per_test
        || folders.iter().any(|name| is_group(name))
        || folders.iter().take(MAX_SUBTASKS).any(|name| is_repeated(name, drafts, &of_each));
    if !is_one_problem {
        refuse!(
            "it seems to hold several problems ({}); add them one at a time, or if they are one \
             problem, put a statement.md or an empty problem.toml beside them",
            text::some_of(folders)
        );
    }
    Ok(())
}

/// Whether other folders have all the tests of `folder` too, as larger subtasks do.
fn is_repeated(folder: &str, drafts: &[Draft], folders: &[&str]) -> bool {
    let tests = |is_inside: bool| {
        let chosen = drafts.iter().zip(folders).filter(|&(_, &it)| (it == folder) == is_inside);
        chosen.map(|(draft, _)| (draft.input, draft.answer)).collect::<HashSet<_>>()
    };
    tests(true).is_subset(&tests(false))
}

/// For each test, its folder at the first depth where the folders differ. It is empty for a test
/// that lies above that depth.
fn subfolders(drafts: &[Draft]) -> Vec<&str> {
    let paths = drafts.iter().map(|draft| {
        let parts = names::folder(&draft.label).split('/');
        parts.filter(|part| !is_role_folder(part)).collect::<Vec<_>>()
    });
    let paths: Vec<_> = paths.collect();
    let Some(first) = paths.first() else { return Vec::new() };
    let shared = |path: &Vec<&str>| path.iter().zip(first).take_while(|(a, b)| a == b).count();
    let depth = paths.iter().map(shared).min().unwrap_or(0);
    paths.iter().map(|path| path.get(depth).copied().unwrap_or_default()).collect()
}

fn is_group(folder: &str) -> bool {
    let folder = folder.to_lowercase();
    let mut words = folder.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_group_word = |word: &str| {
        GROUP_WORDS.split(' ').any(|known| known == word || Some(known) == word.strip_suffix('s'))
    };
    let is_numbered = folder.contains(|c: char| c.is_ascii_digit());
    match words.clone().next() {
        // Online judges number their problems from 1000.
        None => folder.len() < 4 || folder.starts_with('0'),
        Some(first) if is_numbered => !PROBLEM_WORDS.contains(&first),
        Some(_) => words.any(is_group_word),
    }
}

fn tokens(answer: Blob, cache: &Cache) -> Result<Vec<Vec<u8>>> {
    let head = cache.head(answer, COMPARED_BYTES)?.to_ascii_lowercase();
    Ok(head.split(u8::is_ascii_whitespace).filter(|it| !it.is_empty()).map(Vec::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_one_problem(inputs: &str) -> bool {
        let draft =
            |path: &str| Draft::new(path.into(), path.into(), Blob::of(path.as_bytes()), None);
        check_names(&inputs.split(' ').map(draft).collect::<Vec<_>>()).is_ok()
    }

    #[test]
    fn groups_are_told_from_problems_by_their_names() {
        for inputs in [
            "1.in 2.in",
            "1.in trees/1.in paths/1.in",
            "input/1.txt input/2.txt",
            "subtask1/1.in subtask2/1.in",
            "data/small/1.in data/large/1.in",
            "samples/1.in trees/1.in paths/1.in",
            "01/SUM.INP 02/SUM.INP",
            "g1/1.in g2/1.in",
            "zero/input.txt negative/input.txt",
        ] {
            assert!(is_one_problem(inputs), "{inputs}");
        }
        for inputs in [
            "data/add/add1.in data/mul/mul1.in",
            "add/1.in mul/1.in",
            "A/sample/1.in A/secret/1.in B/secret/1.in",
            "1000/1.in 1001/1.in",
            "p1/input/1.txt p2/input/1.txt",
            "ADD/Test01/ADD.INP MUL/Test01/MUL.INP",
        ] {
            assert!(!is_one_problem(inputs), "{inputs}");
        }
    }
}
