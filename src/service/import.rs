//! Makes a problem's revision from a package or a plain folder.

use std::sync::Arc;

use anyhow::{Context, Result};
use tracing::info;

use super::answers::Scrutiny;
use super::problems::{check_scoring, check_test_count, view};
use super::trials::Trial;
use super::{Instructor, Reporter, Service, edits};
use crate::grading::executable;
use crate::model::api::{self, Settings, Source};
use crate::model::{
    BINARY, Example, Limits, Refusal, Spec, Tree, Verdict, limits, names, refuse, text,
};
use crate::package::{self, Inference, Package, bundled};

/// The time limit while the real one is being found.
const PROVISIONAL_TIME_MS: u32 = 60_000;

impl Service {
    /// Loads those of the bundled problems `slugs` that this judge has never had.
    pub async fn load_bundled(&self, slugs: impl IntoIterator<Item = &'static str>) -> Result<()> {
        for slug in slugs {
            if self.store.problem(slug).await?.is_none() {
                let _editing = self.edit(slug).await;
                let tree = self.with_cache(|cache| bundled::tree(slug, cache)).await?;
                let loaded = self
                    .import(&self.as_owner(), slug, tree, Settings::default(), &Reporter::default())
                    .await;
                let tests = loaded.with_context(|| format!("loading {slug}"))?.test_count;
                info!(slug, tests, "loaded a bundled problem");
            }
        }
        Ok(())
    }

    pub async fn add_problem(
        &self,
        by: &Instructor,
        request: api::AddProblem,
        report: &Reporter,
    ) -> Result<api::Problem> {
        let slug = request.slug.unwrap_or_else(|| slug_of(&request.source));
        names::check_slug(&slug)?;
        let _editing = self.edit(&slug).await;
        let tree = self.unpack_problem(request.source, report).await?;
        self.import(by, &slug, tree, request.settings, report).await
    }

    async fn import(
        &self,
        by: &Instructor,
        slug: &str,
        tree: Tree,
        settings: Settings,
        report: &Reporter,
    ) -> Result<api::Problem> {
        let mut package = self.read_package(tree, report).await?;
        if package.spec.name.is_empty() {
            package.spec.name = slug.into();
        }
        // A problem that was removed starts afresh.
        let problem = self.store.problem(slug).await?.filter(|problem| !problem.retired);
        let availability = problem.as_ref().map(|old| old.availability).unwrap_or_default();
        let availability = edits::reschedule(availability, &settings, report)?;
        self.apply(settings, &mut package.spec).await?;
        let old = match problem {
            Some(problem) => self.store.spec(problem.id, problem.revision).await?,
            None => Arc::default(),
        };
        let kept = edits::keep(&old, &mut package, report);
        let (mut spec, _) = self.complete(package, true, report).await?;
        let packaged = spec.clone();
        for test in
            self.settle(&spec, kept, Scrutiny { validate: true, ..Scrutiny::NONE }, report).await?
        {
            spec.put_test(test);
        }
        check_scoring(&packaged, &spec).context("keeping the tests that instructors added")?;
        report.notes(Vec::from_iter(edits::dropped_tests(&old, &spec)));
        self.try_visualizer(&mut spec, report).await?;
        let deed = by.did("problem add", slug, text::count(spec.tests.len(), "test"));
        let saved =
            self.store.save_problem(&self.cache, slug, Some(&spec), availability, &deed).await?;
        Ok(view(saved, &spec))
    }

    pub(super) async fn unpack_problem(&self, source: Source, report: &Reporter) -> Result<Tree> {
        self.check_sent(source.uploads().to_vec()).await?;
        match self
            .with_notes(report, move |cache, notes| package::unpack(&source, cache, notes))
            .await?
        {
            Some(tree) => Ok(tree),
            None => refuse!(
                "a problem is a folder or a zip; to add one input to a problem, use `judge test add`"
            ),
        }
    }

