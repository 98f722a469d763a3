//! Whether chance alone could have taken the rows that a small table lost.
//!
//! A list of current outages, vacancies or alerts has as many rows as there are events. Its count is about
//! Poisson, so the difference of two counts has their sum as its variance.

use crate::model::thresholds::{LOSS_DEVIATIONS, MANY_ROWS, MIN_SAMPLE, TURNOVER_DEVIATIONS};

#[derive(Debug, Clone, Copy)]
pub(in crate::detect) struct Turnover {
    pub old_rows: u64,
    pub new_rows: u64,
    /// The rows that are known to be gone.
    pub lost: u64,
    /// False where it is known that no row came.
    pub has_arrivals: bool,
}

impl Turnover {
    pub fn is_within_chance(self) -> bool {
        let deviations =
            (self.old_rows as f64 - self.new_rows as f64) / ((self.old_rows + self.new_rows) as f64).sqrt();
        if self.has_arrivals {
            self.new_rows > 0 && self.lost < MANY_ROWS && deviations < TURNOVER_DEVIATIONS
        } else {
            self.new_rows > 0 && self.lost < MIN_SAMPLE && deviations < LOSS_DEVIATIONS
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_few_rows_may_go_but_not_many_and_not_all() {
        let is_chance = |old_rows: u64, new_rows: u64, has_arrivals| {
            Turnover { old_rows, new_rows, lost: old_rows - new_rows, has_arrivals }.is_within_chance()
        };
        assert!(is_chance(7, 4, false) && is_chance(40, 25, true));
        assert!(
            !is_chance(40, 25, false) && !is_chance(100, 70, true) && !is_chance(20, 3, true) && !is_chance(2, 0, true)
        );
    }
}
