//! The forms that extend one student's deadline or override their score.

use axum::response::Response;

use super::form::Form;
use super::users;
use super::visit::Visit;
use crate::model::api::{Extend, SetOverride};
use crate::model::{Score, moment};
use crate::server::error::Result;
use crate::server::extract::Path;
use crate::service::{Instructor, Staff};

pub async fn extend(
    mut visit: Visit<Staff>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Response> {
    let Visit { service, by, .. } = &visit;
    let extended = async {
        let request = Extend { due_at: form.time("due", moment::due)? };
        service.extend(by, form.text("problem"), &name, request).await
    };
    let extended = extended.await;
    visit.page.done = visit.outcome(extended, form).map(|extension| extension.in_words());
    users::render(&visit.service, &visit.by, visit.page, &name).await
}

pub async fn override_score(
    mut visit: Visit<Instructor>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Response> {
    let Visit { service, by, .. } = &visit;
    let set = async {
        let score = form.value("score")?.map(Score);
        let request = SetOverride { score, reason: form.text("reason").into() };
        service.override_score(by, form.text("problem"), &name, request).await
    };
    let set = set.await;
    visit.page.done = visit.outcome(set, form).map(|set| set.in_words());
    users::render(&visit.service, &visit.by, visit.page, &name).await
}
