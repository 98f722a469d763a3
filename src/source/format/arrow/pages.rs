//! Reads only the pages of a Parquet column chunk that some rows need, so that one huge row group
//! takes no more memory than many small ones.

use std::io::Cursor;
use std::ops::Range;

use polars_buffer::Buffer;
use polars_parquet::parquet::page::CompressedPage;
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::read::{ColumnChunkMetadata, PageReader};

use super::undecodable;
use crate::error::Result;
use crate::source::store::blob::Blob;

/// How much of a chunk is read at once to find its pages.
const WINDOW_BYTES: u64 = 8 << 20;

pub(super) fn whole_chunk(blob: &Blob, chunk: &ColumnChunkMetadata) -> Result<PageReader> {
    let Range { start, end } = chunk.byte_range();
    Ok(page_reader(blob.slice(start, end.saturating_sub(start))?.into(), chunk, chunk.num_values()))
}

fn page_reader(bytes: Buffer<u8>, chunk: &ColumnChunkMetadata, num_values: i64) -> PageReader {
    // No page or header can be longer than the bytes that hold it; thrift counts generously.
    let longest = bytes.len().saturating_mul(16).saturating_add(1 << 20);
    PageReader::new_with_page_meta(Cursor::new(bytes), PageMetaData { num_values, ..chunk.into() }, Vec::new(), longest)
}

/// Where the data pages of a column without lists begin: the offset and the row, and then the end.
pub(super) struct PageIndex(Vec<(u64, usize)>);

impl PageIndex {
    pub fn build(blob: &Blob, chunk: &ColumnChunkMetadata) -> Result<Self> {
        let Range { start: mut offset, end } = chunk.byte_range();
        let (mut starts, mut row, mut window, mut length) = (Vec::new(), 0, Buffer::<u8>::default(), WINDOW_BYTES);
        while (row as i64) < chunk.num_values() {
            let mut reader = page_reader(window.clone(), chunk, i64::MAX);
            let page = reader.next().transpose();
            let Ok(Some(page)) = page else {
                let left = end.min(blob.len()).saturating_sub(offset);
                if window.len() as u64 >= left {
                    return Err(undecodable("a column ends before its last page"));
                }
                length = length.max(2 * window.len() as u64);
                window = blob.slice(offset, length.min(left))?.into();
                continue;
            };
            if let CompressedPage::Data(page) = page {
                starts.push((offset, row));
                row += page.num_values();
            }
            let passed = reader.into_inner().0.position();
            offset += passed;
            window = window.sliced(passed as usize..);
        }
        starts.push((offset, row));
        Ok(Self(starts))
    }

    /// The dictionary and the pages that hold `rows`, and those rows counted from the first of them.
    pub fn read(
        &self,
        blob: &Blob,
        chunk: &ColumnChunkMetadata,
        rows: &Range<usize>,
    ) -> Result<(PageReader, Range<usize>)> {
        let first = self.0[self.0.partition_point(|(_, row)| *row <= rows.start) - 1];
        let end = *self
            .0
            .get(self.0.partition_point(|(_, row)| *row < rows.end))
            .ok_or_else(|| undecodable("a column has too few rows"))?;
        let chunk_start = chunk.byte_range().start;
        let mut bytes = blob.slice(chunk_start, self.0[0].0 - chunk_start)?;
        bytes.append(&mut blob.slice(first.0, end.0 - first.0)?);
        Ok((page_reader(bytes.into(), chunk, (end.1 - first.1) as i64), rows.start - first.1..rows.end - first.1))
    }
}
