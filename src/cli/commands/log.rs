//! `judge log`.

use reqwest::Method;

use crate::api::{LogEntry, LogQuery};
use crate::cli::output::table::{Cell, table};
use crate::cli::{Exit, Global, output};
use crate::model::{Result, time};

#[derive(clap::Args)]
pub struct Args {
    /// At most this many, up to 1000
    #[arg(long, value_name = "N", default_value_t = 200)]
    limit: usize,
    /// Go on from this entry, for the next page
    #[arg(long, value_name = "ID")]
    before: Option<i64>,
}

pub async fn run(Args { limit, before }: Args, global: &Global) -> Result<Exit> {
    let client = global.client()?;
    let request =
        client.request(Method::GET, &["log"]).query(&LogQuery { before, limit: Some(limit) });
    let entries: Vec<LogEntry> = client.call(request).await?;
    global.print(&entries, |entries| {
        let rows =
            entries.iter().map(|LogEntry { id, at, user, action, subject, detail }| -> [Cell; 6] {
                [
                    id.into(),
                    time::short(*at).into(),
                    user.into(),
                    action.into(),
                    subject.into(),
                    detail.into(),
                ]
            });
        table(&[">ID", "WHEN", "WHO", "DID", "TO", ""], rows)
    })?;
    if let Some(last) = entries.last().filter(|last| last.id > 1) {
        output::note(&format!("there are more; for the next page, add --before {}", last.id));
    }
    Ok(Exit::Done)
}
