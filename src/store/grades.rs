//! Extensions, overrides, and what a gradebook is made from.

use std::collections::HashMap;

use jiff::Timestamp;
use sqlx::QueryBuilder;

use super::{NewLogEntry, Store, time};
use crate::model::{Hash, Result, Score};

/// A submission that is not a trial.
pub struct ScoredSubmission {
    pub id: i64,
    pub user_id: i64,
    pub submitted_at: Timestamp,
    pub file: Hash,
    /// Absent while it has no verdict, or only a judge error.
    pub score: Option<Score>,
    pub is_accepted: bool,
}

impl Store {
    /// A problem's extensions, by user.
    pub async fn extensions(&self, problem: i64) -> Result<HashMap<i64, Timestamp>> {
        let query = sqlx::query_as("SELECT user_id, due_at FROM extensions WHERE problem_id = ?");
        let rows: Vec<(i64, i64)> = query.bind(problem).fetch_all(&self.readers).await?;
        rows.into_iter().map(|(user, due)| Ok((user, time(due)?))).collect()
    }

    pub async fn set_extension(
        &self,
        problem: i64,
        user: i64,
        due: Option<Timestamp>,
        log_entry: &NewLogEntry,
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        let query = match due {
            Some(due) => sqlx::query(
                "REPLACE INTO extensions (due_at, problem_id, user_id) VALUES (?, ?, ?)",
            )
            .bind(due.as_second()),
            None => sqlx::query("DELETE FROM extensions WHERE problem_id = ? AND user_id = ?"),
        };
        query.bind(problem).bind(user).execute(&mut *transaction).await?;
        log_entry.commit(transaction).await
    }

    /// A problem's overridden scores with their reasons, by user.
    pub async fn overrides(&self, problem: i64) -> Result<HashMap<i64, (Score, String)>> {
        let query =
            sqlx::query_as("SELECT user_id, score, reason FROM overrides WHERE problem_id = ?");
        let rows: Vec<(i64, f64, String)> = query.bind(problem).fetch_all(&self.readers).await?;
        Ok(rows.into_iter().map(|(user, score, reason)| (user, (Score(score), reason))).collect())
    }

    pub async fn set_override(
        &self,
        problem: i64,
        user: i64,
        score: Option<Score>,
        reason: &str,
        log_entry: &NewLogEntry,
    ) -> Result<()> {
        let mut transaction = self.begin().await?;
        let query = match score {
            Some(Score(score)) => sqlx::query(
                "REPLACE INTO overrides (score, reason, problem_id, user_id) VALUES (?, ?, ?, ?)",
            )
            .bind(score)
            .bind(reason),
            None => sqlx::query("DELETE FROM overrides WHERE problem_id = ? AND user_id = ?"),
        };
        query.bind(problem).bind(user).execute(&mut *transaction).await?;
        log_entry.commit(transaction).await
    }

    /// Everyone's, or only one user's. Oldest first.
    pub async fn attempts(&self, problem: i64, user: Option<i64>) -> Result<Vec<ScoredSubmission>> {
        let mut query = QueryBuilder::new(
            "SELECT s.id, s.user_id, s.submitted_at, s.file_hash, s.verdict IS 'AC',
                 (SELECT score FROM judgements WHERE submission_id = s.id AND s.verdict <> 'JE'
                  ORDER BY id DESC LIMIT 1)
             FROM submissions s WHERE NOT s.trial AND s.problem_id = ",
        );
        query.push_bind(problem);
        if let Some(user) = user {
            query.push(" AND s.user_id = ").push_bind(user);
        }
        let query = query.push(" ORDER BY s.submitted_at, s.id").build_query_as();
        let attempt =
            |(id, user_id, at, file, is_accepted, score): (_, _, _, Vec<u8>, _, Option<f64>)| {
                Ok(ScoredSubmission {
                    id,
                    user_id,
                    submitted_at: time(at)?,
                    file: file.try_into()?,
                    score: score.map(Score),
                    is_accepted,
                })
            };
        query.fetch_all(&self.readers).await?.into_iter().map(attempt).collect()
    }
}
