//! Whether a verdict still stands under a problem's latest revision.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Service;
use crate::grading::assess_known;
use crate::model::{Hash, Limits, Run, Verdict};
use crate::store::{JudgementRow, SubmissionRow};

impl Service {
    /// The ids of those submissions whose current judgement could now come out differently.
    pub(super) async fn stale_among<'a>(
        &self,
        judged: impl IntoIterator<Item = (&'a SubmissionRow, &'a JudgementRow)>,
    ) -> Result<HashSet<i64>> {
        let is_old = |(row, judgement): &(&SubmissionRow, &JudgementRow)| {
            judgement.revision != row.latest_revision
        };
        let old: Vec<_> = judged.into_iter().filter(is_old).collect();
        let mut stale = HashSet::new();
        // In batches, which bounds the runs held in memory.
        for batch in old.chunks(100) {
            let ids: Vec<_> = batch.iter().map(|(row, _)| row.id).collect();
            let mut runs = self.store.runs(&ids).await?;
            for (row, judgement) in batch {
                let spec = self.store.spec(row.problem_id, row.latest_revision).await?;
                if judgement.verdict == Verdict::Ce {
                    // Of all that a problem has, only its includes reach the compiler.
                    let then = self.store.spec(row.problem_id, judgement.revision).await?;
                    if then.solution(&row.program()) != spec.solution(&row.program()) {
                        stale.insert(row.id);
                    }
                    continue;
                }
                let known = still_holding(
                    runs.remove(&row.id).unwrap_or_default(),
                    self.limits_for(&spec, &row.language),
                );
                let again = assess_known(&spec, row.trial, &known);
                if !again.is_some_and(|again| {
                    (again.verdict, again.score) == (judgement.verdict, judgement.score)
                }) {
                    stale.insert(row.id);
                }
            }
        }
        Ok(stale)
    }
}

/// The latest of `runs` on each case that would come out the same under `limits`.
pub fn still_holding(runs: impl IntoIterator<Item = Run>, limits: Limits) -> HashMap<Hash, Run> {
    runs.into_iter().filter(|run| run.holds(limits)).map(|run| (run.case, run)).collect()
}
