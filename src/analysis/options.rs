//! All that a caller can choose.

use std::path::PathBuf;

use crate::error::Result;
use crate::execution::engine::{Backend, Engine};
use crate::execution::rows::RowOptions;
use crate::model::{Scope, Side, UpdateKind};
use crate::source::{ReadOptions, Source};
use crate::verdict::{Consumer, Rules, Version};

/// How two versions are read, compared and judged. Start from the default and set fields.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// How sources are read.
    pub read: ReadOptions,
    /// Which rows and columns are compared, and which column is which.
    pub scope: Scope,
    /// Where values are held meanwhile.
    pub engine: Engine,
    /// What DuckDB may use under either of its engines, such as `512MB`. If unset, 1GB, or what the memory limit leaves.
    pub duckdb_memory_limit: Option<String>,
    /// On Trino, estimate the quantiles and distinct counts of columns with many values, which spares most of the work.
    pub approximate: bool,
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
    /// A file of accepted findings, beside the new version's own `<new>.accepted.toml`. It need not exist.
    pub accepted: Option<PathBuf>,
    /// Those who read the dataset. The report gives each its own bump.
    pub consumers: Vec<Consumer>,
    /// Names that were given for many datasets at once, so that this one may lack them.
    pub(crate) optional_columns: Vec<String>,
    /// The renames of the scope that come from settings, where they stay long after they were made.
    pub(crate) standing_renames: Vec<(String, String)>,
    /// What the front end has to say of this comparison, for the report's notes.
    pub(crate) notes: Vec<String>,
    /// Where the new version lives, if it is read from a copy or a stand-in.
    pub(crate) home: Option<Source>,
    /// The report's profiles may be stored, so they need their digests of periods.
    pub(crate) offers_profiles: bool,
}

impl Options {
    /// Rows cannot be matched without the key and the cursor, so those are always among the chosen columns.
    pub(crate) fn scope_with_key(&self) -> Scope {
        let mut scope = self.scope.clone();
        for name in self.rows.key.iter().chain(&self.rows.cursor) {
            if !scope.keeps_column(name) {
                scope.columns.push(name.clone());
            }
        }
        scope
    }

    /// For many datasets at once. One that lacks an excluded or mapped column is only compared more fully.
    pub(crate) fn pass_over_absent_columns(&mut self) {
        let mapped = self.scope.renames.iter().flat_map(|(old, new)| [old, new]);
        self.optional_columns = self.rows.exclude.iter().chain(mapped).cloned().collect();
    }

    /// The options to read one version by.
    pub(super) fn for_side(&self, side: Side) -> Self {
        let mut options = self.clone();
        options.read.scope = self.scope_with_key().for_side(side);
        options
    }

    pub(crate) fn start_engine(&self) -> Result<Box<dyn Backend>> {
        self.engine.start(self.read.memory_limit, self.duckdb_memory_limit.as_deref())
    }
}
