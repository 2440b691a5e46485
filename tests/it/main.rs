//! The integration tests. They drive the real binary, with the real sandbox and real SQLite.

mod daemon;
#[allow(dead_code)]
mod harness;
mod solvers;
