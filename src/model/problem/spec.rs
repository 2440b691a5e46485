//! What one revision of a problem consists of.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::scoring::{self, Groups};
use crate::model::{
    Blob, Digest, Example, Hash, Limits, Program, Refusal, Scoring, Tree, base_language, names,
    refuse, text,
};

/// A revision's content. It is stored as one document and never changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Spec {
    pub name: String,
    pub statements: Vec<Statement>,
    pub limits: Limits,
    pub io_files: Option<IoFiles>,
    /// The languages that solutions may be in. Empty for any.
    pub languages: Vec<String>,
    /// Files that are laid over a solution's before it is built, by language or `default`.
    pub includes: BTreeMap<String, Tree>,
    /// Whether those files start processes. Solutions then may, and their figures are less exact.
    pub processes: bool,
    /// All must accept an output. With none, it is compared with the answer token by token.
    pub checkers: Vec<Tool>,
    /// Whether the solution talks to the first checker, and never sees the input.
    pub interactive: bool,
    /// For a multi-pass problem: how many times a solution may be run on one test.
    pub passes: Option<u32>,
    pub scoring: Scoring,
    pub groups: Option<Groups>,
    /// In the order they run: samples first, and the tests of each folder together.
    pub tests: Vec<Test>,
    /// By folder, with inheritance applied. The root is `""`. A folder with none has its parent's.
    pub options: BTreeMap<String, Options>,
    pub validators: Vec<Tool>,
    /// The solution whose output becomes the answer to a test that comes without one.
    pub reference: Option<Program>,
    pub examples: Vec<Example>,
    pub generators: Vec<Generator>,
    /// Draws an input. Its source is among `other_files` too.
    pub visualizer: Option<Program>,
    /// Whether students may search for inputs that their own submissions fail.
    pub student_stress: bool,
    /// The files of the package that nothing above holds: its manifest, pictures and so on.
    pub other_files: Tree,
    pub edits: Edits,
}

/// A checker or an input validator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub program: Program,
    pub protocol: Protocol,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    /// Exit code 42 accepts, and 43 rejects.
    Icpc,
    /// Exit code 0 accepts. A checker that says `points X` gives X of `full_points`.
    Testlib { full_points: f64 },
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

/// What instructors changed after the package was added. Adding it again keeps all this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edits {
    pub added: BTreeSet<String>,
    pub replaced: BTreeSet<String>,
    pub removed: BTreeSet<String>,
    pub time_limit: bool,
    pub memory_limit: bool,
    pub reference: bool,
    pub scoring: bool,
    pub student_stress: bool,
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
    /// In place of its folder's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub options: Option<Box<Options>>,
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

    /// Whether a seed decides its input. One that takes none may always print a hidden test.
    pub fn is_seeded(&self) -> bool {
        self.args.iter().any(|arg| arg.contains("{seed}"))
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
        names::folder(&self.name)
    }
}

