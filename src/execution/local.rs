//! The executor that reads every row on this machine, and keeps what needs sorting in an engine.

use super::alignment::{Aligner, survey_added};
use super::engine::{Backend, Engine};
use super::profiler::{Digests, KnownSummaries, Profiler, RowWatcher};
use super::rows::{Matcher, RowOptions, SampleLimits, split_at_period};
use super::{Aligned, Executor};
use crate::error::Result;
use crate::model::{AddedValues, Pairing, Profile, RowAgreements, Scope, Side, UpdateKind};
use crate::source::Dataset;

pub(crate) struct LocalExecutor<'a> {
    profiler: Profiler<'a>,
    declared: Option<UpdateKind>,
    matcher: Matcher<'a>,
}

impl<'a> LocalExecutor<'a> {
    /// `backend` is that of `engine`, started. `has_both_sides` says that two datasets will be profiled and aligned.
    pub fn new(
        engine: Engine,
        backend: &'a dyn Backend,
        declared: Option<UpdateKind>,
        has_both_sides: bool,
    ) -> Result<Self> {
        let digests = if has_both_sides { Digests::Skip } else { Digests::Gather };
        let profiler = Profiler { engine, backend, digests, known: KnownSummaries::default() };
        Ok(Self { profiler, declared, matcher: Matcher::new(backend)? })
    }

    /// For profiles that may be stored, though their rows are aligned.
    pub fn always_gather_digests(&mut self) {
        self.profiler.digests = Digests::Gather;
    }

    pub(super) fn digests(&self) -> Digests {
        self.profiler.digests
    }

    /// For rows that will not be matched.
    pub(super) fn profile_alone(&mut self, dataset: &mut Dataset) -> Result<Profile> {
        self.profiler.profile(dataset, None)
    }

    /// Prepares to hash the rows of both while they are profiled, for the comparison that is likely to come.
    pub fn foresee(&mut self, [old, new]: [&mut Dataset; 2], options: &RowOptions, scope: &Scope) {
        if self.declared != Some(UpdateKind::Sample) || !options.key.is_empty() {
            old.guess_types();
            new.guess_types();
            self.matcher.foresee([old, new], options, scope);
        }
    }

    fn aligner<'s>(
        &'s mut self,
        datasets: [&'s Dataset; 2],
        pairing: &'s Pairing<'s>,
        options: &'s RowOptions,
    ) -> Aligner<'s> {
        Aligner { matcher: &mut self.matcher, datasets, pairing, options, declared: self.declared }
    }
}

impl Executor for LocalExecutor<'_> {
    fn profile(&mut self, dataset: &mut Dataset, side: Side) -> Result<Profile> {
        let hasher = self.matcher.early_hasher(side);
        let watcher = hasher.as_ref().map(|hasher| hasher as &dyn RowWatcher);
        self.profiler.profile(dataset, watcher)
    }

    fn compare_unpaired_columns(
        &mut self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
    ) -> Result<RowAgreements> {
        self.aligner(datasets, pairing, options).compare_unpaired_columns()
    }

    fn align(&mut self, datasets: [&Dataset; 2], pairing: &Pairing<'_>, options: &RowOptions) -> Result<Aligned> {
        self.aligner(datasets, pairing, options).align()
    }

    fn survey_added(
        &mut self,
        dataset: &Dataset,
        pairing: &Pairing<'_>,
        period: usize,
        last_old_period: i64,
        added_rows: u64,
    ) -> Result<Vec<AddedValues>> {
        let split = |rates| split_at_period(dataset, pairing, period, last_old_period, rates);
        survey_added(pairing, period, added_rows, SampleLimits::LOCAL, split)
    }
}
