//! How soon a verdict comes: for a small test, with more workers, and for a huge test.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;

use crate::rig::{Daemon, Rig, interleaved, ms, percentile, row, succeed, time};

const COPY_C: &str = r#"#include <stdio.h>
int main(void) { static char b[1 << 16]; size_t n; while ((n = fread(b, 1, sizeof b, stdin))) fwrite(b, 1, n, stdout); }"#;

pub fn submit_to_verdict() {
    let rig = Rig::new();
    let (daemon, program) = (rig.serve("data", 2), rig.static_c_sum());
    daemon.add_problem(&rig.sums("one", 1), &[]);
    let bytes = fs::read(&program).unwrap();
    let times = (0..101u32).map(|round| {
        // Each file is new to the judge, as a student's would be.
        fs::write(&program, [&bytes[..], &round.to_le_bytes()].concat()).unwrap();
        time(|| succeed(daemon.command().args(["submit", "one"]).arg(&program)))
    });
    row("`judge submit` to the printed verdict, one test", ms(percentile(times.collect(), 50)));
}

pub fn two_workers() {
    const SUBMISSIONS: usize = 4;
    const TESTS: usize = 1000;
    let rig = Rig::new();
    let (tests, program) = (rig.sums("many", TESTS), rig.static_c_sum());
    let [one, two] = [1, 2].map(|workers| rig.serve(&format!("data{workers}"), workers));
    let together = |daemon: &Daemon| {
        time(|| {
            thread::scope(|scope| {
                for _ in 0..SUBMISSIONS {
                    scope.spawn(|| daemon.time_submit("many", &program));
                }
            })
        })
    };
    one.add_problem(&tests, &[]);
    two.add_problem(&tests, &[]);
    assert_eq!(two.json(&["status"])["workers"], 2);
    let times = interleaved(5, &mut [&mut || together(&one), &mut || together(&two)]);
    for (label, time) in ["one worker", "two workers"].iter().zip(&times) {
        let rate = (SUBMISSIONS * TESTS) as f64 / time.as_secs_f64();
        row(label, format!("{rate:.0} tests/s  {:.2}x", times[0].div_duration_f64(*time)));
    }
}

pub fn large_test() {
    let rig = Rig::new();
    let (daemon, program) =
        (rig.serve("data", 1), rig.compile(&["cc", "-static"], "copy.c", COPY_C));
    for megabytes in [20, 200] {
        let slug = format!("copy{megabytes}");
        let (input, answer) = (rig.path(&slug).join("1.in"), rig.path(&slug).join("1.ans"));
        fs::create_dir(rig.path(&slug)).unwrap();
        write_numbers(&input, megabytes * 1_000_000);
        fs::copy(&input, &answer).unwrap();
        daemon.add_problem(&rig.path(&slug), &["--time-limit=10"]);
        let mut by_hand = || {
            time(|| {
                let mut run = Command::new(&program);
                let mut run =
                    run.stdin(File::open(&input).unwrap()).stdout(Stdio::piped()).spawn().unwrap();
                succeed(
                    Command::new("cmp").arg("-").arg(&answer).stdin(run.stdout.take().unwrap()),
                );
                run.wait()
            })
        };
        let times =
            interleaved(7, &mut [&mut by_hand, &mut || daemon.time_submit(&slug, &program)]);
        row(&format!("{megabytes} MB in and out: by hand, into cmp"), ms(times[0]));
        let ratio = times[1].div_duration_f64(times[0]);
        row(
            &format!("{megabytes} MB in and out: judge submit"),
            format!("{}  {ratio:.2}x", ms(times[1])),
        );
    }
    row(
        "the daemon's peak memory, import included",
        format!("{} MiB", daemon.figure("VmHWM") >> 10),
    );
}

fn write_numbers(path: &Path, bytes: u64) {
    let mut file = BufWriter::new(File::create(path).unwrap());
    for line in 0..bytes / 10 {
        writeln!(file, "{:09}", line * 2_654_435_761 % 1_000_000_007 % 1_000_000_000).unwrap();
    }
    file.flush().unwrap();
}
