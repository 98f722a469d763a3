//! Parquet, a column of a row group at a time. Opening reads only the footer, and a large row group is read in slices.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use polars_arrow::array::Array;
use polars_arrow::datatypes::Field as ArrowField;
use polars_parquet::parquet::statistics::Statistics;
use polars_parquet::read::{ColumnChunkMetadata, FileMetadata, RowGroupMetadata};

use super::batch_size::BATCH_ROWS;
use super::decoder::{call_decoder, empty_array, undecodable};
use super::page_index::PageIndex;
use super::pages::{self, Pages, is_in_list};
use super::parquet_cuts::{LargeColumn, cut_group};
use super::parquet_types::arrow_schema;
use super::range_index::{self, RangeIndex};
use super::read_ahead::ReadAhead;
use super::schema::{Flattened, Leaf, flatten};
use super::{convert, leaves, pandas, parquet_footer, statistics};
use crate::error::{Error, Result};
use crate::model::value::{Column, LogicalType, Texts};
use crate::model::{Footer, FooterColumn};
use crate::source::options::ReadOptions;
use crate::source::reader::{Field, Raw, RawBatch, Reader, Remarks, SourceInfo, Stated, Task, Tasks};
use crate::source::store::blob::Blob;

/// The most cells, over all columns, that are decoded before a batch asks for them.
const CELLS_AHEAD: usize = 1 << 22;

const GROUPS_AHEAD: usize = 3;

pub(in crate::source) struct JsonBatch {
    pub rows: usize,
    pub columns: Vec<(String, Texts)>,
}

/// One for each leaf of a top-level field in one row group. They are built when they are first needed.
type PageIndexes = OnceLock<Result<Vec<PageIndex>>>;

pub(in crate::source) struct Parquet {
    blob: Blob,
    metadata: FileMetadata,
    roots: Vec<ArrowField>,
    /// What the file itself calls each root.
    stored_names: Vec<String>,
    /// For each root, whether any of its columns is wanted.
    is_wanted: Vec<bool>,
    /// Without a filter, every row group will be read.
    is_filtered: bool,
    columns: Flattened,
    /// For each row group that is read in slices, one for each root.
    page_indexes: Vec<OnceLock<Vec<PageIndexes>>>,
    batch_rows: usize,
}

impl Parquet {
    pub fn open(blob: Blob, options: &ReadOptions) -> Result<Self> {
        Self::open_renamed(blob, options, |_| {})
    }

    /// `rename` may give the fields, at any depth, the names that their table has for them, or [`DROPPED`](super::DROPPED).
    pub fn open_renamed(blob: Blob, options: &ReadOptions, rename: impl FnOnce(&mut [ArrowField])) -> Result<Self> {
        blob.expect_ends();
        if blob.slice(blob.len().saturating_sub(4), 4)? != b"PAR1" {
            return Err(Error::damaged("the Parquet file is cut short: its footer is missing")
                .at("the end")
                .advise("copy or write it again"));
        }
        let (mut metadata, variants) = parquet_footer::read(&blob)?;
        let mut roots: Vec<_> = arrow_schema(&mut metadata, &variants, options.edition)?.into_iter_values().collect();
        let stored_names = roots.iter().map(|root| root.name.to_string()).collect();
        rename(&mut roots);
        let columns = flatten(&roots, range_index(&metadata), options.edition)?;
        let mut is_wanted = vec![false; roots.len()];
        for (field, leaf) in columns.fields.iter().zip(&columns.leaves) {
            is_wanted[leaf.root] |= options.scope.keeps_column(&field.name);
        }
        let is_filtered = options.scope.filter.is_some();
        let batch_rows = options.batch_bytes.unwrap_or(BATCH_ROWS);
        let page_indexes = metadata.row_groups.iter().map(|_| OnceLock::new()).collect();
        Ok(Self { blob, metadata, roots, stored_names, is_wanted, is_filtered, columns, page_indexes, batch_rows })
    }

    pub fn root_names(&self) -> &[String] {
        &self.stored_names
    }

    pub fn fields(&self) -> &[Field] {
        &self.columns.fields
    }

    pub fn rows(&self) -> u64 {
        count_rows(&self.metadata.row_groups)
    }

