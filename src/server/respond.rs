//! Responses that stream: files, and the progress of a long request.

use std::convert::Infallible;
use std::fs::File;

use axum::Json;
use axum::body::Body;
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use futures_util::{FutureExt, StreamExt, stream};
use serde::Serialize;
use tokio_util::io::ReaderStream;

use super::error::Error;
use crate::model::api::{EVENT_STREAM, Event};
use crate::service::Reporter;

pub fn file(file: File) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    let content = ReaderStream::with_capacity(tokio::fs::File::from_std(file), 256 << 10);
    (headers, Body::from_stream(content)).into_response()
}

/// Answers with the result of `work`. A caller who accepts an event stream gets its notes and
/// progress first. Hanging up cancels the work.
pub async fn reported<T, F>(headers: &HeaderMap, work: impl FnOnce(Reporter) -> F) -> Response
where
    T: Serialize,
    F: Future<Output = anyhow::Result<T>> + Send + 'static,
{
    if headers.get(header::ACCEPT).is_none_or(|accepted| accepted != EVENT_STREAM) {
        return work(Reporter::default()).await.map(Json).map_err(Error::from).into_response();
    }
    let (reporter, mut events) = Reporter::channel();
    let work = work(reporter.clone()).map(move |result| {
        reporter.send(match result.and_then(|value| Ok(serde_json::to_value(value)?)) {
            Ok(value) => Event::Result(value),
            Err(error) => Event::Error(Error::from(error).0),
        });
        None
    });
    let events = stream::poll_fn(move |context| events.poll_recv(context)).map(Some);
    let lines = stream::select(events, work.into_stream()).filter_map(async |event| {
        Some(Ok::<_, Infallible>(serde_json::to_string(&event?).ok()? + "\n"))
    });
    ([(header::CONTENT_TYPE, EVENT_STREAM)], Body::from_stream(lines)).into_response()
}
