//! Feather version 1, which R's `feather` package and pandas before 2020 wrote.
//!
//! Each column is one uncompressed array in Arrow's layout, and a footer says where. `feather.fbs` in Arrow has the slots.

use std::ops::Range;

use polars_arrow::array::{
    Array, BinaryArray, BooleanArray, DictionaryArray, PrimitiveArray, Utf8Array, new_null_array,
};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field, IntegerType, PhysicalType, PrimitiveType, TimeUnit};
use polars_arrow::offset::OffsetsBuffer;
use polars_arrow::types::NativeType;

use super::batch_size::{BATCH_BYTES, BATCH_ROWS};
use super::decoder::{Decoded, call_decoder, downcast, undecodable};
use super::flat_table::Table;
use crate::error::{Error, Result};
use crate::source::store::blob::Blob;

pub(super) const MAGIC: &[u8] = b"FEA1";

pub(super) struct Feather {
    blob: Blob,
    pub schema: ArrowSchema,
    columns: Vec<Column>,
    rows: usize,
    rows_read: usize,
    /// Each part of an array is padded to a multiple of this.
    alignment: usize,
}

struct Column {
    values: Stored,
    /// The labels of a factor, to which the values are keys.
    levels: Option<Box<dyn Array>>,
}

/// Validity bits if it has nulls, then offsets if its values vary in size, then the values.
struct Stored {
    dtype: ArrowDataType,
    offset: usize,
    length: usize,
    has_nulls: bool,
}

impl Feather {
    pub fn open(blob: &Blob) -> Result<Self> {
        let footer = read_footer(blob)?;
        let table = Table::root(&footer).ok_or_else(damaged)?;
        let mut file = Self {
            blob: blob.clone(),
            schema: ArrowSchema::default(),
            columns: Vec::new(),
            rows: count(table, 1, blob).ok_or_else(damaged)?,
            rows_read: 0,
            alignment: if i32::from_le_bytes(table.number(3)) < 2 { 1 } else { 8 },
        };
        for column in table.tables(2).ok_or_else(damaged)? {
            file.add_column(column)?;
        }
        Ok(file)
    }

    fn add_column(&mut self, column: Table<'_>) -> Result<()> {
        let mut values = self.stored(column.table(1)).ok_or_else(damaged)?;
        let mut levels = None;
        match (column.number(2), column.table(3)) {
            ([0], _) => {}
            ([1], Some(category)) => {
                let stored = self.stored(category.table(0)).ok_or_else(damaged)?;
                levels = Some(self.array(&stored, 0..stored.length)?);
            }
            ([2], Some(timestamp)) => {
                let zone = timestamp.text(1).filter(|zone| !zone.is_empty());
                values.dtype = ArrowDataType::Timestamp(unit(timestamp)?, zone.map(Into::into));
            }
            ([3], _) => values.dtype = ArrowDataType::Date32,
            ([4], Some(time)) if values.dtype == ArrowDataType::Int64 => {
                values.dtype = ArrowDataType::Time64(unit(time)?)
            }
            ([4], Some(time)) => values.dtype = ArrowDataType::Time32(unit(time)?),
            _ => return Err(damaged()),
        }
        let name = column.text(0).ok_or_else(damaged)?;
        if values.length != self.rows {
            return Err(damaged());
        }
        let dtype = levels.as_ref().map_or(&values.dtype, |levels| levels.dtype()).clone();
        if self.schema.insert(name.into(), Field::new(name.into(), dtype, true)).is_some() {
            return Err(undecodable("two columns have one name"));
        }
        self.columns.push(Column { values, levels });
        Ok(())
    }

    fn stored(&self, array: Option<Table<'_>>) -> Option<Stored> {
        use ArrowDataType as Arrow;
        let array = array?;
        let dtype = match array.number(0) {
            [0] => Arrow::Boolean,
            [1] => Arrow::Int8,
            [2] => Arrow::Int16,
            [3 | 15] => Arrow::Int32,
            [4 | 14] => Arrow::Int64,
            [5] => Arrow::UInt8,
            [6] => Arrow::UInt16,
            [7] => Arrow::UInt32,
            [8] => Arrow::UInt64,
            [9] => Arrow::Float32,
            [10] => Arrow::Float64,
            [11] => Arrow::Utf8,
            [12] => Arrow::Binary,
            [17] => Arrow::LargeUtf8,
            [18] => Arrow::LargeBinary,
            _ => return None,
        };
        let [offset, length, nulls] = [2, 3, 4].map(|slot| count(array, slot, &self.blob));
        Some(Stored { dtype, offset: offset?, length: length?, has_nulls: nulls? > 0 })
    }

