//! A form as a browser sends it. No form can be read without being checked for forgery.

use std::collections::HashMap;
use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicIsize;
use std::sync::atomic::Ordering::Relaxed;

use axum::RequestExt;
use axum::extract::{FromRequest, Request};
use axum::http::{HeaderMap, StatusCode, header};
use futures_util::{StreamExt, TryStreamExt};
use jiff::Timestamp;
use multer::{Field, Multipart};

use super::visit::Visitor;
use crate::api::Upload;
use crate::model::limits::MAX_SOURCE_BYTES;
use crate::model::time::Clearable;
use crate::model::{Blob, Code, Error, Refusal, Result, names, refuse, text};
use crate::server::error::{self, HttpError};
use crate::server::extract::{stated_length, too_large};
use crate::service::{Body, Service, Staff};

/// All of a form's text. There is room for the largest source, once its line ends have doubled.
const MAX_TEXT_BYTES: usize = 4 * MAX_SOURCE_BYTES as usize;
/// All that someone who is not signed in may send.
const MAX_STRANGER_BYTES: usize = 16 << 10;
const MAX_PARTS: usize = 5000;
/// The field that lists the files which an earlier sending of the form uploaded.
const UPLOADED: &str = "uploaded";

/// How large the files in a route's form may be. A route without this extension takes only text.
#[derive(Clone, Copy)]
pub struct FileLimit {
    pub each: u64,
    pub total: u64,
}

impl FileLimit {
    pub fn of(count: u64, each: u64) -> Self {
        Self { each, total: count * each }
    }

    fn refusal(self) -> HttpError {
        if self.total == self.each {
            return too_large("the file", self.each);
        }
        let each = text::size(self.each);
        let total = text::size(self.total);
        let detail =
            format!("the files are larger than the limit of {each} each and {total} in all");
        HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
    }
}

pub struct Form {
    fields: HashMap<String, String>,
    /// How many more bytes may arrive. Those of files are given back as they are passed on.
    room: Arc<AtomicIsize>,
    parts: usize,
    rest: Option<Multipart<'static>>,
    /// A file that has been reached and not yet given out.
    ahead: Option<Field<'static>>,
}

/// A file in a form. It must be read before the next is asked for.
pub struct Attached<B> {
    pub field: String,
    pub name: String,
    pub body: B,
}

impl FromRequest<Arc<Service>> for Form {
    type Rejection = HttpError;

    async fn from_request(mut request: Request, service: &Arc<Service>) -> error::Result<Self> {
        let visitor: Visitor = request.extract_parts().await?;
        let forged = || {
            let detail = "that form came from another site, or from before you last signed in; \
                          go back, reload the page and send it again";
            HttpError::new(StatusCode::FORBIDDEN, detail)
        };
        if is_cross_site(request.headers(), service) {
            return Err(forged());
        }
        let room = if visitor.is_known() { MAX_TEXT_BYTES } else { MAX_STRANGER_BYTES };
        let kind = request.headers().get(header::CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        let boundary = kind.and_then(|kind| multer::parse_boundary(kind).ok());
        // What does not fit in the room for text can only be files.
        let excess = stated_length(request.headers()).saturating_sub(room as u64);
        match request.extensions().get::<FileLimit>().filter(|_| boundary.is_some()) {
            Some(limit) if excess > limit.total => return Err(limit.refusal()),
            None if excess > 0 => return Err(Error::from(too_much_text(room)).into()),
            _ => {}
        }
        let form = Self::begin(request, boundary, room).await?;
        // Hashes are compared, so that the time taken tells nothing of the token.
        let is_genuine = |token: String| {
            Blob::of(token.as_bytes()) == Blob::of(form.text("form_token").as_bytes())
        };
        if visitor.form_token().is_none_or(is_genuine) { Ok(form) } else { Err(forged()) }
    }
}

impl Form {
    /// Reads up to the first file.
    async fn begin(request: Request, boundary: Option<String>, room: usize) -> Result<Self> {
        let mut form = Self {
            fields: HashMap::new(),
            room: Arc::new(AtomicIsize::new(room as isize)),
            parts: 0,
            rest: None,
            ahead: None,
        };
        if let Some(boundary) = boundary {
            // The parser would hold any length of header, so the limit is on what it is fed.
            let room_left = form.room.clone();
            let body = request.into_body().into_data_stream().map(move |piece| {
                let piece = piece.map_err(broken)?;
                let left = room_left.fetch_sub(piece.len() as isize, Relaxed);
                if left > 0 { Ok(piece) } else { Err(too_much_text(room)) }
            });
            form.rest = Some(Multipart::new(body, boundary));
            form.ahead = form.read_to_file().await?;
        } else {
            let bytes = axum::body::to_bytes(request.into_body(), room)
                .await
                .map_err(|_| too_much_text(room))?;
            form.fields = serde_urlencoded::from_bytes(&bytes).map_err(broken)?;
        }
        Ok(form)
    }

    /// Text that follows a file is known only once this has given `None`.
    pub async fn next_file(&mut self) -> Result<Option<Attached<impl Body + use<>>>> {
        let file = match self.ahead.take() {
            Some(file) => Some(file),
            None => self.read_to_file().await?,
        };
        let room = self.room.clone();
        Ok(file.map(|file| Attached {
            field: file.name().unwrap_or_default().into(),
            name: names::file_name(&file.file_name().unwrap_or_default().replace('\\', "/")).into(),
            body: file
                .inspect_ok(move |piece| _ = room.fetch_add(piece.len() as isize, Relaxed))
                .map_err(|error| unreadable(error).into()),
        }))
    }

