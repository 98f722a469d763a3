//! The statistics of text: distinct values, the commonest categories, shapes and lengths.
//!
//! A value is known by a 128-bit hash of its trimmed text. The text itself is kept only for the first
//! values that a thread meets, so memory does not grow with the length of the texts.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashTable};

use super::shape::Shape;
use super::tally;
use crate::error::Result;
use crate::execution::engine::Sorter;
use crate::model::value::hash::{Hasher, mix};
use crate::model::value::{Cell, Column, Texts, trim};
use crate::model::{Counts, MOST_CATEGORIES, TextStats, is_null_lookalike};

const LONGEST_LABEL: usize = 256;
const RECENT_TEXTS: usize = 1 << 10;
/// In a smaller batch, as those of a wide table are, clearing the recent texts would cost more than they save.
const FEWEST_ROWS_TO_REMEMBER: usize = 2 * RECENT_TEXTS;
const MOST_SHAPES: usize = 12;
/// Longer texts are counted as having this length.
pub(super) const LONGEST_COUNTED: u64 = 511;

/// The text of a category. A very long one is cut, and told apart by its hash.
pub(super) fn label(text: &[u8], hash: u128) -> String {
    let text = String::from_utf8_lossy(text);
    if text.len() <= LONGEST_LABEL {
        return text.into_owned();
    }
    format!("{}… ({:016x})", &text[..text.floor_char_boundary(LONGEST_LABEL)], hash as u64)
}

/// Values that mostly do not repeat are content, not labels, and stay out of the profile.
pub(super) fn is_category(distinct: u64, values: u64) -> bool {
    distinct > 0 && distinct * 2 <= values
}

/// All that is taken from a value besides its identity.
#[derive(Clone, Copy)]
struct Features {
    shape: Shape,
    length: u64,
    is_null_lookalike: bool,
}

impl Features {
    #[inline]
    fn of(text: &[u8]) -> Self {
        Self { shape: Shape::of(text), length: text.len() as u64, is_null_lookalike: is_null_lookalike(text) }
    }
}

/// How many values have each feature.
pub(super) struct FeatureCounts {
    pub shapes: HashMap<Shape, u64>,
    pub shortest: u64,
    pub longest: u64,
    /// How many values have each length, up to [`LONGEST_COUNTED`].
    by_length: Vec<u64>,
    pub null_lookalikes: u64,
    /// These have no shape, and no say in the lengths.
    pub empty: u64,
}

impl FeatureCounts {
    pub fn new() -> Self {
        Self {
            shapes: HashMap::new(),
            shortest: u64::MAX,
            longest: 0,
            by_length: Vec::new(),
            null_lookalikes: 0,
            empty: 0,
        }
    }

    #[inline]
    fn add(&mut self, features: Features, count: u64) {
        if features.length == 0 {
            self.empty += count;
            return;
        }
        *self.shapes.entry(features.shape).or_default() += count;
        self.shortest = self.shortest.min(features.length);
        self.longest = self.longest.max(features.length);
        self.count_length(features.length.min(LONGEST_COUNTED) as usize, count);
        self.null_lookalikes += count * u64::from(features.is_null_lookalike);
    }

    #[inline]
    pub fn count_length(&mut self, length: usize, count: u64) {
        if self.by_length.len() <= length {
            self.by_length.resize(length + 1, 0);
        }
        self.by_length[length] += count;
    }

    fn merge(&mut self, other: Self) {
        for (shape, count) in other.shapes {
            *self.shapes.entry(shape).or_default() += count;
        }
        self.shortest = self.shortest.min(other.shortest);
        self.longest = self.longest.max(other.longest);
        for (length, count) in other.by_length.into_iter().enumerate() {
            self.count_length(length, count);
        }
        self.null_lookalikes += other.null_lookalikes;
        self.empty += other.empty;
    }

