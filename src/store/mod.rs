//! Every SQL statement and transaction.
//!
//! One connection writes, in transactions that never span a program's run, and a pool reads. The
//! journal is a WAL that is synced on every commit, so what was acknowledged survives a power cut.

mod blobs;
mod grades;
mod judgements;
mod log;
mod problems;
mod rejudges;
mod submissions;
mod users;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
pub use grades::Attempt;
use jiff::Timestamp;
pub use judgements::{JudgementRow, Record};
pub use log::Deed;
use parking_lot::Mutex;
pub use problems::{Availability, ProblemRow};
pub use rejudges::{RejudgeOutcome, RejudgeRow, Rejudged};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, Sqlite, SqlitePool};
pub use submissions::{Filter, NewSubmission, SubmissionRow};
pub use users::User;

use crate::model::Spec;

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
        let options = SqliteConnectOptions::new().filename(path).disable_statement_logging();
        let writing = (options.clone().create_if_missing(true))
            .journal_mode(SqliteJournalMode::Wal)
            .synchronous(SqliteSynchronous::Full);
        let opening = || format!("opening {}", path.display());
        let writer = pool(1).connect_with(writing).await.with_context(opening)?;
        sqlx::migrate!().run(&writer).await.with_context(opening)?;
        let readers = pool(READERS).connect_lazy_with(options.read_only(true));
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

/// A pool with no timers, so that an idle daemon never wakes.
fn pool(connections: u32) -> SqlitePoolOptions {
    SqlitePoolOptions::new()
        .max_connections(connections)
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
