//! Pairs the differing rows by key, and counts what differs. Rows that repeat a key pair in the
//! order of their values, so the order of the files has no say.

use std::cmp::Ordering;

use super::RowKind;
use super::layout::RecordLayout;
use super::options::Spill;
use super::record::{Cells, prefix};
use super::runs::{Runs, Sorted};
use super::segment::SegmentSample;
use super::store::{RowTotals, Store, StoreWriter};
use super::tolerance::{difference, exact_difference};
use crate::error::Result;
use crate::model::value::{Cell, trim};
use crate::progress::Progress;

const ROWS_BETWEEN_REPORTS: u64 = 1 << 14;
/// Looking for swaps is quadratic in the columns that a row changed in.
pub(super) const MOST_SWAP_CANDIDATES: usize = 12;

/// What the pairs showed of one column.
#[derive(Debug, Clone, Default)]
pub(super) struct ColumnTally {
    /// Mismatches that are not a gap filled or padding removed, or that share a row with one such.
    pub in_modified_rows: u64,
    pub tolerated: u64,
    pub to_null: u64,
    pub from_null: u64,
    pub max_difference: Option<f64>,
    pub swaps: Option<SwapVote>,
}

/// The field that a column's values went to and came from, by the Boyer–Moore majority vote: a
/// partner in most rows outlasts all others.
#[derive(Debug, Clone, Copy)]
pub(super) struct SwapVote {
    pub partner: usize,
    /// Its rows, less those of other partners.
    pub lead: u64,
}

#[derive(Debug)]
pub(super) struct Merged {
    pub totals: RowTotals,
    /// One for each field of the layout.
    pub columns: Vec<ColumnTally>,
    pub cleaned: u64,
}

/// `total` is the number of records in all the runs.
pub(super) fn merge(
    layout: &RecordLayout,
    [old, new]: &[Vec<Runs>; 2],
    total: u64,
    spill: Spill,
    mut sample: Option<&mut SegmentSample>,
    progress: &Progress,
) -> Result<(Merged, Store)> {
    progress.begin("Comparing", "rows");
    let mut old = Sorted::new(old)?;
    let mut new = Sorted::new(new)?;
    let mut store = StoreWriter::new(layout.fields.len(), spill);
    let mut tally = Tally::new(layout);
    let mut done = 0;
    let mut next_report = ROWS_BETWEEN_REPORTS;
    loop {
        let order = match (old.head(), new.head()) {
            (None, None) => break,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(old), Some(new)) => prefix(old, layout.key_end).cmp(prefix(new, layout.key_end)),
        };
        let old_record = old.head().unwrap_or_default();
        let new_record = new.head().unwrap_or_default();
        let (kind, changed, records): (_, &[usize], [&[u8]; 2]) = match order {
            Ordering::Less => (RowKind::Removed, &[], [old_record, &[]]),
            Ordering::Greater => (RowKind::Added, &[], [&[], new_record]),
            Ordering::Equal => (RowKind::Changed, tally.compare(old_record, new_record), [old_record, new_record]),
        };
        let differs = order.is_ne() || !changed.is_empty();
        if differs {
            store.add(kind, changed, records)?;
        }
        if let Some(sample) = &mut sample {
            if order.is_eq() {
                sample.add_paired(records);
            }
            if differs {
                sample.add_differing(kind, records);
            }
        }
        if order.is_le() {
            old.advance()?;
            done += 1;
        }
        if order.is_ge() {
            new.advance()?;
            done += 1;
        }
        if done >= next_report {
            next_report += ROWS_BETWEEN_REPORTS;
            progress.advance(done as f64 / total as f64)?;
        }
    }
    let store = store.finish()?;
    Ok((Merged { totals: store.totals(), columns: tally.columns, cleaned: tally.cleaned }, store))
}

struct Tally<'a> {
    layout: &'a RecordLayout,
    columns: Vec<ColumnTally>,
    cleaned: u64,
    /// The fields that differ in the pair at hand.
    changed: Vec<usize>,
}

impl<'a> Tally<'a> {
    fn new(layout: &'a RecordLayout) -> Self {
        Self { layout, columns: vec![ColumnTally::default(); layout.fields.len()], cleaned: 0, changed: Vec::new() }
    }

    /// Counts two records of one key, and returns the fields that differ beyond their tolerance.
    fn compare(&mut self, old_record: &[u8], new_record: &[u8]) -> &[usize] {
        self.changed.clear();
        let mut only_cleaned = true;
        let cells = Cells(old_record).zip(Cells(new_record)).take(self.layout.compared_end);
        for (index, (old, new)) in cells.enumerate() {
            if old == new {
                continue;
            }
            let (old, new) = (old.cell(), new.cell());
            let bounds = &self.layout.fields[index].bounds;
            if !bounds.are_zero() && bounds.allow(old, new) {
                self.columns[index].tolerated += 1;
                continue;
            }
            self.changed.push(index);
            self.columns[index].add(old, new);
            only_cleaned &= is_cleaning(old, new);
        }
        if (2..=MOST_SWAP_CANDIDATES).contains(&self.changed.len()) {
            self.count_swaps(old_record, new_record);
        }
        if !only_cleaned {
            for index in &self.changed {
                self.columns[*index].in_modified_rows += 1;
            }
        } else if !self.changed.is_empty() {
            self.cleaned += 1;
        }
        &self.changed
    }

    fn count_swaps(&mut self, old_record: &[u8], new_record: &[u8]) {
        let cells = Cells(old_record).zip(Cells(new_record)).enumerate();
        let changed: Vec<_> = cells.filter(|(index, _)| self.changed.contains(index)).collect();
        for &(index, (old, new)) in &changed {
            if let Some(&(partner, _)) = changed.iter().find(|(_, cells)| *cells == (new, old)) {
                self.columns[index].vote_for(partner);
            }
        }
    }
}

/// A gap that was filled, or padding that was removed.
fn is_cleaning(old: Cell<'_>, new: Cell<'_>) -> bool {
    match (old, new) {
        (Cell::Null, _) => true,
        (Cell::Text(old), Cell::Text(new)) => new.len() < old.len() && trim(old) == trim(new),
        _ => false,
    }
}

impl ColumnTally {
    fn add(&mut self, old: Cell<'_>, new: Cell<'_>) {
        self.from_null += u64::from(old == Cell::Null);
        self.to_null += u64::from(new == Cell::Null);
        self.raise_difference(old, new);
    }

    pub fn raise_difference(&mut self, old: Cell<'_>, new: Cell<'_>) {
        let Some(rough) = difference(old, new).filter(|rough| rough.is_finite()) else { return };
        // Exact arithmetic is slow, so it is kept for a new record, and for digits that doubles lack.
        let has_more_digits = matches!(old, Cell::Exact(..)) || matches!(new, Cell::Exact(..));
        if has_more_digits || self.max_difference.is_none_or(|most| rough > most * (1.0 + 1e-9)) {
            let exact = exact_difference(old, new).unwrap_or(rough);
            self.max_difference = Some(self.max_difference.map_or(exact, |most| most.max(exact)));
        }
    }

    fn vote_for(&mut self, partner: usize) {
        match &mut self.swaps {
            Some(vote) if vote.partner == partner => vote.lead += 1,
            Some(vote) if vote.lead > 1 => vote.lead -= 1,
            _ => self.swaps = Some(SwapVote { partner, lead: 1 }),
        }
    }
}
