//! Checks a package: its inputs, its answers, and the verdict of each example solution.

use std::sync::Arc;

use anyhow::Result;

use super::trials::Trial;
use super::{Instructor, Reporter, Service};
use crate::model::api::{Verification, Verified, Verify};
use crate::model::{Example, Refusal, Spec, names, still_holding};
use crate::package::Package;

impl Service {
    /// Nothing is stored. A package that cannot be read is refused, and any other fault in it makes
    /// the result not `ok`.
    pub async fn verify(
        &self,
        _: &Instructor,
        request: Verify,
        report: &Reporter,
    ) -> Result<Verification> {
        let _lease = self.cache.lease();
        let tree = self.unpack_problem(request.source, report).await?;
        let mut package = self.read_package(tree, report).await?;
        self.apply(request.settings, &mut package.spec).await?;
        let mut found = Verification::default();
        if let Err(error) = self.examine(package, &mut found, report).await {
            if !error.is::<Refusal>() {
                return Err(error);
            }
            found.errors.push(format!("{error:#}"));
        }
        found.ok = found.errors.is_empty() && found.submissions.iter().all(|example| example.ok);
        Ok(found)
    }

    async fn examine(
        &self,
        package: Package,
        found: &mut Verification,
        report: &Reporter,
    ) -> Result<()> {
        found.errors = self.try_validators(&package, report).await?;
        let (spec, earlier) = self.complete(package, false, report).await?;
        found.tests = spec.tests.iter().map(|test| test.name.clone()).collect();
        report.notes(Vec::from_iter(spec.lack_of_hidden_tests()));
        found.time_limit_ms = Some(spec.limits.time_ms);
        let missing = self
            .missing_for(spec.examples.iter().map(|example| &example.program).collect())
            .await?;
        let obstacles: Vec<_> =
            spec.examples.iter().map(|example| missing.obstacle(&example.program)).collect();
        let runnable =
            spec.examples.iter().zip(&obstacles).filter(|(_, obstacle)| obstacle.is_none());
        let trials = runnable.map(|(example, _)| {
            let made = earlier.iter().find(|trial| trial.program == example.program);
            let runs = made.into_iter().flat_map(|trial| trial.runs.values());
            Trial {
                runs: still_holding(runs, self.limits_for(&spec, &example.program.language)),
                ..Trial::new(example.program.clone(), example.expected.needs_every_test())
            }
        });
        let mut trials: Vec<_> = trials.collect();
        let referee = self.referee(Arc::new(spec)).await?;
        self.try_all(&referee, &mut trials, report).await?;
        // One that got another verdict may yet meet its rules, on tests that grading left out.
        let runnable =
            referee.spec.examples.iter().zip(&obstacles).filter(|(_, why)| why.is_none());
        for ((example, _), trial) in runnable.zip(&mut trials) {
            let verdict = trial.judgement.as_ref().map(|judgement| judgement.verdict);
            if verdict.is_some_and(|verdict| example.expected.may_be_met_later(verdict)) {
                trial.exhaustive = true;
                self.try_all(&referee, std::slice::from_mut(trial), report).await?;
            }
        }
        let mut trials = trials.iter();
        for (example, obstacle) in referee.spec.examples.iter().zip(obstacles) {
            let unjudged =
                Verified::new(example.program.name.clone(), example.expected.to_string());
            found.submissions.push(match (obstacle, trials.as_slice()) {
                (None, [trial, ..]) => {
                    trials.next();
                    judged(unjudged, example, &referee.spec, trial)
                }
                (obstacle, _) => Verified {
                    message: obstacle.map(|why| format!("skipped: {why}")).unwrap_or_default(),
                    ..unjudged
                },
            });
        }
        Ok(())
    }

    /// Says which tests the validators reject, and which of the package's invalid inputs they accept.
    async fn try_validators(&self, package: &Package, report: &Reporter) -> Result<Vec<String>> {
        let Package { spec, drafts, .. } = package;
        let validators = self.validators(spec, report).await?;
        let options = |name: &str, own| spec.options_for(name, own).clone();
        let tests = drafts.iter().map(|draft| {
            (draft.label.clone(), draft.input, options(&draft.name, draft.options.as_deref()), true)
        });
        let is_invalid = |path: &str| {
            path.starts_with("data/invalid_input") && names::split_extension(path).1 == "in"
        };
        let invalid =
            spec.other_files.iter().filter(|(path, _)| is_invalid(path) && !validators.is_empty());
        let invalid =
            invalid.map(|(path, file)| (path.clone(), file.blob, options("", None), false));
        let inputs = tests.chain(invalid).collect();
        let errors = self.for_each(
            "validating inputs",
            inputs,
            report,
            move |grader, (label, input, options, is_valid)| match (
                validators.check(grader, *input, options),
                is_valid,
            ) {
                (Err(fault), _) if !fault.is::<Refusal>() => Err(fault),
                (Err(refusal), true) => Ok(Some(format!("{label}: {refusal:#}"))),
                (Ok(()), false) => {
                    Ok(Some(format!("{label}: should be invalid, but every validator accepts it")))
                }
                _ => Ok(None),
            },
        );
        Ok(errors.await?.into_iter().flatten().collect())
    }
}

fn judged(unjudged: Verified, example: &Example, spec: &Spec, trial: &Trial) -> Verified {
    let Some(judgement) = &trial.judgement else { return unjudged };
    let runs: Vec<_> = spec.tests.iter().map(|test| trial.runs.get(&spec.case(test))).collect();
    let breach = example.expected.breach(spec, judgement, &runs);
    Verified {
        verdict: Some(judgement.verdict),
        score: Some(judgement.score),
        cpu_ms: runs.iter().flatten().map(|run| run.cpu_us).max().map(super::views::milliseconds),
        ok: breach.is_none(),
        message: breach
            .into_iter()
            .chain([judgement.message.clone()])
            .collect::<Vec<_>>()
            .join("; "),
        verdicts: runs.iter().map(|run| run.map(|run| run.verdict)).collect(),
        ..unjudged
    }
}
