//! How large a batch may be, and where an Arrow record batch is cut to keep to that.
//!
//! Sizes are estimates that follow from the file alone, so every pass cuts the same batches.

use std::ops::Range;

use polars_arrow::array::{
    Array, BinaryArray, BinaryViewArray, DictionaryArray, DictionaryKey, FixedSizeListArray, ListArray, MapArray,
    StructArray, Utf8Array, Utf8ViewArray, View,
};
use polars_arrow::datatypes::{ArrowDataType, IntegerType};
use polars_arrow::offset::{Offset, OffsetsBuffer};

/// The most rows in a batch. A column of that many stays in the cache from one step to the next.
pub(super) const BATCH_ROWS: usize = 1 << 17;
/// About the most that one column of a batch takes once it is decoded, unless a single row takes more.
pub(super) const BATCH_BYTES: usize = 20 << 20;
/// What an item of a list adds to its stored size when it is converted and written as JSON.
pub(super) const ITEM_BYTES: usize = 20;

/// Cuts the `rows` rows of some arrays into batches.
pub(super) fn cut_arrays(arrays: &[Box<dyn Array>], rows: usize) -> Vec<Range<usize>> {
    let mut batches = Vec::new();
    for start in (0..rows).step_by(BATCH_ROWS) {
        halve_until_small(arrays, start..rows.min(start.saturating_add(BATCH_ROWS)), &mut batches);
    }
    batches
}

fn halve_until_small(arrays: &[Box<dyn Array>], rows: Range<usize>, batches: &mut Vec<Range<usize>>) {
    let is_small = |array: &dyn Array| {
        // Such a column is not copied: its cells point into the dictionary.
        matches!(array.dtype(), ArrowDataType::Dictionary(..))
            || bytes_of(array, rows.clone()).is_none_or(|bytes| bytes <= BATCH_BYTES)
    };
    if rows.len() == 1 || arrays.iter().all(|array| is_small(&**array)) {
        batches.push(rows);
        return;
    }
    let middle = rows.start + rows.len() / 2;
    halve_until_small(arrays, rows.start..middle, batches);
    halve_until_small(arrays, middle..rows.end, batches);
}

/// The size of texts and lists. Numbers count as nothing, since [`BATCH_ROWS`] bounds them.
/// `None` for a damaged array, which is refused when it is converted.
fn bytes_of(array: &dyn Array, rows: Range<usize>) -> Option<usize> {
    use ArrowDataType as Arrow;
    let any = array.as_any();
    match array.dtype().to_storage() {
        Arrow::Utf8 => Some(span(any.downcast_ref::<Utf8Array<i32>>()?.offsets(), rows)?.len()),
        Arrow::LargeUtf8 => Some(span(any.downcast_ref::<Utf8Array<i64>>()?.offsets(), rows)?.len()),
        Arrow::Binary => Some(span(any.downcast_ref::<BinaryArray<i32>>()?.offsets(), rows)?.len()),
        Arrow::LargeBinary => Some(span(any.downcast_ref::<BinaryArray<i64>>()?.offsets(), rows)?.len()),
        Arrow::Utf8View => bytes_of_views(any.downcast_ref::<Utf8ViewArray>()?.views(), rows),
        Arrow::BinaryView => bytes_of_views(any.downcast_ref::<BinaryViewArray>()?.views(), rows),
        Arrow::FixedSizeBinary(width) => rows.len().checked_mul(*width),
        Arrow::List(_) => {
            let lists = any.downcast_ref::<ListArray<i32>>()?;
            bytes_of_items(&**lists.values(), span(lists.offsets(), rows)?)
        }
        Arrow::LargeList(_) => {
            let lists = any.downcast_ref::<ListArray<i64>>()?;
            bytes_of_items(&**lists.values(), span(lists.offsets(), rows)?)
        }
        Arrow::Map(..) => {
            let maps = any.downcast_ref::<MapArray>()?;
            bytes_of_items(&**maps.field(), span(maps.offsets(), rows)?)
        }
        Arrow::FixedSizeList(_, size) => {
            let items = rows.start.checked_mul(*size)?..rows.end.checked_mul(*size)?;
            bytes_of_items(&**any.downcast_ref::<FixedSizeListArray>()?.values(), items)
        }
        Arrow::Struct(_) => {
            let fields = any.downcast_ref::<StructArray>()?.values();
            fields.iter().try_fold(0_usize, |sum, field| sum.checked_add(bytes_of(&**field, rows.clone())?))
        }
        Arrow::Dictionary(keys, ..) => match keys {
            IntegerType::Int8 => bytes_of_entries::<i8>(array, rows),
            IntegerType::Int16 => bytes_of_entries::<i16>(array, rows),
            IntegerType::Int32 => bytes_of_entries::<i32>(array, rows),
            IntegerType::UInt8 => bytes_of_entries::<u8>(array, rows),
            IntegerType::UInt16 => bytes_of_entries::<u16>(array, rows),
            IntegerType::UInt32 => bytes_of_entries::<u32>(array, rows),
            IntegerType::UInt64 => bytes_of_entries::<u64>(array, rows),
            _ => bytes_of_entries::<i64>(array, rows),
        },
        _ => Some(0),
    }
}

fn bytes_of_items(items: &dyn Array, range: Range<usize>) -> Option<usize> {
    let members = match items.dtype().to_storage() {
        ArrowDataType::Struct(fields) => fields.len(),
        _ => 1,
    };
    range.len().checked_mul(members * ITEM_BYTES)?.checked_add(bytes_of(items, range)?)
}

fn bytes_of_views(views: &[View], rows: Range<usize>) -> Option<usize> {
    Some(views.get(rows)?.iter().map(|view| view.length as usize).sum())
}

fn bytes_of_entries<K: DictionaryKey>(array: &dyn Array, rows: Range<usize>) -> Option<usize> {
    let dictionary = array.as_any().downcast_ref::<DictionaryArray<K>>()?;
    let bytes_of_entry = |key: &K| {
        let key: usize = (*key).try_into().ok()?;
        bytes_of(&**dictionary.values(), key..key.checked_add(1)?)
    };
    // The key of a null may point anywhere.
    Some(dictionary.keys().values().get(rows)?.iter().filter_map(bytes_of_entry).sum())
}

/// Where the content of some rows lies.
fn span<O: Offset>(offsets: &OffsetsBuffer<O>, rows: Range<usize>) -> Option<Range<usize>> {
    let offsets = offsets.buffer();
    Some(offsets.get(rows.start)?.to_usize()..offsets.get(rows.end)?.to_usize())
}

#[cfg(test)]
mod tests {
    use polars_arrow::array::NullArray;
    use polars_arrow::offset::Offsets;

    use super::*;

    #[test]
    fn only_the_rows_around_long_lists_are_cut_small() {
        let long = BATCH_BYTES / ITEM_BYTES;
        let offsets = Offsets::<i64>::try_from_lengths([0, 0, 0, 0, 1, 1, long, 2 * long].into_iter()).unwrap();
        let items = NullArray::new(ArrowDataType::Null, 3 * long + 2).boxed();
        let lists =
            ListArray::new(ListArray::<i64>::default_datatype(ArrowDataType::Null), offsets.into(), items, None);
        assert_eq!(cut_arrays(&[lists.boxed()], 8), [0..4, 4..6, 6..7, 7..8]);
    }
}
