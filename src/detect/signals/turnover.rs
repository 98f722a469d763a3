//! Whether chance alone could have taken the rows that a small table lost.
//!
//! In a list of current outages, vacancies or alerts, a row is as likely to come as to go. So the rows that
//! went are tested as the heads among tosses of a fair coin.

use crate::detect::significance::binomial_tail;
use crate::model::thresholds::{MANY_ROWS, TURNOVER_SIGNIFICANCE};

#[derive(Debug, Clone, Copy)]
pub(in crate::detect) struct Turnover {
    pub came: u64,
    pub went: u64,
    pub new_rows: u64,
}

impl Turnover {
    /// `lost` is the loss that a finding tells of: the rows that went, or their excess over those that came.
    pub fn explains(self, lost: u64) -> bool {
        let p_value = binomial_tail(0.5, self.went, self.came + self.went);
        self.new_rows > 0 && lost < MANY_ROWS && p_value >= TURNOVER_SIGNIFICANCE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_rows_may_go_but_not_many_and_not_all() {
        let is_chance = |came, went, new_rows| Turnover { came, went, new_rows }.explains(went - came);
        assert!(is_chance(0, 7, 4) && is_chance(25, 40, 25));
        assert!(!is_chance(0, 8, 12) && !is_chance(1, 20, 21) && !is_chance(70, 100, 70) && !is_chance(0, 2, 0));
    }
}
