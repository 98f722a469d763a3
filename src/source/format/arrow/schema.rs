//! From an Arrow schema to flat columns with logical types. A column of a type that cannot be compared is set aside.

use std::sync::Arc;

use polars_arrow::datatypes::{ArrowDataType, Field as ArrowField, TimeUnit};

use super::range_index::RangeIndex;
use super::{interval, unreadable};
use crate::error::{Error, ErrorKind, Result};
use crate::model::value::LogicalType;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::{Aside, DEEPEST_ITEM, Edition, Format, ItemKind, ItemType, ReadNote, SetAside};
use crate::source::limits;
use crate::source::reader::{Field, SourceInfo, Stated, keep_names_apart};
use crate::text::quoted;

/// The name of a field that a file still stores, and its table no longer has. It is not read.
pub(in crate::source) const DROPPED: &str = "\0dropped";

/// A column: a top-level field, and the way down through its structs.
pub(super) struct Leaf {
    pub root: usize,
    pub path: Vec<usize>,
}

pub(super) struct Flattened {
    pub fields: Arc<[Field]>,
    /// One for each of the `fields`, but for the last if that is the `named_range`.
    pub leaves: Vec<Leaf>,
    pub named_range: Option<RangeIndex>,
    /// The indexes of pandas that are left out, and fingerprinted.
    pub labels: Vec<Labels>,
    pub info: SourceInfo,
}

pub(super) enum Labels {
    Stored { root: usize },
    Range(RangeIndex),
}

#[derive(Default)]
struct Found {
    columns: Vec<(Field, Leaf)>,
    /// The name and the type of each column that cannot be read.
    unreadable: Vec<(String, String)>,
}

/// The columns of a table whose schema is known apart from its files.
pub(in crate::source) fn columns_of(roots: &[ArrowField]) -> Result<(Arc<[Field]>, SourceInfo)> {
    let Flattened { fields, info, .. } = flatten(roots, None, Edition::LATEST)?;
    Ok((fields, info))
}

pub(super) fn flatten(roots: &[ArrowField], range: Option<RangeIndex>, edition: Edition) -> Result<Flattened> {
    let mut found = Found::default();
    let mut labels = Vec::new();
    let mut info = SourceInfo { format: Format::Arrow, ..SourceInfo::default() };
    for (root, field) in roots.iter().enumerate() {
        // pandas stores the row labels of a filtered table so, and hides them when it reads.
        if field.name.starts_with("__index_level_") {
            info.notes.push(ReadNote::PandasIndex(field.name.to_string()));
            labels.push(Labels::Stored { root });
        } else {
            descend(field, field.name.to_string(), true, Leaf { root, path: Vec::new() }, &mut found);
        }
    }
    limits::check_columns(found.columns.len())?;
    set_unreadable_aside(&found, &mut info)?;
    let (mut fields, leaves): (Vec<Field>, _) = found.columns.into_iter().unzip();

    let mut named_range = None;
    if edition < Edition::SECOND {
        labels.clear();
    } else if let Some(range) = range {
        if let Some(name) = range.name().filter(|name| roots.iter().all(|root| root.name != name.as_str())) {
            fields.push(range_field(name));
            named_range = Some(range);
        } else {
            info.notes.push(ReadNote::PandasRange);
            labels.push(Labels::Range(range));
        }
    }
    let repeated = keep_names_apart(&mut fields);
    if !repeated.is_empty() {
        info.notes.push(ReadNote::RepeatedInSchema(repeated));
    }
    Ok(Flattened { fields: fields.into(), leaves, named_range, labels, info })
}

/// As pandas declares the same index when it stores it as a column.
fn range_field(name: String) -> Field {
    let logical = LogicalType::Int { bits: 64, signed: true };
    let stated = Stated::Type { logical, nanos_per_tick: nanos_per_tick(&ArrowDataType::Int64) };
    Field { required: Some(false), ..Field::new(name, stated) }
}

