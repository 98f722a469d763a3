//! Which rows changed.
//!
//! Rows are first matched by hashes alone, in the engine (`hashing`). Only those without an identical
//! partner are read again (`fetch`), sorted by key (`runs`), and compared value by value (`merge`).
//! Memory is bounded at each step, and no result depends on the order of the rows.
//! `cluster` takes the same steps in SQL.

mod access;
mod addresses;
mod browse;
mod cluster;
mod coercion;
mod compared;
mod draw;
mod evidence;
mod export;
mod fetch;
mod filter;
mod forecast;
mod hashing;
mod layout;
mod matcher;
mod merge;
mod options;
mod record;
mod result;
mod runs;
mod sample;
mod segment;
mod store;
mod summary;
mod tolerance;
mod tolerance_scope;
mod value;
mod window;

pub(super) use access::{Matched, RowAccess, Segments};
pub use browse::DifferingRow;
pub(crate) use browse::{CellTest, HeldRows, RowQuery, RowTest, RowView, Sort, count_transitions};
pub(super) use cluster::{ClusterMatcher, split_in_cluster};
pub(super) use draw::{Survey, split_at_period};
pub(crate) use export::{
    DatasetSheet, ExportFormat, Spool, SpoolColumn, WORKBOOK_AUTHOR, write_rows, write_spools, write_workbook,
};
pub use filter::{RowFilter, RowKind};
pub(super) use matcher::Matcher;
pub use options::{RowOptions, Window};
pub use result::RowDiff;
pub(super) use sample::{AlignedSample, Datum, Sample, SampleColumn, SampleLimits, SampleRate};
pub(crate) use segment::{Segment, Unit};
pub(crate) use summary::{Key, Mismatches, Summary};
pub use tolerance::Tolerance;
pub(crate) use value::Value;