    /// Reads a package, and finds the language of each of its programs.
    pub(super) async fn read_package(&self, tree: Tree, report: &Reporter) -> Result<Package> {
        let languages = self.languages.clone();
        self.with_notes(report, move |cache, notes| {
            let mut package = package::read(&tree, cache, notes)?;
            check_test_count(package.drafts.len())?;
            for program in package.spec.programs_mut() {
                // Whatever needs a program of no known language says so, or does without it.
                match languages.identify(program, cache) {
                    Err(fault) if !fault.is::<Refusal>() => return Err(fault),
                    _ => {}
                }
            }
            // Old packages have Windows executables lying beside their sources.
            let foreign = package.spec.examples.extract_if(.., |Example { program, .. }| {
                let is_refused =
                    |file| executable::check(file).is_err_and(|why| why.is::<Refusal>());
                program.language == BINARY
                    && program.blobs().any(|blob| cache.open(blob).is_ok_and(is_refused))
            });
            let foreign = text::some_of(foreign.map(|example| example.program.name));
            if !foreign.is_empty() {
                notes.push(format!("skipped {foreign}: not a program that can run here"));
            }
            Ok(package)
        })
        .await
    }

    /// Gives a package its tests and its time limit. Also returns the examples that were run for
    /// that.
    pub(super) async fn complete(
        &self,
        package: Package,
        validate: bool,
        report: &Reporter,
    ) -> Result<(Spec, Vec<Trial>)> {
        let Package { mut spec, drafts, inference, names_reference } = package;
        let inference = inference.filter(|_| !spec.edits.time_limit);
        if inference.is_some() {
            spec.limits.time_ms = PROVISIONAL_TIME_MS;
        }
        let check_given = names_reference || spec.edits.reference;
        let scrutiny = Scrutiny { validate, check_given, ..Scrutiny::NONE };
        spec.tests = self.settle(&spec, drafts, scrutiny, report).await?;
        let Some(inference) = inference else { return Ok((spec, Vec::new())) };
        let bounding = spec.examples.iter().filter(|example| example.expected.bounds_time_limit);
        let mut programs: Vec<_> = bounding.map(|example| &example.program).collect();
        let missing = self.missing_for(programs.clone()).await?;
        programs.retain(|program| missing.obstacle(program).is_none());
        let mut trials: Vec<_> =
            programs.into_iter().map(|program| Trial::new(program.clone(), false)).collect();
        let referee = self.referee(Arc::new(spec.clone())).await?;
        self.try_all(&referee, &mut trials, report).await?;
        let is_rejected = |trial: &&Trial| {
            trial.judgement.as_ref().is_some_and(|judged| judged.verdict != Verdict::Ac)
        };
        let reference = trials.iter().find(|trial| spec.reference.as_ref() == Some(&trial.program));
        if let Some(judged) =
            reference.filter(is_rejected).and_then(|trial| trial.judgement.as_ref())
        {
            report
                .note(format!("the reference itself gets {}: {}", judged.verdict, judged.message));
        }
        spec.limits.time_ms = infer(inference, spec.limits, &trials, report)?;
        Ok((spec, trials))
    }
}

fn infer(
    inference: Inference,
    provisional: Limits,
    trials: &[Trial],
    report: &Reporter,
) -> Result<u32> {
    let runs = trials
        .iter()
        .flat_map(|trial| trial.runs.values().map(move |run| (&trial.program.name, run)));
    let finished = runs.filter(|(_, run)| !matches!(run.verdict, Verdict::Tle | Verdict::Je));
    // A language's time factor shows in the limit that its run had.
    let times =
        finished.map(|(name, run)| (name, run.cpu() * provisional.time_ms / run.limits.time_ms));
    let Some((name, slowest)) = times.max_by_key(|&(name, time)| (time, name)) else {
        refuse!(
            "the package states no time limit, and has no accepted solution that runs here to find one from; give --time-limit"
        )
    };
    let steps =
        (slowest.as_secs_f64() * inference.multiplier / inference.resolution).ceil().max(1.0);
    let seconds = steps * inference.resolution;
    report.note(format!(
        "the time limit is inferred as {} s: {name} takes {}, and the package asks for {} times that",
        (seconds * 1000.0).round() / 1000.0,
        text::duration(slowest),
        inference.multiplier,
    ));
    Ok(limits::time_ms(seconds)?)
}

fn slug_of(source: &Source) -> String {
    let name = match source {
        Source::Folder { path, .. } => names::file_name(path),
        Source::File(upload) => names::split_extension(names::file_name(&upload.path)).0,
    };
    Some(names::slugify(name)).filter(|slug| !slug.is_empty()).unwrap_or_else(|| name.into())
}
