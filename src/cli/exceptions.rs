//! `judge extend` and `judge override`: exceptions for one student.

use anyhow::Result;
use reqwest::Method;

use super::{Exit, Global, output};
use crate::model::api::{Extend, Extension, Override, SetOverride};
use crate::model::moment::{self, Clearable};
use crate::model::{Score, text};

#[derive(clap::Args)]
pub struct ExtendArgs {
    slug: String,
    user: String,
    /// Their deadline, or `none` to take the extension back; a date means the end of that day
    #[arg(long, value_name = "TIME", value_parser = moment::due)]
    due: Clearable,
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
}

fn points(typed: &str) -> Result<Score, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|points: &f64| points.is_finite())
        .map(Score)
        .ok_or("give a number, such as 80")
}

pub async fn extend(ExtendArgs { slug, user, due }: ExtendArgs, global: &Global) -> Result<Exit> {
    let client = global.client()?;
    let request = client.request(Method::PUT, &["problems", &slug, "extensions", &user]);
    let extension: Extension = client.call(request.json(&Extend { due_at: due.0 })).await?;
    if due.0.is_some() && extension.due_at != due.0 {
        output::note("the problem's own deadline is later, and an extension never shortens it");
    }
    global.print(&extension, |extension| text::one_line(&extension.in_words()))
}

pub async fn override_score(args: OverrideArgs, global: &Global) -> Result<Exit> {
    let OverrideArgs { slug, user, score, reason, clear: _ } = args;
    let client = global.client()?;
    let request = client.request(Method::PUT, &["problems", &slug, "overrides", &user]);
    let set: Override = client.call(request.json(&SetOverride { score, reason })).await?;
    global.print(&set, |set| text::one_line(&set.in_words()))
}
