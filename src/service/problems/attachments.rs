//! What a problem's page offers besides its text: files, and the languages to answer in.

use std::collections::BTreeMap;
use std::fs::File;

use crate::blobs::Cache;
use crate::model::{Blob, Result, Spec, refuse, text};
use crate::package::statements;
use crate::service::submissions::remote::check_gradable;
use crate::service::{Caller, Service};
use crate::statement::files_named;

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
    pub async fn attachments(&self, caller: &Caller, slug: &str) -> Result<Vec<String>> {
        Ok(self.public_files(caller, slug).await?.into_keys().collect())
    }

    pub async fn attachment(&self, caller: &Caller, slug: &str, path: &str) -> Result<File> {
        match self.public_files(caller, slug).await?.get(path) {
            Some(&blob) => self.download(blob).await,
            None => refuse!(NotFound: "{slug} has no public file `{}`", text::cut(path, 200)),
        }
    }

    pub async fn offers(&self, caller: &Caller, slug: &str) -> Result<Vec<Offer>> {
        let (_, spec) = self.open_problem(caller, slug).await?;
        let languages = self.languages.clone();
        let registry = self.registry.clone();
        self.with_cache(move |_| {
            let usable = languages.defined().filter(|(code, _)| {
                spec.rules.takes_language(code)
                    && check_gradable(code, &languages, registry.as_deref()).is_ok()
            });
            let offers = usable.map(|(code, language)| Offer {
                code: code.into(),
                name: language.name.clone(),
                extension: language.extensions.first().cloned().unwrap_or_default(),
                time_limit_ms: language.scale(spec.rules.limits).time_ms,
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
    let mut files = BTreeMap::new();
    let figures = statements::figures(spec);
    let paths: Vec<_> = figures.keys().cloned().collect();
    for statement in &spec.presentation.statements {
        match statements::public_text(spec, statement, cache)? {
            Some(text) => {
                let named = files_named(&statement.format, &text, &paths);
                files.extend(named.into_iter().map(|path| (path.clone(), figures[path])));
            }
            None => _ = files.insert(format!("problem.{}.pdf", statement.language), statement.blob),
        }
    }
    for (path, file) in &spec.presentation.other_files {
        let sample = path.strip_prefix("data/sample/").and_then(|it| it.strip_suffix(".download"));
        if let Some(name) = sample {
            files.insert(format!("attachments/sample/{name}"), file.blob);
        } else if path.starts_with("attachments/") {
            files.insert(path.clone(), file.blob);
        }
    }
    Ok(files)
}
