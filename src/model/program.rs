//! Programs, as the files that they are made of.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blob, Digest, Hash};

/// The language of a ready-made Linux executable.
pub const BINARY: &str = "binary";

/// For a code of the package format that means a language with a library, the language itself.
pub fn base_language(code: &str) -> Option<&'static str> {
    match code {
        "cgmp" => Some("c"),
        "cppgmp" => Some("cpp"),
        "javaalgs4" => Some("java"),
        "python3numpy" => Some("python3"),
        _ => None,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct FileRef {
    #[serde(flatten)]
    pub blob: Blob,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub executable: bool,
}

impl From<Blob> for FileRef {
    fn from(blob: Blob) -> Self {
        Self { blob, executable: false }
    }
}

/// Files by their relative, `/`-separated paths.
pub type Tree = BTreeMap<String, FileRef>;

/// A submission, or one of a problem's own programs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// What people call it: its file name, or its path in a package.
    pub name: String,
    /// Empty until it is known.
    pub language: String,
    pub files: Tree,
    /// Where a program of several files starts, if the package says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<String>,
    /// An executable already built from `files`, so that no compiler is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prebuilt: Option<Blob>,
}

impl Program {
    /// A program of one file.
    pub fn single(name: &str, language: &str, blob: Blob) -> Self {
        let files = Tree::from([(super::names::file_name(name).into(), blob.into())]);
        Self { name: name.into(), language: language.into(), files, entry: None, prebuilt: None }
    }

    /// Names all that the program's behaviour depends on.
    pub fn digest(&self) -> Hash {
        let mut digest = Digest::default();
        digest.add(&self.language).add(self.entry.as_deref().unwrap_or_default());
        for (path, file) in &self.files {
            digest.add(path).add(file.blob.hash.as_bytes());
        }
        digest.finish()
    }

    pub fn blobs(&self) -> impl Iterator<Item = Blob> {
        self.files.values().map(|file| file.blob).chain(self.prebuilt)
    }
}
