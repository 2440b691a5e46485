//! Keeping the runner small.
//!
//! The kernel starts a program's peak memory at the peak of the process that it replaces, which for
//! a run is the runner. So the runner's size is the least that a run can be seen to use.

use std::fs::File;
use std::io::{self, Write};

use crate::sandbox::sys::Image;

pub struct Footprint {
    image: Image,
    clear_refs: File,
}

impl Footprint {
    pub fn new() -> io::Result<Self> {
        let image = Image::find()?;
        // The runner's code is strewn over a large binary, and its neighbours would count too.
        image.split(rustix::param::page_size());
        Ok(Self { image, clear_refs: File::options().write(true).open("/proc/self/clear_refs")? })
    }

    /// Drops what unusual work has brought into memory, and forgets the peak that it made.
    pub fn shrink(&self) -> io::Result<()> {
        self.image.shed();
        (&self.clear_refs).write_all(b"5")
    }
}
