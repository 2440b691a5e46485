//! One attempt at a job on another machine, from its ticket to its result.
//!
//! An attempt exists for as long as its [`Seat`] does, and only in memory. Its name is random and
//! never used again. So a result that is late, repeated, or from before a restart finds nothing.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;
use tracing::debug;

use super::SILENCE;
use super::broker::consumer_for;
use super::registry::{State, WorkerRegistry};
use super::roster::Identity;
use crate::api::{Assignment, Headway, Outcome};
use crate::model::{
    Blob, Code, GradedOn, Hash, Job, Judgement, Needs, Refusal, Result, Tested, names, refuse, text,
};

/// A ticket that nobody claims in this time is given up. A frozen worker keeps one for less.
const UNCLAIMED: Duration = Duration::from_secs(5);

pub(super) struct Attempt {
    needs: Needs,
    /// Absent until its ticket is published.
    job: Option<Job>,
    /// A submission is, and a rejudge is not.
    pub is_watched: bool,
    /// Whether it is to stop, for the sake of one that is.
    pub is_giving_way: bool,
    files: OnceLock<HashMap<Hash, Blob>>,
    holder: Option<Identity>,
    events: UnboundedSender<Event>,
}

pub(super) enum Event {
    Claimed(GradedOn),
    Headway(Headway),
    Ended(Outcome),
    Left,
}

impl Attempt {
    pub fn on_offer(&self) -> Option<&Needs> {
        self.holder.is_none().then_some(&self.needs)
    }

    pub fn is_held_by(&self, worker: &Identity) -> bool {
        self.holder.as_ref() == Some(worker)
    }

    fn is_held_by_user(&self, user: &str) -> bool {
        self.holder.as_ref().is_some_and(|(holder, _)| holder == user)
    }

    pub fn tell(&self, event: Event) {
        // Its seat takes it out of the list before it stops listening.
        let _ = self.events.send(event);
    }
}

impl State {
    fn end(&mut self, attempt: &str) -> Option<Attempt> {
        let attempt = self.attempts.remove(attempt)?;
        if let Some(member) =
            attempt.holder.as_ref().and_then(|holder| self.members.get_mut(holder))
        {
            member.running = member.running.saturating_sub(1);
        }
        Some(attempt)
    }
}

/// Why an attempt gave no judgement.
pub enum Setback {
    /// No worker took its ticket.
    Unclaimed,
    /// It gave way to a submission, or its worker handed it back until a repair.
    Stopped,
    Lost {
        worker: String,
    },
    Failed {
        worker: String,
        why: String,
    },
}

/// Room for one job on some worker.
pub struct Seat {
    registry: Arc<WorkerRegistry>,
    needs: Needs,
    attempt: String,
    events: UnboundedReceiver<Event>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.registry.state.lock().end(&self.attempt);
        self.registry.changes.send_replace(());
    }
}

