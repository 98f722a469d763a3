//! Finds the pages of a Parquet column chunk that some rows need, so that one huge row group takes no more memory
//! than many small ones.
//!
//! Outside lists, a page's header says how many rows it has. Within one, rows are counted from the repetition levels:
//! headers of the first version have no count, some writers put a wrong one in the second, and a row may span pages.

use std::ops::Range;

use polars_parquet::parquet::compression::Compression;
use polars_parquet::parquet::encoding::hybrid_rle::{HybridRleChunk, HybridRleDecoder};
use polars_parquet::parquet::error::ParquetResult;
use polars_parquet::parquet::read::levels::get_bit_width;
use polars_parquet::read::ColumnChunkMetadata;
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::{Encoding, PageHeader};

use super::decoder::{call_decoder, undecodable};
use super::pages::{Pages, byte_range, is_in_list, longest_page};
use super::repack::unpack;
use crate::error::Result;
use crate::source::store::blob::Blob;

const USUAL_HEADER_BYTES: u64 = 512;
/// Where every page must be read, they are read so many bytes at a time.
const WINDOW_BYTES: u64 = 8 << 20;

/// The place between two data pages. Its counts are of all the pages before it.
#[derive(Clone, Copy, Default)]
struct Boundary {
    offset: u64,
    /// The rows that begin in them.
    row: usize,
    values: usize,
    unpacked_bytes: u64,
    /// How many of the values are keys of the dictionary.
    keys: usize,
    /// The next page may go on with the row that was begun last.
    is_within_row: bool,
}

/// How much the pages hold up to some row.
pub(super) struct Content {
    pub values: f64,
    pub unpacked_bytes: f64,
    pub keys: f64,
}

/// Where the data pages of a column chunk lie.
pub(super) struct PageIndex {
    /// The start of each page, and then the end of the last. The first is at row 0.
    boundaries: Vec<Boundary>,
}

impl PageIndex {
    /// Outside lists, this reads only the pages' headers.
    pub fn build(blob: &Blob, chunk: &ColumnChunkMetadata) -> Result<Self> {
        let Range { start, end } = byte_range(chunk)?;
        let mut window = Window::new(blob, end, if is_in_list(chunk) { WINDOW_BYTES } else { 0 });
        let all_values = usize::try_from(chunk.num_values()).unwrap_or(0);
        let mut boundaries = Vec::new();
        let mut next = Boundary { offset: start, ..Boundary::default() };
        while next.values < all_values {
            let (header, body) = window.header_at(next.offset)?;
            let first_version = header.data_page_header.as_ref().map(|page| (page.num_values, page.encoding));
            let second_version = header.data_page_header_v2.as_ref().map(|page| (page.num_values, page.encoding));
            if let Some((values, encoding)) = first_version.or(second_version) {
                let values = usize::try_from(values).map_err(|_| undecodable("a page has too many rows"))?;
                let (rows, begins_row) = if is_in_list(chunk) {
                    count_rows(window.read(body.clone())?, &header, values, chunk)?
                } else {
                    (values, true)
                };
                boundaries.push(Boundary { is_within_row: !begins_row, ..next });
                next.row += rows;
                next.values += values;
                next.unpacked_bytes += u64::try_from(header.uncompressed_page_size).unwrap_or(0);
                if [Encoding::PLAIN_DICTIONARY, Encoding::RLE_DICTIONARY].contains(&encoding) {
                    next.keys += values;
                }
            }
            next.offset = body.end;
        }
        boundaries.push(next);
        Ok(Self { boundaries })
    }

    /// The pages that hold `rows`; and those rows counted from the first that begins in the pages.
    pub fn read<'a>(
        &self,
        blob: &Blob,
        chunk: &'a ColumnChunkMetadata,
        rows: &Range<usize>,
    ) -> Result<(Pages<'a>, Range<usize>)> {
        let start = self.boundaries[self.page_of(rows.start)];
        let past_last_page = self.boundaries.partition_point(|boundary| {
            boundary.row < rows.end || (boundary.row == rows.end && boundary.is_within_row)
        });
        let end = self.boundaries.get(past_last_page).ok_or_else(|| undecodable("a column has too few rows"))?;

        // Whatever lies before the first data page is the dictionary. Writers give it up once it is large.
        let chunk_start = byte_range(chunk)?.start;
        let dictionary = chunk_start..if end.keys > start.keys { self.boundaries[0].offset } else { chunk_start };
        let pages =
            Pages::read(blob, chunk, &[dictionary, start.offset..end.offset], (end.values - start.values) as i64)?;
        Ok((pages, rows.start - start.row..rows.end - start.row))
    }

    /// The rows that begin in the same page as `row`.
    pub fn rows_of_page(&self, row: usize) -> Range<usize> {
        let (start, end) = self.around(row);
        start.row..end.row
    }

    /// The rows of one page are taken to be of one size.
    pub fn content_before(&self, row: usize) -> Content {
        let (start, end) = self.around(row);
        let share = (row - start.row) as f64 / (end.row - start.row).max(1) as f64;
        let between = |from: f64, to: f64| from + (to - from) * share;
        Content {
            values: between(start.values as f64, end.values as f64),
            unpacked_bytes: between(start.unpacked_bytes as f64, end.unpacked_bytes as f64),
            keys: between(start.keys as f64, end.keys as f64),
        }
    }

    /// The two ends of the page in which `row` begins. Past the last row, both are the end of the chunk.
    fn around(&self, row: usize) -> (&Boundary, &Boundary) {
        let page = self.page_of(row);
        let start = &self.boundaries[page];
        (start, self.boundaries.get(page + 1).unwrap_or(start))
    }

    fn page_of(&self, row: usize) -> usize {
        self.boundaries.partition_point(|boundary| boundary.row <= row) - 1
    }
}

