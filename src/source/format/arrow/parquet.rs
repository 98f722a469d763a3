//! Parquet, a column of a row group at a time. Opening reads only the footer, and a large row group is read in slices.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use polars_arrow::array::Array;
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::Field as ArrowField;
use polars_parquet::parquet::statistics::Statistics;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, Filter, PageReader, RowGroupMetadata, column_iter_to_arrays,
};

use super::decoder::{BATCH_ROWS, batch_ranges, call_decoder, empty_array, undecodable};
use super::pages::{PageIndex, repacked_chunk, whole_chunk};
use super::parquet_types::arrow_schema;
use super::range_index::{self, RangeIndex};
use super::schema::{Flattened, Leaf, flatten};
use super::{convert, pandas, parquet_footer, repack, statistics};
use crate::error::{Error, Result};
use crate::model::value::{Column, LogicalType};
use crate::model::{Edition, Footer, FooterColumn};
use crate::source::reader::{Field, Raw, RawBatch, Reader, Remarks, SourceInfo, Stated, Task, Tasks};
use crate::source::store::blob::Blob;

pub(in crate::source) struct Parquet {
    blob: Blob,
    metadata: FileMetadata,
    roots: Vec<ArrowField>,
    columns: Flattened,
    /// For each row group that is read in slices, one for each root.
    page_indexes: Vec<Vec<OnceLock<Result<PageIndex>>>>,
    batch_rows: usize,
}

impl Parquet {
    pub fn open(blob: Blob, batch_rows: Option<usize>, edition: Edition) -> Result<Self> {
        if blob.slice(blob.len().saturating_sub(4), 4)? != b"PAR1" {
            return Err(Error::damaged("the Parquet file is cut short: its footer is missing")
                .at("the end")
                .advise("copy or write it again"));
        }
        let (mut metadata, variants) = parquet_footer::read(&blob)?;
        let schema = arrow_schema(&mut metadata, &variants, edition)?;
        let columns = flatten(&schema, range_index(&metadata), edition)?;
        let roots: Vec<_> = schema.iter_values().cloned().collect();
        let batch_rows = batch_rows.unwrap_or(BATCH_ROWS);
        let mut page_indexes = Vec::new();
        for group in &metadata.row_groups {
            let count = if group.num_rows() > batch_rows { roots.len() } else { 0 };
            page_indexes.push((0..count).map(|_| OnceLock::new()).collect());
        }
        Ok(Self { blob, columns, metadata, roots, page_indexes, batch_rows })
    }

    /// Some rows of one top-level field in one row group.
    fn decode(&self, group: usize, root: usize, rows: &Range<usize>) -> Result<Box<dyn Array>> {
        let field = &self.roots[root];
        if rows.is_empty() {
            return empty_array(&field.dtype);
        }
        let chunks = self.chunks(group, root);
        let (pages, rows_in_pages) = self.pages(&chunks, self.page_indexes[group].get(root), rows)?;
        let is_whole_group = rows.len() == self.metadata.row_groups[group].num_rows();
        let filter = |rows| if is_whole_group { None } else { Some(Filter::Range(rows)) };
        let array = match decode_pages(pages, &chunks, field, filter(rows_in_pages)) {
            Err(error) if chunks.iter().any(|chunk| repack::may_help(chunk)) => {
                let pages = chunks.iter().map(|chunk| repacked_chunk(&self.blob, chunk)).collect::<Result<_>>();
                pages.and_then(|pages| decode_pages(pages, &chunks, field, filter(rows.clone()))).map_err(|_| error)?
            }
            outcome => outcome?,
        };
        if array.len() != rows.len() {
            return Err(undecodable(format_args!("{} values where the footer promises {}", array.len(), rows.len())));
        }
        Ok(array)
    }

    /// For each chunk, pages that hold `rows`; and those rows counted from the first page.
    fn pages(
        &self,
        chunks: &[&ColumnChunkMetadata],
        index: Option<&OnceLock<Result<PageIndex>>>,
        rows: &Range<usize>,
    ) -> Result<(Vec<PageReader>, Range<usize>)> {
        if let Some(index) = index
            && let Some(chunk) = flat_chunk(chunks)
        {
            let index = index.get_or_init(|| PageIndex::build(&self.blob, chunk)).as_ref().map_err(Error::clone)?;
            let (pages, rows_in_pages) = index.read(&self.blob, chunk, rows)?;
            return Ok((vec![pages], rows_in_pages));
        }
        let pages = chunks.iter().map(|chunk| whole_chunk(&self.blob, chunk)).collect::<Result<_>>()?;
        Ok((pages, rows.clone()))
    }

    fn chunks(&self, group: usize, root: usize) -> Vec<&ColumnChunkMetadata> {
        self.metadata.row_groups[group].columns_under_root_iter(&self.roots[root].name).into_iter().flatten().collect()
    }

    /// Statistics that cannot be decoded count as absent: the rows can still be read.
    fn statistics(&self, group: usize, root: usize) -> Option<Statistics> {
        let chunk = flat_chunk(&self.chunks(group, root))?;
        call_decoder(|| chunk.statistics(&self.metadata.footer_buf).transpose()).ok()?
    }

