//! Whether paired rows have more in common, in one column, than any two rows have.
//!
//! It is a sign test. Each new value is held against its own row's old value and against another row's.
//! That needs no model of the data, and works for labels as for numbers.

use crate::execution::rows::{Datum, SampleColumn};

/// More pairs than this decide nothing that these do not.
const MOST_PAIRS: usize = 2000;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Association {
    /// The pairs in which the own row was nearer, and those in which the other was.
    wins: u64,
    losses: u64,
}

impl Association {
    /// `pairs` are in no meaningful order, so the next one stands for a random other.
    pub fn of(old: &SampleColumn, new: &SampleColumn, pairs: &[(usize, usize)]) -> Self {
        let pairs = &pairs[..pairs.len().min(MOST_PAIRS)];
        let mut association = Self::default();
        for (&(own_row, new_row), &(other_row, _)) in pairs.iter().zip(pairs.iter().cycle().skip(1)) {
            let own = distance(old.values[own_row], new.values[new_row]);
            let other = distance(old.values[other_row], new.values[new_row]);
            association.wins += u64::from(own < other);
            association.losses += u64::from(other < own);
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

fn distance(a: Datum, b: Datum) -> f64 {
    let gap = (a.number - b.number).abs();
    if a.hash == b.hash {
        0.0
    } else if gap.is_nan() {
        f64::INFINITY
    } else {
        gap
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
