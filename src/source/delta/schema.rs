//! A Delta table's columns, and which field of a data file each of them is.
//!
//! Under column mapping a file knows a column by a physical name or an id, which no rename changes.

use delta_kernel::schema::{DataType, PrimitiveType, StructField, StructType};
use delta_kernel::table_features::ColumnMappingMode;
use hashbrown::HashMap;
use polars_arrow::datatypes::{ArrowDataType, Field as ArrowField, TimeUnit};

use crate::source::format::arrow::{DROPPED, children, mark_unreadable};

/// Where polars keeps the id that a Parquet file gives a field.
const FIELD_ID: &str = "PARQUET:field_id";

pub(super) fn arrow_fields(fields: &StructType) -> Vec<ArrowField> {
    fields.fields().map(|field| arrow_field(&field.name, &field.data_type, field.nullable)).collect()
}

fn arrow_field(name: &str, data_type: &DataType, is_nullable: bool) -> ArrowField {
    let field = |dtype| ArrowField::new(name.into(), dtype, is_nullable);
    let unreadable = |type_name: &str| {
        let mut marked = field(ArrowDataType::Null);
        mark_unreadable(&mut marked, type_name);
        marked
    };
    match data_type {
        DataType::Primitive(primitive) => arrow_type(primitive).map_or_else(|| unreadable("interval"), field),
        DataType::Struct(fields) => field(ArrowDataType::Struct(arrow_fields(fields))),
        DataType::Array(list) => {
            field(ArrowDataType::LargeList(Box::new(arrow_field("element", &list.element_type, list.contains_null))))
        }
        DataType::Map(map) => {
            let key = arrow_field("key", &map.key_type, false);
            let entry =
                ArrowDataType::Struct(vec![key, arrow_field("value", &map.value_type, map.value_contains_null)]);
            field(ArrowDataType::Map(Box::new(ArrowField::new("entries".into(), entry, false)), false))
        }
        DataType::Variant(_) => unreadable("variant"),
    }
}

fn arrow_type(primitive: &PrimitiveType) -> Option<ArrowDataType> {
    Some(match primitive {
        PrimitiveType::String => ArrowDataType::Utf8View,
        PrimitiveType::Long => ArrowDataType::Int64,
        PrimitiveType::Integer => ArrowDataType::Int32,
        PrimitiveType::Short => ArrowDataType::Int16,
        PrimitiveType::Byte => ArrowDataType::Int8,
        PrimitiveType::Float => ArrowDataType::Float32,
        PrimitiveType::Double => ArrowDataType::Float64,
        PrimitiveType::Boolean => ArrowDataType::Boolean,
        PrimitiveType::Binary => ArrowDataType::BinaryView,
        PrimitiveType::Date => ArrowDataType::Date32,
        PrimitiveType::Timestamp => ArrowDataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        PrimitiveType::TimestampNtz => ArrowDataType::Timestamp(TimeUnit::Microsecond, None),
        PrimitiveType::Decimal(decimal) => ArrowDataType::Decimal(decimal.precision().into(), decimal.scale().into()),
        PrimitiveType::Void => ArrowDataType::Null,
        PrimitiveType::IntervalYearMonth | PrimitiveType::IntervalDayTime => return None,
    })
}

/// The physical path of each column, by its dotted name. `prefixes` are the name and the path so far.
pub(super) fn physical_paths(
    fields: &StructType,
    mode: ColumnMappingMode,
    [name, path]: [&str; 2],
    paths: &mut HashMap<String, String>,
) {
    for field in fields.fields() {
        let (name, path) = (format!("{name}{}", field.name), format!("{path}/{}", field.physical_name(mode)));
        match &field.data_type {
            DataType::Struct(inner) => physical_paths(inner, mode, [&format!("{name}."), &path], paths),
            _ => _ = paths.insert(name, path),
        }
    }
}

/// Gives the `stored` fields of a file the names that they have in the table.
pub(super) fn rename(stored: &mut [ArrowField], table: &StructType, mode: ColumnMappingMode) {
    // Delta does not tell names apart by their case.
    let by_name: HashMap<String, &StructField> =
        table.fields().map(|field| (field.physical_name(mode).to_lowercase(), field)).collect();
    let by_id: HashMap<i64, &StructField> =
        table.fields().filter_map(|field| Some((field.column_mapping_id()?, field))).collect();
    for field in stored {
        let id = field.metadata.as_ref().and_then(|metadata| metadata.get(FIELD_ID)?.parse::<i64>().ok());
        let found = match id {
            Some(id) if mode == ColumnMappingMode::Id => by_id.get(&id),
            _ => by_name.get(&field.name.to_lowercase()),
        };
        field.name = found.map_or(DROPPED, |found| &found.name).into();
        if let Some(found) = found {
            rename_within(&mut field.dtype, &found.data_type, mode);
        }
    }
}

fn rename_within(stored: &mut ArrowDataType, table: &DataType, mode: ColumnMappingMode) {
    match (table, children(stored)) {
        (DataType::Struct(fields), stored) => rename(stored, fields, mode),
        (DataType::Array(list), [item]) => rename_within(&mut item.dtype, &list.element_type, mode),
        (DataType::Map(map), [entry]) => {
            for (stored, table) in children(&mut entry.dtype).iter_mut().zip([&map.key_type, &map.value_type]) {
                rename_within(&mut stored.dtype, table, mode);
            }
        }
        _ => {}
    }
}
