//! The statistics of numbers and times. All are taken from the values in rising order, so none
//! depends on the order of rows, the size of batches or the number of threads.

use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Column, SIGN, Values, float_key, float_of_key};
use crate::model::{Grid, Numbers, QUANTILE_LEVELS};

/// The finest grid that keeps a column's profile under 8 KB.
const GRID_STEPS: u64 = 160;
/// The mean and the variance are taken over this many distinct values at a time.
const MOMENT_BLOCK: usize = 1024;

/// How values map to integers of the same order, which is what engines sort.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scale {
    Integers,
    Floats,
    Ticks { nanos: i64 },
}

impl Scale {
    /// The value that a sort key stands for. Times are in seconds.
    #[inline]
    fn value(self, key: u64) -> f64 {
        let integer = (key ^ SIGN) as i64;
        match self {
            Self::Integers => integer as f64,
            Self::Floats => float_of_key(key),
            Self::Ticks { nanos } if nanos >= NANOS_PER_SECOND => integer as f64 * (nanos / NANOS_PER_SECOND) as f64,
            Self::Ticks { nanos } => integer as f64 / (NANOS_PER_SECOND as f64 / nanos as f64),
        }
    }
}

/// Replaces `keys` with the sort keys of the column's values. Returns how many are infinite.
pub(super) fn fill_sort_keys(column: &Column, keys: &mut Vec<u64>) -> u64 {
    fn gather<T: Copy>(column: &Column, values: &[T], keys: &mut Vec<u64>, key: impl Fn(T) -> u64) {
        match column.validity {
            None => keys.extend(values.iter().copied().map(key)),
            Some(_) => column.for_each_valid(|row| keys.push(key(values[row]))),
        }
    }
    keys.clear();
    match &column.values {
        Values::Int(values) | Values::Time { ticks: values, .. } => {
            gather(column, values, keys, |value| value as u64 ^ SIGN)
        }
        Values::Float { values, .. } => {
            gather(column, values, keys, float_key);
            // Floats are compared several at once, which their keys are not on every processor.
            if values.iter().fold(true, |are_finite, value| are_finite & (value.abs() < f64::INFINITY)) {
                return 0;
            }
            let infinities = [f64::NEG_INFINITY, f64::INFINITY].map(float_key);
            return keys.iter().filter(|key| infinities.contains(key)).count() as u64;
        }
        Values::Null | Values::Text(_) => {}
    }
    0
}

/// Takes a column's distinct values in rising order, with their counts, and keeps only a summary.
pub(super) struct NumberSummary {
    scale: Scale,
    finite: u64,
    infinite: u64,
    distinct: u64,
    /// The finite values not yet summarised, with their counts.
    block: Vec<(f64, u64)>,
    /// Of the values in earlier blocks.
    moments: Moments,
    /// The ranks whose values are still wanted, last first.
    wanted_ranks: Vec<u64>,
    /// The values at the wanted ranks that have been passed.
    ranked: Grid,
    /// Every value, for as long as they are few.
    all_values: Option<Grid>,
    /// Whether every number is an integer, or every time a midnight.
    is_whole: bool,
}

impl NumberSummary {
    /// For a column of `values` cells that are not null, of which `infinite` are infinite.
    pub fn new(scale: Scale, values: u64, infinite: u64) -> Self {
        let finite = values - infinite;
        let mut wanted_ranks = wanted_ranks(finite);
        wanted_ranks.reverse();
        Self {
            scale,
            finite,
            infinite,
            distinct: 0,
            block: Vec::new(),
            moments: Moments::default(),
            wanted_ranks,
            ranked: Grid::default(),
            all_values: Some(Grid::default()),
            is_whole: true,
        }
    }

