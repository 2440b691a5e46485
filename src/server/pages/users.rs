//! The class list, and what can be done for one person.

use askama::Template;
use axum::response::Response;

use super::assets;
use super::form::Form;
use super::paging::{Paged, Paging};
use super::visit::{Frame, Visit};
use crate::model::api::{AddUser, Extension, Override, Problem, User, UserSettings};
use crate::model::{Profile, Role, refuse, spreadsheet, text};
use crate::server::error::Result;
use crate::server::extract::{Path, Query};
use crate::service::{Instructor, Service, Staff};

/// More new tokens than this are only in the download.
const TOKENS_SHOWN: usize = 50;

#[derive(Template)]
#[template(path = "users.html")]
struct List<'a> {
    page: &'a Frame,
    users: Paged<User>,
    /// Those who have just been given tokens, and the address of all that as CSV.
    issued: Vec<User>,
    download: String,
}

#[derive(Template)]
#[template(path = "user.html")]
struct One<'a> {
    page: &'a Frame,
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

pub async fn import(visit: Visit<Instructor>, mut form: Form) -> Result<Response> {
    let Visit { service, by, report, .. } = &visit;
    let listed = async {
        match (form.next_file().await?, form.pasted("list")) {
            (Some(file), _) => service.import_users(by, file.body, report).await,
            (None, Some(pasted)) => service.import_users(by, pasted, report).await,
            (None, None) => refuse!("choose a file, or paste the list"),
        }
    };
    let listed = listed.await;
    with_tokens(visit, listed, form).await
}

pub async fn replace_token(
    visit: Visit<Instructor>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Response> {
    let user = visit.service.replace_token(&visit.by, &name).await;
    with_tokens(visit, user.map(|user| vec![user]), form).await
}

async fn with_tokens(
    mut visit: Visit<Instructor>,
    users: anyhow::Result<Vec<User>>,
    form: Form,
) -> Result<Response> {
    let mut issued = visit.outcome(users, form).unwrap_or_default();
    issued.retain(|user| user.token.is_some());
    let csv = spreadsheet::of_tokens(&issued).map_err(anyhow::Error::from)?;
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
    let settings = UserSettings { enabled: Some(form.is_ticked("enabled")), ..settings(&form)? };
    let saved = visit.service.set_user(&visit.by, &name, settings).await;
    visit.page.done = visit.outcome(saved, form).map(|_| "Saved.".into());
    render(&visit.service, &visit.by, visit.page, &name).await
}

pub async fn render(
    service: &Service,
    by: &Staff,
    mut page: Frame,
    name: &str,
) -> Result<Response> {
    let (user, (extensions, overrides)) =
        (service.profile(by, name).await?, service.exceptions(by, name).await?);
    page.path = format!("/users/{}", user.name);
    page.show(One {
        page: &page,
        user,
        problems: service.problems(by).await?,
        extensions,
        overrides,
    })
}

fn settings(form: &Form) -> anyhow::Result<UserSettings> {
    let [full_name, email, student_id] =
        ["full_name", "email", "student_id"].map(|name| Some(form.text(name).into()));
    Ok(UserSettings { role: form.value("role")?, enabled: None, full_name, email, student_id })
}
