//! `judge override`: a score in the gradebook that is set by hand.

use reqwest::Method;

use crate::api::{Override, SetOverride};
use crate::cli::{Exit, Global, output};
use crate::model::{Result, Score};

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("change").required(true)))]
pub struct Args {
    slug: String,
    user: String,
    /// The score that the gradebook gives, whatever they submitted
    #[arg(long, group = "change", value_name = "N", value_parser = points)]
    score: Option<Score>,
    /// Go back to the score of their submissions
    #[arg(long, group = "change")]
    clear: bool,
    /// Why, for the log
    #[arg(long, value_name = "TEXT")]
    reason: String,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

fn points(typed: &str) -> Result<Score, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|points: &f64| points.is_finite())
        .map(Score)
        .ok_or("give a number, such as 80")
}

pub async fn run(args: Args, global: &Global) -> Result<Exit> {
    let Args { slug, user, score, reason, clear: _, dry_run } = args;
    let client = global.client()?;
    let request = client
        .change_request(Method::PUT, &["problems", &slug, "overrides", &user], dry_run)
        .await?;
    let request = request.json(&SetOverride { score, reason });
    let set: Override = client.call(request).await?;
    if let Some(replacement) = set.replacement() {
        output::note(&replacement);
    }
    global.print(&set, |set| output::change(&set.in_words(), dry_run))
}
