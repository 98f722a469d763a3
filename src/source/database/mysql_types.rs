//! The types of MySQL and MariaDB, which a table states in words and a query in codes.

use mysql::Column;
use mysql::consts::{ColumnFlags, ColumnType};

use super::pushdown::{Index, Kind, Testable};
use crate::model::value::LogicalType;

const BINARY_CHARACTER_SET: u16 = 63;
/// Lengths are in bytes of utf8mb4, in which the session has its results sent.
const BYTES_PER_CHARACTER: u32 = 4;

/// From a type as `SHOW COLUMNS` states it, such as `decimal(10,2) unsigned`.
pub(super) fn logical_type(stated: &str) -> LogicalType {
    let name = stated.split(['(', ' ']).next().unwrap_or_default();
    let arguments = stated.split(['(', ')']).nth(1).unwrap_or_default();
    let mut numbers = arguments.split(',').map(|number| number.trim().parse::<u16>().ok());
    let size = numbers.next().flatten();
    let scale = numbers.next().flatten();
    let int = |bits| LogicalType::Int { bits, signed: !stated.contains("unsigned") };
    match name {
        // BOOLEAN is another name for tinyint(1).
        "tinyint" | "bit" if size == Some(1) => LogicalType::Bool,
        "tinyint" => int(8),
        "smallint" | "year" => int(16),
        "mediumint" => int(24),
        "int" | "integer" => int(32),
        "bigint" => int(64),
        "bit" => LogicalType::Int { bits: 64, signed: false },
        "float" => LogicalType::Float { bits: 32 },
        "double" => LogicalType::FLOAT64,
        "decimal" => LogicalType::Decimal { precision: size.unwrap_or(10), scale: scale.unwrap_or(0) as i16 },
        "null" => LogicalType::Null,
        "date" => LogicalType::Date,
        "datetime" => LogicalType::timestamp(None),
        "timestamp" => LogicalType::timestamp(Some("UTC")),
        "char" | "varchar" => LogicalType::String { limit: size.map(u32::from) },
        _ if name.ends_with("text") => LogicalType::STRING,
        _ if name.ends_with("blob") || name.ends_with("binary") => LogicalType::Other("binary".into()),
        other => LogicalType::Other(other.into()),
    }
}

/// The type of a query's column, as `SHOW COLUMNS` would state it.
pub(super) fn stated_type(column: &Column) -> String {
    let has = |flag| column.flags().contains(flag);
    let is_binary = column.character_set() == BINARY_CHARACTER_SET;
    let is_unsigned = has(ColumnFlags::UNSIGNED_FLAG);
    let length = column.column_length();
    let integer = |name: &str| format!("{name}({length}){}", if is_unsigned { " unsigned" } else { "" });
    match column.column_type() {
        ColumnType::MYSQL_TYPE_TINY => integer("tinyint"),
        ColumnType::MYSQL_TYPE_SHORT => integer("smallint"),
        ColumnType::MYSQL_TYPE_INT24 => integer("mediumint"),
        ColumnType::MYSQL_TYPE_LONG => integer("int"),
        ColumnType::MYSQL_TYPE_LONGLONG => integer("bigint"),
        ColumnType::MYSQL_TYPE_BIT => format!("bit({length})"),
        ColumnType::MYSQL_TYPE_DECIMAL | ColumnType::MYSQL_TYPE_NEWDECIMAL => {
            // The length counts the point and the sign.
            let scale = column.decimals();
            let precision = length.saturating_sub(u32::from(scale > 0) + u32::from(!is_unsigned));
            format!("decimal({precision},{scale})")
        }
        ColumnType::MYSQL_TYPE_YEAR => "year".into(),
        ColumnType::MYSQL_TYPE_FLOAT => "float".into(),
        ColumnType::MYSQL_TYPE_DOUBLE => "double".into(),
        ColumnType::MYSQL_TYPE_DATE | ColumnType::MYSQL_TYPE_NEWDATE => "date".into(),
        ColumnType::MYSQL_TYPE_DATETIME => "datetime".into(),
        ColumnType::MYSQL_TYPE_TIMESTAMP => "timestamp".into(),
        ColumnType::MYSQL_TYPE_TIME => "time".into(),
        ColumnType::MYSQL_TYPE_JSON => "json".into(),
        ColumnType::MYSQL_TYPE_GEOMETRY => "geometry".into(),
        ColumnType::MYSQL_TYPE_NULL => "null".into(),
        _ if has(ColumnFlags::ENUM_FLAG) => "enum".into(),
        _ if has(ColumnFlags::SET_FLAG) => "set".into(),
        _ if is_binary => "blob".into(),
        ColumnType::MYSQL_TYPE_STRING | ColumnType::MYSQL_TYPE_VAR_STRING | ColumnType::MYSQL_TYPE_VARCHAR => {
            format!("varchar({})", length / BYTES_PER_CHARACTER)
        }
        _ => "text".into(),
    }
}

/// What the server can be asked about a column of the `stated` type, which is read as `logical`.
pub(super) fn testable(quoted: String, stated: &str, logical: &LogicalType, is_utf8mb4: bool) -> Testable {
    let name = stated.split(['(', ' ']).next().unwrap_or_default();
    let text = Kind::Text(if is_utf8mb4 { Index::Any } else { Index::Ascii });
    let kind = match (name, Kind::of(logical)) {
        // Against a year, 24 means 2024.
        ("year" | "bit", _) => Kind::Opaque,
        // These are rounded to their stated decimals in a comparison.
        ("float" | "double", _) if stated.contains('(') => Kind::Opaque,
        ("uuid", _) => Kind::Text(Index::Uuid),
        ("enum", _) | (_, Kind::Text(_)) => text,
        (_, kind) => kind,
    };
    let is_time = matches!(kind, Kind::Date | Kind::Timestamp { .. });
    let read_as_null = is_time.then(|| format!("COALESCE(MONTH({quoted}) * DAY({quoted}), 0) = 0"));
    Testable { sql: quoted, kind, read_as_null }
}
