//! `judge extend` and `judge override`: exceptions for one student.

use reqwest::Method;

use crate::api::{Extend, Extension, Override, SetOverride};
use crate::cli::{Exit, Global, output};
use crate::model::time::{self, Clearable};
use crate::model::{Result, Score, text};

#[derive(clap::Args)]
pub struct ExtendArgs {
    slug: String,
    user: String,
    /// Their deadline, or `none` to take the extension back; a date means the end of that day
    #[arg(long, value_name = "TIME", value_parser = time::due)]
    due: Clearable,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
#[command(group(clap::ArgGroup::new("change").required(true)))]
pub struct OverrideArgs {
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

pub async fn extend(args: ExtendArgs, global: &Global) -> Result<Exit> {
    let ExtendArgs { slug, user, due, dry_run } = args;
    let client = global.client()?;
    let wanted = Extend { due_at: due.0 };
    let request = client
        .change_request(Method::PUT, &["problems", &slug, "extensions", &user], dry_run)
        .await?;
    let extension: Extension = client.call(request.json(&wanted)).await?;
    for warning in extension.why_it_extends_nothing(wanted).into_iter().chain(extension.warnings())
    {
        output::warning(&warning);
    }
    global.print(&extension, |extension| result(&extension.in_words(), dry_run))
}

pub async fn override_score(args: OverrideArgs, global: &Global) -> Result<Exit> {
    let OverrideArgs { slug, user, score, reason, clear: _, dry_run } = args;
    let client = global.client()?;
    let request = client
        .change_request(Method::PUT, &["problems", &slug, "overrides", &user], dry_run)
        .await?;
    let request = request.json(&SetOverride { score, reason });
    let set: Override = client.call(request).await?;
    if let Some(replacement) = set.replacement() {
        output::note(&replacement);
    }
    global.print(&set, |set| result(&set.in_words(), dry_run))
}

fn result(words: &str, dry_run: bool) -> String {
    let caveat = if dry_run { "\nThat was a dry run: nothing has changed." } else { "" };
    text::one_line(words) + caveat
}
