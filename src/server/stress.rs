//! `/problems/{slug}/stress`.

use axum::extract::State;
use axum::http::HeaderMap;

use super::Shared;
use super::extract::{Given, Path};
use super::respond::{Reported, reported};
use crate::model::api::{Stress, Stressed};
use crate::service::Caller;

pub async fn search(
    State(service): Shared,
    caller: Caller,
    Path(slug): Path<String>,
    headers: HeaderMap,
    Given(request): Given<Stress>,
) -> Reported<Stressed> {
    reported(&headers, async move |report| service.stress(&caller, &slug, request, &report).await)
        .await
}
