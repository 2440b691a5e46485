//! What one more test costs, against starting the same program with no sandbox at all.

use std::fs::File;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::rig::{Rig, interleaved, ms, row, time};

const TESTS: u32 = 1000;
/// The other sandboxes are slower, so fewer of their runs are timed.
const PEER_RUNS: u32 = 100;

pub fn one_more_test() {
    let rig = Rig::new();
    let daemon = rig.serve("data", 1);
    daemon.add_problem(&rig.sums("one", 1), &[]);
    daemon.add_problem(&rig.sums("many", TESTS as usize + 1), &[]);
    let input = rig.path("one/0.in");
    for (label, program) in
        [("static C", rig.static_c_sum()), ("dynamic C++", rig.dynamic_cpp_sum())]
    {
        let mut bare = || spawn_each(TESTS, Command::new(&program).env_clear(), &input);
        let mut ours = || {
            let fixed = daemon.time_submit("one", &program);
            daemon.time_submit("many", &program).saturating_sub(fixed) / TESTS
        };
        let peers = [("bubblewrap", bubblewrap(&program)), ("isolate", isolate(&program))];
        let mut peers: Vec<_> = (peers.into_iter())
            .filter_map(|(name, mut command)| {
                let works = run(&mut command, &input);
                if !works {
                    row(&format!("{label}: {name}"), "not installed, or not usable here");
                }
                let input = &input;
                works.then_some((name, move || spawn_each(PEER_RUNS, &mut command, input)))
            })
            .collect();
        let mut names = vec!["bare spawn", "judge, end to end"];
        let mut contenders: Vec<&mut dyn FnMut() -> Duration> = vec![&mut bare, &mut ours];
        for (name, peer) in &mut peers {
            names.push(name);
            contenders.push(peer);
        }
        let times = interleaved(7, &mut contenders);
        for (name, time) in names.iter().zip(&times) {
            let ratio = time.div_duration_f64(times[0]);
            row(&format!("{label}: {name}"), format!("{}  {ratio:.2}x", ms(*time)));
        }
    }
    let _ = Command::new("isolate").args(["--box-id=71", "--cleanup"]).output();
}

/// The mean time to start `command` and wait for it.
fn spawn_each(runs: u32, command: &mut Command, input: &Path) -> Duration {
    time(|| (0..runs).for_each(|_| assert!(run(command, input)))) / runs
}

fn run(command: &mut Command, input: &Path) -> bool {
    command.stdin(File::open(input).unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
    command.status().is_ok_and(|status| status.success())
}

/// With every namespace, and no limits, since it has none.
fn bubblewrap(program: &Path) -> Command {
    let mut command = Command::new("bwrap");
    command.args([
        "--unshare-all",
        "--die-with-parent",
        "--proc",
        "/proc",
        "--dev",
        "/dev",
        "--tmpfs",
        "/tmp",
    ]);
    for folder in ["/usr", "/lib", "/lib64"] {
        command.args(["--ro-bind-try", folder, folder]);
    }
    command.arg("--ro-bind").arg(program).args(["/program", "/program"]);
    command
}

/// Only the run is timed, in a box that is made once.
fn isolate(program: &Path) -> Command {
    if let Ok(made) = Command::new("isolate").args(["--box-id=71", "--init"]).output()
        && made.status.success()
    {
        let home = Path::new(str::from_utf8(&made.stdout).unwrap().trim());
        std::fs::copy(program, home.join("box/program")).unwrap();
    }
    let mut command = Command::new("isolate");
    command.args(["--box-id=71", "--silent", "--time=1", "--mem=262144", "--run", "--", "program"]);
    command
}
