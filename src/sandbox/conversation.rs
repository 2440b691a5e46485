//! Two runs in two cells, each reading what the other writes.
//!
//! The bytes go straight from one to the other. The daemon holds every end of both pipes, so that
//! neither run can learn of the other's death before the daemon has.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use super::halt::Deadline;
use super::link::Link;
use super::protocol::Report;
use super::streams::{CHUNK, Pipe, Stderr};
use super::{Cell, Command, Ending, Error, Outcome, Resource};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Conversation {
    pub program: Outcome,
    pub tool: Outcome,
    pub tool_ended_first: bool,
    /// For how long the tool computed, slept or waited for a processor, and not for the program.
    pub tool_active: Duration,
}

/// Runs both to their ends. If the tool ends first and `stop` says so, the program is killed, and
/// ends as `Signalled(SIGKILL)`.
///
/// Whichever is left alone reads the end of its input, and may go on writing up to its limit.
pub fn converse(
    program: (&mut Cell, &Command),
    tool: (&mut Cell, &Command),
    stop: impl Fn(&Outcome) -> bool,
) -> Result<Conversation, Error> {
    let result = program.0.link().and_then(|link| {
        talk(Side::new(link, program.1)?, Side::new(tool.0.link()?, tool.1)?, stop)
    });
    program.0.settle();
    tool.0.settle();
    result
}

fn talk<'a>(
    mut program: Side<'a>,
    mut tool: Side<'a>,
    stop: impl Fn(&Outcome) -> bool,
) -> Result<Conversation, Error> {
    let buffer = &mut vec![0; CHUNK];
    let program_limits = program.command.limits;
    let tool_limits = tool.command.limits;
    let longest = tool.begin(&program.stdout)?.max(program.begin(&tool.stdout)?);
    let deadline = &mut Deadline::after(longest);

    let (program_ended, tool_ended) = loop {
        let ready = program.link.wait(&[program.watched(), tool.watched()].concat(), deadline)?;
        if ready[0] || ready[2] {
            break (ready[0], ready[2]);
        }
        program.stderr.pump(buffer)?;
        tool.stderr.pump(buffer)?;
    };
    let (mut program, mut tool) = if program_ended && tool_ended {
        (program.report(buffer)?, tool.report(buffer)?)
    } else if program_ended {
        let report = program.report(buffer)?;
        program.fall_silent();
        (report, tool.carry_on(deadline, buffer)?)
    } else {
        let report = tool.report(buffer)?;
        if stop(&report.outcome) {
            program.link.stop();
            (program.carry_on(deadline, buffer)?, report)
        } else {
            tool.fall_silent();
            (program.carry_on(deadline, buffer)?, report)
        }
    };
    // Each side waits for the other, so a pause of either holds up both.
    let paused = deadline.paused().max(program.paused).max(tool.paused);
    program.outcome.note_pause(paused, &program_limits)?;
    tool.outcome.note_pause(paused, &tool_limits)?;
    Ok(Conversation {
        program: program.outcome,
        tool: tool.outcome,
        tool_ended_first: tool.ended <= program.ended,
        tool_active: tool.active,
    })
}

struct Side<'a> {
    link: &'a mut Link,
    command: &'a Command,
    stdout: Pipe,
    stderr: Stderr,
}

impl<'a> Side<'a> {
    fn new(link: &'a mut Link, command: &'a Command) -> Result<Self, Error> {
        let stdout = Pipe::new()?;
        stdout.widen();
        Ok(Self { link, command, stdout, stderr: Stderr::new()? })
    }

    fn begin(&mut self, stdin: &Pipe) -> Result<Duration, Error> {
        let stdio = [stdin.as_fd(), self.stdout.writer.as_fd(), self.stderr.pipe.writer.as_fd()];
        self.link.begin(self.command, stdio)
    }

    fn watched(&self) -> [BorrowedFd<'_>; 2] {
        [self.link.as_fd(), self.stderr.pipe.as_fd()]
    }

    fn report(&mut self, buffer: &mut [u8]) -> Result<Report, Error> {
        let mut report = self.link.finish()?;
        report.outcome.stderr = self.stderr.finish(buffer)?;
        Ok(report)
    }

    /// Lets the other side read the end of its input.
    fn fall_silent(self) {
        drop(self.stdout);
    }

    /// Waits for the side that is left, reading its output in place of the one that has ended.
    fn carry_on(mut self, deadline: &mut Deadline, buffer: &mut [u8]) -> Result<Report, Error> {
        self.stdout.tap()?;
        let mut unheard = 0;
        let limit = self.command.limits.output;
        loop {
            let [link, stderr] = self.watched();
            if self.link.wait(&[link, stderr, self.stdout.as_fd()], deadline)?[0] {
                break;
            }
            self.stderr.pump(buffer)?;
            let was_within = unheard <= limit;
            unheard += self.stdout.read(buffer)?.len() as u64;
            if was_within && unheard > limit {
                self.link.stop();
            }
        }
        let mut report = self.report(buffer)?;
        if unheard > limit {
            report.outcome.ending = Ending::Exceeded(Resource::Output);
        }
        Ok(report)
    }
}
