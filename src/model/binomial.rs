//! How far a count of successes is from what chance gives.

/// Chernoff's exponent: a share at least as far from `chance` as `count` of `trials`, on the same side, has a
/// probability of at most e to the minus this. It holds for draws without replacement too.
pub(crate) fn binomial_surprise(chance: f64, count: u64, trials: u64) -> f64 {
    let share = count as f64 / trials as f64;
    let term = |seen: f64, expected: f64| if seen == 0.0 { 0.0 } else { seen * (seen / expected).ln() };
    trials as f64 * (term(share, chance) + term(1.0 - share, 1.0 - chance))
}
