//! Keeps one student, or their runaway script, from filling the queue or the disk.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::model::{Result, refuse};
use crate::service::{Caller, Service};

const WINDOW: Duration = Duration::from_secs(60);
/// The most files that one student may be sending at once.
const MAX_UPLOADS: usize = 32;

#[derive(Default)]
pub struct Throttle(Mutex<HashMap<i64, Usage>>);

#[derive(Default)]
struct Usage {
    /// When each upload of the last minute began.
    recent: VecDeque<Instant>,
    uploading: usize,
}

/// Permission to send one file. Until it is dropped, the file counts as queued.
pub struct Pass<'a> {
    throttle: &'a Throttle,
    user: i64,
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.throttle.0.lock().entry(self.user).and_modify(|usage| usage.uploading -= 1);
    }
}

impl Service {
    /// Staff are not limited: they send whole classes' files.
    pub(in crate::service) fn throttle(&self, caller: &Caller) -> Result<Option<Pass<'_>>> {
        if caller.is_staff() {
            return Ok(None);
        }
        let most_queued = self.config.max_queued_per_student;
        let most_recent = self.config.max_submissions_per_minute;
        let mut all = self.throttle.0.lock();
        let Usage { recent, uploading } = all.entry(caller.id).or_default();
        while recent.pop_front_if(|began| began.elapsed() >= WINDOW).is_some() {}
        if *uploading >= MAX_UPLOADS {
            refuse!(Busy: "you are sending {MAX_UPLOADS} files at once, which is the limit; send them one by one");
        }
        if self.queue.waiting_of(caller.id) + *uploading >= most_queued {
            refuse!(Busy: "you have {most_queued} submissions queued, which is the limit; wait for a verdict, and send this again");
        }
        if let Some(oldest) = recent.front().filter(|_| recent.len() >= most_recent) {
            let wait = WINDOW.saturating_sub(oldest.elapsed()).as_secs() + 1;
            refuse!(Busy: "the limit is {most_recent} submissions a minute; send this again in {wait} s");
        }
        recent.push_back(Instant::now());
        *uploading += 1;
        Ok(Some(Pass { throttle: &self.throttle, user: caller.id }))
    }
}
