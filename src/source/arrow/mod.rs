//! Parquet and Arrow IPC, decoded by polars.

mod convert;
mod ipc;
mod nested;
mod pages;
mod parquet;
mod schema;

pub(super) use ipc::Ipc;
pub(super) use parquet::Parquet;

use crate::error::Error;

/// The most rows in a batch: the size of a usual row group.
const BATCH_ROWS: usize = 1 << 20;

fn undecodable(cause: impl std::fmt::Display) -> Error {
    Error::damaged(format_args!("cannot be decoded ({cause})"))
        .advise("the file is cut short, damaged or uses a rare encoding; copy or write it again")
}
