//! Thousands of random arrivals, failures and lost workers. No task may be lost, finished twice or
//! starved, and no machine may get more tasks than it has slots, or one that it cannot run.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::state::State;
use super::task::{Class, Failure, Machine, Outcome, Placement, Task, TaskId};
use super::tests::{offering, placement, worker};
use crate::model::Obstacle;

const STEP: Duration = Duration::from_millis(100);
const STEPS_WITH_ARRIVALS: u32 = 6_000;
const SLOTS: usize = 2;
/// How many steps an owner with waiting tasks may go without a turn.
const MAX_WAIT: u32 = 1_500;
/// The owner whose submissions alone would keep every slot busy.
const HOG: i64 = 0;

struct Simulation {
    state: State<()>,
    random: u64,
    now: Instant,
    step: u32,
    /// The tasks that are not over.
    open: BTreeMap<TaskId, Open>,
    /// Where each running task is, and the step at which its test ends.
    running: BTreeMap<TaskId, (Machine, u32)>,
    /// The language of each worker.
    workers: BTreeMap<Machine, &'static str>,
    /// The step since which each owner that has open tasks has had no slot.
    unserved_since: BTreeMap<(Class, i64), u32>,
    finished: usize,
    given_up: usize,
}

struct Open {
    class: Class,
    owner: i64,
    needs: Placement,
    tests_left: u32,
}

impl Simulation {
    fn new(seed: u64) -> Self {
        let now = Instant::now();
        Self {
            state: State::new(SLOTS, true, now),
            random: seed,
            now,
            step: 0,
            open: BTreeMap::new(),
            running: BTreeMap::new(),
            workers: BTreeMap::new(),
            unserved_since: BTreeMap::new(),
            finished: 0,
            given_up: 0,
        }
    }

