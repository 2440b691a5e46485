//! What people read of a problem. No verdict depends on it.

use serde::{Deserialize, Serialize};

use crate::model::{Blob, Tree};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presentation {
    pub name: String,
    pub statements: Vec<Statement>,
    /// The files of the package that nothing above holds: its manifest, pictures and so on.
    pub other_files: Tree,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Statement {
    pub language: String,
    /// The file's extension: `md`, `tex`, `pdf`...
    pub format: String,
    pub blob: Blob,
}

impl Presentation {
    pub(super) fn blobs(&self) -> impl Iterator<Item = Blob> {
        let Self { statements, other_files, name: _ } = self;
        let statements = statements.iter().map(|statement| statement.blob);
        statements.chain(other_files.values().map(|file| file.blob))
    }
}
