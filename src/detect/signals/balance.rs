//! Whether the shares of a column's labels moved.

use std::borrow::Cow;

use super::legacy;
use crate::detect::significance::Significance;
use crate::model::thresholds::{EPSILON, PSI_FLOOR, PSI_STEP};
use crate::model::{Counts, LabelCounts, Pair};

/// The old and the new labels, counted alike.
pub(in crate::detect) fn labels_of<'a>(pair: &Pair<'a>) -> Option<[Cow<'a, Counts>; 2]> {
    if pair.is_legacy() {
        return Some(legacy::common_categories(pair)?.map(Cow::Owned));
    }
    Some([pair.old.labels()?, pair.new.labels()?])
}

/// A shift that is large enough to matter, and beyond chance.
pub(in crate::detect) struct BalanceShift {
    pub psi: f64,
    /// The label that moved most, or `None` for the rarer ones together.
    pub label: Option<String>,
    pub old_share: f64,
    pub new_share: f64,
}

impl BalanceShift {
    pub fn of(pair: &Pair<'_>, significance: Significance) -> Option<Self> {
        let [old, new] = labels_of(pair)?;
        let shares = old.shares_beside(&new);
        let psi = population_stability_index(&shares);
        if psi < PSI_STEP - EPSILON || !significance.counts_are_significant(&old.beside(&new)) {
            return None;
        }
        let largest = shares.iter().max_by(|a, b| size_of_move(a).total_cmp(&size_of_move(b)))?;
        Some(Self { psi, label: largest.label.map(String::from), old_share: largest.old, new_share: largest.new })
    }
}

fn population_stability_index(shares: &[LabelCounts<'_>]) -> f64 {
    let mut index = 0.0;
    for share in shares {
        let (old, new) = (share.old.max(PSI_FLOOR), share.new.max(PSI_FLOOR));
        index += (new - old) * (new / old).ln();
    }
    index
}

/// A rise wins a tie, so that two labels always give the same answer.
fn size_of_move(share: &LabelCounts<'_>) -> f64 {
    if share.new > share.old { share.new - share.old + EPSILON } else { share.old - share.new }
}

/// Whether the column's labels are months or quarters, and rows were only appended under new ones.
pub(super) fn names_added_periods(pair: &Pair<'_>, period_runs_on: bool) -> bool {
    let (Some(old), Some(new)) = (&pair.old.categories, &pair.new.categories) else { return false };
    let table = old.beside(new);
    let none_shrank = table.iter().all(|row| row.new >= row.old);
    // The last old period may have been under way.
    let grown = table.iter().filter(|row| row.old > 0.0 && row.new > row.old).count();
    let has_new_label = table.iter().any(|row| row.old == 0.0 && row.new > 0.0);
    let are_periods = table.iter().filter_map(|row| row.label).all(has_a_year);
    none_shrank && grown <= 1 && (are_periods || (period_runs_on && has_new_label))
}

fn has_a_year(label: &str) -> bool {
    label
        .as_bytes()
        .windows(4)
        .any(|four| matches!(four, [b'1', b'9', ..] | [b'2', b'0', ..]) && four.iter().all(u8::is_ascii_digit))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{column, pair};

    #[test]
    fn the_index_is_that_worked_out_by_hand() {
        let labels = |yes: usize| column("x", (0..1000).map(|row| if row < yes { "yes" } else { "no" }));
        let (old, new) = (labels(500), labels(800));
        let shift = BalanceShift::of(&pair(&old, &new), Significance::among(1)).unwrap();
        // 0.3 ln(0.8 / 0.5) + 0.3 ln(0.5 / 0.2) = 0.3 ln 4
        assert!((shift.psi - 0.415_888).abs() < 1e-6);
        assert_eq!((shift.label.as_deref(), shift.old_share, shift.new_share), (Some("yes"), 0.5, 0.8));
        // 0.1 ln(0.6 / 0.4) = 0.04 is beyond chance, but too small to matter.
        assert!(BalanceShift::of(&pair(&old, &labels(600)), Significance::among(1)).is_none());
    }
}
