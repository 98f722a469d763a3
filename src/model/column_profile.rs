//! What is known of one column once its values are gone. An `Option` is `None` where the figure
//! does not apply, or where the values were not read.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::thresholds::{MAX_CODES, MIN_ROWS_PER_CODE};
use super::value::time::{self, NANOS_PER_SECOND, SECONDS_PER_DAY};
use super::value::{Family, LogicalType, Typing, is_null_word};
use super::{ClockSeparator, Counts, DateSpelling, Fingerprint, Grid, ItemType, Notation, Numbers, Stray};
use crate::text::brief;

#[derive(Debug, Clone)]
pub(crate) struct ColumnProfile {
    pub name: String,
    /// The same in every version of its table, where the format has such a thing. It is not stored.
    pub id: Option<String>,
    pub logical: LogicalType,
    pub typing: Typing,
    pub required: Option<bool>,
    pub rows: u64,
    /// A Parquet footer need not state it.
    pub nulls: Option<u64>,
    /// The nulls that are written as something, and that another reader may count as values.
    pub spelled_nulls: u64,
    /// The values that are empty or all spaces. Only a source with nulls of its own has any.
    pub empty_texts: u64,
    pub distinct: Option<u64>,
    pub fingerprint: Option<Fingerprint>,
    /// By the hashes that a cluster has. There, [`Self::fingerprint`] can be taken only of numbers, times and few labels.
    pub cluster_fingerprint: Option<Fingerprint>,
    /// The least and greatest finite value. Times are seconds since 1970.
    pub range: Option<(f64, f64)>,
    pub numbers: Option<Numbers>,
    pub categories: Option<Counts>,
    pub mode: Option<String>,
    pub text: Option<TextStats>,
    pub list: ListProfile,
    pub date_spelling: Option<DateSpelling>,
    pub date_order_assumed: bool,
    pub clock_separator: Option<ClockSeparator>,
    pub notation: Notation,
    /// The same column as a CSV of it would be read, where that differs.
    pub untyped: Option<Box<ColumnProfile>>,
    /// Raw values, so they are never stored.
    pub strays: Vec<Stray>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TextStats {
    /// Patterns such as `(9) 9-9`, which keep punctuation but no letter or digit.
    pub shapes: Counts,
    pub shortest: u64,
    pub longest: u64,
    /// A tenth of the values are at least this long. It stops at 511.
    #[serde(default)]
    pub long: u64,
    /// Values such as `None`, which DataSemver 0.8.2 took for nulls.
    pub null_lookalikes: u64,
}

/// What is known of the inside of a column of lists. All of it is `None` for any other column.
#[derive(Debug, Clone, Default)]
pub(crate) struct ListProfile {
    pub declared: Option<ItemType>,
    /// As the values show it. A field that is always null is not among its fields.
    pub observed: Option<ItemType>,
    /// For vectors: some numbers of each, as if they were a column.
    pub elements: Option<Box<ColumnProfile>>,
}

impl ListProfile {
    pub fn seen_or_declared(&self) -> Option<&ItemType> {
        self.observed.as_ref().or(self.declared.as_ref())
    }

    pub fn is_vector(&self) -> bool {
        self.seen_or_declared().is_some_and(ItemType::is_vector)
    }
}

impl ColumnProfile {
    /// A column of which nothing is known but its name, type and length.
    pub fn bare(name: String, logical: LogicalType, typing: Typing, rows: u64) -> Self {
        Self {
            name,
            id: None,
            logical,
            typing,
            required: None,
            rows,
            nulls: None,
            spelled_nulls: 0,
            empty_texts: 0,
            distinct: None,
            fingerprint: None,
            cluster_fingerprint: None,
            range: None,
            numbers: None,
            categories: None,
            mode: None,
            text: None,
            list: ListProfile::default(),
            date_spelling: None,
            clock_separator: None,
            notation: Notation::default(),
            date_order_assumed: false,
            untyped: None,
            strays: Vec::new(),
        }
    }

    /// By either scheme. `None` where its values were not read.
    pub fn any_fingerprint(&self) -> Option<Fingerprint> {
        self.fingerprint.or(self.cluster_fingerprint)
    }

