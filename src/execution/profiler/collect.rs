//! Folds a table's batches into a profile, on every core.

use std::sync::Mutex;

use hashbrown::HashMap;
use rayon::prelude::*;

use super::labels::Labels;
use super::numbers::{Scale, Summary, keys_of};
use super::tally::Tally;
use super::{labels, tally};
use crate::error::Result;
use crate::execution::engine::{Backend, Engine, Sorter};
use crate::model::value::hash::{Hasher, add_to_rows, column_weight, mix};
use crate::model::value::{Column, Family, LogicalType, Typing, Values, trim};
use crate::model::{ColumnProfile, Counts, Detail, Fingerprint, MOST_CATEGORIES, Profile, View};
use crate::model::{DateSpelling, Notes, ReadNote};
use crate::progress::lock;
use crate::source::{Batch, Dataset, Scan};

/// Columns are summarised side by side for as long as their sorting needs no more than this.
const SUMMARY_BYTES: u64 = 140 << 20;

/// Sees the hash of every row while a table is profiled, which can save a pass of its own.
pub(crate) trait RowWatcher: Sync {
    /// A pass begins. What earlier ones showed is void.
    fn restart(&self) -> Result<()>;
    fn watch(&self, table: &Dataset, batch: &mut Batch<'_>, row_hashes: &[u64]) -> Scan<()>;
}

pub(crate) fn collect(
    table: &mut Dataset,
    engine: Engine,
    backend: &dyn Backend,
    watcher: Option<&dyn RowWatcher>,
) -> Result<Profile> {
    table.settle(|table| {
        table.progress().begin("Reading", table.name());
        watcher.map_or(Ok(()), RowWatcher::restart)?;
        let slots = Slot::all(table, backend);
        let start = || Worker::new(&slots, tally::capacity(slots.len()));
        let workers = table.scan(start, |worker, batch| {
            worker.add(batch, &slots)?;
            watcher.map_or(Ok(()), |watcher| watcher.watch(table, batch, &worker.row_hashes))
        })?;
        table.progress().begin("Summarising", table.name());
        assemble(table, engine, slots, workers)
    })
}

/// One view of a column, and the engine's stores for it.
struct Slot<'a> {
    view: View,
    weight: u64,
    /// Whether the column has a second view.
    is_twin: bool,
    /// Doubles cannot tell all of its numbers apart, so hashes count the distinct ones.
    is_exact: bool,
    numbers: Box<dyn Sorter<u64> + 'a>,
    hashes: Box<dyn Sorter<u128> + 'a>,
}

impl<'a> Slot<'a> {
    fn all(table: &Dataset, backend: &'a dyn Backend) -> Vec<Self> {
        let mut slots = Vec::new();
        for (column, plan) in table.columns().iter().enumerate() {
            let is_twin = plan.untyped.is_some();
            for view in [View { column, untyped: false }, View { column, untyped: true }]
                .into_iter()
                .take(1 + usize::from(is_twin))
            {
                let variant = table.variant(view);
                let (is_exact, may_estimate) = (
                    variant.is_exact(),
                    matches!(variant.logical, LogicalType::Float { .. } | LogicalType::Timestamp { .. }),
                );
                slots.push(Self {
                    view,
                    weight: column_weight(&plan.name),
                    is_twin,
                    is_exact,
                    numbers: backend.numbers(may_estimate),
                    hashes: backend.hashes(),
                });
            }
        }
        slots
    }
}

/// One thread's share of one slot.
struct Share {
    sums: Sums,
    numbers: Tally<u64>,
    exact: Tally<u128>,
    labels: Labels,
}

#[derive(Default, Clone, Copy)]
struct Sums {
    nulls: u64,
    spelled_nulls: u64,
    infinite: u64,
    fingerprint: u64,
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.nulls += other.nulls;
        self.spelled_nulls += other.spelled_nulls;
        self.infinite += other.infinite;
        self.fingerprint = self.fingerprint.wrapping_add(other.fingerprint);
    }
}

struct Worker {
    shares: Vec<Share>,
    rows: u64,
    row_fingerprints: [u64; 2],
    row_hashes: Vec<u64>,
    /// What the untyped views add to each row's hash, less what their stated twins added.
    untyped_change: Vec<u64>,
    /// Holds a column's hashes, and then its keys.
    scratch: Vec<u64>,
}

