//! The daemon's side: which workers there are, and whether they have room for a job.
//!
//! A stream is first in, first out. So no more tickets are put in it than there are free slots, and
//! the daemon's scheduler picks each job at the last moment.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio::time::timeout;
use tracing::{info, warn};

use super::attempt::{Attempt, Event};
use super::broker::{Broker, consumer_for};
use super::pace;
use super::roster::{Identity, Member, Standard};
use crate::api::{self, CheckIn, Orders, PROTOCOL};
use crate::config::{Config, Nats};
use crate::model::{BINARY, Digest, Needs, Result, refuse};

const MAX_WORKERS: usize = 2000;
const MAX_INSTANCE: usize = 100;
/// How long a worker that has gone stays in the list.
const REMEMBERED: Duration = Duration::from_secs(300);

pub struct WorkerRegistry {
    pub(super) broker: Broker,
    pub(super) stream: String,
    standard: Standard,
    pub(super) state: Mutex<State>,
    /// Fires whenever there may be more room.
    pub(super) changes: watch::Sender<()>,
    /// Has the broker looked after at once.
    upkeep: Notify,
}

#[derive(Default)]
pub(super) struct State {
    pub members: BTreeMap<Identity, Member>,
    /// By their names, which are the tickets.
    pub attempts: HashMap<String, Attempt>,
    /// The consumers that are wanted, and on which connection each was last seen to be there.
    consumers: BTreeMap<Needs, Option<u64>>,
    /// Every language that some worker has had.
    languages: BTreeSet<String>,
    broker_error: Option<String>,
}

