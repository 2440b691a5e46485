//! Makes a counterexample smaller, for as long as the solution fails it in the same way.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::task::spawn_blocking;
use tokio::time::Instant;

use super::hunt::{Find, Hunt, patience, unless_refused};
use super::search::next_before;
use crate::grading::Built;
use crate::model::shrink::{Daring, Shrinker};
use crate::model::{Blob, Verdict, text};
use crate::service::{Reporter, Service};

pub const UNVALIDATED: &str = "the problem has no validator, so only cases and the items of counted \
    lists were removed; even so, check that the input keeps to the statement";

/// Few, since all that was begun after a candidate that is taken goes to waste.
const AHEAD: usize = 4;

impl Service {
    /// Returns whether it came to an end before the deadline.
    pub(super) async fn shrink(
        &self,
        _hunt: &Arc<Hunt>,
        solution: &Built,
        find: &mut Find,
        deadline: Instant,
        report: &Reporter,
    ) -> Result<bool> {
        if find.panel.solvers.is_empty() {
            report
                .note("the input is not shrunk, as the problem has no reference to answer others");
            return Ok(true);
        }
        if find.input.len() > Shrinker::MAX_BYTES {
            let limit = text::size(Shrinker::MAX_BYTES as u64);
            report.note(format!("the input is not shrunk, as it is larger than {limit}"));
            return Ok(true);
        }
        let daring = if find.panel.validates() { Daring::Bold } else { Daring::Careful };
        let verdict = find.failure.verdict;
        let wait = if verdict == Verdict::Tle { Duration::MAX } else { patience(find.failure.cpu) };
        let reference_wait = patience(find.reference_cpu);
        let rejected = Arc::new(Mutex::new(HashSet::new()));
        let (input, original_bytes) = (find.input.clone(), find.input.len());
        let mut shrinker = Arc::new(spawn_blocking(move || Shrinker::new(input, daring)).await?);
        loop {
            report.progress("shrinking, bytes left", find.input.len(), original_bytes);
            let (from, rejected) = (shrinker.clone(), rejected.clone());
            let (panel, solution) = (find.panel.clone(), solution.clone());
            let mut results = self.in_order(0..from.candidates(), AHEAD, move |grader, number| {
                let Some(input) = from.candidate(number) else { return Ok(None) };
                let name = Blob::of(&input);
                if rejected.lock().contains(&name) {
                    return Ok(None);
                }
                if let Ok(posed) = unless_refused(grader.pose(&panel, &input, reference_wait))? {
                    let attempt = grader.attempt(&panel, &posed, &solution, wait)?;
                    if attempt.verdict == verdict {
                        return Ok(Some((number, input, attempt)));
                    }
                }
                rejected.lock().insert(name);
                Ok(None)
            });
            let (number, input, failure) = loop {
                match next_before(deadline, &mut results).await? {
                    Some(Some(smaller)) => break smaller,
                    Some(None) => {}
                    None => return Ok(Instant::now() < deadline),
                }
            };
            drop(results);
            (find.input, find.failure) = (input.clone(), failure);
            shrinker = Arc::new(spawn_blocking(move || shrinker.after(number, input)).await?);
        }
    }
}
