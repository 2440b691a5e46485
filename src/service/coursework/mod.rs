//! Extensions, overrides and the gradebook.

pub mod gradebook;
