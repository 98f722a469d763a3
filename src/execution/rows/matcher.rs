//! Runs the steps of a row comparison in order: first the cheap match by hashes, then the comparison of values.

use std::sync::Mutex;

use super::access::{Matched, RowAccess, Segments};
use super::compared::{Compared, DifferingRows};
use super::draw::Survey;
use super::fetch::Fetch;
use super::forecast::{Forecast, came_true};
use super::hashing::{RowHasher, RowNumbers};
use super::layout::RecordLayout;
use super::merge::merge;
use super::sample::{AlignedSample, SampleLimits, SampleRate};
use super::segment::{Condition, SegmentSample, count_in_store, find_segments};
use super::window::{RecentRows, window_note};
use super::{RowDiff, RowFilter, RowKind, RowOptions, Summary, draw};
use crate::error::Result;
use crate::execution::engine::{Backend, Join, Unmatched};
use crate::model::{Note, Pairing, Scope, Side};
use crate::progress::lock;
use crate::source::Dataset;

pub(in crate::execution) struct Matcher<'a> {
    backend: &'a dyn Backend,
    join: Box<dyn Join + 'a>,
    numbers: [Mutex<RowNumbers>; 2],
    /// Set for as long as the join may hold hashes that were taken while profiling.
    forecast: Option<Forecast>,
}

impl<'a> Matcher<'a> {
    pub fn new(backend: &'a dyn Backend) -> Result<Self> {
        Ok(Self { backend, join: backend.join()?, numbers: Default::default(), forecast: None })
    }

    /// Has the rows hashed while they are profiled, which saves a pass if the guessed types are near enough.
    pub fn foresee(&mut self, datasets: [&Dataset; 2], options: &RowOptions, scope: &Scope) {
        self.forecast = Forecast::new(datasets, options, scope);
    }

    fn hasher(&self, side: Side) -> RowHasher<'_> {
        RowHasher { join: &*self.join, side, numbers: &self.numbers[side as usize], forecast: self.forecast.as_ref() }
    }

    pub fn early_hasher(&self, side: Side) -> Option<RowHasher<'_>> {
        self.forecast.as_ref().map(|_| self.hasher(side))
    }
}

impl RowAccess for Matcher<'_> {
    fn sample_limits(&self) -> SampleLimits {
        SampleLimits::LOCAL
    }

    fn survey(
        &self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
        most_rows: u64,
    ) -> Result<Survey> {
        draw::survey(datasets, pairing, options, pairing.row_counts().map(|rows| SampleRate::to_get(most_rows, rows)))
    }

    fn hashed_key(&self) -> Option<Vec<String>> {
        Some(self.forecast.as_ref()?.key().to_vec())
    }

    fn match_rows(
        &mut self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
    ) -> Result<Box<dyn Matched>> {
        let layout = RecordLayout::new(options, pairing, datasets)?;
        let window = match &layout.cursor {
            Some(cursor) => Some(RecentRows::find(cursor, datasets)?),
            None => None,
        };
        let is_hashed = match self.numbers.each_ref().map(|numbers| lock(numbers).early_weights.take()) {
            [Some(old), Some(new)] => came_true([&old, &new], &layout),
            _ => false,
        };
        if !is_hashed {
            for side in Side::BOTH {
                self.hasher(side).read(datasets[side as usize], &layout, window.as_ref())?;
            }
        }
        self.forecast = None;

        datasets[0].progress().begin("Matching", "rows");
        let numbers = self.numbers.each_ref().map(|numbers| std::mem::take(&mut *lock(numbers)));
        let unmatched = Unmatched::new(numbers.each_ref().map(|numbers| numbers.count.into()));
        std::mem::replace(&mut self.join, self.backend.join()?).finish(&unmatched)?;
        let window_note = window_note(options, window.as_ref());
        Ok(Box::new(Hashed { layout, numbers, unmatched, window, window_note }))
    }
}

