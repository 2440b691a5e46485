//! HTTP: who is calling, the JSON routes and the pages. What they may do is for the service to say.

mod connection;
mod course;
mod error;
mod extract;
mod files;
mod listen;
mod openapi;
mod operating;
mod pace;
mod pages;
mod problems;
mod rejudges;
mod respond;
mod revisions;
mod routes;
mod stress;
mod submissions;
mod table;
mod tests;
mod users;
mod workers;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::middleware::from_fn_with_state;
use axum::{Extension, Router};
pub use listen::{Listeners, ShortPath};
use operating::Traffic;
use table::Table;

use crate::service::Service;

/// Room for the list of an upload's files. Files themselves stream, under limits of their own.
const MAX_JSON_BYTES: usize = 32 << 20;

type Shared = State<Arc<Service>>;

fn router(service: Arc<Service>) -> Router {
    let (Table { router, document }, traffic) = (routes::all(), Arc::new(Traffic::new()));
    router
        .merge(pages::router(service.clone()))
        .method_not_allowed_fallback(error::no_such_method)
        .layer(DefaultBodyLimit::max(MAX_JSON_BYTES))
        .layer(Extension(Arc::new(document.finish())))
        .layer(Extension(traffic.clone()))
        .layer(from_fn_with_state(service.config().client_timeout, pace::body))
        .layer(from_fn_with_state(traffic, operating::count))
        .with_state(service)
}
