//! Workers on other machines: what they may ask, which jobs go to them, and when to give one up.

use std::collections::BTreeSet;
use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::timeout;
use tracing::warn;

use super::queue::{Demand, Pending};
use crate::api::{Assignment, CheckIn, Claim, Orders, Outcome};
use crate::cluster::{Seat, Setback, WorkerRegistry};
use crate::grading::{Languages, assess_known};
use crate::model::{
    GradedOn, Hash, Job, Judgement, Needs, Program, Result, Spec, ensure, refuse, text,
};
use crate::service::{Machine, Service};

/// A job is given up after this many faults, once no machine is left that has not failed on it.
const FAULTS: usize = 3;
/// A worker is seldom lost through the fault of its job, so a job may outlast several.
const LOSSES: usize = 10;
/// How long a rejudge waits for a language that none of the machines at work has.
const UNSERVED: Duration = Duration::from_secs(60);

/// What has gone wrong with one job so far.
#[derive(Clone, Default)]
pub struct Setbacks {
    losses: usize,
    faults: usize,
    failed_on: BTreeSet<String>,
}

/// Refuses a language that neither this machine nor any worker has. This may block for a moment.
pub(in crate::service) fn check_gradable(
    code: &str,
    here: &Languages,
    registry: Option<&WorkerRegistry>,
) -> Result<()> {
    if registry.is_some_and(|registry| registry.has_had(code)) {
        Ok(())
    } else {
        here.check_available(code)
    }
}

impl Service {
    pub fn check_in(&self, by: &Machine, news: CheckIn) -> Result<Orders> {
        self.registry()?.check_in(&by.profile.name, news, |languages| {
            let fitting = self
                .queue
                .find_demand(|demand| demand.is_remote && demand.needs.0.is_subset(languages));
            fitting.map_or(0, |_| self.queue.counts().0)
        })
    }

    pub fn claim(&self, by: &Machine, attempt: &str, claim: Claim) -> Result<Assignment> {
        self.registry()?.claim(&by.profile.name, claim.instance, attempt)
    }

    pub fn finish(&self, by: &Machine, attempt: &str, outcome: Outcome) -> Result<()> {
        self.registry()?.finish(&by.profile.name, attempt, outcome)
    }

    pub async fn job_file(&self, by: &Machine, hash: Hash) -> Result<File> {
        match self.registry()?.file(&by.profile.name, hash) {
            Some(blob) => self.download(blob).await,
            None => refuse!(NotFound: "no job that this worker holds has the file {hash}"),
        }
    }

    fn registry(&self) -> Result<&Arc<WorkerRegistry>> {
        match &self.registry {
            Some(registry) => Ok(registry),
            None => {
                refuse!(Conflict(Nats): "this daemon takes no workers; start it with a broker's address")
            }
        }
    }

    /// With no other machines, a job whose toolchain is missing is tried here, and says so.
    pub(in crate::service) async fn demand_of(
        &self,
        spec: &Spec,
        program: &Program,
    ) -> Result<Demand> {
        let (needs, languages) = (Needs::of(spec, program), self.languages.clone());
        if self.registry.is_none() || self.config.workers == 0 {
            return Ok(Demand {
                needs,
                is_local: self.registry.is_none(),
                is_remote: self.registry.is_some(),
                obstacle: None,
            });
        }
        self.with_cache(move |_| {
            let is_local = needs.0.iter().all(|code| languages.check_available(code).is_ok());
            Ok(Demand { needs, is_local, is_remote: true, obstacle: None })
        })
        .await
    }

    /// Gives nothing if the submission has gone back to the queue.
    pub(in crate::service) async fn grade_elsewhere(
        &self,
        mut job: Job,
        pending: &Pending,
        seat: Seat,
    ) -> Result<Option<(Judgement, GradedOn)>> {
        let (spec, mut demand, mut setbacks) =
            (job.spec.clone(), pending.demand.clone(), pending.setbacks.clone());
        if demand.needs == Needs::of(&spec, &job.program) {
            let watch = |from, runs| self.queue.advance(pending, &spec, from, runs);
            match seat.grade(&mut job, Some(&watch)).await {
                Ok(graded) => return Ok(Some(graded)),
                Err(setback) => self.weigh(setback, &mut setbacks, &mut demand)?,
            }
        } else {
            // Its problem got another checker while it waited.
            demand = self.demand_of(&spec, &job.program).await?;
        }
        self.queue.put_back(pending, demand, setbacks);
        Ok(None)
    }

