//! Runs the steps of a row comparison in order: first the cheap match by hashes, then the comparison of values.

use std::sync::Mutex;

use super::compared::Compared;
use super::fetch::Fetch;
use super::hashing::{RowHasher, RowNumbers, early_key};
use super::layout::RecordLayout;
use super::merge::merge;
use super::sample::{AlignedSample, SampleRate};
use super::segment::{SegmentSample, find_segments};
use super::window::RecentRows;
use super::{RowDiff, RowFilter, RowKind, RowOptions, Summary, draw};
use crate::error::Result;
use crate::execution::engine::{Backend, Join, Unmatched};
use crate::model::{Note, Pairing, Side};
use crate::progress::lock;
use crate::source::Dataset;

pub(in crate::execution) struct Matcher<'a> {
    backend: &'a dyn Backend,
    join: Box<dyn Join + 'a>,
    numbers: [Mutex<RowNumbers>; 2],
    /// Set for as long as the join holds the hashes that were taken while profiling. Empty if their key is a guess.
    early_key: Option<&'a [String]>,
    /// By side. One that was profiled for an earlier comparison has no hashes here.
    is_hashed_early: [bool; 2],
}

impl<'a> Matcher<'a> {
    /// With an `early_key`, rows are hashed while they are profiled, which saves a pass if both
    /// sides turn out to have the same columns.
    pub fn new(backend: &'a dyn Backend, early_key: Option<&'a [String]>) -> Result<Self> {
        Ok(Self { backend, join: backend.join()?, numbers: Default::default(), early_key, is_hashed_early: [false; 2] })
    }

    fn hasher(&self, side: Side) -> RowHasher<'_> {
        let key = self.early_key.unwrap_or_default();
        RowHasher { join: &*self.join, side, numbers: &self.numbers[side as usize], key }
    }

    pub fn early_hasher(&mut self, side: Side) -> Option<RowHasher<'_>> {
        self.is_hashed_early[side as usize] = true;
        self.early_key.map(|_| self.hasher(side))
    }

    /// The key on which the rows of both sides are hashed while they are profiled.
    pub fn hashed_key(&self, datasets: [&Dataset; 2]) -> Option<Vec<String>> {
        let named = self.early_key?;
        let [old, new] = datasets.map(|dataset| {
            let places = early_key(dataset, named)?;
            Some(places.into_iter().map(|place| dataset.columns()[place].name.clone()).collect::<Vec<_>>())
        });
        if old == new { new } else { None }
    }

    /// Cancels the rows that both sides have. Both datasets have been profiled.
    pub fn match_rows(
        &mut self,
        datasets: [&Dataset; 2],
        pairing: &Pairing<'_>,
        options: &RowOptions,
    ) -> Result<Matched> {
        let layout = RecordLayout::new(options, pairing, datasets)?;
        let window = match &layout.cursor {
            Some(cursor) => Some(RecentRows::find(cursor, datasets)?),
            None => None,
        };
        let is_hashed = self.is_hashed_early == [true; 2]
            && self.hashed_key(datasets).as_ref() == Some(&options.key)
            && layout.is_plain()
            && pairing.has_same_names();
        if !is_hashed {
            for side in Side::BOTH {
                self.hasher(side).read(datasets[side as usize], &layout, window.as_ref())?;
            }
        }
        self.early_key = None;

        datasets[0].progress().begin("Matching", "rows");
        let numbers = self.numbers.each_ref().map(|numbers| std::mem::take(&mut *lock(numbers)));
        let unmatched = Unmatched::new(numbers.each_ref().map(|numbers| numbers.count.into()));
        std::mem::replace(&mut self.join, self.backend.join()?).finish(&unmatched)?;
        let window_note = window_note(options, window.as_ref());
        Ok(Matched { layout, numbers, unmatched, window, window_note })
    }
}

fn window_note(options: &RowOptions, window: Option<&RecentRows>) -> Option<Note> {
    let distance = options.bounded.as_ref()?.to_string();
    let Some(window) = window else { return Some(Note::WindowWithoutCursor) };
    Some(Note::Window { cursor: window.cursor.name.clone(), distance, greatest: window.greatest() })
}

/// Which rows have an identical partner. No value has been looked at yet.
pub(in crate::execution) struct Matched {
    layout: RecordLayout,
    numbers: [RowNumbers; 2],
    unmatched: Unmatched,
    window: Option<RecentRows>,
    window_note: Option<Note>,
}

/// Whether to look for where the differing rows concentrate, which only a report of the rows tells.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::execution) enum Segments {
    Sought,
    Skipped,
}

impl Matched {
    /// Of the old rows.
    pub fn identical_share(&self) -> f64 {
        1.0 - self.unmatched.count(Side::Old) as f64 / self.numbers[0].compared.max(1) as f64
    }

    /// The rows that repeat a key, or without one a whole row.
    pub fn repeats(&self) -> [u64; 2] {
        Side::BOTH.map(|side| self.unmatched.repeats(side))
    }

    /// `most_rows` is how many a sample may hold.
    pub fn compare(self, datasets: [&Dataset; 2], options: &RowOptions, most_rows: u64) -> Result<RowDiff> {
        // Either side has the identical rows, so they are sampled from one that must be read anyway.
        let sampled = Side::BOTH.into_iter().find(|side| self.unmatched.count(*side) > 0);
        let (compared, _) = self.compare_values(datasets, options, sampled, most_rows, Segments::Sought)?;
        Ok(RowDiff::new(compared))
    }

    /// The same, with a sample of about `most_rows` old rows and as many added ones.
    pub fn compare_and_sample(
        self,
        datasets: [&Dataset; 2],
        options: &RowOptions,
        most_rows: u64,
        segments: Segments,
    ) -> Result<(RowDiff, AlignedSample)> {
        let old_rate = self.sample_rate(most_rows);
        let (compared, unchanged) = self.compare_values(datasets, options, Some(Side::Old), most_rows, segments)?;
        let sample = draw::from_comparison(&compared, unchanged, old_rate, most_rows)?;
        Ok((RowDiff::new(compared), sample))
    }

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
        let merged = merge(&layout, &runs, differing, options.spill, sample.as_mut(), old.progress())?;
        drop(runs);

        let rows = numbers.map(|numbers| numbers.compared);
        let kept = rows[0].saturating_sub(merged.store.count(RowFilter::Kind(RowKind::Removed)));
        let segments = match sample {
            Some(sample) => find_segments(&layout, &merged.store, &sample, &identical, kept, old.progress())?,
            None => Vec::new(),
        };
        let summary = Summary::new(&layout, &merged, rows, repeats, segments, options)?;
        Ok((Compared { layout, merged, summary, window_note }, identical))
    }
}