    pub fn read(&mut self) -> Result<Option<Decoded>> {
        let mut rows = self.rows_read..self.rows.min(self.rows_read + BATCH_ROWS);
        if rows.is_empty() {
            return Ok(None);
        }
        for column in &self.columns {
            while rows.len() > 8 && self.text_bytes(&column.values, &rows)? > BATCH_BYTES as i64 {
                rows.end = rows.start + (rows.len() / 2).next_multiple_of(8);
            }
        }
        self.rows_read = rows.end;
        let mut arrays = Vec::new();
        for column in &self.columns {
            let values = self.array(&column.values, rows.clone())?;
            arrays.push(match &column.levels {
                Some(levels) => factor(&*values, levels.clone())?,
                None => values,
            });
        }
        Ok(Some(Decoded { rows: rows.len(), arrays }))
    }

    pub fn share_read(&self) -> f64 {
        self.rows_read as f64 / self.rows as f64
    }

    /// Nothing, if the values are all of one size.
    fn text_bytes(&self, stored: &Stored, rows: &Range<usize>) -> Result<i64> {
        let start = self.past_validity(stored);
        let offset_of = |row: usize| -> Result<i64> {
            Ok(match stored.dtype {
                ArrowDataType::Utf8 | ArrowDataType::Binary => self.numbers::<i32>(start, row..row + 1)?[0].into(),
                ArrowDataType::LargeUtf8 | ArrowDataType::LargeBinary => self.numbers::<i64>(start, row..row + 1)?[0],
                _ => 0,
            })
        };
        Ok(offset_of(rows.end)?.saturating_sub(offset_of(rows.start)?))
    }

    fn past_validity(&self, stored: &Stored) -> usize {
        let bits = if stored.has_nulls { stored.length } else { 0 };
        stored.offset + bits.div_ceil(8).next_multiple_of(self.alignment)
    }

    /// `rows` starts at a multiple of 8.
    fn array(&self, stored: &Stored, rows: Range<usize>) -> Result<Box<dyn Array>> {
        let validity = if stored.has_nulls { Some(self.bits(stored.offset, &rows)?) } else { None };
        let start = self.past_validity(stored);
        let dtype = stored.dtype.clone();
        match dtype.to_physical_type() {
            PhysicalType::Boolean => Ok(BooleanArray::new(dtype, self.bits(start, &rows)?, validity).boxed()),
            PhysicalType::Primitive(primitive) => {
                let read = match primitive {
                    PrimitiveType::Int8 => Self::primitive::<i8>,
                    PrimitiveType::Int16 => Self::primitive::<i16>,
                    PrimitiveType::Int32 => Self::primitive::<i32>,
                    PrimitiveType::Int64 => Self::primitive::<i64>,
                    PrimitiveType::UInt8 => Self::primitive::<u8>,
                    PrimitiveType::UInt16 => Self::primitive::<u16>,
                    PrimitiveType::UInt32 => Self::primitive::<u32>,
                    PrimitiveType::UInt64 => Self::primitive::<u64>,
                    PrimitiveType::Float32 => Self::primitive::<f32>,
                    _ => Self::primitive::<f64>,
                };
                Ok(read(self, dtype, start, rows)?.with_validity(validity))
            }
            PhysicalType::Utf8 | PhysicalType::Binary => self.texts::<i32>(stored, start, rows, validity),
            _ => self.texts::<i64>(stored, start, rows, validity),
        }
    }

    fn primitive<T: NativeType>(
        &self,
        dtype: ArrowDataType,
        start: usize,
        rows: Range<usize>,
    ) -> Result<Box<dyn Array>> {
        let values = self.numbers::<T>(start, rows)?;
        Ok(call_decoder(|| PrimitiveArray::try_new(dtype, values.into(), None))?.boxed())
    }

