//! One test: its input, its answer and its options.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::{Blob, Tree, names};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// Starts with `sample/` or `secret/`.
    pub name: String,
    pub input: Blob,
    pub answer: Blob,
    pub answer_source: AnswerSource,
    /// In place of its folder's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub options: Option<Box<Options>>,
}

impl Test {
    pub fn is_sample(&self) -> bool {
        self.name.starts_with("sample/")
    }

    /// The folder that the test is in, such as `secret`.
    pub fn group(&self) -> &str {
        names::folder(&self.name)
    }

    pub(super) fn blobs(&self) -> impl Iterator<Item = Blob> {
        let Self { input, answer, options, name: _, answer_source: _ } = self;
        let files = options.iter().flat_map(|options| options.files.values());
        [*input, *answer].into_iter().chain(files.map(|file| file.blob))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnswerSource {
    /// Supplied with the input, and never overwritten.
    Given,
    /// Printed by the reference of this name.
    Reference(String),
}

/// What a package can set for a folder of tests, or for one test.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// For the solution.
    pub args: Vec<String>,
    /// For the checkers, or else the flags of the default comparison.
    pub checker_args: Vec<String>,
    /// By the name of a validator's program, or under `""` for those that are not named.
    pub validator_args: BTreeMap<String, Vec<String>>,
    /// Put in the solution's working folder.
    pub files: Tree,
    /// Whether a student who fails a hidden test is shown it, as they are a sample.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub full_feedback: Option<bool>,
    /// For a student who fails the test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

/// A test on its way in: not yet validated, and perhaps without an answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub name: String,
    /// How messages refer to it: the path of its input.
    pub label: String,
    pub input: Blob,
    pub answer: Option<Blob>,
    pub options: Option<Box<Options>>,
}

impl Draft {
    pub fn new(name: String, label: String, input: Blob, answer: Option<Blob>) -> Self {
        Self { name, label, input, answer, options: None }
    }

    /// A stored test, without its answer if a reference made that.
    pub fn of(test: &Test) -> Self {
        let answer = (test.answer_source == AnswerSource::Given).then_some(test.answer);
        let draft = Self::new(test.name.clone(), test.name.clone(), test.input, answer);
        Self { options: test.options.clone(), ..draft }
    }
}
