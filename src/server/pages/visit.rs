//! Who is looking at a page, and what every page shows around its content.

use std::collections::HashMap;
use std::sync::Arc;

use askama::Template;
use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{Html, IntoResponse, Response};
use tokio::sync::mpsc::UnboundedReceiver;

use super::form::Form;
use super::sign_in;
use crate::api::Event;
use crate::model::{self, Digest, Error, Refusal, Role, fault, plain_faults};
use crate::server::error::{HttpError, Result};
use crate::server::extract::{credentials, identify};
use crate::service::{Account, Caller, Credentials, Reporter, Service};

#[derive(Clone)]
pub struct Visitor {
    account: Result<Account>,
    /// The secret of the session that they came in, if that is how they are known.
    pub session: Option<String>,
}

impl Visitor {
    pub async fn of(parts: &Parts, service: &Service) -> Self {
        let cookie = sign_in::cookie_in(&parts.headers, service);
        let (credentials, session) = match (credentials(parts), cookie) {
            (Credentials::Nothing, Some(secret)) => {
                (Credentials::Session(secret), Some(secret.into()))
            }
            (other, _) => (other, None),
        };
        let account = identify(parts, service, credentials).await;
        Self { session: session.filter(|_| account.is_ok()), account }
    }

    pub fn is_known(&self) -> bool {
        self.account.is_ok()
    }

    /// What this session's forms must carry. Another site cannot read it, or work it out.
    pub fn form_token(&self) -> Option<String> {
        let secret = self.session.as_ref()?;
        Some(Digest::default().add("form").add(secret).finish().to_string())
    }
}

/// What the layout is filled from.
#[derive(Default)]
pub struct PageContext {
    /// Empty for a stranger.
    pub user: String,
    pub is_staff: bool,
    pub is_instructor: bool,
    /// Empty outside a session.
    pub form_token: String,
    pub path: String,
    /// Whether a form was sent, and what came of it.
    pub answers_a_form: bool,
    pub done: Option<String>,
    pub error: Option<String>,
    pub notes: Vec<String>,
    typed: HashMap<String, String>,
    status: StatusCode,
}

impl PageContext {
    pub fn new(visitor: &Visitor, path: &str) -> Self {
        let caller =
            visitor.account.clone().ok().and_then(|account| Caller::try_from(account).ok());
        let (user, role) = caller
            .map(|caller| (caller.profile.name.clone(), caller.profile.role))
            .unwrap_or_default();
        Self {
            user,
            is_staff: role.is_staff(),
            is_instructor: role == Role::Instructor,
            form_token: visitor.form_token().unwrap_or_default(),
            path: path.into(),
            ..Self::default()
        }
    }

    pub fn is_at(&self, path: &str) -> bool {
        self.path == path
    }

    /// What a field held when its form was refused, so that nobody types it twice.
    pub fn typed(&self, name: &str) -> &str {
        self.typed_or(name, "")
    }

    pub fn typed_or<'a>(&'a self, name: &str, otherwise: &'a str) -> &'a str {
        self.typed.get(name).map_or(otherwise, String::as_str)
    }

    /// An unticked box sends nothing, so a hidden field beside it tells that its form was sent.
    pub fn ticked_or(&self, name: &str, otherwise: bool) -> bool {
        let was_sent = self.typed.contains_key(&format!("{name}_was"));
        if was_sent { self.typed.contains_key(name) } else { otherwise }
    }

    /// Gives the result of a form's action, or else notes why it failed.
    pub fn outcome<T>(&mut self, result: model::Result<T>, form: Form) -> Option<T> {
        self.answers_a_form = true;
        result
            .map_err(|error| {
                self.fail(error.into());
                self.typed = form.into_fields();
            })
            .ok()
    }

    pub fn fail(&mut self, error: HttpError) {
        (self.status, self.error) = (error.status(), Some(error.0.detail));
    }

    pub fn show(&self, page: impl Template) -> Result<Response> {
        let html = page.render().map_err(Error::from)?;
        Ok((self.status, Html(html)).into_response())
    }
}

/// A request for a page, from someone who has the proof `P`.
pub struct Visit<P> {
    pub service: Arc<Service>,
    pub by: P,
    pub page: PageContext,
    /// Its notes are shown with the [`Self::outcome`].
    pub report: Reporter,
    events: UnboundedReceiver<Event>,
}

impl<P> Visit<P> {
    /// The notes that have been reported since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        let events = std::iter::from_fn(|| self.events.try_recv().ok());
        events
            .filter_map(|event| if let Event::Note(note) = event { Some(note) } else { None })
            .collect()
    }

    pub fn outcome<T>(&mut self, result: model::Result<T>, form: Form) -> Option<T> {
        self.page.notes = self.take_notes();
        self.page.outcome(result, form)
    }
}

impl<S: Sync> FromRequestParts<S> for Visitor {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let visitor = parts.extensions.get().cloned();
        Ok(visitor.ok_or_else(|| fault!("a page was reached around its middleware"))?)
    }
}

impl<P: TryFrom<Account, Error = Refusal>> FromRequestParts<Arc<Service>> for Visit<P> {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self> {
        let visitor = Visitor::from_request_parts(parts, service).await?;
        let (page, (report, events)) =
            (PageContext::new(&visitor, parts.uri.path()), Reporter::channel());
        let by = P::try_from(visitor.account?).map_err(Error::from)?;
        Ok(Self { service: service.clone(), by, page, report, events })
    }
}

plain_faults!(askama::Error);
