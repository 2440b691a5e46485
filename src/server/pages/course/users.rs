//! The list of users, and each user's details and token.

use askama::Template;
use axum::response::Response;

use crate::api::{AddUser, Extension, Override, Problem, User, UserSettings, spreadsheet};
use crate::model::{self, Error, Profile, Role, text};
use crate::server::error::Result;
use crate::server::extract::{Path, Query};
use crate::server::pages::assets;
use crate::server::pages::confirm::{self, Question};
use crate::server::pages::form::Form;
use crate::server::pages::paging::{Paged, Paging};
use crate::server::pages::visit::{PageContext, Visit};
use crate::service::{Instructor, Service, Staff};

/// More new tokens than this are only in the download.
const TOKENS_SHOWN: usize = 50;

#[derive(Template)]
#[template(path = "users.html")]
struct List<'a> {
    page: &'a PageContext,
    users: Paged<User>,
    /// Those who have just been given tokens, and the address of all that as CSV.
    issued: Vec<User>,
    download: String,
}

#[derive(Template)]
#[template(path = "user.html")]
struct One<'a> {
    page: &'a PageContext,
    user: Profile,
    problems: Vec<Problem>,
    extensions: Vec<Extension>,
    overrides: Vec<Override>,
}

pub async fn list(
    Visit { service, by, page, .. }: Visit<Staff>,
    Query(paging): Query<Paging>,
) -> Result<Response> {
    let users = paging.cut(service.users(&by).await?);
    page.show(List { page: &page, users, issued: Vec::new(), download: String::new() })
}

pub async fn add(visit: Visit<Instructor>, form: Form) -> Result<Response> {
    let request = AddUser { name: form.text("name").into(), settings: settings(&form)? };
    let added = visit.service.add_user(&visit.by, request).await;
    with_tokens(visit, added.map(|user| vec![user]), form).await
}

pub async fn replace_token(
    visit: Visit<Instructor>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Response> {
    let user = visit.service.replace_token(&visit.by, &name).await;
    with_tokens(visit, user.map(|user| vec![user]), form).await
}

pub async fn replace_unused_tokens(mut visit: Visit<Instructor>, form: Form) -> Result<Response> {
    let unused = visit.service.replace_unused_tokens(&visit.by, true).await?;
    let stops = |user: &User| format!("The present token of {} stops working.", user.profile.name);
    let question = Question {
        title: format!("Replace {}?", text::count(unused.len(), "unused token")),
        consequences: unused.iter().map(stops).collect(),
        button: "Replace",
        back: "/users".into(),
    };
    if question.is_open(&form) {
        return confirm::ask(&visit.page, question, form);
    }
    if unused.is_empty() {
        visit.page.done = Some("Everyone has signed in, so no token was replaced.".into());
        return with_tokens(visit, Ok(unused), form).await;
    }
    let replaced = visit.service.replace_unused_tokens(&visit.by, false).await;
    with_tokens(visit, replaced, form).await
}

pub async fn remove(
    mut visit: Visit<Instructor>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Response> {
    if let Err(error) = visit.service.remove_user(&visit.by, &name, true).await {
        visit.outcome::<()>(Err(error), form);
        return render(&visit.service, &visit.by, visit.page, &name).await;
    }
    let question = Question {
        title: format!("Remove {name}?"),
        consequences: vec![format!("The details, token and extensions of {name} are deleted.")],
        button: "Remove",
        back: format!("/users/{name}"),
    };
    if question.is_open(&form) {
        return confirm::ask(&visit.page, question, form);
    }
    let removed = visit.service.remove_user(&visit.by, &name, false).await;
    visit.page.done = removed.is_ok().then(|| format!("Removed {name}."));
    with_tokens(visit, removed.map(|_| Vec::new()), form).await
}

/// Shows the list of users, below the new tokens of `users` or the reason why there are none.
pub async fn with_tokens(
    mut visit: Visit<Instructor>,
    users: model::Result<Vec<User>>,
    form: Form,
) -> Result<Response> {
    let mut issued = visit.outcome(users, form).unwrap_or_default();
    issued.retain(|user| user.token.is_some());
    let csv = spreadsheet::of_tokens(&issued).map_err(Error::from)?;
    let Visit { service, by, mut page, .. } = visit;
    page.path = "/users".into();
    let users = Paging::default().cut(service.users(&by).await?);
    page.show(List {
        page: &page,
        users,
        issued,
        download: assets::data_url("text/csv", csv.as_bytes()),
    })
}

pub async fn show(
    Visit { service, by, page, .. }: Visit<Staff>,
    Path(name): Path<String>,
) -> Result<Response> {
    render(&service, &by, page, &name).await
}

pub async fn save(
    mut visit: Visit<Instructor>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Response> {
    let settings = UserSettings { enabled: form.toggled("enabled"), ..settings(&form)? };
    let saved = visit.service.set_user(&visit.by, &name, settings).await;
    visit.page.done = visit.outcome(saved, form).map(|_| "Saved.".into());
    render(&visit.service, &visit.by, visit.page, &name).await
}

pub async fn render(
    service: &Service,
    by: &Staff,
    mut page: PageContext,
    name: &str,
) -> Result<Response> {
    let (user, (extensions, overrides)) =
        (service.profile(by, name).await?, service.coursework().adjustments(by, name).await?);
    page.path = format!("/users/{}", user.name);
    page.show(One {
        page: &page,
        user,
        problems: service.problems(by).await?,
        extensions,
        overrides,
    })
}

/// Only the fields that were edited are set.
fn settings(form: &Form) -> model::Result<UserSettings> {
    let [full_name, email, student_id] =
        ["full_name", "email", "student_id"].map(|name| form.edited(name).map(String::from));
    let role = form.value("role")?.filter(|_| form.edited("role").is_some());
    Ok(UserSettings { role, enabled: None, full_name, email, student_id })
}
