//! The queue's loop: claim a submission, have it graded, store the verdict.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::{Instrument, error, info, info_span};

use super::Service;
use super::pool::Priority;
use super::queue::{Pending, Progress};
use crate::grading::Job;
use crate::model::{Judgement, Verdict};
use crate::store::Record;

const DATABASE_RETRY: Duration = Duration::from_secs(1);

impl Service {
    pub(super) async fn dispatch(self: Arc<Self>) {
        // Claiming only when a worker is free leaves the choice of whose turn it is to the last moment.
        let slots = Arc::new(Semaphore::new(self.config.workers));
        let claims = async {
            while let Ok(slot) = slots.clone().acquire_owned().await {
                let (service, pending) = (self.clone(), self.queue.claim().await);
                let span = info_span!("submission", id = pending.id);
                let work = async move {
                    service.stopping.run_until_cancelled(service.see_through(&pending, slot)).await
                };
                tokio::spawn(work.instrument(span));
            }
        };
        self.stopping.run_until_cancelled(claims).await;
    }

    async fn see_through(&self, pending: &Arc<Pending>, slot: OwnedSemaphorePermit) {
        let (revision, job) = persist(|| self.job_for(pending.id)).await;
        let judgement = match self.grade(job, pending.clone()).await {
            Ok(judgement) => judgement,
            Err(_) if self.stopping.is_cancelled() => return,
            Err(fault) => {
                error!("giving up: {fault:#}");
                let message =
                    format!("the judge failed, through no fault of the program: {fault:#}");
                Judgement::without_runs(Verdict::Je, message)
            }
        };
        // The worker goes on to the next submission while this one is synced to disk.
        drop(slot);
        let record = Record { submission: pending.id, revision, judgement, layers: self.layers() };
        persist(|| self.store.record(&record)).await;
        self.queue.finish(pending);
        info!(verdict = %record.judgement.verdict, "judged");
    }

    async fn job_for(&self, id: i64) -> Result<(u32, Job)> {
        let submission = self.store.submission(id).await?.context("the submission is gone")?;
        let job = Job {
            spec: self.store.spec(submission.problem_id, submission.latest_revision).await?,
            program: submission.program(),
            samples_only: submission.trial,
            rebuild: false,
            known: HashMap::new(),
        };
        Ok((submission.latest_revision, job))
    }

    async fn grade(&self, mut job: Job, pending: Arc<Pending>) -> Result<Judgement> {
        let stopping = self.stopping.clone();
        let graded = self.pool.run(Priority::Submission, move |grader| {
            *pending.progress.lock() = Some(Progress { spec: job.spec.clone(), runs: Vec::new() });
            grader.grade(&mut job, |tested| {
                ensure!(!stopping.is_cancelled(), "the judge is stopping");
                if let Some(progress) = &mut *pending.progress.lock() {
                    progress.runs.push(tested);
                }
                Ok(())
            })
        });
        graded.await
    }
}

/// Repeats a step until the database allows it. A full disk then delays a verdict, and loses none.
async fn persist<T, F: Future<Output = Result<T>>>(step: impl Fn() -> F) -> T {
    loop {
        match step().await {
            Ok(value) => return value,
            Err(fault) => error!("waiting for the database: {fault:#}"),
        }
        tokio::time::sleep(DATABASE_RETRY).await;
    }
}
