//! `judge status`.

use anyhow::Result;

use super::{Exit, Global};
use crate::model::api::Status;
use crate::model::text;

pub async fn run(global: &Global) -> Result<Exit> {
    let client = global.client()?;
    let status: Status = client.get(&["status"]).await?;
    global.print(&status, |status| {
        let url = status.url.iter().filter(|&url| *url != client.place);
        text::printable(&format!(
            "The judge at {}{} is {}, and knows you as {}.\n{}, {} running, {} queued",
            client.place,
            url.map(|url| format!(" and {url}")).collect::<String>(),
            if status.ready { "ready" } else { "stopping" },
            status.user,
            text::count(status.workers, "worker"),
            status.running,
            status.queued,
        ))
    })
}
