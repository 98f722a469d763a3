//! Labels with their counts, and how two such lists compare.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The most labels kept for a column. The rest are counted together.
pub(crate) const MOST_CATEGORIES: usize = 200;

/// The commonest labels, commonest first, and how many values have some other.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Counts {
    pub top: Vec<(String, u64)>,
    pub other: u64,
}

/// One label's count in both versions. A count that a side did not keep is an estimate.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct LabelCounts<'a> {
    /// `None` for all the labels that neither side lists.
    pub label: Option<&'a str>,
    pub old: f64,
    pub new: f64,
}

impl Counts {
    /// Keeps the `most` commonest of `top`, among `total` values.
    pub fn new(mut top: Vec<(String, u64)>, most: usize, total: u64) -> Self {
        top.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        top.truncate(most);
        let mut counts = Self { top, other: 0 };
        counts.other = total.saturating_sub(counts.total());
        counts
    }

    pub fn total(&self) -> u64 {
        self.top.iter().map(|(_, count)| *count).fold(self.other, u64::saturating_add)
    }

    pub fn is_complete(&self) -> bool {
        self.other == 0
    }

    pub fn contains(&self, label: &str) -> bool {
        self.top.iter().any(|(known, _)| known == label)
    }

    /// Lists both sides' counts label by label, and the unlisted rest last. Where a side kept only its
    /// commonest labels, a missing one is taken to have moved as little as that side allows.
    pub fn beside<'a>(&'a self, new: &'a Self) -> Vec<LabelCounts<'a>> {
        let mut listed = BTreeMap::<&str, (Option<f64>, Option<f64>)>::new();
        for (label, count) in &self.top {
            listed.entry(label).or_default().0 = Some(*count as f64);
        }
        for (label, count) in &new.top {
            listed.entry(label).or_default().1 = Some(*count as f64);
        }
        let mut old_rest = Rest::of(self);
        let mut new_rest = Rest::of(new);
        let mut table = Vec::new();
        for (label, (in_old, in_new)) in listed {
            let old = in_old.unwrap_or_else(|| old_rest.take(in_new.unwrap_or(0.0), new_rest.total));
            let new = in_new.unwrap_or_else(|| new_rest.take(old, old_rest.total));
            table.push(LabelCounts { label: Some(label), old, new });
        }
        table.push(LabelCounts { label: None, old: old_rest.left, new: new_rest.left });
        table
    }

    /// The same table, with shares of each side's values in place of counts.
    pub fn shares_beside<'a>(&'a self, new: &'a Self) -> Vec<LabelCounts<'a>> {
        let old_total = self.total().max(1) as f64;
        let new_total = new.total().max(1) as f64;
        let mut table = self.beside(new);
        for row in &mut table {
            row.old /= old_total;
            row.new /= new_total;
        }
        table
    }

    /// The share of values that could keep their labels, from 0 to 1.
    pub fn overlap(&self, new: &Self) -> f64 {
        self.shares_beside(new).iter().map(|share| share.old.min(share.new)).sum()
    }
}

/// The values of one side whose labels are not listed.
struct Rest {
    left: f64,
    /// No unlisted label is commoner than the rarest listed one.
    most_for_one: f64,
    total: f64,
}

impl Rest {
    fn of(counts: &Counts) -> Self {
        let rarest = counts.top.last().map_or(0, |(_, count)| *count);
        Self { left: counts.other as f64, most_for_one: rarest as f64, total: counts.total() as f64 }
    }

    /// Gives a label as nearly the share that it has on the other side as is possible.
    fn take(&mut self, other_count: f64, other_total: f64) -> f64 {
        let unmoved = other_count * self.total / other_total;
        let count = unmoved.min(self.most_for_one).min(self.left);
        self.left -= count;
        count
    }
}

/// A label without its case, spacing and punctuation. Signs that make a grade or a blood group stay.
pub(crate) fn fold_label(label: &str) -> String {
    let is_separator = |letter: char| letter.is_whitespace() || matches!(letter, '_' | '.' | ',');
    let without_hyphens = |(place, letter): &(usize, char)| *letter != '-' || *place == 0 || place + 1 == label.len();
    let letters = label.char_indices().filter(without_hyphens).map(|(_, letter)| letter);
    letters.filter(|letter| !is_separator(*letter)).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(top: &[(&str, u64)], other: u64) -> Counts {
        Counts { top: top.iter().map(|(label, count)| ((*label).to_owned(), *count)).collect(), other }
    }

    #[test]
    fn the_overlap_is_the_sum_of_the_lesser_shares() {
        // min(0.6, 0.25) + min(0.4, 0.25) + min(0, 0.5)
        let (old, new) = (counts(&[("a", 60), ("b", 40)], 0), counts(&[("c", 20), ("a", 10), ("b", 10)], 0));
        assert_eq!(old.overlap(&new), 0.5);
    }

    #[test]
    fn an_unlisted_label_may_hide_in_the_rest_but_is_no_commoner_than_a_listed_one() {
        let (old, new) = (counts(&[("a", 70), ("b", 10)], 20), counts(&[("a", 50), ("c", 50)], 0));
        let table: Vec<_> = old.beside(&new).iter().map(|row| (row.label, row.old, row.new)).collect();
        assert_eq!(
            table,
            [(Some("a"), 70.0, 50.0), (Some("b"), 10.0, 0.0), (Some("c"), 10.0, 50.0), (None, 10.0, 0.0)]
        );
    }
}
