//! Whether a difference is more than chance, within one false-alarm budget for the whole dataset.

use crate::model::thresholds::{FALSE_ALARM_BUDGET, MIN_EXPECTED_COUNT, MIN_SAMPLE, TESTS_PER_COLUMN};
use crate::model::{LabelCounts, binomial_surprise};

/// The significance level of one test: its share of the budget (Bonferroni's correction).
#[derive(Debug, Clone, Copy)]
pub(super) struct Significance {
    level: f64,
}

/// One row of a contingency table.
#[derive(Debug, Clone, Copy, Default)]
struct Observed {
    old: f64,
    new: f64,
}

impl Observed {
    fn both(self) -> f64 {
        self.old + self.new
    }

    fn plus(self, other: Self) -> Self {
        Self { old: self.old + other.old, new: self.new + other.new }
    }
}

impl Significance {
    pub fn among(columns: usize) -> Self {
        Self { level: FALSE_ALARM_BUDGET / (TESTS_PER_COLUMN * columns.max(1) as f64) }
    }

    pub fn is_significant(self, p_value: f64) -> bool {
        p_value < self.level
    }

    /// A Kolmogorov–Smirnov distance between samples of these sizes, by the two-sample
    /// Dvoretzky–Kiefer–Wolfowitz bound, which ties only make safer.
    pub fn distance_is_significant(self, distance: f64, old: u64, new: u64) -> bool {
        let effective_size = old as f64 * new as f64 / (old as f64 + new as f64);
        let p_value = 2.0 * (-2.0 * effective_size * distance * distance).exp();
        old.min(new) >= MIN_SAMPLE && self.is_significant(p_value)
    }

    /// That the `extremes` most extreme values at either end are all new ones.
    pub fn extremes_are_significant(self, extremes: u64, old: u64, new: u64) -> bool {
        let new_share = new as f64 / (old as f64 + new as f64);
        let p_value = 2.0 * new_share.powf(extremes as f64);
        old.min(new) >= MIN_SAMPLE && self.is_significant(p_value)
    }

    /// The difference between the old and new counts of each label, by a test of homogeneity.
    pub fn counts_are_significant(self, table: &[LabelCounts<'_>]) -> bool {
        let rows: Vec<_> = table.iter().map(|row| Observed { old: row.old, new: row.new }).collect();
        let totals = rows.iter().copied().fold(Observed::default(), Observed::plus);
        if totals.old.min(totals.new) < MIN_SAMPLE as f64 {
            return false;
        }
        let rows = pool_rare_rows(rows, totals);
        if rows.len() < 2 {
            return false;
        }
        let mut pearson = 0.0;
        let mut likelihood_ratio = 0.0;
        for row in &rows {
            for (seen, total) in [(row.old, totals.old), (row.new, totals.new)] {
                let expected = row.both() * total / totals.both();
                pearson += (seen - expected).powi(2) / expected;
                if seen > 0.0 {
                    likelihood_ratio += 2.0 * seen * (seen / expected).ln();
                }
            }
        }
        // Each statistic overstates where the other does not: rare cells that are full, or empty.
        self.is_significant(chi_squared_tail(f64::min(pearson, likelihood_ratio), rows.len() - 1))
    }
}

/// Joins the rarest rows until each expects enough values on the smaller side.
fn pool_rare_rows(mut rows: Vec<Observed>, totals: Observed) -> Vec<Observed> {
    // A stable sort on the sum alone: pooling must not favour either side.
    rows.sort_by(|a, b| a.both().total_cmp(&b.both()));
    let mut pooled = Vec::new();
    let mut pool = Observed::default();
    for row in rows {
        pool = pool.plus(row);
        if pool.both() * totals.old.min(totals.new) / totals.both() >= MIN_EXPECTED_COUNT {
            pooled.push(std::mem::take(&mut pool));
        }
    }
    if let Some(last) = pooled.last_mut() {
        *last = last.plus(pool);
    }
    pooled
}

/// The chance of at least `statistic`, from the closed form for whole degrees of freedom.
fn chi_squared_tail(statistic: f64, degrees: usize) -> f64 {
    let half = statistic.max(f64::MIN_POSITIVE) / 2.0;
    let (first, base) = if degrees.is_multiple_of(2) { (0.0, 0.0) } else { (0.5, libm::erfc(half.sqrt())) };
    let term = |index: usize| {
        let power = first + index as f64;
        (power * half.ln() - half - libm::lgamma(power + 1.0)).exp()
    };
    base + (0..degrees / 2).map(term).sum::<f64>()
}

/// The chance of at least `count` events where `mean` are expected.
pub(super) fn poisson_tail(mean: f64, count: u64) -> f64 {
    let count = count as f64;
    // Chernoff's bound, which never understates.
    if count <= mean { 1.0 } else { (count - mean + count * (mean / count).ln()).exp() }
}

/// The chance of at least `count` successes in `trials`, by Chernoff's bound, which never understates.
pub(super) fn binomial_tail(chance: f64, count: u64, trials: u64) -> f64 {
    let share = count as f64 / trials as f64;
    if count == 0 || share <= chance {
        return 1.0;
    }
    (-binomial_surprise(chance, count, trials)).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_binomial_bound_is_exact_where_every_trial_succeeds() {
        assert!((binomial_tail(0.1, 5, 5) / 1e-5 - 1.0).abs() < 1e-9);
        assert_eq!(binomial_tail(0.5, 4, 10), 1.0);
    }

    #[test]
    fn the_chi_squared_tail_matches_printed_tables() {
        for (statistic, degrees, tail) in
            [(3.841, 1, 0.05), (9.210, 2, 0.01), (20.515, 5, 0.001), (149.449, 100, 0.001)]
        {
            assert!((chi_squared_tail(statistic, degrees) / tail - 1.0).abs() < 1e-3, "{degrees} degrees");
        }
    }

    #[test]
    fn more_columns_need_more_evidence() {
        assert!(Significance::among(1).distance_is_significant(0.2, 200, 200));
        assert!(!Significance::among(200).distance_is_significant(0.2, 200, 200));
        assert!(!Significance::among(1).distance_is_significant(1.0, 9, 1000));
    }
}
