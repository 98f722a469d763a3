//! Parquet and Arrow IPC. Polars decodes both to Arrow arrays, which then take one path to columns.

mod checksum;
mod convert;
mod decoder;
mod ipc;
mod nested;
mod pages;
mod parquet;
mod schema;
mod statistics;

pub(in crate::source) use ipc::Ipc;
pub(in crate::source) use parquet::Parquet;
