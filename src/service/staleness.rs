//! Whether a verdict still stands under a problem's latest revision.

use std::collections::HashSet;

use anyhow::Result;

use super::{Service, Staff};
use crate::grading::assess_known;
use crate::model::{Ledger, Verdict, api, still_holding};
use crate::store::{JudgementRow, SubmissionRow};

/// How many submissions are read at once, which bounds the runs held in memory.
pub const BATCH: usize = 100;

impl Service {
    /// How many of a problem's verdicts a rejudge would look at again.
    pub async fn staleness(&self, _: &Staff, slug: &str) -> Result<api::Staleness> {
        let problem = self.find_problem(slug).await?;
        Ok(api::Staleness { stale_count: self.stale_ids(problem.id).await?.len() })
    }

    pub(super) async fn stale_ids(&self, problem: i64) -> Result<HashSet<i64>> {
        let mut stale = HashSet::new();
        for ids in self.store.behind(problem).await?.chunks(BATCH) {
            let (rows, judgements) =
                (self.store.submissions(ids).await?, self.store.judgements(ids).await?);
            let judged: Vec<_> = rows
                .iter()
                .filter_map(|row| Some((row, judgements.get(&row.id)?.first()?)))
                .collect();
            stale.extend(self.stale_among(judged).await?);
        }
        Ok(stale)
    }

    /// The ids of those submissions whose current judgement could now come out differently.
    pub(super) async fn stale_among(
        &self,
        mut judged: Vec<(&SubmissionRow, &JudgementRow)>,
    ) -> Result<HashSet<i64>> {
        judged.retain(|(row, judgement)| judgement.revision != row.latest_revision);
        let mut stale = HashSet::new();
        for batch in judged.chunks(BATCH) {
            let ids: Vec<_> = batch.iter().map(|(row, _)| row.id).collect();
            let mut ledgers = self.store.ledgers(&ids).await?;
            for (row, judgement) in batch {
                if self
                    .is_stale(row, judgement, &ledgers.remove(&row.id).unwrap_or_default())
                    .await?
                {
                    stale.insert(row.id);
                }
            }
        }
        Ok(stale)
    }

    /// A judgement stands if those of its own runs that still hold come to the same result.
    pub(super) async fn is_stale(
        &self,
        row: &SubmissionRow,
        judgement: &JudgementRow,
        ledger: &Ledger,
    ) -> Result<bool> {
        if judgement.revision == row.latest_revision {
            return Ok(false);
        }
        let spec = self.store.spec(row.problem_id, row.latest_revision).await?;
        if judgement.verdict == Verdict::Ce {
            // Of all that a problem has, only its includes reach the compiler.
            let then = self.store.spec(row.problem_id, judgement.revision).await?;
            return Ok(then.solution(&row.program()) != spec.solution(&row.program()));
        }
        let own = judgement.runs.iter().filter_map(|&(_, position)| ledger.runs.get(position));
        let again = assess_known(
            &spec,
            row.trial,
            &still_holding(own, self.limits_for(&spec, &row.language)),
        );
        Ok(again.is_none_or(|again| {
            (again.verdict, again.score) != (judgement.verdict, judgement.score)
        }))
    }
}
