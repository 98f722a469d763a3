//! How a database's view of a column relates to the values that are read from it.

use crate::model::value::LogicalType;

/// A column that a database can be asked about.
#[derive(Clone)]
pub(in crate::source::database) struct Testable {
    /// As it is written in a condition.
    pub sql: String,
    pub kind: Kind,
    /// A condition that is true of the values that are read as null, such as NaN.
    pub read_as_null: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source::database) enum Kind {
    /// Only whether it is null can be asked.
    Opaque,
    Bool,
    /// Numbers with so many digits at most before the point, and after it.
    Exact {
        whole_digits: i64,
        scale: i64,
    },
    /// Decimals of any length.
    Numeric,
    Float {
        bits: u8,
    },
    Date,
    Timestamp {
        is_zoned: bool,
    },
    /// Text that begins with an ISO date, and goes on in any way, with a zone or without.
    TimestampAsText,
    Text(Index),
}

/// The texts that a column can be compared with as it stands, so that an index can serve.
/// Its collation may then take more values for equal, but never fewer.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source::database) enum Index {
    Any,
    /// Its character set may lack the others, which would be an error.
    Ascii,
    Uuid,
    None,
}

impl Testable {
    pub fn new(sql: String, kind: Kind) -> Self {
        Self { sql, kind, read_as_null: None }
    }

    /// For a database that has NaN, and takes it to be equal to itself.
    pub fn with_nan(self) -> Self {
        Self { read_as_null: Some(format!("{} = 'NaN'", self.sql)), ..self }
    }

    /// True of exactly the rows that are read as null.
    pub fn is_null(&self) -> String {
        match &self.read_as_null {
            Some(read_as_null) => format!("({} IS NULL OR {read_as_null})", self.sql),
            None => format!("{} IS NULL", self.sql),
        }
    }
}

impl Kind {
    /// Of a column whose values are read as the database holds them.
    pub fn of(logical: &LogicalType) -> Self {
        const LONGEST_INTEGER: i64 = 20;
        match logical {
            LogicalType::Bool => Self::Bool,
            LogicalType::Int { bits: ..=64, .. } => Self::Exact { whole_digits: LONGEST_INTEGER, scale: 0 },
            LogicalType::Decimal { precision, scale } => {
                Self::Exact { whole_digits: i64::from(*precision) - i64::from(*scale), scale: i64::from(*scale) }
            }
            LogicalType::Numeric => Self::Numeric,
            LogicalType::Float { bits } => Self::Float { bits: *bits },
            LogicalType::Date => Self::Date,
            LogicalType::Timestamp { zone } => Self::Timestamp { is_zoned: zone.is_some() },
            LogicalType::String { .. } => Self::Text(Index::Any),
            LogicalType::Null | LogicalType::Int { .. } | LogicalType::Other(_) => Self::Opaque,
        }
    }

    /// A type that a filter may compare with the same constants.
    pub fn example(self) -> LogicalType {
        match self {
            Self::Opaque => LogicalType::Null,
            Self::Bool => LogicalType::Bool,
            Self::Exact { scale: 0, .. } => LogicalType::INT64,
            Self::Exact { .. } | Self::Numeric | Self::Float { .. } => LogicalType::FLOAT64,
            Self::Date | Self::Timestamp { .. } | Self::TimestampAsText => LogicalType::Date,
            Self::Text(_) => LogicalType::STRING,
        }
    }
}

impl Index {
    pub fn takes(self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Ascii => text.is_ascii(),
            Self::Uuid => {
                let is_hexadecimal = text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
                is_hexadecimal && text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            }
            Self::None => false,
        }
    }
}
