//! The SQL that matches two tables' rows and pairs those that differ.
//!
//! A full join cannot match null keys by hash, and multiplies repeated ones. So both tables are put end to end and grouped.

use indexmap::IndexMap;

use super::difference;
use super::record::cells_of;
use crate::error::Result;
use crate::execution::rows::layout::{Field, RecordLayout};
use crate::model::Side;
use crate::source::{ClusterTable, sql};

/// `sequence` makes no longer array.
const COPIES_AT_ONCE: u64 = 10_000;

/// `WITH both_sides AS (…)`: each row of either table, as its `side` from 0 and its `cells`.
pub(super) fn both_sides(fields: &[Field], tables: [&ClusterTable; 2]) -> Result<String> {
    let mut selects = Vec::new();
    for (side, table) in Side::BOTH.into_iter().zip(tables) {
        let rows = table.rows()?;
        selects.push(format!(
            "  SELECT {} AS side, {} AS cells\n  FROM {rows}",
            side as usize,
            cells_of(fields, side, table)
        ));
    }
    Ok(format!("WITH both_sides AS (\n{}\n)", selects.join("\n  UNION ALL\n")))
}

/// The beginnings of the statements of one comparison.
#[derive(Clone)]
pub(super) struct Pairs {
    /// Up to `keys`, which counts each key's rows.
    keys: String,
    /// Gives the `differing` fields of `old` and `new`, counted from 1.
    differing: String,
    /// Whether field `i` differs within its tolerance.
    is_tolerated: String,
    pub key_end: usize,
}

