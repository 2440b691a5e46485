//! `judge login`, and the file that it saves.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::{env, fs};

use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
use serde::{Deserialize, Serialize};

use crate::api::Status;
use crate::cli::{Client, Exit, Global, output};
use crate::config;
use crate::model::{Context, Error, Refusal, Result, encoding, plain_faults, refuse, text};

#[derive(clap::Args)]
pub struct Args {
    /// The judge's address. The token is asked for, or read from standard input or JUDGE_TOKEN
    url: String,
}

#[derive(Serialize, Deserialize)]
pub struct Login {
    pub server: String,
    pub token: String,
}

impl Login {
    pub fn saved() -> Result<Option<Self>> {
        let Some((path, Ok(bytes))) = file().map(|path| (path.clone(), fs::read(path))) else {
            return Ok(None);
        };
        // The parser's own message would quote the token.
        let damaged =
            |_| Refusal::invalid(format!("{} is damaged; run `judge login` again", path.display()));
        Ok(Some(toml::from_str(&encoding::decode(&bytes).text).map_err(damaged)?))
    }

    /// The file is private from its creation, and takes the old one's place whole.
    fn save(&self) -> Result<PathBuf> {
        let Some(path) = file() else {
            refuse!("HOME is not set, so there is nowhere to save a token; use JUDGE_TOKEN")
        };
        let folder = path.with_file_name("");
        let write = || {
            fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(toml::to_string(self)?.as_bytes())?;
            Ok::<_, Error>(file.persist(&path)?)
        };
        write().with_context(|| format!("saving {}", path.display()))?;
        Ok(path)
    }
}

fn file() -> Option<PathBuf> {
    Some(config::user_config_folder()?.join("login.toml"))
}

/// A flag would show the token to everyone who lists the processes.
pub fn token_from_environment() -> Option<String> {
    env::var("JUDGE_TOKEN")
        .ok()
        .map(|token| token.trim().to_owned())
        .filter(|token| !token.is_empty())
}

pub async fn run(Args { url }: Args, global: &Global) -> Result<Exit> {
    if !url.contains("://") {
        refuse!("give the judge's whole address, such as https://{url}");
    }
    let server = url.trim_end_matches('/').to_owned();
    let anonymous = Client::at(&server)?;
    anonymous.warn_if_in_clear();
    let token = token_from_environment().map_or_else(ask, Ok)?;
    let status: Status = anonymous.with_token(&token)?.get(&["status"]).await?;
    let path = Login { server: server.clone(), token }.save()?;
    let signed_in = serde_json::json!({"server": server, "user": status.user, "role": status.role});
    global.print(&signed_in, |_| {
        text::printable(&format!(
            "You are {} ({}) at {server}. The token is saved in {}.\nNext: judge problem list",
            status.user,
            status.role.name(),
            path.display()
        ))
    })
}

fn ask() -> Result<String> {
    let stdin = io::stdin();
    let echoing = stdin.is_terminal().then(|| tcgetattr(&stdin)).transpose()?;
    if let Some(echoing) = &echoing {
        let mut silent = echoing.clone();
        silent.local_modes.remove(LocalModes::ECHO);
        tcsetattr(&stdin, OptionalActions::Now, &silent)?;
        output::say("Paste your token and press Enter. It will not be shown.");
    }
    let mut line = Vec::new();
    let read = stdin.lock().take(4096).read_until(b'\n', &mut line);
    if let Some(echoing) = &echoing {
        tcsetattr(&stdin, OptionalActions::Now, echoing)?;
    }
    read?;
    match encoding::decode(&line).text.trim_matches(|c: char| !c.is_ascii_graphic()) {
        "" => refuse!("no token was given; an instructor makes one with `judge user token NAME`"),
        token => Ok(token.into()),
    }
}

plain_faults!(rustix::io::Errno);
