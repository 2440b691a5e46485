//! Results: of one program on one test, and of one grading.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Hash, Limits, Score, Verdict};

/// One program on one test. Once stored, it is never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The input, answer and rules that it had: see [`super::Spec::case`].
    pub case: Hash,
    /// After its language's time factor.
    pub limits: Limits,
    /// Whether the program's runtime was told the memory limit, to size its heap by.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sized_heap: bool,
    pub verdict: Verdict,
    pub cpu_us: u64,
    pub wall_us: u64,
    pub memory_kib: u64,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
    /// In place of `message`, if that has words that a checker meant only for staff.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub student_message: Option<String>,
    /// What the checker awarded, if it said.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub credit: Option<Credit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Box<Evidence>>,
    /// A limit of the host, lower than the problem's, that may be why it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host_limit: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credit {
    Points(f64),
    /// Of what the test is worth, from 0 to 1.
    Fraction(f64),
}

/// What a failed run printed: a few lines around the first difference from the answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Evidence {
    pub answer: Excerpt,
    pub output: Excerpt,
    /// The end of its standard error.
    pub stderr: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Excerpt {
    pub first_line: u64,
    pub text: String,
    /// How many characters of `text` come before the first difference, if that is known.
    pub mark: Option<usize>,
}

impl Run {
    /// A run that used nothing and has nothing to say.
    pub fn new(case: Hash, limits: Limits, verdict: Verdict) -> Self {
        Self {
            case,
            limits,
            sized_heap: false,
            verdict,
            cpu_us: 0,
            wall_us: 0,
            memory_kib: 0,
            message: String::new(),
            student_message: None,
            credit: None,
            evidence: None,
            host_limit: None,
        }
    }

    /// Of a hidden test a student is told nothing that their program could have chosen to say: an
    /// exit code, a signal, an exception's name or an exact time could each spell out the input.
    pub fn message_for_student(&self, test_is_public: bool) -> &str {
        match self.verdict {
            Verdict::Je => Judgement::FAULT,
            _ if test_is_public => self.student_message.as_ref().unwrap_or(&self.message),
            Verdict::Tle if self.cpu() > self.limits.cpu() => "computed for longer than the limit",
            Verdict::Tle => {
                "sat idle: it slept, or waited for input with its own output not flushed"
            }
            Verdict::Ac => "",
            _ => self.host_limit.as_deref().unwrap_or("the test is hidden"),
        }
    }

    /// Whether the program's runtime could not load a module, a class or a shared library.
    pub fn lacked_a_library(&self) -> bool {
        const SIGNS: [&str; 5] = [
            "ModuleNotFoundError",
            "ImportError",
            "NoClassDefFoundError",
            "Cannot find module",
            "error while loading shared libraries",
        ];
        let stderr = self.evidence.as_ref().map_or("", |evidence| &evidence.stderr);
        self.verdict == Verdict::Rte && SIGNS.iter().any(|sign| stderr.contains(sign))
    }

    pub fn cpu(&self) -> Duration {
        Duration::from_micros(self.cpu_us)
    }

    /// Whether running the same program on the same case under `limits` would give this verdict again.
    /// Both reuse and staleness follow from this.
    ///
    /// For each resource: a run that exceeded it does so again unless the limit was raised, and any
    /// other run must fit within the new limit.
    pub fn holds(&self, limits: Limits) -> bool {
        let old = self.limits;
        let time = match self.verdict {
            Verdict::Tle => limits.time_ms <= old.time_ms,
            _ if limits.time_ms >= old.time_ms => true,
            _ => self.cpu() <= limits.cpu() && Duration::from_micros(self.wall_us) <= limits.wall(),
        };
        let memory = match self.verdict {
            _ if self.sized_heap => limits.memory_mib == old.memory_mib,
            Verdict::Mle => limits.memory_mib <= old.memory_mib,
            // The stack is as large as the memory limit, so more memory may cure a crash.
            Verdict::Rte if limits.memory_mib > old.memory_mib => false,
            _ => {
                limits.memory_mib >= old.memory_mib
                    || self.memory_kib << 10 <= limits.memory_bytes()
            }
        };
        let output = match (self.verdict, old.output_mib, limits.output_mib) {
            (Verdict::Ole, Some(old), Some(new)) => new <= old,
            (_, Some(old), Some(new)) => new >= old,
            (_, old, new) => old == new,
        };
        self.verdict != Verdict::Je && self.host_limit.is_none() && time && memory && output
    }
}

/// A run, and the position in its revision of the test that it stands for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tested {
    pub test: usize,
    pub run: Run,
}

/// One grading of a submission against one revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    pub score: Score,
    pub message: String,
    /// `message`, without what a student may not know.
    pub student_message: String,
    pub runs: Vec<Tested>,
    pub groups: Vec<GroupResult>,
    /// The version of the compiler or interpreter, if one was used.
    #[serde(default)]
    pub toolchain: Option<String>,
}

/// What one of a problem's scored groups came to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: Score,
}

impl Judgement {
    pub const FAULT: &str = "the judge failed, through no fault of the program";

    /// A judgement that came about before any test ran.
    pub fn without_runs(verdict: Verdict, message: String) -> Self {
        let student_message = if verdict == Verdict::Je { Self::FAULT } else { &message }.into();
        Self {
            verdict,
            score: Score::ZERO,
            message,
            student_message,
            runs: Vec::new(),
            groups: Vec::new(),
            toolchain: None,
        }
    }
}
