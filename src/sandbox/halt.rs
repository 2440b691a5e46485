//! The daemon's one way of waiting for runners, which another thread can cut short for good.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Instant;

use rustix::event::{EventfdFlags, PollFd, PollFlags, Timespec, eventfd, poll};
use rustix::io::Errno;

use super::error::{Error, Step};

/// A counter that nobody reads, so that once raised it wakes every wait, now and later.
#[derive(Debug)]
pub struct Halt(OwnedFd);

impl Halt {
    pub fn new() -> Result<Self, Error> {
        eventfd(0, EventfdFlags::CLOEXEC).map(Self).step("create an event counter")
    }

    pub fn raise(&self) {
        // Only a counter that is about to overflow refuses.
        let _ = rustix::io::write(&self.0, &1_u64.to_ne_bytes());
    }

    /// Waits for any of `fds` to be readable or closed, and says which are.
    pub fn wait(&self, fds: &[BorrowedFd], deadline: Instant) -> Result<Vec<bool>, Error> {
        let own = self.0.as_fd();
        let mut polled: Vec<_> =
            [&own].into_iter().chain(fds).map(|fd| PollFd::new(fd, PollFlags::IN)).collect();
        loop {
            let left = Timespec::try_from(deadline.saturating_duration_since(Instant::now())).ok();
            match poll(&mut polled, left.as_ref()) {
                Ok(0) => return Err(Error::RunnerLost),
                Ok(_) if !polled[0].revents().is_empty() => return Err(Error::Halted),
                Err(Errno::INTR) => {}
                result => {
                    result.step("wait for the runner")?;
                    return Ok(polled[1..].iter().map(|fd| !fd.revents().is_empty()).collect());
                }
            }
        }
    }
}
