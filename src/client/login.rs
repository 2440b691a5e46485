//! The saved login: one judge's address, and the user's token for it.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::config::folders;
use crate::model::{Context, Error, Result, encoding, refuse};

#[derive(Serialize, Deserialize)]
pub struct Login {
    pub server: String,
    pub token: String,
}

impl Login {
    pub fn saved() -> Result<Option<Self>> {
        let Some(path) = file() else { return Ok(None) };
        let Ok(bytes) = fs::read(&path) else { return Ok(None) };
        match toml::from_str(&encoding::decode(&bytes).text) {
            Ok(login) => Ok(Some(login)),
            // The parser's own message would quote the token.
            Err(_) => refuse!(Invalid(SignIn): "{} is damaged; sign in again", path.display()),
        }
    }

    /// Replaces the saved login in one step, and returns its path. On Unix only its owner can read
    /// the file. On Windows it inherits the access rules of the user's profile.
    pub fn save(&self) -> Result<PathBuf> {
        let Some(path) = file() else {
            refuse!(Invalid(SignIn): "HOME is not set, so there is nowhere to save a token")
        };
        let folder = path.with_file_name("");
        let write = || {
            fs::create_dir_all(&folder)?;
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(toml::to_string(self)?.as_bytes())?;
            Ok::<_, Error>(file.persist(&path)?)
        };
        write().with_context(|| format!("saving {}", path.display()))?;
        Ok(path)
    }
}

fn file() -> Option<PathBuf> {
    Some(folders::user_config()?.join("login.toml"))
}
