//! Files, kept under their hashes in compressed chunks so that large ones stream.

use std::collections::{HashSet, VecDeque};
use std::fs::File;
use std::io::{Read, Write};
use std::sync::Arc;

use tokio::runtime::Handle;

use super::columns::list;
use super::database::{Store, Transaction};
use super::unused_blobs;
use crate::blobs::{Cache, Origin};
use crate::model::limits::MIB;
use crate::model::{Blob, Context, Hash, Result, ensure};

const CHUNK: u64 = MIB;
/// How much is written in one transaction, so that a large file never holds up a verdict for long.
const BATCH: u64 = 8 * MIB;
const COMPRESSION_LEVEL: i32 = 1;

impl Store {
    /// The database as the place that a cache fills itself from, on threads that may block.
    pub fn origin(&self) -> Box<dyn Origin> {
        Box::new(Blobs { store: self.clone(), runtime: Handle::current() })
    }

    pub async fn blob(&self, hash: Hash) -> Result<Option<Blob>> {
        let size = sqlx::query_scalar("SELECT size FROM blobs WHERE hash = ?").bind(hash);
        Ok(size.fetch_optional(&self.readers).await?.map(|size| Blob { hash, size }))
    }

    /// Copies `blobs` from the cache, and leaves the last transaction open for the rows that refer
    /// to them. If that never commits, the files that were stored before it are deleted again.
    pub(super) async fn begin_with(
        &self,
        cache: &Arc<Cache>,
        blobs: &[Blob],
    ) -> Result<Transaction> {
        // After this returns, the open transaction keeps files from being deleted.
        let _storing = self.storing_files.read().await;
        let hashes: Vec<_> = blobs.iter().map(|blob| blob.hash).collect();
        let stored: Vec<Hash> = sqlx::query_scalar(
            "SELECT hash FROM blobs WHERE hash IN (SELECT unhex(value) FROM json_each(?))",
        )
        .bind(list(&hashes)?)
        .fetch_all(&self.readers)
        .await?;
        let mut seen = HashSet::<Hash>::from_iter(stored);
        let missing = blobs.iter().copied().filter(|blob| seen.insert(blob.hash)).collect();
        let mut chunker = Chunker { cache: cache.clone(), missing, reading: None };
        loop {
            let batch;
            (batch, chunker) = tokio::task::spawn_blocking(|| (chunker.batch(), chunker)).await?;
            let batch = batch?;
            let is_last = chunker.missing.is_empty();
            let mut transaction = self.begin().await?;
            if !is_last {
                let written: Vec<_> = batch.iter().map(|chunk| chunk.blob.hash).collect();
                unused_blobs::add(&mut transaction, &written).await?;
                self.has_unused_blobs.notify_one();
            }
            for Chunk { blob, number, data } in batch {
                sqlx::query("INSERT OR REPLACE INTO chunks (hash, number, data) VALUES (?, ?, ?)")
                    .bind(blob.hash)
                    .bind(number as i64)
                    .bind(data)
                    .execute(&mut *transaction)
                    .await?;
                if number + 1 == chunk_count(blob) {
                    sqlx::query("INSERT OR IGNORE INTO blobs (hash, size) VALUES (?, ?)")
                        .bind(blob.hash)
                        .bind(blob.size as i64)
                        .execute(&mut *transaction)
                        .await?;
                }
            }
            if is_last {
                unused_blobs::remove(&mut transaction, &hashes).await?;
                return Ok(transaction);
            }
            transaction.commit().await?;
        }
    }
}

fn chunk_count(blob: Blob) -> u64 {
    blob.size.div_ceil(CHUNK).max(1)
}

struct Chunk {
    blob: Blob,
    number: u64,
    data: Vec<u8>,
}

/// Reads and compresses files, a batch at a time.
struct Chunker {
    cache: Arc<Cache>,
    missing: VecDeque<Blob>,
    /// The first of `missing`, the number of its next chunk, and the hash of those before.
    reading: Option<(File, u64, blake3::Hasher)>,
}

impl Chunker {
    fn batch(&mut self) -> Result<Vec<Chunk>> {
        let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
        let mut batch = Vec::new();
        let mut bytes = 0;
        while let Some(&blob) = self.missing.front().filter(|_| bytes < BATCH) {
            let (mut file, number, mut hasher) = match self.reading.take() {
                Some(reading) => reading,
                None => (self.cache.open(blob)?, 0, blake3::Hasher::new()),
            };
            let mut plain = vec![0; (blob.size - number * CHUNK).min(CHUNK) as usize];
            file.read_exact(&mut plain)?;
            hasher.update(&plain);
            batch.push(Chunk { blob, number, data: compressor.compress(&plain)? });
            bytes += plain.len() as u64 + 4096;
            if number + 1 < chunk_count(blob) {
                self.reading = Some((file, number + 1, hasher));
            } else {
                // Wrong bytes in the cache are repaired, but here they would stay permanently.
                ensure!(blob.hash == hasher.finalize().into(), "the file changed in the cache");
                self.missing.pop_front();
            }
        }
        Ok(batch)
    }
}

struct Blobs {
    store: Store,
    runtime: Handle,
}

impl Origin for Blobs {
    fn fetch(&self, blob: Blob, into: &mut dyn Write) -> Result<()> {
        for number in 0..chunk_count(blob) {
            let query = sqlx::query_scalar("SELECT data FROM chunks WHERE hash = ? AND number = ?")
                .bind(blob.hash)
                .bind(number as i64);
            let data: Vec<u8> = (self
                .runtime
                .block_on(query.fetch_optional(&self.store.readers))?)
            .with_context(|| format!("the file {} is not stored; send it again", blob.hash))?;
            into.write_all(&zstd::bulk::decompress(&data, CHUNK as usize)?)?;
        }
        Ok(())
    }
}
