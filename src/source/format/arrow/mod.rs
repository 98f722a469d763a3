//! Parquet and Arrow IPC, decoded by polars.

mod convert;
mod ipc;
mod nested;
mod pages;
mod parquet;
mod schema;

pub(in crate::source) use ipc::Ipc;
pub(in crate::source) use parquet::Parquet;

use crate::error::Error;

/// The most rows in a batch. A column of that many stays in the cache from one step to the next.
const BATCH_ROWS: usize = 1 << 18;

fn undecodable(cause: impl std::fmt::Display) -> Error {
    Error::damaged(format_args!("cannot be decoded ({cause})"))
        .advise("the file is cut short, damaged or uses a rare encoding; copy or write it again")
}
