//! Temporary bytes: in memory while they are few, else in a file that has no name, which the
//! system removes however the process ends.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};

const MOST_IN_MEMORY: usize = 4 << 20;
const WRITE_BUFFER_BYTES: usize = 256 << 10;

/// What a [`ScratchWriter`] wrote. Any thread can read it, from any position.
#[derive(Debug)]
pub(crate) enum Scratch {
    Memory(Vec<u8>),
    Disk { file: File, length: u64 },
}

impl Scratch {
    pub fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::Disk { length, .. } => *length,
        }
    }

    pub fn read_at(&self, buffer: &mut [u8], position: u64) -> io::Result<usize> {
        match self {
            Self::Memory(bytes) => bytes.get(position as usize..).unwrap_or_default().read(buffer),
            Self::Disk { file, .. } => read_file_at(file, buffer, position),
        }
    }

    pub fn reader_from(&self, position: u64) -> impl Read + Send {
        ScratchReader { scratch: self, position }
    }
}

struct ScratchReader<'a> {
    scratch: &'a Scratch,
    position: u64,
}

impl Read for ScratchReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.scratch.read_at(buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

/// Does not depend on the file's cursor, so threads can share one handle.
pub(crate) fn read_file_at(file: &File, buffer: &mut [u8], position: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, position);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, position);
}

pub(crate) fn write_file_at(file: &File, bytes: &[u8], position: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::write_at(file, bytes, position);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_write(file, bytes, position);
}

/// A bare container has no `/tmp`. A folder that the user named is never replaced.
pub(crate) fn fall_back_on_working_folder() {
    if std::env::var_os("TMPDIR").is_some() || std::env::temp_dir().is_dir() {
        return;
    }
    if let Ok(folder) = std::env::current_dir() {
        // It fails only if a folder was chosen already.
        let _ = tempfile::env::override_temp_dir(&folder);
    }
}

pub(crate) fn temporary_file() -> io::Result<File> {
    tempfile::tempfile().map_err(no_temporary_place)
}

pub(crate) fn no_temporary_place(error: io::Error) -> io::Error {
    let folder = tempfile::env::temp_dir();
    io::Error::other(format!(
        "cannot write temporary files in {} ({}); TMPDIR (TMP on Windows) names another folder",
        folder.display(),
        error.kind()
    ))
}

/// Writes to memory, and moves to a temporary file once that would be too much.
#[derive(Default)]
pub(crate) struct ScratchWriter {
    memory: Vec<u8>,
    disk: Option<BufWriter<File>>,
    length: u64,
}

impl ScratchWriter {
    pub fn len(&self) -> u64 {
        self.length
    }

    pub fn finish(self) -> io::Result<Scratch> {
        Ok(match self.disk {
            Some(disk) => Scratch::Disk {
                file: disk.into_inner().map_err(|error| no_temporary_place(error.into_error()))?,
                length: self.length,
            },
            None => Scratch::Memory(self.memory),
        })
    }
}

impl Write for ScratchWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.disk.is_none() && self.memory.len() + bytes.len() > MOST_IN_MEMORY {
            let mut disk = BufWriter::with_capacity(WRITE_BUFFER_BYTES, temporary_file()?);
            disk.write_all(&self.memory).map_err(no_temporary_place)?;
            self.memory = Vec::new();
            self.disk = Some(disk);
        }
        match &mut self.disk {
            Some(disk) => disk.write_all(bytes).map_err(no_temporary_place)?,
            None => self.memory.extend_from_slice(bytes),
        }
        self.length += bytes.len() as u64;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        match &mut self.disk {
            Some(disk) => disk.flush().map_err(no_temporary_place),
            None => Ok(()),
        }
    }
}
