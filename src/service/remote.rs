//! Workers on other machines: what they may ask, which jobs go to them, and when to give one up.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Result, bail};
use tracing::warn;

use super::queue::Demand;
use super::{Machine, Service};
use crate::cluster::{Desk, Seat, Setback};
use crate::grading::assess_known;
use crate::model::api::{Assignment, CheckIn, Claim, Orders, Outcome};
use crate::model::{Hash, Job, Judgement, Needs, Program, Spec, Venue, refuse, text};

/// A job is given up after this many faults, once no machine is left that has not failed on it.
const FAULTS: usize = 3;
/// A worker is seldom lost through the fault of its job, so a job may outlast several.
const MOST_SETBACKS: usize = 10;

/// What has gone wrong with one job so far.
#[derive(Default)]
pub struct Setbacks {
    count: usize,
    failed_on: Vec<String>,
}

impl Service {
    pub fn check_in(&self, by: &Machine, news: CheckIn) -> Result<Orders> {
        self.desk()?.check_in(&by.profile.name, news, |languages| {
            self.queue.find_demand(|demand| demand.needs.0.is_subset(languages)).is_some()
        })
    }

    pub fn claim(&self, by: &Machine, attempt: &str, claim: Claim) -> Result<Assignment> {
        self.desk()?.claim(&by.profile.name, claim.instance, attempt)
    }

    pub fn finish(&self, by: &Machine, attempt: &str, outcome: Outcome) -> Result<()> {
        self.desk()?.finish(&by.profile.name, attempt, outcome)
    }

    pub async fn job_file(&self, by: &Machine, hash: Hash) -> Result<File> {
        match self.desk()?.file(&by.profile.name, hash) {
            Some(blob) => self.download(blob).await,
            None => refuse!(NotFound: "no job that this worker holds has the file {hash}"),
        }
    }

    fn desk(&self) -> Result<&Arc<Desk>> {
        match &self.desk {
            Some(desk) => Ok(desk),
            None => refuse!(Conflict: "this daemon takes no workers; start it with --nats URL"),
        }
    }

    /// With no other machines, a job whose toolchain is missing is tried here, and says so.
    pub(super) async fn demand_of(&self, spec: &Spec, program: &Program) -> Result<Demand> {
        let (needs, languages) = (Needs::of(spec, program), self.languages.clone());
        if self.desk.is_none() || self.config.workers == 0 {
            return Ok(Demand { needs, is_local: self.desk.is_none() });
        }
        self.with_cache(move |_| {
            let is_local = needs.0.iter().all(|code| languages.check_available(code).is_ok());
            Ok(Demand { needs, is_local })
        })
        .await
    }

    /// Fails if the job should not be tried again.
    pub(super) fn weigh(
        &self,
        setback: Setback,
        past: &mut Setbacks,
        demand: &Demand,
    ) -> Result<()> {
        let cause = match setback {
            Setback::Deferred => return Ok(()),
            Setback::Lost { worker } => format!("the worker {worker} was lost"),
            Setback::Failed { worker, why } => {
                past.failed_on.push(worker.clone());
                format!("on {worker}: {why}")
            }
        };
        past.count += 1;
        let is_untried = |worker: &String| !past.failed_on.contains(worker);
        let has_hope = past.failed_on.len() < FAULTS
            || demand.is_local
            || self.desk()?.able(&demand.needs).iter().any(is_untried);
        if !has_hope || past.count >= MOST_SETBACKS {
            bail!(cause);
        }
        warn!("trying again: {}", text::one_line(&cause));
        Ok(())
    }

    /// Grades a job of a rejudge on whichever machine first has room that no submission wants.
    pub(super) async fn regrade(&self, mut job: Job) -> Result<(Judgement, Venue)> {
        let Some(desk) = &self.desk else { return self.regrade_here(job).await };
        if let Some(judgement) = assess_known(&job.spec, job.samples_only, &job.known) {
            return Ok((judgement, self.venue()));
        }
        let (demand, mut setbacks) =
            (self.demand_of(&job.spec, &job.program).await?, Setbacks::default());
        loop {
            let seat = tokio::select! {
                biased;
                _turn = self.rejudges.local_turns.acquire(), if demand.is_local => return self.regrade_here(job).await,
                seat = self.spare_seat(desk, &demand.needs) => seat?,
            };
            match seat.grade(&mut job, None).await {
                Ok(graded) => return Ok(graded),
                Err(setback) => self.weigh(setback, &mut setbacks, &demand)?,
            }
        }
    }

    async fn spare_seat(&self, desk: &Arc<Desk>, needs: &Needs) -> Result<Seat> {
        let (mut changes, mut first_in_line) = (desk.changes(), None);
        loop {
            // A job that no worker could grade must not hold up those behind it.
            if desk.able(needs).is_empty() {
                first_in_line = None;
            } else if first_in_line.is_none() {
                first_in_line = Some(self.rejudges.line.lock().await);
                continue;
            } else if self.queue.find_demand(|demand| desk.has_room(&demand.needs)).is_none()
                && let Some(seat) = desk.reserve(needs)
            {
                return Ok(seat);
            }
            changes.changed().await?;
        }
    }

    /// What keeps submissions from other machines.
    pub(super) fn cluster_warnings(&self) -> Vec<String> {
        let Some(desk) = &self.desk else { return Vec::new() };
        let stranded = self
            .queue
            .find_demand(|demand| !demand.is_local && desk.able(&demand.needs).is_empty());
        let stranded = stranded.map(|Demand { needs, .. }| {
            format!(
                "submissions are waiting for a worker that has {}; start `judge worker` on one",
                text::some_of(&needs.0)
            )
        });
        desk.trouble().into_iter().chain(stranded).collect()
    }
}
