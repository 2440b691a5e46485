//! One connection: whether there is room for it, and how long it is waited for.
//!
//! The TCP port, the daemon's own user and the machine's other users each have their own seats, so
//! that no crowd shuts out the operator. All the seats together leave descriptors for grading.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::{Extension, Router};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tracing::{debug, warn};

use super::error::HttpError;
use super::listen::Peer;
use super::pace::Paced;
use crate::config::Config;

/// For each user of the machine but the daemon's own.
const SEATS_PER_LOGIN: usize = 32;
/// How many may be hearing at once that there is no room. Any more are closed without a word.
const REFUSALS: usize = 32;
/// The descriptors kept for the database, the listeners and the refusals, and for each worker.
const RESERVED: u64 = 64 + REFUSALS as u64;
const RESERVED_PER_WORKER: u64 = 32;
/// How long a refusal may take, and how long a closing connection is still listened to.
const LINGER: Duration = Duration::from_secs(2);
/// The most that is buffered for a connection, and so the longest head of a request.
const BUFFER: usize = 64 << 10;

pub struct Acceptor {
    router: Router,
    busy: Router,
    patience: Duration,
    remote: Arc<Semaphore>,
    owner: Arc<Semaphore>,
    local: Arc<Semaphore>,
    logins: HashMap<u32, Arc<Semaphore>>,
    refusals: Arc<Semaphore>,
    /// They close with the acceptor, so a stop looks like a lost connection, which a client outlasts.
    connections: JoinSet<()>,
}

impl Acceptor {
    pub fn new(router: Router, config: &Config) -> Self {
        let (count, patience) = (seat_count(config), config.client_timeout);
        let busy = async || {
            let detail = "the judge has too many connections open; try again in a moment";
            ([(header::RETRY_AFTER, "1")], HttpError::new(StatusCode::SERVICE_UNAVAILABLE, detail))
        };
        Self {
            router,
            busy: Router::new().fallback(busy),
            patience,
            remote: seats(count),
            owner: seats(count),
            local: seats(count),
            logins: HashMap::new(),
            refusals: seats(REFUSALS),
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
        let stream = Paced::new(stream, self.patience);
        if let Some(seat) = self.seat(peer) {
            let talk = converse(http, stream, peer, self.router.clone());
            self.connections.spawn(async move {
                talk.await;
                drop(seat)
            });
        } else if let Some(seat) = take(&self.refusals) {
            debug!("refusing a connection, as too many are open");
            http.keep_alive(false);
            let refusal = timeout(LINGER, converse(http, stream, peer, self.busy.clone()));
            self.connections.spawn(async move {
                let _ = refusal.await;
                drop(seat)
            });
        }
    }

    fn seat(&mut self, peer: Peer) -> Option<Vec<OwnedSemaphorePermit>> {
        match peer {
            Peer::Remote => Some(vec![take(&self.remote)?]),
            Peer::Local { uid } if uid == geteuid().as_raw() => Some(vec![take(&self.owner)?]),
            Peer::Local { uid } => {
                self.logins.retain(|_, seats| seats.available_permits() < SEATS_PER_LOGIN);
                let own = self.logins.entry(uid).or_insert_with(|| seats(SEATS_PER_LOGIN));
                Some(vec![take(own)?, take(&self.local)?])
            }
        }
    }
}

fn seats(count: usize) -> Arc<Semaphore> {
    Arc::new(Semaphore::new(count))
}

fn take(seats: &Arc<Semaphore>) -> Option<OwnedSemaphorePermit> {
    seats.clone().try_acquire_owned().ok()
}

/// `max_connections`, or as many as the limit on descriptors allows once it has been raised.
fn seat_count(config: &Config) -> usize {
    // Each of the three kinds of seat can be full, and a connection may have a file open too.
    const PER_SEAT: u64 = 3 * 2;
    let reserved = RESERVED + RESERVED_PER_WORKER * config.threads as u64;
    let wanted = reserved + PER_SEAT * config.max_connections as u64;
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let raised = wanted.min(maximum.unwrap_or(u64::MAX));
    let allowed = match current {
        Some(current) if current < raised => {
            setrlimit(Resource::Nofile, Rlimit { current: Some(raised), maximum })
                .map_or(current, |()| raised)
        }
        _ => raised,
    };
    let count = (allowed.saturating_sub(reserved) / PER_SEAT).max(8) as usize;
    // The common limit of 4096 leaves most of the seats, and is no cause for alarm.
    if count < config.max_connections / 2 {
        warn!(
            "only {allowed} files may be open, so taking {count} connections at once; raise the \
             limit (ulimit -n, LimitNOFILE) to {wanted}, or lower max_connections"
        );
    }
    count.min(config.max_connections)
}

async fn converse(
    http: http1::Builder,
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    peer: Peer,
    router: Router,
) {
    let service = TowerToHyperService::new(tower_layer::Layer::layer(&Extension(peer), router));
    match http.serve_connection(TokioIo::new(&mut stream), service).await {
        // Closing on a client that is still sending would lose it the refusal that it was given.
        Ok(()) => drop(timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await),
        Err(error) => debug!("a connection ended badly: {error}"),
    }
}
