//! Rewrites an Arrow schema, as it is stored, so that it names only types that polars has.
//!
//! A list view becomes a list, runs become their values, an interval its bytes, and a union is marked unreadable.

use polars_arrow_format::ipc::planus::{Builder, ReadAsRoot};
use polars_arrow_format::ipc::{
    Field, FixedSizeBinary, IntervalUnit, KeyValue, Message, MessageHeader, MessageHeaderRef, MessageRef,
    MetadataVersion, Schema, Type,
};

use super::decoder::{call_decoder, undecodable};
use super::{interval, unreadable};
use crate::error::Result;

pub(super) fn parse(message: &[u8]) -> Result<Schema> {
    let message = call_decoder(|| MessageRef::read_as_root(message))?;
    let Some(MessageHeaderRef::Schema(schema)) = call_decoder(|| message.header())? else {
        return Err(undecodable("the schema is missing"));
    };
    call_decoder(|| Schema::try_from(schema))
}

pub(super) fn as_message(mut schema: Schema) -> Vec<u8> {
    schema.fields.iter_mut().flatten().for_each(make_plain);
    let header = Some(MessageHeader::Schema(Box::new(schema)));
    let message = Message { version: MetadataVersion::V5, header, body_length: 0, custom_metadata: None };
    Builder::new().finish(message, None).to_vec()
}

/// Whether polars can decode the field, with all that it holds, from an IPC file.
pub(super) fn is_plain(field: &Field) -> bool {
    match &field.type_ {
        // Dictionaries are left to polars, which refuses those that it cannot decode.
        _ if field.dictionary.is_some() => true,
        Some(Type::ListView(_) | Type::LargeListView(_) | Type::RunEndEncoded(_)) => false,
        Some(Type::Interval(_) | Type::Union(_)) => false,
        Some(Type::Decimal(decimal)) => decimal.bit_width != 256,
        _ => children(field).iter().all(is_plain),
    }
}

pub(super) fn children(field: &Field) -> &[Field] {
    field.children.as_deref().unwrap_or_default()
}

fn make_plain(field: &mut Field) {
    if is_plain(field) {
        return;
    }
    field.children.iter_mut().flatten().for_each(make_plain);
    match &field.type_ {
        Some(Type::ListView(_) | Type::LargeListView(_)) => field.type_ = Some(Type::LargeList(Box::default())),
        Some(Type::RunEndEncoded(_)) => {
            if let [_ends, values] = children(field) {
                *field = Field { name: field.name.clone(), nullable: field.nullable, ..values.clone() };
            }
        }
        Some(Type::Interval(interval)) => {
            let byte_width = match interval.unit {
                IntervalUnit::YearMonth => 4,
                IntervalUnit::DayTime => 8,
                IntervalUnit::MonthDayNano => 16,
            };
            field.type_ = Some(Type::FixedSizeBinary(Box::new(FixedSizeBinary { byte_width })));
            field.custom_metadata = Some(metadata("ARROW:extension:name", interval::EXTENSION));
        }
        Some(Type::Union(_)) => {
            field.type_ = Some(Type::Null(Box::default()));
            field.children = None;
            field.custom_metadata = Some(metadata(unreadable::MARK, "union"));
        }
        _ => {}
    }
}

fn metadata(key: &str, value: &str) -> Vec<KeyValue> {
    vec![KeyValue { key: Some(key.into()), value: Some(value.into()) }]
}
