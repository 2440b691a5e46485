//! Adding a problem from a zip, or a new revision of one.

use std::collections::HashMap;

use askama::Template;
use axum::response::Response;

use super::{effects, settings};
use crate::api::{AddProblem, Problem, Settings, Source};
use crate::model::{self, refuse};
use crate::server::error::Result;
use crate::server::extract::Path;
use crate::server::pages::confirm::Question;
use crate::server::pages::form::Form;
use crate::server::pages::visit::{PageContext, Visit};
use crate::service::{Effect, Instructor};

#[derive(Template)]
#[template(path = "upload.html")]
struct Uploader<'a> {
    page: &'a PageContext,
}

/// Asks whether to replace a problem, and offers to add the upload under another name instead.
#[derive(Template)]
#[template(path = "upload_again.html")]
struct SlugInUse<'a> {
    page: &'a PageContext,
    question: Question,
    fields: HashMap<String, String>,
}

pub async fn offer(Visit { page, .. }: Visit<Instructor>) -> Result<Response> {
    page.show(Uploader { page: &page })
}

pub async fn receive(mut visit: Visit<Instructor>, mut form: Form) -> Result<Response> {
    let added = add(&visit, &mut form).await;
    if let Ok((Problem { slug, .. }, effect)) = &added
        && !effect.is_done
    {
        let title = format!("There is already a problem named {slug}. Replace it?");
        let question = effects::question(effect, &mut form, title, "Replace", "/upload".into());
        visit.page.notes = visit.take_notes();
        let page = &visit.page;
        return page.show(SlugInUse { page, question, fields: form.into_fields() });
    }
    let Some((Problem { slug, revision, .. }, effect)) = visit.outcome(added, form) else {
        return offer(visit).await;
    };
    visit.page.done = Some(match effect.base {
        0 => format!("Added {slug}, as revision {revision}."),
        _ => format!("{slug} is at revision {revision}. {}", effects::summary(&effect)),
    });
    settings::show(visit, Path(slug)).await
}

async fn add(
    Visit { service, by, report, .. }: &Visit<Instructor>,
    form: &mut Form,
) -> model::Result<(Problem, Effect)> {
    let mut files = form.uploads(service, by).await?;
    let mut file = |field| files.remove(field).and_then(|mut files| files.pop());
    let Some(package) = file("package") else { refuse!("choose a zip of the problem") };
    let settings = Settings {
        reference: file("reference"),
        time_limit_ms: settings::time_limit_ms(form)?,
        visible: form.is_ticked("hidden").then_some(false),
        ..Settings::default()
    };
    let request = AddProblem { source: Source::File(package), slug: form.value("slug")?, settings };
    service.add_problem(by, request, effects::consent(form)?, report).await
}
