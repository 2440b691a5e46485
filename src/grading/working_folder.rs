//! Fills the folder that each kind of program runs in, as the 2025-09 package format lays down.
//!
//! | Program | Finds there |
//! |---|---|
//! | A solution | Its own files, the problem's included files, and the test's files |
//! | An input validator | Its own files, and the test's files |
//! | A checker | The solution's own files, and the included files |

use std::fs::File;

use anyhow::Result;

use super::cache::files_in;
use super::{Built, Cache};
use crate::model::{SCRIPT, Spec, Tree, refuse};
use crate::sandbox::Cell;

/// A test's file replaces one of the solution's that has the same name.
pub(super) fn for_solution(
    cell: &mut Cell,
    cache: &Cache,
    solution: &Built,
    test_files: &Tree,
) -> Result<()> {
    cell.reset()?;
    for (path, file) in solution.files.iter().chain(test_files) {
        cell.put(path, &mut cache.open(file.blob)?, false)?;
    }
    Ok(())
}

pub(super) fn for_validator(
    cell: &mut Cell,
    cache: &Cache,
    validator: &Built,
    test_files: &Tree,
) -> Result<()> {
    if let Some(path) = test_files.keys().find(|&path| validator.files.contains_key(path)) {
        refuse!("the test and {} both have a file {path}; rename one of them", validator.name);
    }
    cell.reset()?;
    // Every file may be executed, since a zip often loses that permission.
    if validator.is_script {
        // These include whatever its `build` script made.
        for (path, _) in files_in(&validator.place)? {
            let mut file = File::open(validator.place.join(&path))?;
            cell.put(&path.to_string_lossy(), &mut file, true)?;
        }
    }
    let own_files = validator.files.iter().filter(|_| !validator.is_script);
    for (path, file) in own_files.chain(test_files) {
        cell.put(path, &mut cache.open(file.blob)?, true)?;
    }
    Ok(())
}

/// Adds to a folder that holds only the checker's folder for feedback.
///
/// A student chooses the name of their file. A checker's script might run a `json.py` that it finds
/// here in place of the real module, so it gets each submitted file under a name with a prefix.
pub(super) fn for_checker(
    cell: &mut Cell,
    cache: &Cache,
    solution: &Built,
    spec: &Spec,
    feedback_folder: &str,
) -> Result<()> {
    let has_script = spec.checkers.iter().any(|checker| checker.program.language == SCRIPT);
    for (path, file) in &solution.files {
        let is_included = spec.includes.values().any(|files| files.get(path) == Some(file));
        let is_reserved = path.split('/').next() == Some(feedback_folder);
        let prefix = if is_reserved || has_script && !is_included { "submitted-" } else { "" };
        let name = format!("{prefix}{path}");
        cell.put(&name, &mut cache.open(file.blob)?, false)?;
    }
    Ok(())
}
