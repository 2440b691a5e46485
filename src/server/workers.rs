//! `/worker`: all that a worker's token opens.

use axum::Json;
use axum::extract::State;

use super::Shared;
use super::error::Result;
use super::extract::{Given, Path};
use super::respond::Download;
use crate::model::Hash;
use crate::model::api::{Assignment, CheckIn, Claim, Orders, Outcome};
use crate::service::Machine;

pub async fn check_in(
    State(service): Shared,
    by: Machine,
    Given(news): Given<CheckIn>,
) -> Result<Json<Orders>> {
    Ok(Json(service.check_in(&by, news)?))
}

pub async fn claim(
    State(service): Shared,
    by: Machine,
    Path(attempt): Path<String>,
    Given(claim): Given<Claim>,
) -> Result<Json<Assignment>> {
    Ok(Json(service.claim(&by, &attempt, claim)?))
}

pub async fn finish(
    State(service): Shared,
    by: Machine,
    Path(attempt): Path<String>,
    Given(outcome): Given<Outcome>,
) -> Result<Json<()>> {
    Ok(Json(service.finish(&by, &attempt, outcome)?))
}

pub async fn file(State(service): Shared, by: Machine, Path(hash): Path<Hash>) -> Result<Download> {
    Ok(Download(service.job_file(&by, hash).await?))
}
