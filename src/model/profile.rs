//! What is known of a dataset once its rows are gone.

use serde::{Deserialize, Serialize};

use super::value::Typing;
use super::{
    Acceptance, ColumnProfile, Digest, Edition, Extent, Fingerprint, Footer, Format, Layout, ListProfile, Margins,
    Notes, PartialColumn, Scheme, SetAside,
};

/// A summary of one version of a dataset: enough to compare it with another, and small enough to
/// commit. It holds no values but category labels, extremes, quantiles and some periods.
#[derive(Debug, Clone)]
pub struct Profile {
    pub(crate) source: String,
    pub(crate) engine: String,
    /// The version that its data had, as text.
    pub(crate) data_version: Option<String>,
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
    /// That of the row fingerprint and the digests.
    #[serde(skip_serializing_if = "Scheme::is_local")]
    pub row_scheme: Scheme,
    /// Of the rows with every column's untyped view, where there are any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub untyped_row_fingerprint: Option<Fingerprint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<Layout>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub partial_columns: Vec<PartialColumn>,
    pub notes: Notes,
    #[serde(rename = "reading", default = "Edition::first")]
    pub edition: Edition,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<SetAside>,
    #[serde(skip_serializing_if = "Margins::is_empty")]
    pub margins: Margins,
    #[serde(rename = "scope", skip_serializing_if = "Extent::is_whole")]
    pub extent: Extent,
    /// A release stored it, so it tells of the data that has its version. Any other may be of a later edit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub released: bool,
    /// Those of the release that stored this profile. A gate that judges that change later still finds them here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub accepted: Vec<Acceptance>,
    /// Empty if no column holds periods, and `None` if none was looked for. They are stored in a shape of their own.
    #[serde(skip)]
    pub digests: Option<Vec<Digest>>,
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

    /// Whether fingerprints prove that both are of the same values, written in the same way. The order of rows does not count.
    pub(crate) fn is_of_same_data(&self, other: &Self) -> bool {
        let (own, others) = (&self.detail, &other.detail);
        let is_same_column = |(a, b): (&ColumnProfile, &ColumnProfile)| {
            (&a.name, &a.logical, a.required, a.fingerprint) == (&b.name, &b.logical, b.required, b.fingerprint)
                && (a.date_spelling, &a.notation) == (b.date_spelling, &b.notation)
        };
        own.row_fingerprint.is_some()
            && (self.rows, own.row_fingerprint, own.format) == (other.rows, others.row_fingerprint, others.format)
            && (&own.layout, &own.set_aside, &own.extent) == (&others.layout, &others.set_aside, &others.extent)
            && self.columns.len() == other.columns.len()
            && self.columns.iter().zip(&other.columns).all(is_same_column)
    }

    /// Whether its counts of distinct values may be estimates.
    pub(crate) fn is_estimated(&self) -> bool {
        self.engine.ends_with("-sketch")
    }

    pub(crate) fn is_legacy(&self) -> bool {
        self.detail.format == Format::Legacy
    }

    pub(crate) fn digest_of(&self, column: &str) -> Option<&Digest> {
        self.detail.digests.as_ref()?.iter().find(|digest| digest.column == column)
    }

    /// DataSemver 0.8.2 is nearest to the first.
    pub(crate) fn edition(&self) -> Edition {
        if self.is_legacy() { Edition::FIRST } else { self.detail.edition }
    }

    pub(crate) fn from_footer(source: &str, format: Format, footer: Footer) -> Self {
        let columns = footer.columns.into_iter().map(|column| ColumnProfile {
            required: column.required,
            nulls: column.nulls.map(|nulls| nulls.min(footer.rows)),
            range: column.range,
            list: ListProfile { declared: column.items, ..ListProfile::default() },
            ..ColumnProfile::bare(column.name, column.logical, Typing::Declared, footer.rows)
        });
        let mut detail =
            Detail { format, schema_only: true, partial_columns: footer.partial_columns, ..Detail::default() };
        for note in &footer.notes {
            detail.notes.add(note);
        }
        Self {
            source: source.into(),
            engine: "footer".into(),
            data_version: None,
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
            detail: Detail {
                schema_only: true,
                row_fingerprint: None,
                untyped_row_fingerprint: None,
                digests: None,
                ..self.detail
            },
            ..self
        }
    }
}
