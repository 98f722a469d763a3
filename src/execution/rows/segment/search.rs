//! Nominates values from the samples, counts them in every differing row, and picks those that tell most.

use serde::Serialize;

use super::concentration::{Concentration, Tally};
use super::condition::{Condition, Label, Unit, for_each_met};
use super::sample::{SegmentSample, telling_side};
use crate::error::Result;
use crate::execution::rows::layout::RecordLayout;
use crate::execution::rows::record::{Cells, Encoded};
use crate::execution::rows::store::{RowTotals, Store};
use crate::execution::rows::{RowFilter, RowKind, Value};
use crate::model::thresholds::{MIN_SEGMENT_ROWS, MIN_SEGMENT_SHARE, MOST_SEGMENTS, SEGMENT_SAMPLE_SLACK};
use crate::progress::Progress;

const ROWS_BETWEEN_CHECKS: u64 = 1 << 16;

/// As the JSON report has it.
#[derive(Debug, Serialize)]
pub(crate) struct Segment {
    pub column: String,
    pub value: Value,
    /// The differing rows of this kind that have the value, counted exactly.
    pub rows: u64,
    pub kind: &'static str,
    /// All differing rows of this kind.
    pub of: u64,
    pub unit: Unit,
    /// See [`Concentration::share_of_all`]. It is from a sample where the rows are many.
    pub share_of_all: f64,
    #[serde(skip)]
    pub is_share_exact: bool,
    /// The column changed in some rows, so they may not have the value any more.
    #[serde(skip)]
    pub is_former_value: bool,
    #[serde(skip)]
    surprise: f64,
}

/// For each condition, how many of all the differing rows of a kind meet it.
type Counter<'a> = dyn Fn(RowKind, &[Condition<'_>]) -> Result<Vec<u64>> + 'a;

pub(in crate::execution::rows) fn count_in_store(
    store: &Store,
    kind: RowKind,
    conditions: &[Condition<'_>],
    progress: &Progress,
) -> Result<Vec<u64>> {
    let mut hits = vec![0; conditions.len()];
    let mut rows = 0;
    store.visit(RowFilter::Kind(kind), 0..u64::MAX, |entry| {
        for_each_met(conditions, entry.records[telling_side(kind) as usize], |place| hits[place] += 1);
        rows += 1;
        if rows % ROWS_BETWEEN_CHECKS == 0 { progress.check() } else { Ok(()) }
    })?;
    Ok(hits)
}

/// The most telling first. `identical` is the sample of the rows with an identical partner, and `kept_rows` the number
/// of rows in both versions.
pub(in crate::execution::rows) fn find_segments(
    layout: &RecordLayout,
    totals: &RowTotals,
    sample: &SegmentSample,
    identical: &[Vec<u8>],
    kept_rows: u64,
    count: &Counter<'_>,
) -> Result<Vec<Segment>> {
    let mut segments = Vec::new();
    for kind in RowKind::ALL {
        let differing_rows = totals.of(RowFilter::Kind(kind));
        if differing_rows < MIN_SEGMENT_ROWS {
            continue;
        }
        let (differing, kept) = (sample.differing(kind), sample.kept(identical, telling_side(kind)));
        let search = Search { layout, totals, kind, differing, differing_rows, kept, kept_rows };
        segments.extend(search.run(count)?);
    }
    segments.sort_by(|a, b| b.surprise.total_cmp(&a.surprise));
    Ok(segments)
}

/// For one kind of row.
struct Search<'a> {
    layout: &'a RecordLayout,
    totals: &'a RowTotals,
    kind: RowKind,
    /// Each sample, and the number of rows that it was drawn from.
    differing: Vec<&'a [u8]>,
    differing_rows: u64,
    kept: Vec<&'a [u8]>,
    kept_rows: u64,
}

struct Candidate<'a> {
    condition: Condition<'a>,
    /// Whether each row of the two samples meets it.
    in_differing: Vec<bool>,
    in_kept: Vec<bool>,
    concentration: Concentration,
}

impl<'a> Search<'a> {
    fn run(&self, count: &Counter<'_>) -> Result<Vec<Segment>> {
        let mut candidates = self.nominate();
        candidates.retain(|candidate| candidate.concentration.is_large(SEGMENT_SAMPLE_SLACK));
        if !candidates.is_empty() && (self.differing.len() as u64) < self.differing_rows {
            self.count_exactly(&mut candidates, count)?;
        }
        let searches =
            RowKind::ALL.len() * (0..self.layout.compared_end).map(|field| self.units(field).len()).sum::<usize>();
        let is_telling = |found: &Concentration| found.is_large(0.0) && found.is_beyond_chance(searches);
        candidates.retain(|candidate| is_telling(&candidate.concentration));
        candidates.sort_by(|a, b| b.concentration.surprise().total_cmp(&a.concentration.surprise()));

        // A value must still stand out within those before it. A region's currency does not, nor a day's month.
        let mut chosen: Vec<Candidate<'_>> = Vec::new();
        for candidate in candidates {
            if chosen.len() < MOST_SEGMENTS && chosen.iter().all(|outer| is_telling(&self.within(outer, &candidate))) {
                chosen.push(candidate);
            }
        }
        Ok(chosen.iter().map(|candidate| self.describe(candidate)).collect())
    }

