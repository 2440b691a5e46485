//! Grades one submission.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::assess::{Examiner, Grade, assess};
use super::{Built, Checkers, CompileError, Grader};
use crate::model::{Job, Judgement, Run, Verdict};

impl Grader {
    /// Grades `job`. Each test's position and run are passed to `go_on`, and if that says no, there is
    /// no judgement. The job keeps its runs, and can be taken up again.
    pub fn grade(
        &mut self,
        job: &mut Job,
        go_on: impl FnMut(usize, &Run) -> bool,
    ) -> Result<Option<Judgement>> {
        if !self.is_last_try {
            return self.assess_job(job, go_on);
        }
        // If something keeps deleting the cache, only a copy that is out of its reach will do.
        let folder = self.host.temporary_folder()?;
        let own = Arc::new(self.cache.branch(folder.path()));
        let shared = mem::replace(&mut self.cache, own);
        let graded = catch_unwind(AssertUnwindSafe(|| self.assess_job(job, go_on)));
        self.cache = shared;
        graded.unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn assess_job(
        &mut self,
        job: &mut Job,
        go_on: impl FnMut(usize, &Run) -> bool,
    ) -> Result<Option<Judgement>> {
        let _lease = self.cache.lease();
        let (spec, samples_only) = (job.spec.clone(), job.samples_only);
        let mut in_progress = JobInProgress { grader: self, job, ready: None, go_on };
        let (mut judgement, toolchain) = match assess(&spec, samples_only, &mut in_progress) {
            Ok(judgement) => (
                judgement,
                in_progress.ready.and_then(|(solution, _)| solution.toolchain_version()),
            ),
            Err(error) => match error.downcast()? {
                Cut::Stopped => return Ok(None),
                Cut::Unbuildable(message) => {
                    let toolchain = self.languages.toolchain(&job.program.language).ok();
                    let version = toolchain.map(|toolchain| toolchain.version.clone());
                    (Judgement::without_runs(Verdict::Ce, message), version)
                }
            },
        };
        self.languages.add_remarks(&mut judgement, job, &self.cache)?;
        Ok(Some(Judgement { toolchain, ..judgement }))
    }

    fn get_ready(&mut self, job: &mut Job) -> Result<(Built, Checkers)> {
        let whole = job.spec.solution(&job.program);
        let solution = match self.build_as(&whole, job.rebuild) {
            Ok(solution) => solution,
            Err(error) => {
                let error: CompileError = error.downcast()?;
                bail!(Cut::Unbuildable(error.hiding(
                    &whole.files,
                    &job.program.files,
                    &self.cache
                )?))
            }
        };
        // A job that is taken up again has its fresh build already.
        job.rebuild = false;
        Ok((solution, self.checkers(&job.spec)?))
    }
}

/// Why a job ends early, though nothing is wrong with the judge.
#[derive(Debug, thiserror::Error)]
#[error("the job ended early")]
enum Cut {
    Stopped,
    /// What the compiler said of the submission itself, and not of one of the problem's programs.
    Unbuildable(String),
}

/// A job in progress.
struct JobInProgress<'a, R> {
    grader: &'a mut Grader,
    job: &'a mut Job,
    /// Nothing is built until it is needed, as the known runs may be enough.
    ready: Option<(Built, Checkers)>,
    go_on: R,
}

impl<R> JobInProgress<'_, R> {
    fn ready(&mut self) -> Result<(&mut Grader, &Built, &Checkers)> {
        let (solution, checkers) = match &mut self.ready {
            Some(ready) => ready,
            empty => empty.insert(self.grader.get_ready(self.job)?),
        };
        Ok((self.grader, solution, checkers))
    }
}

impl<R: FnMut(usize, &Run) -> bool> Examiner for JobInProgress<'_, R> {
    type Error = anyhow::Error;

    fn run(&mut self, position: usize) -> Result<Run> {
        let case = self.job.spec.case(&self.job.spec.tests[position]);
        let run = match self.job.known.get(&case) {
            Some(known) => known.clone(),
            None => {
                let (grader, solution, checkers) = self.ready()?;
                let run = grader.run_test(solution, checkers, &checkers.spec.tests[position])?;
                self.job.known.insert(case, run.clone());
                run
            }
        };
        ensure!((self.go_on)(position, &run), Cut::Stopped);
        Ok(run)
    }

    fn combine(&mut self, flags: &[String], children: &[Grade]) -> Result<Result<Grade, String>> {
        let (grader, _, checkers) = self.ready()?;
        match &checkers.grader {
            Some(program) => grader.combine(program, flags, children),
            None => Ok(Err("is missing from the package".into())),
        }
    }
}
