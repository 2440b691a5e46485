//! The parts of a request. Unlike axum's own, these fail in the API's form of error.

use std::sync::Arc;

use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use bytes::Bytes;
use futures_util::{Stream, TryStreamExt};
use serde::de::DeserializeOwned;

use super::error::{Error, Result};
use super::listen::Peer;
use crate::model::Refusal;
use crate::service::{Service, User};

pub struct Caller(pub User);

impl FromRequestParts<Arc<Service>> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self> {
        match parts.extensions.get() {
            Some(&Peer::Local { uid }) => Ok(Self(service.identify(uid)?)),
            _ => Err(Error::new(
                StatusCode::UNAUTHORIZED,
                "the API is served only on the Unix socket",
            )),
        }
    }
}

pub struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = axum::extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|error| Error::new(error.status(), error.body_text()))
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query
            .map(|query| Self(query.0))
            .map_err(|error| Error::new(error.status(), error.body_text()))
    }
}

/// A JSON body.
pub struct Given<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Given<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let json = axum::Json::from_request(request, state).await;
        json.map(|json| Self(json.0)).map_err(|error| Error::new(error.status(), error.body_text()))
    }
}

/// A body that is a file.
pub fn file(body: axum::body::Body) -> impl Stream<Item = anyhow::Result<Bytes>> + Unpin {
    let broken = |error| Refusal::invalid(format!("the upload broke off ({error}); send it again"));
    body.into_data_stream().map_err(move |error| broken(error).into())
}
