//! What is kept of a failed run: a few lines around the first difference, and its last words.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::Result;

use super::compare::{Difference, Place};
use super::execute::Execution;
use super::{Built, Grader, explain};
use crate::model::{Blob, Evidence, text};

const LINES: u64 = 8;
const LINES_BEFORE: u64 = 3;
/// In characters.
const WIDTH: usize = 120;
/// Of a line whose difference lies far along it, this many bytes before that are shown.
const LEAD: u64 = 40;

impl Grader {
    pub(super) fn evidence(
        &self,
        solution: &Built,
        execution: &mut Execution,
        answer: Blob,
        difference: Option<Difference>,
    ) -> Result<Box<Evidence>> {
        let wrong_line = difference.as_ref().map(|found| found.line);
        let first_line = wrong_line.map_or(1, |line| line.saturating_sub(LINES_BEFORE).max(1));
        let (in_answer, in_output) =
            difference.map(|found| (found.in_answer, found.in_output)).unzip();
        let (answer, answer_mark) =
            excerpt(BufReader::new(self.cache.open(answer)?), first_line, in_answer)?;
        let (output, output_mark) = excerpt(execution.output.replay()?, first_line, in_output)?;
        execution.outcome.stderr = solution.without_place(&execution.outcome.stderr);
        let stderr = explain::last_words(&execution.outcome);
        Ok(Box::new(Evidence {
            first_line,
            wrong_line,
            answer,
            answer_mark,
            output,
            output_mark,
            stderr,
        }))
    }
}

/// A few lines from the `first` on, each cut to a readable width, and how many of their characters
/// come before `place` if they reach it.
fn excerpt(
    mut reader: impl BufRead,
    first: u64,
    place: Option<Place>,
) -> io::Result<(String, Option<usize>)> {
    for _ in 1..first {
        reader.skip_until(b'\n')?;
    }
    let (mut shown, mut mark) = (String::new(), None);
    for number in first..first + LINES {
        if reader.fill_buf()?.is_empty() {
            let is_ahead = place.is_some_and(|place| place.line >= number);
            let mark = mark.or(is_ahead.then(|| shown.chars().count()));
            return Ok((shown, mark));
        }
        let mut before = place.filter(|place| place.line == number).map(|place| place.column - 1);
        if let Some(far) = before.filter(|&bytes| bytes > 2 * LEAD) {
            io::copy(&mut reader.by_ref().take(far - LEAD), &mut io::sink())?;
            shown.push('…');
            before = Some(LEAD);
        }
        let mut line = Vec::new();
        reader.by_ref().take(4 * (WIDTH as u64 + 1)).read_until(b'\n', &mut line)?;
        if line.pop_if(|last| *last == b'\n').is_none() {
            reader.skip_until(b'\n')?;
        }
        if let Some(lead) = before.and_then(|bytes| line.get(..bytes as usize)) {
            mark = Some(shown.chars().count() + text::from_bytes(lead).chars().count().min(WIDTH));
        }
        shown += &text::cut(&text::from_bytes(&line), WIDTH);
        shown.push('\n');
    }
    if !reader.fill_buf()?.is_empty() {
        shown += "…\n";
    }
    Ok((shown, mark))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grading::compare::compare;
    use crate::model::Comparison;

    /// What each side's excerpt has from its mark to the end of that line.
    fn marked(answer: &str, output: &str) -> [String; 2] {
        let found = compare(answer.as_bytes(), output.as_bytes(), Comparison::default());
        let found = found.unwrap().unwrap();
        [(answer, found.in_answer), (output, found.in_output)].map(|(side, place)| {
            let (shown, mark) = excerpt(side.as_bytes(), 1, Some(place)).unwrap();
            shown.chars().skip(mark.unwrap()).take_while(|&c| c != '\n').collect()
        })
    }

    #[test]
    fn the_marks_are_on_what_differs_however_each_side_is_laid_out() {
        assert_eq!(marked("é 12 3\n", "é\n\n  13 3"), ["12 3", "13 3"]);
        assert_eq!(marked("1\n2\n", "1\n"), ["2", ""]);
        assert_eq!(marked("1\n", "1 2\n"), ["", "2"]);
        for far in ["7 ".repeat(5000), "#".repeat(50_000)] {
            assert_eq!(marked(&format!("{far}a z"), &format!("{far}b z")), ["a z", "b z"]);
        }
    }
}
