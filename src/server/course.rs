//! `/users`, `/gradebook` and `/log`, and a student's extensions and overrides.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;

use super::Shared;
use super::error::Result;
use super::extract::{self, Given, Path, Query};
use super::respond::{Created, Reported, reported};
use crate::model::api::{
    AddUser, Extend, Extension, GradebookQuery, GradebookRow, LogEntry, LogQuery, Override,
    Preview, SetOverride, SignInLink, User, UserSettings,
};
use crate::service::{Caller, Instructor, Staff};

pub async fn users(State(service): Shared, by: Staff) -> Result<Json<Vec<User>>> {
    Ok(Json(service.users(&by).await?))
}

pub async fn add_user(
    State(service): Shared,
    by: Instructor,
    Given(request): Given<AddUser>,
) -> Result<Created<User>> {
    Ok(Created(service.add_user(&by, request).await?))
}

pub async fn set_user(
    State(service): Shared,
    by: Instructor,
    Path(name): Path<String>,
    Given(settings): Given<UserSettings>,
) -> Result<Json<User>> {
    Ok(Json(service.set_user(&by, &name, settings).await?))
}

pub async fn replace_token(
    State(service): Shared,
    by: Instructor,
    Path(name): Path<String>,
) -> Result<Json<User>> {
    Ok(Json(service.replace_token(&by, &name).await?))
}

pub async fn import_users(
    State(service): Shared,
    by: Instructor,
    headers: HeaderMap,
    body: Body,
) -> Reported<Vec<User>> {
    reported(&headers, async move |report| {
        service.import_users(&by, extract::file(body), &report).await
    })
    .await
}

pub async fn sign_in_link(State(service): Shared, by: Caller) -> Result<Created<SignInLink>> {
    Ok(Created(service.sign_in_link(&by).await?))
}

pub async fn extend(
    State(service): Shared,
    by: Staff,
    Path((slug, name)): Path<(String, String)>,
    Query(Preview { dry_run }): Query<Preview>,
    Given(request): Given<Extend>,
) -> Result<Json<Extension>> {
    Ok(Json(service.extend(&by, &slug, &name, request, dry_run).await?))
}

pub async fn override_score(
    State(service): Shared,
    by: Instructor,
    Path((slug, name)): Path<(String, String)>,
    Query(Preview { dry_run }): Query<Preview>,
    Given(request): Given<SetOverride>,
) -> Result<Json<Override>> {
    Ok(Json(service.override_score(&by, &slug, &name, request, dry_run).await?))
}

pub async fn gradebook(
    State(service): Shared,
    by: Staff,
    Query(query): Query<GradebookQuery>,
) -> Result<Json<Vec<GradebookRow>>> {
    Ok(Json(service.gradebook(&by, query).await?))
}

pub async fn log(
    State(service): Shared,
    by: Staff,
    Query(query): Query<LogQuery>,
) -> Result<Json<Vec<LogEntry>>> {
    Ok(Json(service.log(&by, query).await?))
}
