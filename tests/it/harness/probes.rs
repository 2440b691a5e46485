//! The programs in `tests/it/programs`, and ways to run them in the sandbox and outside it.
//!
//! Each file's opening comment lists the words that it takes as its input.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};
use serde_json::Value;

use super::Judge;
use super::programs::compile;

/// The least that a package's `problem.yaml` says.
pub const MANIFEST: &str =
    "problem_format_version: 2025-09\nname: {en: Probe}\nlimits: {time_limit: 5, memory: 64}\n";

macro_rules! probes {
    ($($name:ident),*) => {$(
        pub fn $name() -> PathBuf {
            let source = include_str!(concat!("../programs/", stringify!($name), ".c"));
            compile("cc", "main.c", source, &["-pthread"])
        }
    )*};
}

probes!(attempt, consume, deny, leave, linger);

/// `command`, started by a launcher that takes it as its last arguments.
pub fn through(launcher: &[&dyn AsRef<OsStr>], command: &Command) -> Command {
    let mut outer = Command::new(launcher[0]);
    outer.args(&launcher[1..]).arg(command.get_program()).args(command.get_args());
    outer.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    outer.current_dir(command.get_current_dir().unwrap_or(Path::new("/"))).stdin(Stdio::null());
    outer
}

impl Judge {
    /// Adds a problem whose tests are these inputs, each named after its first word and all with
    /// the same answer, and gives its slug. `settings` are further flags.
    pub fn add_inputs(&self, inputs: &[impl AsRef<str>], answer: &str, settings: &str) -> String {
        let slug = self.write_inputs("", inputs, answer);
        self.run(&format!("problem add {slug} {settings}")).ok();
        slug
    }

    /// As [`Self::add_inputs`], but it is the checker, a tool run, that gives each input to `probe`.
    /// It accepts any program if the probe prints the answer.
    pub fn add_checker(&self, probe: &Path, inputs: &[impl AsRef<str>], answer: &str) -> String {
        let slug = self.write_inputs("data/secret", inputs, answer);
        let script = r#""${0%/*}/probe" <"$1" >said; read got <said; read wanted <"$2"
            [ "$got" = "$wanted" ] && exit 42 || exit 43"#;
        self.write(format!("{slug}/problem.yaml"), MANIFEST);
        self.write(format!("{slug}/output_validator/run"), script);
        fs::copy(probe, self.path(format!("{slug}/output_validator/probe"))).unwrap();
        self.run(&format!("problem add {slug}")).ok();
        slug
    }

    fn write_inputs(&self, folder: &str, inputs: &[impl AsRef<str>], answer: &str) -> String {
        let mut slugs = (1..).map(|number| format!("probe{number}"));
        let slug = slugs.find(|slug| !self.path(slug).exists()).unwrap();
        for (number, input) in inputs.iter().map(AsRef::as_ref).enumerate() {
            let name = format!("{slug}/{folder}/{number}-{}", input.split(' ').next().unwrap());
            self.write(format!("{name}.in"), format!("{input}\n"));
            self.write(format!("{name}.ans"), format!("{answer}\n"));
        }
        slug
    }

    /// The submission of `consume` to a problem with this one input.
    pub fn consume(&self, input: &str, settings: &str) -> Value {
        self.submit(&self.add_inputs(&[input], "ok", settings), consume())
    }

    /// What `command` prints for `input` with no sandbox, in the judge's folder `outside`.
    pub fn outside(&self, command: &mut Command, input: &str) -> String {
        let (input, output) = (self.write("outside/input", input), self.path("outside/output"));
        command.stdin(File::open(input).unwrap()).stdout(File::create(&output).unwrap());
        let mut child = command.current_dir(self.path("outside")).process_group(0).spawn().unwrap();
        // Until it is reaped, its id can name no group but that of the children it has left.
        let pid = Pid::from_child(&child);
        waitid(WaitId::Pid(pid), WaitIdOptions::EXITED | WaitIdOptions::NOWAIT).unwrap();
        kill_process_group(pid, Signal::KILL).unwrap();
        child.wait().unwrap();
        fs::read_to_string(output).unwrap().trim_end().into()
    }
}
