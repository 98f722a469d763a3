//! Finds the one kind of value that a SQLite column holds, if it has one.
//!
//! A column is typed by its values, and a filter means what that type makes it mean. If all values are of one kind, so are
//! those of any rows, and SQLite can choose the rows. Otherwise all must be read, since the others would be typed otherwise.

use rusqlite::Connection;
use rusqlite::types::ValueRef;

use super::pushdown::{Index, Kind};
use crate::model::value::time::{self, DateOrder};
use crate::model::value::{LogicalType, trim};

const ISO_DATE_LENGTH: usize = "2024-01-31".len();

/// `query` selects that column alone.
pub(super) fn common_kind(connection: &Connection, query: &str, is_boolean: bool) -> rusqlite::Result<Option<Kind>> {
    let mut statement = connection.prepare(query)?;
    let mut rows = statement.query([])?;
    let mut common = Kind::Opaque;
    while let Some(row) = rows.next()? {
        match kind_of(row.get_ref(0)?, is_boolean).and_then(|kind| merge(common, kind)) {
            Some(kind) => common = kind,
            None => return Ok(None),
        }
    }
    // SQLite has no timestamps of its own.
    Ok(Some(if matches!(common, Kind::Timestamp { .. }) { Kind::TimestampAsText } else { common }))
}

fn kind_of(value: ValueRef<'_>, is_boolean: bool) -> Option<Kind> {
    match value {
        ValueRef::Null => Some(Kind::Opaque),
        ValueRef::Integer(0 | 1) if is_boolean => Some(Kind::Bool),
        ValueRef::Integer(_) => Some(Kind::of(&LogicalType::INT64)),
        ValueRef::Real(_) => Some(Kind::Float { bits: 64 }),
        ValueRef::Text(text) => kind_of_text(text),
        ValueRef::Blob(_) => None,
    }
}

fn kind_of_text(text: &[u8]) -> Option<Kind> {
    // Such a text is read in hexadecimal.
    if text.contains(&0) || simdutf8::basic::from_utf8(text).is_err() {
        return None;
    }
    let Some(written) = time::parse(trim(text)) else { return Some(Kind::Text(Index::Any)) };
    // Only a date that is written so sorts as its text does.
    let date = text.get(..ISO_DATE_LENGTH)?;
    if !matches!(date, [b'0'..=b'9', _, _, _, b'-', _, _, b'-', _, b'0'..=b'9']) {
        return None;
    }
    written.seconds(DateOrder::MonthFirst)?;
    Some(if date == text { Kind::Date } else { Kind::Timestamp { is_zoned: written.is_zoned() } })
}

fn merge(a: Kind, b: Kind) -> Option<Kind> {
    match (a, b) {
        _ if a == b => Some(a),
        (Kind::Opaque, other) | (other, Kind::Opaque) => Some(other),
        (Kind::Exact { .. }, float @ Kind::Float { .. }) | (float @ Kind::Float { .. }, Kind::Exact { .. }) => {
            Some(float)
        }
        (Kind::Date, time @ Kind::Timestamp { .. }) | (time @ Kind::Timestamp { .. }, Kind::Date) => Some(time),
        _ => None,
    }
}
