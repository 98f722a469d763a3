//! Bytes that can be read many times, from any position and any thread.
//!
//! A [`Blob`] is all that a format knows of a store. It stays with the version of the object that was opened: a read
//! that can no longer give that version's bytes is an error.

use std::fmt;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use crate::error::Result;
use crate::scratch::{Scratch, ScratchWriter};

const COPY_BUFFER_BYTES: usize = 256 << 10;
const HEAD_BYTES: u64 = 4 << 10;
/// What the Parquet decoder reads first.
const TAIL_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub(in crate::source) struct Blob {
    access: Access,
    length: u64,
    /// Where the store tells it.
    pub modified: Option<SystemTime>,
}

#[derive(Clone)]
enum Access {
    /// One handle, shared by every reader.
    Open(Arc<dyn ReadAt>),
    /// A handle for each reader, and none in between.
    OnDemand(Arc<dyn Reopen>),
    /// A private copy of what can be read only once: a pipe, a query, a git object.
    Copy(Arc<Scratch>),
}

/// An open object of a store, which gives its bytes by range.
pub(super) trait ReadAt: Send + Sync {
    /// Like [`Read::read`], from `position`. Several threads may call it at once.
    fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize>;

    /// See [`Blob::expect`].
    fn expect(&self, _ranges: &[Range<u64>]) {}
}

impl ReadAt for Scratch {
    fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        Scratch::read_at(self, buffer, position)
    }
}

/// An object that is closed while nobody reads it, because there may be more of its kind than a process can hold open.
pub(super) trait Reopen: Send + Sync {
    /// Fails unless it finds the very object that was first opened.
    fn reopen(&self) -> io::Result<Arc<dyn ReadAt>>;
}

impl Blob {
    pub(super) fn new(handle: impl ReadAt + 'static, length: u64) -> Self {
        Self::shared(Arc::new(handle), length)
    }

    pub(super) fn shared(handle: Arc<dyn ReadAt>, length: u64) -> Self {
        Self { access: Access::Open(handle), length, modified: None }
    }

    pub(super) fn modified_at(self, modified: Option<SystemTime>) -> Self {
        Self { modified, ..self }
    }

    pub(super) fn on_demand(object: impl Reopen + 'static, length: u64) -> Self {
        Self { access: Access::OnDemand(Arc::new(object)), length, modified: None }
    }

    pub(super) fn copy_of(mut stream: impl Read) -> Result<Self> {
        let mut copy = ScratchWriter::default();
        let mut buffered = BufWriter::with_capacity(COPY_BUFFER_BYTES, &mut copy);
        io::copy(&mut stream, &mut buffered)?;
        buffered.flush()?;
        drop(buffered);
        Ok(Self::from(copy.finish()?))
    }

    pub fn len(&self) -> u64 {
        self.length
    }

    /// Whether the bytes came as a stream.
    pub fn is_copy(&self) -> bool {
        matches!(self.access, Access::Copy(_))
    }

    /// Says that these ranges will be read. A remote store starts to fetch them, several at once.
    pub fn expect(&self, ranges: &[Range<u64>]) {
        if let Access::Open(handle) = &self.access {
            handle.expect(ranges);
        }
    }

    pub fn expect_whole(&self) {
        self.expect(std::slice::from_ref(&(0..self.length)));
    }

    /// For the bytes that tell a file's format, and its footer.
    pub fn expect_ends(&self) {
        self.expect(&[0..HEAD_BYTES, self.length.saturating_sub(TAIL_BYTES)..self.length]);
    }

    /// A reader at the first byte. Its position is its own.
    pub fn reader(&self) -> io::Result<BlobReader> {
        let handle: Arc<dyn ReadAt> = match &self.access {
            Access::Open(handle) => handle.clone(),
            Access::OnDemand(object) => object.reopen()?,
            Access::Copy(scratch) => scratch.clone(),
        };
        Ok(BlobReader { handle, position: 0, length: self.length })
    }

    /// Up to `length` bytes from `start`: fewer where the blob ends sooner.
    pub fn slice(&self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        self.joined(std::slice::from_ref(&(start..start.saturating_add(length))))
    }

    /// The bytes of these ranges, one after another. Each is cut where the blob ends.
    pub fn joined(&self, ranges: &[Range<u64>]) -> io::Result<Vec<u8>> {
        let length_of = |range: &Range<u64>| range.end.min(self.length).saturating_sub(range.start) as usize;
        let mut bytes = vec![0; ranges.iter().map(length_of).sum()];
        self.expect(ranges);
        let mut reader = self.reader()?;
        let mut rest = &mut bytes[..];
        for range in ranges {
            let (piece, later) = rest.split_at_mut(length_of(range));
            reader.position = range.start;
            reader.read_exact(piece)?;
            rest = later;
        }
        Ok(bytes)
    }
}

impl From<Scratch> for Blob {
    fn from(scratch: Scratch) -> Self {
        Self { length: scratch.len(), access: Access::Copy(Arc::new(scratch)), modified: None }
    }
}

impl fmt::Debug for Blob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blob").field("length", &self.length).finish_non_exhaustive()
    }
}

pub(in crate::source) struct BlobReader {
    handle: Arc<dyn ReadAt>,
    position: u64,
    length: u64,
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.length.saturating_sub(self.position);
        let wanted = available.min(buffer.len() as u64) as usize;
        let count = self.handle.read_at(&mut buffer[..wanted], self.position)?;
        if count == 0 && wanted > 0 {
            return Err(io::Error::other("the file shrank while it was being read"));
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.length.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        let Some(position) = position else {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "an offset lies outside the file"));
        };
        self.position = position;
        Ok(position)
    }
}
