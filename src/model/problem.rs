//! What one revision of a problem consists of.

use serde::{Deserialize, Serialize};

use super::{Blob, Digest, Hash, Limits, Program, Refusal, names, refuse, text};

/// A revision's content. It is stored as one document and never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    pub name: String,
    pub statements: Vec<Statement>,
    pub limits: Limits,
    pub io_files: Option<IoFiles>,
    /// In the order they run: samples first.
    pub tests: Vec<Test>,
    pub validators: Vec<Program>,
    /// The solution whose output becomes the answer to a test that comes without one.
    pub reference: Option<Program>,
    pub examples: Vec<Example>,
    pub generators: Vec<Generator>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub language: String,
    /// The file's extension: `md`, `tex`, `pdf`...
    pub format: String,
    pub blob: Blob,
}

/// Files in its working folder that a solution may use in place of the standard streams.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct IoFiles {
    pub input: String,
    pub output: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// Starts with `sample/` or `secret/`.
    pub name: String,
    pub input: Blob,
    pub answer: Blob,
    pub answer_source: AnswerSource,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnswerSource {
    /// Supplied with the input, and never overwritten.
    Given,
    /// Printed by the reference of this name.
    Reference(String),
}

/// A test on its way in: not yet validated, and perhaps without an answer.
#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub name: String,
    /// How messages refer to it: the path of its input.
    pub label: String,
    pub input: Blob,
    pub answer: Option<Blob>,
}

/// A solution that comes with the problem.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    pub program: Program,
    /// Its folder under `submissions/`, which says what verdict it should get.
    pub folder: String,
}

/// A program that prints a test input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generator {
    pub program: Program,
    /// `{seed}` and `{size}` are filled in for each input.
    pub args: Vec<String>,
}

impl Generator {
    /// Sizes run from 1 to this, the largest input that the problem allows.
    pub const MAX_SIZE: u32 = 100;

    /// The seed of one draw in a series. It tells nothing of the series' own seed, and series for
    /// different purposes share no draws.
    pub fn seed_for(purpose: &str, series: u64, draw: usize) -> u64 {
        let mut digest = Digest::default();
        let hash =
            digest.add(purpose).add(series.to_le_bytes()).add((draw as u64).to_le_bytes()).finish();
        // 63 bits, for generators that read a signed number.
        hash.as_bytes()[..8].iter().fold(0, |seed, &byte| seed << 8 | u64::from(byte)) >> 1
    }

    pub fn args_for(&self, seed: u64, size: u32) -> Vec<String> {
        let (seed, size) = (seed.to_string(), size.min(Self::MAX_SIZE).to_string());
        self.args.iter().map(|arg| arg.replace("{seed}", &seed).replace("{size}", &size)).collect()
    }
}

impl Test {
    pub fn is_sample(&self) -> bool {
        self.name.starts_with("sample/")
    }

    /// The folder that the test is in, such as `secret`.
    pub fn group(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(group, _)| group)
    }
}

impl Spec {
    /// Names everything but the limits that decides a program's verdict on `test`.
    ///
    /// Runs are stored under this hash, so the recipe for an existing kind of problem must not
    /// change: its runs could no longer be reused.
    pub fn case(&self, test: &Test) -> Hash {
        let mut digest = Digest::default();
        digest.add(test.input.hash.as_bytes()).add(test.answer.hash.as_bytes());
        if let Some(files) = &self.io_files {
            digest.add("files").add(&files.input).add(&files.output);
        }
        digest.finish()
    }

    /// The position of a test, named in full or without its `sample/` or `secret/`.
    pub fn find_test(&self, name: &str) -> Result<usize, Refusal> {
        let position = |name: &str| self.tests.iter().position(|test| test.name == name);
        let (sample, secret) = (format!("sample/{name}"), format!("secret/{name}"));
        match (position(name), position(&sample), position(&secret)) {
            (Some(found), ..) | (_, Some(found), None) | (_, None, Some(found)) => Ok(found),
            (_, Some(_), Some(_)) => refuse!("`{name}` could be {sample} or {secret}: say which"),
            (None, None, None) => {
                let known = self.tests.iter().map(|test| test.name.as_str());
                let hint = names::did_you_mean(name, known, "`judge test list` shows them all");
                refuse!(NotFound: "there is no test `{}`; {hint}", text::cut(name, 200))
            }
        }
    }

    /// Puts `test` in the place of its namesake, or else at the end of its group.
    pub fn put_test(&mut self, test: Test) {
        if let Some(old) = self.tests.iter_mut().find(|old| old.name == test.name) {
            *old = test;
            return;
        }
        let after = |is_kin: &dyn Fn(&Test) -> bool| self.tests.iter().rposition(is_kin);
        let last = after(&|other| other.group() == test.group())
            .or_else(|| after(&|other| other.is_sample() || !test.is_sample()));
        self.tests.insert(last.map_or(0, |last| last + 1), test);
    }

    /// The accepted solutions other than the reference.
    pub fn second_opinions(&self) -> impl Iterator<Item = &Program> {
        let accepted = self.examples.iter().filter(|example| example.folder == "accepted");
        let reference = self.reference.as_ref().map(|reference| &reference.files);
        accepted
            .map(|example| &example.program)
            .filter(move |other| Some(&other.files) != reference)
    }

    pub fn programs_mut(&mut self) -> impl Iterator<Item = &mut Program> {
        let examples = self.examples.iter_mut().map(|example| &mut example.program);
        let generators = self.generators.iter_mut().map(|generator| &mut generator.program);
        self.validators.iter_mut().chain(&mut self.reference).chain(examples).chain(generators)
    }

    /// Every file that the revision needs.
    pub fn blobs(&self) -> Vec<Blob> {
        let mut blobs: Vec<_> = self.statements.iter().map(|statement| statement.blob).collect();
        blobs.extend(self.tests.iter().flat_map(|test| [test.input, test.answer]));
        blobs.extend(self.clone().programs_mut().flat_map(|program| program.blobs()));
        blobs
    }
}
