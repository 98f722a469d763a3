//! The inside of a column of lists: the type of its items, and the numbers in its vectors.

use super::numbers::{NumberSummary, Scale};
use crate::model::value::{Column, LogicalType, Texts, float_key, number, vector};
use crate::model::{ColumnProfile, ItemKind, ItemType};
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
            // One more list of numbers can only tell its length, and need not be parsed.
            if self.has_seen_only_flat_vectors()
                && let Some(mut numbers) = FlatVector::of(text)
            {
                self.observed.add_list(numbers.length as u64);
                take_evenly(numbers.length, |place| numbers.element(place), keys);
                return;
            }
            observe_items(text, &mut self.observed);
            if self.observed.is_vector() {
                elements.clear();
                elements.extend(vector::elements(text));
                take_evenly(elements.len(), |place| elements[place], keys);
            }
        });
        self.elements += (keys.len() - before) as u64;
    }

    fn has_seen_only_flat_vectors(&self) -> bool {
        let ItemType { kind, item, .. } = &self.observed;
        *kind == ItemKind::List && item.as_ref().is_some_and(|item| item.kind == ItemKind::Number)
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
fn take_evenly<'a>(length: usize, mut element: impl FnMut(usize) -> &'a [u8], keys: &mut Vec<u64>) {
    let taken = length.min(ELEMENTS_PER_VECTOR);
    for index in 0..taken {
        if let Some(number) = number::parse(element(index * length / taken)) {
            let (value, _) = number.into_float();
            if value.is_finite() {
                keys.push(float_key(value));
            }
        }
    }
}

/// The canonical JSON of a list that has finite numbers, and nothing else.
struct FlatVector<'a> {
    length: usize,
    /// The text after so many `passed` commas.
    rest: &'a [u8],
    passed: usize,
}

impl<'a> FlatVector<'a> {
    /// Commas are counted so many bytes at a time, with vector instructions.
    const BLOCK: usize = 64;

    fn of(text: &'a [u8]) -> Option<Self> {
        let inner = text.strip_prefix(b"[")?.strip_suffix(b"]").filter(|inner| !inner.is_empty())?;
        // Unlike `all`, a fold does not stop early, so it is vectorised.
        let fits = inner.iter().fold(true, |fits, byte| fits & ((b'+'..=b'9').contains(byte) | (*byte == b'e')));
        if fits { Some(Self { length: count_commas(inner) + 1, rest: inner, passed: 0 }) } else { None }
    }

    /// Places are asked for in rising order.
    fn element(&mut self, place: usize) -> &'a [u8] {
        while let Some((block, later)) = self.rest.split_at_checked(Self::BLOCK) {
            let passed = self.passed + count_commas(block);
            if passed >= place {
                break;
            }
            (self.rest, self.passed) = (later, passed);
        }
        self.rest.split(|byte| *byte == b',').nth(place - self.passed).unwrap_or_default()
    }
}

fn count_commas(text: &[u8]) -> usize {
    memchr::memchr_iter(b',', text).count()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(200))]

        #[test]
        fn a_flat_vector_has_the_elements_that_splitting_gives(
            numbers in prop::collection::vec("-?[0-9]{1,12}(\\.[0-9]{1,70})?(e-7)?", 1..60),
            step in 1..20usize,
        ) {
            let text = format!("[{}]", numbers.join(","));
            let mut vector = FlatVector::of(text.as_bytes()).unwrap();
            prop_assert_eq!(vector.length, numbers.len());
            for (place, number) in numbers.iter().enumerate().step_by(step) {
                prop_assert_eq!(vector.element(place), number.as_bytes());
            }
        }
    }

    #[test]
    fn anything_but_numbers_makes_it_no_flat_vector() {
        for text in ["[]", "[1,null]", "[true]", "[\"1\"]", "[[1]]", "[inf]", "[{}]", "1"] {
            assert!(FlatVector::of(text.as_bytes()).is_none(), "{text}");
        }
    }
}
