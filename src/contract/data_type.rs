//! The types that a contract names, and whether a column or a value is of one.

use std::fmt;

use super::date_format::DateFormat;
use super::literal::instant;
use crate::error::{Error, Result};
use crate::model::Format;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Cell, Family, LogicalType, Typing, number, parse_bool, trim};
use crate::text::{printable, quoted, suggestion};

#[derive(Debug, Clone)]
pub(super) struct DataType {
    written: String,
    pub logical: LogicalType,
    /// It names a kind, such as "a number", and neither a width nor a zone.
    is_loose: bool,
    /// What `logical` leaves out, such as the labels of an enum. No check tests it, but a change to it is a change of type.
    detail: String,
    /// It says what the values mean, and not how they are stored.
    is_logical: bool,
    /// How its dates are written, where they are text.
    format: Option<DateFormat>,
}

/// How a column's type stands to a promised one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Fit {
    Holds,
    /// The source cannot state the type, so each value decides.
    ByValue,
    Differs,
    /// Neither the source's types nor its values can tell.
    Unknown,
}

impl Fit {
    fn holds_if(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Differs }
    }
}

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

    pub fn loose(written: &str, logical: LogicalType) -> Self {
        Self {
            written: written.into(),
            logical,
            is_loose: true,
            detail: String::new(),
            is_logical: false,
            format: None,
        }
    }

    pub fn in_any_storage(self) -> Self {
        Self { is_logical: true, ..self }
    }

    pub fn written_as(self, format: DateFormat) -> Self {
        Self { format: Some(format), ..self }
    }

    pub fn format(&self) -> Option<&DateFormat> {
        self.format.as_ref()
    }

    /// Whether a column is to be read as text, by this type's format. `is_spelled` says that its dates were text.
    pub fn applies_format_to(&self, found: &LogicalType, typing: Typing, is_spelled: bool) -> bool {
        let is_text = match found.family() {
            Family::Time => is_spelled && typing != Typing::Declared,
            Family::Text => typing != Typing::Declared || self.is_logical,
            // Such as 20250403.
            Family::Number => typing != Typing::Declared,
            Family::Bool | Family::Null => false,
        };
        self.format.is_some() && is_text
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

    pub fn family(&self) -> Family {
        self.logical.family()
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.is_same_but_for_format(other) && self.format == other.format
    }

    fn is_same_but_for_format(&self, other: &Self) -> bool {
        self.logical == other.logical && self.is_loose == other.is_loose && self.detail == other.detail
    }

    /// Whether this says more exactly what `loose` left open.
    pub fn refines(&self, loose: &Self) -> bool {
        if loose.format.is_some() && self.format != loose.format {
            return false;
        }
        if self.is_same_but_for_format(loose) {
            return self.format != loose.format;
        }
        if !loose.is_loose || self.is_loose {
            return false;
        }
        let names_a_number = loose.logical == LogicalType::Numeric && self.family() == Family::Number;
        names_a_number || same_kind(&self.logical, &loose.logical) || self.serves(loose)
    }

    /// Whether a consumer that expects `wanted` can read every value of this type.
    pub fn serves(&self, wanted: &Self) -> bool {
        let declared = wanted.fit(&self.logical, Typing::Declared, Format::PostgreSql) == Fit::Holds;
        declared || (self.is_loose && same_kind(&self.logical, &wanted.logical))
    }

    /// A database's types are held to the letter. Those of a file are often a library's default,
    /// so there the values decide on width.
    pub fn fit(&self, found: &LogicalType, typing: Typing, format: Format) -> Fit {
        use LogicalType::{Null, Other, String, Timestamp};
        let is_strict = format.is_server() && !self.is_loose;
        match (found, &self.logical) {
            (Null, _) => Fit::Holds,
            (Other(found), Other(promised)) if other_kind(found) == "list" && promised.starts_with("list<") => {
                self.fit_of_elements(found, promised, typing, format)
            }
            (Other(found), Other(promised)) => {
                let kind = other_kind(found);
                Fit::holds_if(kind == promised || (kind == "list" && promised == "json"))
            }
            (Other(found), String { .. }) => Fit::holds_if(self.is_loose || found == "enum"),
            // MariaDB's JSON is text.
            (String { .. }, Other(promised)) if is_strict => {
                Fit::holds_if(format == Format::MySql && promised == "json")
            }
            // MySQL's only type with a zone is named timestamp.
            (Timestamp { zone: Some(_) }, Timestamp { zone: None }) => {
                Fit::holds_if(!is_strict || format == Format::MySql)
            }
            (Timestamp { zone: None }, Timestamp { zone: Some(_) }) => {
                let keeps_no_zone = matches!(format, Format::Workbook | Format::Sqlite) || typing == Typing::Legacy;
                Fit::holds_if(self.is_loose || keeps_no_zone)
            }
            (Timestamp { .. }, Timestamp { .. }) => Fit::Holds,
            (found, promised) if is_strict => Fit::holds_if(same_kind(found, promised) && found.widens_to(promised)),
            _ => self.lenient_fit(found, typing, format),
        }
    }

    /// The elements of a list are never read, so only their type can decide.
    fn fit_of_elements(&self, found_list: &str, promised_list: &str, typing: Typing, format: Format) -> Fit {
        let (Some(found), Some(promised)) = (element_of(found_list), element_of(promised_list)) else {
            return Fit::Unknown;
        };
        let element = Self { logical: promised, ..self.clone() };
        match element.fit(&found, typing, format) {
            Fit::ByValue => Fit::Unknown,
            fit => fit,
        }
    }

    /// The fit of a file's column, or of any column to a loose type.
    fn lenient_fit(&self, found: &LogicalType, typing: Typing, format: Format) -> Fit {
        use LogicalType::{Bool, Date, Decimal, Int, Other, String, Timestamp};
        let is_declared = typing == Typing::Declared;
        let is_inferred = matches!(typing, Typing::Inferred | Typing::Legacy);
        let was_text = is_inferred || matches!(found, String { .. });
        match (found, &self.logical) {
            (Timestamp { .. }, Date) if self.is_loose => Fit::Holds,
            (Date, Timestamp { .. }) if is_declared => Fit::Differs,
            (Date, Timestamp { .. }) => self.fit(&LogicalType::timestamp(None), typing, format),
            (Bool, promised) if promised.family() == Family::Number => Fit::Differs,
            (_, Other(name)) if was_text && !is_recognised_in_text(name) => Fit::Unknown,
            (found, promised) if found == promised => Fit::Holds,
            (Decimal { scale: 0, .. }, promised) if promised.is_integer() => Fit::ByValue,
            (found, promised) if is_declared && promised.is_integer() && !found.is_integer() => Fit::Differs,
            (found, promised) if is_inferred || found.family() == promised.family() => Fit::ByValue,
            // JSON and SQLite have no dates, and SQLite has no booleans.
            (String { .. }, Date | Timestamp { .. }) | (Date | Timestamp { .. }, String { .. }) if !is_declared => {
                Fit::ByValue
            }
            (Int { .. }, Bool) if format == Format::Sqlite => Fit::ByValue,
            _ => Fit::Differs,
        }
    }

    /// The cell as a value of this type's family: text that spells a number becomes one.
    pub fn convert<'a>(&self, cell: Cell<'a>) -> Option<Cell<'a>> {
        match (cell, self.family()) {
            // As PostgreSQL writes them.
            (Cell::Text(flag @ (b"t" | b"f")), Family::Bool) => Some(Cell::Int((flag == b"t").into())),
            (Cell::Text(text), Family::Bool) => parse_bool(trim(text)).map(|flag| Cell::Int(flag.into())),
            (Cell::Text(text), Family::Time) => {
                let by_format = self.format.as_ref().and_then(|format| format.parse(trim(text)));
                by_format.or_else(|| instant(trim(text))).map(Cell::Time)
            }
            (Cell::Text(text), Family::Number) => number_in(trim(text)),
            (Cell::Time(_), Family::Bool | Family::Number) => None,
            (Cell::Int(_) | Cell::Float(_) | Cell::Exact(..), Family::Time) => None,
            _ => Some(cell),
        }
    }

    /// Whether a converted value is within this type's bounds.
    pub fn admits(&self, cell: Cell<'_>) -> bool {
        match (&self.logical, cell) {
            (_, Cell::Null) => true,
            (LogicalType::Bool, _) => matches!(cell, Cell::Int(0 | 1)),
            (LogicalType::Int { bits, signed }, _) => {
                let Some(whole) = whole_number(cell) else { return false };
                let least = if *signed { -(1 << (bits - 1)) } else { 0 };
                self.is_loose || (least..least + (1_i128 << bits)).contains(&whole)
            }
            (LogicalType::Decimal { precision, scale }, _) => {
                fits_decimal(cell, i64::from(*precision), i64::from(*scale))
            }
            (LogicalType::Date, Cell::Time(nanos)) => {
                self.is_loose || nanos % i128::from(NANOS_PER_SECOND * SECONDS_PER_DAY) == 0
            }
            (LogicalType::String { limit: Some(limit) }, Cell::Text(text)) => characters(text) <= *limit as usize,
            (LogicalType::Float { bits: 32 }, Cell::Float(value)) => !value.is_finite() || (value as f32).is_finite(),
            (LogicalType::Other(name), Cell::Text(text)) => spells_other(name, text),
            _ => true,
        }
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

fn number_in(text: &[u8]) -> Option<Cell<'_>> {
    match number::parse(text)? {
        number::Number::Int(value) => Some(Cell::Int(value)),
        number::Number::Float(value) => Some(Cell::float(value)),
        number::Number::Exact(nearest, _) => Some(Cell::Exact(nearest, std::str::from_utf8(text).ok()?)),
    }
}

