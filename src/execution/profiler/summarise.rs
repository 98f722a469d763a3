//! Merges what the threads gathered of each column, and turns it into the column's profile.
//!
//! Sorting a column takes memory, so only as many are summarised at once as fit the engine's allowance.

use rayon::prelude::*;

use super::accumulator::{Accumulator, ColumnAccumulator, ColumnTotals};
use super::column::ColumnState;
use super::known::{Content, KnownSummaries};
use super::lists::ListAccumulator;
use super::numbers::{NumberSummary, Scale};
use super::tally;
use super::text::{Categories, TextAccumulator, is_category, summarise_text};
use crate::error::Result;
use crate::model::value::Family;
use crate::model::{
    ColumnProfile, Counts, DateSpelling, Fingerprint, Grid, ListProfile, MOST_CATEGORIES, Numbers, View,
};
use crate::source::{Dataset, Scan};

/// The profile of one view of a column, which may still lack the labels of some categories.
pub(super) struct ColumnSummary {
    pub view: View,
    profile: ColumnProfile,
    /// Only for text whose values repeat.
    pub categories: Option<Categories>,
}

impl ColumnSummary {
    pub fn into_profile(self) -> ColumnProfile {
        let mut profile = self.profile;
        if let Some(categories) = self.categories {
            let labelled = categories.into_values().filter_map(|category| Some((category.label?, category.count)));
            profile.categories = Some(Counts::new(labelled.collect(), MOST_CATEGORIES, profile.values()));
        }
        let commonest = profile.categories.as_ref().and_then(|counts| counts.top.first());
        profile.mode = commonest.map(|(label, _)| label.clone());
        profile
    }
}

/// A column that waits to be summarised.
struct Job<'a> {
    state: ColumnState<'a>,
    /// What each thread gathered of it.
    parts: Vec<ColumnAccumulator>,
    bytes: u64,
}

/// Returns the summaries in the order of `states`.
pub(super) fn summarise_columns(
    dataset: &Dataset,
    states: Vec<ColumnState<'_>>,
    accumulators: Vec<Accumulator>,
    rows: u64,
    allowance: u64,
    known: &KnownSummaries,
) -> Scan<Vec<ColumnSummary>> {
    let mut jobs = Vec::new();
    for state in states {
        jobs.push(Job { bytes: state.summary_bytes(), state, parts: Vec::new() });
    }
    for accumulator in accumulators {
        for (job, part) in jobs.iter_mut().zip(accumulator.columns) {
            job.parts.push(part);
        }
    }
    // Lightest first: each column that is done frees memory for the heavier ones.
    jobs.sort_by_key(|job| job.bytes);

    let total = jobs.len();
    let mut summaries = Vec::new();
    while !jobs.is_empty() {
        let wave: Vec<_> = jobs.drain(..wave_length(&jobs, allowance)).collect();
        let results = wave.into_par_iter().with_max_len(1).map(|job| summarise(dataset, job, rows, known));
        summaries.extend(results.collect::<Result<Vec<_>>>()?);
        dataset.progress().advance(summaries.len() as f64 / total as f64)?;
    }
    summaries.sort_by_key(|summary| (summary.view.column, summary.view.untyped));
    Ok(summaries)
}

