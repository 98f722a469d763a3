//! Whether paired rows have more in common, in one column, than any two rows have.
//!
//! It is a sign test on each pair and the next. Two numbers should stand in the order of their old ones, as in
//! Kendall's tau, and a label should be its own row's old label rather than the other's. That needs no model of the data.

use crate::execution::rows::{Datum, SampleColumn};

/// More pairs than this decide nothing that these do not.
const MOST_PAIRS: usize = 2000;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Association {
    /// The pairs that speak for it, and those that speak against it.
    wins: u64,
    losses: u64,
}

impl Association {
    /// `pairs` are in no meaningful order, so the next one stands for a random other.
    pub fn of(old: &SampleColumn, new: &SampleColumn, pairs: &[(usize, usize)]) -> Self {
        let pairs = &pairs[..pairs.len().min(MOST_PAIRS)];
        let mut association = Self::default();
        for (own, other) in pairs.iter().zip(pairs.iter().cycle().skip(1)) {
            let vote = vote([old.values[own.0], new.values[own.1]], [old.values[other.0], new.values[other.1]]);
            association.wins += u64::from(vote > 0.0);
            association.losses += u64::from(vote < 0.0);
        }
        association
    }

    /// From -1 to 1.
    pub fn strength(self) -> f64 {
        (self.wins as f64 - self.losses as f64) / (self.wins + self.losses).max(1) as f64
    }

    /// The chance of so many wins from a fair coin, by Chernoff's bound, which is exact for no losses.
    pub fn p_value(self) -> f64 {
        if self.wins <= self.losses {
            return 1.0;
        }
        let tosses = (self.wins + self.losses) as f64;
        let term = |count: u64| if count == 0 { 0.0 } else { count as f64 * (2.0 * count as f64 / tosses).ln() };
        (-term(self.wins) - term(self.losses)).exp()
    }
}

/// Positive if it speaks for an association, negative if against, and 0 for a tie.
fn vote([own_old, own_new]: [Datum; 2], [other_old, other_new]: [Datum; 2]) -> f64 {
    let concordance = (own_old.number - other_old.number) * (own_new.number - other_new.number);
    if concordance.is_nan() {
        f64::from(own_new.hash == own_old.hash) - f64::from(own_new.hash == other_old.hash)
    } else {
        concordance
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bound_is_exact_without_losses_and_never_under_the_binomial_tail() {
        assert!((Association { wins: 10, losses: 0 }.p_value() - 1.0 / 1024.0).abs() < 1e-12);
        // Nine or ten heads in ten tosses: 11 of 1,024.
        assert!((11.0 / 1024.0..0.03).contains(&Association { wins: 9, losses: 1 }.p_value()));
    }
}
