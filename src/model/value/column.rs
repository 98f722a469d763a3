//! One column of one batch, held in polars buffers.

use polars_arrow::bitmap::{Bitmap, MutableBitmap};
use polars_buffer::Buffer;

use super::cell::Cell;
use super::number::Number;
use super::texts::Texts;

/// A column's cells. What a null row holds here means nothing.
#[derive(Debug, Clone)]
pub(crate) enum Values {
    Null,
    /// Integers, and booleans as 0 and 1.
    Int(Buffer<i64>),
    /// `exact` holds, by rising row, the digits of the numbers that a double only approximates.
    Float {
        values: Buffer<f64>,
        exact: Vec<(usize, Box<str>)>,
    },
    Time {
        ticks: Buffer<i64>,
        nanos_per_tick: i64,
    },
    Text(Texts),
}

impl Values {
    pub fn from_numbers(numbers: impl Iterator<Item = Number>) -> Self {
        let mut exact = Vec::new();
        let values = numbers.enumerate().map(|(row, number)| {
            let (value, digits) = number.into_float();
            if let Some(digits) = digits {
                exact.push((row, digits));
            }
            value
        });
        Self::Float { values: values.collect(), exact }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Column {
    pub rows: usize,
    pub values: Values,
    /// Unset for each null; absent when there is none.
    pub validity: Option<Bitmap>,
    /// Nulls that the source holds as something: `N/A`, a NaN, a string of spaces.
    pub spelled_nulls: usize,
}

impl Column {
    pub fn new(rows: usize, values: Values, validity: Option<Bitmap>) -> Self {
        let validity = validity.filter(|bits| bits.unset_bits() > 0);
        Self { rows, values, validity, spelled_nulls: 0 }
    }

    pub fn null(rows: usize) -> Self {
        Self::new(rows, Values::Null, Some(Bitmap::new_zeroed(rows)))
    }

    pub fn nulls(&self) -> usize {
        self.validity.as_ref().map_or(0, Bitmap::unset_bits)
    }

    /// The cells of these rows, which are in rising order.
    pub fn take(&self, rows: &[usize]) -> Self {
        fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Buffer<T> {
            rows.iter().map(|row| values[*row]).collect()
        }
        let values = match &self.values {
            Values::Null => Values::Null,
            Values::Int(values) => Values::Int(pick(values, rows)),
            Values::Float { values, exact } => {
                let moved =
                    exact.iter().filter_map(|(row, digits)| Some((rows.binary_search(row).ok()?, digits.clone())));
                Values::Float { values: pick(values, rows), exact: moved.collect() }
            }
            Values::Time { ticks, nanos_per_tick } => {
                Values::Time { ticks: pick(ticks, rows), nanos_per_tick: *nanos_per_tick }
            }
            Values::Text(texts) => Values::Text(texts.take(rows)),
        };
        let validity = self.validity.as_ref().map(|bits| rows.iter().map(|row| bits.get_bit(*row)).collect());
        let mut column = Self::new(rows.len(), values, validity);
        // Only their number is known, so they are told from other nulls only where there are no others.
        if self.spelled_nulls == self.nulls() {
            column.spelled_nulls = column.nulls();
        }
        column
    }

    /// The reverse of [`Self::take`]: a column of `length` rows, with these cells in the `rows` and nulls between.
    pub fn spread(self, rows: &[usize], length: usize) -> Self {
        fn scatter<T: Copy + Default>(values: impl Iterator<Item = T>, rows: &[usize], length: usize) -> Buffer<T> {
            let mut all = vec![T::default(); length];
            for (row, value) in rows.iter().zip(values) {
                all[*row] = value;
            }
            all.into()
        }
        let mut validity = MutableBitmap::from_len_zeroed(length);
        self.for_each_valid(|cell| validity.set(rows[cell], true));
        let validity = validity.freeze();
        let values = match self.values {
            Values::Null => Values::Null,
            Values::Int(values) => Values::Int(scatter(values.iter().copied(), rows, length)),
            Values::Float { values, exact } => Values::Float {
                values: scatter(values.iter().copied(), rows, length),
                exact: exact.into_iter().map(|(cell, digits)| (rows[cell], digits)).collect(),
            },
            Values::Time { ticks, nanos_per_tick } => {
                Values::Time { ticks: scatter(ticks.iter().copied(), rows, length), nanos_per_tick }
            }
            Values::Text(Texts::Spans { bytes, spans, stride }) => {
                let spans = scatter(spans.iter().step_by(stride).copied(), rows, length);
                Values::Text(Texts::Spans { bytes, spans, stride: 1 })
            }
            Values::Text(texts) => Values::Text(Texts::build(length, Some(&validity), |row, out| {
                out.extend_from_slice(texts.get(rows.partition_point(|other| *other < row)));
            })),
        };
        Self { spelled_nulls: self.spelled_nulls, ..Self::new(length, values, Some(validity)) }
    }

    /// Calls `visit` with each row that is not null, in order.
    #[inline]
    pub fn for_each_valid(&self, visit: impl FnMut(usize)) {
        match &self.validity {
            None => (0..self.rows).for_each(visit),
            Some(bits) => bits.true_idx_iter().for_each(visit),
        }
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        if self.validity.as_ref().is_some_and(|bits| !bits.get_bit(row)) {
            return Cell::Null;
        }
        match &self.values {
            Values::Null => Cell::Null,
            Values::Int(values) => Cell::Int(values[row]),
            Values::Float { values, exact } => match exact.binary_search_by_key(&row, |(exact_row, _)| *exact_row) {
                Ok(found) => Cell::exact(values[row], &exact[found].1),
                Err(_) => Cell::float(values[row]),
            },
            Values::Time { ticks, nanos_per_tick } => Cell::Time(i128::from(ticks[row]) * i128::from(*nanos_per_tick)),
            Values::Text(texts) => Cell::Text(texts.get(row)),
        }
    }
}
