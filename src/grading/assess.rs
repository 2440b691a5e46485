//! From the runs of single tests to a verdict and a score.

use crate::model::{Judgement, Run, Score, Spec, Test, Tested, Verdict, text};

/// Goes through a problem's tests, and asks `run` for each result that the verdict depends on.
///
/// Grading passes a function that runs the program. Passing one that only looks up stored runs
/// tells whether a verdict still stands.
pub fn assess<E>(
    spec: &Spec,
    samples_only: bool,
    mut run: impl FnMut(usize, &Test) -> Result<Run, E>,
) -> Result<Judgement, E> {
    let mut runs = Vec::new();
    for (index, test) in spec.tests.iter().enumerate() {
        if samples_only && !test.is_sample() {
            break;
        }
        let run = run(index, test)?;
        let (verdict, message) = (run.verdict, run.message.clone());
        runs.push(Tested { test: index, run });
        if verdict != Verdict::Ac {
            let joint = if message.starts_with("line ") { "," } else { ":" };
            let message = format!("{}{joint} {message}", test.name);
            return Ok(Judgement { verdict, score: Score::ZERO, message, runs });
        }
    }
    if runs.is_empty() {
        return Ok(Judgement::without_runs(Verdict::Je, "the problem has no tests".into()));
    }
    let message = format!("passed {}", text::count(runs.len(), "test"));
    Ok(Judgement { verdict: Verdict::Ac, score: Score::FULL, message, runs })
}