impl Worker {
    fn new(slots: &[Slot<'_>], capacity: usize) -> Self {
        let share = |_| Share {
            sums: Sums::default(),
            numbers: Tally::new(capacity),
            exact: Tally::new(capacity),
            labels: Labels::new(capacity),
        };
        Self {
            shares: slots.iter().map(share).collect(),
            rows: 0,
            row_fingerprints: [0; 2],
            row_hashes: Vec::new(),
            untyped_change: Vec::new(),
            scratch: Vec::new(),
        }
    }

    fn add(&mut self, batch: &mut Batch<'_>, slots: &[Slot<'_>]) -> Scan<()> {
        let rows = batch.rows();
        self.row_hashes.clear();
        self.untyped_change.clear();
        for (slot, share) in slots.iter().zip(&mut self.shares) {
            let column = batch.read(slot.view)?;
            match &column.values {
                Values::Text(texts) => share.labels.add(&column, texts, &mut self.scratch, &*slot.hashes)?,
                _ => Hasher::FIRST.column(&column, &mut self.scratch),
            }
            let fingerprint = self.scratch.iter().fold(0u64, |sum, hash| sum.wrapping_add(*hash));
            if !slot.view.untyped {
                self.row_hashes.resize(rows, 0);
                add_to_rows(&mut self.row_hashes, &self.scratch, slot.weight);
            }
            if slot.is_twin {
                self.untyped_change.resize(rows, 0);
                add_to_rows(
                    &mut self.untyped_change,
                    &self.scratch,
                    if slot.view.untyped { slot.weight } else { slot.weight.wrapping_neg() },
                );
            }
            if slot.is_exact {
                share.exact.add(&wide_hashes(&column, &self.scratch), &*slot.hashes)?;
            }
            let infinite = keys_of(&column, &mut self.scratch);
            share.numbers.add(&self.scratch, &*slot.numbers)?;
            share.sums.add(Sums {
                nulls: column.nulls() as u64,
                spelled_nulls: column.spelled_nulls as u64,
                infinite,
                fingerprint,
            });
        }
        self.rows += rows as u64;
        let [stated, untyped] = &mut self.row_fingerprints;
        *stated = self.row_hashes.iter().fold(*stated, |sum, hash| sum.wrapping_add(mix(*hash)));
        *untyped = self
            .row_hashes
            .iter()
            .zip(&self.untyped_change)
            .fold(*untyped, |sum, (hash, change)| sum.wrapping_add(mix(hash.wrapping_add(*change))));
        Ok(())
    }
}

fn wide_hashes(column: &Column, first_halves: &[u64]) -> Vec<u128> {
    let (mut second_halves, mut hashes) = (Vec::new(), Vec::with_capacity(column.rows));
    Hasher::SECOND.column(column, &mut second_halves);
    column.for_each_valid(|row| hashes.push(u128::from(first_halves[row]) << 64 | u128::from(second_halves[row])));
    hashes
}

type Commonest = HashMap<u128, (u64, Option<String>)>;

struct Summarised {
    view: View,
    profile: ColumnProfile,
    commonest: Option<Commonest>,
}

fn assemble(table: &Dataset, engine: Engine, slots: Vec<Slot<'_>>, workers: Vec<Worker>) -> Scan<Profile> {
    let rows = workers.iter().map(|worker| worker.rows).sum();
    let row_fingerprint = |which: usize| {
        Fingerprint(workers.iter().fold(0, |sum: u64, worker| sum.wrapping_add(worker.row_fingerprints[which])))
    };
    let (row_fingerprint, untyped_row_fingerprint) =
        (Some(row_fingerprint(0)), slots.iter().any(|slot| slot.is_twin).then(|| row_fingerprint(1)));
    let mut work: Vec<_> =
        slots.into_iter().map(|slot| (slot.numbers.weight() + slot.hashes.weight(), slot, Vec::new())).collect();
    for worker in workers {
        work.iter_mut().zip(worker.shares).for_each(|((.., shares), share)| shares.push(share));
    }

    // Lightest first: each column that is done frees memory for the heavier ones.
    work.sort_by_key(|(weight, ..)| *weight);
    let (total, mut done) = (work.len(), Vec::new());
    while !work.is_empty() {
        let mut weight = 0;
        let fitting = work.iter().take_while(|next| {
            weight += next.0;
            weight <= SUMMARY_BYTES
        });
        let wave: Vec<_> = work.drain(..fitting.count().max(1)).collect();
        done.extend(
            wave.into_par_iter()
                .with_max_len(1)
                .map(|(_, slot, shares)| summarise(table, slot, shares, rows))
                .collect::<Result<Vec<_>>>()?,
        );
        table.progress().advance(done.len() as f64 / total as f64)?;
    }
    done.sort_by_key(|column| (column.view.column, column.view.untyped));
    find_missing_labels(table, &mut done)?;

    let mut columns: Vec<ColumnProfile> = Vec::new();
    for Summarised { view, mut profile, commonest } in done {
        if let Some(commonest) = commonest {
            let labelled = commonest.into_values().filter_map(|(count, label)| Some((label?, count)));
            profile.categories = Some(Counts::new(labelled.collect(), MOST_CATEGORIES, profile.values()));
        }
        profile.mode = profile.categories.as_ref().and_then(|counts| Some(counts.top.first()?.0.clone()));
        match columns.last_mut().filter(|_| view.untyped) {
            Some(stated) => stated.untyped = Some(Box::new(profile)),
            None => columns.push(profile),
        }
    }
    let mut notes = Notes::default();
    for note in table.notes() {
        notes.add(&note);
    }
    let worded: Vec<_> = columns
        .iter()
        .filter(|column| column.typing == Typing::Inferred && column.spelled_nulls > 0)
        .map(|column| column.name.clone())
        .collect();
    if !worded.is_empty() {
        notes.add(&ReadNote::NullWords(worded));
    }
    if engine == Engine::DuckDbSketch {
        notes.add(&ReadNote::Estimated);
    }
    let detail = Detail {
        format: table.format(),
        schema_only: false,
        row_fingerprint,
        untyped_row_fingerprint,
        layout: table.layout(),
        notes,
    };
    Ok(Profile { source: table.name().into(), engine: engine.to_string(), rows, columns, detail, is_stored: false })
}

