//! Lists and maps as canonical JSON, so that they compare by content, and with JSON sources.

use std::collections::BTreeMap;
use std::ops::Range;

use polars_arrow::array::{Array, FixedSizeListArray, ListArray, MapArray, PrimitiveArray, StructArray};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::ArrowDataType;
use polars_arrow::offset::{Offset, OffsetsBuffer};
use polars_buffer::Buffer;

use super::decoder::{downcast, undecodable};
use super::schema::{DROPPED, is_map_entry, logical_type};
use crate::error::{Error, Result, contain_panic};
use crate::model::value::{Cell, Column, LogicalType, Texts, Values, number};
use crate::source::format::json::{close_list, write_members, write_string};
use crate::source::reader::Raw;

/// Converts an array that is neither a list nor a struct.
type ConvertScalars = fn(&dyn Array) -> Result<Raw>;

pub(super) fn as_json(array: &dyn Array, convert: ConvertScalars) -> Result<Texts> {
    let node = Node::of(array, convert)?;
    Ok(Texts::build(array.len(), array.validity(), |row, out| node.write(row, out)))
}

/// An array whose scalars are converted, and in which every row's items and fields are known to exist.
struct Node {
    validity: Option<Bitmap>,
    kind: Kind,
}

enum Kind {
    Scalar(Column, LogicalType),
    /// Most vectors hold these, and converting one takes longer than writing it.
    Singles(Buffer<f32>),
    /// `ranges` has each row's place among the `items`.
    List {
        ranges: Vec<Range<usize>>,
        items: Box<Node>,
        is_map: bool,
    },
    Struct(Vec<Member>),
}

struct Member {
    name: String,
    values: Node,
}

impl Kind {
    fn of(array: &dyn Array, convert: ConvertScalars) -> Result<Self> {
        let (mut ranges, items): (Vec<_>, _) = match array.dtype().to_storage() {
            ArrowDataType::List(_) => {
                let lists = downcast::<ListArray<i32>>(array)?;
                (ranges(lists.offsets()), lists.values())
            }
            ArrowDataType::LargeList(_) => {
                let lists = downcast::<ListArray<i64>>(array)?;
                (ranges(lists.offsets()), lists.values())
            }
            ArrowDataType::Map(..) => {
                let maps = downcast::<MapArray>(array)?;
                (ranges(maps.offsets()), maps.field())
            }
            ArrowDataType::FixedSizeList(_, size) => {
                let ranges = (0..array.len()).map(|row| row * size..(row + 1) * size).collect();
                (ranges, downcast::<FixedSizeListArray>(array)?.values())
            }
            ArrowDataType::Struct(_) => return Self::of_struct(downcast(array)?, convert),
            ArrowDataType::Float32 => {
                return Ok(Self::Singles(downcast::<PrimitiveArray<f32>>(array)?.values().clone()));
            }
            _ => return Self::of_scalars(array, convert),
        };
        if ranges.iter().any(|range| range.start > range.end || range.end > items.len()) {
            return Err(undecodable("a list reaches past its items"));
        }
        // A slice of lists still has the items of them all.
        let start = ranges.first().map_or(0, |range| range.start);
        let end = ranges.last().map_or(0, |range| range.end);
        let items = contain_panic::<_, Error>(|| Ok(items.sliced(start, end - start)))?;
        for range in &mut ranges {
            *range = range.start - start..range.end - start;
        }
        let is_map = matches!(array.dtype().to_storage(), ArrowDataType::Map(..)) || is_map_entry(items.dtype());
        Ok(Self::List { ranges, items: Box::new(Node::of(&*items, convert)?), is_map })
    }

    fn of_struct(array: &StructArray, convert: ConvertScalars) -> Result<Self> {
        let mut members = Vec::new();
        for (field, values) in array.fields().iter().zip(array.values()).filter(|(field, _)| field.name != DROPPED) {
            if values.len() < array.len() {
                return Err(undecodable("the fields of a struct differ in length"));
            }
            members.push(Member { name: field.name.to_string(), values: Node::of(&**values, convert)? });
        }
        Ok(Self::Struct(members))
    }

