//! The pass over a dataset's batches, and the profile that is put together after it.

use super::accumulator::{Accumulator, RowTotals};
use super::column::ColumnState;
use super::digest::{DigestAccumulator, Digests};
use super::known::KnownSummaries;
use super::labels::find_missing_labels;
use super::summarise::{ColumnSummary, summarise_columns};
use super::watcher::RowWatcher;
use crate::error::Result;
use crate::execution::engine::{Backend, Engine};
use crate::model::value::Typing;
use crate::model::{ColumnProfile, Detail, Fingerprint, Notes, Profile, ReadNote, Scheme};
use crate::source::{Dataset, Scan};

/// What the profiles of one run share.
pub(crate) struct Profiler<'a> {
    pub engine: Engine,
    /// That of `engine`, started.
    pub backend: &'a dyn Backend,
    pub digests: Digests,
    pub known: KnownSummaries,
}

impl Profiler<'_> {
    /// The pass starts afresh whenever a guess at a column's type proves wrong.
    pub fn profile(&self, dataset: &mut Dataset, watcher: Option<&dyn RowWatcher>) -> Result<Profile> {
        dataset.settle(|dataset| {
            dataset.progress().begin("Reading", dataset.name());
            let columns = ColumnState::for_dataset(dataset, self.backend);
            let accumulators = accumulate(dataset, &columns, watcher, self.digests)?;

            dataset.progress().begin("Summarising", dataset.name());
            assemble(self, dataset, columns, accumulators)
        })
    }
}

/// Reads every batch. Returns one accumulator for each thread that took part.
fn accumulate(
    dataset: &Dataset,
    columns: &[ColumnState<'_>],
    watcher: Option<&dyn RowWatcher>,
    digests: Digests,
) -> Scan<Vec<Accumulator>> {
    let weights = match watcher {
        Some(watcher) => watcher.restart(dataset)?,
        None => None,
    };
    let start = || Accumulator::new(columns.len(), DigestAccumulator::new(dataset, columns, digests));
    dataset.scan(start, |accumulator, batch| {
        accumulator.add(batch, columns, weights.as_ref())?;
        if let Some(watcher) = watcher.filter(|_| weights.is_some()) {
            watcher.watch(batch, accumulator.watched.finish())?;
        }
        Ok(())
    })
}

fn assemble(
    &Profiler { engine, backend, digests, ref known }: &Profiler<'_>,
    dataset: &Dataset,
    columns: Vec<ColumnState<'_>>,
    accumulators: Vec<Accumulator>,
) -> Scan<Profile> {
    let has_untyped_views = columns.iter().any(|column| column.has_two_views);
    let mut totals = RowTotals::default();
    let mut periods = DigestAccumulator::new(dataset, &columns, digests);
    for accumulator in &accumulators {
        totals.merge(&accumulator.totals);
        periods.merge(&accumulator.digests);
    }
    let digests = match digests {
        Digests::Gather => Some(periods.finish(dataset, &columns)),
        Digests::Skip => None,
    };

    let mut summaries = summarise_columns(dataset, columns, accumulators, totals.rows, backend.sorting_bytes(), known)?;
    find_missing_labels(dataset, &mut summaries)?;
    let columns = nest_views(summaries);

    let notes = notes(dataset, engine, &columns);
    let detail = Detail {
        extent: Default::default(),
        released: false,
        accepted: Vec::new(),
        format: dataset.format(),
        schema_only: false,
        row_fingerprint: Some(Fingerprint(totals.fingerprint)),
        row_scheme: Scheme::Local,
        untyped_row_fingerprint: if has_untyped_views { Some(Fingerprint(totals.untyped_fingerprint)) } else { None },
        layout: dataset.layout(),
        margins: dataset.margins(),
        partial_columns: dataset.partial_columns().to_vec(),
        notes,
        edition: dataset.edition(),
        set_aside: dataset.set_aside(),
        digests,
    };
    Ok(Profile {
        source: dataset.name().into(),
        engine: engine.to_string(),
        data_version: None,
        rows: totals.rows,
        columns,
        detail,
        is_stored: false,
    })
}

/// Gives one profile for each column. That of an untyped view goes inside that of the stated view,
/// which comes just before it.
fn nest_views(summaries: Vec<ColumnSummary>) -> Vec<ColumnProfile> {
    let mut columns: Vec<ColumnProfile> = Vec::new();
    for summary in summaries {
        let is_untyped = summary.view.untyped;
        let profile = summary.into_profile();
        match columns.last_mut() {
            Some(stated) if is_untyped => stated.untyped = Some(Box::new(profile)),
            _ => columns.push(profile),
        }
    }
    columns
}

/// What a reader of the profile should know about how the data was read.
fn notes(dataset: &Dataset, engine: Engine, columns: &[ColumnProfile]) -> Notes {
    let mut notes = Notes::default();
    for note in dataset.notes() {
        notes.add(&note);
    }
    let with_null_words: Vec<_> = columns
        .iter()
        .filter(|column| column.typing == Typing::Inferred && column.spelled_nulls > 0)
        .map(|column| column.name.clone())
        .collect();
    if !with_null_words.is_empty() {
        notes.add(&ReadNote::NullWords(with_null_words));
    }
    if engine == Engine::DuckDbSketch {
        notes.add(&ReadNote::Estimated);
    }
    notes
}
