//! Runs one solution on one test, and decides that test's verdict.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::Result;

use super::capture::Capture;
use super::compare::{Difference, compare};
use super::{Built, Grader, explain};
use crate::model::limits::{MAX_FILE_BYTES, MIB};
use crate::model::{Blob, Evidence, Run, Spec, Test, Verdict, text};
use crate::sandbox::{self, Ending, Left, Outcome, Resource};

/// What a solution may write to its working folder, besides its output.
const SCRATCH: u64 = 16 * MIB;
/// Timing varies from run to run, so one that ends within a tenth over the limit gets this many
/// tries in all.
const NEAR_MISS_TRIES: u32 = 3;

/// How a solution ended, and what it printed.
pub(super) struct Execution {
    pub outcome: Outcome,
    pub output: Capture,
    /// Set when the verdict does not depend on what was printed.
    pub failure: Option<(Verdict, String)>,
    pub tries: u32,
}

impl Grader {
    pub fn run_test(&mut self, solution: &Built, spec: &Spec, test: &Test) -> Result<Run> {
        let Execution { outcome, mut output, failure, tries } =
            self.execute(solution, spec, test.input, Some(test.answer))?;
        let mut wrong_line = None;
        let (verdict, mut message) = match failure {
            Some(failure) => failure,
            None if output.is_exactly(test.answer.size) => (Verdict::Ac, String::new()),
            None => match compare(BufReader::new(self.cache.open(test.answer)?), output.replay()?)?
            {
                Some(Difference { line, message }) => {
                    wrong_line = Some(line);
                    (Verdict::Wa, message)
                }
                None => (Verdict::Ac, String::new()),
            },
        };
        if tries > 1 {
            let joint = if message.is_empty() { "" } else { "; " };
            message +=
                &format!("{joint}best of {tries} runs, as the first was just over the limit");
        }
        let evidence = match verdict {
            Verdict::Ac => None,
            _ => {
                let first_line = wrong_line.map_or(1, |line: u64| line.saturating_sub(3).max(1));
                Some(Box::new(Evidence {
                    first_line,
                    wrong_line,
                    answer: lines_from(BufReader::new(self.cache.open(test.answer)?), first_line)?,
                    output: lines_from(output.replay()?, first_line)?,
                    stderr: explain::last_words(&outcome),
                }))
            }
        };
        Ok(Run {
            case: spec.case(test),
            limits: spec.limits,
            verdict,
            cpu_us: outcome.cpu.as_micros() as u64,
            wall_us: outcome.wall.as_micros() as u64,
            memory_kib: outcome.peak_memory >> 10,
            message,
            credit: None,
            evidence,
        })
    }

    /// Runs a solution on an input, again if it only just misses the time limit.
    pub(super) fn execute(
        &mut self,
        solution: &Built,
        spec: &Spec,
        input: Blob,
        answer: Option<Blob>,
    ) -> Result<Execution> {
        let is_near_miss = |outcome: &Outcome| {
            let timed_out =
                matches!(outcome.ending, Ending::Exceeded(Resource::Cpu | Resource::Wall));
            outcome.cpu > spec.limits.cpu() && !timed_out
        };
        let mut best = self.execute_once(solution, spec, input, answer)?;
        while best.tries < NEAR_MISS_TRIES && is_near_miss(&best.outcome) {
            let tries = best.tries + 1;
            let again = self.execute_once(solution, spec, input, answer)?;
            if again.outcome.cpu < best.outcome.cpu {
                best = again;
            }
            best.tries = tries;
        }
        Ok(best)
    }

    fn execute_once(
        &mut self,
        solution: &Built,
        spec: &Spec,
        input: Blob,
        answer: Option<Blob>,
    ) -> Result<Execution> {
        let limits = spec.limits;
        let output_limit = match (answer, limits.output_mib) {
            (None, None) => MAX_FILE_BYTES,
            _ => limits.output_bytes(answer.map_or(0, |answer| answer.size)),
        };
        let command = solution.command(
            &[],
            sandbox::Limits {
                cpu: limits.cpu() + limits.cpu() / 10,
                wall: limits.wall(),
                memory: limits.memory_bytes(),
                output: output_limit,
                scratch: SCRATCH + spec.io_files.as_ref().map_or(0, |_| output_limit),
                tasks: explain::MAX_THREADS,
            },
        );
        self.exact.reset()?;
        if let Some(files) = &spec.io_files {
            self.exact.put(&files.input, &mut self.cache.open(input)?, false)?;
        }
        let mut output = self.capture(answer)?;
        let outcome = self.exact.run(&command, Some(&self.cache.open(input)?), &mut output)?;
        let mut failure = explain::failure(&outcome, limits, output_limit);
        if let Some(files) = &spec.io_files {
            match self.exact.open(&files.output)? {
                Left::Nothing => {}
                Left::NotAFile => {
                    let message = format!("{} is not a regular file", files.output);
                    failure = failure.or(Some((Verdict::Wa, message)));
                }
                // A file with anything in it is the output, and standard output was for debugging.
                Left::File(file) => {
                    let mut written = self.capture(answer)?;
                    if io::copy(&mut file.take(output_limit), &mut written)? > 0 {
                        output = written;
                    }
                }
            }
        }
        Ok(Execution { outcome, output, failure, tries: 1 })
    }

    fn capture(&self, answer: Option<Blob>) -> Result<Capture> {
        let open = |answer: Blob| self.cache.open(answer).map(|file| (file, answer.size));
        Ok(Capture::new(answer.map(open).transpose()?, self.cache.spool()))
    }
}

/// A few lines from line number `first` on, each cut to a readable width.
fn lines_from(mut reader: impl BufRead, first: u64) -> io::Result<String> {
    const LINES: usize = 8;
    const WIDTH: usize = 120;
    for _ in 1..first {
        reader.skip_until(b'\n')?;
    }
    let mut shown = String::new();
    for _ in 0..LINES {
        let mut line = Vec::new();
        if reader.by_ref().take(4 * (WIDTH as u64 + 1)).read_until(b'\n', &mut line)? == 0 {
            return Ok(shown);
        }
        if line.pop_if(|last| *last == b'\n').is_none() {
            reader.skip_until(b'\n')?;
        }
        shown += &text::cut(&text::from_bytes(&line), WIDTH);
        shown.push('\n');
    }
    if !reader.fill_buf()?.is_empty() {
        shown += "…\n";
    }
    Ok(shown)
}
