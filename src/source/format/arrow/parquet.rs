//! Parquet, a column of a row group at a time.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use polars_arrow::array::{Array, new_empty_array};
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, ExtensionType, Field as ArrowField, TimeUnit};
use polars_parquet::parquet::statistics::Statistics;
use polars_parquet::read::schema::{SchemaInferenceOptions, infer_schema_with_options};
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, FileMetadata, Filter, ParquetType, PhysicalType, PrimitiveLogicalType,
    column_iter_to_arrays, read_metadata,
};

use super::pages::{PageIndex, whole_chunk};
use super::schema::{Flattened, Leaf, flatten};
use super::{BATCH_ROWS, convert, undecodable};
use crate::error::{Error, Result};
use crate::model::value::LogicalType;
use crate::model::value::number::widen_float;
use crate::model::{Footer, FooterColumn};
use crate::source::reader::{Field, Raw, RawBatch, Reader, SourceInfo, Stated, Task, Tasks};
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
    pub fn open(blob: Blob, batch_rows: Option<usize>) -> Result<Self> {
        if blob.slice(blob.len().saturating_sub(4), 4)? != b"PAR1" {
            return Err(Error::damaged("the Parquet file is cut short: its footer is missing")
                .at("the end")
                .advise("copy or write it again"));
        }
        let metadata = read_metadata(&mut blob.reader()?).map_err(undecodable)?;
        let schema = arrow_schema(&metadata)?;
        let roots: Vec<_> = schema.iter_values().cloned().collect();
        let batch_rows = batch_rows.unwrap_or(BATCH_ROWS);
        let indexes = |rows: usize| roots.iter().filter(|_| rows > batch_rows).map(|_| OnceLock::new()).collect();
        let page_indexes = metadata.row_groups.iter().map(|group| indexes(group.num_rows())).collect();
        Ok(Self { blob, columns: flatten(&schema)?, metadata, roots, page_indexes, batch_rows })
    }

    fn decode(&self, group: usize, root: usize, rows: &Range<usize>) -> Result<Box<dyn Array>> {
        let field = &self.roots[root];
        if rows.is_empty() {
            return Ok(new_empty_array(field.dtype.clone()));
        }
        let chunks = self.chunks(group, root);
        let (pages, range) = match (&chunks[..], self.page_indexes[group].get(root)) {
            ([chunk], Some(index)) if chunk.descriptor().descriptor.max_rep_level == 0 => {
                let index = index.get_or_init(|| PageIndex::build(&self.blob, chunk)).as_ref().map_err(Error::clone)?;
                index.read(&self.blob, chunk, rows).map(|(pages, range)| (vec![pages], range))?
            }
            _ => (chunks.iter().map(|chunk| whole_chunk(&self.blob, chunk)).collect::<Result<_>>()?, rows.clone()),
        };
        let pages = pages.into_iter().map(|pages| BasicDecompressor::new(pages, Vec::new())).collect();
        let types = chunks.iter().map(|chunk| &chunk.descriptor().descriptor.primitive_type).collect();
        let filter = (rows.len() < self.metadata.row_groups[group].num_rows()).then_some(Filter::Range(range));
        let (mut arrays, _) = column_iter_to_arrays(pages, types, field.clone(), filter).map_err(undecodable)?;
        let array = match arrays.len() {
            1 => arrays.remove(0),
            _ => concatenate(&arrays.iter().map(|array| &**array).collect::<Vec<_>>()).map_err(undecodable)?,
        };
        if array.len() != rows.len() {
            return Err(undecodable(format_args!("{} values where the footer promises {}", array.len(), rows.len())));
        }
        Ok(array)
    }

    /// The file's own total is sometimes wrong; the row groups are what is read.
    fn footer_rows(&self) -> u64 {
        self.metadata.row_groups.iter().map(|group| group.num_rows() as u64).fold(0, u64::saturating_add)
    }

    fn chunks(&self, group: usize, root: usize) -> Vec<&ColumnChunkMetadata> {
        self.metadata.row_groups[group].columns_under_root_iter(&self.roots[root].name).into_iter().flatten().collect()
    }

    fn footer_column(&self, field: &Field, leaf: &Leaf) -> Option<FooterColumn> {
        let (Stated::Type { logical, .. }, Some(required)) = (field.stated.clone(), field.required) else {
            return None;
        };
        let groups =
            (0..self.metadata.row_groups.len()).filter(|group| self.metadata.row_groups[*group].num_rows() > 0);
        let statistics: Vec<_> = groups
            .map(|group| match self.chunks(group, leaf.root)[..] {
                [chunk] if chunk.descriptor().descriptor.max_rep_level == 0 => {
                    chunk.statistics(&self.metadata.footer_buf)?.ok()
                }
                _ => None,
            })
            .collect();
        let nulls = statistics.iter().map(|stated| null_count(stated.as_ref()?)).sum::<Option<u64>>();
        // Bounds of other types may be truncated, or sorted in an order of their own.
        let is_plain = matches!(logical, LogicalType::Int { signed: true, .. } | LogicalType::Float { .. });
        let ranges: Option<Vec<_>> =
            statistics.iter().map(|stated| range(stated.as_ref().filter(|_| is_plain)?)).collect();
        let range = ranges.and_then(|ranges| ranges.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))));
        Some(FooterColumn {
            name: field.name.clone(),
            logical,
            required,
            nulls: if required { Some(0) } else { nulls },
            range,
        })
    }
}