    /// The greatest length that at least a tenth of the values reach.
    fn ninetieth_percentile_length(&self, values: u64) -> u64 {
        let mut at_least_as_long = 0;
        for (length, count) in self.by_length.iter().enumerate().rev() {
            at_least_as_long += count;
            if at_least_as_long * 10 >= values {
                return length as u64;
            }
        }
        0
    }

    /// `None` if no value was counted.
    pub fn into_stats(self, values: u64) -> Option<TextStats> {
        if self.shapes.is_empty() {
            return None;
        }
        let values = values - self.empty;
        let patterns = self.shapes.iter().map(|(shape, count)| (shape.pattern(), *count)).collect();
        Some(TextStats {
            shapes: Counts::new(patterns, MOST_SHAPES, values),
            shortest: self.shortest,
            longest: self.longest,
            long: self.ninetieth_percentile_length(values),
            null_lookalikes: self.null_lookalikes,
        })
    }
}

struct Entry {
    hash: u128,
    /// An index into [`TextAccumulator::kept`], so that the table stays small.
    kept_index: usize,
}

/// What is worked out once for a value in the table, however often it comes.
struct KeptValue {
    label: String,
    features: Features,
}

/// One thread's part of a text column.
pub(super) struct TextAccumulator {
    table: HashTable<Entry>,
    kept: Vec<KeptValue>,
    /// One for each that is kept.
    counts: Vec<u64>,
    capacity: usize,
    /// Of the values that came once the table was full.
    overflow_features: FeatureCounts,
}

impl TextAccumulator {
    /// `tally_capacity` is that of a table of numbers. A text takes more room, so fewer are kept.
    pub fn new(tally_capacity: usize) -> Self {
        Self {
            table: HashTable::new(),
            kept: Vec::new(),
            counts: Vec::new(),
            capacity: tally_capacity / 4,
            overflow_features: FeatureCounts::new(),
        }
    }

    /// Also fills `cell_hashes`, which would otherwise hash every text again.
    pub fn add(
        &mut self,
        column: &Column,
        texts: &Texts,
        cell_hashes: &mut Vec<u64>,
        overflow: &dyn Sorter<u128>,
    ) -> Result<()> {
        cell_hashes.clear();
        cell_hashes.resize(column.rows, Hasher::FIRST.cell(Cell::Null));
        let mut overflowed = Vec::new();
        if column.rows < FEWEST_ROWS_TO_REMEMBER || self.is_full() {
            column.for_each_valid(|row| cell_hashes[row] = self.count(texts.get(row), &mut overflowed).0);
        } else {
            let mut recent = [Recent::default(); RECENT_TEXTS];
            texts.for_each_short(|row, short| {
                if column.validity.as_ref().is_some_and(|bits| !bits.get_bit(row)) {
                    return;
                }
                let text = short.unwrap_or(0);
                let slot = &mut recent[Recent::slot_of(text)];
                if short == Some(slot.text) {
                    cell_hashes[row] = slot.cell_hash;
                    self.counts[slot.kept_index] += 1;
                    return;
                }
                let (cell_hash, kept_index) = self.count(texts.get(row), &mut overflowed);
                cell_hashes[row] = cell_hash;
                if let Some(kept_index) = kept_index {
                    *slot = Recent { text, cell_hash, kept_index };
                }
            });
        }
        if overflowed.is_empty() { Ok(()) } else { overflow.push(&overflowed) }
    }

    fn is_full(&self) -> bool {
        self.kept.len() >= self.capacity
    }

    /// Returns the cell's hash, and its place among the kept values if it has one.
    #[inline]
    fn count(&mut self, padded: &[u8], overflowed: &mut Vec<u128>) -> (u64, Option<usize>) {
        // Padding is part of a cell, but not of its category.
        let text = trim(padded);
        let mut hash = Hasher::FIRST.wide_text(padded);
        let cell_hash = hash as u64;
        if text.len() < padded.len() {
            hash = Hasher::FIRST.wide_text(text);
        }
        if self.is_full() {
            overflowed.push(hash);
            self.overflow_features.add(Features::of(text), 1);
            return (cell_hash, None);
        }
        let kept_index = match self.table.find(hash as u64, |entry| entry.hash == hash) {
            Some(entry) => entry.kept_index,
            None => self.keep(text, hash),
        };
        self.counts[kept_index] += 1;
        (cell_hash, Some(kept_index))
    }

