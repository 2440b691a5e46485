//! Finds a judge and calls its API.

use std::io::{self, Write};
use std::net::IpAddr;
use std::path::Path;
use std::time::{Duration, Instant};

use reqwest::header::{self, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, Url, redirect};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::output::{self, Progress};
use crate::api::{EVENT_STREAM, Event, Failure, Preview, Status};
use crate::config::Config;
use crate::model::{
    Code, Context, Error, FaultKind, Refusal, Result, bail, fault, plain_faults, refuse,
};
use crate::server::ShortPath;

/// Where a judge that serves the whole machine listens.
const SYSTEM_SOCKET: &str = "/run/judge/judge.sock";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Client {
    http: reqwest::Client,
    base: Url,
    authorization: Option<HeaderValue>,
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
            Ok(url) if ["http", "https"].contains(&url.scheme()) => url,
            _ => refuse!(
                "`{server}` is not a judge's address; give one like https://judge.example.edu"
            ),
        };
        let builder = match base.scheme() {
            "https" => builder(),
            _ => builder().tls_certs_only([]),
        };
        let builder = if is_loopback(&base) { builder.no_proxy() } else { builder };
        let http = builder.connect_timeout(CONNECT_TIMEOUT).build()?;
        Ok(Self { http, base, authorization: None, place: server.into(), _socket: None })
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
        let http = builder().tls_certs_only([]).unix_socket(short.path.clone()).build()?;
        Ok(Self {
            http,
            base: Url::parse("http://localhost")?,
            authorization: None,
            place,
            _socket: Some(short),
        })
    }

    pub fn with_token(self, token: &str) -> Result<Self> {
        let Ok(mut value) = HeaderValue::from_str(&format!("Bearer {token}")) else {
            refuse!("that is not a token; copy it again, whole and on one line")
        };
        value.set_sensitive(true);
        Ok(Self { authorization: Some(value), ..self })
    }

    pub fn warn_if_in_clear(&self) {
        if self.base.scheme() == "http" && !is_loopback(&self.base) {
            output::note(&format!(
                "warning: {} is not HTTPS, so the token is sent in clear and anyone on the way can read it",
                self.place
            ));
        }
    }

    /// Repeats `attempt` for a while if the connection is lost, as it is when the judge restarts.
    pub async fn patiently<T>(&self, attempt: impl AsyncFn() -> Result<T>) -> Result<T> {
        let (mut first_lost, mut pause) = (None, Duration::from_millis(50));
        loop {
            match attempt().await {
                Err(error) if error.is(FaultKind::Unreachable) => {
                    let since = first_lost.get_or_insert_with(|| {
                        output::note(&format!("lost the judge at {}; reconnecting", self.place));
                        Instant::now()
                    });
                    if since.elapsed() > PATIENCE {
                        return Err(error);
                    }
                    tokio::time::sleep(pause).await;
                    pause = (pause * 2).min(Duration::from_secs(1));
                }
                ended => return ended,
            }
        }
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
        let authorization = self.authorization.clone().map(|value| (header::AUTHORIZATION, value));
        self.http.request(method, url).headers(authorization.into_iter().collect())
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

    /// Posts a change, or with `dry_run` only asks what it would do.
    pub async fn change<T: DeserializeOwned>(
        &self,
        route: &[&str],
        body: &impl Serialize,
        dry_run: bool,
    ) -> Result<T> {
        let request = self.change_request(Method::POST, route, dry_run).await?;
        self.watch_request(request.json(body)).await
    }

    /// A request for a change, which with `dry_run` only asks what the change would do.
    pub async fn change_request(
        &self,
        method: Method,
        route: &[&str],
        dry_run: bool,
    ) -> Result<RequestBuilder> {
        if dry_run {
            self.refuse_first_release().await?;
        }
        Ok(self.request(method, route).query(&Preview { dry_run }))
    }

    /// A daemon of the first release ignores `dry_run` on most routes, and would make the change.
    pub async fn refuse_first_release(&self) -> Result<()> {
        let Status { version, .. } = self.get(&["status"]).await?;
        if version == "0.1.0" {
            refuse!(
                "the judge at {} is version {version}, which is too old for this; upgrade and \
                 restart it",
                self.place
            );
        }
        Ok(())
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
            // A proxy says so while the judge behind it is away.
            Err(_) if (502..=504).contains(&status.as_u16()) => Err(Error::fault(
                FaultKind::Unreachable,
                format!("{} answered {status}", self.place),
            )),
            Err(_) => bail!(
                "{} answered {status}, and not as a judge does; check the address",
                self.place
            ),
        }
    }

    fn lost(&self, error: reqwest::Error) -> Error {
        let cause = Error::of(FaultKind::Unreachable, &error);
        if error.is_connect() {
            return unreachable(&self.place, cause.cause());
        }
        let message = format!("lost the judge at {} ({})", self.place, cause.cause());
        Error::fault(FaultKind::Unreachable, message)
    }
}

plain_faults!(reqwest::Error, url::ParseError);

/// Without `tls_certs_only`, building a client reads all the system's certificates.
fn builder() -> reqwest::ClientBuilder {
    // This fails only if it is installed already.
    #[expect(deprecated, reason = "the provider with post-quantum ciphers is a far heavier build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    reqwest::Client::builder().redirect(redirect::Policy::none())
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn unreachable(place: &str, cause: impl std::fmt::Display) -> Error {
    let advice = "To reach your course's judge, run `judge login URL`, or name it with --server or JUDGE_SERVER.\n  \
                  To start your own, run `judge serve`.";
    Error::fault(
        FaultKind::Unreachable,
        format!("no judge answers at {place} ({cause})\n  {advice}"),
    )
}

fn error_of(failure: Failure) -> Error {
    let code = match failure.status {
        401 => Code::Unauthenticated,
        404 => Code::NotFound,
        400..500 => Code::Invalid,
        _ => return fault!("{}", failure.detail),
    };
    Refusal::new(code, failure.detail).with_hint(failure.hint).into()
}
