//! What one new test costs to apply, against judging everything again.

use std::fs;

use crate::rig::{Rig, ms, percentile, row, succeed, time};

const SUBMISSIONS: u32 = 1000;
const TESTS: usize = 50;

pub fn one_new_test() {
    let rig = Rig::new();
    let (daemon, program) = (rig.serve("data", 2), rig.static_c_sum());
    daemon.add_problem(&rig.sums("sum", TESTS), &["--reference", program.to_str().unwrap()]);
    let bytes = fs::read(&program).unwrap();
    for number in 0..SUBMISSIONS {
        fs::write(&program, [&bytes[..], &number.to_le_bytes()].concat()).unwrap();
        succeed(daemon.command().args(["submit", "--no-wait", "sum"]).arg(&program));
    }
    daemon.json(&["show", "--wait", &SUBMISSIONS.to_string()]);

    let incremental = (0..3).map(|round| {
        let input = rig.path(&format!("new{round}.in"));
        fs::write(&input, format!("{round} 1000\n")).unwrap();
        succeed(daemon.command().args(["test", "add", "sum"]).arg(input));
        time(|| assert_eq!(daemon.json(&["rejudge", "sum"])["runs_executed"], SUBMISSIONS))
    });
    let incremental = percentile(incremental.collect(), 50);
    daemon.json(&["test", "remove", "sum", "new1", "new2"]);
    let full = (0..3).map(|_| time(|| daemon.json(&["rejudge", "sum", "--full"])));
    let full = percentile(full.collect(), 50);
    row(&format!("{SUBMISSIONS} submissions, {TESTS} tests and a new one"), ms(incremental));
    row(
        "the same with --full",
        format!("{}  {:.1}x", ms(full), full.div_duration_f64(incremental)),
    );
}
