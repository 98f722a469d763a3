//! Pages of a Parquet column chunk as they are stored, and their way to the decoder.

use std::io::Cursor;
use std::ops::Range;

use polars_arrow::array::Array;
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::Field as ArrowField;
use polars_buffer::Buffer;
use polars_parquet::parquet::compression::Compression;
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::read::{BasicDecompressor, ColumnChunkMetadata, Filter, PageReader, column_iter_to_arrays};

use super::checksum::check_pages;
use super::decoder::call_decoder;
use super::repack::{self, repack};
use crate::error::{Result, contain_panic};
use crate::source::store::blob::Blob;

/// Data pages that follow one another, after their dictionary if they have one.
pub(super) struct Pages<'a> {
    chunk: &'a ColumnChunkMetadata,
    bytes: Buffer<u8>,
    values: i64,
}

impl<'a> Pages<'a> {
    pub fn whole(blob: &Blob, chunk: &'a ColumnChunkMetadata) -> Result<Self> {
        Self::read(blob, chunk, &[byte_range(chunk)?], chunk.num_values())
    }

    /// The pages in these `ranges` of the file, which hold so many `values`, nulls included.
    pub fn read(blob: &Blob, chunk: &'a ColumnChunkMetadata, ranges: &[Range<u64>], values: i64) -> Result<Self> {
        let bytes = blob.joined(ranges)?;
        check_pages(&bytes, longest_page(&bytes))?;
        Ok(Self { chunk, bytes: bytes.into(), values })
    }

    fn as_stored(&self) -> Result<PageReader> {
        self.reader(self.bytes.clone(), self.chunk.compression())
    }

    /// For pages that polars cannot decode as they are stored.
    fn repacked(&self) -> Result<PageReader> {
        self.reader(repack(&self.bytes, self.chunk, longest_page(&self.bytes))?.into(), Compression::Uncompressed)
    }

    fn reader(&self, bytes: Buffer<u8>, compression: Compression) -> Result<PageReader> {
        let longest = longest_page(&bytes);
        contain_panic(|| {
            let metadata = PageMetaData { num_values: self.values, compression, ..self.chunk.into() };
            Ok(PageReader::new_with_page_meta(Cursor::new(bytes), metadata, Vec::new(), longest))
        })
    }
}

/// Decodes a field from the pages of each of its leaves. `rows` count from the first row that begins in them.
pub(super) fn decode(leaves: &[Pages<'_>], field: &ArrowField, rows: Option<Range<usize>>) -> Result<Box<dyn Array>> {
    let decode_from = |readers: Result<Vec<PageReader>>| {
        let readers = readers?.into_iter().map(|reader| BasicDecompressor::new(reader, Vec::new())).collect();
        let types = leaves.iter().map(|pages| &pages.chunk.descriptor().descriptor.primitive_type).collect();
        call_decoder(|| column_iter_to_arrays(readers, types, field.clone(), rows.clone().map(Filter::Range)))
    };
    let (mut arrays, _) = match decode_from(leaves.iter().map(Pages::as_stored).collect()) {
        Err(error) if leaves.iter().any(|pages| repack::may_help(pages.chunk)) => {
            decode_from(leaves.iter().map(Pages::repacked).collect()).map_err(|_| error)?
        }
        outcome => outcome?,
    };
    if arrays.len() == 1 {
        return Ok(arrays.remove(0));
    }
    let pieces: Vec<&dyn Array> = arrays.iter().map(|array| &**array).collect();
    call_decoder(|| concatenate(&pieces))
}

/// Polars panics where a damaged footer makes the end overflow.
pub(super) fn byte_range(chunk: &ColumnChunkMetadata) -> Result<Range<u64>> {
    contain_panic(|| Ok(chunk.byte_range()))
}

/// No page or header can be longer than the bytes that hold it; thrift counts generously.
pub(super) fn longest_page(bytes: &[u8]) -> usize {
    bytes.len().saturating_mul(16).saturating_add(1 << 20)
}

/// Whether a row may have several values.
pub(super) fn is_in_list(chunk: &ColumnChunkMetadata) -> bool {
    chunk.descriptor().descriptor.max_rep_level > 0
}
