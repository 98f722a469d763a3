//! Builds plain arrays from the layouts of Arrow IPC that polars lacks, such as list views and runs.
//!
//! A record batch lists a node for each array and a few buffers for each node, parents first. Polars still does all
//! the decoding: it is handed one array, or one buffer, at a time, as a batch of its own.

use std::collections::VecDeque;
use std::io::Cursor;
use std::ops::Range;

use polars_arrow::array::{
    Array, BooleanArray, FixedSizeBinaryArray, FixedSizeListArray, ListArray, MapArray, NullArray, PrimitiveArray,
    StructArray,
};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, Field as ArrowField};
use polars_arrow::io::ipc::read::Dictionaries;
use polars_arrow::io::ipc::read::common::read_record_batch;
use polars_arrow::io::ipc::{IpcField, IpcSchema};
use polars_arrow::offset::{Offset, Offsets, OffsetsBuffer};
use polars_arrow::types::{NativeType, i256};
use polars_arrow_format::ipc::planus::{Builder, ReadAsRoot};
use polars_arrow_format::ipc::{
    BodyCompression, Buffer, Field, FieldNode, MetadataVersion, RecordBatch, RecordBatchRef, Type, UnionMode,
};
use polars_utils::bool::UnsafeBool;

use super::decoder::{call_decoder, downcast, empty_array, undecodable};
use super::plain_schema::{children, is_plain};
use crate::error::{Error, Result};

/// Runs and views can make any number of values from a few bytes.
const MOST_VALUES: usize = 1 << 27;

/// Part of a record batch.
#[derive(Default)]
struct Parts {
    nodes: VecDeque<FieldNode>,
    buffers: VecDeque<Buffer>,
    /// How many further buffers each array of string views has.
    variadic_counts: VecDeque<i64>,
}

pub(super) struct Body<'a> {
    unread: Parts,
    bytes: &'a [u8],
    compression: Option<Box<BodyCompression>>,
    dictionaries: &'a Dictionaries,
    is_little_endian: bool,
}

impl<'a> Body<'a> {
    pub fn new(batch: RecordBatch, bytes: &'a [u8], dictionaries: &'a Dictionaries, is_little_endian: bool) -> Self {
        let unread = Parts {
            nodes: batch.nodes.unwrap_or_default().into(),
            buffers: batch.buffers.unwrap_or_default().into(),
            variadic_counts: batch.variadic_buffer_counts.unwrap_or_default().into(),
        };
        Self { unread, bytes, compression: batch.compression, dictionaries, is_little_endian }
    }

    /// The next array, which is stored as `stored`. `dtype` and `ipc` are from the plain schema.
    pub fn read(&mut self, stored: &Field, dtype: &ArrowDataType, ipc: &IpcField) -> Result<Box<dyn Array>> {
        match &stored.type_ {
            _ if is_plain(stored) => self.read_as(stored, dtype, ipc),
            Some(Type::Interval(_)) => self.read_as(stored, dtype, ipc),
            Some(Type::Decimal(_)) => {
                let bytes = self.read_as(stored, &ArrowDataType::FixedSizeBinary(32), ipc)?;
                let bytes = downcast::<FixedSizeBinaryArray>(&*bytes)?;
                let from_bytes = if self.is_little_endian { i256::from_le_bytes } else { i256::from_be_bytes };
                let values = bytes.values().as_chunks().0.iter().copied().map(from_bytes).collect();
                boxed(|| PrimitiveArray::try_new(dtype.clone(), values, bytes.validity().cloned()))
            }
            Some(Type::Union(_)) => {
                let length = length_of(self.unread.nodes.front().ok_or_else(mismatch)?)?;
                self.take(stored, &mut Parts::default())?;
                boxed(|| NullArray::try_new(dtype.clone(), length))
            }
            Some(Type::RunEndEncoded(_)) => self.read_runs(stored, dtype, ipc),
            _ => self.read_nested(stored, dtype, ipc),
        }
    }

    fn read_runs(&mut self, stored: &Field, dtype: &ArrowDataType, ipc: &IpcField) -> Result<Box<dyn Array>> {
        let length = length_of(&next(&mut self.unread.nodes)?)?;
        let [ends, values] = children(stored) else { return Err(mismatch()) };
        let Some(Type::Int(int)) = &ends.type_ else { return Err(mismatch()) };
        let runs = length_of(&next(&mut self.unread.nodes)?)?;
        let _validity = next(&mut self.unread.buffers)?;
        let ends = self.integers(runs, int.bit_width)?;
        let values = self.read(values, dtype, ipc)?;

        let mut pieces = Vec::new();
        let mut start = 0;
        for (run, end) in ends.into_iter().enumerate() {
            let end = end.min(length);
            repeat(slice(&*values, run..run + 1)?, end.checked_sub(start).ok_or_else(mismatch)?, &mut pieces)?;
            start = end;
        }
        if start == length { join(&pieces, dtype) } else { Err(mismatch()) }
    }

