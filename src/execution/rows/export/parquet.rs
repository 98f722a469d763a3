//! Differing rows as a Parquet file. Columns keep their types, but for those that only text holds exactly.

use std::io::Write;

use polars_arrow::array::{Array, BooleanArray, PrimitiveArray, Utf8ViewArray};
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field, TimeUnit};
use polars_arrow::record_batch::RecordBatchT;
use polars_error::PolarsError;
use polars_parquet::write::{
    CompressionOptions, Encoding, FileWriter, StatisticsOptions, Version, WriteOptions, row_group_iter,
};

use super::flat::{CellSource, FlatLayout};
use crate::error::{Error, ErrorKind, Result};
use crate::execution::rows::record::{Cells, Encoded, encode};
use crate::model::Side;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Cell, LogicalType};

const GROUP_BYTES: usize = 32 << 20;

pub(super) struct Writer<W: Write> {
    file: FileWriter<W>,
    schema: ArrowSchema,
    /// The encoded cells of the row group at hand.
    columns: Vec<Vec<u8>>,
    rows: usize,
    bytes: usize,
}

fn failure(error: PolarsError) -> Error {
    Error::new(ErrorKind::Io, error)
}

pub(super) fn storage(logical: &LogicalType, needs_text: bool, nanos_per_tick: Option<i64>) -> ArrowDataType {
    match logical {
        _ if needs_text => ArrowDataType::Utf8View,
        LogicalType::Bool => ArrowDataType::Boolean,
        LogicalType::Int { bits, signed } if *signed || *bits < 64 => ArrowDataType::Int64,
        LogicalType::Float { .. } | LogicalType::Decimal { .. } => ArrowDataType::Float64,
        LogicalType::Date => ArrowDataType::Date32,
        LogicalType::Timestamp { zone } => {
            let unit = if nanos_per_tick < Some(1000) { TimeUnit::Nanosecond } else { TimeUnit::Microsecond };
            ArrowDataType::Timestamp(unit, zone.as_ref().map(|_| "UTC".into()))
        }
        _ => ArrowDataType::Utf8View,
    }
}

/// A key whose two sides differ in type is written as text.
fn storage_of_column(flat: &FlatLayout<'_>, source: CellSource) -> ArrowDataType {
    let field = &flat.layout.fields[source.field];
    let [old, new] = Side::BOTH.map(|side| {
        let reading = field.on(source.side.unwrap_or(side))?;
        Some(storage(&reading.logical, reading.needs_text, reading.nanos_per_tick))
    });
    match old {
        Some(storage) if Some(&storage) == new.as_ref() => storage,
        _ => ArrowDataType::Utf8View,
    }
}

pub(super) fn schema(flat: &FlatLayout<'_>) -> ArrowSchema {
    let types = flat.sources.iter().map(|source| storage_of_column(flat, *source));
    let types = [ArrowDataType::Utf8View, ArrowDataType::Utf8View].into_iter().chain(types);
    // Any that are left hold the addresses of cells.
    let types = types.chain(std::iter::repeat(ArrowDataType::Utf8View));
    flat.names.iter().zip(types).map(|(name, dtype)| Field::new(name.into(), dtype, true)).collect()
}

impl<W: Write> Writer<W> {
    pub fn new(file: W, schema: ArrowSchema) -> Result<Self> {
        let options = WriteOptions {
            statistics: StatisticsOptions::default(),
            version: Version::V1,
            compression: CompressionOptions::Snappy,
            data_page_size: None,
        };
        let file = FileWriter::try_new(file, schema.clone(), options).map_err(failure)?;
        Ok(Self { file, columns: vec![Vec::new(); schema.len()], schema, rows: 0, bytes: 0 })
    }

    pub fn add<'a>(
        &mut self,
        labels: &[String],
        cells: impl Iterator<Item = (Encoded<'a>, &'a LogicalType)>,
    ) -> Result<()> {
        for (label, column) in labels.iter().zip(&mut self.columns) {
            encode(Cell::Text(label.as_bytes()), column);
        }
        let columns = self.columns.iter_mut().zip(self.schema.iter_values()).skip(labels.len());
        for ((cell, logical), (column, field)) in cells.zip(columns) {
            self.bytes += cell.0.len();
            if field.dtype == ArrowDataType::Utf8View
                && let Some(text) = cell.spell(logical)
            {
                encode(Cell::Text(text.as_bytes()), column);
            } else {
                encode(cell.cell(), column);
            }
        }
        self.rows += 1;
        self.bytes += self.columns.len();
        if self.bytes >= GROUP_BYTES { self.end_group() } else { Ok(()) }
    }

    fn end_group(&mut self) -> Result<()> {
        let arrays = self
            .columns
            .iter_mut()
            .zip(self.schema.iter_values())
            .map(|(cells, field)| array(Cells(&std::mem::take(cells)), &field.dtype));
        let batch = RecordBatchT::try_new(self.rows, self.schema.clone().into(), arrays.collect()).map_err(failure)?;
        let encodings = vec![vec![Encoding::Plain]; self.columns.len()].into();
        let group = row_group_iter(batch, encodings, self.file.parquet_schema().fields().to_vec(), self.file.options());
        self.bytes = 0;
        self.file.write(std::mem::take(&mut self.rows) as u64, group).map_err(failure)
    }

    pub fn finish(mut self) -> Result<()> {
        if self.rows > 0 {
            self.end_group()?;
        }
        self.file.end(None).map(drop).map_err(failure)
    }
}

fn array(cells: Cells<'_>, dtype: &ArrowDataType) -> Box<dyn Array> {
    let whole = |unit: i64| {
        cells.clone().map(move |cell| match cell.cell() {
            Cell::Int(value) => Some(value),
            Cell::Time(nanos) => i64::try_from(nanos.div_euclid(unit.into())).ok(),
            _ => None,
        })
    };
    let float = |cell: Encoded<'_>| match cell.cell() {
        Cell::Int(value) => Some(value as f64),
        Cell::Float(value) | Cell::Exact(value, _) => Some(value),
        _ => None,
    };
    match dtype {
        ArrowDataType::Boolean => whole(1).map(|value| Some(value? != 0)).collect::<BooleanArray>().boxed(),
        ArrowDataType::Int64 | ArrowDataType::Timestamp(TimeUnit::Nanosecond, _) => {
            whole(1).collect::<PrimitiveArray<i64>>().to(dtype.clone()).boxed()
        }
        ArrowDataType::Timestamp(..) => whole(1000).collect::<PrimitiveArray<i64>>().to(dtype.clone()).boxed(),
        ArrowDataType::Date32 => whole(SECONDS_PER_DAY * NANOS_PER_SECOND)
            .map(|days| i32::try_from(days?).ok())
            .collect::<PrimitiveArray<i32>>()
            .to(dtype.clone())
            .boxed(),
        ArrowDataType::Float64 => cells.map(float).collect::<PrimitiveArray<f64>>().boxed(),
        _ => Utf8ViewArray::from_slice(cells.map(|cell| cell.spell(&LogicalType::STRING)).collect::<Vec<_>>()).boxed(),
    }
}
