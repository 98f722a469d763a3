//! Parquet and Arrow IPC. Polars decodes both to Arrow arrays, which then take one path to columns.

mod batch_size;
mod checksum;
mod convert;
mod decoder;
mod feather;
mod flat_table;
mod interval;
mod ipc;
mod ipc_layouts;
mod ipc_messages;
mod leaves;
mod nested;
mod page_index;
mod pages;
mod pandas;
mod parquet;
mod parquet_cuts;
mod parquet_footer;
mod parquet_types;
mod plain_schema;
mod range_index;
mod read_ahead;
mod repack;
mod schema;
mod statistics;
mod unreadable;

pub(in crate::source) use ipc::Ipc;
pub(in crate::source) use parquet::{JsonBatch, Parquet};
pub(in crate::source) use parquet_types::children;
pub(in crate::source) use schema::{DROPPED, columns_of};
pub(in crate::source) use unreadable::mark as mark_unreadable;
