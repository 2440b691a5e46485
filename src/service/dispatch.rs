//! The queue's loop: claim a submission, have it graded, store the verdict.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::{Instrument, error, info, info_span};

use super::Service;
use super::data_folder::LEAST_ROOM;
use super::pool::Priority;
use super::queue::Pending;
use crate::grading::Job;
use crate::model::{Judgement, Ledger, Tested, Verdict};
use crate::store::{Record, SubmissionRow};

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

    async fn see_through(self: &Arc<Self>, pending: &Arc<Pending>, slot: OwnedSemaphorePermit) {
        let (row, job) = persist(|| async {
            let row = self.submission(pending.id).await?;
            let job = self.job_for(&row).await?;
            Ok((row, job))
        })
        .await;
        let judgement = match self.grade(job, pending).await {
            Ok(judgement) => judgement,
            Err(_) if self.stopping.is_cancelled() => return,
            Err(fault) => {
                error!("giving up: {fault:#}");
                let message = format!("{}: {fault:#}", Judgement::FAULT);
                Judgement::without_runs(Verdict::Je, message)
            }
        };
        // The worker goes on to the next submission while this one is synced to disk.
        drop(slot);
        let record = Record::new(&row, judgement, &Ledger::default(), self.layers());
        persist(|| self.store.record(&record)).await;
        self.metrics.judged(record.judgement.verdict, pending.queued_at.elapsed());
        self.queue.finish(pending);
        info!(verdict = %record.judgement.verdict, "judged");
    }

    /// A job that grades `submission` on its problem's latest revision, and reuses nothing.
    pub(super) async fn job_for(&self, submission: &SubmissionRow) -> Result<Job> {
        Ok(Job {
            spec: self.store.spec(submission.problem_id, submission.latest_revision).await?,
            program: submission.program(),
            samples_only: submission.trial,
            rebuild: false,
            known: HashMap::new(),
        })
    }

    /// A fault on a full disk is not the job's, which waits for room and is then tried again.
    async fn grade(self: &Arc<Self>, job: Job, pending: &Arc<Pending>) -> Result<Judgement> {
        let has_room = || match self.folder.free_bytes() {
            Ok(..LEAST_ROOM) => Err(anyhow!("the disk is full")),
            _ => Ok(()),
        };
        loop {
            match self.attempt(job.clone(), pending.clone()).await {
                Err(_) if has_room().is_err() => persist(|| async { has_room() }).await,
                graded => return graded,
            }
        }
    }

    async fn attempt(self: &Arc<Self>, mut job: Job, pending: Arc<Pending>) -> Result<Judgement> {
        let service = self.clone();
        let graded = self.pool.run(Priority::Submission, move |grader| {
            service.queue.begin(&pending, job.spec.clone());
            grader.grade(&mut job, |test, run| {
                ensure!(!service.stopping.is_cancelled(), "the judge is stopping");
                if let Some(progress) = &mut *pending.progress.lock() {
                    progress.runs.push(Tested { test, run: run.clone() });
                }
                Ok(())
            })
        });
        graded.await
    }

    /// Grades a job of a rejudge. Between any two tests it gives up its worker to a submission that
    /// is waiting, and later goes on from there.
    pub(super) async fn regrade(&self, job: Job) -> Result<Judgement> {
        let (job, abandoned) = (Arc::new(Mutex::new(job)), self.stopping.child_token());
        let _when_dropped = abandoned.drop_guard_ref();
        loop {
            let (job, abandoned, mut waiting) =
                (job.clone(), abandoned.clone(), self.queue.waiting());
            waiting.wait_for(|&count| count == 0).await?;
            let go_on = move || match *waiting.borrow() > 0 || abandoned.is_cancelled() {
                true => Err(Yielded.into()),
                false => Ok(()),
            };
            let graded = self.pool.run(Priority::Rejudge, move |grader| {
                match go_on().and_then(|()| grader.grade(&mut job.lock(), |_, _| go_on())) {
                    Err(error) if error.is::<Yielded>() => Ok(None),
                    graded => graded.map(Some),
                }
            });
            if let Some(judgement) = graded.await? {
                return Ok(judgement);
            }
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the worker is needed for something more urgent")]
struct Yielded;

/// Repeats a step until the database allows it. A full disk then delays a verdict, and loses none.
pub(super) async fn persist<T, F: Future<Output = Result<T>>>(step: impl Fn() -> F) -> T {
    let mut is_logged = false;
    loop {
        match step().await {
            Ok(value) => return value,
            Err(_) if is_logged => {}
            Err(fault) => error!("waiting, and trying again each second: {fault:#}"),
        }
        is_logged = true;
        tokio::time::sleep(DATABASE_RETRY).await;
    }
}