impl Seat {
    /// Has a worker grade `job`. `watch` is given how many runs came before, and then some more. A
    /// job with no `watch` may be stopped for one that has it, and then keeps its runs.
    pub async fn grade(
        mut self,
        job: &mut Job,
        watch: Option<&(dyn Fn(usize, Vec<Tested>) + Sync)>,
    ) -> Result<(Judgement, GradedOn), Setback> {
        let (registry, sent) = (self.registry.clone(), job.stripped());
        let tests = sent.spec.tests.len();
        if let Some(attempt) = registry.state.lock().attempts.get_mut(&self.attempt) {
            (attempt.job, attempt.is_watched) = (Some(sent), watch.is_some());
        }
        if let Err(error) = registry
            .broker
            .publish(&registry.stream, &consumer_for(&self.needs), &self.attempt)
            .await
        {
            // It may have got through all the same, so it is waited for as usual.
            debug!("could not publish a ticket: {error}");
            registry.doubt_the_broker();
        }
        let Ok(Some(Event::Claimed(graded_on))) = timeout(UNCLAIMED, self.events.recv()).await
        else {
            registry.doubt_the_broker();
            return Err(Setback::Unclaimed);
        };
        watch.inspect(|watch| watch(0, Vec::new()));
        let is_sound = |runs: &[Tested]| {
            runs.iter().all(|tested| {
                tested.test < tests
                    && tested.run.case == job.spec.case(&job.spec.tests[tested.test])
            })
        };
        let outcome = loop {
            match timeout(SILENCE, self.events.recv()).await {
                Ok(Some(Event::Headway(Headway { from, runs, .. }))) => {
                    watch
                        .filter(|_| from.saturating_add(runs.len()) <= tests && is_sound(&runs))
                        .inspect(|watch| watch(from, runs));
                }
                Ok(Some(Event::Ended(outcome))) => break outcome,
                _ => return Err(Setback::Lost { worker: graded_on.worker }),
            }
        };
        let why = match outcome {
            Outcome::Graded(judgement) if is_sound(&judgement.runs) => {
                let toolchain = judgement.toolchain.map(|version| text::cut(&version, 200));
                return Ok((Judgement { toolchain, ..judgement }, graded_on));
            }
            Outcome::Graded(_) => "its runs are not of this job's tests".into(),
            Outcome::Failed(why) => text::cut(&why, 2000),
            Outcome::Stopped(runs) => {
                job.known.extend(runs.into_iter().map(|run| (run.case, run)));
                return Err(Setback::Stopped);
            }
        };
        Err(Setback::Failed { worker: graded_on.worker, why })
    }
}

impl WorkerRegistry {
    pub fn reserve(self: &Arc<Self>, needs: &Needs) -> Option<Seat> {
        let mut state = self.state.lock();
        if !self.has_room_in(&mut state, needs) {
            return None;
        }
        let (attempt, (sender, events)) = (names::random().ok()?, unbounded_channel());
        let offer = Attempt {
            needs: needs.clone(),
            job: None,
            is_watched: false,
            is_giving_way: false,
            files: OnceLock::new(),
            holder: None,
            events: sender,
        };
        state.attempts.insert(attempt.clone(), offer);
        Some(Seat { registry: self.clone(), needs: needs.clone(), attempt, events })
    }

    /// Gives an attempt to the first worker that asks for it.
    pub fn claim(&self, user: &str, instance: String, attempt: &str) -> Result<Assignment> {
        let (identity, state) = ((user.to_owned(), instance), &mut *self.state.lock());
        let attempt = state.attempts.get_mut(attempt).filter(|attempt| attempt.holder.is_none());
        let (job, attempt) =
            attempt.and_then(|attempt| Some((attempt.job.clone()?, attempt))).ok_or_else(over)?;
        let Some(member) =
            state.members.get_mut(&identity).filter(|member| member.can_grade(&attempt.needs))
        else {
            refuse!(Conflict: "this worker has not checked in as one that can grade that job")
        };
        (member.running, member.last_heard) = (member.running + 1, Instant::now());
        attempt.holder = Some(identity);
        attempt.tell(Event::Claimed(member.graded_on.clone()));
        self.changes.send_replace(());
        Ok(Assignment { job, is_watched: attempt.is_watched })
    }

    pub fn finish(&self, user: &str, attempt: &str, outcome: Outcome) -> Result<()> {
        let mut state = self.state.lock();
        let is_theirs =
            state.attempts.get(attempt).is_some_and(|attempt| attempt.is_held_by_user(user));
        is_theirs
            .then(|| state.end(attempt))
            .flatten()
            .ok_or_else(over)?
            .tell(Event::Ended(outcome));
        Ok(())
    }

    /// A file of one of the jobs that `user` holds.
    pub fn file(&self, user: &str, hash: Hash) -> Option<Blob> {
        let state = self.state.lock();
        state.attempts.values().filter(|attempt| attempt.is_held_by_user(user)).find_map(
            |attempt| {
                let blobs = || {
                    attempt.job.iter().flat_map(Job::blobs).map(|blob| (blob.hash, blob)).collect()
                };
                attempt.files.get_or_init(blobs).get(&hash).copied()
            },
        )
    }
}

fn over() -> Refusal {
    Refusal::new(Code::NotFound, "that attempt is over, or is another worker's")
}
