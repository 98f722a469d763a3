//! Cuts a text stream into pieces of whole records, which threads then parse apart.

use std::io::Read;

use super::stream::{Stream, damage};
use crate::error::Result;
use crate::source::limits;

/// With its spans and its values, a chunk of this size stays in a core's own cache.
pub(in crate::source) const USUAL_BYTES: usize = 512 << 10;
/// Never cut this close to what has been read, so that the rows that end a file arrive together.
const HELD_BACK: usize = 4 << 10;

pub(in crate::source) struct Chunk {
    pub bytes: Vec<u8>,
    pub first_line: u64,
    pub is_last: bool,
    /// The share of the source that is read with this chunk.
    pub done: f64,
}

impl Chunk {
    pub fn line_at(&self, offset: usize) -> u64 {
        self.first_line + count_lines(&self.bytes[..offset.min(self.bytes.len())])
    }
}

/// Counts line feeds, or, in text that has none, carriage returns.
pub(in crate::source) fn count_lines(bytes: &[u8]) -> u64 {
    match memchr::memchr_iter(b'\n', bytes).count() {
        0 => memchr::memchr_iter(b'\r', bytes).count() as u64,
        lines => lines as u64,
    }
}

pub(in crate::source) struct Chunks<F> {
    /// `None` once the last chunk, or an error, has been given.
    stream: Option<Stream>,
    /// Finds the end of the last whole record in bytes that start with a record.
    cut: F,
    size: usize,
    /// What was read past the last cut.
    carried: Vec<u8>,
    line: u64,
}

impl<F: Fn(&[u8]) -> Option<usize>> Chunks<F> {
    pub fn new(stream: Stream, first_line: u64, size: usize, cut: F) -> Self {
        Self { stream: Some(stream), cut, size, carried: Vec::new(), line: first_line }
    }

    fn read(&mut self, mut stream: Stream) -> Result<Chunk> {
        let first_line = self.line;
        let mut wanted = self.carried.len().max(HELD_BACK) + self.size;
        let mut bytes = Vec::with_capacity(wanted);
        bytes.append(&mut self.carried);
        loop {
            let missing = wanted - bytes.len();
            bytes.reserve_exact(missing);
            let outcome = stream.by_ref().take(missing as u64).read_to_end(&mut bytes);
            let count = outcome.map_err(|error| damage(error).on_line(first_line + count_lines(&bytes)))?;
            if count < missing {
                return Ok(Chunk { bytes, first_line, is_last: true, done: 1.0 });
            }
            let searched = wanted - HELD_BACK;
            if let Some(end) = (self.cut)(&bytes[..searched]) {
                self.carried.extend_from_slice(&bytes[end..]);
                bytes.truncate(end);
                self.line += count_lines(&bytes);
                let done = stream.share_read();
                self.stream = Some(stream);
                return Ok(Chunk { bytes, first_line, is_last: false, done });
            }
            // One record fills all that was read.
            limits::check_record(searched).map_err(|error| error.on_line(first_line))?;
            wanted = (wanted * 2).min(limits::RECORD_BYTES + 2 * HELD_BACK).max(wanted + 1);
        }
    }
}

impl<F: Fn(&[u8]) -> Option<usize>> Iterator for Chunks<F> {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        let stream = self.stream.take()?;
        Some(self.read(stream))
    }
}
