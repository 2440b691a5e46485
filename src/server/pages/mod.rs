//! The web pages. They call the same use cases as the API does, with the same proofs of role.
//!
//! Every page is whole HTML and every action a form. The script only adds comforts.

mod assets;
mod confirm;
mod course;
mod form;
mod paging;
mod problems;
mod routes;
mod sign_in;
mod submissions;
mod visit;

use std::sync::Arc;

use askama::Template;
use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Redirect, Response};
use visit::{PageContext, Visitor};

use super::{Shared, error};
use crate::api::Failure;
use crate::service::Service;

/// Nothing inline runs or styles, and nothing is loaded from or sent to another site.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self' data:; connect-src 'self'; form-action 'self'; base-uri 'none'; \
    frame-ancestors 'none'";

pub fn router(service: Arc<Service>) -> Router<Arc<Service>> {
    routes::all(service.config())
        .fallback(error::no_such_route)
        .method_not_allowed_fallback(error::no_such_method)
        .layer(from_fn_with_state(service, receive))
}

#[derive(Template)]
#[template(path = "failure.html")]
struct Failed<'a> {
    page: &'a PageContext,
    failure: &'a Failure,
}

/// Finds out who is visiting, turns errors into pages, and sets the headers that all pages have.
async fn receive(State(service): Shared, request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let visitor = Visitor::of(&parts, &service).await;
    let accepted = parts.headers.get(header::ACCEPT).and_then(|value| value.to_str().ok());
    let wants_page = parts.extensions.get::<MatchedPath>().is_some()
        || accepted.is_some_and(|kinds| kinds.contains("text/html"));
    let can_sign_in =
        parts.method == Method::GET && !parts.headers.contains_key(header::AUTHORIZATION);
    let frame = PageContext::new(&visitor, parts.uri.path());
    let wanted = parts.uri.clone();
    parts.extensions.insert(visitor);

    let mut response = next.run(Request::from_parts(parts, body)).await;
    if let Some(failure) = response.extensions_mut().remove::<Failure>().filter(|_| wants_page) {
        response = if response.status() == StatusCode::UNAUTHORIZED && can_sign_in {
            Redirect::to(&sign_in::address(&wanted)).into_response()
        } else {
            (response.status(), frame.show(Failed { page: &frame, failure: &failure }))
                .into_response()
        };
    }
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