fn whole_number(cell: Cell<'_>) -> Option<i128> {
    match cell {
        Cell::Int(value) => Some(i128::from(value)),
        Cell::Exact(_, digits) => digits.parse().ok(),
        Cell::Float(value) if value.fract() == 0.0 => Some(value as i128),
        _ => None,
    }
}

fn fits_decimal(cell: Cell<'_>, precision: i64, scale: i64) -> bool {
    // Zero counts as one digit, but needs no room before the point.
    if cell == Cell::Int(0) {
        return true;
    }
    let Some(value) = cell.to_decimal() else { return false };
    let value = value.normalized();
    let after_point = value.fractional_digit_count();
    let before_point = value.digits() as i64 - after_point;
    after_point <= scale && before_point <= precision - scale
}

/// Whether [`spells_other`] can tell a value of this type from any other text.
fn is_recognised_in_text(name: &str) -> bool {
    matches!(other_kind(name), "uuid" | "json" | "list" | "time")
}

fn spells_other(name: &str, text: &[u8]) -> bool {
    match other_kind(name) {
        "uuid" => is_uuid(text),
        "json" => serde_json::from_slice::<serde::de::IgnoredAny>(text).is_ok(),
        "list" => matches!(trim(text), [b'[', .., b']'] | [b'{', .., b'}']),
        "time" => std::str::from_utf8(trim(text)).is_ok_and(|text| text.parse::<jiff::civil::Time>().is_ok()),
        _ => true,
    }
}

