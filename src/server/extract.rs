//! The parts of a request. Unlike axum's own, these fail in the API's form of error.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::header;
use axum::http::request::Parts;
use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use serde::de::DeserializeOwned;

use super::error::{HttpError, Result};
use super::listen::Peer;
use crate::model::{self, Error, Refusal};
use crate::service::{Account, Caller, Credentials, Instructor, Machine, Monitor, Service, Staff};

impl FromRequestParts<Arc<Service>> for Account {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self> {
        Ok(service.identify(credentials(parts)).await?)
    }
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
        let json = axum::Json::from_request(request, state).await;
        json.map(|json| Self(json.0))
            .map_err(|error| HttpError::new(error.status(), error.body_text()))
    }
}

/// A body that is a file.
pub fn file(body: axum::body::Body) -> impl Stream<Item = model::Result<Bytes>> + Unpin {
    let broken = |error| Refusal::invalid(format!("the upload broke off ({error}); send it again"));
    body.into_data_stream().map_err(move |error| broken(error).into())
}

/// Reads, for a moment, what is left of a body that was not needed. A client that is cut off while
/// it is still sending may never see the answer.
pub async fn discard(mut file: impl Stream<Item = model::Result<Bytes>> + Unpin) {
    let rest = async { while let Ok(Some(_)) = file.try_next().await {} };
    let _ = tokio::time::timeout(Duration::from_secs(2), rest).await;
}
