//! The profile file. It has every key of DataSemver 0.8.2 with its meaning, so either tool reads
//! the other's; all that is ours lies under `logical_type` and `detail`.

use std::path::Path;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result};
use crate::model::DateSpelling;
use crate::model::value::{LogicalType, Typing};
use crate::model::{
    ColumnProfile, Counts, Detail, Fingerprint, Grid, MOST_CATEGORIES, Numbers, Profile, QUANTILE_LEVELS, TextStats,
};
use crate::pretty_json::to_json;
use crate::text::quoted;

const VERSION: u64 = 1;
/// The label of the values past the commonest ones.
const OTHER: &str = "__other__";
/// More rows than a double counts exactly are no real dataset.
const MOST_ROWS: u64 = 1 << 53;

#[derive(Serialize, Deserialize)]
struct StoredProfile {
    profile_version: u64,
    #[serde(default)]
    created_with: String,
    #[serde(default)]
    created_at: String,
    #[serde(default)]
    engine: Option<String>,
    dataset: StoredDataset,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredDataset {
    source: String,
    row_count: u64,
    columns: IndexMap<String, StoredColumn>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail: Option<Detail>,
}

#[derive(Serialize, Deserialize)]
struct StoredColumn {
    name: String,
    dtype: String,
    logical_type: Option<LogicalType>,
    row_count: u64,
    null_ratio: f64,
    cardinality: u64,
    mean: Option<f64>,
    std: Option<f64>,
    minimum: Option<f64>,
    maximum: Option<f64>,
    mode: Option<String>,
    categories: Option<Vec<String>>,
    quantiles: Option<Vec<Option<f64>>>,
    category_counts: Option<IndexMap<String, u64>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    detail: Option<ColumnDetail>,
}

#[derive(Serialize, Deserialize)]
struct ColumnDetail {
    typing: Typing,
    #[serde(skip_serializing_if = "Option::is_none")]
    required: Option<bool>,
    nulls: Option<u64>,
    spelled_nulls: u64,
    /// Absent, as is all below, where no values were read.
    fingerprint: Option<Fingerprint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    grid: Option<Grid>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<TextStats>,
    #[serde(skip_serializing_if = "Option::is_none")]
    date_spelling: Option<DateSpelling>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    date_order_assumed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    untyped: Option<Box<StoredColumn>>,
}

impl StoredDataset {
    /// Without `detailed`, only what a report shows.
    pub fn new(profile: &Profile, detailed: bool) -> Self {
        let detailed = detailed && !profile.is_legacy();
        Self {
            source: profile.source.clone(),
            row_count: profile.rows,
            columns: profile
                .columns
                .iter()
                .map(|column| (column.name.clone(), StoredColumn::new(column, detailed)))
                .collect(),
            detail: detailed.then(|| profile.detail.clone()),
        }
    }
}

impl StoredColumn {
    fn new(column: &ColumnProfile, detailed: bool) -> Self {
        let numbers = column.numbers.as_ref();
        let complete = column.categories.as_ref().filter(|counts| counts.is_complete());
        Self {
            name: column.name.clone(),
            dtype: column.logical.dtype().into(),
            logical_type: Some(column.logical.clone()),
            row_count: column.rows,
            null_ratio: column.null_ratio(),
            // What 0.8.2 puts there when it has read no values.
            cardinality: column.distinct.unwrap_or(column.values()),
            mean: numbers.and_then(|numbers| numbers.mean),
            std: numbers.and_then(|numbers| numbers.std),
            minimum: column.range.map(|range| range.0),
            maximum: column.range.map(|range| range.1),
            mode: column.mode.clone(),
            categories: complete.map(|counts| {
                let mut labels: Vec<_> = counts.top.iter().map(|(label, _)| label.clone()).collect();
                labels.sort();
                labels
            }),
            quantiles: numbers.map(|numbers| numbers.quantiles.iter().copied().map(Some).collect()),
            category_counts: column.categories.as_ref().map(|counts| {
                let mut stored: IndexMap<_, _> = counts.top.iter().cloned().collect();
                if !counts.is_complete() {
                    *stored.entry(OTHER.into()).or_default() += counts.other;
                }
                stored
            }),
            detail: detailed.then(|| ColumnDetail {
                typing: column.typing,
                required: column.required,
                nulls: column.nulls,
                spelled_nulls: column.spelled_nulls,
                fingerprint: column.fingerprint,
                grid: numbers.and_then(|numbers| numbers.grid.clone()),
                text: column.text.clone(),
                date_spelling: column.date_spelling,
                date_order_assumed: column.date_order_assumed,
                untyped: column.untyped.as_ref().map(|untyped| Box::new(Self::new(untyped, true))),
            }),
        }
    }

