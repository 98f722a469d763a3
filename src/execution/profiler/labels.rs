//! The statistics of text: distinct values, the commonest labels, and shapes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hashbrown::{HashMap, HashTable};

use super::shape::Shape;
use super::tally;
use crate::error::Result;
use crate::execution::engine::Sorter;
use crate::model::value::hash::Hasher;
use crate::model::value::{Cell, Column, Texts, trim};
use crate::model::{Counts, MOST_CATEGORIES, TextStats, is_null_lookalike};

const LONGEST_LABEL: usize = 256;
const MOST_SHAPES: usize = 12;
const LONGEST_COUNTED: u64 = 511;

/// The text of a category. A very long one is cut, and told apart by its hash.
pub(super) fn label(text: &[u8], hash: u128) -> String {
    let text = String::from_utf8_lossy(text);
    if text.len() <= LONGEST_LABEL {
        return text.into_owned();
    }
    format!("{}… ({:016x})", &text[..text.floor_char_boundary(LONGEST_LABEL)], hash as u64)
}

struct Entry {
    hash: u128,
    count: u64,
    /// An index into [`Labels::texts`], so that the table stays small.
    text: usize,
}

/// All that is taken from a value besides its identity.
#[derive(Clone, Copy)]
struct Look {
    shape: Shape,
    length: u64,
    is_null_lookalike: bool,
}

impl Look {
    #[inline]
    fn of(text: &[u8]) -> Self {
        Self { shape: Shape::of(text), length: text.len() as u64, is_null_lookalike: is_null_lookalike(text) }
    }
}

#[derive(Default)]
struct Looks {
    shapes: HashMap<Shape, u64>,
    lengths: Option<(u64, u64)>,
    /// How many values have each length. The last counts the longer ones too.
    by_length: Vec<u64>,
    null_lookalikes: u64,
}

impl Looks {
    #[inline]
    fn add(&mut self, look: Look, count: u64) {
        *self.shapes.entry(look.shape).or_default() += count;
        self.widen((look.length, look.length));
        self.count_length(look.length.min(LONGEST_COUNTED) as usize, count);
        self.null_lookalikes += count * u64::from(look.is_null_lookalike);
    }

    #[inline]
    fn count_length(&mut self, length: usize, count: u64) {
        if self.by_length.len() <= length {
            self.by_length.resize(length + 1, 0);
        }
        self.by_length[length] += count;
    }

    #[inline]
    fn widen(&mut self, (shortest, longest): (u64, u64)) {
        self.lengths =
            Some(self.lengths.map_or((shortest, longest), |known| (known.0.min(shortest), known.1.max(longest))));
    }
}

/// One thread's share of a text column.
pub(super) struct Labels {
    table: HashTable<Entry>,
    texts: Vec<(String, Look)>,
    capacity: usize,
    /// Of the values that overflowed the table.
    looks: Looks,
}

impl Labels {
    pub fn new(capacity: usize) -> Self {
        Self { table: HashTable::new(), texts: Vec::new(), capacity: capacity / 4, looks: Looks::default() }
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
        column.for_each_valid(|row| {
            let padded = texts.get(row);
            let (text, mut hash) = (trim(padded), Hasher::FIRST.wide_text(padded));
            cell_hashes[row] = hash as u64;
            if text.len() < padded.len() {
                hash = Hasher::FIRST.wide_text(text);
            }
            if self.texts.len() >= self.capacity {
                overflowed.push(hash);
                self.looks.add(Look::of(text), 1);
            } else if let Some(entry) = self.table.find_mut(hash as u64, |entry| entry.hash == hash) {
                entry.count += 1;
            } else {
                self.table.insert_unique(hash as u64, Entry { hash, count: 1, text: self.texts.len() }, |entry| {
                    entry.hash as u64
                });
                self.texts.push((label(text, hash), Look::of(text)));
            }
        });
        if overflowed.is_empty() { Ok(()) } else { overflow.push(&overflowed) }
    }
}

pub(super) struct TextSummary {
    pub distinct: u64,
    pub traits: Option<TextStats>,
    /// The commonest values of a category, by hash, with their counts. A label is missing if its
    /// value came only after every table was full.
    pub commonest: Option<HashMap<u128, (u64, Option<String>)>>,
}

pub(super) fn summarise(shares: Vec<Labels>, overflow: Box<dyn Sorter<u128> + '_>, values: u64) -> Result<TextSummary> {
    let (mut looks, mut counted, mut known) = (Looks::default(), Vec::new(), HashMap::new());
    for mut share in shares {
        share.looks.shapes.into_iter().for_each(|(shape, count)| *looks.shapes.entry(shape).or_default() += count);
        share.looks.lengths.into_iter().for_each(|lengths| looks.widen(lengths));
        share.looks.by_length.into_iter().enumerate().for_each(|(length, count)| looks.count_length(length, count));
        looks.null_lookalikes += share.looks.null_lookalikes;
        for entry in share.table {
            let (text, look) = &mut share.texts[entry.text];
            looks.add(*look, entry.count);
            counted.push((entry.hash, entry.count));
            known.insert(entry.hash, std::mem::take(text));
        }
    }
    let (mut distinct, mut top) = (0, BinaryHeap::<Reverse<(u64, u128)>>::new());
    tally::drain(counted, overflow, &mut |runs| {
        distinct += runs.len() as u64;
        for &(hash, count) in runs {
            if top.len() < MOST_CATEGORIES {
                top.push(Reverse((count, hash)));
            } else if let Some(mut rarest) = top.peek_mut().filter(|rarest| rarest.0.0 < count) {
                *rarest = Reverse((count, hash));
            }
        }
    })?;
    let commonest = is_category(distinct, values)
        .then(|| top.into_iter().map(|Reverse((count, hash))| (hash, (count, known.remove(&hash)))).collect());
    let shapes = looks.shapes.into_iter().map(|(shape, count)| (shape.pattern(), count)).collect();
    let mut longer = 0;
    let long = looks.by_length.iter().rposition(|count| {
        longer += count;
        longer * 10 >= values
    });
    let traits = looks.lengths.map(|(shortest, longest)| TextStats {
        shapes: Counts::new(shapes, MOST_SHAPES, values),
        shortest,
        longest,
        long: long.unwrap_or(0) as u64,
        null_lookalikes: looks.null_lookalikes,
    });
    Ok(TextSummary { distinct, traits, commonest })
}

/// Values that mostly do not repeat are content, not labels, and stay out of the profile.
pub(super) fn is_category(distinct: u64, values: u64) -> bool {
    distinct > 0 && distinct * 2 <= values
}
