//! Takes a nested field apart into its leaves, and puts their arrays together again.
//!
//! Polars decodes the leaves of a field from one and the same row. But each leaf has pages of its own, which begin at
//! other rows. So in a slice of a row group, each is decoded as if the field had no other.

use polars_arrow::array::{Array, FixedSizeListArray, ListArray, MapArray, StructArray};
use polars_arrow::datatypes::{ArrowDataType, Field};

use super::decoder::{call_decoder, downcast, undecodable};
use crate::error::{Error, Result};

/// For each leaf, the field with all the other leaves removed.
pub(super) fn split(field: &Field) -> Vec<Field> {
    use ArrowDataType as Arrow;
    let each = |item: &Field| split(item).into_iter().map(Box::new);
    let types: Vec<_> = match field.dtype.to_storage() {
        Arrow::Struct(members) => members.iter().flat_map(split).map(|member| Arrow::Struct(vec![member])).collect(),
        // An entry of a map cannot do without its key or its value.
        Arrow::List(item) | Arrow::Map(item, _) => each(item).map(Arrow::List).collect(),
        Arrow::LargeList(item) => each(item).map(Arrow::LargeList).collect(),
        Arrow::FixedSizeList(item, size) => each(item).map(|item| Arrow::FixedSizeList(item, *size)).collect(),
        _ => Vec::new(),
    };
    if types.len() <= 1 {
        return vec![field.clone()];
    }
    types.into_iter().map(|dtype| Field { dtype, ..field.clone() }).collect()
}

/// The array of `field`, from one array for each field that [`split`] gave.
pub(super) fn join(field: &Field, leaves: &[&dyn Array]) -> Result<Box<dyn Array>> {
    use ArrowDataType as Arrow;
    let first = match *leaves {
        [] => return Err(mismatch()),
        [only] => return Ok(only.to_boxed()),
        [first, ..] => first,
    };
    if leaves.iter().any(|leaf| leaf.len() != first.len()) {
        return Err(mismatch());
    }
    let (dtype, validity) = (field.dtype.clone(), first.validity().cloned());
    let children = leaves.iter().map(|leaf| only_child(*leaf)).collect::<Result<Vec<_>>>()?;
    Ok(match field.dtype.to_storage() {
        Arrow::Struct(members) => {
            let mut arrays = Vec::new();
            let mut rest = &children[..];
            for member in members {
                let (own, later) = rest.split_at_checked(split(member).len()).ok_or_else(mismatch)?;
                arrays.push(join(member, own)?);
                rest = later;
            }
            call_decoder(|| StructArray::try_new(dtype, first.len(), arrays, validity))?.boxed()
        }
        Arrow::List(item) => {
            let (offsets, items) = (downcast::<ListArray<i32>>(first)?.offsets().clone(), join(item, &children)?);
            call_decoder(|| ListArray::try_new(dtype, offsets, items, validity))?.boxed()
        }
        Arrow::LargeList(item) => {
            let (offsets, items) = (downcast::<ListArray<i64>>(first)?.offsets().clone(), join(item, &children)?);
            call_decoder(|| ListArray::try_new(dtype, offsets, items, validity))?.boxed()
        }
        Arrow::Map(entry, _) => {
            let (offsets, entries) = (downcast::<ListArray<i32>>(first)?.offsets().clone(), join(entry, &children)?);
            call_decoder(|| MapArray::try_new(dtype, offsets, entries, validity))?.boxed()
        }
        Arrow::FixedSizeList(item, _) => {
            let items = join(item, &children)?;
            call_decoder(|| FixedSizeListArray::try_new(dtype, first.len(), items, validity))?.boxed()
        }
        _ => return Err(mismatch()),
    })
}

fn only_child(array: &dyn Array) -> Result<&dyn Array> {
    Ok(&**match array.dtype().to_storage() {
        ArrowDataType::List(_) => downcast::<ListArray<i32>>(array)?.values(),
        ArrowDataType::LargeList(_) => downcast::<ListArray<i64>>(array)?.values(),
        ArrowDataType::FixedSizeList(..) => downcast::<FixedSizeListArray>(array)?.values(),
        _ => downcast::<StructArray>(array)?.values().first().ok_or_else(mismatch)?,
    })
}

fn mismatch() -> Error {
    undecodable("the fields of a struct differ in length")
}
