//! Plain types that every layer shares. Nothing here does I/O.

pub mod api;
pub mod coarse;
mod comparison;
pub mod cover;
mod dialect;
pub mod differences;
pub mod encoding;
mod example;
mod hash;
mod job;
mod language;
mod ledger;
pub mod limits;
pub mod moment;
pub mod names;
mod problem;
mod program;
mod refusal;
mod run;
pub mod scoring;
pub mod shrink;
pub mod spreadsheet;
pub mod text;
mod user;
mod verdict;

pub use comparison::Comparison;
pub use dialect::Dialect;
pub use example::{Example, Expected, Rule, TimeLimitUse};
pub use hash::{Blob, Digest, Hash};
pub use job::{Job, Needs, Venue};
pub use language::{Language, SCRIPT};
pub use ledger::{Ledger, Posting, still_holding};
pub use limits::Limits;
pub use problem::{
    AnswerSource, Draft, Edits, Generator, IoFiles, Options, Protocol, Spec, Statement, Test, Tool,
};
pub use program::{BINARY, FileRef, Program, Tree, base_language};
pub(crate) use refusal::refuse;
pub use refusal::{Refusal, RefusalKind};
pub use run::{Credit, Evidence, Excerpt, GroupResult, Judgement, Run, Tested};
pub use scoring::Scoring;
pub use user::{Profile, Role};
pub use verdict::{Score, Verdict};

/// Settings for a property test that tries the same `cases` every time.
#[cfg(test)]
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
