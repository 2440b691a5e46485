//! Judgements and their runs. Both are only ever added.

use std::collections::HashMap;

use jiff::Timestamp;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::{Store, SubmissionRow, Transaction, list, time};
use crate::model::{
    GradedOn, GroupResult, Judgement, Limits, NewRuns, Result, Run, RunHistory, Score, Verdict,
};

#[derive(Clone, Debug)]
pub struct JudgementRow {
    pub revision: u32,
    pub judged_at: Timestamp,
    pub verdict: Verdict,
    pub score: Score,
    pub cpu_us: Option<u64>,
    pub memory_kib: Option<u64>,
    pub message: String,
    pub student_message: String,
    pub groups: Vec<GroupResult>,
    pub graded_on: GradedOn,
    pub toolchain: Option<String>,
    /// After the language's time factor, if it is known.
    pub time_limit_ms: Option<u32>,
    /// For each test that ran: its position in the revision, and that of its run in the run history.
    pub runs: Vec<(usize, usize)>,
}

/// A judgement to be stored.
pub struct Record {
    pub submission: i64,
    pub revision: u32,
    /// After the language's time factor.
    pub time_limit_ms: u32,
    pub judgement: Judgement,
    pub new_runs: NewRuns,
    pub graded_on: GradedOn,
}

impl Record {
    /// `run_history` has the runs that `submission` had before.
    pub fn new(
        submission: &SubmissionRow,
        limits: Limits,
        judgement: Judgement,
        run_history: &RunHistory,
        graded_on: GradedOn,
    ) -> Self {
        let new_runs = run_history.post(&judgement.runs);
        Self {
            submission: submission.id,
            revision: submission.latest_revision,
            time_limit_ms: limits.time_ms,
            judgement,
            new_runs,
            graded_on,
        }
    }
}

impl Store {
    /// Stores a judgement with its runs, and makes it the submission's current one.
    pub async fn record(&self, record: &Record) -> Result<()> {
        let mut transaction = self.begin().await?;
        add_runs(&mut transaction, &[record]).await?;
        add_judgements(&mut transaction, &[record]).await?;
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

    /// The submissions to a problem whose verdicts may be stale, or are judge errors. The others
    /// were judged on its latest revision, and under the limit that their language has now:
    /// that in `scaled_ms`, or else `time_limit_ms`.
    pub async fn behind(
        &self,
        problem: i64,
        time_limit_ms: u32,
        scaled_ms: &HashMap<&str, u32>,
    ) -> Result<Vec<i64>> {
        let query = sqlx::query_scalar(
            "SELECT s.id FROM submissions s JOIN problems p ON p.id = s.problem_id
             LEFT JOIN judgements j ON j.id = (SELECT max(id) FROM judgements WHERE submission_id = s.id)
             WHERE p.id = ? AND (s.verdict = 'JE' OR p.revision IS NOT j.revision
                 OR s.verdict <> 'CE' AND j.time_limit_ms IS NOT coalesce(? ->> ('$.' || s.language), ?))",
        );
        let query = query.bind(problem).bind(serde_json::to_string(scaled_ms)?).bind(time_limit_ms);
        Ok(query.fetch_all(&self.readers).await?)
    }

    /// The runs of each of `submissions` that has any.
    pub async fn run_histories(&self, submissions: &[i64]) -> Result<HashMap<i64, RunHistory>> {
        // A row for each submission is several times cheaper to fetch than a row for each run, and
        // SQLite is slow to put in order what it joins.
        let query = sqlx::query_as(
    "SELECT s.id, s.reuse_from, '[' || group_concat(concat('[', r.number, ',', r.run, ']')) || ']'
             FROM submissions s JOIN runs r ON r.submission_id = s.id
             WHERE s.id IN (SELECT value FROM json_each(?)) GROUP BY s.id",
);
        let rows: Vec<(i64, u32, String)> =
            query.bind(list(submissions)?).fetch_all(&self.readers).await?;
        let run_histories = rows.into_iter().map(|(id, reuse_from, runs)| {
            let mut runs: Vec<(usize, Run)> = serde_json::from_str(&runs)?;
            runs.sort_unstable_by_key(|&(number, _)| number);
            Ok((
                id,
                RunHistory {
                    runs: runs.into_iter().map(|(_, run)| run).collect(),
                    reuse_from: reuse_from as usize,
                },
            ))
        });
        run_histories.collect()
    }
}

// Each of these writes all its rows with one statement, since a statement costs far more than a row.

pub(super) async fn add_runs(transaction: &mut Transaction, records: &[&Record]) -> Result<()> {
    let rows = records.iter().flat_map(|Record { submission, new_runs, .. }| {
        (new_runs.first_new..)
            .zip(&new_runs.new_runs)
            .map(move |(number, run)| (submission, number, run))
    });
    let query = sqlx::query(
        "INSERT INTO runs (submission_id, number, run)
         SELECT value ->> 0, value ->> 1, value -> 2 FROM json_each(?)",
    );
    query.bind(list(&rows.collect::<Vec<_>>())?).execute(&mut **transaction).await?;
    Ok(())
}

pub(super) async fn add_judgements(
    transaction: &mut Transaction,
    records: &[&Record],
) -> Result<()> {
    let rows = records.iter().map(|record| {
        let Record { submission, revision, time_limit_ms, judgement, new_runs, graded_on } = record;
        let Judgement { verdict, score, message, student_message, runs, groups, toolchain } =
            judgement;
        let cpu_us = runs.iter().map(|tested| tested.run.cpu_us).max();
        let memory_kib = runs.iter().map(|tested| tested.run.memory_kib).max();
        let figures = (verdict, score, cpu_us, memory_kib);
        (
            submission,
            revision,
            figures,
            message,
            groups,
            graded_on.layers.join(" "),
            &new_runs.uses,
            student_message,
            &graded_on.worker,
            toolchain,
            time_limit_ms,
        )
    });
    let query = sqlx::query(
        "INSERT INTO judgements (submission_id, revision, judged_at, verdict, score, cpu_us,
             memory_kib, message, groups, layers, runs, student_message, worker, toolchain,
             time_limit_ms)
         SELECT value ->> 0, value ->> 1, unixepoch(), value ->> '$[2][0]', value ->> '$[2][1]',
             value ->> '$[2][2]', value ->> '$[2][3]', value ->> 3, value -> 4, value ->> 5, value -> 6,
             value ->> 7, value ->> 8, value ->> 9, value ->> 10
         FROM jsonb_each(?)",
    );
    query.bind(list(&rows.collect::<Vec<_>>())?).execute(&mut **transaction).await?;
    let rows = records
        .iter()
        .map(|record| (record.submission, record.judgement.verdict, record.new_runs.reuse_from));
    let query = sqlx::query(
        "UPDATE submissions SET verdict = new.value ->> 1, reuse_from = new.value ->> 2
         FROM json_each(?) AS new WHERE submissions.id = new.value ->> 0",
    );
    query.bind(list(&rows.collect::<Vec<_>>())?).execute(&mut **transaction).await?;
    Ok(())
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
        student_message: row.try_get("student_message")?,
        groups: serde_json::from_str(row.try_get("groups")?)?,
        graded_on: GradedOn {
            worker: row.try_get("worker")?,
            layers: row.try_get::<&str, _>("layers")?.split_whitespace().map(Into::into).collect(),
        },
        toolchain: row.try_get("toolchain")?,
        time_limit_ms: row.try_get("time_limit_ms")?,
        runs: serde_json::from_str(row.try_get("runs")?)?,
    })
}
