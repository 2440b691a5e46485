//! Builds in the cache.
//!
//! A build is a folder named by the hash of all that it holds, so it is checked and evicted as a
//! file is. Beside it, a small record named by the hash of its recipe says which folder that made.
//! Building again only rewrites the record, and so never disturbs a program that is running.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{BLOCK, Cache, Stamp, make_folder};
use crate::model::{Context, Digest, Hash, Result};

impl Cache {
    /// The folder that `recipe` stands for. If there is none, or a `fresh` one is wanted, `make`
    /// fills a new one. Others who ask for the same one meanwhile wait for it.
    pub fn folder(
        &self,
        recipe: Hash,
        fresh: bool,
        make: impl FnOnce(&Path) -> Result<()>,
    ) -> Result<PathBuf> {
        let turn = {
            let mut makers = self.makers.lock();
            makers.retain(|_, turn| Arc::strong_count(turn) > 1);
            makers.entry(recipe).or_default().clone()
        };
        let _turn = turn.lock();
        if !fresh && let Some(folder) = self.made(recipe) {
            return Ok(folder);
        }
        let made = make_folder(&self.partial)
            .and_then(|()| tempfile::tempdir_in(&self.partial))
            .with_context(|| format!("creating a folder in {}", self.partial.display()))?;
        make(made.path())?;
        self.admit_folder(made.path(), &self.record_of(recipe)).context("keeping a build")
    }

    /// Makes each recipe that gave `folder` be made again. The folder itself may be in use.
    pub fn discard(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(&self.files)? {
            let path = entry?.path();
            let is_record = path.extension().is_some_and(|extension| extension == "recipe");
            if is_record && self.folder_named_in(&path).is_some_and(|named| named == folder) {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    /// Whether a folder that [`Self::folder`] gave still holds what it did.
    fn is_intact(&self, folder: &Path) -> bool {
        let Ok(files) = files_in(folder) else { return false };
        let stamp = stamp_of(&files);
        if self.index.lock().checked.get(folder).is_none_or(|checked| checked.stamp != stamp)
            && !hash_of(folder, &files).is_ok_and(|hash| self.folder_path(hash) == folder)
        {
            return false;
        }
        self.note_use(folder, stamp);
        true
    }

    /// The folder that `recipe` stands for, if it is here now.
    pub fn made(&self, recipe: Hash) -> Option<PathBuf> {
        let record = &self.record_of(recipe);
        let folder = self.folder_named_in(record)?;
        self.note_use(record, Stamp::of(&fs::metadata(record).ok()?));
        Some(folder).filter(|folder| self.is_intact(folder))
    }

    fn folder_named_in(&self, record: &Path) -> Option<PathBuf> {
        let hash = blake3::Hash::from_hex(fs::read(record).ok()?).ok()?;
        Some(self.folder_path(hash.into()))
    }

    fn admit_folder(&self, made: &Path, record: &Path) -> Result<PathBuf> {
        let files = files_in(made)?;
        let hash = hash_of(made, &files)?;
        let folder = self.folder_path(hash);
        {
            // Two recipes can make the same folder, and one must not remove the other's.
            let _alone = self.makers.lock();
            if !self.is_intact(&folder) {
                make_folder(&self.files)?;
                let _ = remove(&folder);
                fs::rename(made, &folder)?;
                self.note_use(&folder, stamp_of(&files));
            }
        }
        let mut note = self.incoming()?.file;
        write!(note, "{hash}")?;
        let _ = fs::remove_dir_all(record);
        self.note_use(record, Stamp::of(&note.persist(record)?.metadata()?));
        self.make_room(size_of(&folder) + BLOCK);
        Ok(folder)
    }

    fn record_of(&self, recipe: Hash) -> PathBuf {
        self.files.join(format!("{recipe}.recipe"))
    }

    fn folder_path(&self, hash: Hash) -> PathBuf {
        self.files.join(format!("{hash}.build"))
    }
}

/// All but the folders beneath `root`, in order, by relative path.
pub fn files_in(root: &Path) -> io::Result<Vec<(PathBuf, Metadata)>> {
    let mut files = Vec::new();
    let mut pending = vec![PathBuf::new()];
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(root.join(&folder))? {
            let entry = entry?;
            match (folder.join(entry.file_name()), entry.metadata()?) {
                (path, metadata) if metadata.is_dir() => pending.push(path),
                file => files.push(file),
            }
        }
    }
    files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(files)
}

pub(super) fn size_of(folder: &Path) -> u64 {
    files_in(folder).iter().flatten().map(|(_, file)| file.size() + BLOCK).sum()
}

/// Removes a file or a folder.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|_| fs::remove_dir_all(path))
}

fn hash_of(root: &Path, files: &[(PathBuf, Metadata)]) -> io::Result<Hash> {
    let mut digest = Digest::default();
    for (path, metadata) in files {
        let content = blake3::Hasher::new().update_reader(File::open(root.join(path))?)?.finalize();
        digest.add(path.as_os_str().as_bytes()).add(metadata.mode().to_le_bytes());
        digest.add(content.as_bytes());
    }
    Ok(digest.finish())
}

pub(super) fn stamp_of(files: &[(PathBuf, Metadata)]) -> Stamp {
    Stamp(files.iter().flat_map(|(_, file)| Stamp::of(file).0).collect())
}
