//! Makes a counterexample smaller, for as long as solutions fail it in the same way.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::hunt::{Hunt, Specimen, patience, unless_refused};
use super::search::next_before;
use crate::grading::{Attempt, Built, Grader, Panel};
use crate::model::shrink::{Daring, Shrinker};
use crate::model::{Blob, Verdict, text};
use crate::service::{Reporter, Service};

pub const UNVALIDATED: &str = "the problem has no validator, so only cases and the items of \
    counted lists were removed; even so, check that the input keeps to the statement";

/// Few, since all that was begun after a candidate that is taken goes to waste.
const AHEAD: usize = 8;

/// A solution, and how it fails the input in hand.
pub struct Culprit {
    pub solution: Built,
    pub failure: Attempt,
}

/// Says whether a candidate is as good a counterexample as the original.
struct Touchstone {
    hunt: Arc<Hunt>,
    panel: Arc<Panel>,
    reference_wait: Duration,
    /// Each culprit, the verdict that it must get, and how long to wait for that.
    expected: Vec<(Built, Verdict, Duration)>,
    /// Different moves often come to the same bytes.
    rejected: Arc<Mutex<HashSet<Blob>>>,
}

impl Service {
    /// Returns whether it came to an end before the deadline.
    pub(super) async fn shrink(
        &self,
        hunt: &Arc<Hunt>,
        specimen: &mut Specimen,
        culprits: &mut [Culprit],
        deadline: Instant,
        report: &Reporter,
    ) -> Result<bool> {
        let (input, original_bytes) = (specimen.input.clone(), specimen.input.len());
        if specimen.panel.solvers.is_empty() {
            report
                .note("the input is not shrunk, as there is no reference to answer a smaller one");
            return Ok(true);
        }
        if original_bytes > Shrinker::MAX_BYTES {
            let limit = text::size(Shrinker::MAX_BYTES as u64);
            report.note(format!("the input is not shrunk, as it is larger than {limit}"));
            return Ok(true);
        }
        let daring = if specimen.panel.validates() { Daring::Bold } else { Daring::Careful };
        let rejected = Arc::default();
        let mut shrinker = Arc::new(spawn_blocking(move || Shrinker::new(input, daring)).await?);
        loop {
            report.progress("shrinking, bytes left", specimen.input.len(), original_bytes);
            let from = shrinker.clone();
            // Made afresh, so that waits get shorter as the runs do.
            let touchstone = Touchstone::new(hunt, specimen, culprits, Arc::clone(&rejected));
            let mut results = self.in_order(0..from.candidates(), AHEAD, move |grader, number| {
                let Some(input) = from.candidate(number) else { return Ok(None) };
                Ok(touchstone.test(grader, &input)?.map(|failures| (number, input, failures)))
            });
            let (number, input, failures) = loop {
                match next_before(deadline, &mut results).await? {
                    Some(Some(smaller)) => break smaller,
                    Some(None) => {}
                    None => return Ok(Instant::now() < deadline),
                }
            };
            drop(results);
            specimen.input.clone_from(&input);
            culprits.iter_mut().zip(failures).for_each(|(culprit, new)| culprit.failure = new);
            shrinker = Arc::new(spawn_blocking(move || shrinker.after(number, input)).await?);
        }
    }
}

impl Touchstone {
    fn new(
        hunt: &Arc<Hunt>,
        specimen: &Specimen,
        culprits: &[Culprit],
        rejected: Arc<Mutex<HashSet<Blob>>>,
    ) -> Self {
        let expected = culprits.iter().map(|Culprit { solution, failure }| {
            let is_timed = failure.verdict == Verdict::Tle;
            let wait = if is_timed { Duration::MAX } else { patience(failure.cpu) };
            (solution.clone(), failure.verdict, wait)
        });
        Self {
            hunt: hunt.clone(),
            panel: specimen.panel.clone(),
            reference_wait: patience(specimen.reference_cpu),
            expected: expected.collect(),
            rejected,
        }
    }

    /// How each culprit fails `input`, if all do so as before.
    fn test(&self, grader: &mut Grader, input: &[u8]) -> Result<Option<Vec<Attempt>>> {
        let name = Blob::of(input);
        if self.rejected.lock().contains(&name) || self.hunt.must_hide(input) {
            return Ok(None);
        }
        let mut failures = Vec::new();
        if let Ok(posed) = unless_refused(grader.pose(&self.panel, input, self.reference_wait))? {
            for (solution, verdict, wait) in &self.expected {
                match grader.attempt(&self.panel, &posed, solution, *wait)? {
                    attempt if attempt.verdict == *verdict => failures.push(attempt),
                    _ => break,
                }
            }
        }
        if failures.len() < self.expected.len() {
            self.rejected.lock().insert(name);
            return Ok(None);
        }
        Ok(Some(failures))
    }
}
