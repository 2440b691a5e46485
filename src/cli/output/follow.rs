//! Waits for a submission's verdict, and shows the tests going by.

use reqwest::Method;

use super::render;
use crate::api::{Show, State, Submission};
use crate::cli::output;
use crate::client::Client;
use crate::model::{Context, Result};

/// The judge answers the moment there is a verdict. These say only how often to ask for news.
const WHILE_RUNNING_MS: u64 = 150;
const WHILE_QUEUED_MS: u64 = 500;
const WHEN_QUIET_MS: u64 = 20_000;

pub async fn until_done(client: &Client, id: i64, show_tests: bool) -> Result<Submission> {
    let mut shown = 0;
    let mut wait_ms = if show_tests { WHILE_RUNNING_MS } else { WHEN_QUIET_MS };
    let mut said_position = None::<usize>;
    loop {
        let news = || {
            client.request(Method::GET, &["submissions", &id.to_string()]).query(&Show { wait_ms })
        };
        let submission: Submission = (client.patiently(async || client.call(news()).await).await)
            .with_context(|| format!("waiting for submission {id}"))?;
        if show_tests {
            let runs = submission.runs.as_deref().unwrap_or_default();
            let lines: Vec<_> = runs.iter().skip(shown).map(render::run_line).collect();
            if !lines.is_empty() {
                output::say(&lines.join("\n"));
            }
            shown += lines.len();
            let is_queued = submission.state == State::Queued;
            // A long wait is not told place by place.
            let is_news = |place: &usize| said_position.is_none_or(|said| *place <= said * 3 / 4);
            if let Some(place) = submission.queue_position.filter(is_news) {
                output::say(&format!("Waiting for a worker: number {place} in the queue"));
                said_position = Some(place);
            }
            // A long list is asked for less often, since each answer holds all of it.
            wait_ms = if is_queued { WHILE_QUEUED_MS } else { WHILE_RUNNING_MS.max(shown as u64) };
        }
        if submission.state == State::Done {
            return Ok(submission);
        }
    }
}
