//! Decides which task runs next, on which machine, and whether a task that failed is tried again.
//!
//! A *task* is a piece of work of some [`Class`], for some owner. A *slot* is room for one task on a
//! machine, which is this one or a worker. A *turn* is one stay of a task in a slot. A long task is
//! asked to end its turn between two tests when others are waiting, and goes on in a later turn.
//!
//! `state` holds all the rules, with `lines`, `shares` and `retry`. It does no I/O and is told the
//! time. `driver` gives it threads and a clock.

mod driver;
mod lines;
mod retry;
mod shares;
#[cfg(test)]
mod simulation;
mod state;
mod task;
#[cfg(test)]
mod tests;

pub use driver::{Scheduler, Slot, Step};
pub use task::{Capacity, Class, Failure, Machine, Placement, Task, TaskId};
