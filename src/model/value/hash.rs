//! Hashes of canonical values. They are stored in profiles, so they must never change.

use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use super::{Cell, Column, Values};

/// A bijection that spreads every input bit over the output (the SplitMix64 finaliser).
#[inline]
pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// One of a family of independent hash functions. It has a seed for each kind of cell, so that cells
/// of two kinds with the same bits hash apart.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hasher {
    null: u64,
    int: u64,
    float: u64,
    time: u64,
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
        hashes.clear();
        match &column.values {
            Values::Int(values) => hashes.extend(values.iter().map(|value| self.cell(Cell::Int(*value)))),
            Values::Float { values, exact } => {
                hashes.extend(values.iter().map(|value| self.cell(Cell::float(*value))));
                for (row, digits) in exact {
                    hashes[*row] = self.cell(Cell::exact(values[*row], digits));
                }
            }
            Values::Time { ticks, nanos_per_tick } => {
                let unit = i128::from(*nanos_per_tick);
                hashes.extend(ticks.iter().map(|tick| self.cell(Cell::Time(i128::from(*tick) * unit))));
            }
            Values::Text(texts) => hashes.extend(texts.iter().map(|text| self.cell(Cell::Text(text)))),
            Values::Null => hashes.resize(column.rows, self.null),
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

/// Adds one column to the running hashes of a batch's rows.
pub(crate) fn add_to_rows(rows: &mut [u64], cells: &[u64], weight: u64) {
    for (row, cell) in rows.iter_mut().zip(cells) {
        *row = row.wrapping_add(cell.wrapping_mul(weight));
    }
}
