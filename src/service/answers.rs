//! Turns inputs into tests: validates each, then makes or checks its answer.

use std::sync::Arc;

use anyhow::{Context, Result};
use futures_util::{StreamExt, TryStreamExt, stream};

use super::pool::Priority;
use super::{Reporter, Service};
use crate::grading::{Built, Grader};
use crate::model::{AnswerSource, Draft, Program, Spec, Test, Verdict, refuse, text};

/// How far new tests are checked.
#[derive(Clone, Copy, PartialEq)]
pub enum Scrutiny {
    /// The reference must agree with any answer that is given.
    Import,
    /// So must the other accepted solutions, with an answer that the reference made.
    Full,
    /// As `Full`, but a given answer stands whatever the reference says.
    Overrule,
}

/// A problem's programs, ready to run.
struct Jury {
    spec: Arc<Spec>,
    validators: Vec<Built>,
    reference: Option<Built>,
    others: Vec<Built>,
    scrutiny: Scrutiny,
    report: Reporter,
}

impl Service {
    /// Makes tests of all of `drafts`, or refuses over the first that is not fit.
    pub(super) async fn settle(
        &self,
        spec: &Spec,
        drafts: Vec<Draft>,
        scrutiny: Scrutiny,
        report: &Reporter,
    ) -> Result<Vec<Test>> {
        let others = spec.second_opinions().filter(|_| scrutiny != Scrutiny::Import);
        let jury = Jury {
            validators: self
                .build_all(
                    spec.validators.iter().map(|tool| tool.program.clone()).collect(),
                    report,
                )
                .await?,
            reference: self.build_all(Vec::from_iter(spec.reference.clone()), report).await?.pop(),
            others: self.build_all(others.cloned().collect(), report).await?,
            spec: Arc::new(spec.clone()),
            scrutiny,
            report: report.clone(),
        };
        self.for_each("checking tests", drafts, report, move |grader, draft| {
            jury.settle(grader, draft).with_context(|| draft.label.clone())
        })
        .await
    }

    /// Makes again, with the present reference, every answer that a reference made.
    pub(super) async fn remake_answers(&self, spec: &mut Spec, report: &Reporter) -> Result<()> {
        let is_made = |test: &&mut Test| test.answer_source != AnswerSource::Given;
        let draft = |test: &Test| Draft {
            name: test.name.clone(),
            label: test.name.clone(),
            input: test.input,
            answer: None,
            options: test.options.clone(),
        };
        let drafts = spec.tests.iter_mut().filter(is_made).map(|test| draft(test)).collect();
        let unvalidated = Spec { validators: Vec::new(), ..spec.clone() };
        let remade = self.settle(&unvalidated, drafts, Scrutiny::Import, report).await?;
        let mut changed = Vec::new();
        for (test, remade) in spec.tests.iter_mut().filter(is_made).zip(remade) {
            changed.extend((test.answer != remade.answer).then(|| test.name.clone()));
            *test = remade;
        }
        report.note(match changed.len() {
            0 => "the new reference changes no answer".into(),
            number => {
                let answers = text::count(number, "answer");
                format!("the new reference changes {answers}: {}", text::some_of(changed))
            }
        });
        Ok(())
    }

    /// Notes on which of `tests` the reference is not accepted.
    pub(super) async fn try_reference(
        &self,
        spec: &Spec,
        tests: Vec<Test>,
        report: &Reporter,
    ) -> Result<()> {
        let built = self.build_all(Vec::from_iter(spec.reference.clone()), report).await?;
        let Some(reference) = built.into_iter().next() else { return Ok(()) };
        let spec = spec.clone();
        let failures =
            self.for_each("running the reference", tests, report, move |grader, test| {
                let verdict = grader.run_test(&reference, &spec, test)?.verdict;
                Ok((verdict != Verdict::Ac).then(|| format!("{} ({verdict})", test.name)))
            });
        let failures: Vec<_> = failures.await?.into_iter().flatten().collect();
        if !failures.is_empty() {
            report.note(format!("the reference itself fails {}", text::some_of(failures)));
        }
        Ok(())
    }