/// The mean size of an entry of the chunk's dictionary. `None` if it has none that can be read.
pub(super) fn dictionary_entry_bytes(blob: &Blob, chunk: &ColumnChunkMetadata) -> Option<f64> {
    let Range { start, end } = byte_range(chunk).ok()?;
    let (header, _) = Window::new(blob, end, 0).header_at(start).ok()?;
    Some(f64::from(header.uncompressed_page_size) / f64::from(header.dictionary_page_header?.num_values.max(1)))
}

/// How many rows begin in a page of a list, and whether its first value begins one.
fn count_rows(body: &[u8], header: &PageHeader, values: usize, chunk: &ColumnChunkMetadata) -> Result<(usize, bool)> {
    if values == 0 {
        return Ok((0, false));
    }
    let unpacked;
    let levels = if let Some(page) = &header.data_page_header_v2 {
        usize::try_from(page.repetition_levels_byte_length).ok().and_then(|length| body.get(..length))
    } else if chunk.compression() == Compression::Uncompressed {
        after_its_length(body)
    } else {
        unpacked = unpack(body, header, chunk.compression())?;
        after_its_length(&unpacked)
    };
    let levels = levels.ok_or_else(|| undecodable("a page is shorter than its levels"))?;
    let bits = get_bit_width(chunk.descriptor().descriptor.max_rep_level);
    call_decoder(|| count_zeros(HybridRleDecoder::new(levels, bits, values)))
}

fn after_its_length(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.get(..u32::from_le_bytes(*length) as usize)
}

/// How many of the levels are 0, and whether the first is.
fn count_zeros(levels: HybridRleDecoder<'_>) -> ParquetResult<(usize, bool)> {
    let mut zeros = 0;
    let mut first = None;
    let mut unpacked = Vec::new();
    for run in levels.into_chunk_iter() {
        match run? {
            HybridRleChunk::Rle(_, 0) => {}
            HybridRleChunk::Rle(level, length) => {
                first = first.or(Some(level));
                zeros += if level == 0 { length } else { 0 };
            }
            HybridRleChunk::Bitpacked(packed) => {
                unpacked.clear();
                packed.collect_into(&mut unpacked);
                first = first.or(unpacked.first().copied());
                zeros += unpacked.iter().filter(|level| **level == 0).count();
            }
        }
    }
    Ok((zeros, first == Some(0)))
}

/// Reads forwards through a column chunk, and keeps what it read last.
struct Window<'a> {
    blob: &'a Blob,
    chunk_end: u64,
    /// No read is shorter, short of the end.
    least_bytes: u64,
    start: u64,
    bytes: Vec<u8>,
}

impl<'a> Window<'a> {
    fn new(blob: &'a Blob, chunk_end: u64, least_bytes: u64) -> Self {
        Self { blob, chunk_end: chunk_end.min(blob.len()), least_bytes, start: 0, bytes: Vec::new() }
    }

    /// `range` lies within the chunk, and starts no earlier than the one before it.
    fn read(&mut self, range: Range<u64>) -> Result<&[u8]> {
        if range.end > self.start + self.bytes.len() as u64 {
            let end = range.end.max(range.start + self.least_bytes).min(self.chunk_end);
            self.bytes = self.blob.slice(range.start, end - range.start)?;
            self.start = range.start;
        }
        Ok(&self.bytes[(range.start - self.start) as usize..(range.end - self.start) as usize])
    }

    /// The header of the page at `offset`, and where its body lies.
    fn header_at(&mut self, offset: u64) -> Result<(PageHeader, Range<u64>)> {
        let left = self.chunk_end.saturating_sub(offset);
        let mut wanted = USUAL_HEADER_BYTES;
        while offset < self.chunk_end {
            let bytes = self.read(offset..offset + wanted.min(left))?;
            let mut rest = bytes;
            let mut protocol = TCompactInputProtocol::new(&mut rest, longest_page(bytes));
            match call_decoder(|| PageHeader::read_from_in_protocol(&mut protocol)) {
                Ok(header) => {
                    let start = offset + (bytes.len() - rest.len()) as u64;
                    let end = start.saturating_add(u64::try_from(header.compressed_page_size).unwrap_or(u64::MAX));
                    if end <= self.chunk_end {
                        return Ok((header, start..end));
                    }
                    break;
                }
                // Its statistics may hold long values.
                Err(_) if wanted < left => wanted *= 8,
                Err(_) => break,
            }
        }
        Err(undecodable("a column ends before its last page"))
    }
}
