//! Judgements and their runs. Both are only ever added.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::{Store, list, time};
use crate::model::{GroupResult, Judgement, Run, Score, Verdict};

#[derive(Clone, Debug)]
pub struct JudgementRow {
    pub revision: u32,
    pub judged_at: Timestamp,
    pub verdict: Verdict,
    pub score: Score,
    pub cpu_us: Option<u64>,
    pub memory_kib: Option<u64>,
    pub message: String,
    pub groups: Vec<GroupResult>,
    pub layers: Vec<String>,
    /// For each test that ran: its position in the revision, and that of its run in [`Store::runs`].
    pub runs: Vec<(usize, usize)>,
}

/// A judgement to be stored.
pub struct Record {
    pub submission: i64,
    pub revision: u32,
    pub judgement: Judgement,
    pub layers: Vec<String>,
}

impl Store {
    /// Stores a judgement with its runs, and makes it the submission's current one.
    pub async fn record(&self, record: &Record) -> Result<()> {
        let Record { submission, revision, judgement, layers } = record;
        let runs: Vec<&Run> = judgement.runs.iter().map(|tested| &tested.run).collect();
        let uses: Vec<_> = judgement.runs.iter().map(|tested| tested.test).zip(0..).collect();
        let mut transaction = self.begin().await?;
        sqlx::query(
            "INSERT INTO runs (submission_id, number, run) SELECT ?, key, value FROM json_each(?)",
        )
        .bind(submission)
        .bind(list(&runs)?)
        .execute(&mut *transaction)
        .await?;
        sqlx::query(
            "INSERT INTO judgements (submission_id, revision, judged_at, verdict, score, cpu_us,
                 memory_kib, message, groups, layers, runs)
             VALUES (?, ?, unixepoch(), ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(submission)
        .bind(revision)
        .bind(judgement.verdict.code())
        .bind(judgement.score.0)
        .bind(runs.iter().map(|run| run.cpu_us as i64).max())
        .bind(runs.iter().map(|run| run.memory_kib as i64).max())
        .bind(&judgement.message)
        .bind(list(&judgement.groups)?)
        .bind(layers.join(" "))
        .bind(list::<(usize, usize)>(&uses)?)
        .execute(&mut *transaction)
        .await?;
        sqlx::query("UPDATE submissions SET verdict = ? WHERE id = ?")
            .bind(judgement.verdict.code())
            .bind(submission)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }

    /// The judgements of each of `submissions`, the current one first.
    pub async fn judgements(&self, submissions: &[i64]) -> Result<HashMap<i64, Vec<JudgementRow>>> {
        let query = sqlx::query(
            "SELECT * FROM judgements WHERE submission_id IN (SELECT value FROM json_each(?))
             ORDER BY id DESC",
        );
        let mut found: HashMap<_, Vec<_>> = HashMap::new();
        for row in query.bind(list(submissions)?).fetch_all(&self.readers).await? {
            found.entry(row.try_get("submission_id")?).or_default().push(judgement(&row)?);
        }
        Ok(found)
    }

    /// Every run of each of `submissions`, oldest first.
    pub async fn runs(&self, submissions: &[i64]) -> Result<HashMap<i64, Vec<Run>>> {
        // A row for each submission is several times cheaper to fetch than a row for each run.
        let query = sqlx::query_as(
            "SELECT submission_id, '[' || group_concat(run ORDER BY number) || ']' FROM runs
             WHERE submission_id IN (SELECT value FROM json_each(?)) GROUP BY submission_id",
        );
        let rows: Vec<(i64, String)> =
            query.bind(list(submissions)?).fetch_all(&self.readers).await?;
        rows.into_iter().map(|(id, runs)| Ok((id, serde_json::from_str(&runs)?))).collect()
    }
}

fn judgement(row: &SqliteRow) -> Result<JudgementRow> {
    Ok(JudgementRow {
        revision: row.try_get("revision")?,
        judged_at: time(row.try_get("judged_at")?)?,
        verdict: row.try_get::<&str, _>("verdict")?.parse()?,
        score: Score(row.try_get("score")?),
        cpu_us: row.try_get("cpu_us")?,
        memory_kib: row.try_get("memory_kib")?,
        message: row.try_get("message")?,
        groups: serde_json::from_str(row.try_get("groups")?)?,
        layers: row.try_get::<&str, _>("layers")?.split_whitespace().map(Into::into).collect(),
        runs: serde_json::from_str(row.try_get("runs")?)?,
    })
}
