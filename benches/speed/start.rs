//! What the daemon costs before it has any work.

use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::rig::{Rig, figure_in, interleaved, ms, row};

pub fn start_and_idle() {
    let rig = Rig::new();
    let start = |name: &str| {
        let began = Instant::now();
        let _daemon = rig.serve(name, 2);
        began.elapsed()
    };
    let mut folders = (0..).map(|number| format!("data{number}"));
    let times =
        interleaved(5, &mut [&mut || start(&folders.next().unwrap()), &mut || start("data0")]);
    row("first start, to ready", ms(times[0]));
    row("later start, to ready", ms(times[1]));

    let daemon = rig.serve("idle", 2);
    let wakeups = || -> u64 {
        let threads = fs::read_dir(daemon.proc().join("task")).unwrap();
        threads
            .map(|thread| {
                figure_in(&thread.unwrap().path().join("status"), "voluntary_ctxt_switches")
            })
            .sum()
    };
    // Long enough for the threads that helped with the start to have gone.
    thread::sleep(Duration::from_secs(12));
    let before = wakeups();
    thread::sleep(Duration::from_secs(5));
    row("idle: wake-ups in 5 s", wakeups() - before);
    row("idle: resident memory", format!("{} MiB", daemon.figure("VmRSS") >> 10));
}
