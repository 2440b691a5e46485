//! `/submissions`.

use std::time::Duration;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;

use super::error::Result;
use super::extract::{self, Caller, Path, Query};
use super::{Shared, respond};
use crate::model::api::{History, Show, Submission, Submit};

pub async fn submit(
    State(service): Shared,
    Caller(caller): Caller,
    Path(slug): Path<String>,
    Query(request): Query<Submit>,
    body: Body,
) -> Result<(StatusCode, Json<Submission>)> {
    let submission = service.submit(&caller, &slug, request, extract::file(body)).await?;
    Ok((StatusCode::CREATED, Json(submission)))
}

pub async fn history(
    State(service): Shared,
    _: Caller,
    Query(query): Query<History>,
) -> Result<Json<Vec<Submission>>> {
    Ok(Json(service.history(query).await?))
}

pub async fn show(
    State(service): Shared,
    _: Caller,
    Path(id): Path<i64>,
    Query(query): Query<Show>,
) -> Result<Json<Submission>> {
    Ok(Json(service.show(id, Duration::from_millis(query.wait_ms)).await?))
}

pub async fn file(State(service): Shared, _: Caller, Path(id): Path<i64>) -> Result<Response> {
    Ok(respond::file(service.submitted_file(id).await?))
}
