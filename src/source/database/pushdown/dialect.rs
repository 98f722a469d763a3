//! How each database writes texts and times, and compares text by its characters alone.

use std::fmt::Write;

use crate::model::scope::TextPattern;
use crate::model::value::{LogicalType, time};
use crate::text::enclosed;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source::database) enum Dialect {
    Postgres,
    MySql,
    Sqlite,
    #[cfg(feature = "duckdb")]
    DuckDb,
    Trino,
}

impl Dialect {
    /// In a form that means the same under every setting of the server.
    pub(super) fn text(self, text: &str) -> String {
        let quoted = enclosed(text, '\'');
        match self {
            Self::Postgres if text.contains('\\') => format!("E{}", quoted.replace('\\', r"\\")),
            // Its modes give other meanings to a backslash and to an empty text.
            Self::MySql if text.is_empty() || text.contains(['\\', '\'']) => {
                let mut digits = String::new();
                for byte in text.bytes() {
                    let _ = write!(digits, "{byte:02x}");
                }
                format!("_utf8mb4 X'{digits}'")
            }
            _ => quoted,
        }
    }

    pub(super) fn date(self, nanos: i128) -> String {
        let prefix = if self == Self::Sqlite { "" } else { "DATE " };
        format!("{prefix}'{}'", time::spell(nanos, &LogicalType::Date))
    }

    /// MySQL has no literal with a zone, and its session is in UTC.
    pub(super) fn timestamp(self, nanos: i128, is_zoned: bool) -> String {
        let text = time::spell(nanos, &LogicalType::timestamp(None));
        match self {
            Self::Trino if is_zoned => format!("TIMESTAMP '{text} UTC'"),
            _ if is_zoned && self != Self::MySql => format!("TIMESTAMPTZ '{text}+00'"),
            _ => format!("TIMESTAMP '{text}'"),
        }
    }

    pub fn as_text(self, sql: &str) -> String {
        match self {
            Self::MySql => format!("CONVERT({sql} USING utf8mb4)"),
            Self::Trino => format!("CAST({sql} AS varchar)"),
            _ => format!("CAST({sql} AS text)"),
        }
    }

    /// The column's text, compared byte by byte whatever its collation.
    pub(super) fn as_bytes(self, column: &str) -> String {
        let text = self.as_text(column);
        match self {
            // Its binary collation would ignore spaces at the end.
            Self::MySql => format!("CAST({text} AS BINARY)"),
            Self::Sqlite => format!("{text} COLLATE BINARY"),
            Self::Trino => column.to_owned(),
            _ => format!("{text} COLLATE \"C\""),
        }
    }

    /// Whether the column matches the pattern, with case and accents.
    pub(super) fn matches(self, column: &str, pattern: &TextPattern) -> String {
        match self {
            // Its LIKE ignores case.
            Self::Sqlite => format!("{column} GLOB {}", self.text(&as_glob(pattern))),
            // As bytes, a `_` would stand for a part of a character.
            Self::MySql => self.like(&format!("{} COLLATE utf8mb4_bin", self.as_text(column)), pattern),
            _ => self.like(&self.as_bytes(column), pattern),
        }
    }

    /// It names its own escape character, since databases differ on the backslash.
    pub(super) fn like(self, sql: &str, pattern: &TextPattern) -> String {
        let mut written = String::new();
        for (character, is_wildcard) in characters(pattern) {
            if !is_wildcard && matches!(character, '%' | '_' | '!') {
                written.push('!');
            }
            written.push(character);
        }
        format!("{sql} LIKE {} ESCAPE '!'", self.text(&written))
    }
}

fn as_glob(pattern: &TextPattern) -> String {
    let mut glob = String::new();
    for character in characters(pattern) {
        match character {
            ('%', true) => glob.push('*'),
            (_, true) => glob.push('?'),
            (special @ ('*' | '?' | '['), false) => glob.extend(['[', special, ']']),
            (plain, false) => glob.push(plain),
        }
    }
    glob
}

/// Each character without its escape, and whether it is a wildcard.
pub(super) fn characters(pattern: &TextPattern) -> Vec<(char, bool)> {
    let mut found = Vec::new();
    let mut written = pattern.text.chars();
    while let Some(character) = written.next() {
        if Some(character) == pattern.escape {
            found.extend(written.next().map(|escaped| (escaped, false)));
        } else {
            found.push((character, matches!(character, '%' | '_')));
        }
    }
    found
}
