//! The engines that a user can choose, their names, and the backend that each starts.

use std::fmt;
use std::str::FromStr;

use super::backend::Backend;
use super::budget::Budget;
#[cfg(feature = "duckdb")]
use super::duckdb::DuckDb;
use super::memory::Memory;
use crate::error::{Error, Result};
use crate::memory_limit::MemoryLimit;
use crate::text::quoted;

/// Where values are held while a dataset is profiled or its rows are matched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// In memory, packed, and on disk past the memory limit. The fastest.
    #[default]
    Polars,
    /// On disk, sorted by DuckDB within a memory limit. Its answers are the same.
    DuckDb,
    /// The same, but the quantiles and distinct counts of floats and times are estimated.
    DuckDbSketch,
}

impl Engine {
    /// `duckdb_limit` is spelled like `512MB`.
    #[cfg_attr(not(feature = "duckdb"), expect(unused_variables))]
    pub(crate) fn start(self, limit: MemoryLimit, duckdb_limit: Option<&str>) -> Result<Box<dyn Backend>> {
        match self {
            Self::Polars => Ok(Box::new(Memory::new(Budget::within(limit)))),
            #[cfg(feature = "duckdb")]
            Self::DuckDb => Ok(Box::new(DuckDb::start(limit, duckdb_limit)?)),
            #[cfg(feature = "duckdb")]
            Self::DuckDbSketch => Ok(Box::new(DuckDb::start(limit, duckdb_limit)?.with_sketches())),
            #[cfg(not(feature = "duckdb"))]
            Self::DuckDb | Self::DuckDbSketch => Err(crate::duckdb_library::missing()),
        }
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "polars" | "pandas" => Ok(Self::Polars),
            "duckdb" => Ok(Self::DuckDb),
            "duckdb-sketch" => Ok(Self::DuckDbSketch),
            _ => Err(Error::usage(format_args!("unknown engine {}", quoted(name)))
                .advise("choose polars, duckdb or duckdb-sketch")),
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Polars => "polars",
            Self::DuckDb => "duckdb",
            Self::DuckDbSketch => "duckdb-sketch",
        })
    }
}
