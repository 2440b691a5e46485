//! Puts together what a caller is shown of a submission.

use anyhow::{Context, Result};

use super::Service;
use super::queue::Progress;
use crate::model::api::{self, State};
use crate::model::{Spec, Tested, Verdict};
use crate::store::{JudgementRow, SubmissionRow};

/// How much of a failed sample's input is shown, in characters.
const INPUT_SHOWN: usize = 2000;

impl Service {
    /// Submissions without their runs.
    pub(super) async fn views(&self, rows: Vec<SubmissionRow>) -> Result<Vec<api::Submission>> {
        Ok(self.summaries(rows).await?.into_iter().map(|(view, _)| view).collect())
    }

    /// A submission with its runs: those of its judgement, or else those made so far.
    pub(super) async fn view_in_full(&self, row: SubmissionRow) -> Result<api::Submission> {
        let (id, problem) = (row.id, row.problem_id);
        let pending = self.queue.find(id);
        let (mut view, judgement) = self.summaries(vec![row]).await?.remove(0);
        let progress = match judgement {
            Some(judgement) => {
                let stored = self.store.ledgers(&[id]).await?.remove(&id).unwrap_or_default().runs;
                let tested = |&(test, number): &(usize, usize)| {
                    Ok(Tested {
                        test,
                        run: stored.get(number).context("a run is missing")?.clone(),
                    })
                };
                let runs = judgement.runs.iter().map(tested).collect::<Result<_>>()?;
                Some(Progress { spec: self.store.spec(problem, judgement.revision).await?, runs })
            }
            None => pending.and_then(|pending| pending.progress.lock().clone()),
        };
        view.runs = Some(match progress {
            Some(Progress { spec, runs }) => self.run_views(&spec, runs).await?,
            None => Vec::new(),
        });
        Ok(view)
    }

    /// Each submission's view, and its current judgement.
    async fn summaries(
        &self,
        rows: Vec<SubmissionRow>,
    ) -> Result<Vec<(api::Submission, Option<JudgementRow>)>> {
        let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
        // The queue is read first. A submission leaves it only after its verdict is stored.
        let pending: Vec<_> = ids.iter().map(|&id| self.queue.find(id)).collect();
        let mut judgements = self.store.judgements(&ids).await?;
        let judged: Vec<_> =
            rows.iter().filter_map(|row| Some((row, judgements.get(&row.id)?.first()?))).collect();
        let stale = self.stale_among(judged).await?;
        let summaries = rows.into_iter().zip(pending).map(|(row, pending)| {
            let judgements = judgements.remove(&row.id).unwrap_or_default();
            let state = match pending {
                _ if !judgements.is_empty() => State::Done,
                Some(pending) if pending.progress.lock().is_some() => State::Running,
                _ => State::Queued,
            };
            let stale = stale.contains(&row.id);
            (summary(row, &judgements, state, stale), judgements.into_iter().next())
        });
        Ok(summaries.collect())
    }

    async fn run_views(&self, spec: &Spec, runs: Vec<Tested>) -> Result<Vec<api::Run>> {
        let mut views = Vec::with_capacity(runs.len());
        let mut input_is_shown = false;
        for Tested { test, run } in runs {
            let test = spec.tests.get(test).context("a test is missing")?;
            let mut input = None;
            if run.verdict != Verdict::Ac && test.is_sample() && !input_is_shown {
                let blob = test.input;
                input = Some(self.with_cache(move |cache| cache.preview(blob, INPUT_SHOWN)).await?);
                input_is_shown = true;
            }
            views.push(api::Run {
                test: test.name.clone(),
                verdict: run.verdict,
                cpu_ms: milliseconds(run.cpu_us),
                wall_ms: milliseconds(run.wall_us),
                memory_kib: run.memory_kib,
                message: run.message,
                input,
                evidence: run.evidence,
            });
        }
        Ok(views)
    }
}

fn summary(
    row: SubmissionRow,
    judgements: &[JudgementRow],
    state: State,
    stale: bool,
) -> api::Submission {
    let current = judgements.first();
    let earlier = judgements.iter().skip(1).map(|old| api::Earlier {
        judged_at: old.judged_at,
        revision: old.revision,
        verdict: old.verdict,
        score: old.score,
    });
    api::Submission {
        id: row.id,
        problem: row.slug,
        user: row.user,
        submitted_by: row.submitted_by,
        file_name: row.file_name,
        language: row.language,
        trial: row.trial,
        submitted_at: row.submitted_at,
        due_at: row.due_at,
        late: row.due_at.is_some_and(|due| row.submitted_at > due),
        state,
        judged_at: current.map(|current| current.judged_at),
        revision: current.map(|current| current.revision),
        stale,
        verdict: current.map(|current| current.verdict),
        score: current.map(|current| current.score),
        cpu_ms: current.and_then(|current| current.cpu_us).map(milliseconds),
        memory_kib: current.and_then(|current| current.memory_kib),
        message: current.map(|current| current.message.clone()).unwrap_or_default(),
        groups: current.map(|current| current.groups.clone()).unwrap_or_default(),
        layers: current.map(|current| current.layers.clone()).unwrap_or_default(),
        runs: None,
        earlier: earlier.collect(),
    }
}

pub fn milliseconds(microseconds: u64) -> f64 {
    microseconds as f64 / 1000.0
}