impl WorkerRegistry {
    pub async fn open(config: &Config, nats: &Nats) -> Result<Arc<Self>> {
        // The same after a restart, and different for each daemon that shares the broker.
        let mut name = Digest::default();
        name.add(rustix::system::uname().nodename().to_bytes())
            .add(config.data_dir.as_os_str().as_encoded_bytes());
        let languages =
            config.languages.iter().map(|(code, language)| (code.clone(), language.fingerprint()));
        Ok(Arc::new(Self {
            broker: Broker::connect(nats).await?,
            stream: format!("judge-{}", &name.finish().to_string()[..12]),
            standard: Standard { languages: languages.collect(), pace_us: pace::measure() },
            // One consumer is wanted from the start, so that an unfit broker is found out then.
            state: Mutex::new(State {
                consumers: [(Needs([BINARY.into()].into()), None)].into(),
                ..State::default()
            }),
            changes: watch::Sender::new(()),
            upkeep: Notify::new(),
        }))
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Takes a worker's news. `waiting_for` says how many submissions wait for one with its
    /// languages, and rejudges are stopped to make room for those.
    pub fn check_in(
        &self,
        user: &str,
        said: CheckIn,
        waiting_for: impl FnOnce(&BTreeSet<String>) -> usize,
    ) -> Result<Orders> {
        let (identity, mut member) =
            ((user.to_owned(), said.instance.clone()), Member::of(user, &said, &self.standard));
        let waiting = if said.headway.is_empty() { 0 } else { waiting_for(&member.languages) };
        let state = &mut *self.state.lock();
        if said.instance.len() > MAX_INSTANCE
            || state.members.len() >= MAX_WORKERS && !state.members.contains_key(&identity)
        {
            refuse!(Conflict: "a daemon takes {MAX_WORKERS} workers, with names of {MAX_INSTANCE} bytes");
        }
        let old = state.members.remove(&identity);
        log_change(old.as_ref(), &member);
        member.running = old.map_or(0, |old| old.running);
        // A worker that was started again takes the place of its former self in the list.
        state.members.retain(|_, other| {
            other.is_connected()
                || other.running > 0
                || other.graded_on.worker != member.graded_on.worker
        });
        for code in &member.languages {
            if state.languages.insert(code.clone()) {
                state.consumers.entry(Needs([code.clone()].into())).or_default();
                self.upkeep.notify_one();
            }
        }
        let consumers =
            state.consumers.keys().filter(|needs| member.can_grade(needs)).map(consumer_for);
        let mut orders = Orders {
            stream: self.stream.clone(),
            consumers: consumers.collect(),
            stop: Vec::new(),
        };
        let complaint = member.warnings.first().filter(|_| said.protocol != PROTOCOL).cloned();
        let mut wanted = waiting.saturating_sub(
            state.attempts.values().filter(|attempt| attempt.is_giving_way).count(),
        );
        for headway in said.headway {
            match state
                .attempts
                .get_mut(&headway.attempt)
                .filter(|attempt| attempt.is_held_by(&identity))
            {
                Some(attempt) => {
                    if wanted > 0 && !attempt.is_watched && !attempt.is_giving_way {
                        (attempt.is_giving_way, wanted) = (true, wanted - 1);
                    }
                    orders.stop.extend(attempt.is_giving_way.then(|| headway.attempt.clone()));
                    attempt.tell(Event::Headway(headway));
                }
                None => {
                    member.clearing += usize::from(headway.is_stopping);
                    orders.stop.push(headway.attempt);
                }
            }
        }
        state.members.insert(identity.clone(), member);
        if let Some(complaint) = complaint {
            refuse!(Conflict: "the daemon cannot use this worker: {complaint}");
        }
        if said.leaving {
            state
                .attempts
                .values()
                .filter(|attempt| attempt.is_held_by(&identity))
                .for_each(|attempt| attempt.tell(Event::Left));
        }
        self.changes.send_replace(());
        Ok(orders)
    }

    /// Whether a ticket for such a job would be taken at once.
    pub fn has_room(&self, needs: &Needs) -> bool {
        self.has_room_in(&mut self.state.lock(), needs)
    }

    pub(super) fn has_room_in(&self, state: &mut State, needs: &Needs) -> bool {
        let able: Vec<_> = state
            .members
            .values()
            .filter(|member| member.free_slots() > 0 && member.can_grade(needs))
            .collect();
        let offered = state.attempts.values().filter_map(Attempt::on_offer);
        let rivals = offered.filter(|other| able.iter().any(|member| member.can_grade(other)));
        if rivals.count() >= able.iter().map(|member| member.free_slots()).sum() {
            return false;
        }
        let seen_on = state.consumers.entry(needs.clone()).or_insert_with(|| {
            self.upkeep.notify_one();
            None
        });
        seen_on.is_some() && *seen_on == self.broker.connection()
    }

    pub fn has_free_slot(&self) -> bool {
        self.state.lock().members.values().any(|member| member.free_slots() > 0)
    }

    /// The names of the workers that could grade such a job, busy or not.
    pub fn able(&self, needs: &Needs) -> Vec<String> {
        let state = self.state.lock();
        let able = state.members.values().filter(|member| member.can_grade(needs));
        able.map(|member| member.graded_on.worker.clone()).collect()
    }

    /// Whether any worker has had a language since the daemon started.
    pub fn has_had(&self, language: &str) -> bool {
        self.state.lock().languages.contains(language)
    }

    pub fn workers(&self) -> Vec<api::Worker> {
        let mut workers: Vec<_> = self.state.lock().members.values().map(Member::view).collect();
        workers.sort_by(|a, b| a.name.cmp(&b.name));
        workers
    }

    pub fn trouble(&self) -> Option<String> {
        let place = &self.broker.place;
        match self.broker.connection() {
            None => Some(format!("the broker at {place} is unreachable or refuses the password, so no job goes out")),
            Some(_) => self.state.lock().broker_error.as_ref().map(|error| format!("the broker at {place} fails ({error}); it needs JetStream (-js), and the permissions in docs/cluster.md")),
        }
    }

    /// Has every consumer looked for again, after a ticket went astray.
    pub(super) fn doubt_the_broker(&self) {
        self.state.lock().consumers.values_mut().for_each(|seen_on| *seen_on = None);
        self.upkeep.notify_one();
    }

    /// Keeps the broker's stream and consumers in place, and forgets workers that have gone.
    pub async fn keep_up(&self) -> ! {
        let mut known_trouble = None;
        loop {
            let connection = self.broker.connection();
            let unseen = |(_, seen_on): &(Needs, Option<u64>)| {
                connection.is_some() && *seen_on != connection
            };
            let consumers = self.state.lock().consumers.clone();
            for (needs, _) in consumers.into_iter().filter(unseen) {
                let prepared = self.broker.prepare(&self.stream, &consumer_for(&needs)).await;
                let mut state = self.state.lock();
                state.broker_error = prepared.err().map(|error| error.to_string());
                if state.broker_error.is_some() {
                    break;
                }
                state.consumers.insert(needs, connection);
                self.changes.send_replace(());
            }
            self.state.lock().members.retain(|_, member| member.last_heard.elapsed() < REMEMBERED);
            let trouble = self.trouble();
            match &trouble {
                _ if trouble == known_trouble => {}
                Some(trouble) => warn!("{trouble}"),
                None => info!("the broker is in order"),
            }
            known_trouble = trouble;
            let _ = timeout(Duration::from_millis(500), self.upkeep.notified()).await;
        }
    }
}

fn log_change(old: Option<&Member>, new: &Member) {
    let worker = &new.graded_on.worker;
    match (old.is_some_and(Member::is_connected), new.is_connected()) {
        (false, true) => info!(worker, slots = new.slots, "a worker has joined"),
        (true, false) => info!(worker, "a worker has left"),
        _ => {}
    }
    for warning in
        new.warnings.iter().filter(|warning| old.is_none_or(|old| !old.warnings.contains(warning)))
    {
        warn!(worker, "{warning}");
    }
}
