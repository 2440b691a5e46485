//! Finds a problem's statements.

use super::files::Files;
use crate::model::{Statement, names};

pub(super) const FOLDERS: [&str; 2] = ["statement", "problem_statement"];

/// Takes each `problem[.LANGUAGE].FORMAT` or `statement[.LANGUAGE].FORMAT`, from either folder or
/// from the top.
pub(super) fn read(files: &mut Files) -> Vec<Statement> {
    let mut statements: Vec<Statement> = Vec::new();
    for path in [FOLDERS[0], FOLDERS[1], ""].map(|folder| files.children(folder)).concat() {
        let (stem, format) = names::split_extension(names::file_name(&path));
        let (stem, language) = stem.split_once('.').unwrap_or((stem, "en"));
        let format = format.to_ascii_lowercase();
        let is_statement = ["problem", "statement"].contains(&&*stem.to_ascii_lowercase())
            && ["md", "tex", "pdf", "html", "txt"].contains(&&*format)
            && (2..=12).contains(&language.len())
            && language.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if is_statement
            && !statements.iter().any(|known| known.language == language && known.format == format)
            && let Some(file) = files.take(&path)
        {
            statements.push(Statement { language: language.into(), format, blob: file.blob });
        }
    }
    statements
}