    /// Reads the rest of the form, and gives its files by the names of their fields. The form keeps
    /// a list of them, so that a page which asks for confirmation can send it again without them.
    pub async fn uploads(
        &mut self,
        service: &Service,
        by: &Staff,
    ) -> Result<HashMap<String, Vec<Upload>>> {
        let mut uploads: HashMap<_, Vec<_>> = HashMap::new();
        while let Some(Attached { field, name, body }) = self.next_file().await? {
            uploads
                .entry(field)
                .or_default()
                .push(Upload { path: name, file: service.upload(by, body).await?.into() });
        }
        if uploads.is_empty() && self.is_ticked(UPLOADED) {
            return Ok(serde_json::from_str(self.text(UPLOADED)).map_err(broken)?);
        }
        self.set(UPLOADED, serde_json::to_string(&uploads)?);
        Ok(uploads)
    }

    async fn read_to_file(&mut self) -> Result<Option<Field<'static>>> {
        let Some(parts) = &mut self.rest else { return Ok(None) };
        while let Some(part) = parts.next_field().await.map_err(unreadable)? {
            self.parts += 1;
            if self.parts > MAX_PARTS {
                refuse!(TooLarge: "a form has at most {MAX_PARTS} parts; send many files as a zip");
            }
            // A file input that was left empty is sent with an empty name.
            if part.file_name().is_some_and(|name| !name.is_empty()) {
                return Ok(Some(part));
            }
            let name = part.name().unwrap_or_default().into();
            self.fields.insert(name, part.text().await.map_err(unreadable)?);
        }
        self.rest = None;
        Ok(None)
    }

    /// Empty if there is no such field.
    pub fn text(&self, name: &str) -> &str {
        self.fields.get(name).map_or("", |typed| typed.trim())
    }

    /// The text with its spaces and line ends, unless it is blank.
    pub fn verbatim(&self, name: &str) -> Option<&str> {
        self.fields.get(name).map(String::as_str).filter(|typed| !typed.trim().is_empty())
    }

    /// The field's text, unless it is what the page showed, which a hidden `NAME_was` field holds.
    /// Saving only such fields keeps a page that was left open from undoing a later change.
    pub fn edited(&self, name: &str) -> Option<&str> {
        let was = self.fields.get(&format!("{name}_was")).map(|was| was.trim());
        self.fields.get(name).map(|typed| typed.trim()).filter(|&typed| was != Some(typed))
    }

    /// Like [`Self::edited`], for a box to tick.
    pub fn toggled(&self, name: &str) -> Option<bool> {
        let is_ticked = self.is_ticked(name);
        (self.text(&format!("{name}_was")) != is_ticked.to_string()).then_some(is_ticked)
    }

    pub fn is_ticked(&self, name: &str) -> bool {
        !self.text(name).is_empty()
    }

    /// `None` if it was left empty.
    pub fn value<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let typed = Some(self.text(name)).filter(|typed| !typed.is_empty());
        let wrong = |why| {
            Refusal::invalid(format!(
                "{} cannot be `{}`: {why}",
                name.replace('_', " "),
                text::cut(self.text(name), 60)
            ))
        };
        Ok(typed.map(str::parse).transpose().map_err(wrong)?)
    }

    /// A date and time in the zone that the form names, read as the flag of that kind is.
    pub fn time(
        &self,
        name: &str,
        read: fn(&str) -> Result<Clearable, String>,
    ) -> Result<Option<Timestamp>> {
        let time = self.text(name);
        let zone = self.text("zone");
        match read(&format!("{time} {zone}")) {
            _ if time.is_empty() => Ok(None),
            Ok(Clearable(time)) => Ok(time),
            Err(_) => refuse!(
                "`{}` is no time in the zone `{}`; a zone is named like Europe/Paris or UTC",
                text::cut(time, 60),
                text::cut(zone, 60)
            ),
        }
    }

    /// What was pasted into a box, as a file would have it, unless that is blank.
    pub fn pasted(&self, name: &str) -> Option<impl Body + use<>> {
        let mut pasted = self.verbatim(name)?.replace("\r\n", "\n");
        if !pasted.ends_with('\n') {
            pasted.push('\n');
        }
        Some(futures_util::stream::iter([Ok(pasted.into())]))
    }

    pub fn set(&mut self, name: &str, value: String) {
        self.fields.insert(name.into(), value);
    }

    pub fn into_fields(self) -> HashMap<String, String> {
        self.fields
    }
}

/// Browsers say where a request comes from, in one of two ways. Other clients forge nothing.
fn is_cross_site(headers: &HeaderMap, service: &Service) -> bool {
    let value = |name: &str| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_own = |origin: &str| {
        service.config().public_url.as_deref() == Some(origin)
            || origin.split_once("://").is_some_and(|(_, host)| Some(host) == value("host"))
    };
    match value("sec-fetch-site") {
        Some(site) => !["same-origin", "none"].contains(&site),
        None => value("origin").is_some_and(|origin| !is_own(origin)),
    }
}

fn unreadable(error: multer::Error) -> Refusal {
    match error {
        multer::Error::StreamReadFailed(cause) => cause.downcast().map_or_else(broken, |own| *own),
        other => broken(other),
    }
}

fn broken(error: impl Display) -> Refusal {
    Refusal::invalid(format!("the form could not be read ({error}); send it again"))
}

fn too_much_text(limit: usize) -> Refusal {
    let limit = text::size(limit as u64);
    let message = format!("a form holds at most {limit} of text; send it as a file");
    Refusal::new(Code::TooLarge, message)
}