struct Hashed {
    layout: RecordLayout,
    numbers: [RowNumbers; 2],
    unmatched: Unmatched,
    window: Option<RecentRows>,
    window_note: Option<Note>,
}

impl Matched for Hashed {
    fn identical_share(&self) -> f64 {
        1.0 - self.unmatched.count(Side::Old) as f64 / self.numbers[0].compared.max(1) as f64
    }

    fn repeats(&self) -> [u64; 2] {
        Side::BOTH.map(|side| self.unmatched.repeats(side))
    }

    fn compare(self: Box<Self>, datasets: [&Dataset; 2], options: &RowOptions, most_rows: u64) -> Result<RowDiff> {
        // Either side has the identical rows, so they are sampled from one that must be read anyway.
        let sampled = Side::BOTH.into_iter().find(|side| self.unmatched.count(*side) > 0);
        let (compared, _) = self.compare_values(datasets, options, sampled, most_rows, Segments::Sought)?;
        Ok(RowDiff::new(compared))
    }

    fn compare_and_sample(
        self: Box<Self>,
        datasets: [&Dataset; 2],
        options: &RowOptions,
        most_rows: u64,
        segments: Segments,
    ) -> Result<(RowDiff, AlignedSample)> {
        let old_rate = self.sample_rate(most_rows);
        let (compared, unchanged) = self.compare_values(datasets, options, Some(Side::Old), most_rows, segments)?;
        let store = compared.rows.store(None, datasets[0].progress())?;
        let sample = draw::from_comparison(&compared.layout, &store, unchanged, old_rate, most_rows)?;
        Ok((RowDiff::new(compared), sample))
    }
}

impl Hashed {
    fn sample_rate(&self, most_rows: u64) -> SampleRate {
        SampleRate::to_get(most_rows, self.numbers[0].compared)
    }

    /// It also returns a sample of the identical rows, as the `sampled` side has them.
    fn compare_values(
        self,
        [old, new]: [&Dataset; 2],
        options: &RowOptions,
        sampled: Option<Side>,
        most_rows: u64,
        segments: Segments,
    ) -> Result<(Compared, Vec<Vec<u8>>)> {
        let repeats = if self.layout.is_keyed { self.repeats() } else { [0, 0] };
        let rate = self.sample_rate(most_rows);
        let rate_on = |side: Side| if sampled == Some(side) { Some(rate) } else { None };
        let Self { layout, numbers, unmatched, window, window_note } = self;
        let fetch = Fetch { layout: &layout, unmatched: &unmatched, window: window.as_ref(), spill: options.spill };
        let from_old = fetch.side(old, Side::Old, &numbers[0], rate_on(Side::Old))?;
        let from_new = fetch.side(new, Side::New, &numbers[1], rate_on(Side::New))?;
        let identical = if sampled == Some(Side::New) { from_new.unchanged } else { from_old.unchanged };

        let differing = unmatched.count(Side::Old) + unmatched.count(Side::New);
        let mut sample = if segments == Segments::Sought { Some(SegmentSample::new(rate, most_rows)) } else { None };
        let runs = [from_old.runs, from_new.runs];
        let (merged, store) = merge(&layout, &runs, differing, options.spill, sample.as_mut(), old.progress())?;
        drop(runs);

        let rows = numbers.map(|numbers| numbers.compared);
        let kept = rows[0].saturating_sub(merged.totals.of(RowFilter::Kind(RowKind::Removed)));
        let segments = match sample {
            Some(sample) => {
                let count =
                    |kind, conditions: &[Condition<'_>]| count_in_store(&store, kind, conditions, old.progress());
                find_segments(&layout, &merged.totals, &sample, &identical, kept, &count)?
            }
            None => Vec::new(),
        };
        let summary = Summary::new(&layout, &merged, &store, rows, repeats, segments, options)?;
        Ok((Compared { layout, merged, rows: DifferingRows::Here(store.into()), summary, window_note }, identical))
    }
}
