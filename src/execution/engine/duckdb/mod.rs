//! The engines for data larger than memory. Values wait in a temporary file (`staged`), and DuckDB
//! sorts one column at a time within its memory limit (`database`).

mod backend;
mod database;
mod merge_join;
mod sketch;
mod staged;

pub(super) use backend::DuckDb;
