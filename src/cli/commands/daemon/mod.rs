//! The commands that run the daemon's code in this process. A build of the client alone has
//! `without_daemon.rs` in place of this folder.

mod doctor;
mod grade;
mod local;
mod process;
mod serve;
mod verify;
mod worker;

use tokio::runtime::Builder;

use crate::cli::{Exit, Global};
use crate::model::Result;

pub const FIRST_STEPS: &str =
    "Start with `judge serve`, then `judge problem list` in another terminal.";

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the daemon
    Serve(serve::Args),
    /// Grade for a daemon on another machine, named by --server and JUDGE_TOKEN
    Worker(process::Grading),
    /// Try out this host's sandbox and toolchains, with no daemon
    Doctor,
    /// Grade files with no daemon, and keep nothing
    Grade(grade::Args),
    /// Check a package's inputs, answers and example solutions, with no daemon
    Verify(verify::Args),
}

impl Command {
    /// Heavy work has threads of its own, so even a daemon's runtime needs few.
    pub fn runtime(&self) -> Builder {
        if !matches!(self, Self::Serve(_) | Self::Worker(_)) {
            return Builder::new_current_thread();
        }
        let mut runtime = Builder::new_multi_thread();
        runtime.worker_threads(2);
        runtime
    }
}

pub async fn run(command: Command, global: &Global) -> Result<Exit> {
    match command {
        Command::Serve(args) => serve::run(args, global).await,
        Command::Worker(args) => worker::run(args, global).await,
        Command::Doctor => doctor::run(global),
        Command::Grade(args) => grade::run(args, global).await,
        Command::Verify(args) => verify::run(args, global).await,
    }
}
