//! Bytes that can be read many times, from any position and any thread.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::Result;
use crate::scratch::{Scratch, ScratchWriter, read_file_at};

#[derive(Debug, Clone)]
pub(in crate::source) enum Blob {
    /// Opened anew for each read, so that a folder of many parts holds no handles.
    File { path: PathBuf, length: u64 },
    /// A private copy of what can be read only once: a pipe, a query, a git object.
    Copy(Arc<Scratch>),
}

impl Blob {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() {
            Ok(Self::File { path: path.to_owned(), length: metadata.len() })
        } else {
            Self::copy_of(file)
        }
    }

    pub fn copy_of(mut stream: impl Read) -> Result<Self> {
        let mut copy = BufWriter::with_capacity(1 << 18, ScratchWriter::default());
        io::copy(&mut stream, &mut copy)?;
        copy.flush()?;
        Ok(Self::from(copy.into_parts().0.finish()?))
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::File { length, .. } => *length,
            Self::Copy(scratch) => scratch.len(),
        }
    }

    pub fn reader(&self) -> io::Result<BlobReader> {
        let handle = match self {
            Self::File { path, .. } => Handle::File(File::open(path)?),
            Self::Copy(scratch) => Handle::Copy(scratch.clone()),
        };
        Ok(BlobReader { handle, position: 0, length: self.len() })
    }

    /// Up to `length` bytes from `start`: fewer where the blob ends sooner.
    pub fn slice(&self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length.min(self.len().saturating_sub(start)) as usize];
        let mut reader = self.reader()?;
        reader.position = start;
        reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

impl From<Scratch> for Blob {
    fn from(scratch: Scratch) -> Self {
        Self::Copy(Arc::new(scratch))
    }
}

enum Handle {
    File(File),
    Copy(Arc<Scratch>),
}

pub(in crate::source) struct BlobReader {
    handle: Handle,
    position: u64,
    length: u64,
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // A file that grows is read as it was when opened, so that every pass sees the same rows.
        let wanted = (buffer.len() as u64).min(self.length.saturating_sub(self.position)) as usize;
        let count = match &self.handle {
            Handle::File(file) => read_file_at(file, &mut buffer[..wanted], self.position)?,
            Handle::Copy(scratch) => scratch.read_at(&mut buffer[..wanted], self.position)?,
        };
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
        self.position =
            position.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidInput, "an offset lies outside the file"))?;
        Ok(self.position)
    }
}
