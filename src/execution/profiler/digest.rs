//! Counts and fingerprints the rows of each period, for the columns that turn out to hold periods.
//!
//! Any column may, until a value shows otherwise, and for most the first one does. Whether a column
//! drops out depends only on the set of its values, so it does not matter which thread read which.

use std::cell::LazyCell;

use hashbrown::HashMap;

use super::column::ColumnState;
use super::row_sums::CellHashes;
use super::tally;
use crate::model::value::hash::mix;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Cell, Column, Family, Values};
use crate::model::{Digest, GREATEST_PERIOD, PeriodUnit, Stretch, Totals, period_ordinal};
use crate::source::Dataset;

pub(super) const MOST_DIGESTS: usize = 3;
/// `W`, `Q` or `KW` belong to a period's spelling. More letters may be private text.
const MOST_LETTERS_IN_LABEL: usize = 2;
/// The slot of the rows that have no period.
const UNDATED: u32 = 0;
/// Stands for a null among days.
const NO_DAY: u64 = i64::MIN.cast_unsigned();

/// Whether a profile is to have digests. Two versions whose rows are both at hand need none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Digests {
    Gather,
    Skip,
}

/// One thread's part of every digest.
pub(super) struct DigestAccumulator {
    /// One for each [`ColumnState`]. `None` for a column that holds no periods.
    tables: Vec<Option<PeriodTable>>,
}

impl DigestAccumulator {
    pub fn new(dataset: &Dataset, states: &[ColumnState<'_>], digests: Digests) -> Self {
        let mut tables = Vec::new();
        let mut time_columns = 0;
        for state in states {
            // Dates that are stated as text are periods in their untyped view.
            let is_candidate = digests == Digests::Gather && state.view.untyped == state.has_two_views;
            let table = match dataset.variant(state.view).logical.family() {
                _ if !is_candidate => None,
                // Times do not drop out, so only as many are followed as can be kept.
                Family::Time if time_columns < MOST_DIGESTS => {
                    time_columns += 1;
                    Some(PeriodTable::new(PeriodUnit::Day, tally::capacity(MOST_DIGESTS)))
                }
                Family::Number => Some(PeriodTable::new(PeriodUnit::Number, tally::capacity(states.len()))),
                Family::Text => Some(PeriodTable::new(PeriodUnit::Label, tally::capacity(states.len()))),
                _ => None,
            };
            tables.push(table);
        }
        Self { tables }
    }

    /// Notes the period of each row of a batch, by the column of the `index`th state.
    pub fn place_rows(&mut self, index: usize, column: &Column, cells: CellHashes<'_>) {
        let Some(table) = &mut self.tables[index] else { return };
        table.filled_rows = cells.filled_rows.map(Vec::from);
        if table.place_rows(column, cells.hashes).is_none() {
            self.tables[index] = None;
        }
    }

    /// Adds the rows that were placed last, by their hashes.
    pub fn add_rows(&mut self, hashes: &[u64]) {
        let whole_batch = LazyCell::new(|| Slot::of(hashes.iter().copied()));
        for table in self.tables.iter_mut().flatten() {
            match table.filled_rows.take() {
                None => table.add_rows(hashes.iter().copied()),
                Some(rows) => {
                    let filled = rows.iter().map(|row| hashes[*row]);
                    table.add_rows(filled.clone());
                    table.slots[UNDATED as usize].merge(&whole_batch.without(&Slot::of(filled)));
                }
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        for (table, other) in self.tables.iter_mut().zip(&other.tables) {
            *table = match (table.take(), other) {
                (Some(table), Some(other)) => table.merged(other),
                _ => None,
            };
        }
    }

    pub fn finish(self, dataset: &Dataset, states: &[ColumnState<'_>]) -> Vec<Digest> {
        let name = |state: &ColumnState<'_>| dataset.columns()[state.view.column].name.as_str();
        into_digests(self.tables.into_iter().zip(states.iter().map(name)))
    }
}

/// Keeps the first columns, but those with a single period last: they are mostly a release's stamp.
pub(super) fn into_digests<'a>(tables: impl Iterator<Item = (Option<PeriodTable>, &'a str)>) -> Vec<Digest> {
    let mut digests = Vec::new();
    for (table, column) in tables {
        if let Some(table) = table.filter(|table| table.slots.len() > 1) {
            digests.push(table.into_digest(column));
        }
    }
    digests.sort_by_key(|digest| digest.stretches.len() == 1);
    digests.truncate(MOST_DIGESTS);
    digests
}

/// The periods of one column. A method that returns `None` has found that it holds none, or too many.
pub(super) struct PeriodTable {
    unit: PeriodUnit,
    capacity: usize,
    /// By a time's day or another value's hash, so that each distinct value is read as a period once.
    slot_by_key: HashMap<u64, u32>,
    slots: Vec<Slot>,
    /// The greatest label, with its period.
    last_label: Option<(i64, Vec<u8>)>,
    /// The slot of each cell of the latest batch.
    row_slots: Vec<u32>,
    /// The rows of those cells, where not every row has one.
    filled_rows: Option<Vec<usize>>,
}

#[derive(Clone, Copy, Default)]
struct Slot {
    period: i64,
    rows: u64,
    hash_sum: u64,
    /// Twins cancel, so this is 0 if every row has one.
    hash_xor: u64,
}

impl Slot {
    fn of(row_hashes: impl Iterator<Item = u64>) -> Self {
        let mut slot = Self::default();
        row_hashes.for_each(|hash| slot.add(hash));
        slot
    }

    #[inline]
    fn add(&mut self, row_hash: u64) {
        let mixed = mix(row_hash);
        self.rows += 1;
        self.hash_sum = self.hash_sum.wrapping_add(mixed);
        self.hash_xor ^= mixed;
    }

    fn without(self, part: &Self) -> Self {
        Self {
            rows: self.rows - part.rows,
            hash_sum: self.hash_sum.wrapping_sub(part.hash_sum),
            hash_xor: self.hash_xor ^ part.hash_xor,
            ..self
        }
    }

    fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.hash_sum = self.hash_sum.wrapping_add(other.hash_sum);
        self.hash_xor ^= other.hash_xor;
    }
}

impl PeriodTable {
    pub fn new(unit: PeriodUnit, capacity: usize) -> Self {
        let slots = vec![Slot::default()];
        Self {
            unit,
            capacity,
            slot_by_key: HashMap::new(),
            slots,
            last_label: None,
            row_slots: Vec::new(),
            filled_rows: None,
        }
    }

