//! Finds the time limit of a package that states none, by running its example solutions.

use std::sync::Arc;

use anyhow::Result;

use super::trials::Trial;
use super::{Reporter, Service};
use crate::model::{Limits, Spec, Verdict, limits, refuse, text};
use crate::package::Inference;

/// The time limit while the real one is being found.
pub(super) const PROVISIONAL_TIME_MS: u32 = 60_000;

impl Service {
    /// Sets the time limit of `spec`, and returns the examples that were run to find it.
    pub(super) async fn infer_time_limit(
        &self,
        spec: &mut Spec,
        inference: Inference,
        report: &Reporter,
    ) -> Result<Vec<Trial>> {
        let bounding = spec.examples.iter().filter(|example| example.expected.bounds_time_limit);
        let mut programs: Vec<_> = bounding.map(|example| &example.program).collect();
        let missing = self.missing_for(programs.clone()).await?;
        programs.retain(|program| missing.obstacle(program).is_none());
        let mut trials: Vec<_> =
            programs.into_iter().map(|program| Trial::new(program.clone(), false)).collect();
        let referee = self.referee(Arc::new(spec.clone())).await?;
        self.try_all(&referee, &mut trials, report).await?;
        let is_rejected = |trial: &&Trial| {
            trial.judgement.as_ref().is_some_and(|judged| judged.verdict != Verdict::Ac)
        };
        let reference = trials.iter().find(|trial| spec.reference.as_ref() == Some(&trial.program));
        if let Some(judged) =
            reference.filter(is_rejected).and_then(|trial| trial.judgement.as_ref())
        {
            report
                .note(format!("the reference itself gets {}: {}", judged.verdict, judged.message));
        }
        spec.limits.time_ms = infer(inference, spec.limits, &trials, report)?;
        Ok(trials)
    }
}

fn infer(
    inference: Inference,
    provisional: Limits,
    trials: &[Trial],
    report: &Reporter,
) -> Result<u32> {
    let runs = trials
        .iter()
        .flat_map(|trial| trial.runs.values().map(move |run| (&trial.program.name, run)));
    let finished = runs.filter(|(_, run)| !matches!(run.verdict, Verdict::Tle | Verdict::Je));
    // A language's time factor shows in the limit that its run had.
    let times =
        finished.map(|(name, run)| (name, run.cpu() * provisional.time_ms / run.limits.time_ms));
    let Some((name, slowest)) = times.max_by_key(|&(name, time)| (time, name)) else {
        refuse!(
            "the package states no time limit, and has no accepted solution that runs here to find one from; give --time-limit"
        )
    };
    let steps =
        (slowest.as_secs_f64() * inference.multiplier / inference.resolution).ceil().max(1.0);
    let seconds = steps * inference.resolution;
    report.note(format!(
        "the time limit is inferred as {} s: {name} takes {}, and the package asks for {} times that",
        (seconds * 1000.0).round() / 1000.0,
        text::duration(slowest),
        inference.multiplier,
    ));
    Ok(limits::time_ms(seconds)?)
}
