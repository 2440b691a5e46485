//! `/worker`: all that a worker's token opens.

use axum::Json;
use axum::extract::State;

use crate::api::{Assignment, CheckIn, Claim, Orders, Outcome};
use crate::model::Hash;
use crate::server::Shared;
use crate::server::error::Result;
use crate::server::extract::{JsonBody, Path};
use crate::server::respond::Download;
use crate::service::Machine;

pub async fn check_in(
    State(service): Shared,
    by: Machine,
    JsonBody(news): JsonBody<CheckIn>,
) -> Result<Json<Orders>> {
    Ok(Json(service.check_in(&by, news)?))
}

pub async fn claim(
    State(service): Shared,
    by: Machine,
    Path(attempt): Path<String>,
    JsonBody(claim): JsonBody<Claim>,
) -> Result<Json<Assignment>> {
    Ok(Json(service.claim(&by, &attempt, claim)?))
}

pub async fn finish(
    State(service): Shared,
    by: Machine,
    Path(attempt): Path<String>,
    JsonBody(outcome): JsonBody<Outcome>,
) -> Result<Json<()>> {
    Ok(Json(service.finish(&by, &attempt, outcome)?))
}

pub async fn file(State(service): Shared, by: Machine, Path(hash): Path<Hash>) -> Result<Download> {
    Ok(Download(service.job_file(&by, hash).await?))
}
