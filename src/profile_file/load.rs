//! Reads a profile file, and checks that no count in it exceeds its rows.

use indexmap::IndexMap;
use serde::Deserialize;

use super::legacy;
use super::stored::{ColumnDetail, DatasetDetail, OTHER, StoredColumn, StoredProfile, VERSION};
use crate::error::{Error, ErrorKind, Result};
use crate::model::value::{LogicalType, Typing};
use crate::model::{ColumnProfile, Counts, Detail, ListProfile, MOST_CATEGORIES, Numbers, Profile, QUANTILE_LEVELS};
use crate::text::quoted;

/// More rows than a double counts exactly are no real dataset.
const MOST_ROWS: u64 = 1 << 53;
const WRITE_AGAIN: &str = "write it again with `datasemver profile`";

impl Profile {
    /// Reads a profile written by this program or by DataSemver 0.8.2.
    ///
    /// # Errors
    /// If the text is no profile, or one of a newer version.
    pub fn from_json(text: &str) -> Result<Self> {
        let text = legacy::without_non_finite(text);
        check_version(&text)?;
        let StoredProfile { engine, data_version, dataset, .. } = serde_json::from_str(&text).map_err(malformed)?;

        let mut columns = Vec::new();
        for (name, stored) in dataset.columns {
            let column = load_column(stored, &name, dataset.row_count).ok_or_else(|| contradictory(&name))?;
            columns.push(column);
        }
        let detail = match dataset.detail {
            Some(stored) => load_detail(stored, dataset.row_count, &columns)?,
            None => Detail::default(),
        };
        Ok(Self {
            columns,
            source: dataset.source,
            engine: engine.unwrap_or_default(),
            data_version,
            rows: dataset.row_count,
            detail,
            is_stored: true,
        })
    }
}

/// The version is read alone first, since the rest of a newer file may have any shape.
fn check_version(text: &str) -> Result<()> {
    #[derive(Deserialize)]
    struct Envelope {
        profile_version: u64,
    }
    let version = serde_json::from_str::<Envelope>(text).map_err(malformed)?.profile_version;
    if version > VERSION {
        let cause = format!("the profile is of version {version}, and this release reads version {VERSION}");
        return Err(Error::new(ErrorKind::Unsupported, cause).advise("upgrade datasemver"));
    }
    Ok(())
}

fn malformed(error: serde_json::Error) -> Error {
    // The place goes where our errors have theirs, so it is cut from the message.
    let message = error.to_string();
    let cause = match message.rsplit_once(" at line ") {
        Some((cause, _place)) => cause,
        None => &message,
    };
    Error::damaged(format_args!("this is not a valid profile: {cause}"))
        .on_line(error.line() as u64)
        .advise(WRITE_AGAIN)
}

fn contradictory(column: &str) -> Error {
    let place = format!("column {}", quoted(column));
    Error::damaged("the profile's figures contradict one another").at(place).advise(WRITE_AGAIN)
}

fn load_detail(stored: DatasetDetail, rows: u64, columns: &[ColumnProfile]) -> Result<Detail> {
    let Some(stored_digests) = stored.digests else { return Ok(stored.detail) };
    let mut digests = Vec::new();
    for stored_digest in stored_digests {
        let name = &stored_digest.column;
        match stored_digest.load(rows, stored.detail.row_fingerprint) {
            Some(digest) if columns.iter().any(|column| column.name == *name) => digests.push(digest),
            _ => {
                let error = Error::damaged("the digest of periods does not fit the rest of the profile");
                return Err(error.at(format!("column {}", quoted(name))).advise(WRITE_AGAIN));
            }
        }
    }
    Ok(Detail { digests: Some(digests), ..stored.detail })
}

/// `None` if the column's figures contradict one another.
fn load_column(stored: StoredColumn, name: &str, rows: u64) -> Option<ColumnProfile> {
    let nulls = (stored.null_ratio * rows as f64).round() as u64;
    let logical = match stored.logical_type {
        Some(logical) => logical,
        None if nulls >= rows => LogicalType::Null,
        None => legacy::logical_type(&stored.dtype),
    };
    let quantiles = stored.quantiles.and_then(complete_quantiles);
    let lists_every_label = stored.categories.is_some();
    let mut column = ColumnProfile {
        nulls: Some(nulls),
        distinct: Some(stored.cardinality),
        range: stored.minimum.zip(stored.maximum),
        numbers: quantiles.map(|quantiles| Numbers { mean: stored.mean, std: stored.std, quantiles, grid: None }),
        categories: stored.category_counts.map(|counts| load_categories(counts, lists_every_label)),
        mode: stored.mode,
        ..ColumnProfile::bare(name.to_owned(), logical, Typing::Legacy, rows)
    };
    if let Some(detail) = stored.detail {
        column = with_detail(column, detail)?;
    }
    if counts_fit_rows(&column) { Some(column) } else { None }
}

/// `None` unless there is a value for each of our levels.
fn complete_quantiles(stored: Vec<Option<f64>>) -> Option<Vec<f64>> {
    if stored.len() != QUANTILE_LEVELS.len() {
        return None;
    }
    stored.into_iter().collect()
}

/// Where every label is listed, one that is spelled like [`OTHER`] is a real value.
fn load_categories(mut counts: IndexMap<String, u64>, lists_every_label: bool) -> Counts {
    let total = counts.values().copied().fold(0, u64::saturating_add);
    if !lists_every_label {
        counts.shift_remove(OTHER);
    }
    Counts::new(counts.into_iter().collect(), MOST_CATEGORIES, total)
}

/// `None` if the detail contradicts itself or the column's rows.
fn with_detail(column: ColumnProfile, detail: ColumnDetail) -> Option<ColumnProfile> {
    if let Some(grid) = &detail.grid
        && (!grid.is_sound() || grid.count().saturating_add(grid.infinite) > column.rows)
    {
        return None;
    }
    let untyped = match detail.untyped {
        Some(stored) => Some(Box::new(load_column(*stored, &column.name, column.rows)?)),
        None => None,
    };
    let elements = match detail.elements {
        Some(stored) => {
            let count = stored.row_count;
            Some(Box::new(load_column(*stored, &column.name, count)?))
        }
        None => None,
    };
    let values_were_read = detail.fingerprint.or(detail.cluster_fingerprint).is_some();
    Some(ColumnProfile {
        typing: detail.typing,
        required: detail.required,
        nulls: detail.nulls,
        spelled_nulls: detail.spelled_nulls,
        empty_texts: detail.empty_texts,
        distinct: if values_were_read && !detail.is_uncounted { column.distinct } else { None },
        fingerprint: detail.fingerprint,
        cluster_fingerprint: detail.cluster_fingerprint,
        numbers: column.numbers.map(|numbers| Numbers { grid: detail.grid, ..numbers }),
        text: detail.text,
        list: ListProfile { declared: detail.declared_items, observed: detail.observed_items, elements },
        date_spelling: detail.date_spelling,
        clock_separator: detail.clock_separator,
        notation: detail.notation,
        date_order_assumed: detail.date_order_assumed,
        untyped,
        ..column
    })
}

fn counts_fit_rows(column: &ColumnProfile) -> bool {
    let text = column.text.as_ref();
    let counts = [
        column.nulls,
        column.distinct,
        Some(column.spelled_nulls),
        Some(column.empty_texts.saturating_add(column.nulls.unwrap_or(0))),
        column.categories.as_ref().map(Counts::total),
        text.map(|text| text.shapes.total()),
        text.map(|text| text.null_lookalikes),
    ];
    column.rows <= MOST_ROWS && counts.into_iter().flatten().all(|count| count <= column.rows)
}
