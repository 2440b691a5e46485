//! Submitting, and looking at what was submitted.

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::files::Body;
use super::{Service, User};
use crate::model::{Program, Test, api, names, refuse, text};
use crate::store::{Filter, NewSubmission, SubmissionRow};

const MAX_FILE_NAME: usize = 255;

impl Service {
    /// Stores a file and queues it. When this returns, a verdict is sure to follow.
    pub async fn submit(
        self: &Arc<Self>,
        caller: &User,
        slug: &str,
        request: api::Submit,
        body: impl Body,
    ) -> Result<api::Submission> {
        let _lease = self.cache.lease();
        let file = self.receive(body, self.config.max_submission_bytes).await?;
        let submitted_at = Timestamp::now();
        let (problem, spec) = self.current(slug).await?;
        if spec.tests.is_empty() {
            refuse!(Conflict: "{slug} has no tests yet; an instructor adds them with `judge test add`");
        }
        if request.samples && !spec.tests.iter().any(Test::is_sample) {
            refuse!("{slug} has no samples to try; submit without --samples");
        }
        let file_name = names::file_name(&request.file_name).to_owned();
        if !(1..=MAX_FILE_NAME).contains(&file_name.len()) {
            refuse!("a file's name has from 1 to {MAX_FILE_NAME} bytes");
        }
        let stated = request.language.as_deref().unwrap_or_default();
        let program = self.admit(Program::single(&file_name, stated, file), spec).await?;

        // In a task of its own, so that a caller who hangs up cannot leave it stored but not queued.
        let (service, user_id) = (self.clone(), caller.id);
        let accept = tokio::spawn(async move {
            let new = NewSubmission {
                problem_id: problem.id,
                user_id,
                submitted_by: user_id,
                submitted_at,
                file_name: &file_name,
                file,
                language: &program.language,
                trial: request.samples,
            };
            let id = service.store.add_submission(&service.cache, new).await?;
            service.queue.push(id, user_id);
            anyhow::Ok(id)
        });
        self.show(accept.await??, Duration::ZERO).await
    }

    /// One submission in full, as soon as it is done or `wait` is over.
    pub async fn show(&self, id: i64, wait: Duration) -> Result<api::Submission> {
        if let Some(pending) = self.queue.find(id) {
            self.wait_for(&pending.done, wait).await;
        }
        self.view_in_full(self.submission(id).await?).await
    }

    pub async fn submitted_file(&self, id: i64) -> Result<File> {
        self.download(self.submission(id).await?.file).await
    }

    pub async fn history(&self, query: api::History) -> Result<Vec<api::Submission>> {
        let limit = query.limit.unwrap_or(api::History::DEFAULT_LIMIT);
        if !(1..=api::History::MAX_LIMIT).contains(&limit) {
            refuse!("limit is from 1 to {}; use `before` to read on", api::History::MAX_LIMIT);
        }
        if query.since.zip(query.until).is_some_and(|(since, until)| since > until) {
            refuse!("--since is later than --until, so nothing can match; swap them");
        }
        let mut filter = Filter {
            verdict: query.verdict,
            since: query.since,
            until: query.until,
            ..Filter::default()
        };
        if let Some(slug) = &query.problem {
            filter.problem_id = Some(self.find_problem(slug).await?.id);
        }
        if let Some(name) = &query.user {
            filter.user_id = Some(self.find_user(name).await?.id);
        }
        if let Some(id) = query.before {
            filter.before = Some(self.submission(id).await?);
        }
        self.views(self.store.history(&filter, limit).await?).await
    }

    pub(super) async fn submission(&self, id: i64) -> Result<SubmissionRow> {
        match self.store.submission(id).await? {
            Some(submission) => Ok(submission),
            None => refuse!(NotFound: "there is no submission {id}; `judge history` lists them"),
        }
    }

    async fn find_user(&self, name: &str) -> Result<User> {
        if let Some(user) = self.store.user(name).await? {
            return Ok(user);
        }
        let known = self.store.user_names().await?;
        let hint =
            names::did_you_mean(name, known.iter().map(String::as_str), "check the spelling");
        refuse!(NotFound: "there is no user `{}`; {hint}", text::cut(name, 100))
    }
}