fn summarise(table: &Dataset, slot: Slot<'_>, shares: Vec<Share>, rows: u64) -> Result<Summarised> {
    let (plan, variant) = (&table.columns()[slot.view.column], table.variant(slot.view));
    let (mut sums, mut numbers, mut exact, mut labels) = (Sums::default(), Vec::new(), Vec::new(), Vec::new());
    for share in shares {
        sums.add(share.sums);
        numbers.extend(share.numbers.into_counts());
        exact.extend(share.exact.into_counts());
        labels.push(share.labels);
    }
    let mut profile = ColumnProfile {
        required: plan.required,
        nulls: Some(sums.nulls),
        spelled_nulls: sums.spelled_nulls,
        fingerprint: Some(Fingerprint(sums.fingerprint)),
        date_spelling: variant.spelling.map(DateSpelling::from),
        date_order_assumed: variant.order_assumed,
        strays: plan.strays.clone(),
        ..ColumnProfile::bare(plan.name.clone(), variant.logical.clone(), variant.typing, rows)
    };
    if variant.logical.family() == Family::Text {
        let summary = labels::summarise(labels, slot.hashes, profile.values())?;
        (profile.distinct, profile.text) = (Some(summary.distinct), summary.traits);
        return Ok(Summarised { view: slot.view, profile, commonest: summary.commonest });
    }

    let scale = match variant.nanos_per_tick() {
        Some(nanos) => Scale::Ticks { nanos },
        None if variant.holds_floats() => Scale::Floats,
        None => Scale::Integers,
    };
    let mut summary = Summary::new(scale, profile.values(), sums.infinite);
    let estimated = slot.numbers.estimate(&mut numbers);
    tally::drain(numbers, slot.numbers, &mut |runs| summary.add(runs))?;
    let mut distinct = estimated.unwrap_or(summary.distinct);
    if slot.is_exact {
        distinct = 0;
        tally::drain(exact, slot.hashes, &mut |runs| distinct += runs.len() as u64)?;
    }
    profile.distinct = Some(distinct);
    let numbers = summary.finish();
    if variant.logical.family() == Family::Bool {
        let grid = numbers.and_then(|numbers| numbers.grid).filter(|_| labels::is_category(distinct, profile.values()));
        // Spelled as DataSemver 0.8.2 spells them.
        let label = |(value, count): (&f64, &u64)| (if *value == 0.0 { "False" } else { "True" }.to_owned(), *count);
        profile.categories =
            grid.map(|grid| Counts::new(grid.values.iter().zip(&grid.ties).map(label).collect(), 2, grid.count()));
    } else {
        profile.range =
            numbers.as_ref().and_then(|numbers| Some((*numbers.quantiles.first()?, *numbers.quantiles.last()?)));
        profile.numbers = numbers;
    }
    Ok(Summarised { view: slot.view, profile, commonest: None })
}

/// Reads again those columns with a common value whose text no thread kept.
fn find_missing_labels(table: &Dataset, columns: &mut [Summarised]) -> Scan<()> {
    let incomplete = columns.iter_mut().filter_map(|column| Some((column.view, column.commonest.as_mut()?)));
    let wanted: Vec<_> = incomplete
        .filter(|(_, commonest)| commonest.values().any(|(_, label)| label.is_none()))
        .map(|(view, commonest)| (view, Mutex::new(commonest)))
        .collect();
    if wanted.is_empty() {
        return Ok(());
    }
    table.progress().begin("Labelling", table.name());
    let fill = |(): &mut (), batch: &mut Batch<'_>| {
        for (view, commonest) in &wanted {
            let mut missing: hashbrown::HashSet<u128> =
                lock(commonest).iter().filter(|(_, (_, label))| label.is_none()).map(|(hash, _)| *hash).collect();
            let Some(Values::Text(texts)) =
                (!missing.is_empty()).then(|| batch.read(*view)).transpose()?.map(|column| column.values)
            else {
                continue;
            };
            for text in texts.iter().map(trim) {
                let hash = Hasher::FIRST.wide_text(text);
                if missing.remove(&hash) {
                    lock(commonest).entry(hash).and_modify(|entry| entry.1 = Some(labels::label(text, hash)));
                }
            }
        }
        Ok(())
    };
    table.scan(|| (), fill).map(drop)
}
