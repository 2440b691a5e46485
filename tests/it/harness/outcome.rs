//! What a command did, and assertions that show all of it when they fail.

use std::fmt;
use std::process::Command;

use serde_json::Value;

pub struct Outcome {
    command: String,
    code: Option<i32>,
    /// Standard output, exactly.
    pub bytes: Vec<u8>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        Self {
            command: format!("{:?}", command.get_args().collect::<Vec<_>>()),
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
            bytes: output.stdout,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == Some(code), "expected exit status {code} from {self}");
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Whether it succeeded. If not, it must have lost the judge, and not been refused.
    #[track_caller]
    pub fn is_ok_or_lost(&self) -> bool {
        assert!(matches!(self.code, Some(0 | 3)), "expected exit status 0 or 3 from {self}");
        self.code == Some(0)
    }

    /// It was refused, with each of `words` in the reason, and printed no result.
    #[track_caller]
    pub fn refused(self, words: &[&str]) -> Self {
        assert!(self.stdout.is_empty(), "expected a refusal from {self}");
        self.exits(2).notes(words)
    }

    /// Standard output has each of `words`.
    #[track_caller]
    pub fn prints(self, words: &[&str]) -> Self {
        for word in words {
            assert!(self.stdout.contains(word), "expected {word:?} on stdout of {self}");
        }
        self
    }

    /// Standard error has each of `words`.
    #[track_caller]
    pub fn notes(self, words: &[&str]) -> Self {
        for word in words {
            assert!(self.stderr.contains(word), "expected {word:?} on stderr of {self}");
        }
        self
    }

    /// Standard output, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_slice(&self.bytes) {
            Ok(value) => value,
            Err(error) => panic!("expected JSON ({error}) from {self}"),
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { command, code, stdout, stderr, .. } = self;
        write!(f, "{command}, which gave {code:?}\n--- stdout\n{stdout}--- stderr\n{stderr}")
    }
}

/// `actual` has each field of the object `expected`, and perhaps others.
#[track_caller]
pub fn assert_fields(actual: &Value, expected: Value) {
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(actual.get(name), Some(value), "`{name}` of {actual:#}");
    }
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "expected {word:?} in {text:?}");
    }
}

/// One field of each object in an array, as text.
#[track_caller]
pub fn column(rows: &Value, name: &str) -> Vec<String> {
    let text = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), Into::into);
    rows.as_array().expect("an array").iter().map(|row| text(&row[name])).collect()
}
