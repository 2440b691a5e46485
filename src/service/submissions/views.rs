//! Puts together what a caller is shown of a submission. All that is withheld from students about
//! hidden tests is withheld here.

use std::collections::HashMap;
use std::sync::Arc;

use super::queue::Progress;
use crate::api::{self, State};
use crate::model::{Context, Result, Spec, Tested, Verdict, coarse};
use crate::package::encodings;
use crate::service::accounts::access::Sight;
use crate::service::problems::samples::{Purpose, Visible};
use crate::service::{Caller, Service};
use crate::store::{JudgementRow, SubmissionRow};

/// How much of a failed sample's input is shown, in characters.
const INPUT_SHOWN: usize = 2000;

/// A submission's view without its runs, and what that was made from.
struct Summary {
    view: api::Submission,
    judgement: Option<JudgementRow>,
    sight: Sight,
}

impl Service {
    /// Submissions without their runs.
    pub(in crate::service) async fn views(
        &self,
        caller: &Caller,
        rows: Vec<SubmissionRow>,
    ) -> Result<Vec<api::Submission>> {
        Ok(self.summaries(caller, rows).await?.into_iter().map(|summary| summary.view).collect())
    }

    /// A submission with its runs: those of its judgement, or else those made so far.
    pub(in crate::service) async fn view_in_full(
        &self,
        caller: &Caller,
        row: SubmissionRow,
    ) -> Result<api::Submission> {
        let (id, problem) = (row.id, row.problem_id);
        let pending = self.queue.find(id);
        let Summary { mut view, judgement, sight } =
            self.summaries(caller, vec![row]).await?.remove(0);
        let progress = match judgement {
            Some(judgement) => {
                let stored =
                    self.store.run_histories(&[id]).await?.remove(&id).unwrap_or_default().runs;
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
        view.queue_position = (view.state == State::Queued).then(|| self.queue.position(id));
        view.runs = Some(match progress {
            Some(Progress { spec, runs }) => self.run_views(&spec, runs, sight).await?,
            None => Vec::new(),
        });
        Ok(view)
    }

    async fn summaries(&self, caller: &Caller, rows: Vec<SubmissionRow>) -> Result<Vec<Summary>> {
        let ids: Vec<_> = rows.iter().map(|row| row.id).collect();
        // The queue is read first. A submission leaves it only after its verdict is stored.
        let pending: Vec<_> = ids.iter().map(|&id| self.queue.find(id)).collect();
        let mut judgements = self.store.judgements(&ids).await?;
        let judged: Vec<_> =
            rows.iter().filter_map(|row| Some((row, judgements.get(&row.id)?.first()?))).collect();
        let stale = self.stale_among(judged).await?;
        let mut sights = HashMap::new();
        for row in &rows {
            if !caller.is_staff() && !sights.contains_key(&row.problem_id) {
                sights.insert(
                    row.problem_id,
                    self.sight(caller, &self.find_problem(&row.slug).await?).await?,
                );
            }
        }
        let summaries = rows.into_iter().zip(pending).map(|(row, pending)| {
            let judgements = judgements.remove(&row.id).unwrap_or_default();
            let state = match pending {
                _ if !judgements.is_empty() => State::Done,
                Some(pending) if pending.progress.lock().is_some() => State::Running,
                _ => State::Queued,
            };
            let sight = sights.get(&row.problem_id).copied().unwrap_or(Sight::Staff);
            let stale = stale.contains(&row.id);
            let view = api::Submission { stale, ..summary(row, &judgements, state, sight) };
            Summary { view, judgement: judgements.into_iter().next(), sight }
        });
        Ok(summaries.collect())
    }

    async fn run_views(
        &self,
        spec: &Arc<Spec>,
        runs: Vec<Tested>,
        sight: Sight,
    ) -> Result<Vec<api::Run>> {
        let mut views = Vec::with_capacity(runs.len());
        let mut input_is_shown = false;
        for Tested { test, run } in runs {
            let test = spec.tests.get(test).context("a test is missing")?;
            if sight == Sight::Nothing && !test.is_sample() {
                continue;
            }
            let is_public = spec.shows_test(test, run.verdict) || sight == Sight::Revealed;
            let visible = Visible::new(spec, test, Purpose::Display, sight == Sight::Staff);
            let mut input = None;
            if run.verdict != Verdict::Ac
                && is_public
                && !input_is_shown
                && let Some(blob) = visible.input
            {
                let spec = spec.clone();
                let preview = move |cache: &_| encodings::preview(blob, INPUT_SHOWN, &spec, cache);
                input = Some(self.with_cache(preview).await?);
                input_is_shown = true;
            }
            let is_staff = sight == Sight::Staff;
            let rounded_up = !is_public && !is_staff;
            let shown =
                |exact, round: fn(u64) -> u64| if rounded_up { round(exact) } else { exact };
            let message = if is_staff { &run.message } else { run.message_for_student(is_public) };
            views.push(api::Run {
                test: test.name.clone(),
                verdict: run.verdict,
                cpu_ms: milliseconds(shown(run.cpu_us, coarse::cpu_us)),
                wall_ms: milliseconds(shown(run.wall_us, coarse::wall_us)),
                memory_kib: shown(run.memory_kib, coarse::memory_kib),
                rounded_up,
                message: spec.with_hint(message, test, run.verdict),
                input,
                evidence: run
                    .evidence
                    .filter(|_| is_public || is_staff)
                    .map(|it| visible.limit(it, test)),
            });
        }
        Ok(views)
    }
}

fn summary(
    row: SubmissionRow,
    judgements: &[JudgementRow],
    state: State,
    sight: Sight,
) -> api::Submission {
    let current = judgements.first();
    let detailed =
        current.filter(|current| sight > Sight::Nothing || row.trial || current.runs.is_empty());
    let message = |current: &JudgementRow| match sight {
        Sight::Staff => current.message.clone(),
        _ => current.student_message.clone(),
    };
    let earlier = judgements.iter().skip(1).map(|old| api::Earlier {
        judged_at: old.judged_at,
        revision: old.revision,
        verdict: old.verdict,
        score: old.score,
    });
    let rounded_up = sight < Sight::Revealed && !row.trial;
    let shown = |exact: Option<u64>, round: fn(u64) -> u64| {
        if rounded_up { exact.map(round) } else { exact }
    };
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
        queue_position: None,
        judged_at: current.map(|current| current.judged_at),
        revision: current.map(|current| current.revision),
        stale: false,
        verdict: current.map(|current| current.verdict),
        score: current.map(|current| current.score),
        cpu_ms: detailed
            .and_then(|current| shown(current.cpu_us, coarse::cpu_us))
            .map(milliseconds),
        memory_kib: detailed.and_then(|current| shown(current.memory_kib, coarse::memory_kib)),
        rounded_up,
        message: detailed.map(message).unwrap_or_default(),
        groups: detailed.map(|current| current.groups.clone()).unwrap_or_default(),
        worker: current.map(|current| current.graded_on.worker.clone()),
        toolchain: current.and_then(|current| current.toolchain.clone()),
        layers: current.map(|current| current.graded_on.layers.clone()).unwrap_or_default(),
        runs: None,
        earlier: earlier.collect(),
    }
}

pub fn milliseconds(microseconds: u64) -> f64 {
    microseconds as f64 / 1000.0
}
