//! The exact values at the grid's ranks, for columns that have too many to come back.
//!
//! A running sum over all of a column's values would sort them on one node. So they are split at estimated quantiles:
//! one scan counts each part, and a second sorts each part on its own, knowing how many values lie below it.

use super::values::Counted;
use super::viewed::{Viewed, cells_of};
use crate::error::Result;
use crate::execution::cluster_run::{ClusterRun, has_changed};
use crate::execution::profiler::numbers::{Moments, NumberSummary, wanted_ranks};
use crate::execution::profiler::summarise::set_numbers;
use crate::model::Grid;
use crate::source::{Double, sql};

/// The ranks of so many columns fill less than half of the longest statement that Trino takes.
pub(super) const COLUMNS_AT_ONCE: usize = 150;
const VALUES_PER_PART: u64 = 50_000;

/// Gives each column its numbers. `rows` is what follows `FROM`.
pub(super) fn rank(run: &ClusterRun<'_>, rows: &str, columns: &mut [(&mut Viewed, &Counted)]) -> Result<()> {
    let cells = cells_of(columns.iter().map(|(viewed, _)| &**viewed));
    let splits: Vec<Vec<f64>> = columns.iter().map(|(_, counted)| splits_of(counted)).collect();
    let parts = parts(&cells, rows, &sql::constant(&splits, "array(array(double))"));

    let mut moments: Vec<Vec<Moments>> =
        splits.iter().map(|splits| (0..=splits.len()).map(|_| Moments::default()).collect()).collect();
    for (place, part, count, mean, variance) in
        run.rows::<(usize, usize, u64, Double, Double)>("Counting", &count_parts(&parts))?
    {
        let slot =
            moments.get_mut(place.wrapping_sub(1)).and_then(|parts| parts.get_mut(part)).ok_or_else(has_changed)?;
        *slot = Moments { count, mean: mean.0, squared_deviations: variance.0 * count as f64 };
    }
    let (mut offsets, mut wholes) = (Vec::new(), Vec::new());
    for (parts, (viewed, counted)) in moments.iter().zip(&*columns) {
        let mut whole = Moments::default();
        let mut below = Vec::new();
        for part in parts {
            below.push(whole.count);
            if part.count > 0 {
                whole.merge(part);
            }
        }
        if whole.count + counted.totals.infinite != viewed.profile.values() {
            return Err(has_changed());
        }
        offsets.push(below);
        wholes.push(whole);
    }

    let ranks: Vec<Vec<u64>> = wholes.iter().map(|whole| wanted_ranks(whole.count)).collect();
    let (offsets, ranks) =
        (sql::constant(&offsets, "array(array(bigint))"), sql::constant(&ranks, "array(array(double))"));
    let mut grids = vec![Grid::default(); columns.len()];
    for (place, value, below, ties) in
        run.rows::<(usize, f64, u64, u64)>("Sorting", &find_ranks(&parts, &offsets, &ranks))?
    {
        grids.get_mut(place.wrapping_sub(1)).ok_or_else(has_changed)?.push(value, below, ties);
    }
    for (((viewed, counted), grid), whole) in columns.iter_mut().zip(grids).zip(wholes) {
        let totals = &counted.totals;
        let is_sound = grid.is_sound() && grid.count() == whole.count;
        let numbers = NumberSummary::of_ranked(grid, whole, totals.infinite, totals.is_whole.unwrap_or(true));
        set_numbers(&mut viewed.profile, Some(numbers.filter(|_| is_sound).ok_or_else(has_changed)?));
    }
    Ok(())
}

/// With a `?` for each constant that an earlier statement gives.
pub(super) fn explain(cells: &str, rows: &str) -> [String; 2] {
    let parts = parts(cells, rows, "(?)");
    [count_parts(&parts), find_ranks(&parts, "(?)", "(?)")]
}

/// In rising order, and never empty.
fn splits_of(counted: &Counted) -> Vec<f64> {
    let estimates = counted.totals.splits.as_deref().unwrap_or_default();
    let parts = (counted.totals.distinct / VALUES_PER_PART).max(2) as usize;
    let step = (estimates.len() / parts).max(1);
    let mut splits: Vec<f64> =
        estimates.iter().skip(step).step_by(step).map(|split| split.0).filter(|split| split.is_finite()).collect();
    splits.push(0.0);
    splits.sort_unstable_by(f64::total_cmp);
    splits.dedup();
    splits
}

fn parts(cells: &str, rows: &str, splits: &str) -> String {
    format!(
        "WITH source AS (
  SELECT {cells} AS cells
  FROM {rows}
), numbers AS (
  SELECT place, {number} AS number
  FROM source CROSS JOIN UNNEST(cells) WITH ORDINALITY AS each (cell, place)
), parts AS (
  SELECT place, number, width_bucket(number, {splits}[place]) AS part FROM numbers WHERE is_finite(number)
)",
        number = sql::number("cell")
    )
}

fn count_parts(parts: &str) -> String {
    format!("{parts}\nSELECT place, part, count(*), avg(number), var_pop(number) FROM parts GROUP BY place, part")
}

/// It keeps a value if more of the wanted ranks lie before its last row than before its first.
fn find_ranks(parts: &str, offsets: &str, ranks: &str) -> String {
    format!(
        "{parts}, ranked AS (
  SELECT place, number, count(*) AS ties,
    {offsets}[place][part + 1] + sum(count(*)) OVER (PARTITION BY place, part ORDER BY number) - count(*) AS below
  FROM parts GROUP BY place, part, number
)
SELECT place, number, below, ties FROM (SELECT *, {ranks}[place] AS wanted FROM ranked)
WHERE width_bucket(below + ties - 1, wanted) > width_bucket(below - 1, wanted)
ORDER BY place, below"
    )
}
