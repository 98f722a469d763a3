//! All that a caller can choose.

use crate::error::Result;
use crate::execution::engine::{Backend, Engine};
use crate::execution::rows::RowOptions;
use crate::model::UpdateKind;
use crate::source::ReadOptions;
use crate::verdict::{Rules, Version};

/// How two versions are read, compared and judged. Start from the default and set fields.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// How sources are read.
    pub read: ReadOptions,
    /// Where values are held meanwhile.
    pub engine: Engine,
    /// What DuckDB may use under either of its engines, such as `512MB`. If unset, 1GB.
    pub duckdb_memory_limit: Option<String>,
    /// Compare only names, types and what a Parquet footer states.
    pub schema_only: bool,
    /// What gives each finding its severity.
    pub rules: Rules,
    /// The old version's number. If unset, that of its sidecar `<old>.version`, else the one that a
    /// profile records, else 0.0.0.
    pub current_version: Option<Version>,
    /// Whether and how rows are compared.
    pub rows: RowOptions,
    /// How the new version was made from the old. If unset, the rows tell.
    pub update: Option<UpdateKind>,
    /// The report's profiles may be stored, so they need their digests of periods.
    pub(crate) offers_profiles: bool,
}

impl Options {
    pub(super) fn start_engine(&self) -> Result<Box<dyn Backend>> {
        self.engine.start(self.duckdb_memory_limit.as_deref())
    }
}
