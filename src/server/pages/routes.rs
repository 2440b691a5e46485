//! Every page and form. Who may use it is in its handler's signature.

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};

use super::{
    adjustments, assets, audit, class_lists, gradebook, history, plot, problems, queue, rejudges,
    revisions, settings, sign_in, submissions, tests, upload, users,
};
use crate::service::Service;

pub fn all() -> Router<Arc<Service>> {
    Router::new()
        .route("/assets/{name}", get(assets::asset))
        .route("/sign-in", get(sign_in::page))
        .route("/sign-in", post(sign_in::with_token))
        .route("/sign-in/{secret}", get(sign_in::with_link))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/", get(problems::list))
        .route("/problems/{slug}", get(problems::show))
        .route("/problems/{slug}", post(problems::submit))
        .route("/problems/{slug}/files/{*path}", get(problems::handout))
        .route("/problems/{slug}/tests", get(tests::list))
        .route("/problems/{slug}/tests", post(tests::add))
        .route("/problems/{slug}/generate", post(tests::generate))
        .route("/problems/{slug}/tests/{*name}", get(tests::show))
        .route("/problems/{slug}/tests/{*name}", post(tests::remove))
        .route("/problems/{slug}/data/{part}/{*name}", get(tests::file))
        .route("/problems/{slug}/pictures/{*name}", get(tests::picture))
        .route("/problems/{slug}/revisions", get(revisions::list))
        .route("/problems/{slug}/revisions", post(revisions::revert))
        .route("/problems/{slug}/rejudges", post(rejudges::start))
        .route("/rejudges/{id}", get(rejudges::show))
        .route("/rejudges/{id}", post(rejudges::cancel))
        .route("/problems/{slug}/audit", get(audit::offer))
        .route("/problems/{slug}/audit", post(audit::run))
        .route("/problems/{slug}/times", get(plot::times))
        .route("/problems/{slug}/settings", get(settings::show))
        .route("/problems/{slug}/settings", post(settings::save))
        .route("/upload", get(upload::offer))
        .route("/upload", post(upload::receive))
        .route("/submissions", get(history::list))
        .route("/submissions/{id}", get(submissions::show))
        .route("/submissions/{id}", post(submissions::stress))
        .route("/submissions/{id}/file", get(submissions::file))
        .route("/gradebook", get(gradebook::show))
        .route("/gradebook.csv", get(gradebook::csv))
        .route("/queue", get(queue::show))
        .route("/users", get(users::list))
        .route("/users", post(users::add))
        .route("/class-lists", post(class_lists::import))
        .route("/unused-tokens", post(users::replace_unused_tokens))
        .route("/users/{name}", get(users::show))
        .route("/users/{name}", post(users::save))
        .route("/users/{name}/token", post(users::replace_token))
        .route("/users/{name}/removal", post(users::remove))
        .route("/users/{name}/extension", post(adjustments::extend))
        .route("/users/{name}/override", post(adjustments::override_score))
}
