//! The queue's loop: find a submission a seat, have it graded there, store the verdict.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tracing::{Instrument, error, info, info_span, warn};

use super::queue::{Demand, Pending};
use crate::cluster;
use crate::grading::Priority;
use crate::model::{
    Context, Error, GradedOn, HostFault, Job, Judgement, Obstacle, Result, RunHistory, Tested,
    Verdict, text,
};
use crate::service::Service;
use crate::store::{Record, SubmissionRow};

/// How often to look whether the database or the host is ready again.
pub(in crate::service) const RETRY: Duration = Duration::from_secs(1);

enum Seat {
    Local(OwnedSemaphorePermit),
    Remote(cluster::Seat),
}

impl Service {
    pub(in crate::service) async fn dispatch(self: Arc<Self>) {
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
        let (mut local, registry) =
            (slots.clone().try_acquire_owned().ok(), self.registry.as_ref());
        let mut changes = registry.map(|registry| registry.changes());
        loop {
            let mut is_any_held_up = false;
            let mut can_run_here = |demand: &Demand| {
                let is_held_up = demand.obstacle.iter().any(|it| self.health.fault(it).is_some());
                is_any_held_up |= is_held_up;
                demand.is_local && !is_held_up
            };
            if (local.is_some() || registry.is_some_and(|registry| registry.has_free_slot()))
                && let Some(seated) =
                    self.queue.claim(|demand| match local.take_if(|_| can_run_here(demand)) {
                        Some(slot) => Some(Seat::Local(slot)),
                        None => registry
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
                () = tokio::time::sleep(RETRY), if is_any_held_up => {}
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
        let limits = self.limits_for(&job.spec, &row.language);
        // The seat goes on to the next submission while this one is synced to disk.
        let graded = match seat {
            Seat::Local(_slot) => self
                .grade(job, pending.clone())
                .await
                .map(|judgement| (judgement, self.graded_on())),
            Seat::Remote(seat) => match self.grade_elsewhere(job, &pending, seat).await.transpose()
            {
                Some(graded) => graded,
                None => return,
            },
        };
        let (judgement, graded_on) = match graded {
            Ok(graded) => graded,
            Err(_) if self.stopping.is_cancelled() => return,
            Err(fault) => {
                let has_worked = persist(|| self.store.has_graded(&row.language)).await;
                if self.wait_for_repair(&pending, &fault, has_worked) {
                    return;
                }
                error!("giving up: {fault}");
                let message = format!("{}: {fault}", Judgement::FAULT);
                (Judgement::without_runs(Verdict::Je, message), self.graded_on())
            }
        };
        let record = Record::new(&row, limits, judgement, &RunHistory::default(), graded_on);
        persist(|| self.store.record(&record)).await;
        self.metrics.judged(record.judgement.verdict, pending.queued_at.elapsed());
        self.queue.finish(&pending);
        info!(verdict = %record.judgement.verdict, "judged");
    }

    /// Puts a submission back in the queue if `fault` is one to wait out, and says whether it is.
    /// A toolchain that has never worked may never work, so only another machine is waited for.
    fn wait_for_repair(&self, pending: &Pending, fault: &Error, has_worked: bool) -> bool {
        let is_remote = self.registry.is_some();
        let Some(HostFault { obstacle, .. }) =
            fault.host_fault().filter(|fault| fault.has_worked || has_worked || is_remote)
        else {
            return false;
        };
        if pending.demand.obstacle.as_ref() != Some(obstacle) {
            warn!("waiting for a repair: {}", text::one_line(&format!("{fault}")));
        }
        let demand =
            Demand { obstacle: Some(obstacle.clone()), is_remote, ..pending.demand.clone() };
        self.queue.put_back(pending, demand, pending.setbacks.clone());
        true
    }

    /// A job that grades `submission` on its problem's latest revision, and reuses nothing.
    pub(in crate::service) async fn job_for(&self, submission: &SubmissionRow) -> Result<Job> {
        Ok(Job {
            spec: self.store.spec(submission.problem_id, submission.latest_revision).await?,
            program: submission.program(),
            samples_only: submission.trial,
            rebuild: false,
            known: HashMap::new(),
        })
    }

    pub(in crate::service) fn graded_on(&self) -> GradedOn {
        GradedOn { worker: "local".into(), layers: self.layers() }
    }

    async fn grade(self: &Arc<Self>, mut job: Job, pending: Arc<Pending>) -> Result<Judgement> {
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
    /// submission that is waiting, and later goes on from there. It also waits for disk space.
    pub(in crate::service) async fn regrade_here(&self, job: Job) -> Result<(Judgement, GradedOn)> {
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
            let lacks_room = |fault: &HostFault| fault.obstacle == Obstacle::DiskSpace;
            match graded.await {
                Ok(Some(judgement)) => return Ok((judgement, self.graded_on())),
                Ok(None) => {}
                Err(fault) if fault.host_fault().is_some_and(lacks_room) => {
                    while self.health.fault(&Obstacle::DiskSpace).is_some() {
                        tokio::time::sleep(RETRY).await;
                    }
                }
                Err(fault) => return Err(fault),
            }
        }
    }
}

/// Repeats a step until the database allows it. A full disk then delays a verdict, and loses none.
pub(in crate::service) async fn persist<T, F: Future<Output = Result<T>>>(
    step: impl Fn() -> F,
) -> T {
    let mut is_logged = false;
    loop {
        match step().await {
            Ok(value) => return value,
            Err(_) if is_logged => {}
            Err(fault) => error!("waiting, and trying again each second: {fault}"),
        }
        is_logged = true;
        tokio::time::sleep(RETRY).await;
    }
}
