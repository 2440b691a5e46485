//! A run, with all that is needed to tell someone about it.

use serde::{Deserialize, Serialize};

use super::{Run, Spec, Test, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestResult {
    /// The test's name.
    pub test: String,
    pub visibility: Visibility,
    /// The package's hint for the test, if the run failed.
    pub hint: Option<String>,
    pub run: Run,
}

/// How public the problem itself makes a test. An activity may show more or less than this.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Visibility {
    Sample,
    /// The test is hidden, but the package shows it to whoever fails it, and this run did.
    FullFeedback,
    Hidden,
}

impl TestResult {
    pub fn new(spec: &Spec, test: &Test, run: Run) -> Self {
        let options = spec.rules.options_for(&test.name, test.options.as_deref());
        let has_failed = !matches!(run.verdict, Verdict::Ac | Verdict::Je);
        let visibility = match options.full_feedback {
            _ if test.is_sample() => Visibility::Sample,
            Some(true) if has_failed => Visibility::FullFeedback,
            _ => Visibility::Hidden,
        };
        let hint = options.hint.clone().filter(|_| has_failed);
        Self { test: test.name.clone(), visibility, hint, run }
    }

    pub fn with_hint(&self, message: &str) -> String {
        match &self.hint {
            Some(hint) => format!("{message}; hint: {hint}"),
            None => message.into(),
        }
    }
}
