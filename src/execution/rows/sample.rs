//! Some rows of one version, held in memory by column.
//!
//! Rows stand in the order of their hashes. So a row's neighbour is as good as a random other row,
//! and a sample that holds every row does not depend on the order of the file.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::layout::Field;
use super::record::{Cells, Encoded};
use crate::model::value::hash::{Hasher, mix};
use crate::model::value::time::NANOS_PER_SECOND;
use crate::model::value::{Cell, Family, LogicalType};
use crate::model::{ColumnProfile, Side, View};

/// A sample holds at most about this many rows, cells and bytes.
#[derive(Clone, Copy)]
pub(in crate::execution) struct SampleLimits {
    rows: u64,
    cells: u64,
    bytes: u64,
}

impl SampleLimits {
    pub const LOCAL: Self = Self { rows: 100_000, cells: 1_000_000, bytes: 32 << 20 };
    /// These must be downloaded.
    pub const CLUSTER: Self = Self { rows: 10_000, cells: 200_000, bytes: 2 << 20 };

    /// How many rows of these columns it takes.
    pub fn rows_of<'a>(self, columns: impl Iterator<Item = &'a ColumnProfile>) -> u64 {
        const LEAST_ROWS: u64 = 200;
        const NUMBER_BYTES: u64 = 17;
        let (mut cells, mut bytes) = (0, 0);
        for column in columns {
            cells += 1;
            // Nine in ten texts are no longer than `long`, which stops counting at 511.
            bytes += column
                .text
                .as_ref()
                .map_or(NUMBER_BYTES, |text| if text.long < 511 { text.long + 2 } else { text.longest });
        }
        let fitting = (self.cells / u64::max(cells, 1)).min(self.bytes / bytes.max(1));
        fitting.clamp(LEAST_ROWS, self.rows)
    }
}

/// The share of the rows that a sample takes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::execution) struct SampleRate(f64);

impl SampleRate {
    pub const ALL: Self = Self(1.0);

    /// To get about `wanted` of `rows`, or all of them if they are no more.
    pub fn to_get(wanted: u64, rows: u64) -> Self {
        Self((wanted as f64 / rows.max(1) as f64).min(1.0))
    }

    pub fn share(self) -> f64 {
        self.0
    }

    pub fn is_complete(self) -> bool {
        self.0 >= 1.0
    }

    #[inline]
    pub fn takes(self, hash: u64) -> bool {
        hash <= (self.0 * u64::MAX as f64) as u64
    }

    /// Chooses by a row's place. The two sides choose independently.
    #[inline]
    pub fn takes_row(self, side: Side, batch: usize, row: usize) -> bool {
        self.takes(mix(((batch as u64) << 33 | (side as u64) << 32 | row as u64).wrapping_add(0x9e37_79b9_7f4a_7c15)))
    }
}

/// A cell. Equal cells have equal hashes.
#[derive(Debug, Clone, Copy)]
pub(in crate::execution) struct Datum {
    pub hash: u64,
    /// A number, or a time in seconds. NaN for text and null.
    pub number: f64,
}

impl Datum {
    fn of(cell: Cell<'_>) -> Self {
        let number = match cell {
            Cell::Time(nanos) => nanos as f64 / NANOS_PER_SECOND as f64,
            _ => cell.nearest().unwrap_or(f64::NAN),
        };
        Self { hash: Hasher::FIRST.cell(cell), number }
    }

    pub fn is_null(self) -> bool {
        self.hash == Hasher::FIRST.cell(Cell::Null)
    }
}

pub(in crate::execution) struct SampleColumn {
    /// The new name, where both versions have the column.
    pub name: String,
    /// `None` where this side lacks the column, which is then all null.
    pub view: Option<View>,
    pub logical: LogicalType,
    pub values: Vec<Datum>,
    texts: HashMap<u64, String>,
}

impl SampleColumn {
    pub fn family(&self) -> Family {
        self.logical.family()
    }

    pub fn text(&self, value: Datum) -> Option<&str> {
        self.texts.get(&value.hash).map(String::as_str)
    }

    /// Each distinct text with its hash, in no order.
    pub fn texts(&self) -> impl Iterator<Item = (u64, &str)> {
        self.texts.iter().map(|(hash, text)| (*hash, text.as_str()))
    }

    /// Numbers come back as their nearest doubles, and times to the millisecond.
    pub fn cell(&self, value: Datum) -> Cell<'_> {
        if value.number.is_nan() {
            self.text(value).map_or(Cell::Null, |text| Cell::Text(text.as_bytes()))
        } else if self.family() == Family::Time {
            Cell::Time((value.number * 1e3).round() as i128 * 1_000_000)
        } else {
            Cell::float(value.number)
        }
    }

    /// Null is spelled as nothing.
    pub fn spell(&self, value: Datum) -> String {
        self.cell(value).spell(&self.logical).unwrap_or_default().into_owned()
    }
}

pub(in crate::execution) struct Sample {
    /// One for each field of the layout that it was drawn with.
    pub columns: Vec<SampleColumn>,
    pub rows: usize,
}

impl Sample {
    pub(super) fn new(fields: &[Field], side: Side, records: &[&[u8]]) -> Self {
        let mut cells: Vec<Vec<Encoded<'_>>> = fields.iter().map(|_| Vec::with_capacity(records.len())).collect();
        for record in records {
            for (column, cell) in cells.iter_mut().zip(Cells(record)) {
                column.push(cell);
            }
        }
        let columns = fields.par_iter().zip(cells).map(|(field, cells)| decode_column(field, side, &cells)).collect();
        Self { columns, rows: records.len() }
    }

    /// One hash for each row, over these columns.
    pub fn hash_rows(&self, columns: &[usize]) -> Vec<u64> {
        (0..self.rows).map(|row| self.hash_row(columns, row)).collect()
    }

    pub fn hash_row(&self, columns: &[usize], row: usize) -> u64 {
        columns.iter().map(|column| self.hash_cell(*column, row)).fold(0, u64::wrapping_add)
    }

    /// What a cell adds to its row's hash, so that a column can be taken out again by subtraction.
    pub fn hash_cell(&self, column: usize, row: usize) -> u64 {
        mix(self.columns[column].values[row].hash.wrapping_add(column as u64))
    }
}

fn decode_column(field: &Field, side: Side, cells: &[Encoded<'_>]) -> SampleColumn {
    let mut texts = HashMap::new();
    let mut values = Vec::with_capacity(cells.len());
    for cell in cells.iter().map(|cell| cell.cell()) {
        let value = Datum::of(cell);
        if let Cell::Text(text) = cell {
            texts.entry(value.hash).or_insert_with(|| String::from_utf8_lossy(text).into_owned());
        }
        values.push(value);
    }
    let view = field.on(side).map(|reading| reading.view);
    SampleColumn { name: field.name.clone(), view, logical: field.logical(side).clone(), values, texts }
}

/// Samples of both versions in which each row's fate is known. The kept and the removed rows together are a
/// uniform sample of the old version.
pub(in crate::execution) struct AlignedSample {
    pub old: Sample,
    pub new: Sample,
    /// A row of `old`, and its partner in `new`.
    pub kept: Vec<(usize, usize)>,
    pub removed: Vec<usize>,
    pub added: Vec<usize>,
    pub old_rate: SampleRate,
    /// Added rows are often few, so they have a rate of their own.
    pub added_rate: SampleRate,
}
