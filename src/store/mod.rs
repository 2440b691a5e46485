//! Every SQL statement and transaction.
//!
//! One connection writes, in transactions that never span a program's run, and a pool reads. The
//! journal is a WAL that is synced on every commit, so what was acknowledged survives a power cut.

mod blobs;
mod error;
mod grades;
mod judgements;
mod log;
mod open;
mod problems;
mod rejudges;
mod sessions;
mod submissions;
mod users;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use grades::ScoredSubmission;
use jiff::Timestamp;
pub use judgements::{JudgementRow, Record};
pub use log::NewLogEntry;
pub use open::UNFINISHED_COPY;
use parking_lot::Mutex;
pub use problems::ProblemRow;
pub use rejudges::{RejudgeOutcome, RejudgeRow, Rejudged};
pub use sessions::Secret;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Sqlite, SqlitePool};
pub use submissions::{Filter, NewSubmission, SubmissionRow};
pub use users::User;

use crate::model::limits::MIB;
use crate::model::{Context, Result, Spec};

const READERS: u32 = 4;

type Transaction = sqlx::Transaction<'static, Sqlite>;

#[derive(Clone)]
pub struct Store {
    writer: SqlitePool,
    readers: SqlitePool,
    specs: Arc<Mutex<Specs>>,
}

/// Revisions already parsed, by problem and number. They never change.
type Specs = HashMap<(i64, u32), Arc<Spec>>;

impl Store {
    /// Opens the database, creating or migrating it as needed. The caller keeps other daemons out.
    pub async fn open(path: &Path) -> Result<Self> {
        let opening = || format!("cannot use {}", path.display());
        open::vet(path).await.with_context(opening)?;
        let writing = (options(path).create_if_missing(true))
            // After a large change or a backup, the log gives its space back.
            .pragma("journal_size_limit", (64 * MIB).to_string())
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        let writer = pool(1).connect_with(writing).await.with_context(opening)?;
        open::MIGRATIONS.run(&writer).await.with_context(opening)?;
        let readers = pool(READERS).connect_lazy_with(options(path).read_only(true));
        Ok(Self { writer, readers, specs: Arc::default() })
    }

    /// Closes the writer last, which folds the WAL into the database file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }

    async fn begin(&self) -> Result<Transaction> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }
}

fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(path).disable_statement_logging()
}

/// A pool with no timers, so that an idle daemon never wakes.
fn pool(connections: u32) -> SqlitePoolOptions {
    SqlitePoolOptions::new()
        .max_connections(connections)
        // In a burst, hundreds take their turns at the writer. That is no reason to fail or to warn.
        .acquire_timeout(Duration::from_secs(600))
        .acquire_slow_threshold(Duration::from_secs(60))
        .idle_timeout(None)
        .max_lifetime(None)
        .test_before_acquire(false)
}

fn time(seconds: i64) -> Result<Timestamp> {
    Ok(Timestamp::from_second(seconds)?)
}

/// A list as one parameter, for `json_each`.
fn list<T: serde::Serialize>(items: &[T]) -> Result<String> {
    Ok(serde_json::to_string(items)?)
}
