//! HTTP: who is calling, the JSON routes and the pages. What they may do is for the service to say.

mod api;
mod connection;
mod error;
mod extract;
mod listen;
mod pace;
mod pages;
mod respond;
mod seats;

use std::sync::Arc;

use api::operating::{self, Traffic};
use api::routes;
use api::table::Table;
use axum::extract::{DefaultBodyLimit, State};
use axum::middleware::from_fn_with_state;
use axum::{Extension, Router};
pub use listen::Listeners;

use crate::service::Service;

type Shared = State<Arc<Service>>;

fn router(service: Arc<Service>) -> Router {
    let (Table { router, document }, traffic) = (routes::all(), Arc::new(Traffic::new()));
    router
        .merge(pages::router(service.clone()))
        .method_not_allowed_fallback(error::no_such_method)
        .layer(DefaultBodyLimit::max(extract::MAX_JSON_BYTES))
        .layer(Extension(Arc::new(document.finish())))
        .layer(Extension(traffic.clone()))
        .layer(from_fn_with_state(service.config().client_timeout, pace::body))
        .layer(from_fn_with_state(traffic, operating::count))
        .with_state(service)
}
