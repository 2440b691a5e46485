//! The processes beneath a test's own daemon.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::PathBuf;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

use super::{Judge, eventually};

/// It is held by a descriptor, so it is never mistaken for a later process with the same id.
pub struct Process {
    pub pid: Pid,
    pidfd: OwnedFd,
}

impl Process {
    fn open(pid: Pid) -> Option<Self> {
        Some(Self { pid, pidfd: pidfd_open(pid, PidfdFlags::empty()).ok()? })
    }

    pub fn path(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.pid).into()
    }

    pub fn name(&self) -> String {
        fs::read_to_string(self.path("comm")).unwrap_or_default().trim_end().into()
    }

    pub fn has_ended(&self) -> bool {
        poll(&mut [PollFd::new(&self.pidfd, PollFlags::IN)], Some(&Timespec::default())) == Ok(1)
    }

    pub fn wait(&self) {
        eventually(&format!("{} ends", self.name()), || self.has_ended());
    }

    pub fn signal(&self, signal: Signal) {
        pidfd_send_signal(&self.pidfd, signal).unwrap();
    }

    pub fn parent(&self) -> Self {
        let status = fs::read_to_string(self.path("status")).unwrap();
        let pid = status.lines().find_map(|line| line.strip_prefix("PPid:\t")).unwrap();
        let parent = Pid::from_raw(pid.parse().unwrap()).and_then(Self::open).unwrap();
        assert!(!self.has_ended(), "the process ended before its parent was found");
        parent
    }

    /// The folders of the cgroups that the daemon made for it.
    pub fn cgroups(&self) -> Vec<PathBuf> {
        let table = fs::read_to_string(self.path("cgroup")).unwrap();
        let folder = |line: &str| {
            let (controller, path) = line.split_once(':')?.1.split_once(':')?;
            path.contains("judge-cell-")
                .then(|| format!("/sys/fs/cgroup/{controller}{path}").into())
        };
        table.lines().filter_map(folder).collect()
    }
}

impl Judge {
    /// All that the daemon has started, and all that they have.
    pub fn processes(&self) -> Vec<Process> {
        let (mut found, mut pending) = (Vec::new(), children(self.pid()));
        while let Some(pid) = pending.pop() {
            pending.extend(children(pid));
            found.extend(Process::open(pid));
        }
        found
    }

    /// Waits for one of them to have this name.
    #[track_caller]
    pub fn process(&self, name: &str) -> Process {
        let mut found = None;
        eventually(&format!("a process is named {name}"), || {
            let is_it = |process: &Process| process.name() == name && !process.has_ended();
            found = self.processes().into_iter().find(is_it);
            found.is_some()
        });
        found.unwrap()
    }
}

fn children(parent: Pid) -> Vec<Pid> {
    let threads = fs::read_dir(format!("/proc/{parent}/task")).into_iter().flatten().flatten();
    let lists: String = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    lists.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect()
}
