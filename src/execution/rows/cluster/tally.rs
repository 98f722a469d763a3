//! The one statement that sums the pairs up, and what is made of its result.
//!
//! Each pair gives a fact about its row, one about each field that differs, and one for each sample that draws it.
//! The facts are grouped, so the result grows with the columns and the sample, and not with the rows.

use serde::Deserialize;

use super::difference;
use super::pairs::Pairs;
use super::record::record_of;
use crate::error::Result;
use crate::execution::rows::draw::{AlignedRecords, Record};
use crate::execution::rows::layout::RecordLayout;
use crate::execution::rows::merge::{ColumnTally, MOST_SWAP_CANDIDATES, Merged, SwapVote};
use crate::execution::rows::record::prefix;
use crate::execution::rows::sample::SampleRate;
use crate::execution::rows::segment::SegmentSample;
use crate::execution::rows::store::{RowTotals, Store, StoreWriter};
use crate::execution::rows::{RowFilter, RowKind, RowOptions};
use crate::model::Side;
use crate::source::{ClusterCell, sql};

/// Far fewer than the buckets that they are picked from.
const MOST_EXAMPLES: usize = 1000;
/// In place of a field.
const WHOLE_ROW: i64 = 0;
const DRAWN: i64 = -1;
const DRAWN_FOR_SEGMENTS: i64 = -2;

type Cells = Vec<ClusterCell>;

/// The shares of the rows that are drawn, as SQL.
pub(super) struct Rates {
    /// For the aligned sample.
    pub old: String,
    pub added: String,
    /// For finding segments, by [`RowKind`].
    pub differing: [String; 3],
}

pub(super) fn statement(pairs: &Pairs, rates: &Rates, options: &RowOptions) -> String {
    let Rates { old: old_rate, added: added_rate, differing: [for_changed, for_removed, for_added] } = rates;
    let (judged, key_end) = (pairs.judged(old_rate), pairs.key_end);
    let lot = sql::lot("row_hash");
    let [old_label, new_label] = ["old[i]", "new[i]"].map(sql::unpadded);
    let difference = difference::between("old_cell", "new_cell");
    let examples = sql::least_of(
        "example",
        options.max_column_examples.max(options.max_row_only_examples).clamp(1, MOST_EXAMPLES),
    );
    let (own_lot, bucket) = (sql::lot("own_hash"), sql::bucket("own_hash"));
    format!(
        "{judged}, drawn AS (
  SELECT *, CAST(CASE kind WHEN 'identical' THEN least(twins, floor(twins * {old_rate} + {lot}))
      ELSE floor(IF(kind = 'added', {added_rate}, {old_rate}) + {lot}) END AS bigint) AS draws,
    from_big_endian_64(xxhash64(to_big_endian_64(bitwise_xor(row_hash, place)))) AS own_hash,
    all_match(changed, i -> old[i] = '0' OR (old[i] >= '3' AND length(new[i]) < length(old[i])
      AND {old_label} = {new_label})) AS is_cleaned
  FROM judged
), facts AS (
  SELECT *, IF(field > 0, old[field], '0') AS old_cell, IF(field > 0, new[field], '0') AS new_cell,
    field > 0 AND NOT contains(changed, field) AS is_tolerated,
    IF(field > 0 AND cardinality(changed) BETWEEN 2 AND {MOST_SWAP_CANDIDATES},
      element_at(filter(changed, i -> old[i] = new[field] AND new[i] = old[field]), 1)) AS partner
  FROM drawn CROSS JOIN UNNEST(differing || filter(ARRAY[
    IF(kind NOT IN ('identical', 'tolerated'), {WHOLE_ROW}),
    IF(draws > 0, {DRAWN}),
    IF({own_lot} < CASE kind WHEN 'changed' THEN {for_changed} WHEN 'removed' THEN {for_removed}
      WHEN 'added' THEN {for_added} END, {DRAWN_FOR_SEGMENTS})], field -> field IS NOT NULL)) AS each (field)
), bucketed AS (
  SELECT kind, field, is_tolerated, partner, IF(field < 0, old) AS old,
    IF(field = {DRAWN} OR (field < 0 AND kind = 'added'), new) AS new, IF(field >= 0, {bucket}) AS bucket,
    sum(IF(field = {DRAWN}, draws, 1)) AS n, count_if(is_cleaned) AS cleaned,
    count_if(new_cell = '0') AS to_null, count_if(old_cell = '0') AS from_null,
    max(IF(is_finite(difference), ROW(difference, old_cell, new_cell))) AS farthest,
    min(IF(field >= 0 AND NOT is_tolerated, ROW(slice(coalesce(new, old), 1, {key_end}), place, old_cell, new_cell))) AS example
  FROM (SELECT *, {difference} AS difference FROM facts)
  GROUP BY 1, 2, 3, 4, 5, 6, 7
)
SELECT kind, field, is_tolerated, partner, old, new, sum(n), sum(cleaned), sum(to_null), sum(from_null), max(farthest),
  {examples}
FROM bucketed GROUP BY 1, 2, 3, 4, 5, 6"
    )
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Identical,
    /// It differs only within its tolerances.
    Tolerated,
    Changed,
    Removed,
    Added,
}

