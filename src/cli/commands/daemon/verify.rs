//! `judge verify`.

use std::path::PathBuf;
use std::time::Duration;

use reqwest::Method;

use super::local;
use crate::api::{Verification, Verified, Verify};
use crate::cli::commands::problem::Rules;
use crate::cli::output::table::{Cell, table};
use crate::cli::output::{BAD, DIM, GOOD, grid, paint};
use crate::cli::{Exit, Global};
use crate::model::{Result, text};

#[derive(clap::Args)]
pub struct Args {
    /// The package: a folder or a zip
    path: PathBuf,
    #[command(flatten)]
    rules: Rules,
}

pub async fn run(Args { path, rules }: Args, global: &Global) -> Result<Exit> {
    local::with_judge(global, None, async |client| {
        let request = Verify {
            source: client.upload_source(&path).await?,
            settings: rules.send(client).await?,
        };
        let found: Verification = client.watch(Method::POST, &["verifications"], &request).await?;
        global.print(&found, in_words)?;
        Ok(if found.ok { Exit::Done } else { Exit::Negative })
    })
    .await
}

fn in_words(found: &Verification) -> String {
    let Verification { tests, submissions, errors, .. } = found;
    let name = |example: &Verified| example.path.trim_start_matches("submissions/").to_owned();
    let mut words = String::new();
    if !submissions.is_empty() {
        let rows = submissions.iter().map(|example| -> [Cell; 7] {
            [
                name(example).into(),
                (&example.expected).into(),
                example.verdict.map_or_else(|| Cell::styled(DIM, "skipped"), Cell::verdict),
                example
                    .score
                    .filter(|_| submissions.iter().any(has_partial_score))
                    .map(|score| score.to_string())
                    .unwrap_or_default()
                    .into(),
                example.cpu_ms.map(text::milliseconds).unwrap_or_default().into(),
                if example.ok { Cell::styled(GOOD, "ok") } else { Cell::styled(BAD, "WRONG") },
                grid::row(tests, &example.verdicts).into(),
            ]
        });
        words += &table(&["SOLUTION", "EXPECTED", "GOT", ">SCORE", ">TIME", "", "TESTS"], rows);
        words += &format!("{}\n\n", paint(DIM, grid::legend(tests)));
    }
    let remarks = submissions.iter().filter(|example| !example.ok || example.verdict.is_none());
    let remarks = remarks.map(|example| format!("{}: {}", name(example), example.message));
    for line in remarks.chain(errors.iter().cloned()) {
        words += &format!("{}\n", text::printable(line.trim_end()));
    }
    let tried = submissions.iter().filter(|example| example.verdict.is_some());
    let right = tried.clone().filter(|example| example.ok).count();
    let tried = tried.count();
    let mut facts = vec![text::count(tests.len(), "test")];
    facts.extend(
        found
            .time_limit_ms
            .map(|ms| format!("time limit {}", text::duration(Duration::from_millis(ms.into())))),
    );
    facts.push(format!("{right} of {} as expected", text::count(tried, "solution")));
    facts.extend((!errors.is_empty()).then(|| text::count(errors.len(), "other error")));
    let verdict = if found.ok { paint(GOOD, "Verified") } else { paint(BAD, "Not verified") };
    format!("{words}{verdict}: {}", facts.join(", "))
}

fn has_partial_score(example: &Verified) -> bool {
    example.score.is_some_and(|score| ![0.0, 100.0].contains(&score.0))
}
