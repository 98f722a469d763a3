//! Draws small samples in the cluster: of both versions to infer a key from, and of one to judge its latest rows.
//!
//! Two independent samples of ten billion rows would share none. So both versions are drawn by a hash of the same few
//! columns, the anchors. A row's partner is then drawn with it, and so is every row that repeats a key which has them.

use std::cmp::Reverse;

use super::pairs::both_sides;
use super::record::record_of;
use crate::error::Result;
use crate::execution::cluster_run::ClusterRun;
use crate::execution::rows::draw::{Record, Survey, sample_of, split_records};
use crate::execution::rows::layout::{Field, RecordLayout};
use crate::execution::rows::sample::{AlignedSample, SampleLimits, SampleRate};
use crate::model::thresholds::MAX_KEY_COLUMNS;
use crate::model::value::Family;
use crate::model::{ColumnProfile, Pairing, Side, is_named_like_an_id};
use crate::source::{CellSql, ClusterCell, ClusterTable, Dataset, Reading, sql};

/// Anchors are added until about so few rows share their values.
const ROWS_PER_ANCHOR: f64 = 16.0;
/// A sample is cut off at so many times its expected size, which only a very common anchor reaches.
const MOST_EXCESS: u64 = 3;

pub(super) fn survey(
    run: &ClusterRun<'_>,
    tables: [&ClusterTable; 2],
    layout: &RecordLayout,
    pairing: &Pairing<'_>,
    most_rows: u64,
) -> Result<Survey> {
    let rate = SampleRate::to_get(most_rows, pairing.row_counts().into_iter().max().unwrap_or(0));
    let anchors = if rate.is_complete() { Vec::new() } else { anchors(layout, pairing) };
    let statement = statement(layout, tables, &anchors, &sql::double(rate.share()), most_rows)?;
    let mut records: [Vec<Record>; 2] = Default::default();
    run.visit("Sampling", &statement, |(is_new, cells, copies): (bool, Vec<ClusterCell>, u64)| {
        let side = if is_new { Side::New } else { Side::Old };
        let records = &mut records[side as usize];
        let room = (most_rows * MOST_EXCESS).saturating_sub(records.len() as u64);
        records.extend(std::iter::repeat_n(record_of(Some(cells), &layout.fields, side), copies.min(room) as usize));
        Ok(())
    })?;
    let [old, new] = records;
    Ok(Survey {
        old: sample_of(old, &layout.fields, Side::Old),
        new: sample_of(new, &layout.fields, Side::New),
        key_end: layout.key_end,
        compared_end: layout.compared_end,
        new_rate: SampleRate::ALL,
        anchors,
    })
}

/// With no anchors, each distinct row keeps its share of its copies.
pub(super) fn statement(
    layout: &RecordLayout,
    tables: [&ClusterTable; 2],
    anchors: &[usize],
    rate: &str,
    most_rows: u64,
) -> Result<String> {
    let anchored: Vec<String> = anchors.iter().map(|place| format!("cells[{}]", place + 1)).collect();
    let (is_drawn, copies) = if anchors.is_empty() {
        let lot = sql::lot(&sql::hash_of_row("cells"));
        ("true".into(), format!("least(count(*), CAST(floor(count(*) * {rate} + {lot}) AS bigint))"))
    } else {
        (format!("{} < {rate}", sql::lot(&sql::hash_of_row(&sql::array(&anchored, "varchar")))), "count(*)".into())
    };
    Ok(format!(
        "{}
SELECT side = 1, cells, {copies} FROM both_sides
WHERE {is_drawn}
GROUP BY side, cells HAVING {copies} > 0
LIMIT {}",
        both_sides(&layout.fields, tables)?,
        2 * MOST_EXCESS * most_rows
    ))
}

