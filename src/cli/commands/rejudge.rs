//! `judge rejudge`.

use reqwest::Method;

use crate::api::{CancelRejudges, Rejudge, RejudgeState, Show, Staleness, StartRejudge};
use crate::cli::output::table::{Cell, table};
use crate::cli::output::{self, ProgressBar};
use crate::cli::{Exit, Global, signals};
use crate::client::{Client, Progress};
use crate::model::{Result, text};

#[derive(clap::Args)]
pub struct Args {
    slug: String,
    /// List whose verdict or score would change, and change none
    #[arg(long)]
    dry_run: bool,
    /// Run every submission again, stale or not, as after a compiler upgrade
    #[arg(long)]
    full: bool,
    /// Only this submission
    #[arg(long, value_name = "ID")]
    submission: Option<i64>,
    /// Leave it running, and return at once
    #[arg(long)]
    no_wait: bool,
    /// Stop the problem's running rejudges
    #[arg(long, conflicts_with_all = ["dry_run", "full", "submission", "no_wait"])]
    cancel: bool,
}

pub async fn run(args: Args, global: &Global) -> Result<Exit> {
    let client = global.client()?;
    let Args { slug, dry_run, full, submission, no_wait, cancel: is_cancelling } = args;
    if is_cancelling {
        return global.print(&cancel(&client, &slug, None).await?, |cancelled| {
            match cancelled.as_slice() {
                [] => "No rejudge is running.".into(),
                cancelled => cancelled.iter().map(in_words).collect(),
            }
        });
    }
    let request = StartRejudge { dry_run, full, submission, preview: None };
    let rejudge = if no_wait {
        start(&client, &slug, request).await?
    } else {
        see_through(&client, &slug, request).await?
    };
    global.print(&rejudge, |rejudge| in_words(rejudge) + &how_to_apply(rejudge, submission))?;
    Ok(exit_of(&rejudge))
}

/// Ends a change to a problem that may have been only a dry run.
pub async fn after_change_unless(
    dry_run: bool,
    client: &Client,
    global: &Global,
    slug: &str,
) -> Result<Exit> {
    if dry_run {
        tell(global, "Nothing has changed.")?;
        return Ok(Exit::Done);
    }
    after_change(client, global, slug, false).await
}

/// Ends a change to a problem: says how many verdicts it left stale, or else rejudges them.
pub async fn after_change(
    client: &Client,
    global: &Global,
    slug: &str,
    rejudge: bool,
) -> Result<Exit> {
    let (words, exit) = if rejudge {
        let rejudge = see_through(client, slug, StartRejudge::default()).await?;
        (in_words(&rejudge), exit_of(&rejudge))
    } else {
        let Staleness { stale_count } = client.get(&["problems", slug, "staleness"]).await?;
        let verdicts = text::count(stale_count, "verdict");
        let advice = format!(
            "See what would change with `judge rejudge {slug} --dry-run`, and apply it with `judge rejudge {slug}`."
        );
        (
            if stale_count == 0 {
                "No verdict is stale.".into()
            } else {
                format!(
                    "{verdicts} {} now stale. {advice}",
                    if stale_count == 1 { "is" } else { "are" }
                )
            },
            Exit::Done,
        )
    };
    tell(global, &words)?;
    Ok(exit)
}

/// Adds to a result that has been printed. After JSON, that can only be on standard error.
fn tell(global: &Global, words: &str) -> Result<()> {
    if global.json {
        output::say(words.trim_end())
    } else {
        output::print(words)?
    }
    Ok(())
}

async fn start(client: &Client, slug: &str, request: StartRejudge) -> Result<Rejudge> {
    client.call(client.request(Method::POST, &["problems", slug, "rejudges"]).json(&request)).await
}

async fn cancel(client: &Client, slug: &str, id: Option<i64>) -> Result<Vec<Rejudge>> {
    client
        .call(
            client
                .request(Method::DELETE, &["problems", slug, "rejudges"])
                .query(&CancelRejudges { id }),
        )
        .await
}

async fn see_through(client: &Client, slug: &str, request: StartRejudge) -> Result<Rejudge> {
    let mut interrupt = signals::ctrl_c()?;
    let mut rejudge = start(client, slug, request).await?;
    let progress = ProgressBar::new();
    while rejudge.state == RejudgeState::Running {
        progress.set("rejudging", rejudge.done, rejudge.total);
        let wait_ms = 200.max(rejudge.total as u64 / 20);
        let route = ["rejudges", &rejudge.id.to_string()];
        let news = async || {
            client.call(client.request(Method::GET, &route).query(&Show { wait_ms })).await
        };
        tokio::select! {
            news = client.patiently(news) => rejudge = news?,
            _ = interrupt.recv() => drop(cancel(client, slug, Some(rejudge.id)).await?),
        }
    }
    Ok(rejudge)
}

fn exit_of(rejudge: &Rejudge) -> Exit {
    match rejudge.state {
        _ if rejudge.failed_count > 0 => Exit::Failed,
        RejudgeState::Cancelled => Exit::Negative,
        _ => Exit::Done,
    }
}

fn in_words(rejudge: &Rejudge) -> String {
    let Rejudge { problem, changes, dry_run, .. } = rejudge;
    if rejudge.state == RejudgeState::Running {
        return format!("Rejudging {problem}. Stop it with `judge rejudge {problem} --cancel`.\n");
    }
    if rejudge.state == RejudgeState::Done && rejudge.submission_count + rejudge.failed_count == 0 {
        return "No verdict is stale, so nothing was run.\n".into();
    }
    let rows = changes.iter().map(|change| -> [Cell; 5] {
        let scores = format!("{} to {}", change.from_score, change.to_score);
        [
            change.id.into(),
            (&change.user).into(),
            Cell::verdict(change.from),
            Cell::verdict(change.to),
            scores.into(),
        ]
    });
    let mut words = if changes.is_empty() {
        String::new()
    } else {
        table(&[">ID", "USER", "FROM", "TO", "SCORE"], rows)
    };
    words += &format!(
        "{} of {} {}: {} made, {} reused.\n",
        changes.len(),
        text::count(rejudge.submission_count, "verdict"),
        if *dry_run { "would change" } else { "changed" },
        text::count(rejudge.runs_executed, "run"),
        rejudge.runs_reused,
    );
    if rejudge.failed_count > 0 {
        let failed = text::count(rejudge.failed_count, "submission");
        words += &format!(
            "The judge failed on {failed}, whose verdicts are as they were; its log says why.\n"
        );
    }
    if rejudge.state == RejudgeState::Cancelled {
        words += &format!(
            "Cancelled with {} not looked at.\n",
            text::count(rejudge.total - rejudge.done, "submission")
        );
    }
    words
}

/// After a dry run, the command that makes those changes and no others.
fn how_to_apply(rejudge: &Rejudge, submission: Option<i64>) -> String {
    if !rejudge.dry_run || rejudge.state != RejudgeState::Done || rejudge.submission_count == 0 {
        return String::new();
    }
    let full = if rejudge.full { " --full" } else { "" };
    let only = submission.map(|id| format!(" --submission {id}")).unwrap_or_default();
    format!(
        "Nothing has changed yet. Apply it with `judge rejudge {}{full}{only}`.\n",
        rejudge.problem
    )
}