    /// A list view, or a struct or list that holds something which is not plain.
    fn read_nested(&mut self, stored: &Field, dtype: &ArrowDataType, ipc: &IpcField) -> Result<Box<dyn Array>> {
        use ArrowDataType::{FixedSizeList, LargeList, List, Map, Struct};
        let node = next(&mut self.unread.nodes)?;
        let length = length_of(&node)?;
        let validity = self.validity(&node)?;
        let plain = dtype.clone();
        match (dtype.to_storage(), children(stored), &ipc.fields[..]) {
            (Struct(fields), stored, ipc) => {
                let mut arrays = Vec::new();
                for ((field, stored), ipc) in fields.iter().zip(stored).zip(ipc) {
                    arrays.push(self.read(stored, &field.dtype, ipc)?);
                }
                boxed(|| StructArray::try_new(plain, length, arrays, validity))
            }
            (FixedSizeList(item, _), [stored_item], [ipc]) => {
                let items = self.read(stored_item, &item.dtype, ipc)?;
                boxed(|| FixedSizeListArray::try_new(plain, length, items, validity))
            }
            (List(item) | LargeList(item) | Map(item, _), [stored_item], [ipc]) => {
                let ranges = self.ranges(stored, length, validity.as_ref())?;
                let items = gather(&*self.read(stored_item, &item.dtype, ipc)?, &ranges)?;
                match dtype.to_storage() {
                    List(_) => boxed(|| ListArray::<i32>::try_new(plain, offsets(&ranges)?, items, validity)),
                    LargeList(_) => boxed(|| ListArray::<i64>::try_new(plain, offsets(&ranges)?, items, validity)),
                    _ => boxed(|| MapArray::try_new(plain, offsets(&ranges)?, items, validity)),
                }
            }
            _ => Err(mismatch()),
        }
    }

    /// The place of each list among the items.
    fn ranges(&mut self, stored: &Field, lists: usize, validity: Option<&Bitmap>) -> Result<Vec<Range<usize>>> {
        let bits = if matches!(stored.type_, Some(Type::LargeList(_) | Type::LargeListView(_))) { 64 } else { 32 };
        if !matches!(stored.type_, Some(Type::ListView(_) | Type::LargeListView(_))) {
            let offsets = self.integers(if lists == 0 { 0 } else { lists + 1 }, bits)?;
            return Ok(offsets.windows(2).map(|pair| pair[0]..pair[1]).collect());
        }
        let starts = self.integers(lists, bits)?;
        let sizes = self.integers(lists, bits)?;
        let mut ranges = Vec::new();
        for (row, (start, size)) in starts.into_iter().zip(sizes).enumerate() {
            let is_null = validity.is_some_and(|bits| bits.get(row) == Some(false));
            ranges.push(if is_null { 0..0 } else { start..start.saturating_add(size) });
        }
        Ok(ranges)
    }

    fn validity(&mut self, node: &FieldNode) -> Result<Option<Bitmap>> {
        if node.null_count == 0 {
            next(&mut self.unread.buffers)?;
            return Ok(None);
        }
        let bits = self.read_buffer(length_of(node)?, &ArrowDataType::Boolean)?;
        Ok(Some(downcast::<BooleanArray>(&*bits)?.values().clone()))
    }

    fn integers(&mut self, count: usize, bits: i32) -> Result<Vec<usize>> {
        fn widen<T: NativeType + TryInto<usize>>(array: &dyn Array) -> Result<Vec<usize>> {
            let values = downcast::<PrimitiveArray<T>>(array)?.values();
            values.iter().map(|value| (*value).try_into().map_err(|_| mismatch())).collect()
        }
        match bits {
            16 => widen::<i16>(&*self.read_buffer(count, &ArrowDataType::Int16)?),
            32 => widen::<i32>(&*self.read_buffer(count, &ArrowDataType::Int32)?),
            _ => widen::<i64>(&*self.read_buffer(count, &ArrowDataType::Int64)?),
        }
    }

    /// The next buffer, as an array without nulls.
    fn read_buffer(&mut self, length: usize, dtype: &ArrowDataType) -> Result<Box<dyn Array>> {
        let node = FieldNode { length: length as i64, null_count: 0 };
        let buffers = [Buffer { offset: 0, length: 0 }, next(&mut self.unread.buffers)?];
        let parts = Parts { nodes: [node].into(), buffers: buffers.into(), ..Parts::default() };
        self.decode(parts, dtype, &IpcField::default())
    }

    fn read_as(&mut self, stored: &Field, dtype: &ArrowDataType, ipc: &IpcField) -> Result<Box<dyn Array>> {
        let mut parts = Parts::default();
        self.take(stored, &mut parts)?;
        self.decode(parts, dtype, ipc)
    }

