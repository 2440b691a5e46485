//! Reads the files given to `judge test add`.

use std::collections::HashSet;

use anyhow::{Context, Result};

use super::{loose, tidy, unpack};
use crate::grading::Cache;
use crate::model::api::{AddTests, Source};
use crate::model::{Draft, Tree, names, refuse};

/// The tests in `request`, in the order given. Their names may clash.
pub fn read(request: &AddTests, cache: &Cache, notes: &mut Vec<String>) -> Result<Vec<Draft>> {
    // A shell pattern may name answers along with their inputs.
    let files = request.inputs.iter().filter_map(|source| match source {
        Source::File(upload) => Some((upload.path.clone(), upload.file)),
        Source::Folder { .. } => None,
    });
    let files: Tree = files.collect();
    let answers = loose::answers_of(&files);
    let is_answer: HashSet<_> = answers.values().collect();

    let mut drafts = Vec::new();
    for source in &request.inputs {
        let path = source.path();
        match unpack(source, cache, notes)? {
            Some(tree) => {
                let found = loose::find_tests(&tree, notes).with_context(|| path.to_owned())?;
                let labelled =
                    |draft: Draft| Draft { label: format!("{path}/{}", draft.label), ..draft };
                drafts.extend(found.into_iter().map(labelled));
            }
            None if is_answer.contains(&path) => {}
            None => {
                let stem = names::split_extension(names::file_name(path)).0;
                drafts.push(Draft {
                    name: format!("secret/{}", names::test_name_from(stem)),
                    label: path.into(),
                    input: files[path].blob,
                    answer: answers.get(path).map(|&answer| files[answer].blob),
                    options: None,
                });
            }
        }
    }
    match drafts.as_mut_slice() {
        [] => refuse!("no input was given; name a file, a folder or a zip"),
        [only] => {
            only.answer = request.answer.as_ref().map(|answer| answer.file.blob).or(only.answer)
        }
        several if request.answer.is_some() || request.name.is_some() => refuse!(
            "--answer and --name go with one input, and there are {}; add them one at a time",
            several.len()
        ),
        _ => {}
    }
    if !request.raw {
        tidy::drafts(&mut drafts, cache, notes)?;
    }
    Ok(drafts)
}
