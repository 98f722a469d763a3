//! What needs every value at once: putting values in order, and matching rows.
//!
//! An engine only holds and sorts. It reads no file and computes no statistic, so engines cannot
//! disagree.

mod join;
mod memory;
mod packed;
mod ranges;

use std::fmt;
use std::str::FromStr;

pub(crate) use join::{RowPrint, Side, Unmatched};

use crate::error::{Error, Result};
use crate::text::quoted;

/// Where values are held while a dataset is profiled or its rows are matched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// In memory, packed. The fastest.
    #[default]
    Polars,
}

impl Engine {
    pub(crate) fn start(self) -> Result<Box<dyn Backend>> {
        Ok(Box::new(memory::Memory))
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "polars" | "pandas" => Ok(Self::Polars),
            _ => Err(Error::usage(format_args!("unknown engine {}", quoted(name))).advise("the engine is polars")),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("polars")
    }
}

pub(crate) trait Backend: Sync {
    /// For numbers, mapped to integers of the same order.
    fn numbers(&self) -> Box<dyn Sorter<u64> + '_>;
    fn hashes(&self) -> Box<dyn Sorter<u128> + '_>;
    fn join(&self) -> Result<Box<dyn Join + '_>>;
}

/// Receives distinct values in rising order, each with its count, some at a time.
pub(crate) type Visitor<'a, T> = &'a mut (dyn FnMut(&[(T, u64)]) + Send);

pub(crate) trait Sorter<T>: Send + Sync {
    fn push(&self, values: &[T]) -> Result<()>;
    /// The bytes that draining will need at once.
    fn weight(&self) -> u64;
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
