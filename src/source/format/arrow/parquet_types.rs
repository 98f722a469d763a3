//! The Arrow types to decode a Parquet file to: as polars infers them, but corrected by what the file really stores.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use polars_arrow::datatypes::{ArrowDataType, ArrowSchema, ExtensionType, Field, TimeUnit};
use polars_parquet::parquet::schema::Repetition;
use polars_parquet::parquet::schema::types::{PrimitiveType, TimeUnit as StoredUnit};
use polars_parquet::read::schema::{SchemaInferenceOptions, infer_schema_with_options};
use polars_parquet::read::{FileMetadata, ParquetType, PhysicalType, PrimitiveLogicalType};

use super::decoder::call_decoder;
use super::{interval, plain_schema, unreadable};
use crate::error::Result;
use crate::model::Edition;

const EMBEDDED_SCHEMA_KEY: &str = "ARROW:schema";

/// `variants` names the groups that are of the type VARIANT.
pub(super) fn arrow_schema(metadata: &mut FileMetadata, variants: &[String], edition: Edition) -> Result<ArrowSchema> {
    // In nanoseconds, INT96 overflows outside 1677 to 2262.
    let options = Some(SchemaInferenceOptions { int96_coerce_to_timeunit: TimeUnit::Microsecond });
    let mut schema = match call_decoder(|| infer_schema_with_options(metadata, &options)) {
        Ok(schema) => schema,
        Err(error) => {
            make_embedded_schema_plain(metadata).ok_or(error)?;
            call_decoder(|| infer_schema_with_options(metadata, &options))?
        }
    };
    for (field, stored) in schema.iter_values_mut().zip(metadata.schema().fields()) {
        if let ParquetType::PrimitiveType(stored) = stored {
            correct_root(&mut field.dtype, stored);
        }
        if edition >= Edition::SECOND {
            correct_bare_lists(field, stored);
        }
        let mut leaves = Vec::new();
        collect_leaves(stored, &mut leaves);
        correct_leaves(field, &mut leaves.into_iter(), edition);
        mark_variants(field, variants);
    }
    Ok(schema)
}

/// Parquet stores a list view as any list, but the Arrow schema in its metadata still names the view.
fn make_embedded_schema_plain(metadata: &mut FileMetadata) -> Option<()> {
    let entry = metadata.key_value_metadata.as_mut()?.iter_mut().find(|entry| entry.key == EMBEDDED_SCHEMA_KEY)?;
    let framed = BASE64_STANDARD.decode(entry.value.as_ref()?).ok()?;
    let message = if framed.starts_with(&[0xff; 4]) { framed.get(8..)? } else { &framed };
    let plain = plain_schema::as_message(plain_schema::parse(message).ok()?);
    entry.value = Some(BASE64_STANDARD.encode(plain));
    Some(())
}

fn correct_root(dtype: &mut ArrowDataType, stored: &PrimitiveType) {
    match dtype {
        ArrowDataType::Timestamp(unit, _) if stored.physical_type == PhysicalType::Int96 => {
            *unit = TimeUnit::Microsecond
        }
        ArrowDataType::Dictionary(_, values, _) => *dtype = std::mem::take(values),
        ArrowDataType::FixedSizeBinary(16) if stored.logical_type == Some(PrimitiveLogicalType::Uuid) => {
            *dtype = extension("arrow.uuid", dtype.clone());
        }
        _ => {}
    }
}

/// A repeated field outside any LIST group is a list that is never null and holds no null.
/// Polars takes both for nullable, and so misreads the levels.
fn correct_bare_lists(mut field: &mut Field, stored: &ParquetType) {
    if stored.get_field_info().repetition == Repetition::Repeated {
        let ArrowDataType::LargeList(item) = &mut field.dtype else { return };
        field.is_nullable = false;
        item.is_nullable = false;
        field = item;
    }
    if let ArrowDataType::Struct(children) = &mut field.dtype
        && let ParquetType::GroupType { fields, .. } = stored
    {
        for (child, stored) in children.iter_mut().zip(fields) {
            correct_bare_lists(child, stored);
        }
    }
}

fn collect_leaves<'a>(stored: &'a ParquetType, leaves: &mut Vec<&'a PrimitiveType>) {
    match stored {
        ParquetType::PrimitiveType(leaf) => leaves.push(leaf),
        ParquetType::GroupType { fields, .. } => fields.iter().for_each(|field| collect_leaves(field, leaves)),
    }
}

fn correct_leaves<'a>(field: &mut Field, leaves: &mut impl Iterator<Item = &'a PrimitiveType>, edition: Edition) {
    let children = children(&mut field.dtype);
    if !children.is_empty() {
        return children.iter_mut().for_each(|child| correct_leaves(child, leaves, edition));
    }
    let Some(stored) = leaves.next() else { return };
    match (&mut field.dtype, stored.physical_type, stored.logical_type) {
        // Parquet has no seconds, so the writer stored milliseconds, whatever its Arrow schema says.
        (ArrowDataType::Time32(unit), _, Some(PrimitiveLogicalType::Time { unit: StoredUnit::Milliseconds, .. }))
            if edition >= Edition::SECOND =>
        {
            *unit = TimeUnit::Millisecond;
        }
        (ArrowDataType::FixedSizeBinary(2), _, Some(PrimitiveLogicalType::Float16)) if edition >= Edition::SECOND => {
            field.dtype = ArrowDataType::Float16;
        }
        (ArrowDataType::Interval(_), PhysicalType::FixedLenByteArray(12), _) => {
            field.dtype = extension(interval::EXTENSION, ArrowDataType::FixedSizeBinary(12));
        }
        (ArrowDataType::Decimal(precision, scale), PhysicalType::FixedLenByteArray(17..), _) => {
            field.dtype = ArrowDataType::Decimal256(*precision, *scale);
        }
        _ => {}
    }
}

fn mark_variants(field: &mut Field, variants: &[String]) {
    let children = children(&mut field.dtype);
    if variants.iter().any(|name| field.name == name.as_str()) && children.iter().any(|child| child.name == "metadata")
    {
        unreadable::mark(field, "variant");
    } else {
        children.iter_mut().for_each(|child| mark_variants(child, variants));
    }
}

pub(in crate::source) fn children(dtype: &mut ArrowDataType) -> &mut [Field] {
    use ArrowDataType::{Extension, FixedSizeList, LargeList, List, Map, Struct};
    match dtype {
        List(item) | LargeList(item) | FixedSizeList(item, _) | Map(item, _) => std::slice::from_mut(item),
        Struct(fields) => fields,
        Extension(extension) => children(&mut extension.inner),
        _ => &mut [],
    }
}

fn extension(name: &str, inner: ArrowDataType) -> ArrowDataType {
    ArrowDataType::Extension(Box::new(ExtensionType { name: name.into(), inner, metadata: None }))
}
