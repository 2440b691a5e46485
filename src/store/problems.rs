//! Problems, and the revisions of each.

use std::sync::Arc;

use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::{NewLogEntry, Store, time};
use crate::blobs::Cache;
use crate::model::activity::{Availability, Schedule};
use crate::model::{Result, Spec};

/// How many tests the revisions kept in memory may have in all.
const REMEMBERED_TESTS: usize = 50_000;

#[derive(Clone, Debug, Default)]
pub struct ProblemRow {
    pub id: i64,
    pub slug: String,
    pub revision: u32,
    pub availability: Availability,
    pub retired: bool,
}

/// When and by whom a revision was made. Its content is read with [`Store::spec`].
pub struct RevisionRow {
    pub number: u32,
    pub created_at: Timestamp,
    pub user: Option<String>,
    pub action: Option<String>,
}

impl ProblemRow {
    /// The schedule of a student who has no extension. A retired problem is closed to all.
    pub fn schedule(&self) -> Schedule {
        let closes_at = self.retired.then_some(Timestamp::MIN);
        Schedule { closes_at, ..self.availability.schedule() }
    }
}

impl Store {
    /// All problems, retired ones too, by slug.
    pub async fn problems(&self) -> Result<Vec<ProblemRow>> {
        let query = sqlx::query("SELECT * FROM problems ORDER BY slug");
        query.fetch_all(&self.readers).await?.iter().map(problem).collect()
    }

    pub async fn problem(&self, slug: &str) -> Result<Option<ProblemRow>> {
        let query = sqlx::query("SELECT * FROM problems WHERE slug = ?").bind(slug);
        query.fetch_optional(&self.readers).await?.as_ref().map(problem).transpose()
    }

    /// A problem's revisions, newest first.
    pub async fn revisions(
        &self,
        problem: i64,
        before: Option<u32>,
        limit: usize,
    ) -> Result<Vec<RevisionRow>> {
        let query = sqlx::query_as(
            "SELECT r.number, r.created_at, u.name, r.action FROM revisions r
             LEFT JOIN users u ON u.id = r.user_id
             WHERE r.problem_id = ? AND r.number < ? ORDER BY r.number DESC LIMIT ?",
        );
        let query = query.bind(problem).bind(before.unwrap_or(u32::MAX)).bind(limit as i64);
        let revision = |(number, at, user, action)| {
            Ok(RevisionRow { number, created_at: time(at)?, user, action })
        };
        query.fetch_all(&self.readers).await?.into_iter().map(revision).collect()
    }

    /// The content of a revision. Nothing else reads it from the database.
    pub async fn spec(&self, problem: i64, revision: u32) -> Result<Arc<Spec>> {
        if let Some(spec) = self.specs.lock().get(&(problem, revision)) {
            return Ok(spec.clone());
        }
        let json: String =
            sqlx::query_scalar("SELECT spec FROM revisions WHERE problem_id = ? AND number = ?")
                .bind(problem)
                .bind(revision)
                .fetch_one(&self.readers)
                .await?;
        let spec = Arc::new(serde_json::from_str::<Spec>(&json)?);
        let mut specs = self.specs.lock();
        if specs.values().map(|spec| spec.tests.len() + 100).sum::<usize>() > REMEMBERED_TESTS {
            specs.clear();
        }
        specs.insert((problem, revision), spec.clone());
        Ok(spec)
    }

    /// Creates or updates a problem. A `spec` becomes its next revision, with its files copied from
    /// the cache.
    pub async fn save_problem(
        &self,
        cache: &Arc<Cache>,
        slug: &str,
        spec: Option<&Spec>,
        availability: Availability,
        log_entry: &NewLogEntry,
    ) -> Result<ProblemRow> {
        let mut transaction = self.begin_with(cache, &spec.map_or(Vec::new(), Spec::blobs)).await?;
        let row = sqlx::query(
            "INSERT INTO problems (slug, revision, visible, opens_at, due_at, feedback, reveal)
             VALUES (?, ?, ?, ?, ?, ?, ?)
             ON CONFLICT (slug) DO UPDATE SET
                 revision = revision + excluded.revision, visible = excluded.visible,
                 opens_at = excluded.opens_at, due_at = excluded.due_at,
                 feedback = excluded.feedback, reveal = excluded.reveal, retired = FALSE
             RETURNING *",
        )
        .bind(slug)
        .bind(spec.is_some())
        .bind(availability.visible)
        .bind(availability.opens_at.map(Timestamp::as_second))
        .bind(availability.due_at.map(Timestamp::as_second))
        .bind(availability.feedback.name())
        .bind(availability.reveal)
        .fetch_one(&mut *transaction)
        .await?;
        let saved = problem(&row)?;
        if let Some(spec) = spec {
            sqlx::query(
                "INSERT INTO revisions (problem_id, number, created_at, user_id, action, spec)
                 VALUES (?, ?, unixepoch(), ?, ?, ?)",
            )
            .bind(saved.id)
            .bind(saved.revision)
            .bind(log_entry.by)
            .bind(log_entry.action)
            .bind(serde_json::to_string(spec)?)
            .execute(&mut *transaction)
            .await?;
            // From here on, a rejudge that applies a preview would give verdicts that nobody saw.
            sqlx::query(
                "UPDATE rejudges SET state = 'cancelled'
                 WHERE problem_id = ? AND state = 'running' AND preview_id IS NOT NULL",
            )
            .bind(saved.id)
            .execute(&mut *transaction)
            .await?;
        }
        log_entry.commit(transaction).await?;
        Ok(saved)
    }

    pub async fn retire_problem(&self, id: i64, log_entry: &NewLogEntry) -> Result<()> {
        let mut transaction = self.begin().await?;
        let query = sqlx::query("UPDATE problems SET retired = TRUE WHERE id = ?").bind(id);
        query.execute(&mut *transaction).await?;
        log_entry.commit(transaction).await
    }
}

fn problem(row: &SqliteRow) -> Result<ProblemRow> {
    let moment = |column| row.try_get::<Option<i64>, _>(column)?.map(time).transpose();
    Ok(ProblemRow {
        id: row.try_get("id")?,
        slug: row.try_get("slug")?,
        revision: row.try_get("revision")?,
        availability: Availability {
            visible: row.try_get("visible")?,
            opens_at: moment("opens_at")?,
            due_at: moment("due_at")?,
            feedback: row.try_get::<&str, _>("feedback")?.parse()?,
            reveal: row.try_get("reveal")?,
        },
        retired: row.try_get("retired")?,
    })
}