impl Spec {
    /// What is set for the test `name`, given the options that it has of its own.
    pub fn options_for<'a>(&'a self, name: &str, own: Option<&'a Options>) -> &'a Options {
        static NONE: Options = Options {
            args: Vec::new(),
            checker_args: Vec::new(),
            validator_args: BTreeMap::new(),
            files: Tree::new(),
            full_feedback: None,
            hint: None,
        };
        own.or_else(|| scoring::inherited(&self.options, names::folder(name))).unwrap_or(&NONE)
    }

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
        if self.processes {
            digest.add("processes");
        }
        for checker in &self.checkers {
            digest.add("checker").add(checker.program.digest().as_bytes());
            if let Protocol::Testlib { full_points } = checker.protocol {
                digest.add("testlib").add(full_points.to_le_bytes());
            }
        }
        if self.is_dialogue() {
            digest.add("passes").add([self.interactive.into()]);
            digest.add(self.passes.unwrap_or(0).to_le_bytes());
        }
        let options = self.options_for(&test.name, test.options.as_deref());
        for (kind, args) in [("arg", &options.args), ("checker arg", &options.checker_args)] {
            args.iter().fold(&mut digest, |digest, arg| digest.add(kind).add(arg));
        }
        // The files included for a language with a library are used only if that one is listed.
        for code in &self.languages {
            if base_language(code).is_some() && self.includes.contains_key(code) {
                digest.add("language").add(code);
            }
        }
        let includes = self.includes.iter().map(|(language, files)| (language.as_str(), files));
        for (owner, files) in includes.chain([("", &options.files)]) {
            for (path, file) in files {
                digest.add("file").add(owner).add(path).add(file.blob.hash.as_bytes());
            }
        }
        digest.finish()
    }

    /// Whether a checker leads a solution through each test, so that no output is the answer.
    pub fn is_dialogue(&self) -> bool {
        self.interactive || self.passes.is_some()
    }

    pub fn takes_language(&self, code: &str) -> bool {
        self.languages.is_empty() || self.listed_as(code).next().is_some()
    }

    /// The entries of `languages` that allow the language `code`: itself, or it with a library.
    fn listed_as(&self, code: &str) -> impl Iterator<Item = &String> {
        self.languages.iter().filter(move |&it| it == code || base_language(it) == Some(code))
    }

    /// Whether students are allowed a search, and the problem has the programs for one.
    pub fn students_may_stress(&self) -> bool {
        self.student_stress
            && self.reference.is_some()
            && self.generators.iter().any(Generator::is_seeded)
    }

    /// How the problem is scored, as far as anyone who submits can tell.
    pub fn scoring_in_effect(&self) -> Scoring {
        match &self.groups {
            Some(Groups::Legacy(groups)) if self.scoring == Scoring::Groups && !groups.scored => {
                Scoring::PassFail
            }
            _ => self.scoring,
        }
    }

    /// The folders of hidden tests, if all of those lie in scored groups.
    fn scored_folders(&self) -> Vec<&str> {
        if self.scoring_in_effect() != Scoring::Groups {
            return Vec::new();
        }
        let hidden = self.tests.iter().filter(|test| !test.is_sample());
        let mut folders: Vec<_> = hidden.map(Test::group).collect();
        folders.dedup();
        if folders.contains(&"secret") { Vec::new() } else { folders }
    }

    /// Of scored groups, the last is the one whose inputs are least restricted.
    pub fn folder_for_new_tests(&self) -> &str {
        self.scored_folders().pop().unwrap_or("secret")
    }

    /// Refuses a new hidden test that would lie outside the scored groups.
    pub fn check_group(&self, name: &str) -> Result<(), Refusal> {
        let groups = self.scored_folders();
        match groups.first() {
            Some(first)
                if !name.starts_with("sample/") && !groups.contains(&names::folder(name)) =>
            {
                refuse!(Invalid(TestName): "{name} is in none of the scored groups ({}); put it in one, with a name such as {first}/NAME",
                    text::some_of(&groups)
                )
            }
            _ => Ok(()),
        }
    }

    pub fn lower_is_better(&self) -> bool {
        let minimises = matches!(&self.groups, Some(Groups::Legacy(groups)) if groups.minimise);
        minimises && self.scoring_in_effect() == Scoring::Groups
    }

    /// The best score there is, if that is known.
    pub fn best_score(&self) -> Option<f64> {
        match self.groups.as_ref().filter(|_| self.scoring == Scoring::Groups) {
            Some(Groups::Legacy(groups)) if groups.scored => {
                groups.rules.get("")?.range[usize::from(!groups.minimise)]
            }
            Some(Groups::Modern(rules)) => rules.get("secret")?.max_score,
            _ => Some(100.0),
        }
    }

    /// A warning, if students can read the input of every test.
    pub fn lack_of_hidden_tests(&self) -> Option<String> {
        let samples = self.tests.iter().filter(|test| test.is_sample());
        let public: BTreeSet<_> = samples.map(|test| self.case(test)).collect();
        let lack = if self.tests.is_empty() {
            return Some("there are no tests, so nothing can be submitted; add some".into());
        } else if self.tests.iter().all(Test::is_sample) {
            "there are no hidden tests"
        } else if self.tests.iter().all(|test| public.contains(&self.case(test))) {
            "there are no hidden tests except copies of the samples"
        } else {
            return None;
        };
        Some(format!("{lack}, so a program that only prints the samples' answers is accepted"))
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
                let hint = names::did_you_mean(name, known, "check the list of tests");
                refuse!(NotFound(ListTests): "there is no test `{}`; {hint}", text::cut(name, 200))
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
        let above = test.name.rmatch_indices('/').map(|(end, _)| &test.name[..end]);
        let mut kin = above.map(|group| after(&|other| scoring::is_within(&other.name, group)));
        let last = kin.find_map(|last| last).or_else(|| after(&|other| other.is_sample()));
        self.tests.insert(last.map_or(0, |last| last + 1), test);
    }

    /// A solution as it is built: with the problem's `includes` for its language laid over it.
    pub fn solution(&self, program: &Program) -> Program {
        let mut whole = program.clone();
        let mut codes = [&program.language].into_iter().chain(self.listed_as(&program.language));
        let own = codes.find_map(|code| self.includes.get(code));
        let included = own.or(self.includes.get("default"));
        if let Some(included) = included.filter(|_| program.language != crate::model::BINARY) {
            whole.files.extend(included.clone());
            whole.prebuilt = None;
        }
        whole
    }

    /// The accepted solutions other than the reference.
    pub fn second_opinions(&self) -> impl Iterator<Item = &Program> {
        let accepted = self.examples.iter().filter(|example| example.folder == "accepted");
        let reference = self.reference.as_ref().map(|reference| &reference.files);
        accepted
            .map(|example| &example.program)
            .filter(move |other| Some(&other.files) != reference)
    }

    /// Only what decides a verdict, without the tests.
    pub fn rules(&self) -> Self {
        Self {
            limits: self.limits,
            io_files: self.io_files.clone(),
            languages: self.languages.clone(),
            includes: self.includes.clone(),
            processes: self.processes,
            checkers: self.checkers.clone(),
            interactive: self.interactive,
            passes: self.passes,
            scoring: self.scoring,
            groups: self.groups.clone(),
            options: self.options.clone(),
            ..Self::default()
        }
    }

    /// The package's own grader, if it has one.
    pub fn grader(&self) -> Option<&Program> {
        match &self.groups {
            Some(Groups::Legacy(groups)) => groups.grader.as_ref(),
            _ => None,
        }
    }

    /// Those that run when a solution is graded.
    pub fn judging_programs(&self) -> impl Iterator<Item = &Program> {
        self.checkers.iter().map(|checker| &checker.program).chain(self.grader())
    }

    pub fn programs_mut(&mut self) -> impl Iterator<Item = &mut Program> {
        let examples = self.examples.iter_mut().map(|example| &mut example.program);
        let generators = self.generators.iter_mut().map(|generator| &mut generator.program);
        let tools =
            self.validators.iter_mut().chain(&mut self.checkers).map(|tool| &mut tool.program);
        let grader = match &mut self.groups {
            Some(Groups::Legacy(groups)) => groups.grader.as_mut(),
            _ => None,
        };
        tools
            .chain(grader)
            .chain(&mut self.reference)
            .chain(&mut self.visualizer)
            .chain(examples)
            .chain(generators)
    }

    /// Every file that the revision needs.
    pub fn blobs(&self) -> Vec<Blob> {
        let mut blobs: Vec<_> = self.statements.iter().map(|statement| statement.blob).collect();
        blobs.extend(self.tests.iter().flat_map(|test| [test.input, test.answer]));
        blobs.extend(self.clone().programs_mut().flat_map(|program| program.blobs()));
        let own_options = self.tests.iter().filter_map(|test| test.options.as_deref());
        let test_files = self.options.values().chain(own_options).map(|options| &options.files);
        let trees = test_files.chain(self.includes.values()).chain([&self.other_files]);
        blobs.extend(trees.flat_map(Tree::values).map(|file| file.blob));
        blobs
    }
}
