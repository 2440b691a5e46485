//! What workers on other machines and their daemon say to each other, and how they are listed.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{Hash, Job, Judgement, Run, Tested};

/// Raised whenever a job, or any message here, comes to mean something else.
pub const PROTOCOL: u32 = 2;

/// Any version can read `protocol`, `instance` and `host` from any other's.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CheckIn {
    pub protocol: u32,
    /// Random, and new at each start.
    pub instance: String,
    pub host: String,
    pub slots: usize,
    pub arch: String,
    /// Those that it has a working toolchain for, each with a hash of its settings.
    pub languages: BTreeMap<String, Hash>,
    pub layers: Vec<String>,
    /// The CPU time that a fixed computation takes it.
    pub pace_us: u64,
    /// Why it takes no jobs for now, if it takes none.
    pub trouble: Option<String>,
    /// What is wrong with its host, though it may still take some jobs.
    pub warnings: Vec<String>,
    pub leaving: bool,
    /// One for each attempt that it holds.
    #[schemars(with = "Vec<Value>")]
    #[serde(rename = "headway")]
    pub progress: Vec<Progress>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    pub attempt: String,
    /// How many runs came before these.
    pub from: usize,
    pub runs: Vec<Tested>,
    /// Whether it was told to stop this one, and is finishing a test.
    pub is_stopping: bool,
}

/// The answer to a [`CheckIn`].
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Orders {
    pub stream: String,
    /// Those of the stream whose jobs this worker can grade.
    pub consumers: Vec<String>,
    /// The attempts that it should stop before their next test.
    pub stop: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub instance: String,
}

/// The answer to a [`Claim`].
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Assignment {
    #[schemars(with = "Value")]
    pub job: Job,
    /// Whether someone is waiting to see its runs go by.
    pub is_watched: bool,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Graded(#[schemars(with = "Value")] Judgement),
    /// It stopped as it was told to, with these runs. With no new run, its host needs a repair.
    Stopped(#[schemars(with = "Vec<Value>")] Vec<Run>),
    Failed(String),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Worker {
    /// Its user and its host, as in `w1@lab-3`.
    pub name: String,
    /// One that is not is listed for a few minutes more.
    pub connected: bool,
    pub slots: usize,
    pub running: usize,
    /// Those that it is given jobs in.
    pub languages: Vec<String>,
    pub warnings: Vec<String>,
}