    /// Fails if the job should not be tried again. One that went wrong elsewhere stays here if it can.
    fn weigh(&self, setback: Setback, past: &mut Setbacks, demand: &mut Demand) -> Result<()> {
        let (cause, has_hope) = match setback {
            Setback::Stopped => return Ok(()),
            Setback::Unclaimed => ("no worker took it".into(), true),
            Setback::Lost { worker } => {
                past.losses += 1;
                (format!("the worker {worker} was lost"), past.losses < LOSSES)
            }
            Setback::Failed { worker, why } => {
                past.faults += 1;
                past.failed_on.insert(worker.clone());
                let is_untried = |worker: &String| !past.failed_on.contains(worker);
                (
                    format!("on {worker}: {why}"),
                    past.faults < FAULTS
                        || self.registry()?.able(&demand.needs).iter().any(is_untried),
                )
            }
        };
        demand.is_remote = !demand.is_local || demand.obstacle.is_some();
        ensure!(has_hope, "{cause}");
        warn!("trying again: {}", text::one_line(&cause));
        Ok(())
    }

    /// Grades a job of a rejudge on whichever machine first has room that no submission wants.
    pub(in crate::service) async fn regrade(&self, mut job: Job) -> Result<(Judgement, GradedOn)> {
        let Some(registry) = &self.registry else { return self.regrade_here(job).await };
        if let Some(judgement) = assess_known(&job.spec, job.samples_only, &job.known) {
            return Ok((judgement, self.graded_on()));
        }
        let (mut demand, mut setbacks) =
            (self.demand_of(&job.spec, &job.program).await?, Setbacks::default());
        loop {
            let seat = tokio::select! {
                biased;
                _turn = self.rejudges.local_turns.acquire(), if demand.is_local => match self.regrade_here(job.clone()).await {
                    Err(fault) if fault.host_fault().is_some() && !registry.able(&demand.needs).is_empty() => {
                        (demand.is_local, demand.is_remote) = (false, true);
                        continue;
                    }
                    graded => return graded,
                },
                seat = self.spare_seat(registry, &demand), if demand.is_remote => seat?,
            };
            match seat.grade(&mut job, None).await {
                Ok(graded) => return Ok(graded),
                Err(setback) => self.weigh(setback, &mut setbacks, &mut demand)?,
            }
        }
    }

    async fn spare_seat(&self, registry: &Arc<WorkerRegistry>, demand: &Demand) -> Result<Seat> {
        let (needs, mut hopeful_at) = (&demand.needs, Instant::now());
        let (mut changes, mut first_in_line) = (registry.changes(), None);
        loop {
            let is_unserved = registry.able(needs).is_empty();
            if !is_unserved || demand.is_local || self.capacity() == 0 {
                hopeful_at = Instant::now();
            }
            ensure!(hopeful_at.elapsed() < UNSERVED, "no machine has {}", text::some_of(&needs.0));
            // A job that no worker could grade must not hold up those behind it.
            if is_unserved {
                first_in_line = None;
            } else if first_in_line.is_none() {
                first_in_line = Some(self.rejudges.line.lock().await);
                continue;
            } else if self
                .queue
                .find_demand(|other| other.is_remote && registry.has_room(&other.needs))
                .is_none()
                && let Some(seat) = registry.reserve(needs)
            {
                return Ok(seat);
            }
            let _ = timeout(UNSERVED / 4, changes.changed()).await;
        }
    }

    /// What keeps submissions from other machines.
    pub(in crate::service) fn cluster_warnings(&self) -> Vec<String> {
        let Some(registry) = &self.registry else { return Vec::new() };
        let stranded = self
            .queue
            .find_demand(|demand| !demand.is_local && registry.able(&demand.needs).is_empty());
        let stranded = stranded.map(|Demand { needs, .. }| {
            format!(
                "submissions are waiting for a worker that has {}; start a worker on such a machine",
                text::some_of(&needs.0)
            )
        });
        let idle = (self.capacity() == 0)
            .then(|| "no worker is connected, so nothing is graded; start a worker".into());
        let stranded = stranded.or(idle);
        registry.trouble().into_iter().chain(stranded).collect()
    }
}
