//! The program that the probe runs in the sandbox: this binary, trying what a run must not do.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixDatagram;
use std::{process, thread};

use rustix::process::{getppid, test_kill_process};

pub const FLAG: &str = "--sandbox-self-check";

/// Prints what is wrong, if anything. `canary` is a file of the daemon's.
pub fn main(canary: Option<OsString>) -> ! {
    let canary = canary.unwrap_or_default();
    let faults = [
        (fs::read(&canary).is_ok(), "read the daemon's files"),
        (
            fs::set_permissions(&canary, Permissions::from_mode(0o600)).is_ok(),
            "change the daemon's files",
        ),
        (UnixDatagram::unbound().is_ok(), "open a socket"),
        (getppid().is_some_and(|runner| test_kill_process(runner).is_ok()), "signal its runner"),
        (fs::write("file", "text").is_err(), "not write in its folder"),
        (thread::Builder::new().spawn(|| ()).is_err(), "not start a thread"),
    ];
    for (_, fault) in faults.iter().filter(|(found, _)| *found) {
        println!("a trial run could {fault}");
    }
    process::exit(0)
}
