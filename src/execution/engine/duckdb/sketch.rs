//! Estimates a column's order in one pass and fixed memory. No result depends on the order of the values.
//!
//! A histogram stands in for the sorted values, and HyperLogLog counts the distinct ones. Both are
//! exact for as long as each value has a bin of its own.

use std::sync::Mutex;

use hashbrown::HashMap;

use crate::error::Result;
use crate::execution::engine::runs::Runs;
use crate::execution::engine::{Sorter, Visitor};
use crate::model::value::hash::mix;
use crate::progress::lock;

const MOST_BINS: usize = 8192;
/// HyperLogLog's precision: a standard error of 0.8%.
const REGISTER_BITS: u32 = 14;

#[derive(Default)]
pub(super) struct Sketch {
    histogram: Mutex<Histogram>,
}

/// Values that agree but for their last `shift` bits share a bin. Only bins in use are kept, so a
/// far value costs the others no precision.
#[derive(Default)]
struct Histogram {
    shift: u32,
    bins: HashMap<u64, Bin>,
    /// HyperLogLog's: for each bucket of hashes, one more than the most leading zeros seen.
    registers: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Bin {
    count: u64,
    least: u64,
    most: u64,
    sum: u128,
}

impl Bin {
    #[inline]
    fn absorb(&mut self, other: Self) {
        self.count += other.count;
        self.least = self.least.min(other.least);
        self.most = self.most.max(other.most);
        self.sum += other.sum;
    }
}

impl Histogram {
    #[inline]
    fn merge(&mut self, bin: Bin) {
        self.bins.entry(bin.least >> self.shift).and_modify(|known| known.absorb(bin)).or_insert(bin);
    }

    fn add(&mut self, values: impl Iterator<Item = (u64, u64)>) {
        self.registers.resize(1 << REGISTER_BITS, 0);
        for (value, count) in values {
            let hash = mix(value);
            let register = &mut self.registers[(hash >> (u64::BITS - REGISTER_BITS)) as usize];
            *register = (*register).max((hash << REGISTER_BITS).leading_zeros() as u8 + 1);
            self.merge(Bin { count, least: value, most: value, sum: u128::from(value) * u128::from(count) });
            while self.bins.len() > MOST_BINS {
                self.shift += 1;
                for bin in std::mem::take(&mut self.bins).into_values() {
                    self.merge(bin);
                }
            }
        }
    }

    /// The estimator of Flajolet, Fusy, Gandouet and Meunier.
    fn distinct(&self) -> u64 {
        let size = self.registers.len() as f64;
        let bias_correction = 0.7213 / (1.0 + 1.079 / size);
        let inverse_sum: f64 = self.registers.iter().map(|rank| 0.5f64.powi((*rank).into())).sum();
        let estimate = bias_correction * size * size / inverse_sum;
        let empty = self.registers.iter().filter(|rank| **rank == 0).count() as f64;
        if estimate <= 3.0 * size && empty > 0.0 {
            // For few values, linear counting is closer.
            return (size * (size / empty).ln()) as u64;
        }
        estimate as u64
    }
}

impl Sorter<u64> for Sketch {
    fn push(&self, values: &[u64]) -> Result<()> {
        lock(&self.histogram).add(values.iter().map(|value| (*value, 1)));
        Ok(())
    }

    fn weight(&self) -> u64 {
        0
    }

    fn estimate(&self, counted: &mut Vec<(u64, u64)>) -> Option<u64> {
        let mut histogram = lock(&self.histogram);
        histogram.add(counted.drain(..));
        if histogram.shift == 0 {
            // Each value has its own bin, so draining shows them all.
            return None;
        }
        // An estimate must never pass for the proof that a column is unique.
        let values: u64 = histogram.bins.values().map(|bin| bin.count).sum();
        Some(histogram.distinct().min(values - 1))
    }

    fn drain(self: Box<Self>, visit: Visitor<'_, u64>) -> Result<()> {
        let mut bins: Vec<Bin> = lock(&self.histogram).bins.values().copied().collect();
        bins.sort_unstable_by_key(|bin| bin.least);
        let mut runs = Runs::new(visit);
        // A bin stands for its least value, its greatest, and the others at their mean.
        for Bin { count, least, most, sum } in bins {
            runs.add(least, 1);
            if count > 2 {
                let between = sum - u128::from(least) - u128::from(most);
                runs.add((between / u128::from(count - 2)) as u64, count - 2);
            }
            if count > 1 {
                runs.add(most, 1);
            }
        }
        runs.finish();
        Ok(())
    }
}
