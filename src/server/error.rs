//! The one place where errors become responses.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use tracing::error;

use crate::api::Failure;
use crate::model::{Refusal, RefusalKind};
use crate::service::is_disk_full;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone)]
pub struct Error(pub Failure);

impl Error {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        let title = status.canonical_reason().unwrap_or_default().into();
        Self(Failure { status: status.as_u16(), title, detail: detail.into() })
    }

    pub fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.0.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl From<anyhow::Error> for Error {
    fn from(error: anyhow::Error) -> Self {
        let Some(refusal) = error.downcast_ref::<Refusal>() else {
            error!("a request failed: {error:#}");
            if is_disk_full(&error) {
                let detail = "the judge's disk is full, so nothing was changed; tell whoever runs \
                              it, and try again once there is room";
                return Self::new(StatusCode::INSUFFICIENT_STORAGE, detail);
            }
            // The innermost cause, such as a full disk, helps and names none of the host's files.
            let detail = format!("the judge failed ({}); its log has more", error.root_cause());
            return Self::new(StatusCode::INTERNAL_SERVER_ERROR, detail);
        };
        let status = match refusal.kind {
            RefusalKind::Invalid => StatusCode::BAD_REQUEST,
            RefusalKind::NotFound => StatusCode::NOT_FOUND,
            RefusalKind::Conflict => StatusCode::CONFLICT,
            RefusalKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            RefusalKind::Unauthenticated => StatusCode::UNAUTHORIZED,
            RefusalKind::Busy => StatusCode::TOO_MANY_REQUESTS,
            RefusalKind::Forbidden => StatusCode::FORBIDDEN,
        };
        Self::new(status, format!("{error:#}"))
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let status = self.status();
        let challenge =
            (status == StatusCode::UNAUTHORIZED).then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        // The pages find the failure in the extension, and show it in their own way.
        let kind = [(header::CONTENT_TYPE, "application/problem+json")];
        (status, challenge, kind, Extension(self.0.clone()), Json(self.0)).into_response()
    }
}

pub async fn no_such_route() -> Error {
    Error::new(
        StatusCode::NOT_FOUND,
        "there is no such route; the pages start at /, and the API is under /api/v1",
    )
}

pub async fn no_such_method() -> Error {
    Error::new(StatusCode::METHOD_NOT_ALLOWED, "this route takes the methods in the Allow header")
}
