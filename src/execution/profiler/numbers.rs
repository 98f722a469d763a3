//! The statistics of numbers and times. All are taken from the values in rising order, so none
//! depends on the order of rows, the size of batches or the number of threads.

use crate::model::value::float_key;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Column, Values};
use crate::model::{Grid, Numbers, QUANTILE_LEVELS};

/// The finest grid that keeps a column's profile under 8 KB.
const GRID_STEPS: u64 = 160;
const SIGN: u64 = 1 << 63;
const MOMENT_BLOCK: usize = 1024;

/// How values map to integers of the same order, which is what engines sort.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Scale {
    Integers,
    Floats,
    Ticks { nanos: i64 },
}

impl Scale {
    #[inline]
    pub fn value(self, key: u64) -> f64 {
        let integer = (key ^ SIGN) as i64;
        match self {
            Self::Integers => integer as f64,
            Self::Floats => f64::from_bits(if key & SIGN == 0 { !key } else { key ^ SIGN }),
            Self::Ticks { nanos } if nanos >= NANOS_PER_SECOND => integer as f64 * (nanos / NANOS_PER_SECOND) as f64,
            Self::Ticks { nanos } => integer as f64 / (NANOS_PER_SECOND as f64 / nanos as f64),
        }
    }
}

/// Replaces `keys` with those of the column's values, and returns how many of them are infinite.
pub(super) fn keys_of(column: &Column, keys: &mut Vec<u64>) -> u64 {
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
            let infinities = [f64::NEG_INFINITY, f64::INFINITY].map(float_key);
            return keys.iter().filter(|key| infinities.contains(key)).count() as u64;
        }
        Values::Null | Values::Text(_) => {}
    }
    0
}

/// Takes distinct values in rising order, with their counts.
pub(super) struct Summary {
    scale: Scale,
    finite: u64,
    pub distinct: u64,
    /// The finite values not yet summarised, with their counts.
    pending: Vec<(f64, u64)>,
    passed: u64,
    mean: f64,
    squares: f64,
    /// The ranks whose values are wanted, last first.
    wanted: Vec<u64>,
    ranked: Grid,
    /// Every value, for as long as they are few.
    every: Option<Grid>,
    whole: bool,
    infinite: u64,
}

impl Summary {
    pub fn new(scale: Scale, values: u64, infinite: u64) -> Self {
        let finite = values - infinite;
        let mut wanted: Vec<u64> =
            grid_ranks(finite).chain(QUANTILE_LEVELS.iter().flat_map(|level| neighbours(*level, finite).0)).collect();
        wanted.sort_unstable_by(|a, b| b.cmp(a));
        let (ranked, every) = (Grid::default(), Some(Grid::default()));
        Self {
            scale,
            finite,
            distinct: 0,
            pending: Vec::new(),
            passed: 0,
            mean: 0.0,
            squares: 0.0,
            wanted,
            ranked,
            every,
            whole: true,
            infinite,
        }
    }

    pub fn add(&mut self, runs: &[(u64, u64)]) {
        self.distinct += runs.len() as u64;
        for &(key, count) in runs {
            let value = self.scale.value(key);
            match self.pending.last_mut() {
                // Long integers can share a double.
                Some(last) if last.0 == value => last.1 += count,
                _ if value.is_infinite() => {}
                _ => {
                    if self.pending.len() == MOMENT_BLOCK {
                        self.flush();
                    }
                    self.pending.push((value, count));
                }
            }
        }
    }

    fn flush(&mut self) {
        let Some(&(origin, _)) = self.pending.first() else { return };
        let count: u64 = self.pending.iter().map(|run| run.1).sum();
        let mean = origin + weighted_sum(&self.pending, |value| value - origin) / count as f64;
        let squares = weighted_sum(&self.pending, |value| (value - mean) * (value - mean));
        let (share, step) = (count as f64 / (self.passed + count) as f64, mean - self.mean);
        self.squares += squares + step * (step * (self.passed as f64 * share));
        self.mean += step * share;

        let unit = if matches!(self.scale, Scale::Ticks { .. }) { SECONDS_PER_DAY as f64 } else { 1.0 };
        self.whole = self.whole
            && (self.scale == Scale::Integers || self.pending.iter().all(|run| (run.0 / unit).fract() == 0.0));
        self.every = self.every.take().filter(|every| every.values.len() + self.pending.len() <= GRID_STEPS as usize);
        if self.every.is_some() || self.wanted.last().is_some_and(|rank| *rank < self.passed + count) {
            let mut below = self.passed;
            for &(value, ties) in &self.pending {
                if std::iter::from_fn(|| self.wanted.pop_if(|rank| *rank < below + ties)).count() > 0 {
                    self.ranked.push(value, below, ties);
                }
                self.every.iter_mut().for_each(|every| every.push(value, below, ties));
                below += ties;
            }
        }
        self.passed += count;
        self.pending.clear();
    }

    /// `None` if no value is finite.
    pub fn finish(mut self) -> Option<Numbers> {
        self.flush();
        let quantile = |level: &f64| {
            let ([low, high], share) = neighbours(*level, self.finite);
            let (low, high) = (self.ranked.at_rank(low)?, self.ranked.at_rank(high)?);
            Some(
                Some(low + (high - low) * share)
                    .filter(|value| value.is_finite())
                    .unwrap_or(low * (1.0 - share) + high * share),
            )
        };
        let quantiles = QUANTILE_LEVELS.iter().map(quantile).collect::<Option<_>>()?;
        let grid = self.every.unwrap_or_else(|| {
            let (ranks, mut grid) = (grid_ranks(self.finite).collect::<Vec<_>>(), Grid::default());
            let points = self.ranked.values.iter().zip(self.ranked.below.iter().zip(&self.ranked.ties));
            for (value, (below, ties)) in
                points.filter(|(_, (below, ties))| ranks.iter().any(|rank| (**below..*below + *ties).contains(rank)))
            {
                grid.push(*value, *below, *ties);
            }
            grid
        });
        let finite = |value: f64| value.is_finite().then_some(value);
        Some(Numbers {
            mean: finite(self.mean),
            std: finite((self.squares / self.finite as f64).sqrt()),
            quantiles,
            grid: Some(Grid { whole: self.whole, infinite: self.infinite, ..grid }),
        })
    }
}

/// In four lanes, which the processor adds side by side.
fn weighted_sum(runs: &[(f64, u64)], term: impl Fn(f64) -> f64) -> f64 {
    let mut lanes = [0.0; 4];
    for four in runs.chunks(4) {
        lanes.iter_mut().zip(four).for_each(|(lane, (value, count))| *lane += term(*value) * *count as i64 as f64);
    }
    lanes.iter().sum()
}

/// The two ranks around a quantile, and how far between them it lies.
fn neighbours(level: f64, count: u64) -> ([u64; 2], f64) {
    let last = count.saturating_sub(1);
    let position = level * last as f64;
    ([position as u64, last.min(position as u64 + 1)], position.fract())
}

/// Even steps and the 1% that outliers are judged at, the same from both ends, so that a change of
/// sign maps the grid onto itself.
fn grid_ranks(count: u64) -> impl Iterator<Item = u64> {
    let last = count.saturating_sub(1);
    let lower =
        (0..=GRID_STEPS / 2).map(move |step| (u128::from(last) * u128::from(step) / u128::from(GRID_STEPS)) as u64);
    lower.chain([last / 100]).flat_map(move |rank| [rank, last - rank])
}
