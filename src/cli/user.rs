//! `judge user`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use reqwest::Method;

use super::output::{self, NOTABLE};
use super::table::{Cell, table};
use super::{Exit, Global, upload};
use crate::model::api::{AddUser, Status, User, UserSettings};
use crate::model::{Role, class_list, refuse, spreadsheet, text};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add a user, and show their token once
    Add {
        name: String,
        #[command(flatten)]
        details: Details,
    },
    /// Give a user a new token in place of the old one, and show it once
    Token { name: String },
    /// Add the students in a class list, and print the new ones' tokens as CSV
    Import {
        /// CSV with columns such as username, name, email and student id, or a name on each line
        file: PathBuf,
    },
    /// List the users
    List,
    /// Change a user's role or details, or disable them
    Set {
        name: String,
        /// Whether they can use the judge
        #[arg(long, value_name = "BOOL", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
        enabled: Option<bool>,
        #[command(flatten)]
        details: Details,
    },
}

#[derive(clap::Args)]
pub struct Details {
    /// student, assistant, instructor, worker or metrics [new user: student]
    #[arg(long)]
    role: Option<Role>,
    /// Their name in full
    #[arg(long, value_name = "TEXT")]
    full_name: Option<String>,
    /// Their email address
    #[arg(long, value_name = "TEXT")]
    email: Option<String>,
    /// Their number at the institution
    #[arg(long, value_name = "TEXT")]
    student_id: Option<String>,
}

impl Details {
    fn settings(self, enabled: Option<bool>) -> UserSettings {
        let Self { role, full_name, email, student_id } = self;
        UserSettings { role, enabled, full_name, email, student_id }
    }
}

pub async fn run(command: Command, global: &Global) -> Result<Exit> {
    let client = global.client()?;
    let with_token = async |request| {
        let status: Status = client.get(&["status"]).await?;
        global
            .print(&client.call(request).await?, |user| token_in_words(user, status.url.as_deref()))
    };
    match command {
        Command::Add { name, details } => {
            with_token(
                client
                    .request(Method::POST, &["users"])
                    .json(&AddUser { name, settings: details.settings(None) }),
            )
            .await
        }
        Command::Token { name } => {
            with_token(client.request(Method::POST, &["users", &name, "token"])).await
        }
        Command::Import { file } => {
            let list = upload::body_of(&file, class_list::MAX_BYTES, "import it in parts")?;
            let imported =
                client.watch_request(client.request(Method::POST, &["class-lists"]).body(list));
            let users: Vec<User> = imported.await.with_context(|| file.display().to_string())?;
            let has_tokens = users.iter().any(|user| user.token.is_some());
            let csv = if has_tokens { spreadsheet::of_tokens(&users)? } else { String::new() };
            global.print(&users, |_| csv)?;
            if has_tokens {
                output::note(
                    "these tokens are not shown again; `judge user token NAME` replaces one that is lost",
                );
            }
            Ok(Exit::Done)
        }
        Command::List => {
            global.print(&client.get::<Vec<User>>(&["users"]).await?, |users| listing(users))
        }
        Command::Set { name, enabled, details } => {
            let settings = details.settings(enabled);
            if settings == UserSettings::default() {
                refuse!("say what to set, such as --role assistant or --enabled false");
            }
            let user = client
                .call(client.request(Method::PATCH, &["users", &name]).json(&settings))
                .await?;
            global.print(&user, |user| listing(std::slice::from_ref(user)))
        }
    }
}

fn token_in_words(User { profile, token }: &User, url: Option<&str>) -> String {
    let (name, role, token) = (&profile.name, profile.role, token.as_deref().unwrap_or_default());
    let next = match (role, url) {
        (Role::Worker | Role::Metrics, _) | (_, None) => String::new(),
        (_, Some(url)) => format!("\nThey save it with: judge login {url}"),
    };
    text::printable(&format!(
        "The token of {name} ({}), which is not shown again:\n{token}{next}",
        role.name()
    ))
}

fn listing(users: &[User]) -> String {
    let rows = users.iter().map(|User { profile, .. }| -> [Cell; 6] {
        let detail = |detail: &Option<String>| detail.as_deref().unwrap_or_default().into();
        [
            (&profile.name).into(),
            profile.role.name().into(),
            detail(&profile.full_name),
            detail(&profile.email),
            detail(&profile.student_id),
            Cell::styled(NOTABLE, if profile.enabled { "" } else { "disabled" }),
        ]
    });
    table(&["NAME", "ROLE", "FULL NAME", "EMAIL", "STUDENT ID", ""], rows)
}
