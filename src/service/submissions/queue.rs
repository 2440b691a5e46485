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

use super::remote::Setbacks;
use crate::model::{Needs, Obstacle, Spec, Tested};

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    arrival: Notify,
    /// How many that this machine could grade have not been begun.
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
    pub demand: Demand,
    pub setbacks: Setbacks,
    pub queued_at: Instant,
    /// Absent until a worker begins.
    pub progress: Mutex<Option<Progress>>,
    /// Fires once the verdict is stored.
    pub done: CancellationToken,
}

/// Where a job can be graded.
#[derive(Clone, PartialEq)]
pub struct Demand {
    pub needs: Needs,
    pub is_local: bool,
    pub is_remote: bool,
    /// What kept this machine from grading it the last time, and may still.
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone)]
pub struct Progress {
    pub spec: Arc<Spec>,
    pub runs: Vec<Tested>,
}

impl Queue {
    pub fn push(&self, id: i64, user: i64, demand: Demand) {
        let pending = Arc::new(Pending {
            id,
            user,
            demand,
            setbacks: Setbacks::default(),
            queued_at: Instant::now(),
            progress: Mutex::default(),
            done: Default::default(),
        });
        let mut state = self.state.lock();
        state.pending.insert(id, pending.clone());
        self.count(&pending, 1);
        state.lines.entry(user).or_default().push_back(pending);
        self.arrival.notify_one();
    }

    /// Takes the first, in turn, that `seat_for` has room for.
    pub fn claim<S>(
        &self,
        mut seat_for: impl FnMut(&Demand) -> Option<S>,
    ) -> Option<(Arc<Pending>, S)> {
        let mut state = self.state.lock();
        let mut lines = Vec::from_iter(&state.lines);
        lines.sort_unstable_by_key(|&(&user, line)| state.seniority(user, line));
        let mut unseated = Vec::new();
        let (user, place, seat) = lines
            .iter()
            .flat_map(|(_, line)| line.iter().enumerate())
            .find_map(|(place, pending)| {
                if unseated.contains(&&pending.demand) {
                    return None;
                }
                unseated.push(&pending.demand);
                Some((pending.user, place, seat_for(&pending.demand)?))
            })?;
        Some((state.take(user, place)?, seat))
    }

    /// Ends once something has been queued since it last did, so that no arrival is missed.
    pub async fn arrival(&self) {
        self.arrival.notified().await
    }

    /// Makes one that came to nothing the next in turn.
    pub fn put_back(&self, claimed: &Pending, demand: Demand, setbacks: Setbacks) {
        if claimed.progress.lock().is_none() {
            self.count(claimed, -1);
        }
        let Pending { id, user, queued_at, .. } = *claimed;
        let again = Arc::new(Pending {
            id,
            user,
            queued_at,
            demand,
            setbacks,
            progress: Mutex::default(),
            done: claimed.done.clone(),
        });
        self.count(&again, 1);
        let mut state = self.state.lock();
        state.pending.insert(id, again.clone());
        state.last_turn.remove(&user);
        state.lines.entry(user).or_default().push_front(again);
        self.arrival.notify_one();
    }

    /// Notes that a worker has begun on a submission, and has made `runs` after its first `from`.
    pub fn advance(
        &self,
        claimed: &Pending,
        spec: &Arc<Spec>,
        from: usize,
        runs: impl IntoIterator<Item = Tested>,
    ) {
        let mut progress = claimed.progress.lock();
        let progress = progress.get_or_insert_with(|| {
            self.count(claimed, -1);
            Progress { spec: spec.clone(), runs: Vec::new() }
        });
        if from <= progress.runs.len() {
            progress.runs.splice(from.., runs);
        }
    }

    fn count(&self, pending: &Pending, change: isize) {
        // One that waits for a repair must not keep rejudges waiting too.
        if pending.demand.is_local && pending.demand.obstacle.is_none() {
            self.waiting.send_modify(|count| *count = count.saturating_add_signed(change));
        }
    }

    /// Of one that has not been claimed and is so.
    pub fn find_demand(&self, mut is_so: impl FnMut(&Demand) -> bool) -> Option<Demand> {
        let (state, mut seen) = (self.state.lock(), Vec::new());
        let mut demands = state.lines.values().flatten().map(|pending| &pending.demand);
        demands
            .find(|&demand| {
                !seen.contains(&demand) && {
                    seen.push(demand);
                    is_so(demand)
                }
            })
            .cloned()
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

    fn take(&mut self, user: i64, place: usize) -> Option<Arc<Pending>> {
        self.turns += 1;
        self.last_turn.insert(user, self.turns);
        let line = self.lines.get_mut(&user)?;
        let next = line.remove(place);
        if line.is_empty() {
            self.lines.remove(&user);
        }
        next
    }
}
