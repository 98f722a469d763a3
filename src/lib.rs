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

mod analysis;
mod atomic_file;
#[doc(hidden)]
pub mod cli;
mod contract;
mod diff;
mod engine;
mod error;
mod leftovers;
mod profile;
mod progress;
mod project;
mod report;
mod rows;
mod rules;
mod scratch;
mod serve;
mod source;
#[cfg(test)]
mod testing;
mod text;
mod update;
mod value;
mod yaml;

pub use analysis::{Options, analyze, compare, profile};
pub use diff::{Change, ChangeKind};
pub use engine::Engine;
pub use error::{Error, ErrorKind, Result};
pub use profile::Profile;
pub use progress::Progress;
pub use report::{Report, Version};
pub use rows::{DifferingRow, RowDiff, RowFilter, RowKind, RowOptions, Tolerance, Window};
pub use rules::{Finding, Rules, Severity};
pub use source::{InputFormat, ReadOptions, Source};
pub use value::number::DecimalMark;
pub use value::time::DateOrder;
