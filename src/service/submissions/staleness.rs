//! Whether a verdict still stands under a problem's latest revision and its language's time factor.

use std::collections::HashSet;

use crate::api;
use crate::grading::assess_known;
use crate::model::{Limits, Result, RunHistory, Verdict, still_holding};
use crate::service::{Service, Staff};
use crate::store::{JudgementRow, ProblemRow, SubmissionRow};

/// How many submissions are read at once, which bounds the runs held in memory.
pub const BATCH: usize = 100;

impl Service {
    /// How many of a problem's verdicts a rejudge would look at again.
    pub async fn staleness(&self, _: &Staff, slug: &str) -> Result<api::Staleness> {
        let problem = self.find_problem(slug).await?;
        Ok(api::Staleness { stale_count: self.stale_ids(&problem).await?.len() })
    }

    /// The submissions to a problem whose verdicts may be stale, or are judge errors.
    pub(in crate::service) async fn behind(&self, problem: &ProblemRow) -> Result<Vec<i64>> {
        let limits = self.store.spec(problem.id, problem.revision).await?.limits;
        let languages = self.config.languages.iter();
        let scaled = languages.map(|(code, language)| (&**code, language.scale(limits).time_ms));
        self.store.behind(problem.id, limits.time_ms, &scaled.collect()).await
    }

    pub(in crate::service) async fn stale_ids(&self, problem: &ProblemRow) -> Result<HashSet<i64>> {
        let mut stale = HashSet::new();
        for ids in self.behind(problem).await?.chunks(BATCH) {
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
    pub(in crate::service) async fn stale_among(
        &self,
        judged: Vec<(&SubmissionRow, &JudgementRow)>,
    ) -> Result<HashSet<i64>> {
        let mut behind = Vec::new();
        for (row, judgement) in judged {
            let spec = self.store.spec(row.problem_id, row.latest_revision).await?;
            if !is_up_to_date(row, judgement, self.limits_for(&spec, &row.language)) {
                behind.push((row, judgement));
            }
        }
        let mut stale = HashSet::new();
        for batch in behind.chunks(BATCH) {
            let ids: Vec<_> = batch.iter().map(|(row, _)| row.id).collect();
            let mut run_histories = self.store.run_histories(&ids).await?;
            for (row, judgement) in batch {
                if self
                    .is_stale(row, judgement, &run_histories.remove(&row.id).unwrap_or_default())
                    .await?
                {
                    stale.insert(row.id);
                }
            }
        }
        Ok(stale)
    }

    /// A judgement stands if those of its own runs that still hold come to the same result.
    pub(in crate::service) async fn is_stale(
        &self,
        row: &SubmissionRow,
        judgement: &JudgementRow,
        run_history: &RunHistory,
    ) -> Result<bool> {
        let spec = self.store.spec(row.problem_id, row.latest_revision).await?;
        let limits = self.limits_for(&spec, &row.language);
        if is_up_to_date(row, judgement, limits) {
            return Ok(false);
        }
        if judgement.verdict == Verdict::Ce {
            return self.has_new_includes(row, judgement).await;
        }
        let mut own =
            judgement.runs.iter().filter_map(|&(_, position)| run_history.runs.get(position));
        if judgement.revision == row.latest_revision {
            // Only the time factor can have changed, so the same runs come to the same result.
            return Ok(own.any(|run| run.verdict != Verdict::Je && !run.holds(limits)));
        }
        let again = assess_known(&spec, row.trial, &still_holding(own, limits));
        Ok(again.is_none_or(|again| {
            (again.verdict, again.score) != (judgement.verdict, judgement.score)
        }))
    }

    /// Whether the compiler would get other files than it did for `judgement`. Of all that a
    /// problem has, only its includes reach the compiler.
    pub(in crate::service) async fn has_new_includes(
        &self,
        row: &SubmissionRow,
        judgement: &JudgementRow,
    ) -> Result<bool> {
        let then = self.store.spec(row.problem_id, judgement.revision).await?;
        let now = self.store.spec(row.problem_id, row.latest_revision).await?;
        Ok(then.solution(&row.program()) != now.solution(&row.program()))
    }
}

/// Whether nothing that `judgement` depends on has changed. Its language now gets `limits`.
fn is_up_to_date(row: &SubmissionRow, judgement: &JudgementRow, limits: Limits) -> bool {
    judgement.revision == row.latest_revision
        && (judgement.runs.is_empty() || judgement.time_limit_ms == Some(limits.time_ms))
}
