//! Checks an output that comes from a file, and not from a solution.

use std::io;

use anyhow::Result;

use super::capture::Capture;
use super::check::Question;
use super::{Grader, Referee, working_folder};
use crate::model::{Blob, Verdict};

impl Grader {
    /// The verdict and the message that a solution would get for printing `output`.
    pub fn check_known_output(
        &mut self,
        referee: &Referee,
        [input, answer, output]: [Blob; 3],
        args: &[String],
    ) -> Result<(Verdict, String)> {
        let expected = (self.cache.open(answer)?, answer.size);
        let mut printed = Capture::new(Some(expected), self.cache.spool());
        io::copy(&mut self.cache.open(output)?, &mut printed)?;
        self.clear_feedback()?;
        if let Some(included) = referee.spec.includes.get("default") {
            working_folder::add(&mut self.tool, &self.cache, included)?;
        }
        let ruling = self.check(
            referee,
            Question { input, answer, args, converted_from: None },
            &mut printed,
        )?;
        Ok((ruling.verdict, ruling.message))
    }
}