    #[cold]
    fn keep(&mut self, text: &[u8], hash: u128) -> usize {
        let kept_index = self.kept.len();
        self.table.insert_unique(hash as u64, Entry { hash, kept_index }, |entry| entry.hash as u64);
        self.kept.push(KeptValue { label: label(text, hash), features: Features::of(text) });
        self.counts.push(0);
        kept_index
    }
}

/// A short text that came earlier in the batch. Labels are mostly short and few, so most cells need no hashing.
#[derive(Clone, Copy, Default)]
struct Recent {
    /// As [`Texts::for_each_short`] gives it.
    text: u128,
    cell_hash: u64,
    kept_index: usize,
}

impl Recent {
    #[inline]
    fn slot_of(text: u128) -> usize {
        let folded = (text as u64) ^ ((text >> 64) as u64).rotate_left(29);
        (mix(folded) >> (u64::BITS - RECENT_TEXTS.ilog2())) as usize
    }
}

/// One of a column's commonest values.
pub(super) struct Category {
    pub count: u64,
    /// Missing if the value came only after every thread's table was full.
    pub label: Option<String>,
}

/// A column's commonest values, by hash.
pub(super) type Categories = HashMap<u128, Category>;

pub(super) struct TextSummary {
    pub distinct: u64,
    pub empty: u64,
    pub stats: Option<TextStats>,
    /// `None` unless the values repeat: see [`is_category`].
    pub categories: Option<Categories>,
}

/// Merges the threads' parts of a column that has `values` cells which are not null.
pub(super) fn summarise_text(
    parts: Vec<TextAccumulator>,
    overflow: Box<dyn Sorter<u128> + '_>,
    values: u64,
) -> Result<TextSummary> {
    let mut features = FeatureCounts::new();
    let mut counted = Vec::new();
    let mut labels = HashMap::new();
    for mut part in parts {
        features.merge(part.overflow_features);
        for entry in part.table {
            let kept = &mut part.kept[entry.kept_index];
            let count = part.counts[entry.kept_index];
            features.add(kept.features, count);
            counted.push((entry.hash, count));
            labels.insert(entry.hash, std::mem::take(&mut kept.label));
        }
    }

    let mut distinct = 0;
    let mut commonest = Commonest::default();
    tally::drain(counted, overflow, &mut |runs| {
        distinct += runs.len() as u64;
        for &(hash, count) in runs {
            commonest.offer(hash, count);
        }
    })?;

    let categories = if is_category(distinct, values) { Some(commonest.into_categories(labels)) } else { None };
    Ok(TextSummary { distinct, empty: features.empty, stats: features.into_stats(values), categories })
}

/// The [`MOST_CATEGORIES`] commonest values that were offered.
#[derive(Default)]
struct Commonest {
    /// Counts with their hashes, the rarest on top.
    heap: BinaryHeap<Reverse<(u64, u128)>>,
}

impl Commonest {
    #[inline]
    fn offer(&mut self, hash: u128, count: u64) {
        if self.heap.len() < MOST_CATEGORIES {
            self.heap.push(Reverse((count, hash)));
        } else if let Some(mut rarest) = self.heap.peek_mut() {
            let Reverse((rarest_count, _)) = *rarest;
            if count > rarest_count {
                *rarest = Reverse((count, hash));
            }
        }
    }

    fn into_categories(self, mut labels: HashMap<u128, String>) -> Categories {
        let mut categories = Categories::new();
        for Reverse((count, hash)) in self.heap {
            categories.insert(hash, Category { count, label: labels.remove(&hash) });
        }
        categories
    }
}
