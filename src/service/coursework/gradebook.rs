//! Deadlines for single students, scores set by hand, and the grades that follow.

use std::collections::{BTreeSet, HashMap};

use jiff::Timestamp;

use crate::api::{self, Grade, GradebookRow, Policy};
use crate::model::activity::Phase;
use crate::model::{Result, Role, Score, refuse};
use crate::service::{Caller, Instructor, Service, Staff};
use crate::store::{ProblemRow, ScoredSubmission, User};

const MAX_REASON: usize = 1000;
/// A file that very many sent, such as a template, is flagged with only this many of them.
const MAX_IDENTICAL: usize = 20;

impl Service {
    pub async fn extend(
        &self,
        by: &Staff,
        slug: &str,
        name: &str,
        request: api::Extend,
        dry_run: bool,
    ) -> Result<api::Extension> {
        let ((problem, _), user) = (self.current(slug).await?, self.find_user(name).await?);
        let name = user.profile.name;
        if request.due_at.is_some() && problem.availability.due_at.is_none() {
            refuse!(Invalid(Deadline): "{slug} has no deadline to extend; give the problem one first"
            );
        }
        let detail = request
            .due_at
            .map_or(format!("{name}: taken back"), |due| format!("{name}: due {due}"));
        let mut others = self.store.extensions(problem.id).await?;
        let old = others.remove(&user.id);
        let reveals_with = |own: Option<Timestamp>| {
            let last = problem.schedule().extended_to(others.values().copied().chain(own).max());
            problem.availability.reveal && last.phase(Timestamp::now()) == Phase::Late
        };
        if !dry_run {
            let log_entry = by.log_entry("extend", slug, detail);
            self.store.set_extension(problem.id, user.id, request.due_at, &log_entry).await?;
        }
        Ok(api::Extension {
            replaced: old.filter(|_| old != request.due_at),
            reveals_tests: reveals_with(request.due_at) && !reveals_with(old),
            due_at: problem.schedule().extended_to(request.due_at).due_at,
            problem: problem.slug,
            user: name,
        })
    }

    pub async fn override_score(
        &self,
        by: &Instructor,
        slug: &str,
        name: &str,
        request: api::SetOverride,
        dry_run: bool,
    ) -> Result<api::Override> {
        let (problem, user) = (self.find_problem(slug).await?, self.find_user(name).await?);
        let (name, api::SetOverride { score, reason }) = (user.profile.name, request);
        if user.profile.role != Role::Student {
            refuse!("{name} is not a student, so has no row in the gradebook");
        }
        if reason.trim().is_empty() || reason.chars().count() > MAX_REASON {
            refuse!(Invalid(Reason): "give a reason of at most {MAX_REASON} characters, for the log");
        }
        if score.is_some_and(|score| !(0.0..=1e9).contains(&score.0)) {
            refuse!("a score is a number from 0 to 1000000000");
        }
        let change = score.map_or("cleared".into(), |score| format!("score {score}"));
        let log_entry =
            by.log_entry("override", slug, format!("{name}: {change}, because: {reason}"));
        let old = self.store.overrides(problem.id).await?.remove(&user.id).map(|(old, _)| old);
        if !dry_run {
            self.store.set_override(problem.id, user.id, score, &reason, &log_entry).await?;
        }
        let replaced = old.filter(|_| old != score);
        Ok(api::Override { problem: problem.slug, user: name, score, reason, replaced })
    }

    /// The extensions and the overrides that a user has.
    pub async fn adjustments(
        &self,
        _: &Staff,
        name: &str,
    ) -> Result<(Vec<api::Extension>, Vec<api::Override>)> {
        let (User { id, profile, .. }, mut found) =
            (self.find_user(name).await?, (Vec::new(), Vec::new()));
        for row in self.store.problems().await?.into_iter().filter(|row| !row.retired) {
            let whose = || (row.slug.clone(), profile.name.clone());
            if let Some(due) = self.store.extensions(row.id).await?.remove(&id) {
                let (problem, user) = whose();
                found.0.push(api::Extension {
                    problem,
                    user,
                    due_at: row.schedule().extended_to(Some(due)).due_at,
                    replaced: None,
                    reveals_tests: false,
                });
            }
            if let Some((score, reason)) = self.store.overrides(row.id).await?.remove(&id) {
                let (problem, user) = whose();
                found.1.push(api::Override {
                    problem,
                    user,
                    score: Some(score),
                    reason,
                    replaced: None,
                });
            }
        }
        Ok(found)
    }

