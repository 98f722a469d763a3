//! Lists and maps as canonical JSON, so that they compare by content, and with JSON sources.

use std::ops::Range;

use polars_arrow::array::{Array, FixedSizeListArray, ListArray, MapArray, StructArray};
use polars_arrow::bitmap::Bitmap;
use polars_arrow::datatypes::ArrowDataType;
use polars_arrow::offset::{Offset, OffsetsBuffer};

use super::convert::{convert, downcast};
use super::schema::{is_map_entry, logical_type};
use crate::error::Result;
use crate::model::value::{Cell, Column, LogicalType, Texts, Values};
use crate::source::format::json::{close_list, write_members, write_string};
use crate::source::reader::Raw;

pub(super) fn as_json(array: &dyn Array) -> Result<Texts> {
    let node = Node::of(array)?;
    Ok(Texts::build(array.len(), array.validity(), |row, out| node.write(row, out)))
}

struct Node {
    validity: Option<Bitmap>,
    kind: Kind,
}

enum Kind {
    Scalar(Column, LogicalType),
    List { ranges: Vec<Range<usize>>, items: Box<Node>, is_map: bool },
    Struct(Vec<(String, Node)>),
}

impl Node {
    fn of(array: &dyn Array) -> Result<Self> {
        fn ranges<O: Offset>(offsets: &OffsetsBuffer<O>) -> Vec<Range<usize>> {
            offsets.buffer().windows(2).map(|pair| pair[0].to_usize()..pair[1].to_usize()).collect()
        }
        let list = |ranges, items: &dyn Array| -> Result<Kind> {
            let is_map = matches!(array.dtype().to_storage(), ArrowDataType::Map(..)) || is_map_entry(items.dtype());
            Ok(Kind::List { ranges, items: Box::new(Self::of(items)?), is_map })
        };
        let kind =
            match array.dtype().to_storage() {
                ArrowDataType::List(_) => downcast::<ListArray<i32>>(array)
                    .and_then(|lists| list(ranges(lists.offsets()), &**lists.values()))?,
                ArrowDataType::LargeList(_) => downcast::<ListArray<i64>>(array)
                    .and_then(|lists| list(ranges(lists.offsets()), &**lists.values()))?,
                ArrowDataType::Map(..) => {
                    downcast::<MapArray>(array).and_then(|maps| list(ranges(maps.offsets()), &**maps.field()))?
                }
                ArrowDataType::FixedSizeList(_, size) => {
                    let ranges = (0..array.len()).map(|row| row * size..(row + 1) * size).collect();
                    list(ranges, &**downcast::<FixedSizeListArray>(array)?.values())?
                }
                ArrowDataType::Struct(fields) => {
                    let children = fields.iter().zip(downcast::<StructArray>(array)?.values());
                    Kind::Struct(
                        children
                            .map(|(field, child)| Ok((field.name.to_string(), Self::of(&**child)?)))
                            .collect::<Result<_>>()?,
                    )
                }
                _ => {
                    // Asked first: it refuses the types that would bring `convert` back here.
                    let logical = logical_type(array.dtype())?;
                    let column = match convert(array)? {
                        Raw::Typed(column) => column,
                        Raw::Cells(texts) => Column::new(texts.len(), Values::Text(texts), None),
                    };
                    Kind::Scalar(column, logical)
                }
            };
        Ok(Self { validity: array.validity().cloned(), kind })
    }

    fn write(&self, row: usize, out: &mut Vec<u8>) {
        if self.validity.as_ref().is_some_and(|bits| !bits.get_bit(row)) {
            return out.extend_from_slice(b"null");
        }
        match &self.kind {
            Kind::Scalar(column, logical) => {
                let cell = column.cell(row);
                match (cell, cell.spell(logical)) {
                    (_, None) => out.extend_from_slice(b"null"),
                    (Cell::Text(_) | Cell::Time(_), Some(text)) => write_string(text.as_bytes(), out),
                    (_, Some(text)) => out.extend(text.bytes()),
                }
            }
            Kind::Struct(children) => write_members(
                children.iter().map(|(name, child)| (name.clone().into_bytes(), child.text(row))).collect(),
                out,
            ),
            Kind::List { ranges, items, is_map } => match (&items.kind, is_map) {
                (Kind::Struct(entry), true) if entry.len() == 2 => {
                    let member = |item| {
                        let key = entry[0].1.text(item);
                        (serde_json::from_slice::<String>(&key).map_or(key, String::into_bytes), entry[1].1.text(item))
                    };
                    write_members(ranges[row].clone().map(member).collect(), out);
                }
                _ => {
                    out.push(b'[');
                    for item in ranges[row].clone() {
                        items.write(item, out);
                        out.push(b',');
                    }
                    close_list(out, b']');
                }
            },
        }
    }

    fn text(&self, row: usize) -> Vec<u8> {
        let mut text = Vec::new();
        self.write(row, &mut text);
        text
    }
}
