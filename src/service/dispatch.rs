//! The queue's loop: find a submission a seat, have it graded there, store the verdict.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::{Instrument, error, info, info_span};

use super::Service;
use super::data_folder::LEAST_ROOM;
use super::queue::Pending;
use crate::cluster;
use crate::grading::Priority;
use crate::model::{Job, Judgement, Ledger, Tested, Venue, Verdict};
use crate::store::{Record, SubmissionRow};

const DATABASE_RETRY: Duration = Duration::from_secs(1);

enum Seat {
    Local(OwnedSemaphorePermit),
    Remote(cluster::Seat),
}

impl Service {
    pub(super) async fn dispatch(self: Arc<Self>) {
        let slots = Arc::new(Semaphore::new(self.config.workers));
        let claims = async {
            loop {
                let (service, (pending, seat)) = (self.clone(), self.next_seated(&slots).await);
                let span = info_span!("submission", id = pending.id);
                let work = async move {
                    service.stopping.run_until_cancelled(service.see_through(pending, seat)).await
                };
                tokio::spawn(work.instrument(span));
            }
        };
        self.stopping.run_until_cancelled(claims).await;
    }

    /// Claiming only when a seat is free leaves the choice of whose turn it is to the last moment.
    async fn next_seated(&self, slots: &Arc<Semaphore>) -> (Arc<Pending>, Seat) {
        let (mut local, desk) = (slots.clone().try_acquire_owned().ok(), self.desk.as_ref());
        let mut changes = desk.map(|desk| desk.changes());
        loop {
            if (local.is_some() || desk.is_some_and(|desk| desk.has_free_slot()))
                && let Some(seated) =
                    self.queue.claim(|demand| match local.take_if(|_| demand.is_local) {
                        Some(slot) => Some(Seat::Local(slot)),
                        None => desk
                            .filter(|_| demand.is_remote)?
                            .reserve(&demand.needs)
                            .map(Seat::Remote),
                    })
            {
                return seated;
            }
            tokio::select! {
                slot = slots.clone().acquire_owned(), if local.is_none() => local = slot.ok(),
                Some(_) = async { Some(changes.as_mut()?.changed().await) } => {}
                () = self.queue.arrival() => {}
            }
        }
    }

    async fn see_through(self: &Arc<Self>, pending: Arc<Pending>, seat: Seat) {
        let (row, job) = persist(|| async {
            let row = self.submission(pending.id).await?;
            let job = self.job_for(&row).await?;
            Ok((row, job))
        })
        .await;
        // The seat goes on to the next submission while this one is synced to disk.
        let graded = match seat {
            Seat::Local(_slot) => {
                self.grade(job, &pending).await.map(|judgement| (judgement, self.venue()))
            }
            Seat::Remote(seat) => match self.grade_elsewhere(job, &pending, seat).await.transpose()
            {
                Some(graded) => graded,
                None => return,
            },
        };
        let (judgement, venue) = match graded {
            Ok(graded) => graded,
            Err(_) if self.stopping.is_cancelled() => return,
            Err(fault) => {
                error!("giving up: {fault:#}");
                let message = format!("{}: {fault:#}", Judgement::FAULT);
                (Judgement::without_runs(Verdict::Je, message), self.venue())
            }
        };
        let record = Record::new(&row, judgement, &Ledger::default(), venue);
        persist(|| self.store.record(&record)).await;
        self.metrics.judged(record.judgement.verdict, pending.queued_at.elapsed());
        self.queue.finish(&pending);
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

    pub(super) fn venue(&self) -> Venue {
        Venue { worker: "local".into(), layers: self.layers() }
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
            let (spec, mut made) = (job.spec.clone(), 0);
            service.queue.advance(&pending, &spec, 0, None);
            grader.grade(&mut job, |test, run| {
                service.queue.advance(&pending, &spec, made, [Tested { test, run: run.clone() }]);
                made += 1;
                !service.stopping.is_cancelled()
            })
        });
        graded.await?.context("the judge is stopping")
    }

    /// Grades a job of a rejudge on this machine. Between any two tests it gives up its worker to a
    /// submission that is waiting, and later goes on from there.
    pub(super) async fn regrade_here(&self, job: Job) -> Result<(Judgement, Venue)> {
        let (job, abandoned) = (Arc::new(Mutex::new(job)), self.stopping.child_token());
        let _when_dropped = abandoned.drop_guard_ref();
        loop {
            let (job, abandoned, mut waiting) =
                (job.clone(), abandoned.clone(), self.queue.waiting());
            waiting.wait_for(|&count| count == 0).await?;
            let go_on = move || *waiting.borrow() == 0 && !abandoned.is_cancelled();
            let graded = self.pool.run(Priority::Rejudge, move |grader| match go_on() {
                true => grader.grade(&mut job.lock(), |_, _| go_on()),
                false => Ok(None),
            });
            if let Some(judgement) = graded.await? {
                return Ok((judgement, self.venue()));
            }
        }
    }
}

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
