//! The DuckDB engine's sorters.

use std::sync::atomic::{AtomicU64, Ordering};

use super::database::Database;
use super::merge_join::MergeJoin;
use super::sketch::Sketch;
use super::staged::{Staged, StagingFile};
use crate::error::Result;
use crate::execution::engine::counting_sort::{Counters, min_max};
use crate::execution::engine::runs::Runs;
use crate::execution::engine::{Backend, Join, Sorter, Visitor};
use crate::memory_limit::MemoryLimit;

/// DuckDB gains little from more.
const USUAL_MEGABYTES: u64 = 1000;
const SORTING_BYTES: u64 = 140 << 20;

/// A weight above what the profiler lets run at once, so that each sort has the whole limit.
const WEIGHT_TO_RUN_ALONE: u64 = 1 << 40;
/// Numbers within a range this narrow are counted, at a byte for each.
const MOST_COUNTERS: u64 = 32 << 20;

pub(crate) struct DuckDb {
    database: Database,
    staging: StagingFile,
    sketches: bool,
}

impl DuckDb {
    pub fn start(limit: MemoryLimit, own_limit: Option<&str>) -> Result<Self> {
        let usual = format!("{}MB", (limit.engine_bytes() / 1_000_000).min(USUAL_MEGABYTES));
        Ok(Self {
            database: Database::start(own_limit.unwrap_or(&usual))?,
            staging: StagingFile::default(),
            sketches: false,
        })
    }

    /// Estimates the columns that may be estimated, and so never stages them.
    pub fn with_sketches(self) -> Self {
        Self { sketches: true, ..self }
    }
}

impl Backend for DuckDb {
    fn numbers(&self, may_estimate: bool) -> Box<dyn Sorter<u64> + '_> {
        if may_estimate && self.sketches {
            return Box::new(Sketch::default());
        }
        Box::new(NumberSorter {
            database: &self.database,
            staged: Staged::new(&self.staging),
            least: u64::MAX.into(),
            most: 0.into(),
        })
    }

    fn hashes(&self) -> Box<dyn Sorter<u128> + '_> {
        Box::new(HashSorter { database: &self.database, staged: Staged::new(&self.staging) })
    }

    fn sorting_bytes(&self) -> u64 {
        SORTING_BYTES
    }

    fn join(&self) -> Result<Box<dyn Join + '_>> {
        Ok(Box::new(MergeJoin::new(&self.database, &self.staging)))
    }
}

struct NumberSorter<'a> {
    database: &'a Database,
    staged: Staged<'a, 1>,
    least: AtomicU64,
    most: AtomicU64,
}

impl Sorter<u64> for NumberSorter<'_> {
    fn push(&self, values: &[u64]) -> Result<()> {
        let (least, most) = min_max(values);
        self.least.fetch_min(least, Ordering::Relaxed);
        self.most.fetch_max(most, Ordering::Relaxed);
        let (rows, _) = values.as_chunks();
        self.staged.push(rows)
    }

    fn weight(&self) -> u64 {
        if self.staged.len() == 0 { 0 } else { WEIGHT_TO_RUN_ALONE }
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u64>) -> Result<()> {
        let least = self.least.into_inner();
        let most = self.most.into_inner();
        // The counters may take no more room than the values.
        let most_counters = MOST_COUNTERS.min(8 * self.staged.len());
        let mut runs = Runs::new(visit);
        match most.checked_sub(least) {
            Some(range) if range < most_counters => {
                let mut counters = Counters::new(range);
                self.staged.replay(|rows| {
                    for [value] in rows {
                        counters.add(value - least);
                    }
                    Ok(())
                })?;
                counters.into_counts().for_each(|(offset, count)| runs.add(least + offset, count));
            }
            _ => self.database.sort(&self.staged, |[value]| runs.add(value, 1))?,
        }
        runs.finish();
        Ok(())
    }
}

struct HashSorter<'a> {
    database: &'a Database,
    staged: Staged<'a, 2>,
}

impl Sorter<u128> for HashSorter<'_> {
    fn push(&self, values: &[u128]) -> Result<()> {
        let halves: Vec<_> = values.iter().map(|value| [(value >> 64) as u64, *value as u64]).collect();
        self.staged.push(&halves)
    }

    fn weight(&self) -> u64 {
        if self.staged.len() == 0 { 0 } else { WEIGHT_TO_RUN_ALONE }
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u128>) -> Result<()> {
        let mut runs = Runs::new(visit);
        self.database.sort(&self.staged, |[high, low]| runs.add(u128::from(high) << 64 | u128::from(low), 1))?;
        runs.finish();
        Ok(())
    }
}
