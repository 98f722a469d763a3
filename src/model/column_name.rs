//! How alike two column names are, and which of many belong together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::thresholds::SIMILAR_NAME;

/// Edit distance is quadratic, and the start of a name says enough. A `u128` has a bit for each.
const COMPARED_LETTERS: usize = 100;
/// A shorter name, such as `id`, is part of too many others.
const SHORTEST_STEM: usize = 3;

/// A name without its case, and without the spaces and marks between its words.
pub(crate) fn plain_name(name: &str) -> String {
    let letters =
        name.chars().filter(|letter| !letter.is_whitespace() && !matches!(letter, '_' | '-' | '/' | '(' | ')'));
    letters.flat_map(char::to_lowercase).collect()
}

/// Pairs places among the `old` and the `new` names, each at most once: the highest rank first, and of equal ranks the
/// earliest. `rank` is given two places that `may_pair` and the similarity of their names, and must not fall as that rises.
///
/// An edit distance is slow. So candidates are ranked by a bound on it, and it is found only for the one in the lead.
pub(crate) fn pair_best_first<R: Ord>(
    names: [Vec<&str>; 2],
    may_pair: impl Fn(usize, usize) -> bool,
    rank: impl Fn(usize, usize, f64) -> Option<R>,
) -> Vec<(usize, usize)> {
    if names.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let [old_names, new_names]: [Vec<_>; 2] = names.map(|names| names.into_iter().map(ComparedName::new).collect());
    let mut candidates = BinaryHeap::new();
    for (old, old_name) in old_names.iter().enumerate() {
        for (new, new_name) in new_names.iter().enumerate() {
            if may_pair(old, new)
                && let Some(rank) = rank(old, new, old_name.similarity_bound(new_name))
            {
                candidates.push(Candidate { rank, places: Reverse((old, new)), is_exact: false });
            }
        }
    }

    let mut old_taken = vec![false; old_names.len()];
    let mut new_taken = vec![false; new_names.len()];
    let mut pairs = Vec::new();
    while let Some(Candidate { places: Reverse((old, new)), is_exact, .. }) = candidates.pop() {
        if old_taken[old] || new_taken[new] {
            continue;
        }
        if is_exact {
            (old_taken[old], new_taken[new]) = (true, true);
            pairs.push((old, new));
        } else if let Some(rank) = rank(old, new, old_names[old].similarity(&new_names[new])) {
            candidates.push(Candidate { rank, places: Reverse((old, new)), is_exact: true });
        }
    }
    pairs
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate<R> {
    rank: R,
    places: Reverse<(usize, usize)>,
    /// If not, its rank may be too high.
    is_exact: bool,
}

/// A name that is ready to be compared with many others.
struct ComparedName {
    text: String,
    letters: usize,
    /// For each of its letters, in their order, a bit for each place that has it.
    places: Vec<(char, u128)>,
}

impl ComparedName {
    fn new(name: &str) -> Self {
        let text: String = plain_name(name).chars().take(COMPARED_LETTERS).collect();
        let mut places = BTreeMap::new();
        for (place, letter) in text.chars().enumerate() {
            *places.entry(letter).or_default() |= 1_u128 << place;
        }
        Self { letters: text.chars().count(), text, places: places.into_iter().collect() }
    }

    /// From 0 to 1. A name that is part of the other counts as similar, however much was added.
    fn similarity(&self, other: &Self) -> f64 {
        self.similarity_after(strsim::damerau_levenshtein(&self.text, &other.text), other)
    }

    /// No less than the similarity, and far quicker to find: an edit brings at most one more letter into line.
    fn similarity_bound(&self, other: &Self) -> f64 {
        self.similarity_after(self.letters.max(other.letters) - self.longest_common_subsequence(other), other)
    }

    fn similarity_after(&self, edits: usize, other: &Self) -> f64 {
        let similarity = 1.0 - edits as f64 / self.letters.max(other.letters).max(1) as f64;
        let (a, b) = (&self.text, &other.text);
        let one_extends_the_other = a.len().min(b.len()) >= SHORTEST_STEM && (a.contains(b) || b.contains(a));
        if one_extends_the_other { similarity.max(SIMILAR_NAME) } else { similarity }
    }

    /// Hyyrö's method, which holds a row of the usual table in one integer: a zero wherever the length grows.
    fn longest_common_subsequence(&self, other: &Self) -> usize {
        let mut row = u128::MAX;
        for letter in other.text.chars() {
            if let Ok(found) = self.places.binary_search_by_key(&letter, |(letter, _)| *letter) {
                let matches = row & self.places[found].1;
                row = row.wrapping_add(matches) | (row - matches);
            }
        }
        row.count_zeros() as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn name_similarity(old: &str, new: &str) -> f64 {
        ComparedName::new(old).similarity(&ComparedName::new(new))
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(300))]

        #[test]
        fn the_bound_is_never_below_the_similarity(names in prop::array::uniform2("[abé]{0,6}|[abcd]{90,110}")) {
            let [a, b] = names.map(|name| ComparedName::new(&name));
            prop_assert!(a.similarity_bound(&b) >= a.similarity(&b));
        }

        #[test]
        fn the_pairs_are_those_that_sorting_every_candidate_gives(
            [old, new] in prop::array::uniform2(prop::collection::vec("[abc]{1,6}", 0..8)),
        ) {
            let rank = |similarity: f64| Some((similarity * 1000.0) as u64).filter(|rank| *rank > 300);
            let mut candidates = Vec::new();
            for (a, old) in old.iter().enumerate() {
                for (b, new) in new.iter().enumerate() {
                    candidates.extend(rank(name_similarity(old, new)).map(|rank| (Reverse(rank), a, b)));
                }
            }
            candidates.sort();
            let mut expected: Vec<(usize, usize)> = Vec::new();
            for (_, a, b) in candidates {
                if expected.iter().all(|pair| pair.0 != a && pair.1 != b) {
                    expected.push((a, b));
                }
            }
            let names = [&old, &new].map(|names| names.iter().map(String::as_str).collect());
            prop_assert_eq!(pair_best_first(names, |_, _| true, |_, _, similarity| rank(similarity)), expected);
        }
    }

    #[test]
    fn the_bound_is_the_share_of_letters_in_line() {
        assert_eq!(ComparedName::new("abcd").similarity_bound(&ComparedName::new("bxda")), 0.5);
    }

    #[test]
    fn similarity_is_the_share_of_letters_that_need_no_edit() {
        assert_eq!(name_similarity("Order Date", "order_date"), 1.0);
        assert_eq!(name_similarity("adress", "address"), 1.0 - 1.0 / 7.0);
        assert_eq!(name_similarity("price", "price_in_euros_net"), SIMILAR_NAME);
        assert_eq!(name_similarity("id", "idea"), 0.5);
    }
}
