//! A working folder, and the running of one command at a time in it.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;

use super::error::{Error, Step};
use super::link::Link;
use super::run::run;
use super::streams::CHUNK;
use super::{Command, Host, Kind, Left, Outcome};

/// Its runner starts at the first use. After an [`Error`], start again from [`Cell::reset`].
pub struct Cell {
    host: Arc<Host>,
    kind: Kind,
    slot: usize,
    link: Option<Link>,
    buffer: Vec<u8>,
}

impl Cell {
    /// Cells with the same `slot` share a processor. Others do only if there are too few.
    pub fn new(host: Arc<Host>, kind: Kind, slot: usize) -> Self {
        Self { host, kind, slot, link: None, buffer: vec![0; CHUNK] }
    }

    /// Empties the working folder. Otherwise files stay from one run to the next.
    pub fn reset(&mut self) -> Result<(), Error> {
        self.link.take_if(|link| link.has_hung_up());
        self.link()?.folder.clear().step("empty the working folder")
    }

    /// Writes a file at a relative path, making its parents.
    pub fn put(&mut self, name: &str, from: &mut dyn Read, executable: bool) -> Result<(), Error> {
        let written = self.link()?.folder.put(Path::new(name), from, executable);
        written.step(format_args!("put {name:?} in the working folder"))
    }

    pub fn make_dir(&mut self, name: &str) -> Result<(), Error> {
        let made = self.link()?.folder.make_dir(Path::new(name));
        made.map(drop).step(format_args!("make {name:?} in the working folder"))
    }

    pub fn remove(&mut self, name: &str) -> Result<(), Error> {
        let removed = self.link()?.folder.remove_file(Path::new(name));
        removed.step(format_args!("remove {name:?} from the working folder"))
    }

    /// Runs a command to its end. `stdin` must be a file that nobody has permission to write.
    pub fn run(
        &mut self,
        command: &Command,
        stdin: Option<&File>,
        stdout: &mut dyn Write,
    ) -> Result<Outcome, Error> {
        let mut buffer = std::mem::take(&mut self.buffer);
        let result = self.link().and_then(|link| run(link, command, stdin, stdout, &mut buffer));
        self.buffer = buffer;
        self.settle();
        result
    }

    /// Opens what a run left, without following links or blocking.
    pub fn open(&mut self, name: &str) -> Result<Left, Error> {
        let left = self.link()?.folder.open(Path::new(name));
        left.step(format_args!("open {name:?} in the working folder"))
    }

    /// Copies the folder's regular files and folders, readable by all and executable if they were.
    pub fn copy_out(&mut self, to: &Path) -> Result<(), Error> {
        self.link()?.folder.copy_out(to)
    }

    pub(super) fn link(&mut self) -> Result<&mut Link, Error> {
        self.settle();
        let link = match self.link.take() {
            Some(link) => link,
            None => Link::start(self.host.plan(), self.kind, self.slot)?,
        };
        Ok(self.link.insert(link))
    }

    /// Gets rid of a runner that cannot be used again, and with it of any run that is going on.
    pub(super) fn settle(&mut self) {
        self.link.take_if(|link| link.is_spoilt());
    }
}
