//! `judge open`.

use std::env;
use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

use reqwest::{Method, Url};

use crate::api::SignInLink;
use crate::cli::{Exit, Global, output};
use crate::model::{Result, text, time};

pub async fn run(global: &Global) -> Result<Exit> {
    let client = global.client()?;
    let mut link: SignInLink =
        client.call(client.request(Method::POST, &["sign-in-links"])).await?;
    // The judge may not know the name by which it was reached.
    if client.place.contains("://") {
        link.url = Url::parse(&client.place)?.join(Url::parse(&link.url)?.path())?.into();
    }
    global.print(&link, |link| text::one_line(&link.url))?;
    if !global.json {
        output::say(&format!(
            "This link signs you in once, until {}.",
            time::long(link.expires_at)
        ));
        if io::stdout().is_terminal() {
            show_in_browser(&link.url);
        }
    }
    Ok(Exit::Done)
}

/// The link has been printed, so it is no matter if this fails.
fn show_in_browser(url: &str) {
    let has_desktop = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| env::var_os(name).is_some());
    if let Some(browser) = env::var_os("BROWSER").or(has_desktop.then(|| "xdg-open".into())) {
        let mut command = Command::new(browser);
        let _ = command
            .arg(url)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
    }
}
