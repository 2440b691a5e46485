//! The JSON that the API takes and gives, and that `--json` prints. Released names are kept permanently.

mod adjustments;
mod audits;
mod course;
mod problems;
mod rejudges;
mod revisions;
pub mod spreadsheet;
mod stress;
mod submissions;
mod users;
mod workers;

pub use adjustments::*;
pub use audits::*;
pub use course::*;
pub use problems::*;
pub use rejudges::*;
pub use revisions::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use stress::*;
pub use submissions::*;
pub use users::*;
pub use workers::*;

use crate::model::{Hint, Role};

/// The media type of a long request's answer, when the caller asks to see its progress.
pub const EVENT_STREAM: &str = "application/x-ndjson";

/// A moment, as RFC 3339 writes it.
#[derive(JsonSchema)]
#[schemars(inline, extend("format" = "date-time"))]
#[expect(dead_code, reason = "it only gives a schema to `Timestamp`, which has none")]
struct Time(String);

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Status {
    pub ready: bool,
    pub url: Option<String>,
    /// How many submissions can be graded at once, on all machines.
    pub workers: usize,
    pub queued: usize,
    pub running: usize,
    /// Who the caller is.
    pub user: String,
    pub role: Role,
    pub version: String,
    pub max_submission_bytes: u64,
    /// These two are empty for a student.
    pub remote_workers: Vec<Worker>,
    pub warnings: Vec<String>,
}

/// What `judge doctor` found.
#[derive(Debug, Serialize)]
pub struct Diagnosis {
    pub ok: bool,
    pub layers: Vec<Layer>,
    pub languages: Vec<LanguageCheck>,
}

#[derive(Debug, Serialize)]
pub struct LanguageCheck {
    /// Its code, as `--language` takes it.
    pub name: String,
    /// Whether a program in it was built and run.
    pub ok: bool,
    pub version: Option<String>,
    pub detail: String,
    pub fix: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Layer {
    pub name: String,
    pub ok: bool,
    pub detail: String,
    pub fix: Option<String>,
}

/// An error, as RFC 9457 lays it out.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    pub status: u16,
    pub title: String,
    pub detail: String,
    /// The setting or the action that is the way out, if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hint: Option<Hint>,
}

/// One line of an [`EVENT_STREAM`]. The last is a result or an error.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Note(String),
    Progress { stage: String, done: usize, total: usize },
    Result(serde_json::Value),
    Error(Failure),
}
