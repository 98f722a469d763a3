//! The inside of a column of lists: the type of its items, and the numbers in its vectors.

use super::numbers::{NumberSummary, Scale};
use crate::model::value::{Column, LogicalType, Texts, float_key, number, vector};
use crate::model::{ColumnProfile, ItemType};
use crate::source::observe_items;

/// The most numbers that are taken from one vector, so that memory does not grow with its length.
const ELEMENTS_PER_VECTOR: usize = 8;

/// One thread's part of a column of lists.
#[derive(Default)]
pub(super) struct ListAccumulator {
    pub observed: ItemType,
    /// How many numbers were taken, all of them finite.
    pub elements: u64,
}

impl ListAccumulator {
    /// Appends to `keys` the sort keys of the numbers that it takes.
    pub fn add(&mut self, column: &Column, texts: &Texts, keys: &mut Vec<u64>) {
        let before = keys.len();
        let mut elements = Vec::new();
        column.for_each_valid(|row| {
            let text = texts.get(row);
            observe_items(text, &mut self.observed);
            if self.observed.is_vector() {
                elements.clear();
                elements.extend(vector::elements(text));
                take_evenly(&elements, keys);
            }
        });
        self.elements += (keys.len() - before) as u64;
    }

    pub fn merge(&mut self, other: Self) {
        self.observed.merge(other.observed);
        self.elements += other.elements;
    }

    pub fn summary(&self) -> NumberSummary {
        NumberSummary::new(Scale::Floats, self.elements, 0)
    }

    /// The numbers that were taken, as a column named like that of the `vectors`.
    pub fn element_profile(&self, vectors: &ColumnProfile, summary: NumberSummary) -> Option<ColumnProfile> {
        let distinct = summary.distinct();
        let numbers = summary.finish()?;
        Some(ColumnProfile {
            nulls: Some(0),
            distinct: Some(distinct),
            fingerprint: vectors.fingerprint,
            range: numbers.quantiles.first().copied().zip(numbers.quantiles.last().copied()),
            numbers: Some(numbers),
            ..ColumnProfile::bare(vectors.name.clone(), LogicalType::FLOAT64, vectors.typing, self.elements)
        })
    }
}

/// Vectors of one length give the same places, so the two versions are sampled alike.
fn take_evenly(elements: &[&[u8]], keys: &mut Vec<u64>) {
    let taken = elements.len().min(ELEMENTS_PER_VECTOR);
    for index in 0..taken {
        if let Some(number) = number::parse(elements[index * elements.len() / taken]) {
            let (value, _) = number.into_float();
            if value.is_finite() {
                keys.push(float_key(value));
            }
        }
    }
}