    /// Adds all the rows of one period, which were summed up elsewhere.
    pub fn add_period(&mut self, cell: Cell<'_>, rows: u64, hash_sum: u64, hash_xor: u64) -> Option<()> {
        let slot = self.admit(self.slots.len() as u64, cell)?;
        self.slots[slot as usize].merge(&Slot { period: 0, rows, hash_sum, hash_xor });
        Some(())
    }

    fn place_rows(&mut self, column: &Column, cell_hashes: &[u64]) -> Option<()> {
        let Values::Time { ticks, nanos_per_tick } = &column.values else {
            return self.place_by_keys(column, cell_hashes.iter().copied());
        };
        let ticks_per_day = (SECONDS_PER_DAY * NANOS_PER_SECOND / nanos_per_tick).max(1);
        // Dividing by a constant is many times quicker.
        let day_of = |tick: &i64| match nanos_per_tick {
            1 => tick.div_euclid(SECONDS_PER_DAY * NANOS_PER_SECOND),
            1000 => tick.div_euclid(SECONDS_PER_DAY * 1_000_000),
            1_000_000 => tick.div_euclid(SECONDS_PER_DAY * 1000),
            _ if ticks_per_day == SECONDS_PER_DAY => tick.div_euclid(SECONDS_PER_DAY),
            _ if ticks_per_day == 1 => *tick,
            _ => tick.div_euclid(ticks_per_day),
        };
        let days = ticks.iter().map(|tick| day_of(tick).cast_unsigned());
        match &column.validity {
            None => self.place_by_keys(column, days),
            Some(bits) => {
                let keys = days.zip(bits).map(|(day, is_valid)| if is_valid { day } else { NO_DAY });
                self.place_by_keys(column, keys)
            }
        }
    }

    fn place_by_keys(&mut self, column: &Column, keys: impl Iterator<Item = u64>) -> Option<()> {
        self.row_slots.clear();
        let mut run_key = None;
        let mut slot = UNDATED;
        for (row, key) in keys.enumerate() {
            if run_key != Some(key) {
                run_key = Some(key);
                slot = match self.slot_by_key.get(&key) {
                    Some(known) => *known,
                    None => self.admit(key, column.cell(row))?,
                };
            }
            self.row_slots.push(slot);
        }
        Some(())
    }