    /// The caller's best submission to `problem`, or else their latest. A late one is given only
    /// if none was on time.
    pub async fn standing(
        &self,
        caller: &Caller,
        problem: &api::Problem,
    ) -> Result<Option<api::Submission>> {
        let (row, spec) = self.open_problem(caller, &problem.slug).await?;
        let attempts = self.store.attempts(row.id, Some(caller.id)).await?;
        let own = Vec::from_iter(&attempts);
        let best = split(&own, problem.due_at).into_iter().find_map(|attempts| {
            let best = pick(attempts, Policy::Best, spec.lower_is_better());
            best.filter(|best| best.is_accepted || best.score > Some(Score::ZERO))
                .or(attempts.last().copied())
        });
        let rows = self.store.submissions(best.map(|best| best.id).as_slice()).await?;
        Ok(self.views(caller, rows).await?.pop())
    }

    /// A row for each student, even one who sent nothing.
    pub async fn gradebook(
        &self,
        _: &Staff,
        query: api::GradebookQuery,
    ) -> Result<Vec<GradebookRow>> {
        let problems = match &query.problem {
            Some(slug) => vec![self.find_problem(slug).await?],
            None => self
                .store
                .problems()
                .await?
                .into_iter()
                .filter(|problem| !problem.retired)
                .collect(),
        };
        let mut students = self.store.users().await?;
        students.retain(|user| user.profile.role == Role::Student);
        let mut rows: Vec<_> = students
            .iter()
            .map(|user| GradebookRow { student: user.profile.clone(), problems: Vec::new() })
            .collect();
        for problem in &problems {
            for (row, grade) in
                rows.iter_mut().zip(self.grades(problem, &students, query.policy).await?)
            {
                row.problems.push(grade);
            }
        }
        Ok(rows)
    }

    async fn grades(
        &self,
        problem: &ProblemRow,
        students: &[User],
        policy: Policy,
    ) -> Result<Vec<Grade>> {
        let (attempts, stale) =
            (self.store.attempts(problem.id, None).await?, self.stale_ids(problem).await?);
        let (extensions, mut overrides) =
            (self.store.extensions(problem.id).await?, self.store.overrides(problem.id).await?);
        let lower_is_better =
            self.store.spec(problem.id, problem.revision).await?.lower_is_better();
        let names: HashMap<_, _> =
            students.iter().map(|student| (student.id, &student.profile.name)).collect();
        let (mut by_student, mut senders) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, BTreeSet<_>>::new());
        for attempt in &attempts {
            by_student.entry(attempt.user_id).or_default().push(attempt);
            senders.entry(attempt.file).or_default().extend(names.get(&attempt.user_id).copied());
        }
        let grades = students.iter().map(|student| {
            let own = by_student.remove(&student.id).unwrap_or_default();
            let due = problem.schedule().extended_to(extensions.get(&student.id).copied()).due_at;
            let [counted, later] =
                split(&own, due).map(|attempts| pick(attempts, policy, lower_is_better));
            let (score, reason) = overrides.remove(&student.id).unzip();
            let twins = own
                .iter()
                .flat_map(|attempt| senders[&attempt.file].iter().take(MAX_IDENTICAL + 1));
            let twins: BTreeSet<_> = twins.filter(|name| ***name != student.profile.name).collect();
            Grade {
                slug: problem.slug.clone(),
                score: score.or(counted.and_then(|attempt| attempt.score)),
                submission: counted.map(|attempt| attempt.id),
                late_score: later.and_then(|attempt| attempt.score),
                late_submission: later.map(|attempt| attempt.id),
                late_submitted_at: later.map(|attempt| attempt.submitted_at),
                stale: own
                    .iter()
                    .any(|attempt| attempt.score.is_none() || stale.contains(&attempt.id)),
                overridden: score.is_some(),
                override_reason: reason,
                identical_to: twins
                    .into_iter()
                    .take(MAX_IDENTICAL)
                    .map(|&name| name.clone())
                    .collect(),
            }
        });
        Ok(grades.collect())
    }
}

/// Those that were on time, and those that were late.
fn split<'a, 'b>(
    attempts: &'b [&'a ScoredSubmission],
    due: Option<Timestamp>,
) -> [&'b [&'a ScoredSubmission]; 2] {
    let on_time =
        attempts.partition_point(|attempt| due.is_none_or(|due| attempt.submitted_at <= due));
    attempts.split_at(on_time).into()
}

/// Of equal best scores, the earliest counts. A judge error never does.
fn pick<'a>(
    attempts: &[&'a ScoredSubmission],
    policy: Policy,
    lower_is_better: bool,
) -> Option<&'a ScoredSubmission> {
    let mut scored = attempts.iter().filter_map(|&attempt| Some((attempt, attempt.score?.0)));
    // Where less is better, a solution that was rejected early has a low score and no merit.
    let badness = |&(attempt, score): &(&ScoredSubmission, f64)| match lower_is_better {
        true if attempt.is_accepted => score,
        true => f64::INFINITY,
        false => -score,
    };
    let picked = match policy {
        Policy::Last => scored.next_back(),
        Policy::Best => scored.min_by(|a, b| badness(a).total_cmp(&badness(b))),
    };
    picked.map(|(attempt, _)| attempt)
}
