//! The routes that operators and their tools call, and the counting of requests.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::middleware::Next;
use axum::response::Response;
use axum::{Extension, Json};
use prometheus_client::encoding::prometheus_text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use serde_json::Value;
use tracing::debug;

use crate::api::Status;
use crate::model::Error;
use crate::server::Shared;
use crate::server::error::Result;
use crate::server::respond::{Download, Text};
use crate::service::{Caller, Instructor, Monitor};

pub async fn health() -> Text {
    Text("ok\n".into())
}

pub async fn openapi(Extension(document): Extension<Arc<Value>>) -> Json<Arc<Value>> {
    Json(document)
}

pub async fn status(State(service): Shared, by: Caller) -> Json<Status> {
    Json(service.status(&by))
}

pub async fn backup(State(service): Shared, by: Instructor) -> Result<Download> {
    Ok(Download(service.backup(&by).await?))
}

pub async fn metrics(
    State(service): Shared,
    by: Monitor,
    Extension(traffic): Extension<Arc<Traffic>>,
) -> Result<Text> {
    let mut text = String::new();
    for registry in [service.metrics(&by)?, &traffic.registry] {
        encode(&mut text, registry).map_err(Error::from)?;
    }
    Ok(Text(text))
}

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Traffic {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
}

impl Traffic {
    pub fn new() -> Self {
        let requests = Family::default();
        let seconds: Family<_, _> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 4.0, 8)));
        let mut registry = Registry::with_prefix("judge_http");
        registry.register("requests", "Requests answered", requests.clone());
        registry.register("request_seconds", "Time until an answer began", seconds.clone());
        Self { registry, requests, seconds }
    }
}

/// Labels come from the route table and not from the request, so no caller can multiply them.
pub async fn count(State(traffic): State<Arc<Traffic>>, request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("none", MatchedPath::as_str).to_owned();
    let method = request.method().clone();
    let began = Instant::now();
    let response = next.run(request).await;
    let status = response.status().as_u16();
    let seconds = began.elapsed().as_secs_f64();
    debug!(%method, route, status, seconds, "answered");
    traffic.seconds.get_or_create(&[("route", route.clone())]).observe(seconds);
    traffic.requests.get_or_create(&[("route", route), ("status", status.to_string())]).inc();
    response
}
