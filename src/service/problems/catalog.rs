//! Listing, changing and retiring problems.

use std::sync::Arc;

use super::{differences, edits, samples};
use crate::api::{self, Settings};
use crate::blobs::Cache;
use crate::grading::flaw_in_scoring;
use crate::model::limits::MAX_TESTS;
use crate::model::{AnswerSource, Result, Spec, names, refuse, text};
use crate::package::statements;
use crate::service::{Caller, Instructor, Reporter, Service};
use crate::store::{ProblemRow, Store};

impl Service {
    pub async fn problems(&self, caller: &Caller) -> Result<Vec<api::Problem>> {
        let mut views = Vec::new();
        for problem in
            self.store.problems().await?.into_iter().filter(|problem| caller.can_see(problem))
        {
            let spec = self.store.spec(problem.id, problem.revision).await?;
            views.push(self.view_for(caller, problem, &spec).await?);
        }
        Ok(views)
    }

    /// A problem with its statements and samples.
    pub async fn problem(&self, caller: &Caller, slug: &str) -> Result<api::Problem> {
        let (problem, spec) = self.open_problem(caller, slug).await?;
        let view = self.view_for(caller, problem, &spec).await?;
        let content = self.with_cache(move |cache| content(&spec, cache)).await?;
        Ok(api::Problem { content: Some(content), ..view })
    }

    /// A student is shown their own deadline.
    async fn view_for(
        &self,
        caller: &Caller,
        mut problem: ProblemRow,
        spec: &Spec,
    ) -> Result<api::Problem> {
        if !caller.is_staff() && problem.availability.due_at.is_some() {
            let extension = self.store.extension(problem.id, caller.id).await?;
            problem.availability.due_at = problem.schedule().extended_to(extension).due_at;
        }
        Ok(view(problem, spec))
    }

    pub async fn set_problem(
        &self,
        by: &Instructor,
        slug: &str,
        settings: Settings,
        dry_run: bool,
        report: &Reporter,
    ) -> Result<api::Problem> {
        let _editing = self.edit(slug).await;
        let (problem, old) = self.current(slug).await?;
        let availability = edits::reschedule(&problem, &settings, report)?;
        let mut spec = Spec::clone(&old);
        self.apply(settings, &mut spec).await?;
        check_scoring(&old, &spec)?;
        let mut changed_answers = Vec::new();
        if spec.authoring.reference != old.authoring.reference {
            changed_answers = self.remake_answers(&mut spec, report).await?;
            let given = spec.tests.iter().filter(|test| test.answer_source == AnswerSource::Given);
            self.try_reference(&spec, given.cloned().collect(), report).await?;
        } else if spec.rules.limits.time_ms < old.rules.limits.time_ms
            || spec.rules.limits.memory_mib < old.rules.limits.memory_mib
        {
            self.try_reference(&spec, spec.tests.clone(), report).await?;
        }
        let before = view(problem.clone(), &old);
        let mut after = ProblemRow { availability, ..problem };
        if !dry_run && (spec != *old || availability != problem.availability) {
            let mut changes = crate::service::changes(&before, &view(after.clone(), &spec))?;
            if let Some(reference) = spec
                .authoring
                .reference
                .as_ref()
                .filter(|_| spec.authoring.reference != old.authoring.reference)
            {
                changes += &format!(
                    "{}reference to {}",
                    if changes.is_empty() { "" } else { ", " },
                    reference.name
                );
            }
            let revised = (spec != *old).then_some(&spec);
            let log_entry = by.log_entry("problem set", slug, changes);
            after = self
                .store
                .save_problem(&self.cache, slug, revised, availability, &log_entry)
                .await?;
        }
        let changes = differences::between(Some(&old), &spec);
        Ok(api::Problem { changed_answers, changes, ..view(after, &spec) })
    }

    /// Takes a problem out of use. Its submissions and revisions stay.
    pub async fn retire_problem(
        &self,
        by: &Instructor,
        slug: &str,
        dry_run: bool,
    ) -> Result<api::Problem> {
        let _editing = self.edit(slug).await;
        let (problem, spec) = self.current(slug).await?;
        if !dry_run {
            self.store
                .retire_problem(problem.id, &by.log_entry("problem remove", slug, ""))
                .await?;
        }
        Ok(view(problem, &spec))
    }

