//! Hashes of canonical values. They are stored in profiles, so they must never change.

use multiversion::multiversion;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use super::{Cell, Column, Values};

/// What [`mix`] shifts by, and multiplies by between the shifts.
pub(crate) const MIX_SHIFTS: [u32; 3] = [30, 27, 31];
pub(crate) const MIX_FACTORS: [u64; 2] = [0xbf58_476d_1ce4_e5b9, 0x94d0_49bb_1331_11eb];

/// A bijection that spreads every input bit over the output (the SplitMix64 finaliser).
#[inline(always)]
pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> MIX_SHIFTS[0])).wrapping_mul(MIX_FACTORS[0]);
    bits = (bits ^ (bits >> MIX_SHIFTS[1])).wrapping_mul(MIX_FACTORS[1]);
    bits ^ (bits >> MIX_SHIFTS[2])
}

/// One of a family of independent hash functions. It has a seed for each kind of cell, so that cells
/// of two kinds with the same bits hash apart.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hasher {
    null: u64,
    pub int: u64,
    pub float: u64,
    pub time: u64,
    exact: u64,
    text: u64,
}

impl Hasher {
    /// The one that fingerprints use.
    pub const FIRST: Self = Self {
        null: 0x6a09_e667_f3bc_c908,
        int: 0xbb67_ae85_84ca_a73b,
        float: 0x3c6e_f372_fe94_f82b,
        time: 0xa54f_f53a_5f1d_36f1,
        exact: 0x510e_527f_ade6_82d1,
        text: 0,
    };

    /// Widens a hash where many values are compared with many.
    pub const SECOND: Self = Self {
        null: 0xcbbb_9d5d_c105_9ed8,
        int: 0x629a_292a_367c_d507,
        float: 0x9159_015a_3070_dd17,
        time: 0x152f_ecd8_f70e_5939,
        exact: 0x6733_2667_ffc0_0b31,
        text: 0x8eb4_4a87_6858_1511,
    };

    #[inline(always)]
    pub fn cell(&self, cell: Cell<'_>) -> u64 {
        match cell {
            Cell::Null => self.null,
            Cell::Int(value) => mix(value as u64 ^ self.int),
            Cell::Float(value) => mix(value.to_bits() ^ self.float),
            Cell::Exact(_, digits) => xxh3_64_with_seed(digits.as_bytes(), self.exact),
            Cell::Time(nanos) => {
                mix((nanos as u64).wrapping_add(((nanos >> 64) as u64 ^ self.time).wrapping_mul(self.time)))
            }
            Cell::Text(text) => self.wide_text(text) as u64,
        }
    }

    /// The low half is the text's cell hash.
    #[inline]
    pub fn wide_text(&self, text: &[u8]) -> u128 {
        xxh3_128_with_seed(text, self.text)
    }

    /// Replaces `hashes` with the hash of each cell of the column.
    pub fn column(&self, column: &Column, hashes: &mut Vec<u64>) {
        match &column.values {
            Values::Int(values) => hash_integers(values, self.int, hashes),
            Values::Float { values, exact } => {
                if !hash_small_floats(values, [self.int, self.float], hashes) {
                    hashes.clear();
                    hashes.extend(values.iter().map(|value| self.cell(Cell::float(*value))));
                }
                for (row, digits) in exact {
                    hashes[*row] = self.cell(Cell::exact(values[*row], digits));
                }
            }
            Values::Time { ticks, nanos_per_tick } => {
                if !hash_near_times(ticks, *nanos_per_tick, self.time, hashes) {
                    let unit = i128::from(*nanos_per_tick);
                    hashes.clear();
                    hashes.extend(ticks.iter().map(|tick| self.cell(Cell::Time(i128::from(*tick) * unit))));
                }
            }
            Values::Text(texts) => {
                hashes.clear();
                hashes.extend(texts.iter().map(|text| self.cell(Cell::Text(text))));
            }
            Values::Null => *hashes = vec![self.null; column.rows],
        }
        if let Some(validity) = &column.validity {
            let nulls = !validity;
            for row in nulls.true_idx_iter() {
                hashes[row] = self.null;
            }
        }
    }
}