impl Kind {
    pub fn differing(self) -> Option<RowKind> {
        match self {
            Self::Identical | Self::Tolerated => None,
            Self::Changed => Some(RowKind::Changed),
            Self::Removed => Some(RowKind::Removed),
            Self::Added => Some(RowKind::Added),
        }
    }
}

/// One row of the result. The fields are in the order of the statement's.
#[derive(Deserialize)]
pub(super) struct Facts {
    kind: Kind,
    /// Counted from 1, or else one of the constants above.
    field: i64,
    is_tolerated: bool,
    /// The field that it traded values with.
    partner: Option<usize>,
    old: Option<Cells>,
    new: Option<Cells>,
    count: u64,
    cleaned: u64,
    to_null: u64,
    from_null: u64,
    farthest: Option<(f64, ClusterCell, ClusterCell)>,
    examples: Option<Vec<Example>>,
}

#[derive(Deserialize)]
struct Example {
    key: Cells,
    place: u64,
    old: ClusterCell,
    new: ClusterCell,
}

/// An example as a row that has only its key and the one cell.
struct Shown {
    place: u64,
    kind: RowKind,
    field: Option<usize>,
    records: [Record; 2],
}

/// Gathers the result as it arrives.
pub(super) struct Tally<'a> {
    layout: &'a RecordLayout,
    pub merged: Merged,
    pub sample: AlignedRecords,
    pub segments: SegmentSample,
    shown: Vec<Shown>,
    /// By field: the rows in which it traded values with each other one.
    trades: Vec<Vec<SwapVote>>,
    /// No row is put in the sample more often than this, however many copies it has.
    most_rows: u64,
}

impl<'a> Tally<'a> {
    pub fn new(layout: &'a RecordLayout, most_rows: u64) -> Self {
        let fields = layout.fields.len();
        Self {
            layout,
            merged: Merged { totals: RowTotals::default(), columns: vec![ColumnTally::default(); fields], cleaned: 0 },
            sample: AlignedRecords::default(),
            // What comes here has been drawn already.
            segments: SegmentSample::new(SampleRate::ALL, most_rows),
            shown: Vec::new(),
            trades: vec![Vec::new(); fields],
            most_rows,
        }
    }

    pub fn add(&mut self, mut facts: Facts) {
        let field = usize::try_from(facts.field - 1).ok().filter(|field| *field < self.layout.fields.len());
        if let Some(kind) = facts.kind.differing() {
            for example in facts.examples.take().into_iter().flatten() {
                self.show(example, kind, field);
            }
        }
        match (facts.field, field) {
            (DRAWN, _) => self.add_drawn(facts),
            (DRAWN_FOR_SEGMENTS, _) => self.add_for_segments(facts),
            (_, Some(field)) => self.add_field(field, &facts),
            (_, None) => self.add_rows(&facts),
        }
    }

