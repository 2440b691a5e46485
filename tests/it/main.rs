//! The integration tests. They drive the real binary, with the real sandbox and real SQLite.

mod adding_tests;
mod api;
mod bundled;
mod containment;
mod daemon;
mod executables;
mod figures;
mod grade;
mod harness;
mod history;
mod hosts;
mod languages;
mod packages;
mod problems;
mod rejudge;
mod settings;
mod solvers;
mod stress;
mod survival;
mod verdicts;