impl Pairs {
    /// With a `greatest` cursor, as SQL, only the rows within the layout's window take part.
    pub fn new(layout: &RecordLayout, tables: [&ClusterTable; 2], greatest: Option<&str>) -> Result<Self> {
        let RecordLayout { fields, key_end, compared_end, cursor, .. } = layout;
        let mut read = fields.clone();
        let mut window = String::new();
        if let Some((cursor, greatest)) = cursor.as_ref().zip(greatest) {
            read.push(cursor.clone());
            window =
                format!("\n  WHERE {}", difference::allows(&cursor.bounds, greatest, "element_at(cells, -1)", false));
        }
        let keys = format!(
            "{both_sides}, hashed AS (
  SELECT side, cells, {key_hash} AS key_hash,
    {row_hash} AS row_hash
  FROM both_sides{window}
), keys AS (
  SELECT key_hash, count_if(side = 0) AS olds, count_if(side = 1) AS news, min(row_hash) AS row_hash,
    min(row_hash) = max(row_hash) AS are_alike
  FROM hashed GROUP BY key_hash
)",
            both_sides = both_sides(&read, tables)?,
            key_hash = sql::wide_hash_of_row(&format!("slice(cells, 1, {key_end})")),
            row_hash = sql::hash_of_row(&format!("slice(cells, 1, {compared_end})")),
        );
        let compared: Vec<usize> = (key_end + 1..=*compared_end).collect();
        let differing = format!("filter({}, i -> old[i] <> new[i])", sql::constant(&compared, "array(integer)"));
        Ok(Self { keys, differing, is_tolerated: is_tolerated(layout), key_end: *key_end })
    }

    /// Gives one [`KeyCounts`].
    pub fn count_keys(&self) -> String {
        format!(
            "{}
SELECT coalesce(sum(olds), 0), coalesce(sum(news), 0), count_if(olds > 0), count_if(news > 0),
  coalesce(sum(least(olds, news)), 0), coalesce(sum(IF(are_alike, least(olds, news))), 0)
FROM keys",
            self.keys
        )
    }

    /// Ends with `judged`, which has a row for each pair and each unpaired row: its `kind`, its `old` and `new` cells, the
    /// `changed` and all `differing` fields, a `row_hash` of the old row or else the new, and its `place` among those of
    /// its key. Identical rows are left out, but for about the share `identical_rate`, each with its number of `twins`.
    ///
    /// Rows that repeat a key cancel their identical partners first, and the rest pair in the order of their values.
    pub fn judged(&self, identical_rate: &str) -> String {
        let Self { keys, differing, is_tolerated, .. } = self;
        let lot = sql::lot("row_hash");
        format!(
            "{keys}, copies AS (
  SELECT key_hash, row_hash, side, cells, count(*) AS copies FROM hashed
  WHERE key_hash IN (SELECT key_hash FROM keys WHERE olds <> news OR NOT are_alike OR olds * {identical_rate} + {lot} >= 1)
  GROUP BY key_hash, row_hash, side, cells
), cancelled AS (
  SELECT *, least(copies, greatest(0, sum(copies) OVER (PARTITION BY key_hash, row_hash, side ORDER BY cells) - least(
    sum(IF(side = 0, copies, 0)) OVER (PARTITION BY key_hash, row_hash),
    sum(IF(side = 1, copies, 0)) OVER (PARTITION BY key_hash, row_hash)))) AS surplus
  FROM copies
), placed AS (
  SELECT key_hash, row_hash, side, cells, IF(copy = 0, copies - surplus, 0) AS twins, IF(copy = 0, 0, earlier + copy) AS place
  FROM (SELECT *, sum(surplus) OVER (PARTITION BY key_hash, side ORDER BY cells) - surplus AS earlier FROM cancelled)
  CROSS JOIN UNNEST(sequence(0, surplus / {COPIES_AT_ONCE})) AS each (block)
  CROSS JOIN UNNEST(sequence(block * {COPIES_AT_ONCE}, least(surplus, (block + 1) * {COPIES_AT_ONCE} - 1))) AS within (copy)
  WHERE copy > 0 OR (side = 0 AND copies > surplus)
), paired AS (
  SELECT place, sum(twins) AS twins, min_by(row_hash, side) AS row_hash,
    min(cells) FILTER (WHERE side = 0) AS old, min(cells) FILTER (WHERE side = 1) AS new
  FROM placed GROUP BY key_hash, place, IF(place = 0, row_hash)
), judged AS (
  SELECT *, CASE WHEN place = 0 THEN 'identical' WHEN new IS NULL THEN 'removed' WHEN old IS NULL THEN 'added'
    WHEN cardinality(changed) = 0 THEN 'tolerated' ELSE 'changed' END AS kind
  FROM (SELECT *, filter(differing, i -> NOT {is_tolerated}) AS changed
    FROM (SELECT *, {differing} AS differing FROM paired))
)"
        )
    }

    /// What the pairs are in the order of.
    pub fn order(&self) -> String {
        format!("ROW(slice(coalesce(new, old), 1, {}), place)", self.key_end)
    }
}

/// What [`Pairs::count_keys`] gives.
#[derive(Clone, Copy, serde::Deserialize)]
pub(super) struct KeyCounts {
    pub old_rows: u64,
    pub new_rows: u64,
    pub old_keys: u64,
    pub new_keys: u64,
    pub kept: u64,
    /// It leaves out the keys that repeat with different rows.
    pub identical: u64,
}

fn is_tolerated(layout: &RecordLayout) -> String {
    let mut fields_by_test: IndexMap<String, Vec<String>> = IndexMap::new();
    for (place, field) in layout.fields.iter().enumerate().filter(|(_, field)| !field.bounds.are_zero()) {
        let test = difference::allows(&field.bounds, "old[i]", "new[i]", field.logical(Side::New).is_list());
        fields_by_test.entry(test).or_default().push((place + 1).to_string());
    }
    if fields_by_test.is_empty() {
        return "false".into();
    }
    let cases: Vec<String> =
        fields_by_test.iter().map(|(test, fields)| format!("WHEN i IN ({}) THEN {test}", fields.join(", "))).collect();
    format!("CASE {} ELSE false END", cases.join("\n    "))
}
