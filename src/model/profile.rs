//! What is known of a dataset once its rows are gone.

use serde::{Deserialize, Serialize};

use super::value::{LogicalType, Typing};
use super::{DateSpelling, Footer, Format, Layout, Notes, Numbers, Stray};

/// The most labels kept for a column. The rest are counted together.
pub(crate) const MOST_CATEGORIES: usize = 200;

/// A summary of one version of a dataset: enough to compare it with another, and small enough to
/// commit. It holds no values but category labels, extremes and quantiles.
#[derive(Debug, Clone)]
pub struct Profile {
    pub(crate) source: String,
    pub(crate) engine: String,
    pub(crate) rows: u64,
    pub(crate) columns: Vec<ColumnProfile>,
    pub(crate) detail: Detail,
    /// It was read from a profile file, so there are no rows behind its source.
    pub(crate) is_stored: bool,
}

/// What this program knows of a dataset and DataSemver 0.8.2 did not.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Detail {
    pub format: Format,
    pub schema_only: bool,
    pub row_fingerprint: Option<Fingerprint>,
    /// Of the rows with every column's untyped view, where there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untyped_row_fingerprint: Option<Fingerprint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    pub notes: Notes,
}

/// The sum of the hashes of some values, which does not depend on their order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Fingerprint(pub u64);

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        format!("{:016x}", fingerprint.0)
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&digits, 16).map(Self)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct ColumnProfile {
    pub name: String,
    pub logical: LogicalType,
    pub typing: Typing,
    pub required: Option<bool>,
    pub rows: u64,
    /// A Parquet footer need not state it.
    pub nulls: Option<u64>,
    /// The nulls that are written as something, and that another reader may count as values.
    pub spelled_nulls: u64,
    pub distinct: Option<u64>,
    pub fingerprint: Option<Fingerprint>,
    /// The least and greatest finite value. Times are seconds since 1970.
    pub range: Option<(f64, f64)>,
    pub numbers: Option<Numbers>,
    pub categories: Option<Counts>,
    pub mode: Option<String>,
    pub text: Option<TextStats>,
    pub date_spelling: Option<DateSpelling>,
    pub date_order_assumed: bool,
    /// The same column as a CSV of it would be read, where that differs.
    pub untyped: Option<Box<ColumnProfile>>,
    /// Raw values, so they are never stored.
    pub strays: Vec<Stray>,
}

/// The commonest labels, commonest first, and how many values have some other.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub top: Vec<(String, u64)>,
    pub other: u64,
}

impl Counts {
    pub fn new(mut top: Vec<(String, u64)>, most: usize, total: u64) -> Self {
        top.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        top.truncate(most);
        let mut counts = Self { top, other: 0 };
        counts.other = total.saturating_sub(counts.total());
        counts
    }

    pub fn total(&self) -> u64 {
        self.top.iter().map(|(_, count)| *count).fold(self.other, u64::saturating_add)
    }

    pub fn is_complete(&self) -> bool {
        self.other == 0
    }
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

impl ColumnProfile {
    pub fn bare(name: String, logical: LogicalType, typing: Typing, rows: u64) -> Self {
        Self {
            name,
            logical,
            typing,
            required: None,
            rows,
            nulls: None,
            spelled_nulls: 0,
            distinct: None,
            fingerprint: None,
            range: None,
            numbers: None,
            categories: None,
            mode: None,
            text: None,
            date_spelling: None,
            date_order_assumed: false,
            untyped: None,
            strays: Vec::new(),
        }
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

    fn without_values(self) -> Self {
        Self {
            required: self.required,
            nulls: self.nulls,
            spelled_nulls: self.spelled_nulls,
            range: self.range,
            date_spelling: self.date_spelling,
            untyped: self.untyped.map(|untyped| Box::new(untyped.without_values())),
            strays: self.strays,
            ..Self::bare(self.name, self.logical, self.typing, self.rows)
        }
    }
}

/// Whether DataSemver 0.8.2 read this word as null in a CSV.
pub(crate) fn is_null_lookalike(text: &[u8]) -> bool {
    crate::model::value::is_null_word(text) || matches!(text, b"None" | b"-nan" | b"-NaN" | b"#NA")
}

impl Profile {
    /// The source that it was made from, without any password.
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The number of rows.
    pub fn row_count(&self) -> u64 {
        self.rows
    }

    /// The names of the columns, in order.
    pub fn column_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    /// What was assumed or skipped in reading the source.
    pub fn notes(&self) -> &[String] {
        self.detail.notes.worded()
    }

    pub(crate) fn is_legacy(&self) -> bool {
        self.detail.format == Format::Legacy
    }

    pub(crate) fn from_footer(source: &str, format: Format, footer: Footer) -> Self {
        let columns = footer.columns.into_iter().map(|column| ColumnProfile {
            required: Some(column.required),
            nulls: column.nulls.map(|nulls| nulls.min(footer.rows)),
            range: column.range,
            ..ColumnProfile::bare(column.name, column.logical, Typing::Declared, footer.rows)
        });
        let detail = Detail { format, schema_only: true, ..Detail::default() };
        Self {
            source: source.into(),
            engine: "footer".into(),
            rows: footer.rows,
            columns: columns.collect(),
            detail,
            is_stored: false,
        }
    }

    /// Keeps what a Parquet footer would state.
    pub(crate) fn into_schema(self) -> Self {
        Self {
            columns: self.columns.into_iter().map(ColumnProfile::without_values).collect(),
            detail: Detail { schema_only: true, row_fingerprint: None, untyped_row_fingerprint: None, ..self.detail },
            ..self
        }
    }
}
