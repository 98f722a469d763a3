//! Which rows changed.
//!
//! Rows are first matched by hashes alone, in the engine. Only those without an identical partner
//! are read again, sorted by key, and compared value by value.

mod export;
mod findings;
mod lens;
mod merge;
mod options;
mod parquet;
mod plan;
mod prints;
mod record;
mod result;
mod runs;
mod store;
mod summary;
mod tolerance;
mod window;

use std::sync::Mutex;

pub(crate) use export::ExportFormat;
pub use options::{RowOptions, Window};
use plan::RecordLayout;
use prints::{Printer, Slots};
pub use result::{DifferingRow, RowDiff, RowFilter, RowKind};
pub(crate) use summary::{Key, Mismatches, Summary, Value};
pub use tolerance::Tolerance;
use window::Recent;

use super::engine::{Backend, Join, Unmatched};
use super::profiler::RowWatcher;
use crate::error::Result;
use crate::model::{Pairing, Side};
use crate::progress::lock;
use crate::source::Dataset;
use crate::text::quoted;

pub(crate) struct Matcher<'a> {
    options: &'a RowOptions,
    join: Box<dyn Join + 'a>,
    slots: [Mutex<Slots>; 2],
}

impl<'a> Matcher<'a> {
    pub fn new(options: &'a RowOptions, backend: &'a dyn Backend) -> Result<Self> {
        Ok(Self { options, join: backend.join()?, slots: Default::default() })
    }

    fn printer(&self, side: Side) -> Printer<'_> {
        Printer { join: &*self.join, side, slots: &self.slots[side as usize], key: &self.options.key }
    }

    /// Hashes rows while they are profiled, in the hope that both sides have the same columns.
    pub fn watcher(&self, side: Side) -> Option<Box<dyn RowWatcher + '_>> {
        let RowOptions { key, exclude, bounded, .. } = self.options;
        (!key.is_empty() && exclude.is_empty() && bounded.is_none()).then(|| Box::new(self.printer(side)) as _)
    }

    /// Both tables have been profiled, each with its [`Self::watcher`].
    pub fn compare(self, tables: [&Dataset; 2], pairing: &Pairing<'_>) -> Result<RowDiff> {
        let plan = RecordLayout::new(self.options, pairing, tables)?;
        let window = plan.cursor.as_ref().map(|cursor| Recent::find(cursor, tables)).transpose()?;
        if self.watcher(Side::Old).is_none() || !plan.is_plain() || !pairing.has_same_names() {
            for side in Side::BOTH {
                self.printer(side).read(tables[side as usize], &plan, window.as_ref())?;
            }
        }
        let slots = self.slots.each_ref().map(|slots| std::mem::take(&mut *lock(slots)));
        let progress = tables[0].progress();
        progress.begin("Matching", "rows");
        let unmatched = Unmatched::new(slots.each_ref().map(|slots| slots.count.into()));
        self.join.finish(&unmatched)?;

        let fetch = |side: Side| runs::fetch(tables[side as usize], side, &plan, &slots[side as usize], &unmatched);
        let runs = [fetch(Side::Old)?, fetch(Side::New)?];
        let merged = merge::merge(&plan, &runs, unmatched.count(Side::Old) + unmatched.count(Side::New), progress)?;

        let window_note = self.options.bounded.as_ref().map(|distance| {
            match (&plan.cursor, window.as_ref().and_then(Recent::greatest)) {
                (Some(cursor), Some(greatest)) => {
                    format!("compared only the rows whose {} is within {distance} of {greatest}", quoted(&cursor.name))
                }
                (Some(cursor), None) => {
                    format!("compared no rows, since none has a value in the cursor {}", quoted(&cursor.name))
                }
                (None, _) => "compared all rows, since --bounded has no --cursor to measure".into(),
            }
        });
        let repeats = Side::BOTH.map(|side| if plan.is_keyed { unmatched.repeats(side) } else { 0 });
        let summary = Summary::new(&plan, &merged, slots.map(|slots| slots.compared), repeats, self.options)?;
        Ok(RowDiff::new(plan, merged, summary, window_note))
    }
}
