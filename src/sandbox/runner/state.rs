//! What a runner holds from one run to the next.

use std::os::fd::OwnedFd;
use std::time::Duration;

use rustix::thread::CpuSet;
use rustix::time::{ClockId, clock_gettime};

use super::footprint::Footprint;
use crate::sandbox::protocol::Setup;
use crate::sandbox::sys::Key;

pub struct Runner {
    pub setup: Setup,
    pub key: Key,
    /// Where the calls that the filter refers to us arrive.
    pub listener: OwnedFd,
    pub folder: OwnedFd,
    pub footprint: Footprint,
    /// The runner's own niceness, which runs begin with.
    pub nice: i32,
    /// The one processor that runs are kept to.
    pub own_cpu: CpuSet,
    pub all_cpus: CpuSet,
}

/// The time on a clock that the daemon and all runners share.
pub fn now() -> Duration {
    clock_gettime(ClockId::Monotonic).try_into().unwrap_or_default()
}
