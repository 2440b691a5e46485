//! Decides whether a database file may be used, brings its schema up to date, and copies it.
//!
//! Nothing is written to a file until it is known to be a judge's, whole, and of this version or an
//! earlier one.

use std::fs::{self, File};
use std::path::Path;

use sqlx::migrate::Migrator;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tempfile::NamedTempFile;
use tracing::info;

use super::database::{Store, options};
use crate::model::{Context, FaultKind, Result, bail, refuse};

static MIGRATIONS: Migrator = sqlx::migrate!();

/// How the name of a copy begins while it is being made.
pub const UNFINISHED_COPY: &str = ".judge-copying-";
/// "JUDG", which the first migration puts in the file's header.
const APPLICATION_ID: i32 = 0x4A55_4447;

enum Found {
    Usable,
    /// It lacks this migration, and any after it.
    Behind(i64),
    Newer,
    Foreign,
    Damaged(String),
}

/// Refuses a file that this version must not write to, and backs up one that it will migrate.
async fn vet(path: &Path) -> Result<()> {
    let beside = |suffix: &str| path.with_extension(suffix);
    if fs::metadata(path).map_or(0, |file| file.len()) == 0 {
        return Ok(());
    }
    // Even a reader leaves files beside a database, unless it is told that there is no log to read.
    let reading = options(path).read_only(true).immutable(!beside("db-wal").exists());
    let found = match inspect(&reading).await {
        Err(error) if error.is(FaultKind::Corrupt) => Found::Damaged(error.cause().to_owned()),
        found => found?,
    };
    match found {
        Found::Usable => Ok(()),
        Found::Behind(migration) => {
            let backup = beside(&format!("before-migration-{migration}.db"));
            let folder = path.parent().context("a database with no folder")?;
            let copy = copy(&reading, folder).await.context("backing up before a migration")?;
            copy.as_file().sync_all()?;
            copy.persist(&backup)?;
            File::open(folder)?.sync_all()?;
            info!("saved {} before migrating", backup.display());
            Ok(())
        }
        Found::Newer => refuse!(
            Conflict: "it was written by a newer judge than this one ({}), and is left as it is; \
            run the newer judge, or restore the judge.before-migration-*.db that it saved",
            env!("CARGO_PKG_VERSION")
        ),
        Found::Foreign => {
            refuse!(Conflict(DataFolder): "it is not a database of any released judge, and is left as it is; move it \
                away, or choose another data folder"
            )
        }
        Found::Damaged(how) => bail!(
            "it is damaged ({how}), and is left as it is; to restore a backup, make it judge.db in \
             an empty data folder"
        ),
    }
}

async fn inspect(reading: &SqliteConnectOptions) -> Result<Found> {
    let mut database = reading.connect().await?;
    let found = examine(&mut database).await;
    database.close().await?;
    found
}

async fn examine(database: &mut SqliteConnection) -> Result<Found> {
    let owner: i32 = sqlx::query_scalar("PRAGMA application_id").fetch_one(&mut *database).await?;
    let tables: Vec<String> =
        sqlx::query_scalar("SELECT name FROM sqlite_schema WHERE type = 'table'")
            .fetch_all(&mut *database)
            .await?;
    let lists_migrations = |table: &String| table == "_sqlx_migrations";
    let mut applied: Vec<(i64, Vec<u8>)> = Vec::new();
    if tables.iter().any(lists_migrations) {
        let query = sqlx::query_as("SELECT version, checksum FROM _sqlx_migrations ORDER BY 1");
        applied = query.fetch_all(&mut *database).await?;
    }
    if owner != APPLICATION_ID {
        // A crash during the very first start can leave this much.
        let is_blank = owner == 0 && applied.is_empty() && tables.iter().all(lists_migrations);
        return Ok(if is_blank { Found::Usable } else { Found::Foreign });
    }
    let mut known = MIGRATIONS.iter();
    for (version, checksum) in applied {
        match known.next() {
            None => return Ok(Found::Newer),
            Some(ours) if ours.version == version && *ours.checksum == *checksum => {}
            Some(_) => return Ok(Found::Foreign),
        }
    }
    // Reading every file's chunks would make a start slow, and each is hashed before it is used.
    // The history is passed over too once it is long, unless a migration is about to rewrite it.
    let size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
    let bytes: i64 = sqlx::query_scalar(size).fetch_one(&mut *database).await?;
    let next = known.next();
    let is_thorough = bytes < 64 << 20 || next.is_some();
    let is_small = |table: &str| ["users", "problems", "extensions", "overrides"].contains(&table);
    for table in tables.iter().filter(|table| is_small(table) || is_thorough && *table != "chunks")
    {
        let check = sqlx::query_scalar("SELECT * FROM pragma_quick_check(?) LIMIT 1").bind(table);
        let finding: String = check.fetch_one(&mut *database).await?;
        if finding != "ok" {
            return Ok(Found::Damaged(format!("in the table {table}")));
        }
    }
    Ok(next.map_or(Found::Usable, |next| Found::Behind(next.version)))
}

impl Store {
    /// Opens the database, creating or migrating it as needed. The caller keeps other daemons out.
    pub async fn open(path: &Path) -> Result<Self> {
        let opening = || format!("cannot use {}", path.display());
        vet(path).await.with_context(opening)?;
        let store = Self::connect(path).await.with_context(opening)?;
        MIGRATIONS.run(&store.writer).await.with_context(opening)?;
        store.digest_old_judgements().await.with_context(opening)?;
        tokio::spawn(store.clone().keep_reclaiming());
        Ok(store)
    }

    /// The database as it is at one moment, in a new file of `folder`. Writing goes on meanwhile.
    pub async fn snapshot(&self, folder: &Path) -> Result<NamedTempFile> {
        copy(&self.readers.connect_options(), folder).await
    }
}

/// On a connection of its own, so that it keeps no reader from the pool.
async fn copy(reading: &SqliteConnectOptions, folder: &Path) -> Result<NamedTempFile> {
    // SQLite fills an empty file, which keeps its mode: only its owner can read it.
    let copy = NamedTempFile::with_prefix_in(UNFINISHED_COPY, folder)?;
    let mut database = reading.connect().await?;
    let vacuum = sqlx::query("VACUUM INTO CAST(? AS TEXT)");
    vacuum.bind(copy.path().as_os_str().as_encoded_bytes()).execute(&mut database).await?;
    database.close().await?;
    Ok(copy)
}
