//! One connection: it is served if there is a seat for it, and is not waited for too long.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, Request, StatusCode, header};
use futures_util::TryFutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::debug;

use super::error::HttpError;
use super::pace::Paced;
use super::seats::{Peer, Seat, Seats};
use crate::config::Config;

/// How long a refusal may take, and how long a closing connection is still listened to.
const LINGER: Duration = Duration::from_secs(2);
/// The most that is buffered for a connection, and so the longest head of a request.
const BUFFER: usize = 64 << 10;

pub struct Acceptor {
    router: Router,
    busy: Router,
    patience: Duration,
    seats: Arc<Seats>,
    /// They close with the acceptor, so a stop looks like a lost connection, which a client outlasts.
    connections: JoinSet<()>,
}

impl Acceptor {
    pub fn new(router: Router, config: &Config) -> Self {
        let busy = async || {
            let detail = "the judge has too many connections open; try again in a moment";
            ([(header::RETRY_AFTER, "1")], HttpError::new(StatusCode::SERVICE_UNAVAILABLE, detail))
        };
        Self {
            router,
            busy: Router::new().fallback(busy),
            patience: config.client_timeout,
            seats: Arc::new(Seats::new(config)),
            connections: JoinSet::new(),
        }
    }

    /// Serves or refuses a connection, in a task of its own.
    pub fn admit(
        &mut self,
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        peer: Peer,
    ) {
        while self.connections.try_join_next().is_some() {}
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(self.patience).max_buf_size(BUFFER);
        let mut stream = Paced::new(stream, self.patience);
        if let Some(seat) = self.seats.take(peer) {
            let router = self.router.clone();
            let seats = self.seats.clone();
            self.connections.spawn(serve(http, stream, router, peer, seat, seats));
        } else if let Some(room) = self.seats.take_for_refusal() {
            debug!("refusing a connection, as too many are open");
            http.keep_alive(false);
            let busy = TowerToHyperService::new(self.busy.clone());
            let refusal = timeout(LINGER, async move {
                let _ = http.serve_connection(TokioIo::new(&mut stream), busy).await;
                linger(stream).await
            });
            self.connections.spawn(async move {
                let _ = refusal.await;
                drop(room)
            });
        }
    }
}

/// Answers the requests on a connection. Each can find its [`Peer`] and its [`Seat`] among its
/// extensions.
async fn serve(
    http: http1::Builder,
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    router: Router,
    peer: Peer,
    seat: Seat,
    seats: Arc<Seats>,
) {
    let router = TowerToHyperService::new(router);
    let seat = Arc::new(seat);
    let answer = service_fn(|mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer);
        request.extensions_mut().insert(seat.clone());
        router.call(request).map_ok(|mut response| {
            if seat.is_over_limit() {
                let headers = response.headers_mut();
                headers.insert(header::CONNECTION, HeaderValue::from_static("close"));
                headers.insert(header::RETRY_AFTER, HeaderValue::from_static("1"));
            }
            response
        })
    });
    if let Err(error) = http.serve_connection(TokioIo::new(&mut stream), answer).await {
        debug!("a connection ended badly: {error}");
    } else if !seat.is_over_limit() {
        linger(stream).await;
    } else if let Some(_room) = seats.take_for_refusal() {
        // If a user's refused connections lingered in their seats, they could still fill them all.
        drop(seat);
        linger(stream).await;
    }
}

/// Closing on a client that is still sending would lose it the refusal that it was given.
async fn linger(mut stream: impl AsyncRead + Unpin) {
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}
