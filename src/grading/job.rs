//! Grades one submission.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;

use super::{Grader, assess};
use crate::model::{Hash, Judgement, Program, Run, Spec, Tested};

/// All that a worker needs. Files are named by hash, so a job means the same on any machine.
pub struct Job {
    pub spec: Arc<Spec>,
    pub program: Program,
    pub samples_only: bool,
    /// Runs that need not be made again, by case. Each new run is added, so a job that is tried
    /// again goes on where it stopped, and a test that two groups share runs once.
    pub known: HashMap<Hash, Run>,
}

impl Grader {
    /// Grades `job`. Each result is passed to `report`, which can end the job with an error.
    pub fn grade(
        &mut self,
        job: &mut Job,
        mut report: impl FnMut(Tested) -> Result<()>,
    ) -> Result<Judgement> {
        let _lease = self.cache.lease();
        let solution = self.build(&job.program)?;
        assess(&job.spec, job.samples_only, |index, test| {
            let run = match job.known.get(&job.spec.case(test)) {
                Some(run) => run.clone(),
                None => self.run_test(&solution, &job.spec, test)?,
            };
            job.known.insert(run.case, run.clone());
            report(Tested { test: index, run: run.clone() })?;
            Ok(run)
        })
    }
}
