//! Delta tables, in any store that has folders.
//!
//! ```text
//! _delta_log ─▶ delta_kernel ─▶ Plan: the schema, the files and their deleted rows ─▶ our Parquet reader
//! ```
//!
//! The kernel only plans. Its own engine needs a second Arrow and a second TLS provider, so `engine` gives it the
//! little that planning takes: the log's actions, as JSON values.

mod actions;
mod engine;
mod expression;
mod history;
mod log;
mod log_files;
mod part;
mod schema;
mod table;

pub(crate) use history::DeltaHistory;
pub(super) use table::DeltaTable;