    /// Waits for any other change to a problem to end. While the result is held, no other begins,
    /// and the files that this one uses stay in the cache.
    pub(in crate::service) async fn edit(&self, slug: &str) -> impl Send + use<> {
        let editor = {
            let mut editors = self.editors.lock();
            editors.retain(|_, editor| Arc::strong_count(editor) > 1);
            editors.entry(slug.into()).or_default().clone()
        };
        (self.cache.lease(), editor.lock_owned().await)
    }

    /// A problem that is in use, and its latest revision.
    pub(in crate::service) async fn current(&self, slug: &str) -> Result<(ProblemRow, Arc<Spec>)> {
        let problem = problem_in_use(&self.store, slug).await?;
        let spec = self.store.spec(problem.id, problem.revision).await?;
        Ok((problem, spec))
    }

    /// A problem, even a retired one.
    pub(in crate::service) async fn find_problem(&self, slug: &str) -> Result<ProblemRow> {
        find_problem(&self.store, slug).await
    }

    /// Reads files on a thread that may block, and passes on whatever was noted.
    pub(in crate::service) async fn with_notes<T: Send + 'static>(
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

/// A problem, even a retired one.
pub async fn find_problem(store: &Store, slug: &str) -> Result<ProblemRow> {
    if let Some(problem) = store.problem(slug).await? {
        return Ok(problem);
    }
    let all = store.problems().await?;
    let known = all.iter().filter(|problem| !problem.retired).map(|problem| &*problem.slug);
    let hint = names::did_you_mean(slug, known, "check the list of problems");
    refuse!(NotFound(ListProblems): "there is no problem `{}`; {hint}", text::cut(slug, 100))
}

pub async fn problem_in_use(store: &Store, slug: &str) -> Result<ProblemRow> {
    let problem = find_problem(store, slug).await?;
    if problem.retired {
        refuse!(NotFound(AddProblem): "the problem {slug} was removed; adding it again brings it back");
    }
    Ok(problem)
}

/// Refuses an instructor's change after which the scored groups no longer add up.
pub(in crate::service) fn check_scoring(old: &Spec, new: &Spec) -> Result<()> {
    if let Some(flaw) = flaw_in_scoring(new).filter(|_| flaw_in_scoring(old).is_none()) {
        refuse!(
            "the scored groups would no longer work ({flaw}); change the groups in the package, and add it again"
        );
    }
    Ok(())
}

pub(in crate::service) fn check_test_count(count: usize) -> Result<()> {
    if count > MAX_TESTS {
        refuse!(TooLarge: "a problem has at most {MAX_TESTS} tests; put several cases in one input");
    }
    Ok(())
}

pub(in crate::service) fn view(problem: ProblemRow, spec: &Spec) -> api::Problem {
    api::Problem {
        slug: problem.slug,
        name: spec.presentation.name.clone(),
        revision: problem.revision,
        time_limit_ms: spec.rules.limits.time_ms,
        memory_limit_mib: spec.rules.limits.memory_mib,
        test_count: spec.tests.len(),
        scoring: spec.rules.scoring_in_effect(),
        visible: problem.availability.visible,
        opens_at: problem.availability.opens_at,
        due_at: problem.availability.due_at,
        feedback: problem.availability.feedback,
        reveal: problem.availability.reveal,
        input_file: spec.rules.io_files.as_ref().map(|files| files.input.clone()),
        output_file: spec.rules.io_files.as_ref().map(|files| files.output.clone()),
        changed_answers: Vec::new(),
        changes: Vec::new(),
        student_stress: spec.authoring.students_may_stress(),
        visualized: spec.authoring.visualizer.is_some(),
        content: None,
    }
}

fn content(spec: &Spec, cache: &Cache) -> Result<api::ProblemContent> {
    let statements = spec.presentation.statements.iter().map(|statement| {
        Ok(api::Statement {
            language: statement.language.clone(),
            format: statement.format.clone(),
            text: statements::public_text(spec, statement, cache)?,
        })
    });
    Ok(api::ProblemContent {
        statements: statements.collect::<Result<_>>()?,
        samples: samples::samples(spec, cache)?,
        interactions: samples::interactions(spec, cache)?,
    })
}
