//! Signing in and out, and the cookie that a session lives in.

use askama::Template;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Redirect, Response};
use serde::{Deserialize, Serialize};

use super::form::Form;
use super::visit::{PageContext, Visitor};
use crate::server::Shared;
use crate::server::error::{HttpError, Result};
use crate::server::extract::{Path, Query};
use crate::service::{SESSION_LIFE, Service};

const PATH: &str = "/sign-in";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Onward {
    next: String,
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    page: &'a PageContext,
    next: &'a str,
}

/// Where to sign in on the way to `wanted`.
pub fn address(wanted: &Uri) -> String {
    let next = wanted.path_and_query().map(ToString::to_string).filter(|next| next != "/");
    let query = next.and_then(|next| serde_urlencoded::to_string(Onward { next }).ok());
    query.map_or(PATH.into(), |query| format!("{PATH}?{query}"))
}

pub async fn page(visitor: Visitor, Query(Onward { next }): Query<Onward>) -> Result<Response> {
    let page = PageContext::new(&visitor, PATH);
    page.show(SignIn { page: &page, next: &next })
}

pub async fn with_token(State(service): Shared, visitor: Visitor, form: Form) -> Result<Response> {
    let mut page = PageContext::new(&visitor, PATH);
    let next = form.text("next").to_owned();
    let secret = service.sign_in(form.text("token")).await;
    match page.outcome(secret, form) {
        Some(secret) => enter(&service, visitor, &secret, &next).await,
        None => page.show(SignIn { page: &page, next: &next }),
    }
}

pub async fn with_link(
    State(service): Shared,
    visitor: Visitor,
    method: Method,
    headers: HeaderMap,
    Path(secret): Path<String>,
) -> Result<Response> {
    let mut page = PageContext::new(&visitor, PATH);
    // Another site must not swap a visitor's account for its own, to read what they then submit.
    // And whatever only checks a link must not use it up.
    if headers.get("sec-fetch-site").is_some_and(|site| site != "none") {
        page.fail(HttpError::new(
            StatusCode::FORBIDDEN,
            "another page led to this link; if you made it yourself, paste it into the address bar",
        ));
    } else if method == Method::GET {
        match service.follow_link(&secret).await {
            Ok(secret) => return enter(&service, visitor, &secret, "/").await,
            Err(error) => page.fail(HttpError::from(error)),
        }
    }
    page.show(SignIn { page: &page, next: "" })
}

pub async fn sign_out(State(service): Shared, visitor: Visitor, _: Form) -> Result<Response> {
    leave(&service, visitor).await?;
    Ok(([(header::SET_COOKIE, cookie(&service, "", 0))], Redirect::to(PATH)).into_response())
}

async fn enter(service: &Service, visitor: Visitor, secret: &str, next: &str) -> Result<Response> {
    leave(service, visitor).await?;
    // Browsers read `//host` and `/\host` as another site.
    let is_here = next.starts_with('/')
        && !next.starts_with("//")
        && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    let cookie = cookie(service, secret, SESSION_LIFE.as_secs());
    Ok(([(header::SET_COOKIE, cookie)], Redirect::to(if is_here { next } else { "/" }))
        .into_response())
}

async fn leave(service: &Service, visitor: Visitor) -> Result<()> {
    if let Some(secret) = visitor.session {
        service.sign_out(&secret).await?;
    }
    Ok(())
}

pub fn cookie_in<'a>(headers: &'a HeaderMap, service: &Service) -> Option<&'a str> {
    let lines = headers
        .get_all(header::COOKIE)
        .iter()
        .filter_map(|line| str::from_utf8(line.as_bytes()).ok());
    let mut cookies =
        lines.flat_map(|line| line.split(';')).filter_map(|pair| pair.trim().split_once('='));
    let wanted = cookie_name(service);
    cookies.find(|(name, _)| *name == wanted).map(|(_, secret)| secret)
}

/// `Lax`, so that a link from a course's own site finds a student signed in.
fn cookie(service: &Service, secret: &str, seconds: i64) -> String {
    let secure = if is_https(service) { "; Secure" } else { "" };
    format!(
        "{}={secret}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}",
        cookie_name(service)
    )
}

/// Cookies ignore ports, so each judge on a host has a name of its own. The prefix keeps other
/// hosts of the same domain from setting it.
fn cookie_name(service: &Service) -> String {
    let port = service.url().and_then(|url| url.rsplit_once(':')?.1.parse::<u16>().ok());
    let prefix = if is_https(service) { "__Host-" } else { "" };
    format!("{prefix}judge{}", port.map(|port| format!("-{port}")).unwrap_or_default())
}

fn is_https(service: &Service) -> bool {
    service.url().is_some_and(|url| url.starts_with("https:"))
}