    /// Whether both hold the same values, in any order. Fingerprints of different schemes prove nothing, and then it is
    /// `None` unless exact counts differ.
    pub fn has_same_values_as(&self, other: &Self) -> Option<bool> {
        let shared =
            self.fingerprint.zip(other.fingerprint).or(self.cluster_fingerprint.zip(other.cluster_fingerprint));
        if let Some((own, others)) = shared {
            return Some(own == others);
        }
        let counts = |column: &Self| {
            column.any_fingerprint()?;
            let lengths = column.text.as_ref().map(|text| (text.shortest, text.longest));
            Some(((column.rows, column.nulls, column.empty_texts), lengths))
        };
        let ((own, own_lengths), (others, other_lengths)) = (counts(self)?, counts(other)?);
        let lengths_differ = own_lengths.zip(other_lengths).is_some_and(|(own, others)| own != others);
        if own != others || lengths_differ { Some(false) } else { None }
    }

    /// How many cells are not null, as far as is known.
    pub fn values(&self) -> u64 {
        self.rows.saturating_sub(self.nulls.unwrap_or(0))
    }

    pub fn null_ratio(&self) -> f64 {
        self.nulls.unwrap_or(0) as f64 / self.rows.max(1) as f64
    }

    pub fn is_unique(&self) -> bool {
        self.values() > 0 && self.distinct == Some(self.values())
    }

    pub fn family(&self) -> Family {
        self.logical.family()
    }

    pub fn grid(&self) -> Option<&Grid> {
        self.numbers.as_ref()?.grid.as_ref()
    }

    /// Whether no number has a fraction and no time a time of day, as far as is known.
    pub fn is_whole(&self) -> bool {
        self.grid().is_none_or(|grid| grid.whole)
    }

    /// Its labels and their counts: those of text and booleans, or its few integer codes.
    pub fn labels(&self) -> Option<Cow<'_, Counts>> {
        match &self.categories {
            Some(categories) => Some(Cow::Borrowed(categories)),
            None => self.codes().map(Cow::Owned),
        }
    }

    fn codes(&self) -> Option<Counts> {
        let grid = self.grid()?;
        let distinct = grid.values.len();
        let has_every_value = grid.is_complete() && self.distinct == Some(distinct as u64);
        let are_codes = distinct <= MAX_CODES && distinct as u64 * MIN_ROWS_PER_CODE <= grid.count();
        if !(self.logical.is_integer() && has_every_value && are_codes) {
            return None;
        }
        let codes = grid.values.iter().map(f64::to_string).zip(grid.ties.iter().copied());
        Some(Counts::new(codes.collect(), MAX_CODES, grid.count()))
    }

    /// A number or time of this column as people write it.
    pub fn spell(&self, value: f64) -> String {
        if self.family() != Family::Time {
            return brief(value);
        }
        // Over more than a few days, the time of day is clutter.
        let spans_days = self.range.is_some_and(|(least, most)| most - least > 3.0 * SECONDS_PER_DAY as f64);
        let logical = if spans_days { &LogicalType::Date } else { &self.logical };
        time::spell(i128::from(value as i64) * i128::from(NANOS_PER_SECOND), logical)
    }

    /// The same with every digit of a number.
    pub fn spell_exactly(&self, value: f64) -> String {
        if self.family() == Family::Time { self.spell(value) } else { value.to_string() }
    }

    /// Keeps what a Parquet footer would state.
    pub fn without_values(self) -> Self {
        Self {
            id: self.id,
            required: self.required,
            nulls: self.nulls,
            spelled_nulls: self.spelled_nulls,
            empty_texts: self.empty_texts,
            range: self.range,
            list: ListProfile { elements: None, ..self.list },
            date_spelling: self.date_spelling,
            clock_separator: self.clock_separator,
            notation: Notation { flags: None, ..self.notation },
            untyped: self.untyped.map(|untyped| Box::new(untyped.without_values())),
            strays: self.strays,
            ..Self::bare(self.name, self.logical, self.typing, self.rows)
        }
    }
}

/// The words that DataSemver 0.8.2 read as null in a CSV, beside the usual ones.
pub(crate) const NULL_LOOKALIKES: [&str; 4] = ["None", "-nan", "-NaN", "#NA"];

/// Whether DataSemver 0.8.2 read this word as null in a CSV.
pub(crate) fn is_null_lookalike(text: &[u8]) -> bool {
    is_null_word(text) || NULL_LOOKALIKES.iter().any(|word| word.as_bytes() == text)
}
