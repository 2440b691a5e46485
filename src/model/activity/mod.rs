//! Who may submit when, what they are told, and how it counts.
//!
//! A problem says how to grade, and an activity says all the rest. These rules are pure, and take
//! the time as an argument. No verdict depends on them, so they are applied when a result is read.

mod availability;
mod disclosure;
mod schedule;
mod standing;

pub use availability::{Availability, Feedback};
pub use disclosure::{Disclosure, Precision};
pub use schedule::{Phase, Schedule};
pub use standing::{Counting, Policy, ScoredSubmission, Standing};