    /// Moves the nodes and buffers of the next array, with those of its children, to `parts`.
    fn take(&mut self, stored: &Field, parts: &mut Parts) -> Result<()> {
        parts.nodes.push_back(next(&mut self.unread.nodes)?);
        let buffers = match &stored.type_ {
            _ if stored.dictionary.is_some() => 2,
            Some(Type::Null(_) | Type::RunEndEncoded(_)) => 0,
            Some(Type::Struct(_) | Type::FixedSizeList(_)) => 1,
            Some(Type::Union(union)) if union.mode == UnionMode::Sparse => 1,
            Some(Type::Binary(_) | Type::LargeBinary(_) | Type::Utf8(_) | Type::LargeUtf8(_)) => 3,
            Some(Type::ListView(_) | Type::LargeListView(_)) => 3,
            Some(Type::BinaryView(_) | Type::Utf8View(_)) => {
                let count = next(&mut self.unread.variadic_counts)?;
                parts.variadic_counts.push_back(count);
                count.saturating_add(2)
            }
            _ => 2,
        };
        for _ in 0..buffers {
            parts.buffers.push_back(next(&mut self.unread.buffers)?);
        }
        if stored.dictionary.is_none() {
            for child in children(stored) {
                self.take(child, parts)?;
            }
        }
        Ok(())
    }

    fn decode(&self, parts: Parts, dtype: &ArrowDataType, ipc: &IpcField) -> Result<Box<dyn Array>> {
        let batch = RecordBatch {
            length: parts.nodes.front().map_or(0, |node| node.length),
            nodes: Some(parts.nodes.into()),
            buffers: Some(parts.buffers.into()),
            compression: self.compression.clone(),
            variadic_buffer_counts: Some(parts.variadic_counts.into()),
        };
        let message = Builder::new().finish(batch, None).to_vec();
        let batch = call_decoder(|| RecordBatchRef::read_as_root(&message))?;
        let schema = ArrowSchema::from_iter([ArrowField::new("".into(), dtype.clone(), true)]);
        let ipc_schema = IpcSchema { fields: vec![ipc.clone()], is_little_endian: self.is_little_endian };
        let (projection, limit, offset) = (None, None, 0);
        let decoded = call_decoder(|| {
            read_record_batch(
                batch,
                &schema,
                &ipc_schema,
                projection,
                limit,
                self.dictionaries,
                MetadataVersion::V5,
                &mut Cursor::new(self.bytes),
                offset,
                &mut Vec::new(),
                UnsafeBool::default(),
            )
        })?;
        decoded.into_arrays().pop().ok_or_else(mismatch)
    }
}

/// Adds `count` copies of `piece` to `pieces`, by doubling it.
fn repeat(mut piece: Box<dyn Array>, mut count: usize, pieces: &mut Vec<Box<dyn Array>>) -> Result<()> {
    while count > 0 {
        if count % 2 == 1 {
            pieces.push(piece.clone());
        }
        count /= 2;
        if count > 0 {
            piece = call_decoder(|| concatenate(&[&*piece, &*piece]))?;
        }
    }
    Ok(())
}

/// The items of each of the `ranges` in turn.
fn gather(items: &dyn Array, ranges: &[Range<usize>]) -> Result<Box<dyn Array>> {
    check_count(ranges.iter().map(Range::len).fold(0, usize::saturating_add))?;
    // Most often each list begins where the one before it ends, and one piece holds them all.
    let mut spans: Vec<Range<usize>> = Vec::new();
    for range in ranges.iter().filter(|range| range.start != range.end) {
        match spans.last_mut() {
            _ if range.start > range.end => return Err(mismatch()),
            Some(last) if last.end == range.start => last.end = range.end,
            _ => spans.push(range.clone()),
        }
    }
    let pieces = spans.into_iter().map(|span| slice(items, span)).collect::<Result<Vec<_>>>()?;
    join(&pieces, items.dtype())
}

fn slice(array: &dyn Array, range: Range<usize>) -> Result<Box<dyn Array>> {
    if range.end > array.len() { Err(mismatch()) } else { Ok(array.sliced(range.start, range.len())) }
}

fn join(pieces: &[Box<dyn Array>], dtype: &ArrowDataType) -> Result<Box<dyn Array>> {
    match pieces {
        [] => empty_array(dtype),
        [only] => Ok(only.clone()),
        _ => call_decoder(|| concatenate(&pieces.iter().map(|piece| &**piece).collect::<Vec<_>>())),
    }
}

fn offsets<O: Offset>(ranges: &[Range<usize>]) -> polars_error::PolarsResult<OffsetsBuffer<O>> {
    Ok(Offsets::try_from_lengths(ranges.iter().map(Range::len))?.into())
}

fn boxed<A: Array>(build: impl FnOnce() -> polars_error::PolarsResult<A>) -> Result<Box<dyn Array>> {
    Ok(Box::new(call_decoder(build)?))
}

fn length_of(node: &FieldNode) -> Result<usize> {
    let length = usize::try_from(node.length).map_err(undecodable)?;
    check_count(length)?;
    Ok(length)
}

fn check_count(values: usize) -> Result<()> {
    if values > MOST_VALUES {
        return Err(Error::limit(format_args!("a column has more than {MOST_VALUES} values in one record batch"))
            .advise("write it in smaller batches"));
    }
    Ok(())
}

fn next<T>(queue: &mut VecDeque<T>) -> Result<T> {
    queue.pop_front().ok_or_else(mismatch)
}

fn mismatch() -> Error {
    undecodable("a batch does not match the schema")
}