    fn add_rows(&mut self, facts: &Facts) {
        let Some(kind) = facts.kind.differing() else { return };
        self.merged.totals.add(RowFilter::All, facts.count);
        self.merged.totals.add(RowFilter::Kind(kind), facts.count);
        if kind == RowKind::Changed {
            self.merged.cleaned += facts.cleaned;
        }
    }

    fn add_for_segments(&mut self, facts: Facts) {
        let Some(kind) = facts.kind.differing() else { return };
        let old = record_of(facts.old, &self.layout.fields, Side::Old);
        let new = record_of(facts.new, &self.layout.fields, Side::New);
        for _ in 0..facts.count.min(self.most_rows) {
            self.segments.add_differing(kind, [&old, &new]);
        }
    }

    fn add_field(&mut self, field: usize, facts: &Facts) {
        let column = &mut self.merged.columns[field];
        if facts.is_tolerated {
            column.tolerated += facts.count;
            return;
        }
        self.merged.totals.add(RowFilter::Column(field), facts.count);
        column.in_modified_rows += facts.count.saturating_sub(facts.cleaned);
        column.to_null += facts.to_null;
        column.from_null += facts.from_null;
        if let Some((_, old, new)) = &facts.farthest {
            column.raise_difference(old.as_cell(), new.as_cell());
        }
        if let Some(partner) = facts.partner.filter(|partner| (1..=self.layout.fields.len()).contains(partner)) {
            self.trades[field].push(SwapVote { partner: partner - 1, lead: facts.count });
        }
    }

    fn add_drawn(&mut self, facts: Facts) {
        let old = record_of(facts.old, &self.layout.fields, Side::Old);
        let new = record_of(facts.new, &self.layout.fields, Side::New);
        for _ in 0..facts.count.min(self.most_rows) {
            match facts.kind {
                Kind::Identical => self.sample.unchanged.push(old.clone()),
                Kind::Tolerated => {}
                Kind::Changed => self.sample.changed.push((old.clone(), new.clone())),
                Kind::Removed => self.sample.removed.push(old.clone()),
                Kind::Added => self.sample.added.push(new.clone()),
            }
            if matches!(facts.kind, Kind::Tolerated | Kind::Changed) {
                self.segments.add_paired([&old, &new]);
            }
        }
    }

    fn show(&mut self, Example { place, key, old, new }: Example, kind: RowKind, field: Option<usize>) {
        let [old, new] = [(Side::Old, old), (Side::New, new)].map(|(side, cell)| {
            let mut cells = key.clone();
            if let Some(field) = field {
                cells.resize(field, ClusterCell::Null);
                cells.push(cell);
            }
            record_of(Some(cells), &self.layout.fields, side)
        });
        self.shown.push(Shown { place, kind, field, records: [old, new] });
    }

    /// Returns the examples, in the order of their keys.
    pub fn finish(&mut self, options: &RowOptions) -> Result<Store> {
        for (column, trades) in self.merged.columns.iter_mut().zip(&self.trades) {
            let all: u64 = trades.iter().map(|vote| vote.lead).sum();
            let best = trades.iter().max_by_key(|vote| (vote.lead, vote.partner));
            column.swaps = best.map(|best| SwapVote { lead: (best.lead * 2).saturating_sub(all).max(1), ..*best });
        }
        let key_end = self.layout.key_end;
        self.shown
            .sort_by(|a, b| (prefix(&a.records[0], key_end), a.place).cmp(&(prefix(&b.records[0], key_end), b.place)));
        let mut store = StoreWriter::new(self.layout.fields.len(), options.spill);
        for Shown { kind, field, records: [old, new], .. } in &self.shown {
            store.add(*kind, field.as_slice(), [old, new])?;
        }
        Ok(store.finish()?)
    }
}
