//! The integration tests. They drive the real binary, with the real sandbox and real SQLite.

mod adding_tests;
mod api;
mod bundled;
mod daemon;
mod executables;
mod grade;
mod harness;
mod history;
mod languages;
mod problems;
mod settings;
mod solvers;
mod verdicts;
