//! Compares two versions of a dataset and says which SemVer bump the change deserves, and why.
//!
//! [`analyze`] does all that `datasemver diff` does. [`profile`] and [`compare`] are its halves.
//!
//! ```
//! use datasemver::{ChangeKind, Options, Severity, analyze};
//!
//! let mut options = Options::default();
//! options.current_version = Some("1.4.2".parse()?);
//! let report = analyze("fixtures/findings/column_removed/old.csv", "fixtures/findings/column_removed/new.csv", &options)?;
//!
//! assert_eq!(report.bump(), Some(Severity::Major));
//! assert_eq!(report.next_version().to_string(), "2.0.0");
//! assert_eq!(report.findings()[0].change().kind(), ChangeKind::ColumnRemoved);
//! # Ok::<(), datasemver::Error>(())
//! ```

#![warn(missing_docs)]
#![deny(unsafe_code)]

mod acceptance_file;
mod analysis;
mod atomic_file;
#[doc(hidden)]
pub mod cli;
mod contract;
mod detect;
mod duckdb_library;
mod error;
mod execution;
mod file_lock;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod fuzzing;
mod leftovers;
mod memory_limit;
mod model;
mod pretty_json;
mod profile_file;
mod progress;
mod project;
mod report;
mod scratch;
mod serve;
mod settings;
mod source;
mod spill_file;
#[cfg(test)]
mod testing;
mod text;
mod update;
mod verdict;

pub use analysis::{Options, analyze, compare, profile};
pub use error::{Error, ErrorKind, Result};
pub use execution::engine::Engine;
pub use execution::rows::{DifferingRow, RowDiff, RowFilter, RowKind, RowOptions, Tolerance, Window};
pub use memory_limit::MemoryLimit;
pub use model::value::number::DecimalMark;
pub use model::value::time::DateOrder;
pub use model::{Change, ChangeKind, Filter, Profile, Scope, Update, UpdateKind};
pub use progress::Progress;
pub use report::Report;
pub use source::{InputFormat, ReadOptions, Source};
pub use verdict::{Consumer, Finding, Impact, Rules, Severity, Version};
