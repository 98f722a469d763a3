//! Whether an identifier that was unique repeats.

use crate::detect::significance::{Significance, poisson_tail};
use crate::model::thresholds::MIN_DENSE_VALUES;
use crate::model::{Pair, is_dense, is_identifier};

pub(super) fn of_identifier(pair: &Pair<'_>, significance: Significance) -> Option<u64> {
    let repeats = pair.new.values().saturating_sub(pair.new.distinct?);
    if repeats == 0 || !is_identifier(pair.old) || could_be_luck(pair, repeats, significance) {
        return None;
    }
    Some(repeats)
}

/// A sample of references to another table can be free of repeats by luck: the birthday problem.
fn could_be_luck(pair: &Pair<'_>, repeats: u64, significance: Significance) -> bool {
    let Some((least, most)) = pair.old.range else { return false };
    if is_dense(pair.old) || pair.old.values() < MIN_DENSE_VALUES {
        return false;
    }
    let expected_repeats = |values: u64| (values as f64).powi(2) / (2.0 * (most - least + 1.0));
    let none_before = (-expected_repeats(pair.old.values())).exp();
    let as_many_now = poisson_tail(expected_repeats(pair.new.values()), repeats);
    !significance.is_significant(none_before * as_many_now)
}
