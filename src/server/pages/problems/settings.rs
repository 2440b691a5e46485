//! A problem's limits and deadlines.

use askama::Template;
use axum::response::Response;

use crate::api::{Feedback, Problem, Settings};
use crate::model::{self, refuse, time};
use crate::server::error::Result;
use crate::server::extract::Path;
use crate::server::pages::confirm::{self, Question};
use crate::server::pages::form::Form;
use crate::server::pages::visit::{PageContext, Visit};
use crate::service::Instructor;

#[derive(Template)]
#[template(path = "settings.html")]
struct Shown<'a> {
    page: &'a PageContext,
    problem: Problem,
    stale: usize,
}

pub async fn show(
    Visit { service, by, mut page, .. }: Visit<Instructor>,
    Path(slug): Path<String>,
) -> Result<Response> {
    page.path = format!("/problems/{slug}/settings");
    let problem = service.problem(&by, &slug).await?;
    let stale = service.staleness(&by, &slug).await?.stale_count;
    page.show(Shown { page: &page, problem, stale })
}

pub async fn save(
    mut visit: Visit<Instructor>,
    Path(slug): Path<String>,
    form: Form,
) -> Result<Response> {
    let old = visit.service.problem(&visit.by, &slug).await?;
    let mut saved = set(&visit, &old, &form, true).await;
    if saved.is_ok() {
        let question = Question {
            title: format!("Save the settings of {}?", old.name),
            consequences: visit.take_notes(),
            button: "Save",
            back: visit.page.path.clone(),
        };
        if question.is_open(&form) {
            return confirm::ask(&visit.page, question, form);
        }
        saved = set(&visit, &old, &form, false).await;
    }
    visit.page.done = visit.outcome(saved, form).map(|_| "Saved.".into());
    show(visit, Path(slug)).await
}

async fn set(
    Visit { service, by, report, .. }: &Visit<Instructor>,
    old: &Problem,
    form: &Form,
    dry_run: bool,
) -> model::Result<Problem> {
    service.set_problem(by, &old.slug, changes(old, form)?, dry_run, report).await
}

/// Changes with all that the form shows, so that a page left open cannot undo a later change.
fn fingerprint(problem: &Problem) -> String {
    let Problem { revision, visible, opens_at, due_at, feedback, reveal, .. } = problem;
    format!("{revision} {visible} {opens_at:?} {due_at:?} {} {reveal}", feedback.name())
}

/// Only what differs is set, since what an instructor has set outlasts a new package.
fn changes(old: &Problem, form: &Form) -> model::Result<Settings> {
    if form.value("seen")?.is_some_and(|seen: String| seen != fingerprint(old)) {
        refuse!(Conflict: "the problem was changed after you opened this page; open its settings again");
    }
    let student_stress = form.is_ticked("student_stress");
    // A browser leaves out zero seconds, and that alone must not move 23:59:00 to the minute's end.
    let is_due_edited = form.time("due", time::opens)? != old.due_at;
    Ok(Settings {
        time_limit_ms: time_limit_ms(form)?
            .filter(|new| new.round() != f64::from(old.time_limit_ms)),
        memory_limit_mib: form
            .value("memory_limit")?
            .filter(|&new| new != i64::from(old.memory_limit_mib)),
        student_stress: (student_stress != old.student_stress).then_some(student_stress),
        visible: Some(form.is_ticked("visible")),
        feedback: form.value("feedback")?,
        reveal: Some(form.is_ticked("reveal")),
        opens_at: Some(form.time("opens", time::opens)?),
        due_at: is_due_edited.then_some(form.time("due", time::due)?),
        ..Settings::default()
    })
}

pub fn time_limit_ms(form: &Form) -> model::Result<Option<f64>> {
    Ok(form.value("time_limit")?.map(|seconds: f64| seconds * 1000.0))
}
