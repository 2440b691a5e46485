//! The parts of a request. Unlike axum's own, these fail in the API's form of error.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use futures_util::TryStreamExt;
use serde::de::DeserializeOwned;

use super::error::{HttpError, Result};
use super::seats::{Peer, Seat};
use crate::model::{Error, Refusal, text};
use crate::service::{
    Account, Body, Caller, Credentials, Instructor, Machine, Monitor, Service, Staff,
};

/// Room for the list of an upload's files. Files themselves stream, under limits of their own.
pub const MAX_JSON_BYTES: usize = 32 << 20;

impl FromRequestParts<Arc<Service>> for Account {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self> {
        identify(parts, service, credentials(parts)).await
    }
}

/// Finds out who is calling, and refuses them if they have too many connections open.
pub async fn identify(
    parts: &Parts,
    service: &Service,
    credentials: Credentials<'_>,
) -> Result<Account> {
    // A login on the socket was counted when it connected.
    let is_counted = matches!(credentials, Credentials::Peer(_));
    let account = service.identify(credentials).await?;
    if !is_counted && let Some(seat) = parts.extensions.get::<Arc<Seat>>() {
        seat.assign_to(account.id)?;
    }
    Ok(account)
}

/// A token, or else the user at the other end of the socket. Cookies open only the pages.
pub fn credentials(parts: &Parts) -> Credentials<'_> {
    // What a proxy passes on over the socket is not from the user that the proxy runs as.
    let is_proxied = ["forwarded", "x-forwarded-for", "x-real-ip", "via"]
        .iter()
        .any(|name| parts.headers.contains_key(*name));
    match (parts.headers.get(header::AUTHORIZATION), parts.extensions.get()) {
        (Some(value), _) => match value.to_str().unwrap_or_default().split_once(' ') {
            Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => {
                Credentials::Token(token.trim())
            }
            _ => Credentials::Nothing,
        },
        (None, Some(&Peer::Local { uid })) if !is_proxied => Credentials::Peer(uid),
        _ => Credentials::Nothing,
    }
}

/// A handler that takes one of these is refused to everyone else before its body is read.
macro_rules! extract_role {
    ($($proof:ty),*) => {$(
        impl FromRequestParts<Arc<Service>> for $proof {
            type Rejection = HttpError;

            async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self> {
                let account = Account::from_request_parts(parts, service).await?;
                Ok(Self::try_from(account).map_err(Error::from)?)
            }
        }
    )*};
}

extract_role!(Caller, Staff, Instructor, Machine, Monitor);

pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0))
            .map_err(|error| HttpError::new(error.status(), error.body_text()))
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query
            .map(|query| Self(query.0))
            .map_err(|error| HttpError::new(error.status(), error.body_text()))
    }
}

/// A JSON body.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let too_large = || too_large("the request's JSON", MAX_JSON_BYTES as u64);
        if stated_length(request.headers()) > MAX_JSON_BYTES as u64 {
            return Err(too_large());
        }
        match axum::Json::from_request(request, state).await {
            Ok(json) => Ok(Self(json.0)),
            Err(error) if error.status() == StatusCode::PAYLOAD_TOO_LARGE => Err(too_large()),
            Err(error) => Err(HttpError::new(error.status(), error.body_text())),
        }
    }
}

/// The `Content-Length` of a request, or 0 if it has none.
pub fn stated_length(headers: &HeaderMap) -> u64 {
    let length = headers.get(header::CONTENT_LENGTH).and_then(|value| value.to_str().ok());
    length.and_then(|length| length.parse().ok()).unwrap_or(0)
}

pub fn too_large(what: &str, limit: u64) -> HttpError {
    let detail = format!("{what} is larger than the limit of {}", text::size(limit));
    HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
}

/// A body that is a file. It is refused unread if its stated length is over `limit`. A body of no
/// stated length is measured by the service, as it arrives.
pub fn file(headers: &HeaderMap, body: axum::body::Body, limit: u64) -> Result<impl Body + use<>> {
    if stated_length(headers) > limit {
        return Err(too_large("the file", limit));
    }
    let broken = |error| Refusal::invalid(format!("the upload broke off ({error}); send it again"));
    Ok(body.into_data_stream().map_err(move |error| Error::from(broken(error))))
}

/// Reads, for a moment, what is left of a body that was not needed. A client that is cut off while
/// it is still sending may never see the answer.
pub async fn discard(mut file: impl Body) {
    let rest = async { while let Ok(Some(_)) = file.try_next().await {} };
    let _ = tokio::time::timeout(Duration::from_secs(2), rest).await;
}
