//! Importing a class list: first a preview, then the import itself.

use askama::Template;
use axum::response::Response;

use super::users;
use crate::api::{ImportUsers, ListedUser, UserChange};
use crate::model::{self, Blob, Error, Refusal, refuse};
use crate::server::error::Result;
use crate::server::pages::confirm::Question;
use crate::server::pages::form::Form;
use crate::server::pages::visit::{PageContext, Visit};
use crate::service::Instructor;

/// The preview lists every change to a user, but only this many of the new users.
const NEW_USERS_SHOWN: usize = 1000;

#[derive(Template)]
#[template(path = "class_list.html")]
struct Preview<'a> {
    page: &'a PageContext,
    /// These three go into the page's forms, to name the list and how to read it.
    list: String,
    columns: String,
    encoding: String,
    /// The list itself, if it was pasted, so that it can be corrected.
    pasted: Option<&'a str>,
    /// The people who would be updated or added. `None` if the list was refused.
    changes: Option<Vec<ListedUser>>,
    unlisted: usize,
    question: Question,
}

pub async fn import(mut visit: Visit<Instructor>, mut form: Form) -> Result<Response> {
    let list = match receive(&visit, &mut form).await {
        Ok(list) => list,
        Err(error) => return users::with_tokens(visit, Err(error), form).await,
    };
    let request = |dry_run| {
        let given = |name| Some(form.text(name).to_owned()).filter(|text| !text.is_empty());
        ImportUsers { dry_run, columns: given("columns"), encoding: given("encoding") }
    };
    let Visit { service, by, report, .. } = &visit;
    let previewed = service.import_users(by, list, request(true), report).await;
    visit.page.notes = visit.take_notes();
    let mut changes = previewed.map_err(|error| visit.page.fail(error.into())).ok();
    if let Some(changes) = &mut changes {
        changes.retain(|listed| listed.change != UserChange::Unchanged);
        changes.sort_by_key(|listed| listed.change == UserChange::New);
    }

    let question = Question {
        title: "Preview of the class list".into(),
        consequences: changes.iter().flatten().map(|listed| format!("{listed:?}")).collect(),
        button: "Import",
        back: "/users".into(),
    };
    if !question.consequences.is_empty() && !question.is_open(&form) {
        let Visit { service, by, report, .. } = &visit;
        let imported = service.import_users(by, list, request(false), report).await;
        let imported = imported.map(|all| all.into_iter().map(|listed| listed.user).collect());
        visit.page.done = imported.is_ok().then(|| "Imported the class list.".into());
        return users::with_tokens(visit, imported, form).await;
    }

    let updates = changes.iter().flatten().filter(|it| it.change == UserChange::Updated).count();
    let shown = updates + NEW_USERS_SHOWN;
    (visit.page.path, visit.page.answers_a_form) = ("/users".into(), true);
    visit.page.show(Preview {
        page: &visit.page,
        list: serde_json::to_string(&list).map_err(Error::from)?,
        columns: form.text("columns").into(),
        encoding: form.text("encoding").into(),
        pasted: form.verbatim("list"),
        changes: changes.map(|changes| changes.into_iter().take(shown).collect()),
        unlisted: question.consequences.len().saturating_sub(shown),
        question,
    })
}

/// The list comes as a file, as pasted text, or from a preview that names one sent earlier.
async fn receive(visit: &Visit<Instructor>, form: &mut Form) -> model::Result<Blob> {
    let Visit { service, by, .. } = visit;
    match (form.next_file().await?, form.pasted("list")) {
        (Some(file), _) => service.receive_class_list(by, file.body).await,
        (None, Some(pasted)) => service.receive_class_list(by, pasted).await,
        (None, None) if form.text("sent").is_empty() => refuse!("choose a file, or paste the list"),
        (None, None) => Ok(serde_json::from_str(form.text("sent"))
            .map_err(|_| Refusal::invalid("the form does not name a list; send the list again"))?),
    }
}
