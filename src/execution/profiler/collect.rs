//! The pass over a dataset's batches, and the profile that is put together after it.

use super::accumulator::{Accumulator, RowTotals};
use super::column::ColumnState;
use super::digest::{DigestAccumulator, Digests};
use super::labels::find_missing_labels;
use super::summarise::{ColumnSummary, summarise_columns};
use crate::error::Result;
use crate::execution::engine::{Backend, Engine};
use crate::model::value::Typing;
use crate::model::{ColumnProfile, Detail, Fingerprint, Notes, Profile, ReadNote};
use crate::source::{Batch, Dataset, Scan};

/// Sees the hash of every row while a dataset is profiled, which can save a pass of its own.
pub(crate) trait RowWatcher: Sync {
    /// A pass begins. What earlier ones showed is void.
    fn restart(&self) -> Result<()>;
    /// Called once for each batch, from any thread and in any order.
    fn watch(&self, dataset: &Dataset, batch: &mut Batch<'_>, row_hashes: &[u64]) -> Scan<()>;
}

/// Profiles a dataset. The pass starts afresh whenever a guess at a column's type proves wrong.
pub(crate) fn collect(
    dataset: &mut Dataset,
    engine: Engine,
    backend: &dyn Backend,
    watcher: Option<&dyn RowWatcher>,
    digests: Digests,
) -> Result<Profile> {
    dataset.settle(|dataset| {
        dataset.progress().begin("Reading", dataset.name());
        if let Some(watcher) = watcher {
            watcher.restart()?;
        }
        let columns = ColumnState::for_dataset(dataset, backend);
        let accumulators = accumulate(dataset, &columns, watcher, digests)?;

        dataset.progress().begin("Summarising", dataset.name());
        assemble(dataset, engine, columns, accumulators, digests)
    })
}

/// Reads every batch. Returns one accumulator for each thread that took part.
fn accumulate(
    dataset: &Dataset,
    columns: &[ColumnState<'_>],
    watcher: Option<&dyn RowWatcher>,
    digests: Digests,
) -> Scan<Vec<Accumulator>> {
    let start = || Accumulator::new(columns.len(), DigestAccumulator::new(dataset, columns, digests));
    dataset.scan(start, |accumulator, batch| {
        accumulator.add(batch, columns)?;
        match watcher {
            Some(watcher) => watcher.watch(dataset, batch, accumulator.row_hashes()),
            None => Ok(()),
        }
    })
}

fn assemble(
    dataset: &Dataset,
    engine: Engine,
    columns: Vec<ColumnState<'_>>,
    accumulators: Vec<Accumulator>,
    digests: Digests,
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

    let mut summaries = summarise_columns(dataset, columns, accumulators, totals.rows)?;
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