    /// Each task, after the place in the file of its first row.
    pub fn placed_tasks(&self) -> Box<dyn Iterator<Item = (u64, Task<'_>)> + Send + '_> {
        let total = self.rows();
        if total == 0 {
            let cut = Cut { group: 0, rows: 0..0, read_ahead: None };
            return Box::new(std::iter::once((0, self.task(cut, 0, 0.0))));
        }
        let cuts = (0..self.metadata.row_groups.len()).flat_map(|group| self.cut(group));
        let mut rows_read = 0_u64;
        Box::new(cuts.map(move |cut| {
            let first_row = rows_read;
            rows_read += cut.rows.len() as u64;
            (first_row, self.task(cut, first_row, rows_read as f64 / total as f64))
        }))
    }

    /// For each batch, the values of the named top-level fields as JSON, in the order of the file's own.
    pub fn roots_as_json(self: Arc<Self>, names: Vec<String>) -> impl Iterator<Item = Result<JsonBatch>> + Send {
        let roots: Vec<usize> =
            (0..self.roots.len()).filter(|root| names.contains(&self.stored_names[*root])).collect();
        let cuts: Vec<Cut> = (0..self.metadata.row_groups.len()).flat_map(|group| self.cut(group)).collect();
        cuts.into_iter().map(move |cut| {
            let slice = Slice { file: &self, cut, is_sample: false, first_row: 0, last_struct: None };
            let mut columns = Vec::new();
            for root in &roots {
                columns.push((self.stored_names[*root].clone(), convert::as_json(&*slice.decode(*root)?)?));
            }
            Ok(JsonBatch { rows: slice.rows(), columns })
        })
    }

    /// Has a remote store fetch these roots of a row group.
    fn expect(&self, group: usize, roots: impl Iterator<Item = usize>) {
        let chunks = roots.flat_map(|root| self.chunks(group, root));
        self.blob.expect(&chunks.filter_map(|chunk| pages::byte_range(chunk).ok()).collect::<Vec<_>>());
    }

    /// Keeps the store some row groups ahead of this one. A filter may yet rule any of them out.
    fn expect_from(&self, first: usize) {
        if !self.is_filtered {
            for group in (first..self.metadata.row_groups.len()).take(GROUPS_AHEAD) {
                self.expect(group, self.wanted_roots());
            }
        }
    }

    fn wanted_roots(&self) -> impl Iterator<Item = usize> {
        (0..self.roots.len()).filter(|root| self.is_wanted[*root])
    }

    /// Some rows of one top-level field, from all of its pages in one row group.
    fn decode_chunks(&self, group: usize, root: usize, rows: &Range<usize>) -> Result<Box<dyn Array>> {
        let chunks = self.chunks(group, root).into_iter();
        let leaves = chunks.map(|chunk| Pages::whole(&self.blob, chunk)).collect::<Result<Vec<_>>>()?;
        let is_whole_group = rows.len() == self.metadata.row_groups[group].num_rows();
        let array = pages::decode(&leaves, &self.roots[root], if is_whole_group { None } else { Some(rows.clone()) })?;
        check_length(array, rows)
    }

    /// The same, from only the pages that hold the rows.
    fn decode_pages(&self, group: usize, root: usize, rows: &Range<usize>) -> Result<Box<dyn Array>> {
        let chunks = self.chunks(group, root);
        let fields = leaves::split(&self.roots[root]);
        if fields.len() != chunks.len() {
            return self.decode_chunks(group, root, rows);
        }
        let mut arrays = Vec::new();
        for ((chunk, field), index) in chunks.into_iter().zip(&fields).zip(self.page_indexes(group, root)?) {
            let (pages, rows_in_pages) = index.read(&self.blob, chunk, rows)?;
            arrays.push(pages::decode(&[pages], field, Some(rows_in_pages))?);
        }
        let arrays: Vec<&dyn Array> = arrays.iter().map(|array| &**array).collect();
        check_length(leaves::join(&self.roots[root], &arrays)?, rows)
    }

    fn page_indexes(&self, group: usize, root: usize) -> Result<&[PageIndex]> {
        let of_roots = self.page_indexes[group].get_or_init(|| self.roots.iter().map(|_| OnceLock::new()).collect());
        let build = || self.chunks(group, root).into_iter().map(|chunk| PageIndex::build(&self.blob, chunk)).collect();
        of_roots[root].get_or_init(build).as_deref().map_err(Error::clone)
    }

    /// How far it pays to decode past `rows`: to the end of the first page that they leave unfinished.
    fn end_of_read_ahead(&self, group: usize, root: usize, rows: &Range<usize>) -> Result<usize> {
        let page_ends = self.page_indexes(group, root)?.iter().map(|index| index.rows_of_page(rows.end - 1).end);
        let most_rows = BATCH_ROWS.min(CELLS_AHEAD / self.roots.len());
        let end = self.metadata.row_groups[group].num_rows().min(rows.start.saturating_add(most_rows));
        Ok(page_ends.fold(end, usize::min))
    }

    /// The batches of one row group. Where they are several, they share what is read ahead.
    fn cut(&self, group: usize) -> impl Iterator<Item = Cut> {
        let all_rows = self.metadata.row_groups[group].num_rows();
        let mut large = Vec::new();
        self.expect_from(group);
        for (root, field) in self.wanted_roots().map(|root| (root, &self.roots[root])) {
            // If the pages are damaged, that is reported when the column is read.
            let indexes = || self.page_indexes(group, root).ok();
            large.extend(LargeColumn::of(&self.blob, field, &self.chunks(group, root), all_rows, indexes));
        }
        let read_ahead: Arc<[ReadAhead]> = self.roots.iter().map(|_| ReadAhead::default()).collect();
        cut_group(all_rows, self.batch_rows, large).map(move |rows| {
            let read_ahead = if rows.len() < all_rows { Some(read_ahead.clone()) } else { None };
            Cut { group, rows, read_ahead }
        })
    }

    fn chunks(&self, group: usize, root: usize) -> Vec<&ColumnChunkMetadata> {
        self.metadata.row_groups[group]
            .columns_under_root_iter(&self.stored_names[root])
            .into_iter()
            .flatten()
            .collect()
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

    fn task(&self, mut cut: Cut, first_row: u64, done: f64) -> Task<'_> {
        Task::new(done, move |sample| {
            if let Some(sample) = sample {
                cut.rows.end = cut.rows.start + cut.rows.len().min(sample);
            }
            Ok(Slice { file: self, cut, is_sample: sample.is_some(), first_row, last_struct: None })
        })
    }
}

fn check_length(array: Box<dyn Array>, rows: &Range<usize>) -> Result<Box<dyn Array>> {
    if array.len() != rows.len() {
        return Err(undecodable(format_args!("{} values where the footer promises {}", array.len(), rows.len())));
    }
    Ok(array)
}

/// The only chunk of a field that has one value to a row: no list, and no struct of several fields.
fn flat_chunk<'a>(chunks: &[&'a ColumnChunkMetadata]) -> Option<&'a ColumnChunkMetadata> {
    match *chunks {
        [chunk] if !is_in_list(chunk) => Some(chunk),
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
        Ok(Box::new(self.placed_tasks().map(|(_, task)| Ok(task))))
    }

    fn info(&self) -> SourceInfo {
        self.columns.info.clone()
    }

    fn prepare(&self) {
        self.expect_from(0);
    }

    fn footer(&self) -> Option<Footer> {
        let Flattened { fields, leaves, .. } = &self.columns;
        let columns = fields.iter().enumerate().map(|(index, field)| self.footer_column(field, leaves.get(index)));
        Some(Footer::new(count_rows(&self.metadata.row_groups), columns.collect::<Option<_>>()?))
    }
}

