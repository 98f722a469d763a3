//! Reads only the pages of a Parquet column chunk that some rows need, so that one huge row group
//! takes no more memory than many small ones.

use std::io::Cursor;
use std::ops::Range;

use polars_buffer::Buffer;
use polars_parquet::parquet::compression::Compression;
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::read::{ColumnChunkMetadata, PageReader};
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::{Encoding, PageHeader};

use super::checksum::check_pages;
use super::decoder::{call_decoder, undecodable};
use super::repack::repack;
use crate::error::{Result, contain_panic};
use crate::source::store::blob::Blob;

const USUAL_HEADER_BYTES: u64 = 512;

pub(super) fn whole_chunk(blob: &Blob, chunk: &ColumnChunkMetadata) -> Result<PageReader> {
    page_reader(checked_pages(blob, chunk)?.into(), chunk, chunk.num_values())
}

/// As [`whole_chunk`], for pages that polars cannot decode as they are stored.
pub(super) fn repacked_chunk(blob: &Blob, chunk: &ColumnChunkMetadata) -> Result<PageReader> {
    let stored = checked_pages(blob, chunk)?;
    let pages = repack(&stored, chunk, longest_page(&stored))?;
    let longest = longest_page(&pages);
    contain_panic(|| {
        let metadata = PageMetaData { compression: Compression::Uncompressed, ..chunk.into() };
        Ok(PageReader::new_with_page_meta(Cursor::new(pages.into()), metadata, Vec::new(), longest))
    })
}

fn checked_pages(blob: &Blob, chunk: &ColumnChunkMetadata) -> Result<Vec<u8>> {
    let Range { start, end } = byte_range(chunk)?;
    let bytes = blob.slice(start, end.saturating_sub(start))?;
    check_pages(&bytes, longest_page(&bytes))?;
    Ok(bytes)
}

/// Polars panics where a damaged footer makes the end overflow.
fn byte_range(chunk: &ColumnChunkMetadata) -> Result<Range<u64>> {
    contain_panic(|| Ok(chunk.byte_range()))
}

/// No page or header can be longer than the bytes that hold it; thrift counts generously.
fn longest_page(bytes: &[u8]) -> usize {
    bytes.len().saturating_mul(16).saturating_add(1 << 20)
}

fn page_reader(bytes: Buffer<u8>, chunk: &ColumnChunkMetadata, num_values: i64) -> Result<PageReader> {
    let longest = longest_page(&bytes);
    contain_panic(|| {
        let metadata = PageMetaData { num_values, ..chunk.into() };
        Ok(PageReader::new_with_page_meta(Cursor::new(bytes), metadata, Vec::new(), longest))
    })
}

/// The place between two data pages.
#[derive(Clone, Copy)]
struct Boundary {
    offset: u64,
    row: usize,
    /// How many of the pages before it refer to the dictionary.
    dictionary_users: usize,
}

/// Where the data pages of a column without lists lie.
pub(super) struct PageIndex {
    /// The start of each page, and then the end of the last. The first is at row 0.
    boundaries: Vec<Boundary>,
}

impl PageIndex {
    /// Reads only the pages' headers.
    pub fn build(blob: &Blob, chunk: &ColumnChunkMetadata) -> Result<Self> {
        let Range { start, end } = byte_range(chunk)?;
        let end = end.min(blob.len());
        let rows = usize::try_from(chunk.num_values()).unwrap_or(0);
        let mut boundaries = Vec::new();
        let mut next = Boundary { offset: start, row: 0, dictionary_users: 0 };
        while next.row < rows {
            let (header, page_bytes) = read_header(blob, next.offset..end)?;
            let first_version = header.data_page_header.map(|page| (page.num_values, page.encoding));
            let second_version = header.data_page_header_v2.map(|page| (page.num_values, page.encoding));
            if let Some((values, encoding)) = first_version.or(second_version) {
                boundaries.push(next);
                let row = usize::try_from(values).ok().and_then(|values| next.row.checked_add(values));
                next.row = row.ok_or_else(|| undecodable("a page has too many rows"))?;
                next.dictionary_users +=
                    usize::from([Encoding::PLAIN_DICTIONARY, Encoding::RLE_DICTIONARY].contains(&encoding));
            }
            next.offset += page_bytes;
        }
        boundaries.push(next);
        Ok(Self { boundaries })
    }

    /// The pages that hold `rows`, after the dictionary if they need it; and those rows counted from the first page.
    pub fn read(
        &self,
        blob: &Blob,
        chunk: &ColumnChunkMetadata,
        rows: &Range<usize>,
    ) -> Result<(PageReader, Range<usize>)> {
        let first_page = self.boundaries.partition_point(|boundary| boundary.row <= rows.start) - 1;
        let past_last_page = self.boundaries.partition_point(|boundary| boundary.row < rows.end);
        let start = self.boundaries[first_page];
        let end = self.boundaries.get(past_last_page).ok_or_else(|| undecodable("a column has too few rows"))?;

        // Whatever lies before the first data page is the dictionary. Writers give it up once it is large.
        let chunk_start = byte_range(chunk)?.start;
        let needs_dictionary = end.dictionary_users > start.dictionary_users;
        let dictionary = chunk_start..if needs_dictionary { self.boundaries[0].offset } else { chunk_start };
        let bytes = blob.joined(&[dictionary, start.offset..end.offset])?;
        check_pages(&bytes, longest_page(&bytes))?;
        let pages = page_reader(bytes.into(), chunk, (end.row - start.row) as i64)?;
        Ok((pages, rows.start - start.row..rows.end - start.row))
    }
}

/// The header of the page that starts `within`, and the length of that page with it.
fn read_header(blob: &Blob, within: Range<u64>) -> Result<(PageHeader, u64)> {
    let left = within.end.saturating_sub(within.start);
    let mut wanted = USUAL_HEADER_BYTES;
    loop {
        let window = blob.slice(within.start, wanted.min(left))?;
        let mut rest = &window[..];
        let mut protocol = TCompactInputProtocol::new(&mut rest, longest_page(&window));
        match call_decoder(|| PageHeader::read_from_in_protocol(&mut protocol)) {
            Ok(header) => {
                let body = u64::try_from(header.compressed_page_size).unwrap_or(u64::MAX);
                let page_bytes = body.saturating_add((window.len() - rest.len()) as u64);
                if page_bytes <= left {
                    return Ok((header, page_bytes));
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
