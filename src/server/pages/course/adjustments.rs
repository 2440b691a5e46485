//! The forms that extend one student's deadline or override their score.

use axum::response::Response;

use super::users;
use crate::api::{Extend, SetOverride};
use crate::model::{Error, Score, refuse, time};
use crate::server::error::Result;
use crate::server::extract::Path;
use crate::server::pages::confirm::{self, Question};
use crate::server::pages::form::Form;
use crate::server::pages::visit::Visit;
use crate::service::{Instructor, Staff};

pub async fn extend(
    mut visit: Visit<Staff>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Response> {
    let Visit { service, by, .. } = &visit;
    let slug = form.text("problem");
    let previewed = async {
        let request = Extend { due_at: form.time("due", time::due)? };
        let preview = service.coursework().extend(by, slug, &name, request, true).await?;
        if let Some(why) = preview.why_it_extends_nothing(request) {
            refuse!("{why}; choose a later time, or leave it empty to take an extension back");
        }
        Ok::<_, Error>((request, replacing("extension", &name, preview.warnings())))
    };
    let extended = match previewed.await {
        Ok((_, question)) if question.is_open(&form) => {
            return confirm::ask(&visit.page, question, form);
        }
        Ok((request, _)) => service.coursework().extend(by, slug, &name, request, false).await,
        Err(refusal) => Err(refusal),
    };
    visit.page.done = visit.outcome(extended, form).map(|extension| extension.in_words());
    users::render(&visit.service, &visit.by, visit.page, &name).await
}

pub async fn override_score(
    mut visit: Visit<Instructor>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Response> {
    let Visit { service, by, .. } = &visit;
    let slug = form.text("problem");
    let previewed = async {
        let score = form.value("score")?.map(Score);
        let request = SetOverride { score, reason: form.text("reason").into() };
        let preview =
            service.coursework().override_score(by, slug, &name, request.clone(), true).await?;
        Ok::<_, Error>((request, replacing("score", &name, Vec::from_iter(preview.replacement()))))
    };
    let set = match previewed.await {
        Ok((_, question)) if question.is_open(&form) => {
            return confirm::ask(&visit.page, question, form);
        }
        Ok((request, _)) => {
            service.coursework().override_score(by, slug, &name, request, false).await
        }
        Err(refusal) => Err(refusal),
    };
    visit.page.done = visit.outcome(set, form).map(|set| set.in_words());
    users::render(&visit.service, &visit.by, visit.page, &name).await
}

fn replacing(what: &str, name: &str, consequences: Vec<String>) -> Question {
    Question {
        title: format!("Replace the {what} of {name}?"),
        consequences,
        button: "Replace",
        back: format!("/users/{name}"),
    }
}
