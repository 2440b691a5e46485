//! `/rejudges`, and what a problem has of them.

use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;

use super::Shared;
use super::error::Result;
use super::extract::{Caller, Given, Path, Query};
use crate::model::api::{Rejudge, Show, Staleness, StartRejudge};

pub async fn staleness(
    State(service): Shared,
    _: Caller,
    Path(slug): Path<String>,
) -> Result<Json<Staleness>> {
    Ok(Json(service.staleness(&slug).await?))
}

pub async fn start(
    State(service): Shared,
    _: Caller,
    Path(slug): Path<String>,
    Given(request): Given<StartRejudge>,
) -> Result<(StatusCode, Json<Rejudge>)> {
    Ok((StatusCode::CREATED, Json(service.start_rejudge(&slug, request).await?)))
}

pub async fn cancel(
    State(service): Shared,
    _: Caller,
    Path(slug): Path<String>,
) -> Result<Json<Vec<Rejudge>>> {
    Ok(Json(service.cancel_rejudges(&slug).await?))
}

pub async fn show(
    State(service): Shared,
    _: Caller,
    Path(id): Path<i64>,
    Query(query): Query<Show>,
) -> Result<Json<Rejudge>> {
    Ok(Json(service.rejudge(id, Duration::from_millis(query.wait_ms)).await?))
}
