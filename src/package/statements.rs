//! Finds a problem's statements.

use anyhow::Result;

use super::files::Files;
use crate::grading::Cache;
use crate::model::{Statement, Tree, encoding, names, text};

pub const FOLDERS: [&str; 2] = ["statement", "problem_statement"];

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

/// The images and attachments of a plain folder, at the paths that a package would have them.
pub(super) fn take_extras(files: &mut Files) -> Tree {
    let is_extra =
        |path: &String, _: &mut _| names::is_image(path) || path.starts_with("attachments/");
    let extras = files.rest.extract_if(.., is_extra).map(|(path, file)| {
        let (top, _) = path.split_once('/').unwrap_or_default();
        let is_placed = top == "attachments" || FOLDERS.contains(&top);
        (if is_placed { path } else { format!("{}/{path}", FOLDERS[0]) }, file)
    });
    extras.collect()
}

/// A legacy package is named by its LaTeX statement. Empty if there is no plain name there.
pub(super) fn title(statements: &[Statement], cache: &Cache) -> Result<String> {
    let latex = statements.iter().filter(|statement| statement.format == "tex");
    let Some(statement) = latex.min_by_key(|statement| statement.language != "en") else {
        return Ok(String::new());
    };
    let start = encoding::decode(&cache.head(statement.blob, 4096)?).text;
    let name = start.split_once("\\problemname{").and_then(|(_, rest)| rest.split_once('}'));
    let plain = name.map(|(name, _)| name.trim()).filter(|name| !name.contains(['\\', '$', '{']));
    Ok(text::cut(plain.unwrap_or_default(), 200))
}
