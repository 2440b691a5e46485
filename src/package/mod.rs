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
mod loose;
pub mod new_tests;
mod pairing;
mod several;
mod statements;
mod tidy;

use anyhow::Result;
pub use archive::unpack;
pub use export::export;
pub use statements::FOLDERS as STATEMENT_FOLDERS;

use self::files::Files;
use crate::grading::Cache;
use crate::model::limits::MIB;
use crate::model::{Blob, Draft, FileRef, Spec, Tree, encoding, refuse};

/// A problem as it was found, before any of its programs has run.
pub struct Package {
    /// All but the tests.
    pub spec: Spec,
    pub drafts: Vec<Draft>,
    /// Present when no time limit is stated, and it has to be found by running the examples.
    pub inference: Option<Inference>,
    /// Whether the package named the reference. If not, it is only an accepted solution, kept for
    /// tests that are added later.
    pub names_reference: bool,
}

/// A time limit is the slowest example's time by `multiplier`, rounded up to `resolution` seconds.
#[derive(Clone, Copy)]
pub struct Inference {
    pub multiplier: f64,
    pub resolution: f64,
}

/// Reads a package, or else a plain folder of tests. What a person should know goes in `notes`.
pub fn read(tree: &Tree, cache: &Cache, notes: &mut Vec<String>) -> Result<Package> {
    let files = Files::new(tree.clone(), cache, notes);
    let mut package =
        if icpc::is_package(tree) { icpc::read(files)? } else { loose::read_problem(files)? };
    if package.spec.name.is_empty() {
        package.spec.name = statements::title(&package.spec.statements, cache)?;
    }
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
