//! `judge`: a grading daemon, and the command line that talks to it.
//!
//! The modules are layers, and each uses only those below it: `cli`, `server`, `service`, `cluster`,
//! `store`, `class_list`, `package`, `statement`, `grading`, `sandbox`. All may use `model` and `config`.
//! `docs/architecture.md` says what each is for.

pub mod api;
mod blobs;
mod class_list;
mod cli;
mod cluster;
mod config;
mod grading;
mod model;
mod package;
mod sandbox;
mod server;
mod service;
mod statement;
mod store;

fn main() -> std::process::ExitCode {
    sandbox::enter_if_runner();
    cli::main()
}
