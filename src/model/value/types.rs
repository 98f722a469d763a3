//! Column types that mean the same in every format.

use std::fmt;

use serde::{Deserialize, Serialize};

/// How much of a column's type its source states.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Typing {
    /// All of it: Parquet, Arrow, PostgreSQL, MySQL.
    Declared,
    /// Only whether each value is a string, a number or a boolean: JSON, SQLite.
    Tagged,
    /// None of it: delimited text, workbooks.
    Inferred,
    /// Unknown: the profile was written by DataSemver 0.8.2.
    Legacy,
}

/// Types whose values can be compared with one another.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Null,
    Bool,
    Number,
    Time,
    Text,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub(crate) enum LogicalType {
    /// No values, so no type.
    Null,
    Bool,
    Int {
        bits: u8,
        signed: bool,
    },
    Float {
        bits: u8,
    },
    Decimal {
        precision: u16,
        scale: i16,
    },
    /// A decimal of any length, such as PostgreSQL's bare `numeric`.
    Numeric,
    Date,
    Timestamp {
        zone: Option<String>,
    },
    String {
        limit: Option<u32>,
    },
    /// Compared by a canonical text: lists, maps, JSON, UUIDs, binary, times of day, durations.
    Other(String),
}

impl LogicalType {
    pub const INT64: Self = Self::Int { bits: 64, signed: true };
    pub const FLOAT64: Self = Self::Float { bits: 64 };
    pub const STRING: Self = Self::String { limit: None };

    pub fn timestamp(zone: Option<&str>) -> Self {
        let canonical = |zone| match zone {
            "Z" | "utc" | "Etc/UTC" | "GMT" | "+00:00" | "+0000" => "UTC",
            other => other,
        };
        Self::Timestamp { zone: zone.map(|zone| canonical(zone).to_owned()) }
    }

    pub fn family(&self) -> Family {
        match self {
            Self::Null => Family::Null,
            Self::Bool => Family::Bool,
            Self::Int { .. } | Self::Float { .. } | Self::Decimal { .. } | Self::Numeric => Family::Number,
            Self::Date | Self::Timestamp { .. } => Family::Time,
            Self::String { .. } | Self::Other(_) => Family::Text,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int { .. })
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::Other(name) if name == "list" || name.starts_with("list<"))
    }

    /// Whether its values are compared as JSON.
    pub fn is_json(&self) -> bool {
        self.is_list() || matches!(self, Self::Other(name) if name == "json" || name == "map")
    }

    /// The type of a list's items, where it is declared.
    pub fn item(&self) -> Option<Self> {
        let Self::Other(name) = self else { return None };
        Some(name.strip_prefix("list<")?.strip_suffix('>')?.to_owned().into())
    }

    /// The name of this type among the five that DataSemver 0.8.2 knows.
    pub fn dtype(&self) -> &'static str {
        match self.family() {
            Family::Bool => "bool",
            Family::Number if self.is_integer() => "int64",
            Family::Number | Family::Null => "float64",
            Family::Time => "datetime64",
            Family::Text => "string",
        }
    }

    /// Whether a consumer of `self` can be handed `wider` instead. Equal types count.
    pub fn widens_to(&self, wider: &Self) -> bool {
        use LogicalType::{Bool, Date, Decimal, Float, Int, Null, Numeric, String, Timestamp};
        if let (Some(item), Some(wider_item)) = (self.item(), wider.item()) {
            return item.widens_to(&wider_item);
        }
        match (self, wider) {
            (Null, _)
            | (Bool, Int { .. } | Float { .. } | Decimal { .. } | Numeric)
            | (Int { .. } | Decimal { .. }, Numeric)
            | (Date, Timestamp { .. })
            | (String { .. }, String { limit: None }) => true,
            (Int { bits, signed }, Int { bits: to_bits, signed: to_signed }) => {
                if signed == to_signed {
                    to_bits >= bits
                } else {
                    *to_signed && to_bits > bits
                }
            }
            (Int { bits, .. }, Float { bits: to_bits }) => *to_bits == 64 || to_bits > bits,
            (Int { bits, signed }, Decimal { precision, scale }) => {
                let digits = (f64::from(bits.saturating_sub(u8::from(*signed))) * std::f64::consts::LOG10_2).ceil();
                *scale >= 0 && f64::from(*precision) - f64::from(*scale) >= digits
            }
            (Float { bits }, Float { bits: to_bits }) => to_bits >= bits,
            (Decimal { precision, scale }, Decimal { precision: to_precision, scale: to_scale }) => {
                to_scale >= scale
                    && i32::from(*to_precision) - i32::from(*to_scale) >= i32::from(*precision) - i32::from(*scale)
            }
            (Decimal { precision, .. }, Float { bits: 64 }) => *precision <= 15,
            (String { limit: Some(limit) }, String { limit: Some(to_limit) }) => to_limit >= limit,
            _ => self == wider,
        }
    }

    fn parse(name: &str) -> Option<Self> {
        let between = |open: &str, close: char| name.strip_prefix(open)?.strip_suffix(close);
        let bits = |prefix: &str| name.strip_prefix(prefix)?.parse().ok();
        Some(match name {
            "null" => Self::Null,
            "bool" => Self::Bool,
            "decimal" => Self::Numeric,
            "date" => Self::Date,
            "timestamp" => Self::timestamp(None),
            "string" => Self::STRING,
            _ => {
                if let Some(bits) = bits("int") {
                    Self::Int { bits, signed: true }
                } else if let Some(bits) = bits("uint") {
                    Self::Int { bits, signed: false }
                } else if let Some(bits) = bits("float") {
                    Self::Float { bits }
                } else if let Some(zone) = between("timestamp[", ']') {
                    Self::timestamp(Some(zone))
                } else if let Some(limit) = between("string(", ')') {
                    Self::String { limit: Some(limit.parse().ok()?) }
                } else {
                    let (precision, scale) = between("decimal(", ')')?.split_once(',')?;
                    Self::Decimal { precision: precision.parse().ok()?, scale: scale.parse().ok()? }
                }
            }
        })
    }
}

