//! Finds a judge and calls its API.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use reqwest::{Method, RequestBuilder, Response, Url, header};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::output::Progress;
use crate::config::Config;
use crate::model::api::{EVENT_STREAM, Event, Failure};
use crate::model::{Refusal, refuse};
use crate::server::ShortPath;

/// Where a judge that serves the whole machine listens.
const SYSTEM_SOCKET: &str = "/run/judge/judge.sock";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Client {
    http: reqwest::Client,
    base: Url,
    /// The URL or socket, for messages.
    pub place: String,
    _socket: Option<ShortPath>,
}

impl Client {
    /// The judge at a URL or a socket.
    pub fn at(server: &str) -> Result<Self> {
        if !server.contains("://") {
            let has_port =
                server.rsplit_once(':').is_some_and(|(_, end)| end.parse::<u16>().is_ok());
            if has_port && !Path::new(server).exists() {
                refuse!("`{server}` is neither a URL nor a socket; did you mean http://{server}?");
            }
            return Self::on_socket(Path::new(server));
        }
        let base = match Url::parse(server) {
            Ok(url) if url.scheme() == "http" => url,
            _ => refuse!("`{server}` is not a judge's address; give one like http://host:7420"),
        };
        let http = reqwest::Client::builder().connect_timeout(CONNECT_TIMEOUT).build()?;
        Ok(Self { http, base, place: server.into(), _socket: None })
    }

    /// The judge on this machine.
    pub fn nearby(config: &Config) -> Result<Self> {
        let system = Path::new(SYSTEM_SOCKET);
        Self::on_socket(if !config.socket_is_named && system.exists() {
            system
        } else {
            &config.socket
        })
    }

    pub fn on_socket(socket: &Path) -> Result<Self> {
        let place = socket.display().to_string();
        let short = ShortPath::to(socket).map_err(|error| unreachable(&place, &error))?;
        let http = reqwest::Client::builder().unix_socket(short.path.clone()).build()?;
        Ok(Self { http, base: Url::parse("http://judge")?, place, _socket: Some(short) })
    }

    /// A request for the route with these segments, which are escaped.
    pub fn request(&self, method: Method, route: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            // A URL has no way to say an empty name, `.` or `..`, and nothing has such a name.
            let route = route
                .iter()
                .map(|&name| if name.trim_matches('.').is_empty() { "-" } else { name });
            segments.pop_if_empty().extend(["api", "v1"]).extend(route);
        }
        self.http.request(method, url)
    }

    pub async fn get<T: DeserializeOwned>(&self, route: &[&str]) -> Result<T> {
        self.call(self.request(Method::GET, route)).await
    }

    pub async fn call<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let body = self.send(request).await?.bytes().await.map_err(|error| self.lost(error))?;
        serde_json::from_slice(&body)
            .with_context(|| format!("{} did not answer as a judge does", self.place))
    }

    /// Makes a long request, and shows its notes and progress meanwhile.
    pub async fn watch<T: DeserializeOwned>(
        &self,
        method: Method,
        route: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.watch_request(self.request(method, route).json(body)).await
    }

    pub async fn watch_request<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let mut response = self.send(request.header(header::ACCEPT, EVENT_STREAM)).await?;
        let (progress, mut line) = (Progress::new(), Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(|error| self.lost(error))? {
            for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
                line.extend_from_slice(piece);
                if line.ends_with(b"\n") {
                    match serde_json::from_slice(&std::mem::take(&mut line))? {
                        Event::Note(note) => progress.note(&note),
                        Event::Progress { stage, done, total } => progress.set(&stage, done, total),
                        Event::Result(value) => return Ok(serde_json::from_value(value)?),
                        Event::Error(failure) => return Err(error_of(failure)),
                    }
                }
            }
        }
        bail!("the judge at {} stopped before it had answered", self.place)
    }

    /// Copies a stored file to standard output, exactly.
    pub async fn dump(&self, route: &[&str]) -> Result<()> {
        self.download(route, u64::MAX, &mut io::stdout()).await
    }

    /// Copies a stored file of at most `limit` bytes.
    pub async fn download(
        &self,
        route: &[&str],
        mut limit: u64,
        to: &mut impl Write,
    ) -> Result<()> {
        let mut response = self.send(self.request(Method::GET, route)).await?;
        while let Some(chunk) = response.chunk().await.map_err(|error| self.lost(error))? {
            limit = limit
                .checked_sub(chunk.len() as u64)
                .context("it is longer than the judge said")?;
            to.write_all(&chunk)?;
        }
        Ok(to.flush()?)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(|error| self.lost(error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        match response.json().await {
            Ok(failure) => Err(error_of(failure)),
            Err(_) => bail!("{} answered {status}, and not as a judge does", self.place),
        }
    }

    fn lost(&self, error: reqwest::Error) -> anyhow::Error {
        let never_reached = error.is_connect();
        let error = anyhow::Error::from(error);
        match never_reached {
            true => unreachable(&self.place, error.root_cause()),
            false => anyhow!("lost the judge at {} ({})", self.place, error.root_cause()),
        }
    }
}

fn unreachable(place: &str, cause: &dyn std::error::Error) -> anyhow::Error {
    anyhow!(
        "no judge answers at {place} ({cause})\n  \
         To reach your course's judge, give its address with --server or JUDGE_SERVER.\n  \
         To start your own, run `judge serve`."
    )
}

fn error_of(failure: Failure) -> anyhow::Error {
    match failure.status {
        400..500 => Refusal::invalid(failure.detail).into(),
        _ => anyhow!(failure.detail),
    }
}
