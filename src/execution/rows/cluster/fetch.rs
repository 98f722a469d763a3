//! The statements that run after the tally, and only if they are needed: for differing rows, and for a segment's size.

use std::sync::{Arc, Mutex};

use super::pairs::Pairs;
use super::record::record_of;
use super::tally::Kind;
use crate::error::Result;
use crate::execution::cluster_run::{ClusterRun, has_changed};
use crate::execution::rows::layout::RecordLayout;
use crate::execution::rows::options::Spill;
use crate::execution::rows::record::Encoded;
use crate::execution::rows::segment::{Condition, Label};
use crate::execution::rows::store::{Store, StoreWriter};
use crate::execution::rows::{RowFilter, RowKind};
use crate::model::Side;
use crate::model::value::Cell;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY, first_day_of};
use crate::progress::{Progress, lock};
use crate::source::{Cluster, ClusterCell, sql};

/// The differing rows of a comparison that has been tallied.
pub(super) struct RowFetcher {
    pub cluster: Cluster,
    pub pairs: Pairs,
    pub layout: RecordLayout,
    pub spill: Spill,
    pub differing_rows: u64,
    /// Once they have all been fetched.
    pub all: Mutex<Option<Arc<Store>>>,
}

impl RowFetcher {
    /// With `most`, only the first so many of each kind, and of those in which each column differs.
    pub fn fetch(&self, most: Option<u64>, progress: &Progress) -> Result<Arc<Store>> {
        if let Some(all) = &*lock(&self.all) {
            return Ok(all.clone());
        }
        let most = most.filter(|most| *most < self.differing_rows);
        let mut store = StoreWriter::new(self.layout.fields.len(), self.spill);
        let run = ClusterRun { cluster: &self.cluster, subject: "the differing rows", progress };
        type Row = (Kind, Vec<usize>, Option<Vec<ClusterCell>>, Option<Vec<ClusterCell>>);
        let add = |(kind, changed, old, new): Row| {
            let changed: Vec<usize> = changed.into_iter().map(|field| field.wrapping_sub(1)).collect();
            let kind = kind.differing().filter(|_| changed.iter().all(|field| *field < self.layout.fields.len()));
            let [old, new] =
                [(old, Side::Old), (new, Side::New)].map(|(cells, side)| record_of(cells, &self.layout.fields, side));
            Ok(store.add(kind.ok_or_else(has_changed)?, &changed, [&old, &new])?)
        };
        if self.differing_rows > 0 {
            run.visit("Fetching", &statement(&self.pairs, most), add)?;
        }
        let store = Arc::new(store.finish()?);
        if most.is_none() {
            if store.count(RowFilter::All) != self.differing_rows {
                return Err(has_changed());
            }
            *lock(&self.all) = Some(store.clone());
        }
        Ok(store)
    }
}

pub(super) fn statement(pairs: &Pairs, most: Option<u64>) -> String {
    let (judged, order) = (pairs.judged("0"), pairs.order());
    let differing = "SELECT kind, place, changed, old, new FROM judged WHERE kind NOT IN ('identical', 'tolerated')";
    let wanted = match most {
        None => differing.to_owned(),
        Some(most) => format!(
            "SELECT DISTINCT kind, place, changed, old, new
  FROM (SELECT *, row_number() OVER (PARTITION BY kind, field ORDER BY {order}) AS nth
    FROM ({differing}) CROSS JOIN UNNEST(changed || 0) AS each (field))
  WHERE nth <= {most}"
        ),
    };
    format!("{judged}, wanted AS (\n  {wanted}\n)\nSELECT kind, changed, old, new FROM wanted ORDER BY {order}")
}

/// For each condition, how many differing rows of this kind meet it.
pub(super) fn count_segments(
    run: &ClusterRun<'_>,
    pairs: &Pairs,
    kind: RowKind,
    conditions: &[Condition<'_>],
) -> Result<Vec<u64>> {
    let counts: Vec<String> = conditions.iter().map(|condition| format!("count_if({})", is_met(condition))).collect();
    let statement = format!(
        "{}\nSELECT {} FROM (SELECT coalesce(old, new) AS cells FROM judged WHERE kind = {})",
        pairs.judged("0"),
        counts.join(", "),
        sql::text(kind.name())
    );
    run.rows("Locating the changes in", &statement)?.pop().ok_or_else(has_changed)
}

fn is_met(Condition { field, label, .. }: &Condition<'_>) -> String {
    let cell = format!("cells[{}]", field + 1);
    let midnight = |day: i64| {
        sql::text(&ClusterCell::encode(Cell::Time(i128::from(day) * i128::from(SECONDS_PER_DAY * NANOS_PER_SECOND))))
    };
    let (first, end) = match *label {
        Label::Value(value) => return format!("{cell} = {}", sql::text(&ClusterCell::encode(Encoded(value).cell()))),
        Label::Day { since_1970 } => (since_1970, since_1970 + 1),
        Label::Month { year, month } => (first_day_of(year, month), first_day_of(year + month / 12, month % 12 + 1)),
    };
    format!("{cell} >= {} AND {cell} < {}", midnight(first), midnight(end))
}
