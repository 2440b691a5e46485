//! What a problem's page offers besides its text: files, and the languages to answer in.

use std::collections::BTreeMap;
use std::fs::File;

use anyhow::Result;

use super::remote::check_gradable;
use super::{Caller, Service};
use crate::grading::Cache;
use crate::model::limits::MIB;
use crate::model::{Blob, Spec, encoding, names, refuse, text};
use crate::package::STATEMENT_FOLDERS;

/// A language that a problem can be answered in here.
pub struct Offer {
    pub code: String,
    pub name: String,
    pub extension: String,
    /// With the language's time factor.
    pub time_limit_ms: u32,
}

impl Service {
    /// The paths of a problem's public files. Those of images are relative to its statements.
    pub async fn handouts(&self, caller: &Caller, slug: &str) -> Result<Vec<String>> {
        Ok(self.public_files(caller, slug).await?.into_keys().collect())
    }

    pub async fn handout(&self, caller: &Caller, slug: &str, path: &str) -> Result<File> {
        match self.public_files(caller, slug).await?.get(path) {
            Some(&blob) => self.download(blob).await,
            None => refuse!(NotFound: "{slug} has no public file `{}`", text::cut(path, 200)),
        }
    }

    pub async fn offers(&self, caller: &Caller, slug: &str) -> Result<Vec<Offer>> {
        let (_, spec) = self.open_problem(caller, slug).await?;
        let (languages, desk) = (self.languages.clone(), self.desk.clone());
        self.with_cache(move |_| {
            let usable = languages.defined().filter(|(code, _)| {
                spec.takes_language(code)
                    && check_gradable(code, &languages, desk.as_deref()).is_ok()
            });
            let offers = usable.map(|(code, language)| Offer {
                code: code.into(),
                name: language.name.clone(),
                extension: language.extensions.first().cloned().unwrap_or_default(),
                time_limit_ms: language.scale(spec.limits).time_ms,
            });
            Ok(offers.collect())
        })
        .await
    }

    async fn public_files(&self, caller: &Caller, slug: &str) -> Result<BTreeMap<String, Blob>> {
        let (_, spec) = self.open_problem(caller, slug).await?;
        self.with_cache(move |cache| public_files(&spec, cache)).await
    }
}

/// The solution and its figures often lie beside a statement, so an image is public only if a
/// statement names it.
fn public_files(spec: &Spec, cache: &Cache) -> Result<BTreeMap<String, Blob>> {
    let (mut files, mut prose) = (BTreeMap::new(), String::new());
    for statement in &spec.statements {
        if statement.format == "pdf" {
            files.insert(format!("problem.{}.pdf", statement.language), statement.blob);
        } else {
            let source =
                encoding::decode(&cache.head(statement.blob, MIB)?).text.replace("%20", " ");
            let is_comment =
                |line: &&str| statement.format == "tex" && line.trim_start().starts_with('%');
            prose.extend(
                source.lines().filter(|line| !is_comment(line)).flat_map(|line| [line, "\n"]),
            );
        }
    }
    for (path, file) in &spec.other_files {
        match path.split_once('/') {
            Some(("attachments", _)) => drop(files.insert(path.clone(), file.blob)),
            Some(("data", path)) if path.starts_with("sample/") && path.ends_with(".download") => {
                files.insert(
                    format!("attachments/{}", path.trim_end_matches(".download")),
                    file.blob,
                );
            }
            Some((top, path)) if STATEMENT_FOLDERS.contains(&top) && is_figure(path, &prose) => {
                files.insert(path.into(), file.blob);
            }
            _ => {}
        }
    }
    Ok(files)
}

/// LaTeX may name a figure without its extension.
fn is_figure(path: &str, prose: &str) -> bool {
    let (stem, extension) = names::split_extension(path);
    let is_linked = prose.match_indices(path).any(|(at, _)| {
        prose[..at].trim_end_matches("./").ends_with(['{', '(', '"', '\'', '<', '=', ' '])
            && prose[at + path.len()..].starts_with(['}', ')', '"', '\'', '>', ' ', '\n'])
    });
    let is_included = || {
        prose.lines().filter(|line| line.contains(stem)).any(|line| {
            let argument =
                |command| line.split_once(command).map(|(_, rest)| rest.replace("{./", "{"));
            let rest = argument("\\includegraphics").or_else(|| argument("\\illustration"));
            rest.is_some_and(|rest| rest.contains(&format!("{{{stem}}}")))
        })
    };
    (names::is_image(path) || extension == "pdf") && (is_linked || is_included())
}
