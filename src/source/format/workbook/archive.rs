//! The zip file that holds the parts of every workbook but an xls.

use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use zip::ZipArchive;

use super::decoder::call_decoder;
use crate::error::{Error, Result};
use crate::source::limits;
use crate::source::store::blob::{Blob, BlobReader};
use crate::text::grouped;

/// Where a part's time of modification lies in its own header, and in its entry of the directory.
const TIME_IN_HEADER: u64 = 10;
const TIME_IN_DIRECTORY: u64 = 12;
const TIME_BYTES: u64 = 4;

pub(super) type Bytes = BufReader<MendedReader>;

#[derive(Clone)]
pub(super) struct Archive {
    blob: Blob,
    /// Bytes that are read in place of the file's own, in the order of their positions.
    mends: Arc<[(u64, u8)]>,
}

impl Archive {
    /// `None` if the file is no zip file.
    ///
    /// Some writers look at the clock anew for the second copy of a part's time, and zip takes the difference for
    /// damage. So it is shown the directory's copy in both places.
    pub fn open(blob: &Blob) -> Result<Option<Self>> {
        if blob.slice(0, 2)? != b"PK" {
            return Ok(None);
        }
        let parts = Self { blob: blob.clone(), mends: Arc::default() }.parts()?;
        let mut mends = Vec::new();
        for index in 0..parts.len() {
            let part = call_decoder(|| parts.by_index_data(index))?;
            let place = part.header_start().saturating_add(TIME_IN_HEADER);
            let listed = blob.slice(part.central_header_start().saturating_add(TIME_IN_DIRECTORY), TIME_BYTES)?;
            if place < blob.len() && blob.slice(place, TIME_BYTES)? != listed {
                mends.extend((place..).zip(listed));
            }
        }
        mends.sort_unstable();
        Ok(Some(Self { blob: blob.clone(), mends: mends.into() }))
    }

    pub fn bytes(&self) -> Result<Bytes> {
        Ok(BufReader::new(MendedReader { file: self.blob.reader()?, mends: self.mends.clone() }))
    }

    pub fn parts(&self) -> Result<ZipArchive<Bytes>> {
        let bytes = self.bytes()?;
        call_decoder(|| ZipArchive::new(bytes))
    }

    /// As the archive states it.
    fn unpacked_size(&self) -> Result<u64> {
        let mut parts = self.parts()?;
        let mut total = 0_u64;
        for index in 0..parts.len() {
            let size = call_decoder(|| parts.by_index_raw(index).map(|entry| entry.size()))?;
            total = total.saturating_add(size);
        }
        Ok(total)
    }

    /// Refuses a zip bomb before any of it is unpacked.
    pub fn check_expansion(&self) -> Result<()> {
        let expanded = self.unpacked_size()?;
        let allowed = self
            .blob
            .len()
            .saturating_mul(limits::WORKBOOK_EXPANSION)
            .clamp(limits::SMALL_WORKBOOK_BYTES, limits::WORKBOOK_BYTES);
        if expanded > allowed {
            return Err(Error::limit(format_args!(
                "the workbook expands to {} MiB, past the limit of {} MiB for its size",
                grouped(expanded >> 20),
                grouped(allowed >> 20)
            ))
            .advise("export the sheet as CSV"));
        }
        Ok(())
    }

    /// Unpacks every part to its end, where zip compares its CRC-32. Calamine stops reading before that.
    /// Returns whether `word` was seen on the way.
    pub fn check_and_search(&self, word: &[u8]) -> Result<bool> {
        let mut parts = self.parts()?;
        let mut search = Search { word, window: Vec::new(), is_found: false };
        for index in 0..parts.len() {
            let name = parts.name_for_index(index).and_then(Result::ok).unwrap_or_default().into_owned();
            let unpacked = call_decoder(|| io::copy(&mut parts.by_index(index)?, &mut search));
            unpacked.map_err(|error| error.at(&name).advise("the file is damaged; copy or save it again"))?;
        }
        Ok(search.is_found)
    }
}

/// The old binary format is not packed.
pub(in crate::source) fn unpacked_size(blob: &Blob) -> Result<u64> {
    match Archive::open(blob)? {
        Some(archive) => archive.unpacked_size(),
        None => Ok(blob.len()),
    }
}

pub(super) struct MendedReader {
    file: BlobReader,
    mends: Arc<[(u64, u8)]>,
}

impl Read for MendedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.file.stream_position()?;
        let count = self.file.read(buffer)?;
        let first = self.mends.partition_point(|(place, _)| *place < start);
        for (place, byte) in self.mends[first..].iter().take_while(|(place, _)| place - start < count as u64) {
            buffer[(place - start) as usize] = *byte;
        }
        Ok(count)
    }
}

impl Seek for MendedReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

/// Looks for a word in all that is written to it.
struct Search<'a> {
    word: &'a [u8],
    /// Keeps the end of each piece, since the word may go on in the next.
    window: Vec<u8>,
    is_found: bool,
}

impl Write for Search<'_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        if !self.is_found {
            self.window.extend_from_slice(piece);
            self.is_found = memchr::memmem::find(&self.window, self.word).is_some();
            self.window.drain(..self.window.len().saturating_sub(self.word.len()));
        }
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
