//! Pairs the differing rows by key, and counts what differs. Rows that repeat a key pair in the
//! order of their values, so the order of the files has no say.

use std::cmp::Ordering;

use super::RowKind;
use super::plan::RecordLayout;
use super::record::{Cells, Encoded, prefix};
use super::runs::{Runs, Sorted};
use super::store::{Store, StoreWriter};
use super::tolerance::{difference, exact_difference};
use crate::error::Result;
use crate::model::value::{Cell, trim};
use crate::progress::Progress;

const ROWS_BETWEEN_REPORTS: u64 = 1 << 14;
const MOST_MOVES: u64 = 64;
/// Looking for swaps is quadratic in the columns that a row changed in.
const MOST_SWAP_CANDIDATES: usize = 12;

/// What the pairs showed of one column.
#[derive(Debug, Clone, Default)]
pub(super) struct ColumnTally {
    /// Mismatches that are not a gap filled or padding removed, or that share a row with one such.
    pub in_modified_rows: u64,
    pub tolerated: u64,
    pub to_null: u64,
    pub from_null: u64,
    pub max_difference: Option<f64>,
    /// The rows where one number or time became another.
    pub moved: u64,
    /// Some of those old and new values, at even steps.
    pub moves: Vec<(f64, f64)>,
    /// The other column that its values went to and came from, and in how many rows.
    pub swaps: Option<(u32, u64)>,
}

#[derive(Debug)]
pub(super) struct Merged {
    pub store: Store,
    /// One for each field of the plan.
    pub columns: Vec<ColumnTally>,
    pub cleaned: u64,
}

pub(super) fn merge(
    plan: &RecordLayout,
    [old, new]: &[Vec<Runs>; 2],
    total: u64,
    progress: &Progress,
) -> Result<Merged> {
    progress.begin("Comparing", "rows");
    let (mut old, mut new) = (Sorted::new(old)?, Sorted::new(new)?);
    let mut store = StoreWriter::new(plan.fields.len());
    let mut tally =
        Tally { plan, columns: vec![ColumnTally::default(); plan.fields.len()], cleaned: 0, changed: Vec::new() };
    let (mut done, mut reported) = (0, 0);
    loop {
        let order = match (old.head(), new.head()) {
            (None, None) => break,
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (Some(old), Some(new)) => prefix(old, plan.key_end).cmp(prefix(new, plan.key_end)),
        };
        let records = [old.head().unwrap_or_default(), new.head().unwrap_or_default()];
        match order {
            Ordering::Less => store.add(RowKind::Removed, &[], [records[0], &[]])?,
            Ordering::Greater => store.add(RowKind::Added, &[], [&[], records[1]])?,
            Ordering::Equal => match tally.compare(records) {
                [] => {}
                changed => store.add(RowKind::Changed, changed, records)?,
            },
        }
        for (side, _) in [(&mut old, order.is_le()), (&mut new, order.is_ge())].into_iter().filter(|(_, used)| *used) {
            side.advance()?;
            done += 1;
        }
        if done >= reported + ROWS_BETWEEN_REPORTS {
            reported = done;
            progress.advance(done as f64 / total as f64)?;
        }
    }
    Ok(Merged { store: store.finish()?, columns: tally.columns, cleaned: tally.cleaned })
}

struct Tally<'a> {
    plan: &'a RecordLayout,
    columns: Vec<ColumnTally>,
    cleaned: u64,
    changed: Vec<u32>,
}

impl Tally<'_> {
    /// The fields that differ between two rows of one key.
    fn compare(&mut self, [old, new]: [&[u8]; 2]) -> &[u32] {
        self.changed.clear();
        let mut only_cleaned = true;
        let cells = Cells(old).zip(Cells(new)).enumerate().take(self.plan.compared_end);
        for (index, (old, new)) in cells.filter(|(_, (old, new))| old != new) {
            let (bounds, column) = (&self.plan.fields[index].bounds, &mut self.columns[index]);
            let [old, new] = [old, new].map(Encoded::cell);
            if !bounds.are_zero() && bounds.allow(old, new) {
                column.tolerated += 1;
                continue;
            }
            self.changed.push(index as u32);
            column.add(old, new);
            only_cleaned &= matches!((old, new), (Cell::Null, _))
                || matches!((old, new), (Cell::Text(old), Cell::Text(new)) if lost_padding(old, new));
        }
        if (2..=MOST_SWAP_CANDIDATES).contains(&self.changed.len()) {
            self.count_swaps(old, new);
        }
        if only_cleaned {
            self.cleaned += u64::from(!self.changed.is_empty());
        } else {
            self.changed.iter().for_each(|index| self.columns[*index as usize].in_modified_rows += 1);
        }
        &self.changed
    }

    fn count_swaps(&mut self, old: &[u8], new: &[u8]) {
        let changed: Vec<_> =
            (0..).zip(Cells(old).zip(Cells(new))).filter(|(index, _)| self.changed.contains(index)).collect();
        for (index, (old, new)) in &changed {
            if let Some((other, _)) = changed.iter().find(|(_, cells)| *cells == (*new, *old)) {
                // A majority vote: a partner in most rows outlasts all others.
                let swaps = &mut self.columns[*index as usize].swaps;
                *swaps = match *swaps {
                    Some((partner, count)) if partner == *other => Some((partner, count + 1)),
                    Some((partner, count @ 2..)) => Some((partner, count - 1)),
                    _ => Some((*other, 1)),
                };
            }
        }
    }
}

fn lost_padding(old: &[u8], new: &[u8]) -> bool {
    new.len() < old.len() && trim(old) == trim(new)
}

impl ColumnTally {
    fn add(&mut self, old: Cell<'_>, new: Cell<'_>) {
        self.from_null += u64::from(old == Cell::Null);
        self.to_null += u64::from(new == Cell::Null);
        let Some(rough) = difference(old, new).filter(|rough| rough.is_finite()) else { return };
        let value = |cell| if let Cell::Time(nanos) = cell { Some(nanos as f64 / 1e9) } else { cell.nearest() };
        if self.moved.is_multiple_of((self.moved / MOST_MOVES + 1).next_power_of_two()) {
            if self.moves.len() as u64 == MOST_MOVES {
                self.moves = self.moves.iter().copied().step_by(2).collect();
            }
            self.moves.extend(value(old).zip(value(new)));
        }
        self.moved += 1;
        // Exact arithmetic is slow, so it is kept for a new record, and for digits that doubles lack.
        let has_more_digits = matches!(old, Cell::Exact(..)) || matches!(new, Cell::Exact(..));
        if has_more_digits || self.max_difference.is_none_or(|most| rough > most * (1.0 + 1e-9)) {
            let exact = exact_difference(old, new).unwrap_or(rough);
            self.max_difference = Some(self.max_difference.map_or(exact, |most| most.max(exact)));
        }
    }
}
