//! A database file, opened behind the daemon's back.

use std::path::{Path, PathBuf};

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Row};

use super::Judge;

impl Judge {
    pub fn database(&self) -> PathBuf {
        self.data_dir().join("judge.db")
    }
}

/// Runs `statements`, and gives the first column of their rows as text.
#[track_caller]
pub fn sql(database: &Path, statements: &str) -> Vec<String> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let rows = runtime.block_on(async {
        let options = SqliteConnectOptions::new().filename(database).create_if_missing(true);
        let mut database = options.connect().await?;
        let rows = sqlx::raw_sql(AssertSqlSafe(statements)).fetch_all(&mut database).await?;
        database.close().await.map(|()| rows)
    });
    rows.unwrap().iter().map(|row| row.get_unchecked(0)).collect()
}

#[track_caller]
pub fn assert_sound(database: &Path) {
    assert_eq!(sql(database, "PRAGMA integrity_check; PRAGMA foreign_key_check"), ["ok"]);
}