/// Some rows of one row group.
struct Cut {
    group: usize,
    rows: Range<usize>,
    /// One for each root. `None` if the row group is one batch.
    read_ahead: Option<Arc<[ReadAhead]>>,
}

struct Slice<'a> {
    file: &'a Parquet,
    cut: Cut,
    /// No other batch follows it.
    is_sample: bool,
    /// The place in the file of its first row.
    first_row: u64,
    /// The fields of a struct are decoded together.
    last_struct: Option<(usize, Box<dyn Array>)>,
}

impl Slice<'_> {
    fn rows_in_file(&self) -> Range<u64> {
        self.first_row..self.first_row + self.rows() as u64
    }

    fn decode(&self, root: usize) -> Result<Box<dyn Array>> {
        let Self { file, cut: Cut { group, rows, read_ahead }, .. } = self;
        if rows.is_empty() {
            return empty_array(&file.roots[root].dtype);
        }
        file.expect(*group, std::iter::once(root));
        match read_ahead {
            None => file.decode_chunks(*group, root, rows),
            Some(_) if self.is_sample => file.decode_pages(*group, root, rows),
            Some(read_ahead) => {
                let end = file.end_of_read_ahead(*group, root, rows)?;
                read_ahead[root].get(rows, end, |rows| file.decode_pages(*group, root, rows))
            }
        }
    }
}

impl RawBatch for Slice<'_> {
    fn rows(&self) -> usize {
        self.cut.rows.len()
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
            _ => self.decode(*root)?,
        };
        let raw = convert::leaf(&*array, path);
        if !path.is_empty() {
            self.last_struct = Some((*root, array));
        }
        raw
    }

    fn extremes(&self, index: usize) -> Option<Column> {
        let Stated::Type { logical, .. } = &self.file.columns.fields.get(index)?.stated else { return None };
        let root = self.file.columns.leaves.get(index).filter(|_| self.rows() > 0)?.root;
        statistics::extremes(&self.file.statistics(self.cut.group, root)?, logical)
    }

    fn remarks(&self) -> Remarks {
        pandas::remarks(&self.file.columns, self.rows_in_file(), |root| self.decode(root))
    }
}
