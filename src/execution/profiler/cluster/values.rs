//! The statement that counts every value of every column in one scan, and what it gives back.

use hashbrown::HashMap;
use serde::Deserialize;

use super::local_hash::with_local_hash;
use super::text_sql;
use crate::execution::profiler::text::LONGEST_COUNTED;
use crate::model::MOST_CATEGORIES;
use crate::source::{ClusterCell, Double, sql};

/// The distinct values are split at so many evenly spaced estimates, the least and the greatest among them.
pub(super) const SPLITS: usize = 257;
/// More than are kept, so that the same ones win a tie as in a local profile.
const MOST_SHAPES: usize = 50;

pub(super) struct Question<'a> {
    /// An array of cells, and what follows `FROM`.
    pub cells: &'a str,
    pub rows: &'a str,
    /// The texts that are counted one by one, since they may mean null.
    pub words: &'a [String],
    pub is_approximate: bool,
    pub needs_local_hashes: bool,
}

/// Of one column. The fields are in the order of the statement's.
#[derive(Default, Deserialize)]
pub(super) struct Totals {
    pub rows: u64,
    pub nulls: u64,
    pub infinite: u64,
    pub distinct: u64,
    /// Its least and its greatest value, with long texts cut.
    pub ends: [Option<ClusterCell>; 2],
    pub hashes: HashSum,
    /// Only the first column has it.
    pub row_hashes: Option<HashSum>,
    pub local_hashes: Option<HashSum>,
    /// The values that those stand for.
    pub locally_hashed: u64,
    pub is_padded: bool,
    pub shortest: Option<u64>,
    pub longest: Option<u64>,
    pub is_whole: Option<bool>,
    pub least: Option<Double>,
    pub greatest: Option<Double>,
    pub splits: Option<Vec<Double>>,
    /// These two are right only where the values were not counted first.
    pub mean: Option<Double>,
    pub variance: Option<Double>,
}

/// The low 64 bits of a sum of hashes.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct HashSum(pub u64);

impl TryFrom<String> for HashSum {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        digits.parse::<i128>().map(|sum| Self(sum as u64))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Facet {
    All,
    Kind,
    Length,
    Shape,
}

/// One row of the result: how many values of the column in `place`, counted from 1, have the `label` in this facet.
#[derive(Deserialize)]
pub(super) struct Row {
    place: usize,
    facet: Facet,
    label: String,
    count: u64,
    totals: Option<Totals>,
}

/// All that is known of one column. A table without rows leaves the default.
#[derive(Default)]
pub(super) struct Counted {
    pub totals: Totals,
    /// Empty unless they are few, or labels.
    pub commonest: Vec<(ClusterCell, u64)>,
    pub kinds: HashMap<String, u64>,
    pub lengths: Vec<(usize, u64)>,
    pub shapes: Vec<(String, u64)>,
}

impl Counted {
    pub fn gather(rows: Vec<Row>, columns: usize) -> Vec<Self> {
        let mut all: Vec<Self> = (0..columns).map(|_| Self::default()).collect();
        for Row { place, facet, label, count, totals } in rows {
            let Some(column) = all.get_mut(place.wrapping_sub(1)) else { continue };
            match facet {
                Facet::All => column.totals = totals.unwrap_or_default(),
                Facet::Kind => _ = column.kinds.insert(label, count),
                Facet::Length => column.lengths.extend(label.parse().ok().map(|length| (length, count))),
                Facet::Shape => column.shapes.push((label, count)),
            }
        }
        all
    }

    pub fn of_kind(&self, kind: &str) -> u64 {
        self.kinds.get(kind).copied().unwrap_or(0)
    }

    /// The counts of the words that may mean null.
    pub fn words(&self) -> impl Iterator<Item = (&str, u64)> {
        self.kinds.iter().filter_map(|(kind, count)| Some((kind.strip_prefix(text_sql::WORD)?, *count)))
    }

    /// They show whether it may hold periods, or numbers in a dress.
    pub fn examples(&self) -> impl Iterator<Item = &ClusterCell> {
        self.totals.ends.iter().flatten().chain(self.commonest.iter().map(|(cell, _)| cell))
    }