/// How many of the first jobs may run together. A job that is too heavy runs alone.
fn wave_length(jobs: &[Job<'_>], allowance: u64) -> usize {
    let mut bytes = 0;
    for (index, job) in jobs.iter().enumerate() {
        bytes += job.bytes;
        if bytes > allowance {
            return index.max(1);
        }
    }
    jobs.len()
}

/// The parts of a column, put together. A value is listed once for each thread that counted it.
#[derive(Default)]
struct Merged {
    totals: ColumnTotals,
    numbers: Vec<(u64, u64)>,
    exact: Vec<(u128, u64)>,
    text: Vec<TextAccumulator>,
    lists: ListAccumulator,
}

impl Merged {
    fn new(parts: Vec<ColumnAccumulator>) -> Self {
        let mut merged = Self::default();
        for part in parts {
            merged.totals.merge(&part.totals);
            merged.numbers.extend(part.numbers.into_counts());
            merged.exact.extend(part.exact.into_counts());
            merged.text.push(part.text);
            merged.lists.merge(part.lists);
        }
        merged
    }
}

fn summarise(dataset: &Dataset, job: Job<'_>, rows: u64, known: &KnownSummaries) -> Result<ColumnSummary> {
    let view = job.state.view;
    let plan = &dataset.columns()[view.column];
    let variant = dataset.variant(view);
    let merged = Merged::new(job.parts);
    let mut profile = ColumnProfile {
        required: plan.required,
        nulls: Some(merged.totals.nulls),
        spelled_nulls: merged.totals.spelled_nulls,
        fingerprint: Some(Fingerprint(merged.totals.fingerprint)),
        date_spelling: variant.spelling.map(DateSpelling::from),
        date_order_assumed: variant.order_assumed,
        clock_separator: variant.clock_separator(),
        notation: variant.written.clone(),
        list: ListProfile { declared: plan.items.clone(), ..ListProfile::default() },
        strays: plan.strays.clone(),
        ..ColumnProfile::bare(plan.name.clone(), variant.logical.clone(), variant.typing, rows)
    };

    let family = variant.logical.family();
    if family == Family::Text {
        let text = summarise_text(merged.text, job.state.hashes, profile.values())?;
        profile.distinct = Some(text.distinct);
        profile.empty_texts = text.empty;
        profile.text = text.stats;
        if merged.lists.observed.is_vector() {
            let mut summary = merged.lists.summary();
            tally::drain(merged.numbers, job.state.numbers, &mut |runs| summary.add(runs))?;
            profile.list.elements = merged.lists.element_profile(&profile, summary).map(Box::new);
        }
        if job.state.holds_lists {
            profile.list.observed = Some(merged.lists.observed);
        }
        return Ok(ColumnSummary { view, profile, categories: text.categories });
    }

    let scale = match variant.nanos_per_tick() {
        Some(nanos) => Scale::Ticks { nanos },
        None if variant.holds_floats() => Scale::Floats,
        None => Scale::Integers,
    };
    let content = Content {
        scale,
        is_exact: job.state.is_exact,
        values: profile.values(),
        fingerprint: merged.totals.fingerprint,
    };
    let (distinct, numbers) = known.get_or_make(content, || {
        let mut summary = NumberSummary::new(scale, profile.values(), merged.totals.infinite);
        let distinct = drain_numbers(job.state, merged, &mut summary)?;
        Ok((distinct, summary.finish()))
    })?;
    profile.distinct = Some(distinct);
    set_numbers(&mut profile, numbers);
    Ok(ColumnSummary { view, profile, categories: None })
}

/// For a column of numbers, times or booleans, whose distinct values have been counted.
pub(super) fn set_numbers(profile: &mut ColumnProfile, numbers: Option<Numbers>) {
    let Some(numbers) = numbers else { return };
    if profile.family() != Family::Bool {
        profile.range = numbers.quantiles.first().copied().zip(numbers.quantiles.last().copied());
        profile.numbers = Some(numbers);
    } else if is_category(profile.distinct.unwrap_or(0), profile.values()) {
        profile.categories = numbers.grid.as_ref().map(boolean_categories);
    }
}

/// Feeds a column's numbers to `summary` in rising order. Returns how many are distinct.
fn drain_numbers(state: ColumnState<'_>, mut merged: Merged, summary: &mut NumberSummary) -> Result<u64> {
    let estimate = state.numbers.estimate(&mut merged.numbers);
    tally::drain(merged.numbers, state.numbers, &mut |runs| summary.add(runs))?;
    if !state.is_exact {
        return Ok(estimate.unwrap_or(summary.distinct()));
    }
    let mut distinct = 0;
    tally::drain(merged.exact, state.hashes, &mut |runs| distinct += runs.len() as u64)?;
    Ok(distinct)
}

/// Booleans are counted as the numbers 0 and 1, and labelled as DataSemver 0.8.2 spells them.
fn boolean_categories(grid: &Grid) -> Counts {
    let counts = grid.values.iter().zip(&grid.ties).map(|(value, count)| {
        let label = if *value == 0.0 { "False" } else { "True" };
        (label.to_owned(), *count)
    });
    Counts::new(counts.collect(), 2, grid.count())
}
