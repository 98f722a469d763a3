//! The types that a contract names, and whether a column is of one.

mod names;
mod values;

use std::fmt;

use super::date_format::DateFormat;
use crate::model::Format;
use crate::model::value::{Family, LogicalType, Typing};
use crate::text::printable;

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

impl DataType {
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
}

/// Whether [`DataType::admits`] can tell a value of this type from any other text.
fn is_recognised_in_text(name: &str) -> bool {
    matches!(other_kind(name), "uuid" | "json" | "list" | "time")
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
    use crate::model::value::Cell;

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
