//! What needs every value at once: putting values in order, and matching rows.
//!
//! An engine only holds and sorts. It reads no file and computes no statistic, so engines cannot
//! disagree.

mod budget;
#[cfg(feature = "duckdb")]
mod duckdb;
mod join;
mod memory;
mod packed;
mod ranges;

use std::fmt;
use std::str::FromStr;

pub(crate) use join::{RowPrint, Unmatched};

use crate::error::{Error, Result};
use crate::model::Side;
use crate::text::quoted;

/// Where values are held while a dataset is profiled or its rows are matched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// In memory, packed. The fastest.
    #[default]
    Polars,
    /// On disk, sorted by DuckDB within a memory limit. Its answers are the same.
    DuckDb,
    /// The same, but the quantiles and distinct counts of floats and times are estimated.
    DuckDbSketch,
}

impl Engine {
    pub(crate) fn start(self, memory_limit: Option<&str>) -> Result<Box<dyn Backend>> {
        match (self, memory_limit) {
            (Self::Polars, _) => Ok(Box::new(memory::Memory::default())),
            #[cfg(feature = "duckdb")]
            (_, limit) => Ok(Box::new(duckdb::DuckDb::start(limit, self == Self::DuckDbSketch)?)),
            #[cfg(not(feature = "duckdb"))]
            _ => Err(crate::duckdb_library::missing()),
        }
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "polars" | "pandas" => Ok(Self::Polars),
            "duckdb" => Ok(Self::DuckDb),
            "duckdb-sketch" => Ok(Self::DuckDbSketch),
            _ => Err(Error::usage(format_args!("unknown engine {}", quoted(name)))
                .advise("choose polars, duckdb or duckdb-sketch")),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Polars => "polars",
            Self::DuckDb => "duckdb",
            Self::DuckDbSketch => "duckdb-sketch",
        })
    }
}

pub(crate) trait Backend: Sync {
    /// For numbers, mapped to integers of the same order. Integers can be identifiers, so they are
    /// never estimated.
    fn numbers(&self, may_estimate: bool) -> Box<dyn Sorter<u64> + '_>;
    fn hashes(&self) -> Box<dyn Sorter<u128> + '_>;
    fn join(&self) -> Result<Box<dyn Join + '_>>;
}

/// Receives distinct values in rising order, each with its count, some at a time.
pub(crate) type Visitor<'a, T> = &'a mut (dyn FnMut(&[(T, u64)]) + Send);

pub(crate) trait Sorter<T>: Send + Sync {
    fn push(&self, values: &[T]) -> Result<()>;
    /// The bytes that draining will need at once.
    fn weight(&self) -> u64;
    /// One that only estimates takes in the values that were counted apart from it. Returns the
    /// number of distinct values, if draining will not show it.
    fn estimate(&self, _counted: &mut Vec<(T, u64)>) -> Option<u64> {
        None
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, T>) -> Result<()>;
}

/// Cancels the rows that both sides have.
pub(crate) trait Join: Sync {
    fn push(&self, side: Side, rows: &[RowPrint]) -> Result<()>;
    fn clear(&self, side: Side) -> Result<()>;
    fn finish(self: Box<Self>, unmatched: &Unmatched) -> Result<()>;
}

/// Turns sorted values into the runs that a [`Visitor`] takes.
struct Runs<'a, T> {
    runs: Vec<(T, u64)>,
    visit: Visitor<'a, T>,
}

impl<'a, T: Copy + PartialEq> Runs<'a, T> {
    const AT_ONCE: usize = 2048;

    fn new(visit: Visitor<'a, T>) -> Self {
        Self { runs: Vec::with_capacity(Self::AT_ONCE), visit }
    }

    #[inline]
    fn add(&mut self, value: T, count: u64) {
        match self.runs.last_mut() {
            Some(last) if last.0 == value => last.1 += count,
            _ => {
                if self.runs.len() == Self::AT_ONCE {
                    (self.visit)(&self.runs);
                    self.runs.clear();
                }
                self.runs.push((value, count));
            }
        }
    }

    fn finish(self) {
        (self.visit)(&self.runs);
    }
}