fn set_unreadable_aside(found: &Found, info: &mut SourceInfo) -> Result<()> {
    for (name, type_name) in &found.unreadable {
        if found.columns.is_empty() {
            return Err(unsupported(type_name).at(format_args!("column {}", quoted(name))));
        }
        info.notes.push(ReadNote::UnreadableColumn { name: name.clone(), type_name: type_name.clone() });
        SetAside::unread(Aside::Columns).add_to(&mut info.set_aside);
    }
    Ok(())
}

fn unsupported(type_name: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format_args!("the type {type_name} is not supported"))
        .advise("cast the column to text")
}

/// The name of a type without its parameters.
fn type_name(dtype: &ArrowDataType) -> String {
    format!("{dtype:?}").chars().take_while(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// Adds `field` as a column, or, for a struct, each of its fields under a dotted name.
fn descend(field: &ArrowField, name: String, required: bool, leaf: Leaf, found: &mut Found) {
    if field.name == DROPPED {
        return;
    }
    let required = required && !field.is_nullable;
    if let ArrowDataType::Struct(children) = field.dtype.to_storage()
        && unreadable::marked(field).is_none()
    {
        for (index, child) in children.iter().enumerate() {
            let path = [&leaf.path[..], &[index]].concat();
            descend(child, format!("{name}.{}", child.name), required, Leaf { root: leaf.root, path }, found);
        }
        return;
    }
    if let Some(type_name) = unreadable::marked_within(field) {
        return found.unreadable.push((name, type_name.into()));
    }
    let Ok(logical) = logical_type(&field.dtype) else {
        return found.unreadable.push((name, type_name(field.dtype.to_storage())));
    };
    let stated = Stated::Type { logical, nanos_per_tick: nanos_per_tick(&field.dtype) };
    let items = declared_items(&field.dtype);
    found.columns.push((Field { required: Some(required), items, ..Field::new(name, stated) }, leaf));
}

/// The length of one step of a temporal type. Any other type has the longest, so that it gives way.
pub(super) fn nanos_per_tick(dtype: &ArrowDataType) -> i64 {
    use ArrowDataType::{Date64, Dictionary, Duration, Time32, Time64, Timestamp};
    match dtype.to_storage() {
        Timestamp(unit, _) | Time32(unit) | Time64(unit) | Duration(unit) => match unit {
            TimeUnit::Second => NANOS_PER_SECOND,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1000,
            TimeUnit::Nanosecond => 1,
        },
        Date64 => 1_000_000,
        Dictionary(_, values, _) => nanos_per_tick(values),
        _ => SECONDS_PER_DAY * NANOS_PER_SECOND,
    }
}

pub(super) fn logical_type(dtype: &ArrowDataType) -> Result<LogicalType> {
    use ArrowDataType as Arrow;
    let int = |bits, signed| LogicalType::Int { bits, signed };
    let other = |name: &str| LogicalType::Other(name.into());
    Ok(match dtype.to_storage() {
        Arrow::Null => LogicalType::Null,
        Arrow::Boolean => LogicalType::Bool,
        Arrow::Int8 => int(8, true),
        Arrow::Int16 => int(16, true),
        Arrow::Int32 => int(32, true),
        Arrow::Int64 => int(64, true),
        Arrow::Int128 => int(128, true),
        Arrow::UInt8 => int(8, false),
        Arrow::UInt16 => int(16, false),
        Arrow::UInt32 => int(32, false),
        Arrow::UInt64 => int(64, false),
        Arrow::Float16 => LogicalType::Float { bits: 16 },
        Arrow::Float32 => LogicalType::Float { bits: 32 },
        Arrow::Float64 => LogicalType::FLOAT64,
        Arrow::Decimal(precision, scale)
        | Arrow::Decimal32(precision, scale)
        | Arrow::Decimal64(precision, scale)
        | Arrow::Decimal256(precision, scale)
            if *precision <= 76 && *scale <= 76 =>
        {
            LogicalType::Decimal { precision: *precision as u16, scale: *scale as i16 }
        }
        Arrow::Date32 | Arrow::Date64 => LogicalType::Date,
        Arrow::Timestamp(_, zone) => LogicalType::timestamp(zone.as_deref().filter(|zone| !zone.is_empty())),
        Arrow::Time32(_) | Arrow::Time64(_) => other("time"),
        Arrow::Duration(_) => other("duration"),
        Arrow::Utf8 | Arrow::LargeUtf8 | Arrow::Utf8View => LogicalType::STRING,
        Arrow::FixedSizeBinary(16) if is_uuid(dtype) => other("uuid"),
        Arrow::FixedSizeBinary(_) if interval::is_interval(dtype) => other("duration"),
        Arrow::Binary | Arrow::LargeBinary | Arrow::BinaryView | Arrow::FixedSizeBinary(_) => other("binary"),
        Arrow::Dictionary(_, values, _) => logical_type(values)?,
        Arrow::Map(entries, _) => {
            logical_type(&entries.dtype)?;
            other("map")
        }
        Arrow::List(item) | Arrow::LargeList(item) | Arrow::FixedSizeList(item, _) => {
            let item_type = logical_type(&item.dtype)?;
            if is_map_entry(&item.dtype) { other("map") } else { LogicalType::Other(format!("list<{item_type}>")) }
        }
        Arrow::Struct(children) => {
            for child in children {
                logical_type(&child.dtype)?;
            }
            other("struct")
        }
        unknown => return Err(unsupported(&type_name(unknown))),
    })
}

/// `None` for a type that is neither a list nor a map.
fn declared_items(dtype: &ArrowDataType) -> Option<ItemType> {
    Some(item_type(dtype, 0)).filter(|declared| declared.item.is_some())
}

fn item_type(dtype: &ArrowDataType, depth: usize) -> ItemType {
    use ArrowDataType as Arrow;
    if depth == DEEPEST_ITEM {
        return ItemType::default();
    }
    let inner = |field: &ArrowField| item_type(&field.dtype, depth + 1);
    let map = |entries: &ArrowField| match &entries.dtype {
        Arrow::Struct(entry) => ItemType { item: entry.last().map(inner).map(Box::new), ..ItemType::of(ItemKind::Map) },
        _ => ItemType::of(ItemKind::Map),
    };
    let list = |item, lengths| ItemType { item: Some(Box::new(inner(item))), lengths, ..ItemType::of(ItemKind::List) };
    match dtype.to_storage() {
        Arrow::Dictionary(_, values, _) => item_type(values, depth),
        Arrow::Map(entries, _) => map(entries),
        Arrow::List(item) | Arrow::LargeList(item) if is_map_entry(&item.dtype) => map(item),
        Arrow::List(item) | Arrow::LargeList(item) => list(item, None),
        Arrow::FixedSizeList(item, size) => list(item, Some((*size as u64, *size as u64))),
        Arrow::Struct(children) => ItemType {
            fields: children.iter().map(|child| (child.name.to_string(), inner(child))).collect(),
            ..ItemType::of(ItemKind::Struct)
        },
        _ => {
            let logical = logical_type(dtype).unwrap_or(LogicalType::Null);
            ItemType { kind: ItemKind::of_scalar(&logical), declared: Some(logical), ..ItemType::default() }
        }
    }
}

pub(super) fn is_uuid(dtype: &ArrowDataType) -> bool {
    matches!(dtype, ArrowDataType::Extension(extension) if extension.name == "arrow.uuid")
}

/// polars reads a Parquet map as a list of these.
pub(super) fn is_map_entry(dtype: &ArrowDataType) -> bool {
    let ArrowDataType::Struct(children) = dtype else { return false };
    matches!(&children[..], [key, value] if key.name == "key" && value.name == "value" && !key.is_nullable)
}
