//! Turns a program into something that can be run.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Grader;
use crate::model::{BINARY, Program, refuse};
use crate::sandbox::{self, Command};

/// A program that is ready in the cache. It stays there for as long as the caller holds a lease.
#[derive(Clone, Debug)]
pub struct Built {
    pub name: String,
    executable: PathBuf,
}

impl Built {
    pub(super) fn command(&self, args: &[String], limits: sandbox::Limits) -> Command {
        let argv = [&[self.executable.to_string_lossy().into_owned()], args].concat();
        Command { argv, env: Vec::new(), visible: vec![self.executable.clone()], limits }
    }
}

impl Grader {
    pub fn build(&mut self, program: &Program) -> Result<Built> {
        let executable = match program.prebuilt {
            Some(prebuilt) => prebuilt,
            None if program.language == BINARY => {
                program.blobs().next().context("a binary with no file")?
            }
            None => refuse!("{} is source code: give its Linux executable instead", program.name),
        };
        Ok(Built { name: program.name.clone(), executable: self.cache.path(executable)? })
    }
}