fn arrow_schema(metadata: &FileMetadata) -> Result<ArrowSchema> {
    // In nanoseconds, INT96 overflows outside 1677 to 2262.
    let options = SchemaInferenceOptions { int96_coerce_to_timeunit: TimeUnit::Microsecond };
    let mut schema = infer_schema_with_options(metadata, &Some(options)).map_err(undecodable)?;
    for (field, stored) in schema.iter_values_mut().zip(metadata.schema().fields()) {
        let ParquetType::PrimitiveType(stored) = stored else { continue };
        match &mut field.dtype {
            ArrowDataType::Timestamp(unit, _) if stored.physical_type == PhysicalType::Int96 => {
                *unit = TimeUnit::Microsecond
            }
            ArrowDataType::Dictionary(_, values, _) => field.dtype = std::mem::take(values),
            inner @ ArrowDataType::FixedSizeBinary(16) if stored.logical_type == Some(PrimitiveLogicalType::Uuid) => {
                *inner = ArrowDataType::Extension(Box::new(ExtensionType {
                    name: "arrow.uuid".into(),
                    inner: inner.clone(),
                    metadata: None,
                }));
            }
            _ => {}
        }
    }
    Ok(schema)
}

fn null_count(statistics: &Statistics) -> Option<u64> {
    let count = match statistics {
        Statistics::Binary(stated) => stated.null_count,
        Statistics::Boolean(stated) => stated.null_count,
        Statistics::FixedLen(stated) => stated.null_count,
        Statistics::Int32(stated) => stated.null_count,
        Statistics::Int64(stated) => stated.null_count,
        Statistics::Int96(stated) => stated.null_count,
        Statistics::Float(stated) => stated.null_count,
        Statistics::Double(stated) => stated.null_count,
    };
    u64::try_from(count?).ok()
}

fn range(statistics: &Statistics) -> Option<(f64, f64)> {
    let (least, most) = match statistics {
        Statistics::Int32(stated) => (stated.min_value?.into(), stated.max_value?.into()),
        Statistics::Int64(stated) => (stated.min_value? as f64, stated.max_value? as f64),
        Statistics::Float(stated) => (widen_float(stated.min_value?), widen_float(stated.max_value?)),
        Statistics::Double(stated) => (stated.min_value?, stated.max_value?),
        _ => return None,
    };
    (least.is_finite() && most.is_finite()).then_some((least, most))
}

impl Reader for Parquet {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let total = self.footer_rows();
        let slices = self.metadata.row_groups.iter().enumerate().flat_map(move |(group, stated)| {
            let rows = stated.num_rows();
            (0..rows).step_by(self.batch_rows).map(move |start| (group, start..rows.min(start + self.batch_rows)))
        });
        let mut read = 0;
        Ok(Box::new(slices.chain((total == 0).then_some((0, 0..0))).map(move |(group, rows)| {
            read += rows.len();
            Ok(Task::new(read as f64 / total.max(1) as f64, move |sample| {
                let rows = rows.start..sample.map_or(rows.end, |sample| rows.end.min(rows.start + sample));
                Ok(Slice { file: self, group, rows, last_struct: None })
            }))
        })))
    }

    fn info(&self) -> SourceInfo {
        self.columns.info.clone()
    }

    fn footer(&self) -> Option<Footer> {
        let columns =
            self.columns.fields.iter().zip(&self.columns.leaves).map(|(field, leaf)| self.footer_column(field, leaf));
        Some(Footer { rows: self.footer_rows(), columns: columns.collect::<Option<_>>()? })
    }
}

struct Slice<'a> {
    file: &'a Parquet,
    group: usize,
    rows: Range<usize>,
    /// The fields of a struct are decoded together.
    last_struct: Option<(usize, Box<dyn Array>)>,
}

impl RawBatch for Slice<'_> {
    fn rows(&self) -> usize {
        self.rows.len()
    }

    fn fields(&self) -> Arc<[Field]> {
        self.file.columns.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let Leaf { root, path } = &self.file.columns.leaves[index];
        let array = match self.last_struct.take() {
            Some((last, array)) if last == *root => array,
            _ => self.file.decode(self.group, *root, &self.rows)?,
        };
        let raw = convert::leaf(&*array, path);
        self.last_struct = (!path.is_empty()).then_some((*root, array));
        raw
    }
}
