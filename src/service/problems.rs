//! Listing, adding, changing and retiring problems.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use tracing::info;

use super::answers::Scrutiny;
use super::{Reporter, Service};
use crate::grading::{Cache, executable};
use crate::model::api::{self, Settings, Source};
use crate::model::limits::{self, MAX_TESTS, MIB};
use crate::model::{AnswerSource, BINARY, Program, Spec, Tree, names, refuse, text};
use crate::package::{self, Package, bundled};
use crate::store::{Availability, ProblemRow};

/// How much of each sample is shown with a statement, in characters.
const SAMPLE_SHOWN: usize = 4000;

impl Service {
    /// Loads those of the bundled problems `slugs` that this judge has never had.
    pub async fn load_bundled(&self, slugs: impl IntoIterator<Item = &'static str>) -> Result<()> {
        for slug in slugs {
            if self.store.problem(slug).await?.is_none() {
                let _editing = self.edit(slug).await;
                let tree = self.with_cache(|cache| bundled::tree(slug, cache)).await?;
                let (settings, report) = (Settings::default(), Reporter::default());
                let loaded = self.import(slug, tree, settings, &report).await;
                let tests = loaded.with_context(|| format!("loading {slug}"))?.test_count;
                info!(slug, tests, "loaded a bundled problem");
            }
        }
        Ok(())
    }

    pub async fn problems(&self) -> Result<Vec<api::Problem>> {
        let mut views = Vec::new();
        for problem in self.store.problems().await?.into_iter().filter(|problem| !problem.retired) {
            let spec = self.store.spec(problem.id, problem.revision).await?;
            views.push(view(problem, &spec));
        }
        Ok(views)
    }

    /// A problem with its statements and samples.
    pub async fn problem(&self, slug: &str) -> Result<api::Problem> {
        let (problem, spec) = self.current(slug).await?;
        let view = view(problem, &spec);
        let content = self.with_cache(move |cache| content(&spec, cache)).await?;
        Ok(api::Problem { content: Some(content), ..view })
    }

    pub async fn add_problem(
        &self,
        request: api::AddProblem,
        report: &Reporter,
    ) -> Result<api::Problem> {
        let slug = request.slug.unwrap_or_else(|| slug_of(&request.source));
        names::check_slug(&slug)?;
        let _editing = self.edit(&slug).await;
        let uploads = request.source.uploads().iter().chain(&request.settings.reference);
        self.check_sent(uploads.cloned().collect()).await?;
        let unpacked = self
            .with_notes(report, move |cache, notes| package::unpack(&request.source, cache, notes));
        let Some(tree) = unpacked.await? else {
            refuse!(
                "a problem is a folder or a zip; to add one input to a problem, use `judge test add`"
            )
        };
        self.import(&slug, tree, request.settings, report).await
    }

    async fn import(
        &self,
        slug: &str,
        tree: Tree,
        settings: Settings,
        report: &Reporter,
    ) -> Result<api::Problem> {
        let is_plain = package::is_plain(&tree);
        let read = self.with_notes(report, move |cache, notes| package::read(&tree, cache, notes));
        let Package { mut spec, drafts, .. } = read.await?;
        check_test_count(drafts.len())?;
        if spec.name.is_empty() {
            spec.name = slug.into();
        }
        let old = self.store.problem(slug).await?;
        let previous = match old.as_ref().filter(|old| !old.retired) {
            Some(old) => Some(self.store.spec(old.id, old.revision).await?),
            None => None,
        };
        if let Some(previous) = previous.as_ref().filter(|_| is_plain) {
            (spec.limits, spec.reference) = (previous.limits, previous.reference.clone());
        }
        let mut availability = old.map(|old| old.availability).unwrap_or_default();
        self.apply(settings, &mut spec, &mut availability).await?;
        spec.tests = self.settle(&spec, drafts, Scrutiny::Import, report).await?;
        report.notes(Vec::from_iter(previous.and_then(|previous| dropped_tests(&previous, &spec))));
        Ok(view(
            self.store.save_problem(&self.cache, slug, Some(&spec), availability).await?,
            &spec,
        ))
    }

    pub async fn set_problem(
        &self,
        slug: &str,
        settings: Settings,
        report: &Reporter,
    ) -> Result<api::Problem> {
        let _editing = self.edit(slug).await;
        let (problem, old) = self.current(slug).await?;
        self.check_sent(Vec::from_iter(settings.reference.clone())).await?;
        let (mut spec, mut availability) = (Spec::clone(&old), problem.availability);
        self.apply(settings, &mut spec, &mut availability).await?;
        if spec.reference != old.reference {
            self.remake_answers(&mut spec, report).await?;
            let given = spec.tests.iter().filter(|test| test.answer_source == AnswerSource::Given);
            self.try_reference(&spec, given.cloned().collect(), report).await?;
        } else if spec.limits.time_ms < old.limits.time_ms
            || spec.limits.memory_mib < old.limits.memory_mib
        {
            self.try_reference(&spec, spec.tests.clone(), report).await?;
        }
        let changed = (spec != *old).then_some(&spec);
        Ok(view(self.store.save_problem(&self.cache, slug, changed, availability).await?, &spec))
    }

    /// Takes a problem out of use. Its submissions and revisions stay.
    pub async fn retire_problem(&self, slug: &str) -> Result<api::Problem> {
        let _editing = self.edit(slug).await;
        let (problem, spec) = self.current(slug).await?;
        self.store.retire_problem(problem.id).await?;
        Ok(view(problem, &spec))
    }