/// What a column's cell hashes are multiplied by in a row's hash. It comes from the name, so the
/// order of columns does not matter, and it is odd, so no bit is lost.
pub(crate) fn column_weight(name: &str) -> u64 {
    xxh3_64_with_seed(name.as_bytes(), 1) | 1
}

// The loops below give what `Hasher::cell` gives, without a branch. The processor's vector instructions are chosen at run time.

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn hash_integers(values: &[i64], seed: u64, hashes: &mut Vec<u64>) {
    hashes.resize(values.len(), 0);
    for (hash, value) in hashes.iter_mut().zip(values) {
        *hash = mix(*value as u64 ^ seed);
    }
}

/// False if a value is too great for this way of telling whole numbers.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn hash_small_floats(values: &[f64], seeds: [u64; 2], hashes: &mut Vec<u64>) -> bool {
    // Adding this rounds a small value to a whole number, and leaves that in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    const SMALL: f64 = (1_u64 << 51) as f64;
    let [int_seed, float_seed] = seeds;
    let mut all_are_small = true;
    hashes.resize(values.len(), 0);
    for (hash, value) in hashes.iter_mut().zip(values) {
        let shifted = value + ROUNDER;
        let whole = shifted.to_bits().wrapping_sub(ROUNDER.to_bits());
        *hash = mix(if shifted - ROUNDER == *value { whole ^ int_seed } else { value.to_bits() ^ float_seed });
        all_are_small &= value.abs() < SMALL;
    }
    all_are_small
}

/// False if a time in nanoseconds does not fit 64 bits.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn hash_near_times(ticks: &[i64], nanos_per_tick: i64, seed: u64, hashes: &mut Vec<u64>) -> bool {
    let farthest = (i64::MAX / nanos_per_tick).unsigned_abs();
    let mut all_are_near = true;
    hashes.resize(ticks.len(), 0);
    for (hash, tick) in hashes.iter_mut().zip(ticks) {
        let nanos = tick.wrapping_mul(nanos_per_tick);
        *hash = mix((nanos as u64).wrapping_add(((nanos >> 63) as u64 ^ seed).wrapping_mul(seed)));
        all_are_near &= tick.unsigned_abs() <= farthest;
    }
    all_are_near
}

/// Adds one column to the running hashes of a batch's rows.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(crate) fn add_to_rows(rows: &mut [u64], cells: &[u64], weight: u64) {
    for (row, cell) in rows.iter_mut().zip(cells) {
        *row = row.wrapping_add(cell.wrapping_mul(weight));
    }
}

/// The fingerprint of some rows. Each is mixed first, or cells could move between rows unnoticed.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
pub(crate) fn sum_of_rows(rows: &[u64]) -> u64 {
    let mut sum = 0_u64;
    for row in rows {
        sum = sum.wrapping_add(mix(*row));
    }
    sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_hashes_as_its_cells_do() {
        let small = [0.0, -0.0, 1.0, -7.0, 0.5, -2.5, 1e-300, 2e15, 2e15 + 0.25];
        let floats = |more: &[f64]| Values::Float { values: [&small, more].concat().into(), exact: Vec::new() };
        let times = |last| Values::Time {
            ticks: vec![0, -1, 1, 1 << 40, -(1 << 40), 5, 6, 7, last].into(),
            nanos_per_tick: 1000,
        };
        for (rows, values) in [
            (9, Values::Int(vec![0, 1, -1, i64::MIN, i64::MAX, 5, 6, 7, 8].into())),
            (9, floats(&[])),
            (12, floats(&[4e15 + 0.5, -1e19, f64::INFINITY])),
            (9, times(8)),
            (9, times(i64::MAX / 999)),
        ] {
            let (column, mut hashes) = (Column::new(rows, values, None), vec![1; 20]);
            Hasher::FIRST.column(&column, &mut hashes);
            assert!(hashes.into_iter().eq((0..rows).map(|row| Hasher::FIRST.cell(column.cell(row)))), "{column:?}");
        }
    }
}
