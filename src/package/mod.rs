//! Reads problems and tests from the folders and archives that people keep them in, and writes
//! problems out again.
//!
//! Everything here works on a [`Tree`] of files that are already in the cache, so a folder, a zip
//! and a bundled problem are read alike.

mod archive;
pub mod bundled;
pub mod encodings;
mod export;
mod extras;
mod files;
mod icpc;
mod languages;
pub mod new_tests;
mod plain;
pub mod statements;
mod tidy;

pub use archive::unpack;
pub use export::export;
use files::Files;
pub use icpc::validator_tests::{InvalidInput, KnownOutput, ValidatorTests};
pub use languages::adapt_languages;
use plain::folder;

use crate::blobs::Cache;
use crate::model::limits::MIB;
use crate::model::{Blob, Draft, FileRef, Result, Spec, Tree, encoding, refuse};

/// A problem as it was found, before any of its programs has run.
pub struct Package {
    /// All but the tests.
    pub spec: Spec,
    pub drafts: Vec<Draft>,
    /// Absent for a plain folder.
    pub timing: Option<Timing>,
    pub validator_tests: ValidatorTests,
    /// Whether the package named the reference. If not, it is only an accepted solution, kept for
    /// tests that are added later.
    pub names_reference: bool,
}

/// How a package's time limit relates to the times of its example solutions.
#[derive(Clone, Copy)]
pub struct Timing {
    /// If not, the limit has to be found by running the examples.
    pub is_stated: bool,
    /// The limit is at least this multiple of the slowest run that may not be too slow.
    pub lower_margin: f64,
    /// A solution that must be too slow takes at least this multiple of the limit.
    pub upper_margin: f64,
    /// An inferred limit is rounded up to a multiple of this many seconds.
    pub resolution: f64,
    /// Whether the margins are requirements. In a legacy package they are only advice.
    pub is_binding: bool,
}

/// Reads a package, or else a plain folder of tests. What a person should know goes in `notes`.
pub fn read(tree: &Tree, cache: &Cache, notes: &mut Vec<String>) -> Result<Package> {
    let files = Files::new(tree.clone(), cache, notes);
    let mut package =
        if icpc::is_package(tree) { icpc::read(files)? } else { folder::read_problem(files)? };
    statements::check(&mut package.spec, cache, notes)?;
    encodings::note_problem(&mut package.spec, &package.drafts, cache, notes)?;
    bundled::attach_builds(&mut package.spec, cache)?;
    Ok(package)
}

/// A settings file or the like, as text.
fn read_text(cache: &Cache, path: &str, blob: Blob) -> Result<String> {
    if blob.size > MIB {
        refuse!(TooLarge: "{path} is over the limit of 1 MiB for a settings file");
    }
    Ok(encoding::decode(&cache.head(blob, MIB)?).text)
}

/// The files under `folder`, by their paths within it.
fn under<'a>(tree: &'a Tree, folder: &str) -> impl Iterator<Item = (&'a str, FileRef)> + use<'a> {
    let prefix = files::join(folder, "");
    let files = tree.range(prefix.clone()..);
    files.map_while(move |(path, file)| Some((path.strip_prefix(&prefix)?, *file)))
}