/// The length of UTF-8 text: its bytes, less those that continue a character.
pub(super) fn characters(text: &[u8]) -> usize {
    text.iter().filter(|byte| **byte & 0xC0 != 0x80).count()
}

fn is_uuid(text: &[u8]) -> bool {
    let is_right = |(at, byte): (usize, &u8)| {
        if matches!(at, 8 | 13 | 18 | 23) { *byte == b'-' } else { byte.is_ascii_hexdigit() }
    };
    text.len() == 36 && text.iter().enumerate().all(is_right)
}

fn other_kind(name: &str) -> &str {
    match name {
        "map" | "struct" => "json",
        _ if name.starts_with("list") => "list",
        _ => name,
    }
}

fn element_of(list: &str) -> Option<LogicalType> {
    Some(list.strip_prefix("list<")?.strip_suffix('>')?.to_owned().into())
}

fn same_kind(a: &LogicalType, b: &LogicalType) -> bool {
    let is_decimal = |logical: &LogicalType| matches!(logical, LogicalType::Decimal { .. } | LogicalType::Numeric);
    let is_same_variant = std::mem::discriminant(a) == std::mem::discriminant(b) && !matches!(a, LogicalType::Other(_));
    a == b || is_same_variant || (is_decimal(a) && is_decimal(b))
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.written))?;
        match &self.format {
            Some(format) => write!(f, " in the format {format}"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(name: &str) -> DataType {
        DataType::parse(name).unwrap()
    }

    #[test]
    fn aliases_name_one_type() {
        for (a, b) in [
            ("INT8", "bigint"),
            ("timestamp(3) with time zone", "timestamptz(3)"),
            ("Character Varying (20)", "varchar(20)"),
            ("decimal(18, 4)", "numeric(18,4)"),
            ("int(11) unsigned", "uint32"),
            ("int[]", "array<integer>"),
        ] {
            assert!(of(a).is_same(&of(b)), "{a}");
        }
    }

    #[test]
    fn what_a_type_holds_is_part_of_it() {
        for (a, b) in
            [("int[]", "text[]"), ("enum('a')", "enum('a','b')"), ("timestamp(6)", "timestamp(0)"), ("struct", "map")]
        {
            assert!(!of(a).is_same(&of(b)), "{a}");
        }
        assert!(of("int[]").serves(&of("array")) && !of("int[]").serves(&of("text[]")));
    }

    #[test]
    fn values_are_held_to_the_bounds_of_their_type() {
        let admits = |name: &str, text: &str| {
            of(name).convert(Cell::Text(text.as_bytes())).is_some_and(|cell| of(name).admits(cell))
        };
        for (name, inside, outside) in [
            ("integer", "-2147483648", "2147483648"),
            ("uint64", "18446744073709551615", "-1"),
            ("bigint", "7.0", "7.5"),
            ("numeric(4,2)", "99.990", "100"),
            ("numeric(2,2)", "0", "0.001"),
            ("varchar(2)", "éé", "abc"),
            ("time", "10:30", "banana"),
            ("jsonb", "{}", "{bad"),
            ("boolean", "t", "x"),
            ("date", "2025-01-31", "2025-01-31 00:00:01"),
            ("uuid", "00000000-0000-4000-8000-00000000000a", "a"),
        ] {
            assert!(admits(name, inside) && !admits(name, outside), "{name}");
        }
    }

    #[test]
    fn a_wider_column_breaks_the_promise_only_in_a_database() {
        let fit = |format| of("integer").fit(&LogicalType::INT64, Typing::Declared, format);
        assert_eq!([fit(Format::PostgreSql), fit(Format::Arrow)], [Fit::Differs, Fit::ByValue]);
    }
}
