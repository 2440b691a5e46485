//! `/problems`, and `/files`, where the parts of a problem are sent first.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;

use super::Shared;
use super::error::Result;
use super::extract::{self, Caller, Given, Path};
use super::respond::reported;
use crate::model::Blob;
use crate::model::api::{AddProblem, Problem, Settings, Verify};

pub async fn upload(State(service): Shared, _: Caller, body: Body) -> Result<Json<Blob>> {
    Ok(Json(service.upload(extract::file(body)).await?))
}

pub async fn list(State(service): Shared, _: Caller) -> Result<Json<Vec<Problem>>> {
    Ok(Json(service.problems().await?))
}

pub async fn show(
    State(service): Shared,
    _: Caller,
    Path(slug): Path<String>,
) -> Result<Json<Problem>> {
    Ok(Json(service.problem(&slug).await?))
}

pub async fn add(
    State(service): Shared,
    _: Caller,
    headers: HeaderMap,
    Given(request): Given<AddProblem>,
) -> Response {
    reported(&headers, async move |report| service.add_problem(request, &report).await).await
}

pub async fn set(
    State(service): Shared,
    _: Caller,
    Path(slug): Path<String>,
    headers: HeaderMap,
    Given(settings): Given<Settings>,
) -> Response {
    reported(&headers, async move |report| service.set_problem(&slug, settings, &report).await)
        .await
}

pub async fn remove(
    State(service): Shared,
    _: Caller,
    Path(slug): Path<String>,
) -> Result<Json<Problem>> {
    Ok(Json(service.retire_problem(&slug).await?))
}

pub async fn verify(
    State(service): Shared,
    _: Caller,
    headers: HeaderMap,
    Given(request): Given<Verify>,
) -> Response {
    reported(&headers, async move |report| service.verify(request, &report).await).await
}
