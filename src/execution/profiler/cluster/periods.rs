//! Counts and fingerprints the rows of each period, in one scan, for the columns that may hold periods.

use super::values::{Counted, HashSum};
use super::viewed::{Viewed, cells_of};
use crate::error::Result;
use crate::execution::cluster_run::{ClusterRun, has_changed};
use crate::execution::profiler::digest::{MOST_DIGESTS, PeriodTable, into_digests};
use crate::execution::profiler::tally;
use crate::model::value::Family;
use crate::model::value::time::SECONDS_PER_DAY;
use crate::model::{Digest, PeriodUnit, period_ordinal};
use crate::source::{ClusterCell, sql};

/// `views` are in the order of the columns, each as a digest reads it. `stated` are the cells that a row's hash is of.
pub(super) fn gather(
    run: &ClusterRun<'_>,
    rows: &str,
    stated: &str,
    views: &[(&Viewed, &Counted)],
) -> Result<Vec<Digest>> {
    let mut tables = Vec::new();
    let mut time_columns = 0;
    for (viewed, counted) in views {
        let profile = &viewed.profile;
        time_columns += usize::from(profile.family() == Family::Time);
        let (unit, capacity) = match profile.family() {
            Family::Time if time_columns <= MOST_DIGESTS => (PeriodUnit::Day, tally::capacity(MOST_DIGESTS)),
            Family::Number => (PeriodUnit::Number, tally::capacity(views.len())),
            Family::Text => (PeriodUnit::Label, tally::capacity(views.len())),
            _ => continue,
        };
        let days = profile
            .range
            .filter(|_| unit == PeriodUnit::Day)
            .map(|(first, last)| (last - first) / SECONDS_PER_DAY as f64);
        let are_few = counted.totals.distinct <= capacity as u64 || days.is_some_and(|days| days < capacity as f64);
        if are_few && profile.values() > 0 && counted.examples().all(|cell| period_ordinal(cell.as_cell()).is_some()) {
            tables.push((*viewed, Some(PeriodTable::new(unit, capacity))));
        }
    }
    if tables.is_empty() {
        return Ok(Vec::new());
    }

    let statement = statement(&cells_of(tables.iter().map(|(viewed, _)| *viewed)), stated, rows);
    for (place, cell, rows, sum, xor) in run.rows::<(usize, ClusterCell, u64, HashSum, i64)>("Dating", &statement)? {
        let (_, table) = tables.get_mut(place.wrapping_sub(1)).ok_or_else(has_changed)?;
        table.take_if(|table| table.add_period(cell.as_cell(), rows, sum.0, xor.cast_unsigned()).is_none());
    }
    Ok(into_digests(tables.into_iter().map(|(viewed, table)| (table, viewed.profile.name.as_str()))))
}

pub(super) fn statement(periods: &str, stated: &str, rows: &str) -> String {
    let seconds = sql::seconds("cell");
    format!(
        "WITH source AS (
  SELECT {periods} AS periods,
    {row_hash} AS row_hash
  FROM {rows}
)
SELECT place, min(cell), count(*), {sum},
  reduce_agg(row_hash, BIGINT '0', (a, b) -> bitwise_xor(a, b), (a, b) -> bitwise_xor(a, b))
FROM source CROSS JOIN UNNEST(periods) WITH ORDINALITY AS each (cell, place)
GROUP BY place, IF(cell LIKE '2%', CAST(floor({seconds} / {SECONDS_PER_DAY}e0) AS varchar), 'x' || cell)",
        row_hash = sql::hash_of_row(stated),
        sum = sql::sum_of_hashes("row_hash"),
    )
}
