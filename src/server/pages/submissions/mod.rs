//! The pages of submissions.

pub mod evidence;
pub mod history;
pub mod queue;
pub mod submission;
