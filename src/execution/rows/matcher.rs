//! Runs the steps of a row comparison in order.

use std::sync::Mutex;

use super::compared::Compared;
use super::fetch::fetch;
use super::hashing::{RowHasher, RowNumbers};
use super::layout::RecordLayout;
use super::merge::merge;
use super::window::RecentRows;
use super::{RowDiff, RowOptions, Summary};
use crate::error::Result;
use crate::execution::engine::{Backend, Join, Unmatched};
use crate::model::{Note, Pairing, Side};
use crate::progress::lock;
use crate::source::Dataset;

pub(in crate::execution) struct Matcher<'a> {
    options: &'a RowOptions,
    backend: &'a dyn Backend,
    join: Box<dyn Join + 'a>,
    numbers: [Mutex<RowNumbers>; 2],
}

impl<'a> Matcher<'a> {
    pub fn new(options: &'a RowOptions, backend: &'a dyn Backend) -> Result<Self> {
        Ok(Self { options, backend, join: backend.join()?, numbers: Default::default() })
    }

    fn hasher(&self, side: Side) -> RowHasher<'_> {
        RowHasher { join: &*self.join, side, numbers: &self.numbers[side as usize], key: &self.options.key }
    }

    /// Hashes rows while they are profiled, which saves a pass if both sides turn out to have the same columns.
    pub fn early_hasher(&self, side: Side) -> Option<RowHasher<'_>> {
        if self.hashes_early() { Some(self.hasher(side)) } else { None }
    }

    fn hashes_early(&self) -> bool {
        !self.options.key.is_empty() && self.options.exclude.is_empty() && self.options.bounded.is_none()
    }

    /// Both datasets have been profiled, each with its [`Self::early_hasher`].
    pub fn compare(&mut self, datasets: [&Dataset; 2], pairing: &Pairing<'_>) -> Result<RowDiff> {
        let layout = RecordLayout::new(self.options, pairing, datasets)?;
        let window = match &layout.cursor {
            Some(cursor) => Some(RecentRows::find(cursor, datasets)?),
            None => None,
        };
        let early_hashes_hold = self.hashes_early() && layout.is_plain() && pairing.has_same_names();
        if !early_hashes_hold {
            for side in Side::BOTH {
                self.hasher(side).read(datasets[side as usize], &layout, window.as_ref())?;
            }
        }

        let progress = datasets[0].progress();
        progress.begin("Matching", "rows");
        let numbers = self.numbers.each_ref().map(|numbers| std::mem::take(&mut *lock(numbers)));
        let unmatched = Unmatched::new(numbers.each_ref().map(|numbers| numbers.count.into()));
        std::mem::replace(&mut self.join, self.backend.join()?).finish(&unmatched)?;

        let spill = self.options.spill;
        let fetch_side =
            |side: Side| fetch(datasets[side as usize], side, &layout, &numbers[side as usize], &unmatched, spill);
        let runs = [fetch_side(Side::Old)?, fetch_side(Side::New)?];
        let differing = unmatched.count(Side::Old) + unmatched.count(Side::New);
        let merged = merge(&layout, &runs, differing, spill, progress)?;

        let repeats = if layout.is_keyed { Side::BOTH.map(|side| unmatched.repeats(side)) } else { [0, 0] };
        let summary = Summary::new(&layout, &merged, numbers.map(|numbers| numbers.compared), repeats, self.options)?;
        let window_note = self.window_note(window.as_ref());
        Ok(RowDiff::new(Compared { layout, merged, summary, window_note }))
    }

    fn window_note(&self, window: Option<&RecentRows<'_>>) -> Option<Note> {
        let distance = self.options.bounded.as_ref()?.to_string();
        let Some(window) = window else { return Some(Note::WindowWithoutCursor) };
        Some(Note::Window { cursor: window.cursor.name.clone(), distance, greatest: window.greatest() })
    }
}
