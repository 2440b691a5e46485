//! Submitting, grading, and showing the result.

pub mod dispatch;
pub mod queue;
pub mod remote;
pub mod staleness;
pub mod submit;
pub mod throttle;
pub mod views;