    fn footer_column(&self, field: &Field, leaf: Option<&Leaf>) -> Option<FooterColumn> {
        let Stated::Type { logical, .. } = &field.stated else { return None };
        let required = field.required?;
        let mut stated = Vec::new();
        for (index, group) in self.metadata.row_groups.iter().enumerate() {
            if group.num_rows() > 0 {
                stated.push(leaf.and_then(|leaf| self.statistics(index, leaf.root)));
            }
        }
        // Bounds of other types may be truncated, or sorted in an order of their own.
        let has_true_bounds = matches!(logical, LogicalType::Int { signed: true, .. } | LogicalType::Float { .. });
        Some(FooterColumn {
            name: field.name.clone(),
            logical: logical.clone(),
            items: field.items.clone(),
            required: Some(required),
            nulls: if required || leaf.is_none() { Some(0) } else { statistics::null_count(&stated) },
            range: if has_true_bounds { statistics::range(&stated) } else { None },
        })
    }

    fn task(&self, group: usize, mut rows: Range<usize>, first_row: u64, done: f64) -> Task<'_> {
        Task::new(done, move |sample| {
            if let Some(sample) = sample {
                rows.end = rows.start + rows.len().min(sample);
            }
            Ok(Slice { file: self, group, rows, first_row, last_struct: None })
        })
    }
}

fn decode_pages(
    pages: Vec<PageReader>,
    chunks: &[&ColumnChunkMetadata],
    field: &ArrowField,
    filter: Option<Filter>,
) -> Result<Box<dyn Array>> {
    let pages = pages.into_iter().map(|pages| BasicDecompressor::new(pages, Vec::new())).collect();
    let types = chunks.iter().map(|chunk| &chunk.descriptor().descriptor.primitive_type).collect();
    let (mut arrays, _) = call_decoder(|| column_iter_to_arrays(pages, types, field.clone(), filter))?;
    if arrays.len() == 1 {
        return Ok(arrays.remove(0));
    }
    let pieces: Vec<&dyn Array> = arrays.iter().map(|array| &**array).collect();
    call_decoder(|| concatenate(&pieces))
}

/// The only chunk of a field that has one value to a row: no list, and no struct of several fields.
fn flat_chunk<'a>(chunks: &[&'a ColumnChunkMetadata]) -> Option<&'a ColumnChunkMetadata> {
    match *chunks {
        [chunk] if chunk.descriptor().descriptor.max_rep_level == 0 => Some(chunk),
        _ => None,
    }
}

/// The file's own total is sometimes wrong; the row groups are what is read.
fn count_rows(groups: &[RowGroupMetadata]) -> u64 {
    groups.iter().map(|group| group.num_rows() as u64).fold(0, u64::saturating_add)
}

fn range_index(metadata: &FileMetadata) -> Option<RangeIndex> {
    let entry = metadata.key_value_metadata.iter().flatten().find(|entry| entry.key == range_index::METADATA_KEY)?;
    RangeIndex::described_in(entry.value.as_ref()?).filter(|range| range.fits(count_rows(&metadata.row_groups)))
}

impl Reader for Parquet {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let total = count_rows(&self.metadata.row_groups);
        if total == 0 {
            return Ok(Box::new(std::iter::once(Ok(self.task(0, 0..0, 0, 0.0)))));
        }
        let slices = self.metadata.row_groups.iter().enumerate().flat_map(move |(group, stated)| {
            batch_ranges(stated.num_rows(), self.batch_rows).map(move |rows| (group, rows))
        });
        let mut rows_read = 0_u64;
        Ok(Box::new(slices.map(move |(group, rows)| {
            let first_row = rows_read;
            rows_read += rows.len() as u64;
            Ok(self.task(group, rows, first_row, rows_read as f64 / total as f64))
        })))
    }

    fn info(&self) -> SourceInfo {
        self.columns.info.clone()
    }

    fn footer(&self) -> Option<Footer> {
        let Flattened { fields, leaves, .. } = &self.columns;
        let columns = fields.iter().enumerate().map(|(index, field)| self.footer_column(field, leaves.get(index)));
        Some(Footer::new(count_rows(&self.metadata.row_groups), columns.collect::<Option<_>>()?))
    }
}

/// Some rows of one row group.
struct Slice<'a> {
    file: &'a Parquet,
    group: usize,
    rows: Range<usize>,
    /// The place in the file of the first of the `rows`.
    first_row: u64,
    /// The fields of a struct are decoded together.
    last_struct: Option<(usize, Box<dyn Array>)>,
}

impl Slice<'_> {
    fn rows_in_file(&self) -> Range<u64> {
        self.first_row..self.first_row + self.rows.len() as u64
    }
}

impl RawBatch for Slice<'_> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn fields(&self) -> Arc<[Field]> {
        self.file.columns.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let Some(Leaf { root, path }) = self.file.columns.leaves.get(index) else {
            return pandas::range_column(&self.file.columns, self.rows_in_file());
        };
        let array = match self.last_struct.take() {
            Some((last, array)) if last == *root => array,
            _ => self.file.decode(self.group, *root, &self.rows)?,
        };
        let raw = convert::leaf(&*array, path);
        if !path.is_empty() {
            self.last_struct = Some((*root, array));
        }
        raw
    }

    fn extremes(&self, index: usize) -> Option<Column> {
        let Stated::Type { logical, .. } = &self.file.columns.fields.get(index)?.stated else { return None };
        let root = self.file.columns.leaves.get(index).filter(|_| !self.rows.is_empty())?.root;
        statistics::extremes(&self.file.statistics(self.group, root)?, logical)
    }

    fn remarks(&self) -> Remarks {
        pandas::remarks(&self.file.columns, self.rows_in_file(), |root| self.file.decode(self.group, root, &self.rows))
    }
}
