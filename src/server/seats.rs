//! How many connections there is room for, and whose they are. An open connection holds a seat.
//!
//! The TCP port, the daemon's own user and the machine's other users each have their own seats, so
//! that no crowd shuts out the operator. No user may take more than a share of them, so that none
//! shuts out the rest. All the seats together leave descriptors for grading.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, geteuid, getrlimit, setrlimit};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::warn;

use crate::config::Config;
use crate::model::{Result, refuse};

/// For each user of the machine but the daemon's own.
const SEATS_PER_LOGIN: usize = 32;
/// However few seats there are, a user may have as many as one browser takes.
const LEAST_PER_USER: usize = 6;
/// How many may be hearing at once that there is no room. Any more are closed without a word.
const REFUSALS: usize = 32;
/// The descriptors kept for the database, the listeners and the refusals, and for each worker.
const RESERVED: u64 = 64 + REFUSALS as u64;
const RESERVED_PER_WORKER: u64 = 32;

/// Where a request came from.
#[derive(Clone, Copy)]
pub enum Peer {
    Local { uid: u32 },
    Remote,
}

pub struct Seats {
    remote: Arc<Semaphore>,
    owner: Arc<Semaphore>,
    local: Arc<Semaphore>,
    logins: Shares,
    users: Arc<Shares>,
    refusals: Arc<Semaphore>,
}

impl Seats {
    pub fn new(config: &Config) -> Self {
        let count = seat_count(config);
        Self {
            remote: seats(count),
            owner: seats(count),
            local: seats(count),
            logins: Shares::of(SEATS_PER_LOGIN),
            users: Arc::new(Shares::of((count / 4).max(LEAST_PER_USER))),
            refusals: seats(REFUSALS),
        }
    }

    pub fn take(&self, peer: Peer) -> Option<Seat> {
        let permits = match peer {
            Peer::Remote => vec![take(&self.remote)?],
            Peer::Local { uid } if uid == geteuid().as_raw() => vec![take(&self.owner)?],
            Peer::Local { uid } => vec![self.logins.take(uid.into())?, take(&self.local)?],
        };
        Some(Seat { _permits: permits, users: self.users.clone(), holder: Mutex::default() })
    }

    /// Room for a connection that has no seat, for as long as it takes to tell it so.
    pub fn take_for_refusal(&self) -> Option<OwnedSemaphorePermit> {
        take(&self.refusals)
    }
}

pub struct Seat {
    _permits: Vec<OwnedSemaphorePermit>,
    users: Arc<Shares>,
    holder: Mutex<Holder>,
}

#[derive(Default)]
enum Holder {
    #[default]
    Unknown,
    User {
        _share: OwnedSemaphorePermit,
    },
    OverLimit,
}

impl Seat {
    /// Counts the connection as this user's, until it closes or carries another user's request.
    pub fn assign_to(&self, user: i64) -> Result<()> {
        let mut holder = self.holder.lock();
        // The last request's share is given back first, since it may be this same user's.
        *holder = Holder::OverLimit;
        let Some(_share) = self.users.take(user) else {
            refuse!(
                Busy: "you have {} connections open, which is the limit for one user; let some \
                of your requests finish, and try again",
                self.users.each
            )
        };
        *holder = Holder::User { _share };
        Ok(())
    }

    /// Whether its user had too many connections already. It must then be closed.
    pub fn is_over_limit(&self) -> bool {
        matches!(*self.holder.lock(), Holder::OverLimit)
    }
}

/// The same number of seats for each of many holders, who are known by their ids.
struct Shares {
    each: usize,
    by_id: Mutex<HashMap<i64, Arc<Semaphore>>>,
}

impl Shares {
    fn of(each: usize) -> Self {
        Self { each, by_id: Mutex::default() }
    }

    fn take(&self, id: i64) -> Option<OwnedSemaphorePermit> {
        let mut by_id = self.by_id.lock();
        by_id.retain(|_, seats| seats.available_permits() < self.each);
        take(by_id.entry(id).or_insert_with(|| seats(self.each)))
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