    /// For values that were sorted elsewhere. `ranked` has those at the [`wanted_ranks`]. `None` if it lacks one.
    pub fn of_ranked(ranked: Grid, moments: Moments, infinite: u64, is_whole: bool) -> Option<Numbers> {
        let empty = Self::new(Scale::Floats, moments.count + infinite, infinite);
        Self { ranked, moments, is_whole, all_values: None, ..empty }.finish()
    }

    pub fn distinct(&self) -> u64 {
        self.distinct
    }

    /// Takes the next sort keys, each with its count.
    pub fn add(&mut self, runs: &[(u64, u64)]) {
        // Each arm has its scale fixed, so that the loop over the runs does not ask again.
        match self.scale {
            Scale::Integers => self.add_values(runs, |key| Scale::Integers.value(key)),
            Scale::Floats => self.add_values(runs, |key| Scale::Floats.value(key)),
            Scale::Ticks { nanos } => self.add_values(runs, |key| Scale::Ticks { nanos }.value(key)),
        }
    }

    fn add_values(&mut self, runs: &[(u64, u64)], value_of: impl Fn(u64) -> f64) {
        self.distinct += runs.len() as u64;
        for &(key, count) in runs {
            let value = value_of(key);
            match self.block.last_mut() {
                // Long integers can share a double.
                Some((last, last_count)) if *last == value => *last_count += count,
                _ if value.is_infinite() => {}
                _ => {
                    if self.block.len() == MOMENT_BLOCK {
                        self.flush();
                    }
                    self.block.push((value, count));
                }
            }
        }
    }

    fn flush(&mut self) {
        let Some(moments) = Moments::of(&self.block) else { return };
        self.is_whole = self.is_whole && self.block_is_whole();
        if self.all_values.as_ref().is_some_and(|grid| grid.values.len() + self.block.len() > GRID_STEPS as usize) {
            self.all_values = None;
        }
        let end_rank = self.moments.count + moments.count;
        let holds_wanted_rank = self.wanted_ranks.last().is_some_and(|rank| *rank < end_rank);
        if holds_wanted_rank || self.all_values.is_some() {
            self.record_values();
        }
        self.moments.merge(&moments);
        self.block.clear();
    }

    fn block_is_whole(&self) -> bool {
        let unit = match self.scale {
            Scale::Integers => return true,
            Scale::Floats => 1.0,
            Scale::Ticks { .. } => SECONDS_PER_DAY as f64,
        };
        self.block.iter().all(|(value, _)| (value / unit).fract() == 0.0)
    }

    /// Copies from the block the values that the grids need.
    fn record_values(&mut self) {
        let mut below = self.moments.count;
        for &(value, ties) in &self.block {
            let mut is_wanted = false;
            while self.wanted_ranks.pop_if(|rank| *rank < below + ties).is_some() {
                is_wanted = true;
            }
            if is_wanted {
                self.ranked.push(value, below, ties);
            }
            if let Some(all_values) = &mut self.all_values {
                all_values.push(value, below, ties);
            }
            below += ties;
        }
    }

    /// `None` if no value is finite.
    pub fn finish(mut self) -> Option<Numbers> {
        self.flush();
        let quantiles = QUANTILE_LEVELS.iter().map(|level| self.quantile(*level)).collect::<Option<_>>()?;
        let grid = match self.all_values.take() {
            Some(all_values) => all_values,
            None => self.sampled_grid(),
        };
        let variance = self.moments.squared_deviations / self.finite as f64;
        Some(Numbers {
            mean: if_finite(self.moments.mean),
            std: if_finite(variance.sqrt()),
            quantiles,
            grid: Some(Grid { whole: self.is_whole, infinite: self.infinite, ..grid }),
        })
    }

    /// Interpolates linearly between the two nearest values.
    fn quantile(&self, level: f64) -> Option<f64> {
        let QuantilePosition { lower_rank, upper_rank, fraction } = QuantilePosition::new(level, self.finite);
        let low = self.ranked.at_rank(lower_rank)?;
        let high = self.ranked.at_rank(upper_rank)?;
        let value = low + (high - low) * fraction;
        if value.is_finite() {
            return Some(value);
        }
        // The gap between two huge values overflowed.
        Some(low * (1.0 - fraction) + high * fraction)
    }

