//! Reads only the pages of a Parquet column chunk that some rows need, so that one huge row group
//! takes no more memory than many small ones.

use std::io::Cursor;
use std::ops::Range;

use polars_buffer::Buffer;
use polars_parquet::parquet::compression::Compression;
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::read::{ColumnChunkMetadata, PageReader};

use super::checksum::check_pages;
use super::decoder::{call_decoder, undecodable};
use super::repack::repack;
use crate::error::{Result, contain_panic};
use crate::source::store::blob::Blob;

/// How much of a chunk is read at once to find its pages.
const WINDOW_BYTES: u64 = 8 << 20;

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
}

/// Where the data pages of a column without lists lie.
pub(super) struct PageIndex {
    /// The start of each page, and then the end of the last. The first is at row 0.
    boundaries: Vec<Boundary>,
}

impl PageIndex {
    pub fn build(blob: &Blob, chunk: &ColumnChunkMetadata) -> Result<Self> {
        let Range { start, end } = byte_range(chunk)?;
        let rows = usize::try_from(chunk.num_values()).unwrap_or(0);
        let mut boundaries = Vec::new();
        let mut next = Boundary { offset: start, row: 0 };
        let mut window = Buffer::<u8>::default();
        let mut window_bytes = WINDOW_BYTES;
        while next.row < rows {
            let mut reader = page_reader(window.clone(), chunk, i64::MAX)?;
            let Ok(Some(page)) = call_decoder(|| reader.next().transpose()) else {
                // The page may only reach past the window, so try a wider one.
                let left = end.min(blob.len()).saturating_sub(next.offset);
                if window.len() as u64 >= left {
                    return Err(undecodable("a column ends before its last page"));
                }
                window_bytes = window_bytes.max(2 * window.len() as u64);
                window = blob.slice(next.offset, window_bytes.min(left))?.into();
                continue;
            };
            if let CompressedPage::Data(page) = page {
                boundaries.push(next);
                next.row =
                    next.row.checked_add(page.num_values()).ok_or_else(|| undecodable("a page has too many rows"))?;
            }
            let (cursor, _) = reader.into_inner();
            let page_bytes = cursor.position();
            if page_bytes > window.len() as u64 {
                return Err(undecodable("a column ends before its last page"));
            }
            next.offset += page_bytes;
            window = window.sliced(page_bytes as usize..);
        }
        boundaries.push(next);
        Ok(Self { boundaries })
    }

    /// The dictionary and the pages that hold `rows`, and those rows counted from the first of them.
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

        // Whatever lies before the first data page is the dictionary.
        let chunk_start = byte_range(chunk)?.start;
        let mut bytes = blob.slice(chunk_start, self.boundaries[0].offset - chunk_start)?;
        bytes.append(&mut blob.slice(start.offset, end.offset - start.offset)?);
        check_pages(&bytes, longest_page(&bytes))?;
        let pages = page_reader(bytes.into(), chunk, (end.row - start.row) as i64)?;
        Ok((pages, rows.start - start.row..rows.end - start.row))
    }
}