    /// `None` if its figures contradict one another.
    fn load(self, name: String, rows: u64) -> Option<ColumnProfile> {
        let quantiles = self
            .quantiles
            .and_then(|levels| levels.into_iter().collect::<Option<Vec<_>>>())
            .filter(|levels| levels.len() == QUANTILE_LEVELS.len());
        let categories = self.category_counts.map(|mut counts| {
            let total = counts.values().copied().fold(0, u64::saturating_add);
            if self.categories.is_none() {
                counts.shift_remove(OTHER);
            }
            Counts::new(counts.into_iter().collect(), MOST_CATEGORIES, total)
        });
        let nulls = (self.null_ratio * rows as f64).round() as u64;
        let logical = match self.logical_type {
            Some(logical) => logical,
            None if nulls >= rows => LogicalType::Null,
            None => legacy_type(&self.dtype),
        };
        let mut column = ColumnProfile {
            nulls: Some(nulls),
            distinct: Some(self.cardinality),
            range: self.minimum.zip(self.maximum),
            numbers: quantiles.map(|quantiles| Numbers { mean: self.mean, std: self.std, quantiles, grid: None }),
            categories,
            mode: self.mode,
            ..ColumnProfile::bare(name, logical, Typing::Legacy, rows)
        };
        if let Some(detail) = self.detail {
            detail
                .grid
                .as_ref()
                .is_none_or(|grid| grid.is_sound() && grid.count().saturating_add(grid.infinite) <= rows)
                .then_some(())?;
            column = ColumnProfile {
                typing: detail.typing,
                required: detail.required,
                nulls: detail.nulls,
                spelled_nulls: detail.spelled_nulls,
                distinct: detail.fingerprint.and(column.distinct),
                fingerprint: detail.fingerprint,
                numbers: column.numbers.map(|numbers| Numbers { grid: detail.grid, ..numbers }),
                text: detail.text,
                date_spelling: detail.date_spelling,
                date_order_assumed: detail.date_order_assumed,
                untyped: match detail.untyped {
                    Some(untyped) => Some(Box::new(untyped.load(column.name.clone(), rows)?)),
                    None => None,
                },
                ..column
            };
        }
        let counts =
            [column.nulls, column.distinct, Some(column.spelled_nulls), column.categories.as_ref().map(Counts::total)];
        let text_counts = column.text.iter().flat_map(|text| [text.shapes.total(), text.null_lookalikes]);
        counts.into_iter().flatten().chain(text_counts).all(|count| count <= rows).then_some(column)
    }
}

fn legacy_type(dtype: &str) -> LogicalType {
    match dtype {
        "bool" => LogicalType::Bool,
        "int64" => LogicalType::INT64,
        "float64" => LogicalType::FLOAT64,
        _ if dtype.starts_with("datetime") || dtype.starts_with("timestamp") => LogicalType::timestamp(None),
        _ => LogicalType::STRING,
    }
}

impl Profile {
    /// The text of the profile file.
    pub fn to_json(&self) -> String {
        to_json(&StoredProfile {
            profile_version: VERSION,
            created_with: env!("CARGO_PKG_VERSION").into(),
            created_at: crate::text::today(),
            engine: Some(self.engine.clone()),
            dataset: StoredDataset::new(self, true),
        })
    }

    /// Writes the profile file, whole or not at all.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::atomic_file::write(path.as_ref(), self.to_json().as_bytes())
    }

    /// Reads a profile written by this program or by DataSemver 0.8.2.
    ///
    /// # Errors
    /// If the text is no profile, or one of a newer version.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Envelope {
            profile_version: u64,
        }
        let again = "write it again with `datasemver profile`";
        let malformed = |error: serde_json::Error| {
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(cause.as_str(), |(cause, _)| cause);
            Error::damaged(format_args!("this is not a valid profile: {cause}"))
                .on_line(error.line() as u64)
                .advise(again)
        };
        let text = without_non_finite(text);
        let version = serde_json::from_str::<Envelope>(&text).map_err(malformed)?.profile_version;
        if version > VERSION {
            return Err(Error::new(
                ErrorKind::Unsupported,
                format_args!("the profile is of version {version}, and this release reads version {VERSION}"),
            )
            .advise("upgrade datasemver"));
        }
        let StoredProfile { engine, dataset, .. } = serde_json::from_str(&text).map_err(malformed)?;
        let columns = dataset.columns.into_iter().map(|(name, column)| {
            let place = format!("column {}", quoted(&name));
            let column = column.load(name, dataset.row_count).filter(|_| dataset.row_count <= MOST_ROWS);
            column.ok_or_else(|| Error::damaged("the profile's figures contradict one another").at(place).advise(again))
        });
        Ok(Self {
            columns: columns.collect::<Result<_>>()?,
            source: dataset.source,
            engine: engine.unwrap_or_default(),
            rows: dataset.row_count,
            detail: dataset.detail.unwrap_or_default(),
            is_stored: true,
        })
    }
}

/// Python writes `NaN` and `Infinity`, which are not JSON. They become null.
fn without_non_finite(text: &str) -> std::borrow::Cow<'_, str> {
    const WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];
    if !WORDS.iter().any(|word| text.contains(word)) {
        return text.into();
    }
    let (mut mended, mut rest, mut in_string, mut escaped) = (String::with_capacity(text.len()), text, false, false);
    while let Some(next) = rest.chars().next() {
        if let Some(after) = WORDS.iter().filter(|_| !in_string).find_map(|word| rest.strip_prefix(word)) {
            mended.push_str("null");
            rest = after;
            continue;
        }
        in_string ^= next == '"' && !escaped;
        escaped = next == '\\' && !escaped;
        mended.push(next);
        rest = &rest[next.len_utf8()..];
    }
    mended.into()
}
