//! Says in plain words why a program did not finish normally.

use crate::model::{Limits, Verdict, text};
use crate::sandbox::{Ending, Outcome, Resource};

/// The most threads that a solution may have at once.
pub const MAX_THREADS: u32 = 256;

/// What runtimes print as they give up because the host refused one huge allocation.
const REFUSED_ALLOCATION: [&str; 4] = [
    "std::bad_alloc",
    "memory allocation of ",
    "runtime: out of memory",
    "runtime: cannot allocate memory",
];

/// The verdict and message of a solution that failed by how it ended, whatever it printed.
pub fn failure(outcome: &Outcome, limits: Limits, output_limit: u64) -> Option<(Verdict, String)> {
    let (cpu, wall) = (text::duration(outcome.cpu), text::duration(outcome.wall));
    let (time_limit, memory_limit) = (text::duration(limits.cpu()), limits.memory_mib);
    Some(match outcome.ending {
        Ending::Exceeded(Resource::Memory) => {
            (Verdict::Mle, format!("used more than the limit of {memory_limit} MiB of memory"))
        }
        _ if outcome.cpu > limits.cpu() => (
            Verdict::Tle,
            format!("computed for {cpu} of CPU time, over the limit of {time_limit}"),
        ),
        Ending::Exceeded(Resource::Cpu | Resource::Wall) => (
            Verdict::Tle,
            format!(
                "sat idle, asleep or waiting: stopped after {wall} of wall time with only {cpu} of \
                 CPU time used"
            ),
        ),
        Ending::Exceeded(Resource::Output) => {
            (Verdict::Ole, format!("printed more than the limit of {}", text::size(output_limit)))
        }
        Ending::Exceeded(Resource::Tasks) => (Verdict::Rte, too_many_threads()),
        Ending::Exited(0) => return None,
        Ending::Exited(_) | Ending::Signalled(_) => crash(outcome, memory_limit),
    })
}

fn crash(outcome: &Outcome, memory_limit: u32) -> (Verdict, String) {
    let stderr = String::from_utf8_lossy(&outcome.stderr);
    let is_refusal = |line: &&str| REFUSED_ALLOCATION.iter().any(|sign| line.contains(sign));
    let how = ending(outcome);
    if let Some(line) = stderr.lines().find(is_refusal) {
        let said = text::printable(&text::cut(line.trim(), 100));
        let message =
            format!("an allocation far over the limit of {memory_limit} MiB failed: {said}");
        (Verdict::Mle, message)
    } else if outcome.hit_task_limit {
        (Verdict::Rte, format!("{}, then {how}", too_many_threads()))
    } else if stderr.contains("has overflowed its stack") {
        (Verdict::Rte, format!("overflowed its stack, and was {how}"))
    } else {
        (Verdict::Rte, how)
    }
}

fn too_many_threads() -> String {
    format!("tried to start more than the limit of {MAX_THREADS} threads")
}

/// How any program ended, to follow its name in a sentence.
pub fn ending(outcome: &Outcome) -> String {
    match outcome.ending {
        Ending::Exited(code) => format!("exited with code {code}"),
        Ending::Signalled(number) => match signal(number) {
            Some((name, meaning)) => format!("killed by {name} ({meaning})"),
            None => format!("killed by signal {number}"),
        },
        Ending::Exceeded(Resource::Cpu | Resource::Wall) => {
            format!("ran out of time after {}", text::duration(outcome.wall))
        }
        Ending::Exceeded(Resource::Memory) => "ran out of memory".into(),
        Ending::Exceeded(Resource::Output) => "wrote more than it may".into(),
        Ending::Exceeded(Resource::Tasks) => "started too many processes or threads".into(),
    }
}

fn signal(number: i32) -> Option<(&'static str, &'static str)> {
    Some(match number {
        libc::SIGSEGV => (
            "SIGSEGV",
            "segmentation fault: a bad pointer, an index out of range or a stack overflow",
        ),
        libc::SIGABRT => {
            ("SIGABRT", "aborted: a failed assertion, an uncaught exception or abort()")
        }
        libc::SIGFPE => ("SIGFPE", "arithmetic error, usually integer division by zero"),
        libc::SIGILL => {
            ("SIGILL", "illegal instruction: a missing return, or a build for a newer CPU")
        }
        libc::SIGBUS => ("SIGBUS", "bus error: a bad memory access"),
        libc::SIGTRAP => ("SIGTRAP", "a trap or breakpoint"),
        libc::SIGSYS => ("SIGSYS", "a system call of another architecture"),
        libc::SIGPIPE => ("SIGPIPE", "it wrote to a closed pipe"),
        libc::SIGALRM => ("SIGALRM", "its own alarm went off"),
        libc::SIGXFSZ => ("SIGXFSZ", "it wrote too large a file"),
        libc::SIGKILL => ("SIGKILL", "sent by itself"),
        libc::SIGTERM => ("SIGTERM", "sent by itself"),
        libc::SIGINT => ("SIGINT", "sent by itself"),
        _ => return None,
    })
}

/// The end of what a program wrote to standard error.
pub fn last_words(outcome: &Outcome) -> String {
    const KEPT: usize = 1000;
    let cut = outcome.stderr.len().saturating_sub(KEPT);
    let mark = if cut > 0 { "…" } else { "" };
    format!("{mark}{}", text::from_bytes(&outcome.stderr[cut..]).trim())
}