    fn below(&mut self, bound: u32) -> u32 {
        self.random = self.random.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.random >> 33) as u32 % bound
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize].clone()
    }

    fn arrive(&mut self, class: Class, owner: i64, tests_left: u32) {
        let needs = match class {
            Class::Submission | Class::Rejudge => {
                placement(self.below(4) > 0, self.pick(&["c", "python3"]))
            }
            _ => Placement::LOCAL,
        };
        let id = self.state.add(Task { class, owner, needs: needs.clone(), work: () }, self.now);
        assert!(self.open.insert(id, Open { class, owner, needs, tests_left }).is_none());
    }

    fn disturb(&mut self) {
        if self.below(8) == 0 {
            self.arrive(Class::Submission, HOG, 8);
        }
        if self.below(6) == 0 {
            let class =
                self.pick(&[Class::Submission, Class::Authoring, Class::Rejudge, Class::Search]);
            let owner = 1 + i64::from(self.below(5));
            let tests = 1 + self.below(3);
            self.arrive(class, owner, tests);
        }
        if self.below(100) == 0 {
            let lost = self.pick(&Vec::from_iter(self.workers.keys().cloned()));
            self.state.set_worker(lost.clone(), None);
            for (id, _) in self.running.clone().into_iter().filter(|(_, (on, _))| *on == lost) {
                self.end_turn(id, Outcome::Failed(Failure::Lost));
            }
            let language = self.workers.remove(&lost).unwrap();
            self.join(language);
        }
        if self.below(100) == 0 && !self.open.is_empty() {
            let id = self.pick(&Vec::from_iter(self.open.keys().copied()));
            self.state.cancel(id, self.now);
            if !matches!(self.running.get(&id), Some((Machine::Local, _))) {
                self.running.remove(&id);
                self.open.remove(&id);
            }
        }
    }

    fn join(&mut self, language: &'static str) {
        let machine = worker(&format!("{language}-{}", self.step));
        self.state.set_worker(machine.clone(), Some(offering(SLOTS, &[language])));
        self.workers.insert(machine, language);
    }

    fn end_test(&mut self, id: TaskId, machine: &Machine) {
        if self.below(30) == 0 {
            let failure = self.pick(&match machine {
                Machine::Local => {
                    [Failure::Fault, Failure::Interrupted, Failure::Blocked(Obstacle::DiskSpace)]
                }
                _ => [Failure::Fault, Failure::Unclaimed, Failure::HandedBack],
            });
            return self.end_turn(id, Outcome::Failed(failure));
        }
        let open = self.open.get_mut(&id).unwrap();
        open.tests_left -= 1;
        if open.tests_left == 0 {
            self.end_turn(id, Outcome::Finished);
        } else if self.state.should_yield(id, self.now) {
            self.end_turn(id, Outcome::Yielded);
        } else {
            self.begin_test(id, machine.clone());
        }
    }

    fn begin_test(&mut self, id: TaskId, machine: Machine) {
        let ends_at = self.step + 1 + self.below(8);
        self.running.insert(id, (machine, ends_at));
    }

    fn end_turn(&mut self, id: TaskId, outcome: Outcome) {
        self.running.remove(&id);
        let is_finished = outcome == Outcome::Finished;
        let is_over = self.state.end_turn(id, outcome, self.now).is_some();
        assert!(is_over || !is_finished, "a finished task was queued again");
        if is_over {
            assert!(self.open.remove(&id).is_some(), "a task ended twice");
            *(if is_finished { &mut self.finished } else { &mut self.given_up }) += 1;
        }
        assert!(
            self.state.end_turn(id, Outcome::Finished, self.now).is_none(),
            "a turn ended twice"
        );
    }

    fn fill_slots(&mut self) {
        while let Some(start) = self.state.start_next(self.now) {
            let open = self.open.get(&start.id).expect("a task that was over started");
            assert!(!self.running.contains_key(&start.id), "a task has two slots");
            assert!(match self.workers.get(&start.machine) {
                Some(&language) => open.needs.remote.iter().any(|needs| needs.0.contains(language)),
                None => start.machine == Machine::Local && open.needs.local,
            });
            assert!(self.running.values().filter(|(on, _)| *on == start.machine).count() < SLOTS);
            self.unserved_since.remove(&(open.class, open.owner));
            self.begin_test(start.id, start.machine);
        }
    }

    fn assert_nobody_starves(&mut self) {
        let since = |open: &Open| {
            let owner = (open.class, open.owner);
            (owner, self.unserved_since.get(&owner).copied().unwrap_or(self.step))
        };
        self.unserved_since = self.open.values().map(since).collect();
        for (owner, since) in &self.unserved_since {
            assert!(self.step - since < MAX_WAIT, "{owner:?} is starved at step {}", self.step);
        }
    }

    fn run(&mut self) {
        ["c", "python3"].into_iter().for_each(|language| self.join(language));
        while self.step < STEPS_WITH_ARRIVALS || !self.open.is_empty() {
            self.step += 1;
            self.now += STEP;
            if self.step < STEPS_WITH_ARRIVALS {
                self.disturb();
            }
            for (id, (machine, ends_at)) in self.running.clone() {
                if ends_at == self.step {
                    self.end_test(id, &machine);
                }
            }
            if self.step.is_multiple_of(50) {
                self.state.note_repair(&Obstacle::DiskSpace);
                assert!(self.state.give_up_stranded(self.now).is_empty());
                self.assert_nobody_starves();
            }
            self.fill_slots();
        }
    }
}

#[test]
fn no_task_is_lost_finished_twice_or_starved() {
    for seed in 1..=4 {
        let mut simulation = Simulation::new(seed);
        simulation.run();
        let Simulation { state, finished, given_up, .. } = simulation;
        assert!(Class::ALL.iter().all(|&class| state.lines(class).is_empty()), "seed {seed}");
        assert!(finished > 1500 && given_up < finished / 20, "seed {seed}: {finished}, {given_up}");
    }
}