    fn texts<O: NativeType + Into<i64>>(
        &self,
        stored: &Stored,
        start: usize,
        rows: Range<usize>,
        validity: Option<Bitmap>,
    ) -> Result<Box<dyn Array>> {
        let offsets: Vec<i64> =
            self.numbers::<O>(start, rows.start..rows.end + 1)?.into_iter().map(Into::into).collect();
        let (first, last) = (offsets[0], offsets[rows.len()]);
        if first < 0 || last < first {
            return Err(damaged());
        }
        let values_start = start + ((stored.length + 1) * size_of::<O>()).next_multiple_of(self.alignment);
        let bytes = self.bytes(values_start.saturating_add(first as usize), (last - first) as usize)?.into();
        let offsets: Vec<i64> = offsets.iter().map(|offset| offset.saturating_sub(first)).collect();
        let offsets = call_decoder(|| OffsetsBuffer::try_from(offsets))?;
        if matches!(stored.dtype, ArrowDataType::Utf8 | ArrowDataType::LargeUtf8) {
            Ok(call_decoder(|| Utf8Array::try_new(ArrowDataType::LargeUtf8, offsets, bytes, validity))?.boxed())
        } else {
            Ok(call_decoder(|| BinaryArray::try_new(ArrowDataType::LargeBinary, offsets, bytes, validity))?.boxed())
        }
    }

    fn numbers<T: NativeType>(&self, start: usize, rows: Range<usize>) -> Result<Vec<T>> {
        let bytes = self.bytes(start + rows.start * size_of::<T>(), rows.len() * size_of::<T>())?;
        Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }

    fn bits(&self, start: usize, rows: &Range<usize>) -> Result<Bitmap> {
        Ok(Bitmap::from_u8_vec(self.bytes(start + rows.start / 8, rows.len().div_ceil(8))?, rows.len()))
    }

    fn bytes(&self, start: usize, length: usize) -> Result<Vec<u8>> {
        if start.saturating_add(length) as u64 > self.blob.len() {
            return Err(damaged());
        }
        Ok(self.blob.slice(start as u64, length as u64)?)
    }
}

fn read_footer(blob: &Blob) -> Result<Vec<u8>> {
    let end = blob.len().saturating_sub(8);
    let tail = blob.slice(end, 8)?;
    let Some((length, MAGIC)) = tail.split_first_chunk() else {
        return Err(Error::damaged("the Feather file is cut short: its footer is missing")
            .at("the end")
            .advise("copy or write it again"));
    };
    let length = u64::from(u32::from_le_bytes(*length));
    Ok(blob.slice(end.checked_sub(length).ok_or_else(damaged)?, length)?)
}

/// A count or an offset. No file has more values than bits, so nothing that is computed from one overflows.
fn count(table: Table<'_>, slot: usize, blob: &Blob) -> Option<usize> {
    let count = u64::from_le_bytes(table.number(slot));
    if count / 8 > blob.len() { None } else { usize::try_from(count).ok() }
}

fn unit(table: Table<'_>) -> Result<TimeUnit> {
    match table.number(0) {
        [0] => Ok(TimeUnit::Second),
        [1] => Ok(TimeUnit::Millisecond),
        [2] => Ok(TimeUnit::Microsecond),
        [3] => Ok(TimeUnit::Nanosecond),
        _ => Err(damaged()),
    }
}

fn factor(keys: &dyn Array, levels: Box<dyn Array>) -> Result<Box<dyn Array>> {
    fn widen<T: NativeType + Into<i64>>(keys: &dyn Array) -> Result<PrimitiveArray<i64>> {
        Ok(downcast::<PrimitiveArray<T>>(keys)?.iter().map(|key| key.map(|key| (*key).into())).collect())
    }
    if keys.null_count() == keys.len() {
        return Ok(new_null_array(levels.dtype().clone(), keys.len()));
    }
    let keys = match keys.dtype() {
        ArrowDataType::Int8 => widen::<i8>(keys)?,
        ArrowDataType::Int16 => widen::<i16>(keys)?,
        ArrowDataType::Int32 => widen::<i32>(keys)?,
        _ => widen::<i64>(keys)?,
    };
    let dtype = ArrowDataType::Dictionary(IntegerType::Int64, Box::new(levels.dtype().clone()), false);
    Ok(call_decoder(|| DictionaryArray::try_new(dtype, keys, levels))?.boxed())
}

fn damaged() -> Error {
    undecodable("the footer does not match the columns")
}