    /// A part of a composite key is a fine segment, and so is the month of a key. The whole key only names a row.
    fn units(&self, field: usize) -> &'static [Unit] {
        let units = Unit::all_for(self.layout.fields[field].logical(telling_side(self.kind)));
        let is_whole_key = self.layout.is_keyed && self.layout.key_end == 1 && field == 0;
        if is_whole_key { &units[1..] } else { units }
    }

    /// The values of the compared fields that most rows may have.
    fn nominate(&self) -> Vec<Candidate<'a>> {
        let least = (MIN_SEGMENT_SHARE - SEGMENT_SAMPLE_SLACK) * self.differing.len() as f64;
        let mut rows: Vec<Cells<'a>> = self.differing.iter().map(|record| Cells(record)).collect();
        let mut conditions = Vec::new();
        for field in 0..self.layout.compared_end {
            let cells: Vec<Encoded<'a>> = rows.iter_mut().filter_map(Cells::next).collect();
            for &unit in self.units(field) {
                let mut labels: Vec<Label<'a>> = cells.iter().filter_map(|cell| unit.label(*cell)).collect();
                labels.sort_unstable();
                let common = labels.chunk_by(PartialEq::eq).filter(|alike| alike.len() as f64 > least);
                conditions.extend(common.map(|alike| Condition { field, unit, label: alike[0] }));
            }
        }

        let marks = mark(&conditions, &self.differing).into_iter().zip(mark(&conditions, &self.kept));
        let mut candidates = Vec::new();
        for (condition, (in_differing, in_kept)) in conditions.into_iter().zip(marks) {
            let concentration =
                self.measure(Tally::of(in_differing.iter().copied()), Tally::of(in_kept.iter().copied()));
            candidates.push(Candidate { condition, in_differing, in_kept, concentration });
        }
        candidates
    }

    /// The tallies are of the samples, or of a part of each.
    fn measure(&self, differing: Tally, kept: Tally) -> Concentration {
        let scaled = |tally: Tally, sampled: usize, rows: u64| tally.rows as f64 / sampled.max(1) as f64 * rows as f64;
        Concentration {
            kind: self.kind,
            differing,
            kept,
            differing_rows: scaled(differing, self.differing.len(), self.differing_rows),
            kept_rows: scaled(kept, self.kept.len(), self.kept_rows),
        }
    }

    /// How `inner` concentrates among the rows that meet `outer`.
    fn within(&self, outer: &Candidate<'_>, inner: &Candidate<'_>) -> Concentration {
        let tally = |outer: &[bool], inner: &[bool]| {
            Tally::of(outer.iter().zip(inner).filter(|(is_inside, _)| **is_inside).map(|(_, is_hit)| *is_hit))
        };
        self.measure(tally(&outer.in_differing, &inner.in_differing), tally(&outer.in_kept, &inner.in_kept))
    }

    fn count_exactly(&self, candidates: &mut [Candidate<'_>], count: &Counter<'_>) -> Result<()> {
        let conditions: Vec<_> = candidates.iter().map(|candidate| candidate.condition).collect();
        for (candidate, hits) in candidates.iter_mut().zip(count(self.kind, &conditions)?) {
            candidate.concentration.differing = Tally { hits, rows: self.differing_rows };
        }
        Ok(())
    }

    fn describe(&self, Candidate { condition, concentration, .. }: &Candidate<'_>) -> Segment {
        let field = &self.layout.fields[condition.field];
        Segment {
            column: field.name.clone(),
            value: condition.value(field.logical(telling_side(self.kind))),
            rows: concentration.differing.hits,
            kind: self.kind.name(),
            of: self.differing_rows,
            unit: condition.unit,
            share_of_all: (concentration.share_of_all() * 1e6).round() / 1e6,
            is_share_exact: self.kept.len() as u64 == self.kept_rows,
            is_former_value: self.kind == RowKind::Changed && self.totals.of(RowFilter::Column(condition.field)) > 0,
            surprise: concentration.surprise(),
        }
    }
}

/// For each condition, whether each record meets it.
fn mark(conditions: &[Condition<'_>], records: &[&[u8]]) -> Vec<Vec<bool>> {
    let mut marks = vec![vec![false; records.len()]; conditions.len()];
    for (row, record) in records.iter().enumerate() {
        for_each_met(conditions, record, |place| marks[place][row] = true);
    }
    marks
}
