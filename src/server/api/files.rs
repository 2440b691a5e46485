//! `/files`, where the parts of a problem come and go.

use axum::Json;
use axum::body::Body;
use axum::extract::State;

use crate::model::{Blob, Hash};
use crate::server::Shared;
use crate::server::error::Result;
use crate::server::extract::{self, Path};
use crate::server::respond::Download;
use crate::service::Staff;

pub async fn upload(State(service): Shared, by: Staff, body: Body) -> Result<Json<Blob>> {
    Ok(Json(service.upload(&by, extract::file(body)).await?))
}

pub async fn download(
    State(service): Shared,
    by: Staff,
    Path(hash): Path<Hash>,
) -> Result<Download> {
    Ok(Download(service.file(&by, hash).await?))
}
