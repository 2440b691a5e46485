//! Grades one submission.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::Result;

use super::assess::{Examiner, Grade, assess, assess_known};
use super::{Built, CompileError, Grader, Referee};
use crate::model::{Hash, Judgement, Program, Run, Spec, Tested, Verdict};

/// All that a worker needs. Files are named by hash, so a job means the same on any machine.
#[derive(Clone)]
pub struct Job {
    pub spec: Arc<Spec>,
    pub program: Program,
    pub samples_only: bool,
    /// Whether to compile the program even if the cache has its build.
    pub rebuild: bool,
    /// Runs that need not be made again, by case. Each new run is added, so a job that is tried
    /// again goes on where it stopped, and a test that two groups share runs once.
    pub known: HashMap<Hash, Run>,
}

impl Grader {
    /// Grades `job`. Each result is passed to `report`, which can end the job with an error.
    pub fn grade(
        &mut self,
        job: &mut Job,
        report: impl FnMut(Tested) -> Result<()>,
    ) -> Result<Judgement> {
        if let Some(judgement) = assess_known(&job.spec, job.samples_only, &job.known) {
            return Ok(judgement);
        }
        let _lease = self.cache.lease();
        let whole = job.spec.solution(&job.program);
        let solution = match self.build_as(&whole, job.rebuild) {
            Ok(solution) => solution,
            Err(error) => {
                let error: CompileError = error.downcast()?;
                let message = error.hiding(&whole.files, &job.program.files, &self.cache)?;
                return Ok(Judgement::without_runs(Verdict::Ce, message));
            }
        };
        // A job that is taken up again has its fresh build already.
        job.rebuild = false;
        let referee = self.referee(&job.spec)?;
        let mut sitting =
            Sitting { grader: self, solution, referee, known: &mut job.known, report };
        assess(&job.spec, job.samples_only, &mut sitting)
    }
}

/// A job in progress.
struct Sitting<'a, R> {
    grader: &'a mut Grader,
    solution: Built,
    referee: Referee,
    known: &'a mut HashMap<Hash, Run>,
    report: R,
}

impl<R: FnMut(Tested) -> Result<()>> Examiner for Sitting<'_, R> {
    type Error = anyhow::Error;

    fn run(&mut self, position: usize) -> Result<Run> {
        let spec = &self.referee.spec;
        let test = &spec.tests[position];
        let run = match self.known.entry(spec.case(test)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(self.grader.run_test(&self.solution, &self.referee, test)?)
            }
        };
        (self.report)(Tested { test: position, run: run.clone() })?;
        Ok(run.clone())
    }

    fn combine(&mut self, flags: &[String], children: &[Grade]) -> Result<Result<Grade, String>> {
        match &self.referee.grader {
            Some(program) => self.grader.combine(program, flags, children),
            None => Ok(Err("is missing from the package".into())),
        }
    }
}
