//! A temporary file that any thread can append to and read from. It has no name, so only this process can open it,
//! and the system removes it however the process ends.

use std::fs::File;
use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, Weak};

use crate::progress::lock;
use crate::scratch::{no_temporary_place, read_file_at, temporary_file, write_file_at};

pub(crate) struct SpillFile {
    file: File,
    length: AtomicU64,
}

/// One file for many users, of which there may be more than a process can have files. Its room on disk is freed when
/// the last of them lets go of it.
#[derive(Default)]
pub(crate) struct SharedSpillFile(Mutex<Weak<SpillFile>>);

impl SharedSpillFile {
    pub fn get(&self) -> io::Result<Arc<SpillFile>> {
        let mut shared = lock(&self.0);
        if let Some(file) = shared.upgrade() {
            return Ok(file);
        }
        let file = Arc::new(SpillFile::new()?);
        *shared = Arc::downgrade(&file);
        Ok(file)
    }
}

impl SpillFile {
    pub fn new() -> io::Result<Self> {
        Ok(Self { file: temporary_file()?, length: 0.into() })
    }

    /// Returns where the bytes start.
    pub fn append(&self, bytes: &[u8]) -> io::Result<u64> {
        let start = self.reserve(bytes.len() as u64);
        self.write(bytes, start)?;
        Ok(start)
    }

    /// Sets room aside, to be written later. Returns where it starts.
    pub fn reserve(&self, bytes: u64) -> u64 {
        self.length.fetch_add(bytes, Ordering::Relaxed)
    }

    pub fn write(&self, bytes: &[u8], start: u64) -> io::Result<()> {
        let mut written = 0;
        while written < bytes.len() {
            match write_file_at(&self.file, &bytes[written..], start + written as u64).map_err(no_temporary_place)? {
                0 => return Err(no_temporary_place(io::ErrorKind::StorageFull.into())),
                count => written += count,
            }
        }
        Ok(())
    }

    pub fn read(&self, mut buffer: &mut [u8], mut position: u64) -> io::Result<()> {
        while !buffer.is_empty() {
            let count = read_file_at(&self.file, buffer, position)?;
            if count == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            buffer = &mut buffer[count..];
            position += count as u64;
        }
        Ok(())
    }
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_named_with_the_way_out() {
        let full = SpillFile { file: File::create("/dev/full").unwrap(), length: 0.into() };
        let message = full.append(b"values").unwrap_err().to_string();
        assert!(message.contains("no storage space") && message.contains("TMPDIR"), "{message}");
    }
}
