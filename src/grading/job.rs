//! Grades one submission.

use std::collections::HashMap;

use std::sync::Arc;

use anyhow::{Result, bail};

use super::assess::{Examiner, Grade, assess};
use super::{Built, CompileError, Grader, Referee};
use crate::model::{Hash, Judgement, Program, Run, Spec, Verdict};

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
    /// Grades `job`. Each test's position and run are passed to `report`, which can end the job with
    /// an error.
    pub fn grade(
        &mut self,
        job: &mut Job,
        report: impl FnMut(usize, &Run) -> Result<()>,
    ) -> Result<Judgement> {
        let _lease = self.cache.lease();
        let (spec, samples_only) = (job.spec.clone(), job.samples_only);
        match assess(&spec, samples_only, &mut Sitting { grader: self, job, ready: None, report }) {
            Err(error) if error.is::<Unbuildable>() => {
                Ok(Judgement::without_runs(Verdict::Ce, error.to_string()))
            }
            graded => graded,
        }
    }

    fn get_ready(&mut self, job: &mut Job) -> Result<(Built, Referee)> {
        let whole = job.spec.solution(&job.program);
        let solution = match self.build_as(&whole, job.rebuild) {
            Ok(solution) => solution,
            Err(error) => {
                let error: CompileError = error.downcast()?;
                bail!(Unbuildable(error.hiding(&whole.files, &job.program.files, &self.cache)?))
            }
        };
        // A job that is taken up again has its fresh build already.
        job.rebuild = false;
        Ok((solution, self.referee(&job.spec)?))
    }
}

/// What the compiler said of the submission itself, and not of one of the problem's programs.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Unbuildable(String);

/// A job in progress.
struct Sitting<'a, R> {
    grader: &'a mut Grader,
    job: &'a mut Job,
    /// Nothing is built until it is needed, as the known runs may be enough.
    ready: Option<(Built, Referee)>,
    report: R,
}

impl<R> Sitting<'_, R> {
    fn ready(&mut self) -> Result<(&mut Grader, &Built, &Referee)> {
        let (solution, referee) = match &mut self.ready {
            Some(ready) => ready,
            empty => empty.insert(self.grader.get_ready(self.job)?),
        };
        Ok((self.grader, solution, referee))
    }
}

impl<R: FnMut(usize, &Run) -> Result<()>> Examiner for Sitting<'_, R> {
    type Error = anyhow::Error;

    fn run(&mut self, position: usize) -> Result<Run> {
        let case = self.job.spec.case(&self.job.spec.tests[position]);
        let run = match self.job.known.get(&case) {
            Some(known) => known.clone(),
            None => {
                let (grader, solution, referee) = self.ready()?;
                let run = grader.run_test(solution, referee, &referee.spec.tests[position])?;
                self.job.known.insert(case, run.clone());
                run
            }
        };
        (self.report)(position, &run)?;
        Ok(run)
    }

    fn combine(&mut self, flags: &[String], children: &[Grade]) -> Result<Result<Grade, String>> {
        let (grader, _, referee) = self.ready()?;
        match &referee.grader {
            Some(program) => grader.combine(program, flags, children),
            None => Ok(Err("is missing from the package".into())),
        }
    }
}
