//! The versions of the ICPC problem package format.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{Refusal, refuse, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Dialect {
    #[serde(rename = "legacy")]
    Legacy,
    /// The drafts of 2025-09, in which real packages mix the two other dialects.
    #[serde(rename = "2023-07-draft")]
    Draft,
    #[serde(rename = "2025-09")]
    Modern,
}

impl Dialect {
    /// As `problem_format_version` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Legacy => "legacy",
            Self::Draft => "2023-07-draft",
            Self::Modern => "2025-09",
        }
    }
}

impl FromStr for Dialect {
    type Err = Refusal;

    fn from_str(name: &str) -> Result<Self, Refusal> {
        match name {
            "legacy" | "legacy-icpc" => Ok(Self::Legacy),
            "2023-07" | "2023-07-draft" => Ok(Self::Draft),
            "2025-09" => Ok(Self::Modern),
            _ => refuse!(
                "the format version `{}` is not supported; use legacy, 2023-07-draft or 2025-09",
                text::cut(name, 40)
            ),
        }
    }
}
