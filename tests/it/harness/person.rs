//! Someone other than the daemon's own user.

use serde_json::Value;

use super::{Judge, Outcome};

/// Runs commands in the judge's folder, over TCP and with a token.
pub struct Person<'a> {
    judge: &'a Judge,
    url: String,
    pub token: String,
}

impl Judge {
    pub fn add_user(&self, name: &str, role: &str) -> Person<'_> {
        let user = self.json(&format!("user add {name} --role {role}"));
        Person { judge: self, url: self.url(), token: user["token"].as_str().unwrap().into() }
    }
}

impl Person<'_> {
    pub fn run(&self, line: &str) -> Outcome {
        let mut command = self.judge.command(line.split_whitespace());
        Outcome::of(command.env("JUDGE_SERVER", &self.url).env("JUDGE_TOKEN", &self.token))
    }

    /// What a command that must succeed prints with `--json`.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).ok().json()
    }
}
