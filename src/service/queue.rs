//! The submissions that have no verdict yet, and how far each has got.
//!
//! The database is the record: this is rebuilt from it at every start. Users take turns, and the
//! one who was served longest ago goes next.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use crate::model::{Spec, Tested};

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    arrival: Notify,
    /// How many no worker has begun.
    waiting: watch::Sender<usize>,
}

#[derive(Default)]
struct State {
    /// By user. No line is empty.
    lines: HashMap<i64, VecDeque<Arc<Pending>>>,
    last_turn: HashMap<i64, u64>,
    turns: u64,
    /// Waiting or running, by id.
    pending: HashMap<i64, Arc<Pending>>,
}

pub struct Pending {
    pub id: i64,
    user: i64,
    pub queued_at: Instant,
    /// Absent until a worker begins.
    pub progress: Mutex<Option<Progress>>,
    /// Fires once the verdict is stored.
    pub done: CancellationToken,
}

#[derive(Clone)]
pub struct Progress {
    pub spec: Arc<Spec>,
    pub runs: Vec<Tested>,
}

impl Queue {
    pub fn push(&self, id: i64, user: i64) {
        let pending = Arc::new(Pending {
            id,
            user,
            queued_at: Instant::now(),
            progress: Mutex::default(),
            done: Default::default(),
        });
        let mut state = self.state.lock();
        state.pending.insert(id, pending.clone());
        state.lines.entry(user).or_default().push_back(pending);
        self.waiting.send_modify(|count| *count += 1);
        self.arrival.notify_one();
    }

    /// Waits for the submission whose turn it is.
    pub async fn claim(&self) -> Arc<Pending> {
        loop {
            // `notify_one` leaves a permit, so an arrival between these two steps is not missed.
            if let Some(next) = self.state.lock().pop() {
                return next;
            }
            self.arrival.notified().await;
        }
    }

    /// Notes that a worker has begun on a submission, perhaps not for the first time.
    pub fn begin(&self, claimed: &Pending, spec: Arc<Spec>) {
        if claimed.progress.lock().replace(Progress { spec, runs: Vec::new() }).is_none() {
            self.waiting.send_modify(|count| *count -= 1);
        }
    }

    pub fn waiting(&self) -> watch::Receiver<usize> {
        self.waiting.subscribe()
    }

    pub fn finish(&self, claimed: &Pending) {
        self.state.lock().pending.remove(&claimed.id);
        claimed.done.cancel();
    }

    pub fn find(&self, id: i64) -> Option<Arc<Pending>> {
        self.state.lock().pending.get(&id).cloned()
    }

    pub fn waiting_of(&self, user: i64) -> usize {
        self.state.lock().lines.get(&user).map_or(0, VecDeque::len)
    }

    /// A waiting submission's place, from 1, if no more arrive.
    pub fn position(&self, id: i64) -> usize {
        let state = self.state.lock();
        let own = state.pending.get(&id).and_then(|pending| {
            let line = state.lines.get(&pending.user)?;
            Some((
                line.iter().position(|waiting| waiting.id == id)?,
                state.seniority(pending.user, line),
            ))
        });
        let Some((rounds, seniority)) = own else { return 1 };
        let ahead = state.lines.iter().map(|(&user, line)| {
            line.len().min(rounds + usize::from(state.seniority(user, line) < seniority))
        });
        ahead.sum::<usize>() + 1
    }

    /// The ids of those that were claimed, and then of those whose turns come first.
    pub fn foremost(&self, limit: usize) -> Vec<i64> {
        let state = self.state.lock();
        let turns: HashMap<_, _> = (state.lines.iter())
            .flat_map(|(&user, line)| {
                let seniority = state.seniority(user, line);
                line.iter()
                    .enumerate()
                    .map(move |(round, waiting)| (waiting.id, (round, seniority)))
            })
            .collect();
        let mut ids = Vec::from_iter(state.pending.keys().copied());
        ids.sort_unstable_by_key(|id| (turns.get(id), *id));
        ids.truncate(limit);
        ids
    }

    /// How many are waiting, and how many are being graded.
    pub fn counts(&self) -> (usize, usize) {
        let state = self.state.lock();
        let waiting = state.lines.values().map(VecDeque::len).sum();
        (waiting, state.pending.len() - waiting)
    }
}

impl State {
    /// The least goes first.
    fn seniority(&self, user: i64, line: &VecDeque<Arc<Pending>>) -> (Option<u64>, i64) {
        (self.last_turn.get(&user).copied(), line[0].id)
    }

    fn pop(&mut self) -> Option<Arc<Pending>> {
        let (&user, _) =
            self.lines.iter().min_by_key(|&(&user, line)| self.seniority(user, line))?;
        self.turns += 1;
        self.last_turn.insert(user, self.turns);
        let line = self.lines.get_mut(&user)?;
        let next = line.pop_front();
        if line.is_empty() {
            self.lines.remove(&user);
        }
        next
    }
}
