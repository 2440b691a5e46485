//! Holds what a program printed, at almost no cost when it is right.
//!
//! Output is checked against the answer's bytes as it arrives. What agrees need not be kept, since
//! the answer already has it. Only what follows the first differing byte is stored.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};

use tempfile::SpooledTempFile;

const BUFFER: u64 = 128 << 10;

pub struct Capture {
    answer: Option<BufReader<File>>,
    /// How many bytes at the start equal the answer's.
    agreed: u64,
    rest: SpooledTempFile,
    rest_len: u64,
}

impl Capture {
    pub fn new(answer: Option<(File, u64)>, spool: SpooledTempFile) -> Self {
        let buffered =
            |(file, size): (File, u64)| BufReader::with_capacity(size.min(BUFFER) as usize, file);
        Self { answer: answer.map(buffered), agreed: 0, rest: spool, rest_len: 0 }
    }

    pub fn len(&self) -> u64 {
        self.agreed + self.rest_len
    }

    /// Whether the output is the first `size` bytes of the answer, and nothing else.
    pub fn is_exactly(&self, size: u64) -> bool {
        self.agreed == size && self.rest_len == 0
    }

    /// The whole output from its start. Nothing may be written after this.
    pub fn replay(&mut self) -> io::Result<impl BufRead> {
        self.rest.rewind()?;
        let start: Box<dyn Read> = match &mut self.answer {
            Some(answer) => {
                answer.rewind()?;
                Box::new(answer.take(self.agreed))
            }
            None => Box::new(io::empty()),
        };
        let capacity = (self.agreed + self.rest_len).clamp(1, BUFFER) as usize;
        Ok(BufReader::with_capacity(capacity, start.chain(&mut self.rest)))
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.rest_len == 0
            && let Some(answer) = &mut self.answer
        {
            let expected = answer.fill_buf()?;
            let length = expected.len().min(bytes.len());
            if length > 0 && expected[..length] == bytes[..length] {
                answer.consume(length);
                self.agreed += length as u64;
                return Ok(length);
            }
        }
        let written = self.rest.write(bytes)?;
        self.rest_len += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
