//! PostgreSQL's types: what each is read as, how its values are sent, and what the server can be asked about them.

use postgres::Row;

use super::pushdown::{Index, Kind, Testable};
use super::server::declared_field;
use crate::model::Edition;
use crate::model::value::LogicalType;
use crate::source::reader::Field;
use crate::text::enclosed;

/// A table's columns, for [`with_types`].
pub(super) const OF_TABLE: &str = "SELECT attnum, attname, attnotnull, atttypid, atttypmod
    FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped";
/// The same from the server's description of a query.
pub(super) const OF_QUERY: &str = "SELECT place, name, NULL::bool, type, modifier
    FROM unnest($1::text[], $2::oid[], $3::int4[]) WITH ORDINALITY AS described (name, type, modifier, place)";

/// Each of the `columns` with its type, domains followed to their base, and an array's element type.
pub(super) fn with_types(columns: &str) -> String {
    format!(
        "WITH RECURSIVE typed (attnum, attname, attnotnull, type, modifier) AS ({columns}
      UNION ALL
        SELECT attnum, attname, attnotnull OR typnotnull, typbasetype, typtypmod
        FROM typed JOIN pg_catalog.pg_type t ON t.oid = typed.type WHERE typtype = 'd')
    SELECT attname::text, attnotnull, t.typname::text, modifier, t.typtype = 'e', e.typname::text
    FROM typed JOIN pg_catalog.pg_type t ON t.oid = typed.type AND t.typtype <> 'd'
    LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem AND t.typcategory = 'A' ORDER BY attnum"
    )
}

pub(super) struct Column {
    pub field: Field,
    /// What is selected for it.
    pub expression: String,
    pub transfer: Transfer,
}

/// How a column's values arrive.
pub(super) enum Transfer {
    Text,
    Json,
    Binary,
    /// As text that may be `infinity`, which is given a date and this time of day.
    Time {
        midnight: &'static str,
    },
}

/// From a row of [`with_types`].
pub(super) fn describe(row: &Row, edition: Edition) -> Result<Column, postgres::Error> {
    let name: String = row.try_get(0)?;
    let required: Option<bool> = row.try_get(1)?;
    let type_name: &str = row.try_get(2)?;
    let modifier: i32 = row.try_get(3)?;
    let is_enum: bool = row.try_get(4)?;
    let element_type: Option<&str> = row.try_get(5)?;

    let logical = match element_type {
        Some(element) => LogicalType::Other(format!("list<{}>", logical_type(element, modifier))),
        None if is_enum => LogicalType::Other("enum".into()),
        None => logical_type(type_name, modifier),
    };
    let quoted = enclosed(&name, '"');
    let (expression, transfer) = match type_name {
        _ if element_type.is_some() => (format!("to_json({quoted})::text"), Transfer::Json),
        "json" | "jsonb" => (format!("{quoted}::text"), Transfer::Json),
        "bytea" => (format!("{quoted}::bytea"), Transfer::Binary),
        // A cast to text would add `/32` to every host, which no client shows and no export has.
        "inet" if edition >= Edition::SECOND => (format!("pg_catalog.abbrev({quoted}::inet)"), Transfer::Text),
        "money" => (format!("{quoted}::numeric::text"), Transfer::Text),
        "date" => (format!("{quoted}::text"), Transfer::Time { midnight: "" }),
        "timestamp" => (format!("{quoted}::text"), Transfer::Time { midnight: " 00:00:00" }),
        "timestamptz" => (format!("{quoted}::text"), Transfer::Time { midnight: " 00:00:00Z" }),
        _ => (format!("{quoted}::text"), Transfer::Text),
    };
    Ok(Column { field: declared_field(name, logical, required), expression, transfer })
}

/// From the same row. Only in UTF-8 do the server's texts sort as ours do, and can it take any of ours.
pub(super) fn testable(row: &Row, logical: &LogicalType, is_utf8: bool) -> Result<Testable, postgres::Error> {
    let quoted = enclosed(row.try_get(0)?, '"');
    let type_name: &str = row.try_get(2)?;
    let is_enum: bool = row.try_get(4)?;
    let is_array = row.try_get::<_, Option<&str>>(5)?.is_some();
    let text = |index| if is_utf8 { Kind::Text(index) } else { Kind::Opaque };
    Ok(match type_name {
        "text" | "varchar" | "bpchar" | "citext" => Testable::new(quoted, text(Index::Any)),
        "uuid" => Testable::new(quoted, text(Index::Uuid)),
        // A text that is none of its labels would be an error.
        _ if is_enum => Testable::new(quoted, text(Index::None)),
        "float4" | "float8" | "numeric" => Testable::new(quoted, Kind::of(logical)).with_nan(),
        "bool" | "int2" | "int4" | "int8" | "date" | "timestamp" | "timestamptz" => {
            Testable::new(quoted, Kind::of(logical))
        }
        _ if is_array || matches!(type_name, "json" | "jsonb" | "bytea") => Testable::new(quoted, Kind::Opaque),
        // A record counts as null if its fields are, and its text does not.
        _ => Testable::new(format!("{quoted}::text"), Kind::Opaque),
    })
}

fn logical_type(name: &str, modifier: i32) -> LogicalType {
    let int = |bits| LogicalType::Int { bits, signed: true };
    // A modifier counts a four-byte header; -1 is none.
    let stated = u32::try_from(modifier.saturating_sub(4)).ok();
    match name {
        "bool" => LogicalType::Bool,
        "int2" => int(16),
        "int4" => int(32),
        "int8" | "oid" => int(64),
        "float4" => LogicalType::Float { bits: 32 },
        "float8" => LogicalType::FLOAT64,
        "numeric" => match stated {
            // The precision is the high half, and the scale the low eleven bits, signed.
            Some(bits) => LogicalType::Decimal { precision: (bits >> 16) as u16, scale: (bits as i16) << 5 >> 5 },
            None => LogicalType::Numeric,
        },
        "money" => LogicalType::Numeric,
        "date" => LogicalType::Date,
        "timestamp" => LogicalType::timestamp(None),
        "timestamptz" => LogicalType::timestamp(Some("UTC")),
        "varchar" | "bpchar" => LogicalType::String { limit: stated },
        "text" | "name" | "citext" | "char" => LogicalType::STRING,
        "bytea" => LogicalType::Other("binary".into()),
        "jsonb" => LogicalType::Other("json".into()),
        "interval" => LogicalType::Other("duration".into()),
        other => LogicalType::Other(other.into()),
    }
}
