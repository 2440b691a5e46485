//! Problems, their tests and their revisions.

pub mod answers;
pub mod attachments;
pub mod catalog;
pub mod differences;
pub mod edits;
pub mod export;
pub mod import;
pub mod pictures;
pub mod placing;
pub mod revisions;
pub mod samples;
pub mod test_cases;
pub mod time_limit;
pub mod titles;