    pub(super) async fn build_all(
        &self,
        programs: Vec<Program>,
        report: &Reporter,
    ) -> Result<Vec<Built>> {
        self.for_each("building", programs, report, |grader, program| grader.build(program)).await
    }

    /// Does `work` on every item, on all workers, and gives the results in order.
    pub(super) async fn for_each<I: Send + 'static, T: Send + 'static>(
        &self,
        stage: &str,
        items: Vec<I>,
        report: &Reporter,
        work: impl Fn(&mut Grader, &I) -> Result<T> + Send + Sync + 'static,
    ) -> Result<Vec<T>> {
        let (work, total) = (Arc::new(work), items.len());
        let tasks = stream::iter(items).map(|item| {
            let work = work.clone();
            self.pool.run(Priority::Authoring, move |grader| work(grader, &item))
        });
        // Enough are in hand that one slow item does not leave the other workers idle.
        let mut results = tasks.buffered(16 * self.config.workers).boxed();
        let mut done = Vec::with_capacity(total);
        while let Some(result) = results.try_next().await? {
            done.push(result);
            report.progress(stage, done.len(), total);
        }
        Ok(done)
    }
}

impl Jury {
    fn settle(&self, grader: &mut Grader, draft: &Draft) -> Result<Test> {
        for validator in &self.validators {
            grader.validate(validator, draft.input)?;
        }
        let (answer, answer_source) = match (draft.answer, &self.reference) {
            (Some(answer), _) => (answer, AnswerSource::Given),
            (None, Some(reference)) => (
                grader.make_answer(reference, &self.spec, draft.input)?,
                AnswerSource::Reference(reference.name.clone()),
            ),
            (None, None) => refuse!(
                "it has no answer, and the problem has no reference to make one; put a .ans file \
                 beside it, or give the problem a --reference"
            ),
        };
        let test = Test {
            name: draft.name.clone(),
            input: draft.input,
            answer,
            answer_source,
            options: draft.options.clone(),
        };
        let is_given = draft.answer.is_some();
        // Usually a failed export, or a reference that writes to a file.
        if answer.size == 0 {
            let cause =
                if is_given { "its answer is empty" } else { "the reference printed nothing" };
            self.note(draft, &format!("{cause}, so a program that prints nothing will pass"));
        }
        if let Some(reference) = self.reference.as_ref().filter(|_| is_given)
            && let Some((verdict, doubt)) = self.ask(grader, reference, &test)?
        {
            match (self.scrutiny, verdict) {
                (Scrutiny::Overrule, _) => {
                    self.note(draft, &format!("overruling the reference {doubt}"))
                }
                (_, Verdict::Wa) => refuse!(
                    "the given answer disagrees with the reference {doubt}; correct it, leave it \
                     out, or overrule the reference with `judge test add --replace --answer FILE`"
                ),
                _ => refuse!("it is failed by the reference {doubt}"),
            }
        }
        for other in &self.others {
            match self.ask(grader, other, &test)? {
                Some((Verdict::Wa, doubt)) if !is_given => refuse!(
                    "the reference disagrees with the accepted solution {doubt}; work out the \
                     answer, and give it with --replace --answer FILE"
                ),
                Some((_, doubt)) => {
                    self.note(draft, &format!("it is failed by the accepted solution {doubt}"))
                }
                None => {}
            }
        }
        Ok(test)
    }

    /// The verdict of a solution that should pass `test` and does not, and a phrase that says so.
    fn ask(
        &self,
        grader: &mut Grader,
        solution: &Built,
        test: &Test,
    ) -> Result<Option<(Verdict, String)>> {
        let run = grader.run_test(solution, &self.spec, test)?;
        let doubt = format!("{} ({}: {})", solution.name, run.verdict, run.message);
        Ok((run.verdict != Verdict::Ac).then_some((run.verdict, doubt)))
    }

    fn note(&self, draft: &Draft, note: &str) {
        self.report.note(format!("{}: {note}", draft.label));
    }
}
