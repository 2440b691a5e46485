//! The threads that run programs: each with its own sandboxes, taking the most urgent task first.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use tokio::sync::{oneshot, watch};
use tracing::{Span, warn};

use super::Grader;
use crate::model::{Context, Error, FaultKind, Result, fault};

/// A task that fails through no fault of its input is tried again after each of these delays.
const DELAYS: [Duration; 2] = [Duration::from_millis(20), Duration::from_millis(500)];
/// How many more tries it gets when the cause is known and over, such as a pause of the host.
const FREE_TRIES: u32 = 5;
/// How long a stop waits for the workers to clear up. What is left goes at the next start.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    Submission,
    Authoring,
    Rejudge,
    Stress,
}

type Task = Box<dyn FnOnce(&mut Grader) + Send>;

pub struct Pool {
    shared: Arc<Shared>,
    /// Each thread holds a receiver until it has cleared up.
    alive: watch::Sender<()>,
}

#[derive(Default)]
struct Shared {
    tasks: Mutex<Tasks>,
    changed: Condvar,
}

#[derive(Default)]
struct Tasks {
    waiting: BTreeMap<(Priority, u64), Task>,
    issued: u64,
    closed: bool,
}

impl Pool {
    pub fn new(graders: impl Iterator<Item = Grader>) -> Result<Self> {
        let pool = Self { shared: Arc::default(), alive: watch::Sender::new(()) };
        for (number, mut grader) in graders.enumerate() {
            let (shared, alive) = (pool.shared.clone(), pool.alive.subscribe());
            thread::Builder::new().name(format!("worker-{number}")).spawn(move || {
                while let Some(task) = shared.next() {
                    task(&mut grader);
                }
                drop((grader, alive));
            })?;
        }
        Ok(pool)
    }

    /// Has a worker do `work`, up to three times if the judge or its host fails.
    /// A fault that needs a repair is returned at once, for the caller to wait on.
    /// Dropping the future withdraws a task that has not begun.
    pub async fn run<T: Send + 'static>(
        &self,
        priority: Priority,
        mut work: impl FnMut(&mut Grader) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, result) = oneshot::channel();
        let (shared, span) = (self.shared.clone(), Span::current());
        self.shared.push(priority, move |grader| {
            let _entered = span.enter();
            let mut tries = Tries { delays: &DELAYS, free: FREE_TRIES };
            while !reply.is_closed() {
                grader.is_last_try = tries.delays.is_empty();
                let attempt = catch_unwind(AssertUnwindSafe(|| work(grader)))
                    .unwrap_or_else(|_| Err(fault!("a worker panicked")));
                let result = match attempt {
                    Err(fault) if !shared.is_closed() => match tries.prepare_next(grader, fault) {
                        Ok(()) => continue,
                        Err(fault) => Err(fault),
                    },
                    result => result,
                };
                return drop(reply.send(result));
            }
        });
        result.await.ok().context("the judge is stopping")?
    }

    pub async fn close(&self) {
        *self.shared.tasks.lock() = Tasks { closed: true, ..Tasks::default() };
        self.shared.changed.notify_all();
        let _ = tokio::time::timeout(GRACE, self.alive.closed()).await;
    }
}

/// The tries that a task has left.
struct Tries {
    delays: &'static [Duration],
    free: u32,
}

impl Tries {
    /// Gets ready for another try after `fault`, or else returns the error to give up with.
    fn prepare_next(&mut self, grader: &Grader, fault: Error) -> Result<()> {
        if fault.is_refusal() || fault.host_fault().is_some() {
            return Err(fault);
        }
        let was_paused = fault.is(FaultKind::Paused);
        let is_short_of_room = grader.cache.is_short_of_room(&fault);
        if self.free > 0 && (was_paused || is_short_of_room && grader.cache.give_up_room()) {
            self.free -= 1;
        } else if is_short_of_room {
            return Err(grader.cache.note_shortage().into());
        } else {
            let Some(&delay) = self.delays.split_off_first() else { return Err(fault) };
            thread::sleep(delay);
        }
        warn!("trying again after a fault: {fault}");
        Ok(())
    }
}

impl Shared {
    fn push(&self, priority: Priority, task: impl FnOnce(&mut Grader) + Send + 'static) {
        let mut tasks = self.tasks.lock();
        if !tasks.closed {
            tasks.issued += 1;
            let place = (priority, tasks.issued);
            tasks.waiting.insert(place, Box::new(task));
            self.changed.notify_one();
        }
    }

    fn next(&self) -> Option<Task> {
        let mut tasks = self.tasks.lock();
        self.changed.wait_while(&mut tasks, |tasks| tasks.waiting.is_empty() && !tasks.closed);
        tasks.waiting.pop_first().map(|(_, task)| task)
    }

    fn is_closed(&self) -> bool {
        self.tasks.lock().closed
    }
}
