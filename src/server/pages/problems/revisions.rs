//! A problem's revisions, and going back to one of them.

use askama::Template;
use axum::response::Response;

use super::effects;
use crate::api::{Problem, Revision, RevisionQuery};
use crate::model::text;
use crate::server::error::Result;
use crate::server::extract::{Path, Query};
use crate::server::pages::confirm;
use crate::server::pages::form::Form;
use crate::server::pages::visit::{PageContext, Visit};
use crate::service::{Instructor, Service, Staff};

#[derive(Template)]
#[template(path = "revisions.html")]
struct List<'a> {
    page: &'a PageContext,
    problem: Problem,
    revisions: Vec<Revision>,
    stale: usize,
}

pub async fn list(
    Visit { service, by, page, .. }: Visit<Staff>,
    Path(slug): Path<String>,
    Query(query): Query<RevisionQuery>,
) -> Result<Response> {
    show(&service, &by, &page, &slug, query).await
}

pub async fn revert(
    mut visit: Visit<Instructor>,
    Path(slug): Path<String>,
    mut form: Form,
) -> Result<Response> {
    let Visit { service, by, report, .. } = &visit;
    let revision = form.value("revision")?.unwrap_or_default();
    let reverted = service.revert(by, &slug, revision, effects::consent(&form)?, report).await;
    if let Ok((_, effect)) = &reverted
        && !effect.is_done
    {
        let title = format!("Revert {slug} to revision {revision}?");
        let question =
            effects::question(effect, &mut form, title, "Revert", visit.page.path.clone());
        visit.page.notes = visit.take_notes();
        return confirm::ask(&visit.page, question, form);
    }
    visit.page.done = visit.outcome(reverted, form).map(|(problem, effect)| {
        let summary = effects::summary(&effect);
        format!("Revision {} equals revision {revision}. {summary}", problem.revision)
    });
    show(&visit.service, &visit.by, &visit.page, &slug, RevisionQuery::default()).await
}

async fn show(
    service: &Service,
    by: &Staff,
    page: &PageContext,
    slug: &str,
    query: RevisionQuery,
) -> Result<Response> {
    let problem = service.problem(by, slug).await?;
    let revisions = service.revisions(by, slug, query).await?;
    let stale = service.staleness(by, slug).await?.stale_count;
    page.show(List { page, problem, revisions, stale })
}
