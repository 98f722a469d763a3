//! What a format must provide, and the loop that runs it on every core.

mod batch;
mod field;
mod halt;
mod interface;
mod parallel;
mod remarks;

pub(super) use batch::{Raw, RawBatch, SAMPLE_ROWS, SparseCells, Task, Tasks};
pub(super) use field::{Field, Stated, Tags, keep_names_apart};
pub(crate) use halt::{Halt, Scan};
pub(super) use interface::{PARTS_AHEAD, Reader, SourceInfo};
pub(super) use parallel::fold_batches;
pub(super) use remarks::Remarks;
