//! The solutions that come with a problem, and what should become of each.

use serde::{Deserialize, Serialize};

use super::{Program, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Example {
    /// Its name is its path in the package, such as `submissions/accepted/a.cpp`.
    pub program: Program,
    /// Its folder under `submissions/`.
    pub folder: String,
    pub expected: Expected,
}

/// An example is as expected if its verdict is one of `overall`, or else if it has `rules` and
/// meets them all. With neither, any verdict will do.
///
/// The package format knows only AC, WA, TLE and RTE: see [`Verdict::in_packages`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Expected {
    /// The legacy tools look only at the verdict of the whole.
    pub overall: Vec<Verdict>,
    pub rules: Vec<Rule>,
    /// Whether it must, or must not, reach the best score that the problem allows.
    pub best_score: Option<bool>,
    /// Whether an inferred time limit must leave it room.
    pub bounds_time_limit: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rule {
    /// The tests and groups that it speaks of, such as `secret/group1`. Empty for all tests.
    pub scope: Vec<String>,
    /// Every test's verdict is one of these, unless there are none.
    pub permitted: Vec<Verdict>,
    /// Some test's verdict is one of these, unless there are none.
    pub required: Vec<Verdict>,
    /// The least and the greatest score: of the whole, or of each group in `scope`.
    pub score: Option<[f64; 2]>,
    /// Some test's message holds this.
    pub message: Option<String>,
}
