//! Whether a difference is more than chance, within one false-alarm budget for the whole dataset.

/// The chance that two samples of one population give any statistical finding. The promise is 1 in
/// 100; the rest is margin for the approximations below.
const DATASET_BUDGET: f64 = 0.005;
/// A column meets at most two tests: of its distribution, and of its outliers or its shapes.
const TESTS_PER_COLUMN: f64 = 2.0;
/// Fewer values than this are a handful, of which nothing statistical is claimed.
const FEWEST_VALUES: u64 = 10;
/// Cells expected to hold fewer values than this are pooled, as the chi-squared test needs.
const FEWEST_EXPECTED: f64 = 5.0;

/// One test's share of the budget (Bonferroni's correction).
#[derive(Debug, Clone, Copy)]
pub(super) struct Chance {
    level: f64,
}

impl Chance {
    pub fn among(columns: usize) -> Self {
        Self { level: DATASET_BUDGET / (TESTS_PER_COLUMN * columns.max(1) as f64) }
    }

    pub fn rules_out(self, probability: f64) -> bool {
        probability < self.level
    }

    /// By the two-sample Dvoretzky–Kiefer–Wolfowitz bound, which ties only make safer.
    pub fn rules_out_distance(self, distance: f64, old: u64, new: u64) -> bool {
        let effective = old as f64 * new as f64 / (old as f64 + new as f64);
        old.min(new) >= FEWEST_VALUES && self.rules_out(2.0 * (-2.0 * effective * distance * distance).exp())
    }

    /// That the `beyond` most extreme values at either end would all be new ones.
    pub fn rules_out_extremes(self, beyond: u64, old: u64, new: u64) -> bool {
        old.min(new) >= FEWEST_VALUES
            && self.rules_out(2.0 * (new as f64 / (old as f64 + new as f64)).powf(beyond as f64))
    }

    /// That the old and new counts of each label come from one distribution.
    pub fn rules_out_counts(self, counts: impl Iterator<Item = [f64; 2]>) -> bool {
        let mut counts: Vec<_> = counts.collect();
        let totals = counts.iter().fold([0.0; 2], |sum, cell| add(sum, *cell));
        let (fewer, all) = (totals[0].min(totals[1]), totals[0] + totals[1]);
        if fewer < FEWEST_VALUES as f64 {
            return false;
        }
        // A stable sort on the sum alone: pooling must not favour either side.
        counts.sort_by(|a, b| (a[0] + a[1]).total_cmp(&(b[0] + b[1])));
        let (mut cells, mut pool) = (Vec::new(), [0.0; 2]);
        for cell in counts {
            pool = add(pool, cell);
            if (pool[0] + pool[1]) * fewer / all >= FEWEST_EXPECTED {
                cells.push(std::mem::take(&mut pool));
            }
        }
        let [.., _, last] = cells.as_mut_slice() else { return false };
        *last = add(*last, pool);
        let (mut pearson, mut likelihood) = (0.0, 0.0);
        for cell in &cells {
            for (seen, total) in cell.iter().zip(totals) {
                let expected = (cell[0] + cell[1]) * total / all;
                pearson += (seen - expected).powi(2) / expected;
                likelihood += if *seen > 0.0 { 2.0 * seen * (seen / expected).ln() } else { 0.0 };
            }
        }
        // Each statistic overstates where the other does not: rare cells that are full, or empty.
        self.rules_out(chi_squared_tail(f64::min(pearson, likelihood), cells.len() - 1))
    }
}

fn add(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0] + b[0], a[1] + b[1]]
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

#[cfg(test)]
mod tests {
    use super::*;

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
        assert!(Chance::among(1).rules_out_distance(0.2, 200, 200));
        assert!(!Chance::among(200).rules_out_distance(0.2, 200, 200));
        assert!(!Chance::among(1).rules_out_distance(1.0, 9, 1000));
    }
}
