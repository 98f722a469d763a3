//! The executor that reads every row on this machine, and keeps what needs sorting in an engine.

use super::Executor;
use super::engine::{Backend, Engine};
use super::profiler::{RowWatcher, collect};
use super::rows::{Matcher, RowDiff, RowOptions};
use crate::error::Result;
use crate::model::{Pairing, Profile, Side};
use crate::source::Dataset;

pub(crate) struct LocalExecutor<'a> {
    engine: Engine,
    backend: &'a dyn Backend,
    matcher: Matcher<'a>,
}

impl<'a> LocalExecutor<'a> {
    /// `backend` is that of `engine`, started.
    pub fn new(engine: Engine, backend: &'a dyn Backend, rows: &'a RowOptions) -> Result<Self> {
        Ok(Self { engine, backend, matcher: Matcher::new(rows, backend)? })
    }
}

impl Executor for LocalExecutor<'_> {
    fn profile(&mut self, dataset: &mut Dataset, side: Side) -> Result<Profile> {
        let hasher = self.matcher.early_hasher(side);
        collect(dataset, self.engine, self.backend, hasher.as_ref().map(|hasher| hasher as &dyn RowWatcher))
    }

    fn align(&mut self, datasets: [&Dataset; 2], pairing: &Pairing<'_>) -> Result<RowDiff> {
        self.matcher.compare(datasets, pairing)
    }
}
