//! What an engine must provide. Any number of threads push at once, and no result depends on their order.

use super::join::{RowPrint, Unmatched};
use crate::error::Result;
use crate::model::Side;

/// A running engine. It hands out the stores that values and rows wait in.
pub(crate) trait Backend: Sync {
    /// For numbers, mapped to integers of the same order. Integers can be identifiers, so they are
    /// never estimated.
    fn numbers(&self, may_estimate: bool) -> Box<dyn Sorter<u64> + '_>;
    /// For the hashes of values, whose order means nothing but brings equal ones together.
    fn hashes(&self) -> Box<dyn Sorter<u128> + '_>;
    fn join(&self) -> Result<Box<dyn Join + '_>>;
    /// Sorters may be drained side by side for as long as their weights sum to no more than this.
    fn sorting_bytes(&self) -> u64;
}

/// Receives distinct values in rising order, each with its count, some at a time.
pub(crate) type Visitor<'a, T> = &'a mut (dyn FnMut(&[(T, u64)]) + Send);

/// Takes values in any order, and gives them back in rising order.
pub(crate) trait Sorter<T>: Send + Sync {
    fn push(&self, values: &[T]) -> Result<()>;

    /// The bytes that draining will need at once, beyond those already held.
    fn weight(&self) -> u64;

    /// A sorter that only estimates takes the values out of `counted`, which were counted apart from
    /// it. Returns the number of distinct values, if draining will not show it.
    fn estimate(&self, _counted: &mut Vec<(T, u64)>) -> Option<u64> {
        None
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, T>) -> Result<()>;
}

/// Cancels the rows that both sides have.
pub(crate) trait Join: Sync {
    fn push(&self, side: Side, rows: &[RowPrint]) -> Result<()>;

    /// Forgets a side's rows, for when its pass starts afresh.
    fn clear(&self, side: Side) -> Result<()>;

    /// Marks each row that has no identical partner on the other side.
    fn finish(self: Box<Self>, unmatched: &Unmatched) -> Result<()>;
}