impl fmt::Display for LogicalType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool => f.write_str("bool"),
            Self::Int { bits, signed: true } => write!(f, "int{bits}"),
            Self::Int { bits, signed: false } => write!(f, "uint{bits}"),
            Self::Float { bits } => write!(f, "float{bits}"),
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            Self::Numeric => f.write_str("decimal"),
            Self::Date => f.write_str("date"),
            Self::Timestamp { zone: None } => f.write_str("timestamp"),
            Self::Timestamp { zone: Some(zone) } => write!(f, "timestamp[{zone}]"),
            Self::String { limit: None } => f.write_str("string"),
            Self::String { limit: Some(limit) } => write!(f, "string({limit})"),
            Self::Other(name) => f.write_str(name),
        }
    }
}

impl From<LogicalType> for String {
    fn from(logical: LogicalType) -> Self {
        logical.to_string()
    }
}

impl From<String> for LogicalType {
    fn from(name: String) -> Self {
        Self::parse(&name).unwrap_or(Self::Other(name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(name: &str) -> LogicalType {
        name.to_owned().into()
    }

    #[test]
    fn names_round_trip() {
        for name in
            ["uint8", "int64", "float32", "decimal(18,4)", "decimal", "timestamp[UTC]", "string(9)", "list<int64>"]
        {
            assert_eq!(named(name).to_string(), name);
        }
        assert_eq!(named("interval").family(), Family::Text);
    }

    #[test]
    fn widening_goes_one_way() {
        for (narrow, wide) in [
            ("int32", "int64"),
            ("uint32", "int64"),
            ("int64", "float64"),
            ("int32", "decimal(10,0)"),
            ("decimal(10,2)", "decimal(12,4)"),
            ("date", "timestamp"),
            ("string(5)", "string"),
        ] {
            assert!(named(narrow).widens_to(&named(wide)), "{narrow} to {wide}");
            assert!(!named(wide).widens_to(&named(narrow)), "{wide} to {narrow}");
        }
        for (a, b) in [("int64", "uint64"), ("decimal(10,2)", "decimal(10,4)"), ("timestamp", "timestamp[UTC]")] {
            assert!(!named(a).widens_to(&named(b)) && !named(b).widens_to(&named(a)), "{a} and {b}");
        }
    }
}