    fn of_scalars(array: &dyn Array, convert: ConvertScalars) -> Result<Self> {
        // Asked first: it refuses the types that would bring `convert` back here.
        let logical = logical_type(array.dtype())?;
        let column = match convert(array)? {
            Raw::Typed(column) => column,
            Raw::Cells(texts) => Column::new(texts.len(), Values::Text(texts), None),
        };
        Ok(Self::Scalar(column, logical))
    }
}

fn ranges<O: Offset>(offsets: &OffsetsBuffer<O>) -> Vec<Range<usize>> {
    offsets.buffer().windows(2).map(|pair| pair[0].to_usize()..pair[1].to_usize()).collect()
}

impl Node {
    fn of(array: &dyn Array, convert: ConvertScalars) -> Result<Self> {
        Ok(Self { validity: array.validity().cloned(), kind: Kind::of(array, convert)? })
    }

    fn write(&self, row: usize, out: &mut Vec<u8>) {
        if self.validity.as_ref().is_some_and(|bits| !bits.get_bit(row)) {
            out.extend_from_slice(b"null");
            return;
        }
        match &self.kind {
            Kind::Scalar(column, logical) => write_scalar(column.cell(row), logical, out),
            Kind::Singles(values) => write_single(values[row], out),
            Kind::Struct(members) => {
                let texts = members.iter().map(|member| (member.name.clone().into_bytes(), member.values.text(row)));
                write_members(texts.collect(), out);
            }
            Kind::List { ranges, items, is_map } => {
                if *is_map
                    && let Kind::Struct(entry) = &items.kind
                    && let [keys, values] = &entry[..]
                {
                    write_map(&keys.values, &values.values, ranges[row].clone(), out);
                } else {
                    write_list(items, ranges[row].clone(), out);
                }
            }
        }
    }

    fn text(&self, row: usize) -> Vec<u8> {
        let mut text = Vec::new();
        self.write(row, &mut text);
        text
    }
}

fn write_scalar(cell: Cell<'_>, logical: &LogicalType, out: &mut Vec<u8>) {
    match cell {
        // These two are written as `spell` would, without its allocation.
        Cell::Int(value) if *logical != LogicalType::Bool => {
            out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
        }
        Cell::Float(value) => out.extend_from_slice(zmij::Buffer::new().format(value).as_bytes()),
        _ => match cell.spell(logical) {
            None => out.extend_from_slice(b"null"),
            Some(text) if matches!(cell, Cell::Text(_) | Cell::Time(_)) => write_string(text.as_bytes(), out),
            Some(text) => out.extend_from_slice(text.as_bytes()),
        },
    }
}

/// Writes the double that it stands for. A NaN is null.
fn write_single(value: f32, out: &mut Vec<u8>) {
    // That double has the same shortest digits. In this range, neither is written with an exponent.
    if (1e-4..1e6).contains(&value.abs()) && value as i32 as f32 != value {
        out.extend_from_slice(zmij::Buffer::new().format_finite(value).as_bytes());
    } else {
        let cell = if value.is_nan() { Cell::Null } else { Cell::float(number::widen_float(value)) };
        write_scalar(cell, &LogicalType::FLOAT64, out);
    }
}

fn write_list(items: &Node, range: Range<usize>, out: &mut Vec<u8>) {
    out.push(b'[');
    for item in range {
        items.write(item, out);
        out.push(b',');
    }
    close_list(out, b']');
}

fn write_map(keys: &Node, values: &Node, entries: Range<usize>, out: &mut Vec<u8>) {
    let mut members = BTreeMap::new();
    for entry in entries {
        // A member's name is a string, so a key of any other type is named by its JSON.
        let key = keys.text(entry);
        let name = match serde_json::from_slice::<String>(&key) {
            Ok(text) => text.into_bytes(),
            Err(_) => key,
        };
        members.insert(name, values.text(entry));
    }
    write_members(members, out);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_single_is_written_as_the_double_that_it_stands_for() {
        let edges = [0.0, -0.0, 1e-4, 0.1, 1.0, 999_999.94, 1e6, f32::INFINITY];
        for value in (0..u32::MAX).step_by(40_009).map(f32::from_bits).chain(edges) {
            let mut written = Vec::new();
            write_single(value, &mut written);
            let double = Cell::float(number::widen_float(value)).spell(&LogicalType::FLOAT64).unwrap();
            assert_eq!(String::from_utf8(written).unwrap(), if value.is_nan() { "null" } else { &double });
        }
    }
}
