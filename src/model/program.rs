//! Programs, as the files that they are made of.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Blob;

/// The language of a ready-made Linux executable.
pub const BINARY: &str = "binary";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    pub language: String,
    pub files: Tree,
    /// An executable already built from `files`, so that no compiler is needed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prebuilt: Option<Blob>,
}

impl Program {
    /// A program of one file.
    pub fn single(name: &str, language: &str, blob: Blob) -> Self {
        let files = Tree::from([(super::names::file_name(name).into(), blob.into())]);
        Self { name: name.into(), language: language.into(), files, prebuilt: None }
    }

    pub fn blobs(&self) -> impl Iterator<Item = Blob> {
        self.files.values().map(|file| file.blob).chain(self.prebuilt)
    }
}
