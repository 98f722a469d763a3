//! The statistics of a column of numbers or times.

use serde::{Deserialize, Serialize};

pub(crate) const QUANTILE_LEVELS: [f64; 11] = [0.0, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 1.0];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Numbers {
    /// `None` where it overflows.
    pub mean: Option<f64>,
    pub std: Option<f64>,
    /// At [`QUANTILE_LEVELS`], interpolated.
    pub quantiles: Vec<f64>,
    /// Absent from profiles written by 0.8.2.
    pub grid: Option<Grid>,
}

/// Exact points of the distribution of the finite values: every value if they are few, else the
/// values at evenly spaced ranks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Grid {
    pub values: Vec<f64>,
    /// How many values are less than each.
    pub below: Vec<u64>,
    /// How many equal it.
    pub ties: Vec<u64>,
    /// Every value is a whole number, or every time a midnight.
    pub whole: bool,
    pub infinite: u64,
}

impl Grid {
    pub fn count(&self) -> u64 {
        self.below.last().zip(self.ties.last()).map_or(0, |(below, ties)| below + ties)
    }

    pub fn is_complete(&self) -> bool {
        self.ties.iter().sum::<u64>() == self.count()
    }

    /// The value of this rank, counted from 0, if the grid holds it.
    pub fn at_rank(&self, rank: u64) -> Option<f64> {
        let index = self.below.partition_point(|below| *below <= rank).checked_sub(1)?;
        if rank < self.below[index] + self.ties[index] { Some(self.values[index]) } else { None }
    }

    /// The first and the last rank of each value.
    pub fn ends_of_ties(&self) -> impl Iterator<Item = u64> {
        self.below.iter().zip(&self.ties).flat_map(|(below, ties)| [*below, below + ties - 1])
    }

    /// Whether it could have been made from any values. A stored one may have been edited.
    pub fn is_sound(&self) -> bool {
        let points = self.values.len();
        if self.below.first() != Some(&0) || self.below.len() != points || self.ties.len() != points {
            return false;
        }
        let mut passed = 0;
        for (&below, &ties) in self.below.iter().zip(&self.ties) {
            match below.checked_add(ties) {
                Some(through) if ties > 0 && below >= passed => passed = through,
                _ => return false,
            }
        }
        self.values.is_sorted_by(|a, b| a < b)
    }

    pub fn push(&mut self, value: f64, below: u64, ties: u64) {
        self.values.push(value);
        self.below.push(below);
        self.ties.push(ties);
    }
}
