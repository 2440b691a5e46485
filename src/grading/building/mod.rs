//! Turns a program into something that can be run.

pub mod build;
pub mod compile;
pub mod diagnostics;
pub mod executable;
pub mod rejections;
pub mod script;
pub mod soundness;
