//! The engines for data larger than memory. Values wait in a temporary file, and DuckDB sorts one
//! column at a time within its memory limit.

mod database;
mod sketch;
mod staged;

use std::io::{BufReader, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use database::Database;
use staged::{Shelf, Staged};

use super::packed::Counters;
use super::{Backend, Join, RowPrint, Runs, Sorter, Unmatched, Visitor};
use crate::error::Result;
use crate::model::Side;
use crate::scratch::ScratchWriter;

/// More than the profiler lets run at once, so that each sort has the whole limit.
const ALONE: u64 = 1 << 40;
/// Numbers within a range this narrow are counted, at a byte for each.
const MOST_COUNTERS: u64 = 32 << 20;

pub(super) struct DuckDb {
    database: Database,
    shelf: Shelf,
    sketches: bool,
}

impl DuckDb {
    pub fn start(memory_limit: Option<&str>, sketches: bool) -> Result<Self> {
        Ok(Self { database: Database::start(memory_limit)?, shelf: Shelf::default(), sketches })
    }
}

impl Backend for DuckDb {
    fn numbers(&self, may_estimate: bool) -> Box<dyn Sorter<u64> + '_> {
        if may_estimate && self.sketches {
            return Box::new(sketch::Sketch::default());
        }
        Box::new(Numbers {
            database: &self.database,
            staged: Staged::on(&self.shelf),
            least: u64::MAX.into(),
            most: 0.into(),
        })
    }

    fn hashes(&self) -> Box<dyn Sorter<u128> + '_> {
        Box::new(Hashes { database: &self.database, staged: Staged::on(&self.shelf) })
    }

    fn join(&self) -> Result<Box<dyn Join + '_>> {
        Ok(Box::new(SortedJoin { database: &self.database, sides: Side::BOTH.map(|_| Staged::on(&self.shelf)) }))
    }
}

struct Numbers<'a> {
    database: &'a Database,
    staged: Staged<'a, 1>,
    least: AtomicU64,
    most: AtomicU64,
}

impl Sorter<u64> for Numbers<'_> {
    fn push(&self, values: &[u64]) -> Result<()> {
        let (least, most) =
            values.iter().fold((u64::MAX, 0), |(least, most), value| (least.min(*value), most.max(*value)));
        self.least.fetch_min(least, Ordering::Relaxed);
        self.most.fetch_max(most, Ordering::Relaxed);
        self.staged.push(values.as_chunks().0)
    }

    fn weight(&self) -> u64 {
        if self.staged.len() == 0 { 0 } else { ALONE }
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u64>) -> Result<()> {
        let (least, most, mut runs) = (self.least.into_inner(), self.most.into_inner(), Runs::new(visit));
        match most.checked_sub(least).filter(|range| *range < MOST_COUNTERS.min(8 * self.staged.len())) {
            Some(range) => {
                let mut counters = Counters::new(range);
                self.staged.replay(|rows| {
                    rows.iter().for_each(|[value]| counters.add(value - least));
                    Ok(())
                })?;
                counters.visit(|offset, count| runs.add(least + offset, count));
            }
            None => self.database.sort(&self.staged, |[value]| runs.add(value, 1))?,
        }
        runs.finish();
        Ok(())
    }
}

struct Hashes<'a> {
    database: &'a Database,
    staged: Staged<'a, 2>,
}

impl Sorter<u128> for Hashes<'_> {
    fn push(&self, values: &[u128]) -> Result<()> {
        self.staged.push(&values.iter().map(|value| [(value >> 64) as u64, *value as u64]).collect::<Vec<_>>())
    }

    fn weight(&self) -> u64 {
        if self.staged.len() == 0 { 0 } else { ALONE }
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u128>) -> Result<()> {
        let mut runs = Runs::new(visit);
        self.database.sort(&self.staged, |[high, low]| runs.add(u128::from(high) << 64 | u128::from(low), 1))?;
        runs.finish();
        Ok(())
    }
}

struct SortedJoin<'a> {
    database: &'a Database,
    sides: [Staged<'a, 3>; 2],
}

/// Three words that sort as the print does.
fn pack(row: &RowPrint) -> [u64; 3] {
    [row.key_high, u64::from(row.key_low) << 32 | row.content >> 32, row.content << 32 | u64::from(row.slot)]
}

fn unpack([high, middle, low]: [u64; 3]) -> RowPrint {
    RowPrint { key_high: high, key_low: (middle >> 32) as u32, content: middle << 32 | low >> 32, slot: low as u32 }
}

impl Join for SortedJoin<'_> {
    fn push(&self, side: Side, rows: &[RowPrint]) -> Result<()> {
        self.sides[side as usize].push(&rows.iter().map(pack).collect::<Vec<_>>())
    }

    fn clear(&self, side: Side) -> Result<()> {
        self.sides[side as usize].clear();
        Ok(())
    }

    fn finish(self: Box<Self>, unmatched: &Unmatched) -> Result<()> {
        // Each side is sorted alone and set aside, so that each has the whole memory limit.
        let set_aside = |side: Side| -> Result<_> {
            let (mut sorted, mut written) = (ScratchWriter::default(), Ok(()));
            self.database.sort(&self.sides[side as usize], |row| {
                if written.is_ok() {
                    written = sorted.write_all(bytemuck::bytes_of(&row));
                }
            })?;
            Ok(written.and_then(|()| sorted.finish())?)
        };
        let (sorted, mut outcomes) = ([set_aside(Side::Old)?, set_aside(Side::New)?], [Ok(()), Ok(())]);
        let mut sides = sorted.iter().zip(&mut outcomes).map(|(sorted, outcome)| {
            let mut reader = BufReader::with_capacity(1 << 18, sorted.reader_from(0));
            (0..sorted.len() / size_of::<[u64; 3]>() as u64).map_while(move |_| {
                let mut row = [0; 3];
                *outcome = reader.read_exact(bytemuck::bytes_of_mut(&mut row));
                outcome.is_ok().then(|| unpack(row))
            })
        });
        if let (Some(old), Some(new)) = (sides.next(), sides.next()) {
            unmatched.cancel_sorted(old, new);
        }
        Ok(outcomes.into_iter().collect::<std::io::Result<()>>()?)
    }
}
