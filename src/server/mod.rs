//! HTTP: who is calling, and the JSON routes. What they may do is for the service to say.

mod connection;
mod course;
mod error;
mod extract;
mod listen;
mod pace;
mod problems;
mod rejudges;
mod respond;
mod stress;
mod submissions;
mod tests;

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::routing::{get, patch, post, put};
use axum::{Json, Router};
pub use listen::{Listeners, ShortPath};

use crate::model::api;
use crate::service::{Caller, Service};

/// Room for the list of an upload's files. Files themselves stream, under limits of their own.
const MAX_JSON_BYTES: usize = 32 << 20;

type Shared = State<Arc<Service>>;

fn router(service: Arc<Service>) -> Router {
    let api = Router::new()
        .route("/status", get(status))
        .route("/files", post(problems::upload))
        .route("/files/{hash}", get(problems::download))
        .route("/problems", get(problems::list).post(problems::add))
        .route(
            "/problems/{slug}",
            get(problems::show).patch(problems::set).delete(problems::remove),
        )
        .route("/problems/{slug}/export", get(problems::export))
        .route("/problems/{slug}/tests", get(tests::list).post(tests::add))
        .route("/problems/{slug}/tests/generate", post(tests::generate))
        .route("/problems/{slug}/tests/remove", post(tests::remove))
        .route("/problems/{slug}/tests/{name}/{part}", get(tests::file))
        .route("/problems/{slug}/submissions", post(submissions::submit))
        .route("/problems/{slug}/audits", post(problems::audit))
        .route("/problems/{slug}/staleness", get(rejudges::staleness))
        .route("/problems/{slug}/rejudges", post(rejudges::start).delete(rejudges::cancel))
        .route("/rejudges/{id}", get(rejudges::show))
        .route("/problems/{slug}/stress", post(stress::search))
        .route("/problems/{slug}/extensions/{user}", put(course::extend))
        .route("/problems/{slug}/overrides/{user}", put(course::override_score))
        .route("/users", get(course::users).post(course::add_user))
        .route("/users/{name}", patch(course::set_user))
        .route("/users/{name}/token", post(course::replace_token))
        .route("/class-lists", post(course::import_users))
        .route("/gradebook", get(course::gradebook))
        .route("/log", get(course::log))
        .route("/verifications", post(problems::verify))
        .route("/submissions", get(submissions::history))
        .route("/submissions/{id}", get(submissions::show))
        .route("/submissions/{id}/file", get(submissions::file));
    Router::new()
        .route("/healthz", get("ok\n"))
        .nest("/api/v1", api)
        .fallback(error::no_such_route)
        .method_not_allowed_fallback(error::no_such_method)
        .layer(DefaultBodyLimit::max(MAX_JSON_BYTES))
        .with_state(service)
}

async fn status(State(service): Shared, caller: Caller) -> Json<api::Status> {
    Json(service.status(&caller))
}
