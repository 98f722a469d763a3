//! The names of types, as a contract writes them.

use super::{DataType, other_kind};
use crate::error::{Error, Result};
use crate::model::value::LogicalType;
use crate::text::{quoted, suggestion};

/// Bounds how deep lists of lists are followed.
const LONGEST_NAME: usize = 200;

/// Each type by its name in a profile, and the names that SQL has for it. Drafts use the first.
const NAMES: [(&str, &[&str]); 31] = [
    ("bool", &["boolean", "bool"]),
    ("int8", &["tinyint", "int1"]),
    ("int16", &["smallint", "int2", "int16", "smallserial"]),
    ("int24", &["mediumint"]),
    ("int32", &["integer", "int", "int4", "int32", "serial"]),
    ("int64", &["bigint", "int8", "int64", "long", "bigserial"]),
    ("uint8", &["tinyint unsigned", "utinyint", "uint8"]),
    ("uint16", &["smallint unsigned", "usmallint", "uint16"]),
    ("uint24", &["mediumint unsigned"]),
    ("uint32", &["integer unsigned", "int unsigned", "uinteger", "uint32"]),
    ("uint64", &["bigint unsigned", "ubigint", "uint64"]),
    ("float32", &["real", "float4", "float32"]),
    ("float64", &["double precision", "double", "float", "float8", "float64"]),
    ("decimal", &["numeric", "decimal", "number", "money", "hugeint"]),
    ("date", &["date"]),
    ("timestamp", &["timestamp", "datetime", "datetime2", "timestamp without time zone", "timestamp_ntz"]),
    ("timestamp[UTC]", &["timestamptz", "timestamp with time zone", "timestamp_tz", "timestamp_ltz", "datetimeoffset"]),
    (
        "string",
        &["text", "varchar", "string", "char", "character varying", "character", "nvarchar", "nchar", "varchar2"],
    ),
    ("string", &["bpchar", "citext", "tinytext", "mediumtext", "longtext", "clob"]),
    ("uuid", &["uuid"]),
    ("json", &["json", "jsonb", "object", "struct", "map"]),
    ("list", &["array", "list"]),
    ("binary", &["bytea", "binary", "varbinary", "blob", "bytes"]),
    ("time", &["time", "time without time zone"]),
    ("timetz", &["timetz", "time with time zone"]),
    ("duration", &["interval", "duration"]),
    ("enum", &["enum"]),
    ("inet", &["inet"]),
    ("cidr", &["cidr"]),
    ("xml", &["xml"]),
    ("geometry", &["geometry"]),
];

impl DataType {
    pub fn parse(written: &str) -> Result<Self> {
        let lower = written.trim().to_lowercase();
        if let Some(element) = written_element(&lower) {
            return Ok(Self::list(written, &lower, element));
        }
        let (name, arguments) = split_arguments(&lower);
        let Some((profile_name, _)) = NAMES.iter().find(|(_, names)| names.contains(&name.as_str())) else {
            let names: Vec<_> = NAMES.iter().flat_map(|(_, names)| names.iter().copied()).collect();
            let error = Error::usage(format_args!("unknown type {}", quoted(written)));
            return Err(error.advise(suggestion(&name, &names)));
        };
        let Some(logical) = with_size(LogicalType::from((*profile_name).to_owned()), arguments) else {
            let error = Error::usage(format_args!("the size in {} is malformed", quoted(written)));
            return Err(error.advise("write varchar(20) or numeric(18,4)"));
        };
        let detail = match (&logical, name.as_str()) {
            (_, "money" | "struct" | "map") => format!("{name}{arguments}"),
            (LogicalType::Other(_) | LogicalType::Timestamp { .. }, _) => arguments.split_whitespace().collect(),
            _ => String::new(),
        };
        Ok(Self { is_loose: false, detail, ..Self::loose(written, logical) })
    }

    /// A list of an unknown type is still a list, told from others by how it is written.
    fn list(written: &str, lower: &str, element: &str) -> Self {
        let mut name = String::from("list");
        let mut detail = lower.to_owned();
        if lower.len() < LONGEST_NAME
            && let Ok(element) = Self::parse(element)
        {
            name = format!("list<{}>", element.logical);
            detail.clear();
        }
        Self { is_loose: false, detail, ..Self::loose(written, LogicalType::Other(name)) }
    }

    /// What SQL calls a type of the data, if it has a name here.
    pub fn name_of(logical: &LogicalType) -> Option<String> {
        let plain = match logical {
            LogicalType::Decimal { precision, scale } => return Some(format!("numeric({precision},{scale})")),
            LogicalType::String { limit: Some(limit) } => return Some(format!("varchar({limit})")),
            LogicalType::Timestamp { zone: Some(_) } => "timestamp[UTC]".into(),
            LogicalType::Other(name) => other_kind(name).into(),
            other => other.to_string(),
        };
        let (_, sql_names) = NAMES.iter().find(|(name, _)| *name == plain)?;
        sql_names.first().map(ToString::to_string)
    }
}

/// The `int` of `int[]`, `array<int>` or `list<int>`.
fn written_element(written: &str) -> Option<&str> {
    if let Some(element) = written.strip_suffix("[]") {
        return Some(element);
    }
    let rest = written.strip_prefix("array<").or(written.strip_prefix("list<"))?;
    rest.strip_suffix('>')
}

/// The name, and what stands in brackets: `int(11) unsigned` gives `int unsigned` and `11`.
fn split_arguments(written: &str) -> (String, &str) {
    let (before, rest) = written.split_once('(').unwrap_or((written, ")"));
    // A bracket that is never closed gives an argument that is no size.
    let (arguments, after) = rest.split_once(')').unwrap_or(("?", ""));
    let words: Vec<_> = before.split_whitespace().chain(after.split_whitespace()).collect();
    (words.join(" "), arguments)
}

/// `None` if the type takes a size and `arguments` is not one.
fn with_size(logical: LogicalType, arguments: &str) -> Option<LogicalType> {
    if matches!(arguments.trim(), "" | "max") {
        return Some(logical);
    }
    match logical {
        LogicalType::String { .. } => {
            let limit = arguments.trim().parse().ok()?;
            Some(LogicalType::String { limit: Some(limit) })
        }
        LogicalType::Numeric => {
            let (precision, scale) = arguments.split_once(',').unwrap_or((arguments, "0"));
            let precision = precision.trim().parse().ok()?;
            let scale = scale.trim().parse().ok()?;
            Some(LogicalType::Decimal { precision, scale })
        }
        // MySQL's boolean.
        LogicalType::Int { bits: 8, .. } if arguments == "1" => Some(LogicalType::Bool),
        logical => Some(logical),
    }
}