    async fn apply(
        &self,
        settings: Settings,
        spec: &mut Spec,
        availability: &mut Availability,
    ) -> Result<()> {
        if let Some(seconds) = settings.time_limit {
            spec.limits.time_ms = limits::time_ms(seconds)?;
        }
        if let Some(mib) = settings.memory_limit {
            spec.limits.memory_mib = limits::memory_mib(mib)?;
        }
        if let Some(api::Upload { path, file }) = settings.reference {
            let checked = self.with_cache(move |cache| executable::check(cache.open(file.blob)?));
            checked.await.with_context(|| path.clone())?;
            spec.reference = Some(Program::single(names::file_name(&path), BINARY, file.blob));
        }
        *availability = Availability {
            visible: settings.visible.unwrap_or(availability.visible),
            opens_at: settings.opens_at.unwrap_or(availability.opens_at),
            due_at: settings.due_at.unwrap_or(availability.due_at),
        };
        if let (Some(opens), Some(due)) = (availability.opens_at, availability.due_at)
            && due <= opens
        {
            refuse!("it would be due ({due}) before it opens ({opens}); move one of them");
        }
        Ok(())
    }

    /// Waits for any other change to a problem to end. While the result is held, no other begins,
    /// and the files that this one uses stay in the cache.
    pub(super) async fn edit(&self, slug: &str) -> impl Send + use<> {
        let editor = {
            let mut editors = self.editors.lock();
            editors.retain(|_, editor| Arc::strong_count(editor) > 1);
            editors.entry(slug.into()).or_default().clone()
        };
        (self.cache.lease(), editor.lock_owned().await)
    }

    /// A problem that is in use, and its latest revision.
    pub(super) async fn current(&self, slug: &str) -> Result<(ProblemRow, Arc<Spec>)> {
        let problem = self.find_problem(slug).await?;
        if problem.retired {
            refuse!(NotFound: "the problem {slug} was removed; `judge problem add` brings it back");
        }
        let spec = self.store.spec(problem.id, problem.revision).await?;
        Ok((problem, spec))
    }

    /// A problem, even a retired one.
    pub(super) async fn find_problem(&self, slug: &str) -> Result<ProblemRow> {
        if let Some(problem) = self.store.problem(slug).await? {
            return Ok(problem);
        }
        let all = self.store.problems().await?;
        let known = all.iter().filter(|problem| !problem.retired).map(|problem| &*problem.slug);
        let hint = names::did_you_mean(slug, known, "`judge problem list` shows them all");
        refuse!(NotFound: "there is no problem `{}`; {hint}", text::cut(slug, 100))
    }

    /// Reads files on a thread that may block, and passes on whatever was noted.
    pub(super) async fn with_notes<T: Send + 'static>(
        &self,
        report: &Reporter,
        read: impl FnOnce(&Cache, &mut Vec<String>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let report = report.clone();
        self.with_cache(move |cache| {
            let mut notes = Vec::new();
            let result = read(cache, &mut notes);
            report.notes(notes);
            result
        })
        .await
    }
}

pub(super) fn check_test_count(count: usize) -> Result<()> {
    if count > MAX_TESTS {
        refuse!(TooLarge: "a problem has at most {MAX_TESTS} tests; put several cases in one input");
    }
    Ok(())
}

/// A note on the tests of `old` that `new` has neither by name nor by input.
fn dropped_tests(old: &Spec, new: &Spec) -> Option<String> {
    let (names, inputs): (HashSet<_>, HashSet<_>) =
        new.tests.iter().map(|test| (&test.name, test.input)).unzip();
    let dropped = old
        .tests
        .iter()
        .filter(|test| !names.contains(&test.name) && !inputs.contains(&test.input));
    let dropped = text::some_of(dropped.map(|test| &test.name));
    (!dropped.is_empty()).then(|| format!("the new revision no longer has {dropped}"))
}

fn slug_of(source: &Source) -> String {
    let name = match source {
        Source::Folder { path, .. } => names::file_name(path),
        Source::File(upload) => names::split_extension(names::file_name(&upload.path)).0,
    };
    Some(names::slugify(name)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| name.into())
}

fn view(problem: ProblemRow, spec: &Spec) -> api::Problem {
    api::Problem {
        slug: problem.slug,
        name: spec.name.clone(),
        revision: problem.revision,
        time_limit_ms: spec.limits.time_ms,
        memory_limit_mib: spec.limits.memory_mib,
        test_count: spec.tests.len(),
        scoring: "pass-fail".into(),
        visible: problem.availability.visible,
        opens_at: problem.availability.opens_at,
        due_at: problem.availability.due_at,
        input_file: spec.io_files.as_ref().map(|files| files.input.clone()),
        output_file: spec.io_files.as_ref().map(|files| files.output.clone()),
        content: None,
    }
}

fn content(spec: &Spec, cache: &Cache) -> Result<api::ProblemContent> {
    let statements = spec.statements.iter().map(|statement| {
        let bytes = (statement.format != "pdf").then(|| cache.head(statement.blob, MIB));
        Ok(api::Statement {
            language: statement.language.clone(),
            format: statement.format.clone(),
            text: bytes.transpose()?.as_deref().map(text::decode),
        })
    });
    let samples = spec.tests.iter().filter(|test| test.is_sample()).map(|test| {
        Ok(api::Sample {
            name: test.name.clone(),
            input: cache.preview(test.input, SAMPLE_SHOWN)?,
            answer: cache.preview(test.answer, SAMPLE_SHOWN)?,
        })
    });
    Ok(api::ProblemContent {
        statements: statements.collect::<Result<_>>()?,
        samples: samples.collect::<Result<_>>()?,
    })
}
