//! The namespaces, and the read-only root that runs see in them.
//!
//! The runner keeps its view of the host, from which it takes what each command may see. A run is
//! moved into the root just before it loses the capability to leave it.

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, MountPropagationFlags, mount, mount_change};
use rustix::process::{getegid, geteuid};

use crate::sandbox::error::{Error, Step};
use crate::sandbox::protocol::Setup;
use crate::sandbox::sys::{self, Key};

const STREAMS: [(&str, &str); 4] = [
    ("dev/fd", "/proc/self/fd"),
    ("dev/stdin", "/proc/self/fd/0"),
    ("dev/stdout", "/proc/self/fd/1"),
    ("dev/stderr", "/proc/self/fd/2"),
];

/// The next child of this process is the first of the PID namespace.
pub fn enter_namespaces() -> Result<(), Error> {
    use libc::{
        CLONE_NEWIPC, CLONE_NEWNET, CLONE_NEWNS, CLONE_NEWPID, CLONE_NEWUSER, CLONE_NEWUTS,
    };
    let namespaces = CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS;
    // Root needs no user namespace, and in one could not reach other users' folders.
    if sys::unshare(namespaces).is_ok() {
        return Ok(());
    }
    let user = geteuid().as_raw();
    let group = getegid().as_raw();
    sys::unshare(namespaces | CLONE_NEWUSER).step("create namespaces")?;
    fs::write("/proc/self/setgroups", "deny").step("write /proc/self/setgroups")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1")).step("map the user id")?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1")).step("map the group id")
}

/// Makes the mounts that last as long as the runner.
pub fn mount_lasting(key: Key, setup: &Setup) -> Result<(), Error> {
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)
        .step("make the mounts private")?;
    let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
    mount("proc", "/proc", "proc", flags, c"subset=pid").step("mount /proc")?;
    rustix::system::sethostname(b"judge").step("set the host name")?;
    fs::create_dir(&setup.root).step("create the root")?;
    c_path(&setup.folder)
        .and_then(|folder| key.mount_tmpfs(&folder, c"mode=700"))
        .step("mount the working folder")
}

/// The root that runs see.
pub struct Root<'a> {
    key: Key,
    setup: &'a Setup,
}

impl<'a> Root<'a> {
    /// Starts an empty root, in place of the last one if there is one.
    pub fn new(key: Key, setup: &'a Setup, replace: bool) -> io::Result<Self> {
        let at = c_path(&setup.root)?;
        if replace {
            key.unmount(&at)?;
        }
        key.mount_tmpfs(&at, c"mode=755")?;
        Ok(Self { key, setup })
    }

    /// The root that was last finished.
    pub fn existing(key: Key, setup: &'a Setup) -> Self {
        Self { key, setup }
    }

    /// Shows `new` in place of `old`, which is in the same folder, and leaves no trace of `old`.
    pub fn exchange(&self, old: &Path, new: &Path) -> io::Result<()> {
        let root = c_path(&self.setup.root)?;
        let old = self.inside(old);
        self.key.unmount(&c_path(&old)?)?;
        self.key.make_writable(&root)?;
        fs::remove_file(&old).or_else(|_| fs::remove_dir(&old))?;
        self.bind(new)?;
        self.seal()
    }

    /// Shows a file or folder whose path has no link in it, unless it shows already.
    pub fn bind(&self, path: &Path) -> io::Result<()> {
        let inside = self.make_parents(path)?;
        if inside.exists() {
            return Ok(());
        }
        if path.is_dir() {
            fs::create_dir(&inside)?
        } else {
            drop(File::create(&inside)?)
        }
        self.key.bind(&c_path(path)?, &c_path(&inside)?)
    }

    /// Copies a symbolic link whose parents are not links, unless it shows already.
    pub fn link(&self, path: &Path) -> io::Result<()> {
        let inside = self.make_parents(path)?;
        if inside.is_symlink() { Ok(()) } else { symlink(fs::read_link(path)?, inside) }
    }

    /// Adds `/proc` and the working folder, and makes all else read-only.
    pub fn finish(self) -> io::Result<()> {
        for (name, target) in STREAMS {
            symlink(target, self.setup.root.join(name))?;
        }
        self.bind(Path::new("/proc"))?;
        self.bind(&self.setup.folder)?;
        self.seal()
    }

    fn seal(&self) -> io::Result<()> {
        self.key.make_read_only(&c_path(&self.setup.root)?)?;
        self.key.make_writable(&c_path(self.inside(&self.setup.folder))?)
    }

    fn inside(&self, path: &Path) -> PathBuf {
        self.setup.root.join(path.strip_prefix("/").unwrap_or(path))
    }

    fn make_parents(&self, path: &Path) -> io::Result<PathBuf> {
        let inside = self.inside(path);
        inside.parent().map_or(Ok(()), fs::create_dir_all)?;
        Ok(inside)
    }
}

pub fn c_path(path: impl AsRef<Path>) -> io::Result<CString> {
    Ok(CString::new(path.as_ref().as_os_str().as_bytes())?)
}
