//! Stored bytes as a stream, unpacked where they are gzip, zstd, bzip2 or xz. No encoding is applied.
//!
//! A stream knows how much of the stored file it has used, which is what progress is measured by.

use std::io::{self, BufReader, Read};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Error, Result};
use crate::source::store::blob::Blob;

/// The widest window that zstd can write (`--long=31`). Its decoder accepts less unless told.
const ZSTD_WINDOW_LOG: u32 = 31;
/// A header may ask for 4 GiB. `xz -9` needs 65 MiB.
const XZ_MEMORY_KIB: u32 = 2 << 20;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source) enum Compression {
    None,
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

impl Compression {
    /// Told from the first bytes, whatever the file is called.
    pub fn of(blob: &Blob) -> Result<Self> {
        Ok(match blob.slice(0, 7)?[..] {
            [0x1f, 0x8b, ..] => Self::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x28, 0xb5, 0x2f] => Self::Zstd,
            // A skippable frame, with which parallel compressors begin.
            [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Self::Zstd,
            // Text may start with these letters, so the mark of the first block, or of the end, must follow.
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y'] | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, 0x45] => {
                Self::Bzip2
            }
            [0xfd, b'7', b'z', b'X', b'Z', ..] => Self::Xz,
            _ => Self::None,
        })
    }
}

pub(in crate::source) struct Stream {
    bytes: Box<dyn Read + Send>,
    stored_bytes_read: Arc<AtomicU64>,
    stored_length: u64,
}

impl Stream {
    pub fn unpack(blob: &Blob, compression: Compression) -> Result<Self> {
        let stored_bytes_read = Arc::new(AtomicU64::new(0));
        let stored = CountingReader { inner: blob.reader()?, count: stored_bytes_read.clone() };
        let bytes: Box<dyn Read + Send> = match compression {
            Compression::None => Box::new(stored),
            Compression::Gzip => Box::new(flate2::read::MultiGzDecoder::new(stored)),
            Compression::Zstd => {
                let mut decoder = zstd::Decoder::new(stored)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
            Compression::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(stored)),
            Compression::Xz => {
                Box::new(lzma_rust2::XzReader::new_mem_limit(BufReader::new(stored), true, XZ_MEMORY_KIB))
            }
        };
        Ok(Self { bytes, stored_bytes_read, stored_length: blob.len() })
    }

    pub fn share_read(&self) -> f64 {
        self.stored_bytes_read.load(Ordering::Relaxed) as f64 / self.stored_length.max(1) as f64
    }

    /// Passes over the next `count` bytes.
    pub fn skip(mut self, count: u64) -> Result<Self> {
        io::copy(&mut self.bytes.by_ref().take(count), &mut io::sink()).map_err(damage)?;
        Ok(self)
    }

    /// Ends the stream after `length` more bytes.
    pub fn limit(self, length: u64) -> Self {
        self.through(|bytes| bytes.take(length))
    }

    /// Sends the bytes through another reader.
    pub fn through<R: Read + Send + 'static>(self, wrap: impl FnOnce(Box<dyn Read + Send>) -> R) -> Self {
        Self { bytes: Box::new(wrap(self.bytes)), ..self }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.bytes.read(buffer)
    }
}

/// The error for a failed read of a stream. A failure of the system has an error code, and a store words its own.
/// Any other comes from a decoder.
pub(in crate::source) fn damage(error: io::Error) -> Error {
    if error.raw_os_error().is_some() || error.get_ref().is_some_and(|cause| cause.is::<Error>()) {
        return error.into();
    }
    Error::damaged(format_args!("the file is cut short or corrupt ({error})")).advise("copy or download it again")
}

struct CountingReader<R> {
    inner: R,
    count: Arc<AtomicU64>,
}

impl<R: Read> Read for CountingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.count.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}
