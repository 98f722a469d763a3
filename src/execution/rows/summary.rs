//! The counts and examples of a row comparison, as the JSON report has them.

use indexmap::IndexMap;
use serde::Serialize;

use super::layout::RecordLayout;
use super::merge::Merged;
use super::record::Cells;
use super::store::{Entry, Store};
use super::{RowFilter, RowKind, RowOptions, Segment, Value};
use crate::error::Result;
use crate::model::Side;
use crate::model::value::Family;

#[derive(Debug, Serialize)]
pub(crate) struct Summary {
    pub key: Vec<String>,
    pub old: u64,
    pub new: u64,
    pub equal: u64,
    pub unequal: u64,
    pub left_only: u64,
    pub right_only: u64,
    pub duplicate_keys: Repeats,
    pub left_only_examples: Vec<Key>,
    pub right_only_examples: Vec<Key>,
    pub columns: Vec<Mismatches>,
    pub segments: Vec<Segment>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Repeats {
    pub old: u64,
    pub new: u64,
}

#[derive(Debug, Serialize)]
pub(crate) struct Mismatches {
    pub name: String,
    pub mismatches: u64,
    /// Of the rows in both versions.
    pub match_pct: f64,
    /// In seconds for times.
    pub max_difference: Option<f64>,
    pub to_null: u64,
    pub from_null: u64,
    pub examples: Vec<Example>,
    #[serde(skip)]
    pub is_time: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct Example {
    pub key: Key,
    pub old: Value,
    pub new: Value,
}

pub(crate) type Key = IndexMap<String, Value>;

impl Summary {
    /// The examples come from `store`, which need hold no more than them.
    pub(super) fn new(
        layout: &RecordLayout,
        merged: &Merged,
        store: &Store,
        [old, new]: [u64; 2],
        repeats: [u64; 2],
        segments: Vec<Segment>,
        options: &RowOptions,
    ) -> Result<Self> {
        let [unequal, left_only, right_only] = RowKind::ALL.map(|kind| merged.totals.of(RowFilter::Kind(kind)));
        let matched = old.saturating_sub(left_only);
        let mut columns = Vec::new();
        for (index, (field, tally)) in layout.fields.iter().zip(&merged.columns).enumerate() {
            let mismatches = merged.totals.of(RowFilter::Column(index));
            if mismatches == 0 {
                continue;
            }
            let examples = first_rows(store, RowFilter::Column(index), options.max_column_examples, |entry| {
                let [old, new] = Side::BOTH.map(|side| {
                    Cells(entry.records[side as usize])
                        .nth(index)
                        .map_or(Value::Null, |cell| Value::new(cell, field.logical(side)))
                });
                Example { key: key(layout, entry), old, new }
            })?;
            columns.push(Mismatches {
                name: field.name.clone(),
                mismatches,
                match_pct: percentage_rounded_down(matched.saturating_sub(mismatches), matched),
                max_difference: tally.max_difference,
                to_null: tally.to_null,
                from_null: tally.from_null,
                examples,
                is_time: field.logical(Side::New).family() == Family::Time,
            });
        }
        let keys =
            |kind| first_rows(store, RowFilter::Kind(kind), options.max_row_only_examples, |entry| key(layout, entry));
        Ok(Self {
            key: layout.key().iter().filter(|_| layout.is_keyed).map(|field| field.name.clone()).collect(),
            old,
            new,
            equal: matched.saturating_sub(unequal),
            unequal,
            left_only,
            right_only,
            duplicate_keys: Repeats { old: repeats[0], new: repeats[1] },
            left_only_examples: keys(RowKind::Removed)?,
            right_only_examples: keys(RowKind::Added)?,
            columns,
            segments,
        })
    }
}

/// To four decimals, and down, so that 100 means all.
fn percentage_rounded_down(part: u64, whole: u64) -> f64 {
    (u128::from(part) * 1_000_000 / u128::from(whole.max(1))) as f64 / 1e4
}

fn first_rows<T>(store: &Store, filter: RowFilter, count: usize, make: impl Fn(&Entry<'_>) -> T) -> Result<Vec<T>> {
    let mut made = Vec::new();
    store.visit(filter, 0..count as u64, |entry| {
        made.push(make(entry));
        Ok(())
    })?;
    Ok(made)
}

pub(super) fn key(layout: &RecordLayout, entry: &Entry<'_>) -> Key {
    let (side, record) = entry.present();
    layout
        .key()
        .iter()
        .zip(Cells(record))
        .map(|(field, cell)| (field.name.clone(), Value::new(cell, field.logical(side))))
        .collect()
}
