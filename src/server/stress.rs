//! `/problems/{slug}/stress`.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;

use super::Shared;
use super::extract::{Caller, Given, Path};
use super::respond::reported;
use crate::model::api::Stress;

pub async fn search(
    State(service): Shared,
    _: Caller,
    Path(slug): Path<String>,
    headers: HeaderMap,
    Given(request): Given<Stress>,
) -> Response {
    reported(&headers, async move |report| service.stress(&slug, request, &report).await).await
}
