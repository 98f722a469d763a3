//! Small statistics over samples in memory.

use hashbrown::HashMap;

use crate::execution::rows::Datum;

/// The upper one of an even count. It reorders the values.
pub(super) fn median(values: &mut [f64]) -> Option<f64> {
    quantile(values, 0.5)
}

pub(super) fn quantile(values: &mut [f64], level: f64) -> Option<f64> {
    let rank = ((values.len() as f64 * level) as usize).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(rank, f64::total_cmp).1)
}

/// How often each value occurs, by its hash.
pub(super) fn count_values(values: impl Iterator<Item = Datum>) -> HashMap<u64, u64> {
    let mut counts = HashMap::new();
    for value in values {
        *counts.entry(value.hash).or_default() += 1;
    }
    counts
}

/// The commonest value that is not null, with its count. Ties go to the same value on every run.
pub(super) fn commonest(values: impl Iterator<Item = Datum> + Clone) -> Option<(Datum, u64)> {
    let mut values = values.filter(|value| !value.is_null());
    let (hash, count) = count_values(values.clone()).into_iter().max_by_key(|(hash, count)| (*count, *hash))?;
    Some((values.find(|value| value.hash == hash)?, count))
}

/// The two-sample Kolmogorov–Smirnov distance. Both are sorted.
pub(super) fn ks_distance(a: &[f64], b: &[f64]) -> f64 {
    let (mut passed_a, mut passed_b) = (0, 0);
    let mut distance: f64 = 0.0;
    while passed_a < a.len() && passed_b < b.len() {
        let value = a[passed_a].min(b[passed_b]);
        passed_a += a[passed_a..].iter().take_while(|next| **next <= value).count();
        passed_b += b[passed_b..].iter().take_while(|next| **next <= value).count();
        distance = distance.max((passed_a as f64 / a.len() as f64 - passed_b as f64 / b.len() as f64).abs());
    }
    distance
}

/// The total variation distance: the share of values that would have to change their label.
pub(super) fn label_distance(a: &HashMap<u64, u64>, b: &HashMap<u64, u64>) -> f64 {
    let [total_a, total_b] = [a, b].map(|counts| u128::from(counts.values().sum::<u64>()));
    if total_a == 0 || total_b == 0 {
        return 0.0;
    }
    // In whole numbers, so that the order of the map has no say in the rounding.
    let shared = |(hash, count): (&u64, &u64)| {
        (u128::from(*count) * total_b).min(u128::from(b.get(hash).copied().unwrap_or(0)) * total_a)
    };
    1.0 - a.iter().map(shared).sum::<u128>() as f64 / (total_a * total_b) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_are_those_worked_out_by_hand() {
        assert_eq!(ks_distance(&[1.0, 2.0, 3.0, 4.0], &[3.0, 4.0, 5.0, 6.0, 7.0]), 0.6);
        assert_eq!(ks_distance(&[1.0, 1.0, 2.0, 2.0], &[1.0, 2.0]), 0.0);
        let (a, b) = (HashMap::from([(1, 6), (2, 4)]), HashMap::from([(1, 1), (2, 1), (3, 2)]));
        assert_eq!(label_distance(&a, &b), 0.5);
    }

    #[test]
    fn quantiles_are_values_of_the_sample() {
        assert_eq!(median(&mut [9.0, 1.0, 5.0]), Some(5.0));
        assert_eq!(quantile(&mut [9.0, 1.0, 5.0], 1.0), Some(9.0));
        assert_eq!(median(&mut []), None);
    }
}
