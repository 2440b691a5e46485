//! `judge test`.

use std::path::PathBuf;

use anyhow::Result;
use reqwest::Method;

use super::rejudge::after_change;
use super::table::{Cell, table};
use super::{Client, Exit, Global};
use crate::model::api::{AddTests, GenerateTests, RemoveTests, Test};
use crate::model::{refuse, text};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add tests from their inputs; all are stored, or none
    Add(Add),
    /// List a problem's tests, in the order they run
    List { slug: String },
    /// Write a test's input or answer to standard output, exactly as stored
    #[command(group(clap::ArgGroup::new("part").required(true)))]
    Show {
        slug: String,
        name: String,
        /// The input
        #[arg(long, group = "part", conflicts_with = "json")]
        input: bool,
        /// The answer
        #[arg(long, group = "part", conflicts_with = "json")]
        answer: bool,
    },
    /// Remove tests
    Remove {
        slug: String,
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Add fresh hidden tests from the problem's generators
    Generate {
        slug: String,
        /// How many
        #[arg(long, default_value_t = 10, value_name = "N")]
        count: usize,
        /// The same seed makes the same tests [default: a random one]
        #[arg(long, value_name = "N")]
        seed: Option<u64>,
    },
}

#[derive(clap::Args)]
pub struct Add {
    slug: String,
    /// Files, folders, zips, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The answer to the one input [default: what the reference prints]
    #[arg(long, value_name = "FILE")]
    answer: Option<PathBuf>,
    /// The name of the one test [default: that of its file]
    #[arg(long)]
    name: Option<String>,
    /// Make the tests public
    #[arg(long)]
    sample: bool,
    /// Correct the test with this name or input; an answer that is given overrules the reference
    #[arg(long)]
    replace: bool,
    /// Keep the bytes as they are: do not tidy line ends, byte-order marks and the like
    #[arg(long)]
    raw: bool,
    /// Then bring the verdicts that are stale up to date
    #[arg(long)]
    rejudge: bool,
}

pub async fn run(command: Command, global: &Global) -> Result<Exit> {
    let client = global.client()?;
    match command {
        Command::Add(args) => {
            let (slug, rejudge) = (args.slug.clone(), args.rejudge);
            global.print(&add(&client, args).await?, |tests| changed("Stored", tests))?;
            after_change(&client, global, &slug, rejudge).await
        }
        Command::List { slug } => {
            let tests: Vec<Test> = client.get(&["problems", &slug, "tests"]).await?;
            global.print(&tests, |tests| match tests.as_slice() {
                [] => {
                    format!("There are no tests. Add some with `judge test add {slug} INPUT...`.")
                }
                tests => listing(tests),
            })
        }
        Command::Show { slug, name, input, answer: _ } => {
            let part = if input { "input" } else { "answer" };
            client.dump(&["problems", &slug, "tests", &name, part]).await?;
            Ok(Exit::Done)
        }
        Command::Remove { slug, names } => {
            let route = ["problems", &slug, "tests", "remove"];
            let tests: Vec<Test> =
                client.watch(Method::POST, &route, &RemoveTests { names }).await?;
            global.print(&tests, |tests| changed("Removed", tests))?;
            after_change(&client, global, &slug, false).await
        }
        Command::Generate { slug, count, seed } => {
            let route = ["problems", &slug, "tests", "generate"];
            let tests: Vec<Test> =
                client.watch(Method::POST, &route, &GenerateTests { count, seed }).await?;
            global.print(&tests, |tests| changed("Stored", tests))?;
            after_change(&client, global, &slug, false).await
        }
    }
}

async fn add(client: &Client, args: Add) -> Result<Vec<Test>> {
    let Add { slug, inputs, answer, name, sample, replace, raw, rejudge: _ } = args;
    if inputs.iter().chain(&answer).filter(|path| path.as_os_str() == "-").count() > 1 {
        refuse!("standard input can be read only once; put the others in files");
    }
    let mut request = AddTests { name, sample, replace, raw, ..AddTests::default() };
    for input in &inputs {
        request.inputs.push(client.upload_source(input).await?);
    }
    if let Some(answer) = &answer {
        request.answer = Some(client.upload(answer).await?);
    }
    client.watch(Method::POST, &["problems", &slug, "tests"], &request).await
}

fn changed(verb: &str, tests: &[Test]) -> String {
    match tests {
        [] => "Nothing was new, so nothing was stored.".into(),
        _ => format!("{}{verb} {}.", listing(tests), text::count(tests.len(), "test")),
    }
}

fn listing(tests: &[Test]) -> String {
    let rows = tests.iter().map(|test| -> [Cell; 4] {
        [
            (&test.name).into(),
            text::size(test.input_bytes).into(),
            text::size(test.answer_bytes).into(),
            test.reference.as_ref().unwrap_or(&test.answer_source).into(),
        ]
    });
    table(&["TEST", ">INPUT", ">ANSWER", "ANSWER FROM"], rows)
}
