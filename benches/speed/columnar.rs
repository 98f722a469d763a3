//! Writes arrays as Parquet and as Arrow IPC.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use polars_arrow::array::{Array, ListArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field};
use polars_arrow::io::ipc::write as ipc;
use polars_arrow::offset::Offsets;
use polars_arrow::record_batch::{RecordBatch, RecordBatchT};
use polars_parquet::write::{
    CompressionOptions, Encoding, FileWriter, StatisticsOptions, Version, WriteOptions, row_group_iter,
};

use crate::BenchResult;

/// The named arrays of one row group or record batch.
pub type Columns = Vec<(&'static str, Box<dyn Array>)>;

pub fn lists(lengths: impl Iterator<Item = usize>, items: Box<dyn Array>) -> BenchResult<Box<dyn Array>> {
    let dtype = ListArray::<i64>::default_datatype(items.dtype().clone());
    Ok(ListArray::try_new(dtype, Offsets::<i64>::try_from_lengths(lengths)?.into(), items, None)?.boxed())
}

fn schema(columns: &Columns) -> Arc<ArrowSchema> {
    Arc::new(columns.iter().map(|(name, array)| Field::new((*name).into(), array.dtype().clone(), true)).collect())
}

fn record_batch(columns: Columns) -> BenchResult<RecordBatch> {
    let (rows, schema) = (columns[0].1.len(), schema(&columns));
    Ok(RecordBatchT::try_new(rows, schema, columns.into_iter().map(|(_, array)| array).collect())?)
}

/// Labels have a dictionary, and nothing else has.
fn encoding(name: &str, array: &dyn Array) -> Encoding {
    if *array.dtype() == ArrowDataType::Utf8View && name != "text" { Encoding::RleDictionary } else { Encoding::Plain }
}

pub fn write_parquet(path: &Path, groups: impl IntoIterator<Item = Columns>) -> BenchResult<()> {
    let options = WriteOptions {
        statistics: StatisticsOptions::default(),
        version: Version::V1,
        compression: CompressionOptions::Snappy,
        data_page_size: None,
    };
    let mut groups = groups.into_iter().peekable();
    let first = groups.peek().ok_or("there are no rows")?;
    let encodings: Vec<_> = first.iter().map(|(name, array)| vec![encoding(name, &**array)]).collect();
    let mut file = FileWriter::try_new(File::create(path)?, ArrowSchema::clone(&schema(first)), options)?;
    for group in groups {
        let batch = record_batch(group)?;
        let fields = file.parquet_schema().fields().to_vec();
        file.write(batch.len() as u64, row_group_iter(batch, encodings.clone().into(), fields, options))?;
    }
    file.end(None)?;
    Ok(())
}

pub fn write_arrow(path: &Path, columns: Columns) -> BenchResult<()> {
    let options = ipc::WriteOptions { compression: None };
    let mut file = ipc::FileWriter::try_new(File::create(path)?, schema(&columns), None, options)?;
    file.write(&record_batch(columns)?, None)?;
    Ok(file.finish()?)
}
