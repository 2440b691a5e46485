//! Turns a program into something that can be run.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;

use super::cache::Seal;
use super::languages::{Layout, Toolchain};
use super::{Grader, executable};
use crate::model::limits::MIB;
use crate::model::{BINARY, Blob, Language, Limits, Program, SCRIPT};
use crate::sandbox::{self, Command};

/// A program that is ready in the cache. It stays there for as long as the caller holds a lease.
#[derive(Clone, Debug)]
pub struct Built {
    pub name: String,
    /// Its executable, or the folder of its build.
    pub(super) place: PathBuf,
    /// On its executable, if that is a file of the cache.
    pub(super) seal: Seal,
    /// These two may still hold the placeholders that depend on the limits.
    pub(super) argv: Vec<String>,
    pub(super) env: BTreeMap<String, String>,
    pub(super) toolchain_files: Vec<PathBuf>,
    pub(super) language: Arc<Language>,
    /// The legacy encoding that its sources were converted from, if any were.
    pub(super) converted_from: Option<&'static Encoding>,
}

impl Built {
    /// A program that is started as `argv`, and needs only `place` and the system.
    pub(super) fn plain(program: &Program, place: PathBuf, argv: Vec<String>) -> Self {
        let (seal, env, toolchain_files, language, converted_from) = Default::default();
        Self {
            name: program.name.clone(),
            place,
            seal,
            argv,
            env,
            toolchain_files,
            language,
            converted_from,
        }
    }

    /// The limits that it gets as a solution to a problem that has `limits`.
    pub fn scale(&self, limits: Limits) -> Limits {
        self.language.scale(limits)
    }

    /// Whether it is told the memory limit, and so may behave differently under another.
    pub(super) fn sizes_its_heap(&self) -> bool {
        self.language.runs_with("heap_mib") || self.language.runs_with("stack_kib")
    }

    pub(super) fn command(&self, args: &[String], limits: sandbox::Limits) -> Command {
        let memory = limits.memory / MIB;
        // A collector's own tables grow with the heap.
        let reserved = u64::from(self.language.runtime_mib) + memory / 32;
        let heap_mib = memory.saturating_sub(reserved).max(memory / 4).max(4).to_string();
        // A runtime must notice the end of its stack before the kernel does. Java takes up to 1 GiB.
        let stack_kib = (memory.min(1024) * 1024 / 4 * 3).to_string();
        let fill = |word: &String| {
            word.replace("{heap_mib}", &heap_mib).replace("{stack_kib}", &stack_kib)
        };
        Command {
            argv: self.argv.iter().map(fill).chain(args.iter().cloned()).collect(),
            env: self.env.iter().map(|(name, value)| (name.clone(), fill(value))).collect(),
            visible: self.toolchain_files.iter().chain([&self.place]).cloned().collect(),
            limits,
        }
    }

    /// What it wrote to standard error, with its files named as its author would name them.
    pub(super) fn without_place(&self, said: &[u8]) -> Vec<u8> {
        let place = format!("{}/", self.place.display());
        let (mut kept, mut from) = (Vec::new(), 0);
        for at in memchr::memmem::find_iter(said, &place) {
            kept.extend(&said[from..at]);
            from = at + place.len();
        }
        [&kept, &said[from..]].concat()
    }
}

impl Grader {
    /// Builds `program`, unless the cache has its build. One that is at fault gives a
    /// [`CompileError`](super::CompileError), and a missing toolchain a plain refusal.
    pub fn build(&mut self, program: &Program) -> Result<Built> {
        self.build_as(program, false)
    }

    /// With `fresh`, any build in the cache is passed over.
    pub(super) fn build_as(&mut self, program: &Program, fresh: bool) -> Result<Built> {
        if let Some(prebuilt) = program.prebuilt
            && executable::check(self.cache.open(prebuilt)?).is_ok()
        {
            return self.ready_made(program, prebuilt);
        }
        match program.language.as_str() {
            "" => {
                let mut program = program.clone();
                self.languages.identify(&mut program, &self.cache)?;
                self.build_as(&program, fresh)
            }
            BINARY => {
                let file = program.files.values().max_by_key(|file| file.executable);
                let blob = file.context("a binary with no file")?.blob;
                executable::check(self.cache.open(blob)?).context(program.name.clone())?;
                self.ready_made(program, blob)
            }
            SCRIPT => self.build_by_script(program, fresh),
            code => {
                let toolchain = self.languages.toolchain(code).context(program.name.clone())?;
                let layout = Layout::of(program, &toolchain.language, &self.cache)?;
                let folder = self.compile(program, &layout, &toolchain, fresh)?;
                Ok(from_source(program, &layout, &toolchain, folder))
            }
        }
    }

    /// Fails if a build was deleted or damaged while in use, which is no fault of the program's.
    pub(super) fn confirm(&self, built: &Built) -> Result<()> {
        let is_intact = built.seal.is_unbroken()
            && (built.place.is_file() || self.cache.is_intact(&built.place));
        ensure!(is_intact, "the build of {} changed while it ran", built.name);
        Ok(())
    }

    fn ready_made(&self, program: &Program, executable: Blob) -> Result<Built> {
        let path = self.cache.path(executable)?;
        let argv = vec![path.to_string_lossy().into_owned()];
        Ok(Built { seal: self.cache.seal(&[executable])?, ..Built::plain(program, path, argv) })
    }
}

fn from_source(program: &Program, layout: &Layout, tools: &Toolchain, place: PathBuf) -> Built {
    let language = tools.language.clone();
    let fill = |word: &String| {
        (tools.fill(word).replace("{build}", &place.to_string_lossy()))
            .replace("{class}", &layout.class)
            .replace("{entry}", &layout.entry)
    };
    // A native executable has no more use for its compiler.
    let is_native = language.executable.is_some()
        && language.run.first().is_some_and(|first| first.starts_with("{build}"));
    Built {
        name: program.name.clone(),
        argv: language.run.iter().map(fill).collect(),
        env: language.run_env.iter().map(|(name, value)| (name.clone(), fill(value))).collect(),
        toolchain_files: if is_native { Vec::new() } else { tools.visible.clone() },
        place,
        seal: Seal::default(),
        language,
        converted_from: layout.converted_from,
    }
}