    /// Finds a slot for a value that comes for the first time.
    #[cold]
    fn admit(&mut self, key: u64, cell: Cell<'_>) -> Option<u32> {
        if cell == Cell::Null {
            self.slot_by_key.insert(key, UNDATED);
            return Some(UNDATED);
        }
        let mut period = period_ordinal(cell)?;
        match cell {
            Cell::Time(_) => period = period.div_euclid(SECONDS_PER_DAY),
            Cell::Text(label) => self.last_label = self.last_label.take().max(Some((period, label.to_vec()))),
            _ => {}
        }
        self.open_slot(key, period)
    }

    fn open_slot(&mut self, key: u64, period: i64) -> Option<u32> {
        if self.slots.len() > self.capacity || period.abs() > GREATEST_PERIOD {
            return None;
        }
        let slot = self.slots.len() as u32;
        self.slots.push(Slot { period, ..Slot::default() });
        self.slot_by_key.insert(key, slot);
        Some(slot)
    }

    fn add_rows(&mut self, hashes: impl Iterator<Item = u64>) {
        for (slot, hash) in self.row_slots.iter().zip(hashes) {
            self.slots[*slot as usize].add(hash);
        }
    }

    fn merged(mut self, other: &Self) -> Option<Self> {
        self.slots[UNDATED as usize].merge(&other.slots[UNDATED as usize]);
        for (key, other_slot) in other.slot_by_key.iter().filter(|(_, slot)| **slot != UNDATED) {
            let part = &other.slots[*other_slot as usize];
            let slot = match self.slot_by_key.get(key) {
                Some(known) => *known,
                None => self.open_slot(*key, part.period)?,
            };
            self.slots[slot as usize].merge(part);
        }
        self.last_label = self.last_label.max(other.last_label.clone());
        Some(self)
    }

    fn into_digest(mut self, column: &str) -> Digest {
        let undated = self.slots.swap_remove(UNDATED as usize);
        self.slots.sort_unstable_by_key(|slot| slot.period);
        let mut stretches = Vec::new();
        // Two spellings of one period have a slot each.
        for spellings in self.slots.chunk_by(|a, b| a.period == b.period) {
            let mut sum = spellings[0];
            for other in &spellings[1..] {
                sum.merge(other);
            }
            let copies = if sum.hash_xor == 0 { sum.rows / 2 } else { 0 };
            let totals = Totals { periods: 1, rows: sum.rows, copies, fingerprint: sum.hash_sum };
            stretches.push(Stretch { first: sum.period, last: sum.period, totals });
        }
        let last_label = self.last_label.map(|(_, label)| String::from_utf8_lossy(&label).into_owned());
        Digest {
            column: column.to_owned(),
            unit: self.unit,
            last_label: last_label.filter(|label| letters(label) <= MOST_LETTERS_IN_LABEL),
            stretches,
            undated: Totals { rows: undated.rows, fingerprint: undated.hash_sum, ..Totals::default() },
        }
    }
}

fn letters(label: &str) -> usize {
    label.chars().filter(|letter| letter.is_alphabetic()).count()
}

#[cfg(test)]
mod tests {
    use crate::{Options, profile};

    #[test]
    fn digests_do_not_depend_on_batches_or_threads() {
        // `code` looks like a year until its last row, which only one thread sees.
        let line = |row: u32| {
            let (week, code) = (row * 7 % 40 + 1, if row == 999 { 7 } else { 2000 + row % 3 });
            let day = if row.is_multiple_of(50) { String::new() } else { format!("2025-03-{:02}", row % 28 + 1) };
            format!("{code},{day},2025-W{week:02},{row}\n")
        };
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        std::fs::write(&path, format!("code,day,week,n\n{}", (0..1000).map(line).collect::<String>())).unwrap();
        let [whole, cut] = [None, Some(300)].map(|batch_bytes| {
            let mut options = Options::default();
            options.read.batch_bytes = batch_bytes;
            profile(&path, &options).unwrap().detail.digests.unwrap()
        });
        assert_eq!(whole, cut);
        let shapes: Vec<_> =
            cut.iter().map(|digest| (&*digest.column, digest.stretches.len(), digest.undated.rows)).collect();
        assert_eq!(shapes, [("day", 28, 20), ("week", 40, 0)]);
    }
}
