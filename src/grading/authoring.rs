//! Runs the programs that make tests: generators, validators and the reference.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Result;

use super::{Built, Grader, explain};
use crate::model::limits::{MAX_FILE_BYTES, MIB};
use crate::model::{Blob, Spec, refuse, text};
use crate::sandbox::{self, Ending, Outcome};

/// The exit code by which a package's validators accept.
const ACCEPT: i32 = 42;

const TOOL_LIMITS: sandbox::Limits = sandbox::Limits {
    cpu: Duration::from_secs(60),
    wall: Duration::from_secs(120),
    memory: 2048 * MIB,
    output: MAX_FILE_BYTES,
    scratch: 256 * MIB,
    tasks: 256,
};

impl Grader {
    /// Refuses an input that `validator` does not accept.
    pub fn validate(&mut self, validator: &Built, input: Blob) -> Result<()> {
        let outcome = self.run_tool(validator, &[], Some(input), &mut io::sink())?;
        match (outcome.ending, explain::last_words(&outcome)) {
            (Ending::Exited(ACCEPT), _) => Ok(()),
            (Ending::Exited(_), reason) if !reason.is_empty() => refuse!("invalid input: {reason}"),
            _ => refuse!("invalid input: {}", account(validator, &outcome)),
        }
    }

    /// What `reference` prints for `input`. One that fails is refused.
    pub fn make_answer(&mut self, reference: &Built, spec: &Spec, input: Blob) -> Result<Blob> {
        let mut execution = self.execute(reference, spec, input, None)?;
        if let Some((verdict, message)) = execution.failure {
            let said = said(&execution.outcome);
            refuse!("the reference {} gets {verdict}: {message}{said}", reference.name);
        }
        let size = execution.output.len();
        self.cache.store(execution.output.replay()?, size)
    }

    /// What `generator` prints when given `args`.
    pub fn generate(&mut self, generator: &Built, args: &[String]) -> Result<Blob> {
        let mut input = self.cache.incoming()?;
        let outcome = self.run_tool(generator, args, None, &mut input)?;
        if outcome.ending != Ending::Exited(0) {
            refuse!("the generator {}", account(generator, &outcome));
        }
        self.cache.admit(input)
    }

    fn run_tool(
        &mut self,
        tool: &Built,
        args: &[String],
        input: Option<Blob>,
        output: &mut dyn Write,
    ) -> Result<Outcome> {
        let input = input.map(|input| self.cache.open(input)).transpose()?;
        self.tool.reset()?;
        Ok(self.tool.run(&tool.command(args, TOOL_LIMITS), input.as_ref(), output)?)
    }
}

fn account(tool: &Built, outcome: &Outcome) -> String {
    format!("{} {}{}", tool.name, explain::ending(outcome), said(outcome))
}

fn said(outcome: &Outcome) -> String {
    match explain::last_words(outcome) {
        words if words.is_empty() => words,
        words => format!("\n{}", text::printable(&words)),
    }
}
