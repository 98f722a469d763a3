//! The executor that has a cluster do the work on the tables that it holds. Any other dataset goes to the local one.

use super::alignment::{Aligner, survey_added};
use super::cluster_run::{ClusterRun, Step};
use super::profiler::{ClusterProfiler, look_into_lists, null_words};
use super::rows::{ClusterMatcher, RowOptions, SampleLimits, split_in_cluster};
use super::{Aligned, Executor, LocalExecutor};
use crate::error::{Error, Result};
use crate::model::{AddedValues, Pairing, Profile, RowAgreements, Side, UpdateKind};
use crate::source::Dataset;

pub(crate) struct ClusterExecutor<'a> {
    pub local: LocalExecutor<'a>,
    profiler: ClusterProfiler,
    declared: Option<UpdateKind>,
}

impl<'a> ClusterExecutor<'a> {
    /// It gathers digests if `local` does.
    pub fn beside(local: LocalExecutor<'a>, declared: Option<UpdateKind>, is_approximate: bool) -> Self {
        Self { profiler: ClusterProfiler { is_approximate, digests: local.digests() }, local, declared }
    }

    /// The statements of [`Executor::profile`]. There are none for a dataset that is read here.
    pub fn explain_profile(&self, dataset: &Dataset) -> Result<Vec<Step>> {
        match dataset.in_cluster() {
            Some(table) => self.profiler.explain(dataset, table).map_err(|error| error.of(dataset.name())),
            None => Ok(Vec::new()),
        }
    }

    /// The statements of [`Executor::align`].
    pub fn explain_alignment(
        &self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
    ) -> Result<Vec<Step>> {
        let Some(matcher) = ClusterMatcher::of(datasets) else { return Ok(Vec::new()) };
        let [old, new] = matcher.outlines()?;
        matcher.explain([&old, &new], pairing, options)
    }

    fn with_aligner<T>(
        &self,
        mut matcher: ClusterMatcher<'_>,
        pairing: &Pairing<'_>,
        options: &RowOptions,
        work: impl FnOnce(Aligner<'_>) -> Result<T>,
    ) -> Result<T> {
        let [old, new] = matcher.outlines()?;
        work(Aligner { matcher: &mut matcher, datasets: [&old, &new], pairing, options, declared: self.declared })
    }
}

impl Executor for ClusterExecutor<'_> {
    fn profile(&mut self, dataset: &mut Dataset, side: Side) -> Result<Profile> {
        let Some(table) = dataset.in_cluster() else { return self.local.profile(dataset, side) };
        let of_dataset = |error: Error| error.of(dataset.name());
        let mut profile = self.profiler.profile(dataset, table).map_err(of_dataset)?;
        look_into_lists(&mut profile, dataset, table, |sample| self.local.profile_alone(sample)).map_err(of_dataset)?;
        Ok(profile)
    }

    fn compare_unpaired_columns(
        &mut self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
    ) -> Result<RowAgreements> {
        match ClusterMatcher::of(datasets) {
            Some(matcher) => self.with_aligner(matcher, pairing, options, |aligner| aligner.compare_unpaired_columns()),
            None => self.local.compare_unpaired_columns(datasets, pairing, options),
        }
    }

    fn align(&mut self, datasets: [&Dataset; 2], pairing: &Pairing<'_>, options: &RowOptions) -> Result<Aligned> {
        match ClusterMatcher::of(datasets) {
            Some(matcher) => self.with_aligner(matcher, pairing, options, |mut aligner| aligner.align()),
            None => self.local.align(datasets, pairing, options),
        }
    }

    fn survey_added(
        &mut self,
        dataset: &Dataset,
        pairing: &Pairing<'_>,
        period: usize,
        last_old_period: i64,
        added_rows: u64,
    ) -> Result<Vec<AddedValues>> {
        let Some(table) = dataset.in_cluster() else {
            return self.local.survey_added(dataset, pairing, period, last_old_period, added_rows);
        };
        let (run, outline) = (ClusterRun::on(table, dataset), dataset.first_rows(table, 0)?);
        let split = |rates| {
            split_in_cluster(&run, (table, &outline), pairing, &null_words(dataset), (period, last_old_period), rates)
        };
        survey_added(pairing, period, added_rows, SampleLimits::CLUSTER, split)
            .map_err(|error| error.of(dataset.name()))
    }
}
