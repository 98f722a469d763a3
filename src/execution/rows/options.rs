//! What the user asks of a row comparison.

use std::fmt;
use std::str::FromStr;

use bigdecimal::{BigDecimal, ToPrimitive};

use super::tolerance::{Amount, Tolerance};
use crate::error::{Error, Result};
use crate::model::value::time::{self, NANOS_PER_SECOND};
use crate::model::value::{Cell, Family, LogicalType};
use crate::text::quoted;

/// Whether and how rows are compared. By default they are not.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RowOptions {
    /// The columns that identify a row. Naming any turns the comparison on.
    pub key: Vec<String>,
    /// Compare rows even without a key, as multisets of whole rows.
    pub full: bool,
    /// Differences that count as none. They need a key.
    pub tolerances: Vec<Tolerance>,
    /// Columns whose values are not compared, in rows or in profiles.
    pub exclude: Vec<String>,
    /// The number or time column that [`Self::bounded`] measures.
    pub cursor: Option<String>,
    /// Compare only the rows this close to the greatest cursor. It turns the comparison on.
    pub bounded: Option<Window>,
    /// How many old and new values are kept for each column that differs.
    pub max_column_examples: usize,
    /// How many keys are kept of the rows in one version only.
    pub max_row_only_examples: usize,
    /// The rows will be browsed, so those that an inferred key aligns are kept too. No finding depends on it.
    pub(crate) are_browsed: bool,
    /// Browsed rows that do not align are matched whole, so that there always are some to write.
    pub(crate) are_exported: bool,
    pub(crate) spill: Spill,
}

/// How differing rows are laid out in their temporary files. No result depends on it, which tests
/// prove by making it tiny.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spill {
    /// Each thread sorts this much in memory before it writes a run.
    pub run_bytes: usize,
    /// Paging reads past at most this much, for each column, to reach its first row.
    pub index_bytes_per_column: u64,
}

impl Default for RowOptions {
    fn default() -> Self {
        Self {
            key: Vec::new(),
            full: false,
            tolerances: Vec::new(),
            exclude: Vec::new(),
            cursor: None,
            bounded: None,
            max_column_examples: 3,
            max_row_only_examples: 3,
            are_browsed: false,
            are_exported: false,
            spill: Spill { run_bytes: 32 << 20, index_bytes_per_column: 1 << 10 },
        }
    }
}

impl RowOptions {
    pub(crate) fn are_wanted(&self) -> bool {
        self.full || !self.key.is_empty() || self.bounded.is_some()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.key.is_empty() && !self.tolerances.is_empty() {
            return Err(Error::usage("a tolerance needs a key, to tell which rows to hold against each other")
                .advise("add --key COLUMN"));
        }
        Ok(())
    }
}

/// A distance from the greatest cursor: `14d`, `6h`, `30m` or `45s` for times, a bare number for numbers.
#[derive(Debug, Clone)]
pub struct Window {
    written: String,
    /// In seconds, for a duration.
    pub(super) distance: Amount,
    pub(super) is_duration: bool,
}

impl Window {
    /// Of the cursors that it can measure.
    pub(crate) fn family(&self) -> Family {
        if self.is_duration { Family::Time } else { Family::Number }
    }

    /// The least cursor that is within it, as a filter spells a constant. `None` if no filter can.
    pub(crate) fn start(&self, greatest: Cell<'_>) -> Option<String> {
        let start = greatest.to_decimal()? - self.distance.exact();
        if !self.is_duration {
            return Some(start.normalized().to_plain_string());
        }
        let seconds_to_year_1 = -62_135_596_800i64;
        if start < seconds_to_year_1 {
            return None;
        }
        let nanos = (start * BigDecimal::from(NANOS_PER_SECOND)).to_i128()?;
        let spelled = time::spell(nanos, &LogicalType::timestamp(None));
        Some(format!("'{}'", spelled.trim_end_matches(" 00:00:00")))
    }
}

impl FromStr for Window {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const UNITS: [(char, u32); 5] = [('w', 604_800), ('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];
        let text = text.trim();
        let duration = UNITS.into_iter().find_map(|(unit, seconds)| Some((text.strip_suffix(unit)?, seconds)));
        let (number, unit) = duration.unwrap_or((text, 1));
        let distance = Amount::parse(number).ok_or_else(|| {
            Error::usage(format_args!("{} is no distance", quoted(text)))
                .advise("write 14d, 6h or 30m for a time cursor, or a number for a numeric one")
        })?;
        Ok(Self { written: text.into(), distance: distance.times(unit), is_duration: duration.is_some() })
    }
}

impl fmt::Display for Window {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}