    /// Whether the commonest values are all that it has.
    pub fn is_complete(&self) -> bool {
        self.commonest.iter().map(|(_, count)| count).sum::<u64>() + self.totals.nulls == self.totals.rows
    }
}

impl Question<'_> {
    pub fn statement(&self) -> String {
        let Self { cells, rows, .. } = self;
        let value = sql::unpadded("cell");
        let row_hash = sql::hash_of_row("cells");
        let counted = if self.is_approximate {
            "SELECT place, value, 1 AS n, hash AS hashes, row_hash AS row_hashes, cell <> value AS is_padded FROM unpivoted"
        } else {
            "SELECT place, value, count(*) AS n, sum(hash) AS hashes, sum(row_hash) AS row_hashes, bool_or(cell <> value) AS is_padded
  FROM unpivoted GROUP BY place, value"
        };
        let hashed = if self.needs_local_hashes {
            with_local_hash("decoded")
        } else {
            "SELECT *, CAST(NULL AS bigint) AS local_hash FROM decoded".into()
        };
        let number = sql::number("value");
        let (head, outline, shape) = (text_sql::head("text"), text_sql::outline("head"), text_sql::shape("label"));
        let kind = text_sql::kind("text", self.words);
        let totals = self.totals();
        format!(
            "WITH source AS (
  SELECT {cells} AS cells
  FROM {rows}
), unpivoted AS (
  SELECT place, cell, {value} AS value,
    CAST(from_big_endian_64(xxhash64(to_utf8(cell))) AS decimal(19, 0)) AS hash,
    IF(place = 1, CAST(row_hash AS decimal(19, 0))) AS row_hash
  FROM (SELECT cells, {row_hash} AS row_hash FROM source)
  CROSS JOIN UNNEST(cells) WITH ORDINALITY AS each (cell, place)
), counted AS (
  {counted}
), decoded AS (
  SELECT *, {number} AS number, IF(value >= '3', substr(value, 2)) AS text FROM counted
), hashed AS (
  {hashed}
), faceted AS (
  SELECT *, CASE facet WHEN 'all' THEN ''
    WHEN 'kind' THEN {kind}
    WHEN 'length' THEN CAST(least(bytes, {LONGEST_COUNTED}) AS varchar)
    ELSE {outline} END AS label
  FROM (SELECT *, length(to_utf8(text)) AS bytes, {head} AS head FROM hashed)
  CROSS JOIN UNNEST(CASE WHEN text <> '' THEN ARRAY['all', 'kind', 'length', 'shape']
    WHEN text = '' THEN ARRAY['all', 'kind'] ELSE ARRAY['all'] END) AS each (facet)
), summed AS (
  SELECT place, facet, label, sum(n) AS n, IF(facet = 'all', ROW(
    {totals})) AS totals
  FROM (SELECT *, facet = 'all' AND value <> '0' AS has_value, facet = 'all' AND is_finite(number) AS is_finite FROM faceted)
  GROUP BY place, facet, label
), shaped AS (
  SELECT place, facet, IF(facet = 'shape', {shape}, label) AS label, sum(n) AS n, arbitrary(totals) AS totals
  FROM summed GROUP BY 1, 2, 3
)
SELECT place, facet, label, n, totals
FROM (SELECT *, row_number() OVER (PARTITION BY place, facet ORDER BY n DESC, label) AS nth FROM shaped)
WHERE nth <= {most_labels} AND (facet <> 'shape' OR nth <= {MOST_SHAPES})",
            most_labels = LONGEST_COUNTED + 1,
        )
    }

    /// The fields of [`Totals`].
    fn totals(&self) -> String {
        let count_where = |condition: &str| format!("coalesce(sum(n) FILTER (WHERE {condition}), 0)");
        let distinct = if self.is_approximate {
            "approx_distinct(value, 0.005) FILTER (WHERE has_value)"
        } else {
            "count_if(has_value)"
        };
        let end = |aggregate: &str| format!("{aggregate}(substr(value, 1, 60)) FILTER (WHERE has_value)");
        let levels: Vec<f64> = (0..SPLITS).map(|step| step as f64 / (SPLITS - 1) as f64).collect();
        let of_finite = |aggregate: &str| format!("{aggregate} FILTER (WHERE is_finite)");
        let splits = of_finite(&format!("approx_percentile(number, {})", sql::constant(&levels, "array(double)")));
        [
            "sum(n)".into(),
            count_where("value = '0'"),
            count_where("is_infinite(number)"),
            distinct.into(),
            format!("ARRAY[{}, {}]", end("min"), end("max")),
            "sum(hashes)".into(),
            "sum(row_hashes)".into(),
            "sum(CAST(local_hash AS decimal(19, 0)) * n)".into(),
            count_where("local_hash IS NOT NULL"),
            "bool_or(is_padded)".into(),
            "min(nullif(bytes, 0))".into(),
            "max(bytes)".into(),
            of_finite("bool_and(number % IF(value < '2', 1, 86400) = 0)"),
            of_finite("min(number)"),
            of_finite("max(number)"),
            format!("IF({distinct} > {MOST_CATEGORIES} - 5, {splits})"),
            of_finite("avg(number)"),
            of_finite("var_pop(number)"),
        ]
        .join(",\n    ")
    }
}

/// Gives the place of a column, a value and its count, for the commonest values of each.
///
/// `max_by(…, n)` could give them in the first scan, but Trino 434 garbles the texts that it keeps.
pub(super) fn commonest(cells: &str, rows: &str) -> String {
    format!(
        "WITH source AS (
  SELECT {cells} AS cells
  FROM {rows}
), counted AS (
  SELECT place, {value} AS value, count(*) AS n
  FROM source CROSS JOIN UNNEST(cells) WITH ORDINALITY AS each (cell, place) WHERE cell <> '0' GROUP BY 1, 2
)
SELECT place, value, n FROM (SELECT *, row_number() OVER (PARTITION BY place ORDER BY n DESC, value) AS nth FROM counted)
WHERE nth <= {MOST_CATEGORIES}",
        value = sql::unpadded("cell")
    )
}
