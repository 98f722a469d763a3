//! What was assumed or skipped in reading one version. Nothing is left out without one of these.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::value::time::DateOrder;
use crate::text::some_quoted;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum ReadNote {
    /// Null words or blanks were read as null in these columns.
    NullWords(Vec<String>),
    /// The engine estimated some statistics.
    Estimated,
    /// The dates fit either order, so that of the other version was taken.
    DateOrderOfOtherVersion(DateOrder),
    /// Read back from a stored profile, which keeps only the words.
    Stored(String),
}

impl fmt::Display for ReadNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NullWords(columns) => write!(
                f,
                "read null words or blanks as null in {}; --null-values chooses the words",
                some_quoted(columns)
            ),
            Self::Estimated => f.write_str(
                "the quantiles and distinct counts of floats and timestamps are estimated; --engine duckdb is exact",
            ),
            Self::DateOrderOfOtherVersion(order) => {
                let first = if *order == DateOrder::DayFirst { "day" } else { "month" };
                write!(
                    f,
                    "assumed that its dates put the {first} first, as the other version's do; --date-order says otherwise"
                )
            }
            Self::Stored(words) => f.write_str(words),
        }
    }
}

/// A profile's notes. Each is worded as it is added, because the profile file and the public API hold text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Notes(Vec<String>);

impl Notes {
    pub fn add(&mut self, note: &ReadNote) {
        self.0.push(note.to_string());
    }

    pub fn worded(&self) -> &[String] {
        &self.0
    }
}
