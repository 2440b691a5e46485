//! Landlock: a run may touch only the files that it is granted, and only its own processes.
//!
//! Each run gets a ruleset of its own, because its input and its entries in `/proc` are new.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

use rustix::fs::{FileType, Mode, OFlags};

use crate::sandbox::sys::Key;

const EXECUTE: u64 = 1 << 0;
const WRITE_FILE: u64 = 1 << 1;
const READ_FILE: u64 = 1 << 2;
const READ_DIR: u64 = 1 << 3;
const TRUNCATE: u64 = 1 << 14;

/// What runtimes read about themselves. All of `/proc` would show other processes' command lines.
const ABOUT_SELF: [&str; 4] =
    ["/proc/self/maps", "/proc/self/stat", "/proc/self/statm", "/proc/self/status"];

/// Rights to a file, or to all beneath a folder.
pub struct Grant(OwnedFd, u64);

impl Grant {
    pub fn read(at: OwnedFd) -> io::Result<Self> {
        let is_folder = FileType::from_raw_mode(rustix::fs::fstat(&at)?.st_mode).is_dir();
        Ok(Self(at, EXECUTE | READ_FILE | if is_folder { READ_DIR } else { 0 }))
    }

    pub fn sink(device: OwnedFd) -> Self {
        Self(device, READ_FILE | WRITE_FILE | TRUNCATE)
    }

    pub fn own(folder: OwnedFd) -> Self {
        Self(folder, !0)
    }
}

pub struct Ruleset {
    key: Key,
    fd: OwnedFd,
}

impl Ruleset {
    pub fn new(key: Key, version: u32, grants: &[Grant], stdin: BorrowedFd) -> io::Result<Self> {
        // Version 3 added truncation; 4, TCP; and 6, signals and abstract sockets.
        let files = if version >= 3 { 2 * TRUNCATE - 1 } else { TRUNCATE - 1 };
        let both_since = |first| if version >= first { 0b11 } else { 0 };
        let fd = key.landlock_ruleset([files, both_since(4), both_since(6)])?;
        for Grant(at, rights) in grants {
            key.landlock_allow(fd.as_fd(), at.as_fd(), rights & files)?;
        }
        // For `/dev/stdin`. A pipe can have no rule, and needs none.
        match key.landlock_allow(fd.as_fd(), stdin, READ_FILE) {
            Err(error) if error.raw_os_error() != Some(libc::EBADFD) => Err(error),
            _ => Ok(Self { key, fd }),
        }
    }

    /// For the process that is about to become the run, where it has no `/proc` of its own.
    pub fn allow_reading_about_self(&self) -> io::Result<()> {
        ABOUT_SELF.iter().try_for_each(|path| {
            self.key.landlock_allow(self.fd.as_fd(), pin(Path::new(path))?.as_fd(), READ_FILE)
        })
    }

    pub fn enforce(&self) -> io::Result<()> {
        self.key.landlock_restrict(self.fd.as_fd())
    }
}

/// Holds on to a file without opening it for reading or writing.
pub fn pin(path: &Path) -> io::Result<OwnedFd> {
    Ok(rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?)
}
