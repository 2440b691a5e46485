//! Tells which of SQLite's errors mean a full disk or a damaged file.

use crate::model::{Error, FaultKind, plain_faults};

const SQLITE_CORRUPT: u8 = 11;
const SQLITE_FULL: u8 = 13;
const SQLITE_NOTADB: u8 = 26;

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let extended =
            error.as_database_error().and_then(|error| error.code()?.parse::<u32>().ok());
        // The primary result code is the low byte of the extended one.
        let kind = match extended.map(|code| code as u8) {
            Some(SQLITE_FULL) => FaultKind::DiskFull,
            Some(SQLITE_CORRUPT | SQLITE_NOTADB) => FaultKind::Corrupt,
            _ => FaultKind::Other,
        };
        Self::of(kind, &error)
    }
}

plain_faults!(sqlx::migrate::MigrateError);