    /// The values at the grid's ranks, without those that were kept only for a quantile.
    fn sampled_grid(&self) -> Grid {
        let ranks = grid_ranks(self.finite);
        let mut grid = Grid::default();
        for (index, &value) in self.ranked.values.iter().enumerate() {
            let below = self.ranked.below[index];
            let ties = self.ranked.ties[index];
            if ranks.iter().any(|rank| (below..below + ties).contains(rank)) {
                grid.push(value, below, ties);
            }
        }
        grid
    }
}

fn if_finite(value: f64) -> Option<f64> {
    if value.is_finite() { Some(value) } else { None }
}

/// What the mean and the variance are made of.
#[derive(Default)]
pub(super) struct Moments {
    pub count: u64,
    pub mean: f64,
    /// The sum of the squared distances from the mean.
    pub squared_deviations: f64,
}

impl Moments {
    /// Of values with their counts. `None` if there are none.
    fn of(runs: &[(f64, u64)]) -> Option<Self> {
        // Distances from the first value are small, so their sum loses little precision.
        let &(origin, _) = runs.first()?;
        let count: u64 = runs.iter().map(|(_, count)| count).sum();
        let mean = origin + weighted_sum(runs, |value| value - origin) / count as f64;
        let squared_deviations = weighted_sum(runs, |value| (value - mean) * (value - mean));
        Some(Self { count, mean, squared_deviations })
    }

    /// The pairwise update of Chan, Golub and LeVeque.
    pub fn merge(&mut self, other: &Self) {
        let share = other.count as f64 / (self.count + other.count) as f64;
        let step = other.mean - self.mean;
        self.squared_deviations += other.squared_deviations + step * (step * (self.count as f64 * share));
        self.mean += step * share;
        self.count += other.count;
    }
}

/// Sums in four lanes, which the processor adds side by side.
fn weighted_sum(runs: &[(f64, u64)], term: impl Fn(f64) -> f64) -> f64 {
    let mut lanes = [0.0; 4];
    for four in runs.chunks(4) {
        for (lane, &(value, count)) in lanes.iter_mut().zip(four) {
            // A signed integer becomes a double in one instruction, and an unsigned one does not.
            *lane += term(value) * count as i64 as f64;
        }
    }
    lanes.iter().sum()
}

/// The two ranks around a quantile, and how far between them it lies.
struct QuantilePosition {
    lower_rank: u64,
    upper_rank: u64,
    fraction: f64,
}

impl QuantilePosition {
    fn new(level: f64, count: u64) -> Self {
        let last = count.saturating_sub(1);
        let position = level * last as f64;
        let lower_rank = position as u64;
        Self { lower_rank, upper_rank: last.min(lower_rank + 1), fraction: position.fract() }
    }
}

/// Those of the grid and of the quantiles among `count` values, in rising order.
pub(super) fn wanted_ranks(count: u64) -> Vec<u64> {
    let mut ranks = grid_ranks(count);
    for level in QUANTILE_LEVELS {
        let position = QuantilePosition::new(level, count);
        ranks.extend([position.lower_rank, position.upper_rank]);
    }
    ranks.sort_unstable();
    ranks.dedup();
    ranks
}

/// Even steps and the 1% that outliers are judged at, the same from both ends, so that a change of
/// sign maps the grid onto itself. They come in no order.
fn grid_ranks(count: u64) -> Vec<u64> {
    let last = count.saturating_sub(1);
    let mut ranks = vec![last / 100, last - last / 100];
    for step in 0..=GRID_STEPS / 2 {
        let rank = (u128::from(last) * u128::from(step) / u128::from(GRID_STEPS)) as u64;
        ranks.extend([rank, last - rank]);
    }
    ranks
}
