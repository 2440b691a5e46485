//! The command line: arguments, the API client, and what is printed. Each command has a file.

mod client;
mod commands;
mod local;

mod output;
mod process;
mod upload;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};
use client::Client;
use commands::login::{self, Login};
use commands::{
    adjustments, backup, doctor, grade, gradebook, history, log, manual, open, problem, rejudge,
    serve, show, status, stress, submit, test, user, verify, worker,
};

use crate::config::{self, Config};
use crate::model::{Error, FaultKind, Result, Verdict};

const AFTER_HELP: &str = "\
Start with `judge serve`, then `judge problem list` in another terminal.

Exit status: 0 done or accepted; 1 not accepted; 2 refused; 3 the judge is unreachable or failed.";

/// Grades programs for courses and contests
#[derive(Parser)]
#[command(name = "judge", version, after_help = AFTER_HELP, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
struct Global {
    /// Print one JSON value
    #[arg(long, global = true)]
    json: bool,
    /// The judge to talk to: a URL or the path of a socket
    #[arg(long, global = true, env = "JUDGE_SERVER", value_name = "WHERE")]
    server: Option<String>,
    /// The folder with a judge's database and socket [default: ~/.local/share/judge]
    #[arg(long, global = true, env = "JUDGE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The settings file [default: judge.toml here, in ~/.config/judge or in /etc/judge]
    #[arg(long, global = true, env = "JUDGE_CONFIG", value_name = "FILE")]
    config: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Run the daemon
    Serve(serve::Args),
    /// Grade for a daemon on another machine, named by --server and JUDGE_TOKEN
    Worker(process::Grading),
    /// Say whether the judge is up, and how busy
    Status,
    /// Try out this host's sandbox and toolchains, with no daemon
    Doctor,
    /// Submit a program and follow its grading
    Submit(submit::Args),
    /// Show one submission in full
    Show(show::Args),
    /// List submissions, newest first
    History(history::Args),
    /// List, read, add and change problems
    #[command(subcommand)]
    Problem(problem::Command),
    /// List, add and remove a problem's tests
    #[command(subcommand)]
    Test(test::Command),
    /// Bring a problem's stale verdicts up to date
    Rejudge(rejudge::Args),
    /// Find a small input that a program fails
    Stress(stress::Args),
    /// Grade files with no daemon, and keep nothing
    Grade(grade::Args),
    /// Check a package's inputs, answers and example solutions, with no daemon
    Verify(verify::Args),
    /// Save your token for a course's judge
    Login(login::Args),
    /// Open the web pages, signed in
    Open,
    /// Add, import, list and change users
    #[command(subcommand)]
    User(user::Command),
    /// Show each student's score on each problem
    Gradebook(gradebook::Args),
    /// Give one student a later deadline
    Extend(adjustments::ExtendArgs),
    /// Set one student's score in the gradebook
    Override(adjustments::OverrideArgs),
    /// Show who changed what, and when
    Log(log::Args),
    /// Save a consistent copy of the database, while the judge runs
    Backup(backup::Args),
    /// Print a script that completes commands in a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
    /// Print the manual page, to install or to read with `judge man | man -l -`
    Man,
}

/// How a command ended. The order is that of severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Done,
    Negative,
    Refused,
    Failed,
}

impl Exit {
    fn of(verdict: Option<Verdict>) -> Self {
        match verdict {
            None | Some(Verdict::Ac) => Self::Done,
            Some(Verdict::Je) => Self::Failed,
            Some(_) => Self::Negative,
        }
    }

    /// The one place where errors become messages and exit codes.
    fn report(error: &Error) -> Self {
        if error.is(FaultKind::BrokenPipe) {
            return Self::Done;
        }
        output::error(error);
        if error.is_refusal() { Self::Refused } else { Self::Failed }
    }
}

pub fn main() -> ExitCode {
    let exit = run(Cli::parse()).unwrap_or_else(|error| Exit::report(&error));
    ExitCode::from(exit as u8)
}

fn run(Cli { command, global }: Cli) -> Result<Exit> {
    // Heavy work has threads of its own, so a daemon needs few here, and a client only this one.
    let runtime = match command {
        Command::Serve(_) | Command::Worker(_) => {
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()
        }
        _ => tokio::runtime::Builder::new_current_thread().enable_all().build(),
    }?;
    let exit = runtime.block_on(async {
        match command {
            Command::Serve(args) => serve::run(args, &global).await,
            Command::Worker(args) => worker::run(args, &global).await,
            Command::Status => status::run(&global).await,
            Command::Doctor => doctor::run(&global),
            Command::Submit(args) => submit::run(args, &global).await,
            Command::Show(args) => show::run(args, &global).await,
            Command::History(args) => history::run(args, &global).await,
            Command::Problem(command) => problem::run(command, &global).await,
            Command::Test(command) => test::run(command, &global).await,
            Command::Stress(args) => stress::run(args, &global).await,
            Command::Verify(args) => verify::run(args, &global).await,
            Command::Rejudge(args) => rejudge::run(args, &global).await,
            Command::Login(args) => login::run(args, &global).await,
            Command::Open => open::run(&global).await,
            Command::User(command) => user::run(command, &global).await,
            Command::Gradebook(args) => gradebook::run(args, &global).await,
            Command::Extend(args) => adjustments::extend(args, &global).await,
            Command::Override(args) => adjustments::override_score(args, &global).await,
            Command::Log(args) => log::run(args, &global).await,
            Command::Completions { shell } => manual::completions(shell, &global),
            Command::Backup(args) => backup::run(args, &global).await,
            Command::Man => manual::man(&global),
            Command::Grade(args) => grade::run(args, &global).await,
        }
    });
    runtime.shutdown_background();
    exit
}

impl Global {
    fn config(&self, flags: config::Raw) -> Result<Config> {
        Config::load(
            self.config.as_deref(),
            config::Raw { data_dir: self.data_dir.clone(), ..flags },
        )
    }

    /// A saved token is only ever sent to the judge that it was saved for.
    fn client(&self) -> Result<Client> {
        let (client, saved) = match self.server.as_deref().filter(|server| !server.is_empty()) {
            Some(server) => {
                let is_for_it = |saved: &Login| saved.server == server.trim_end_matches('/');
                (Client::at(server)?, Login::saved()?.filter(is_for_it))
            }
            None => {
                let config = self.config(config::Raw::default())?;
                match if config.socket_is_named { None } else { Login::saved()? } {
                    Some(saved) => (Client::at(&saved.server)?, Some(saved)),
                    None => (Client::nearby(&config)?, None),
                }
            }
        };
        let Some(token) = login::token_from_environment().or(saved.map(|saved| saved.token)) else {
            return Ok(client);
        };
        client.warn_if_in_clear();
        client.with_token(&token)
    }

    /// Prints a command's result: as JSON if that was asked for, and otherwise in `words`.
    fn print<T: serde::Serialize>(
        &self,
        value: &T,
        words: impl FnOnce(&T) -> String,
    ) -> Result<Exit> {
        output::print(&if self.json { output::json(value)? } else { words(value) })?;
        Ok(Exit::Done)
    }
}