/// A key that is named, or else the columns that a key most likely has. Empty if too few tell the rows apart.
fn anchors(layout: &RecordLayout, pairing: &Pairing<'_>) -> Vec<usize> {
    if layout.is_keyed {
        return (0..layout.key_end).collect();
    }
    let mut candidates: Vec<(usize, &ColumnProfile)> = Vec::new();
    for (place, field) in layout.key().iter().enumerate() {
        candidates.extend(pairing.pairs.iter().find(|pair| pair.name() == field.name).map(|pair| (place, pair.old)));
    }
    // An estimate gives no count for a column that is nearly unique.
    let distinct = |column: &ColumnProfile| column.distinct.unwrap_or(column.values());
    candidates.retain(|(_, column)| distinct(column) > 1);
    candidates.sort_by_key(|(_, column)| {
        let is_measure = column.family() == Family::Number && !column.logical.is_integer();
        let is_id = is_named_like_an_id(&column.name);
        // A few rows may come twice. Long texts are prose, which gets revised.
        let is_prose = column.text.as_ref().is_some_and(|text| text.longest > 40);
        let names_rows = distinct(column) as f64 >= 0.99 * column.rows as f64 && !is_prose;
        let is_time = column.family() == Family::Time;
        (
            is_measure && !is_id,
            is_prose,
            !(names_rows && is_id),
            !names_rows || is_time,
            !is_id,
            !is_time,
            Reverse(distinct(column)),
        )
    });
    let mut anchors = Vec::new();
    let mut combinations = 1.0;
    for (place, column) in candidates.into_iter().take(MAX_KEY_COLUMNS as usize) {
        anchors.push(place);
        combinations *= distinct(column) as f64;
        if combinations * ROWS_PER_ANCHOR >= column.rows as f64 {
            return anchors;
        }
    }
    Vec::new()
}

/// As [`split_at_period`](crate::execution::rows::split_at_period). `outline` has the table's types.
pub(in crate::execution) fn split_in_cluster(
    run: &ClusterRun<'_>,
    (table, outline): (&ClusterTable, &Dataset),
    pairing: &Pairing<'_>,
    null_words: &[String],
    (period, last_old_period): (usize, i64),
    rates: [SampleRate; 2],
) -> Result<AlignedSample> {
    let (mut fields, mut cells) = (Vec::new(), Vec::new());
    for pair in &pairing.pairs {
        let mut field = Field::of_new_side(pair, outline);
        // The outline has no rows, and so no untyped views.
        for reading in field.sides.iter_mut().flatten() {
            reading.logical = pair.new.logical.clone();
        }
        fields.push(field);
        cells.push(match (pair.new_view.untyped, pair.new.any_fingerprint()) {
            (false, _) => table.cell(pair.new_view.column, &Reading::Stated),
            (true, None) => CellSql::null(),
            (true, Some(_)) => table.cell(
                pair.new_view.column,
                &Reading::Untyped { family: pair.new.family(), null_words: null_words.into() },
            ),
        });
    }
    let [old_rate, added_rate] = rates.map(|rate| sql::double(rate.share()));
    let statement = format!(
        "SELECT cells FROM (SELECT {} AS cells\n  FROM {})\nWHERE {} < IF({} > {last_old_period}, {added_rate}, {old_rate})\nLIMIT {}",
        CellSql::row(&cells),
        table.rows()?,
        sql::lot(&sql::hash_of_row("cells")),
        ordinal(&format!("cells[{}]", period + 1)),
        2 * MOST_EXCESS * SampleLimits::CLUSTER.rows_of(pairing.pairs.iter().map(|pair| pair.new)),
    );
    let rows = run.rows::<(Vec<ClusterCell>,)>("Sampling", &statement)?;
    let records = rows.into_iter().map(|(cells,)| record_of(Some(cells), &fields, Side::New)).collect();
    Ok(split_records(records, &fields, period, last_old_period, rates))
}

/// The `period_ordinal` of a cell that is known to hold a period, or nothing.
fn ordinal(cell: &str) -> String {
    let part = |nth: u32| format!("coalesce(TRY_CAST(element_at(parts, {nth}) AS bigint), 0)");
    let after_year: Vec<String> =
        (2..=5).map(|nth| format!("{} % 100 * {}", part(nth), 100_u64.pow(5 - nth))).collect();
    let of_label = format!("{} * 100000000 + {}", part(1), after_year.join(" + "));
    let of_label = sql::with("parts", &format!("regexp_extract_all(substr({cell}, 2), '[0-9]+')"), &of_label);
    format!("IF({}, {of_label}, floor({}))", sql::is_text(cell), sql::number(cell))
}
