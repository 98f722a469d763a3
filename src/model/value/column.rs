//! One column of one batch, held in polars buffers.

use std::borrow::Cow;

use bigdecimal::BigDecimal;
use polars_arrow::array::{Array, BinaryViewArray};
use polars_arrow::bitmap::{Bitmap, MutableBitmap};
use polars_buffer::Buffer;

use super::number::Number;
use super::{LogicalType, number, time};

/// Where one cell lies in a block of text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// Blocks are bounded by the record limit, far below 4 GiB.
    #[inline]
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    #[inline]
    pub fn of(self, bytes: &[u8]) -> &[u8] {
        &bytes[self.start as usize..self.end as usize]
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }
}

/// Cells of UTF-8 text. A missing cell reads as empty, and [`Self::is_missing`] tells the two apart.
#[derive(Debug, Clone)]
pub(crate) enum Texts {
    /// Every `stride`th span of a tokenised block, so that no cell is copied.
    Spans {
        bytes: Buffer<u8>,
        spans: Buffer<Span>,
        stride: usize,
    },
    Views(BinaryViewArray),
}

impl Texts {
    /// Builds `rows` cells, each valid one from what `write` appends.
    pub fn build(rows: usize, validity: Option<&Bitmap>, mut write: impl FnMut(usize, &mut Vec<u8>)) -> Self {
        let mut cell = Vec::new();
        let mut views = polars_arrow::array::MutableBinaryViewArray::<[u8]>::with_capacity(rows);
        for row in 0..rows {
            if validity.is_some_and(|bits| !bits.get_bit(row)) {
                views.push_null();
                continue;
            }
            cell.clear();
            write(row, &mut cell);
            views.push_value(&cell);
        }
        Self::Views(views.freeze())
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Spans { spans, stride, .. } => spans.len().div_ceil(*stride),
            Self::Views(views) => views.len(),
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> &[u8] {
        match self {
            Self::Spans { bytes, spans, stride } => spans[row * stride].of(bytes),
            Self::Views(views) => views.get(row).unwrap_or_default(),
        }
    }

    /// Calls `visit` with each row, and its text as one number if that is short. Equal numbers are equal texts, and none is 0.
    #[inline]
    pub fn for_each_short(&self, mut visit: impl FnMut(usize, Option<u128>)) {
        match self {
            Self::Spans { bytes, spans, stride } => {
                for (row, span) in spans.iter().step_by(*stride).enumerate() {
                    let length = (span.end - span.start) as usize;
                    let window = bytes[span.start as usize..].first_chunk().filter(|_| (1..16).contains(&length));
                    // The length goes where the bytes after the text were.
                    visit(
                        row,
                        window.map(|window| u128::from_le_bytes(*window) << (128 - 8 * length) | length as u128),
                    );
                }
            }
            Self::Views(views) => {
                for (row, view) in views.views().iter().enumerate() {
                    visit(row, Some(view.as_u128()).filter(|_| view.length > 0 && view.is_inline()));
                }
            }
        }
    }

    /// The rows that are missing or empty, and those whose first byte is marked in `initials`. It may give some more.
    pub fn rows_starting_with(&self, initials: &[bool; 256]) -> Vec<usize> {
        let mut rows = Vec::new();
        match self {
            Self::Spans { bytes, spans, stride } => {
                for (row, span) in spans.iter().step_by(*stride).enumerate() {
                    if span.is_empty() || initials[usize::from(bytes[span.start as usize])] {
                        rows.push(row);
                    }
                }
            }
            Self::Views(views) => {
                let validity = views.validity().filter(|bits| bits.unset_bits() > 0);
                for (row, view) in views.views().iter().enumerate() {
                    let is_null = validity.is_some_and(|bits| !bits.get_bit(row));
                    if view.length == 0 || initials[usize::from(view.prefix.to_le_bytes()[0])] || is_null {
                        rows.push(row);
                    }
                }
            }
        }
        rows
    }

    /// Whether the source holds nothing here, not even an empty text. In a block of text, that stands in quotes.
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Spans { bytes, spans, stride } => {
                let span = spans[row * stride];
                span.is_empty() && !bytes[..span.start as usize].ends_with(b"\"")
            }
            Self::Views(views) => views.get(row).is_none(),
        }
    }

    /// The cells of these rows.
    pub fn take(&self, rows: &[usize]) -> Self {
        match self {
            Self::Spans { bytes, spans, stride } => Self::Spans {
                bytes: bytes.clone(),
                spans: rows.iter().map(|row| spans[row * stride]).collect(),
                stride: 1,
            },
            Self::Views(views) => {
                let validity: Bitmap = rows.iter().map(|row| views.get(*row).is_some()).collect();
                Self::build(rows.len(), Some(&validity), |at, cell| cell.extend_from_slice(self.get(rows[at])))
            }
        }
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.len()).map(|row| self.get(row))
    }
}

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

/// One value in canonical form: equal values are equal cells, whatever type carried them.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Cell<'a> {
    Null,
    Int(i64),
    /// Never a whole number that fits `Int`.
    Float(f64),
    /// The nearest double, and the digits.
    Exact(f64, &'a str),
    /// Nanoseconds since 1970.
    Time(i128),
    Text(&'a [u8]),
}

impl<'a> Cell<'a> {
    #[inline]
    pub fn float(value: f64) -> Self {
        match number::as_integer(value) {
            Some(whole) => Self::Int(whole),
            None => Self::Float(value),
        }
    }

    pub fn exact(nearest: f64, digits: &'a str) -> Self {
        match digits.parse() {
            Ok(whole) => Self::Int(whole),
            Err(_) => Self::Exact(nearest, digits),
        }
    }

    pub fn number(number: &'a Number) -> Self {
        match number {
            Number::Int(value) => Self::Int(*value),
            Number::Float(value) => Self::float(*value),
            Number::Exact(nearest, digits) => Self::exact(*nearest, digits),
        }
    }

    /// The nearest double, if it is a number.
    pub fn nearest(self) -> Option<f64> {
        match self {
            Self::Int(value) => Some(value as f64),
            Self::Float(value) | Self::Exact(value, _) => Some(value),
            Self::Null | Self::Time(_) | Self::Text(_) => None,
        }
    }

    /// A number with all its digits, or a time in seconds.
    pub fn to_decimal(self) -> Option<BigDecimal> {
        match self {
            Self::Time(nanos) => Some(BigDecimal::new(nanos.into(), 9)),
            _ => self.spell(&LogicalType::Numeric)?.parse().ok(),
        }
    }

    /// The value as text, spelled as a column of this type would be in a clean CSV.
    pub fn spell(self, logical: &LogicalType) -> Option<Cow<'a, str>> {
        Some(match self {
            Self::Null => return None,
            Self::Int(value) if *logical == LogicalType::Bool => {
                Cow::Borrowed(if value == 0 { "false" } else { "true" })
            }
            Self::Int(value) => Cow::Owned(value.to_string()),
            Self::Float(value) => Cow::Owned(zmij::Buffer::new().format(value).to_owned()),
            Self::Exact(_, digits) => Cow::Borrowed(digits),
            Self::Time(nanos) => Cow::Owned(time::spell(nanos, logical)),
            Self::Text(text) => String::from_utf8_lossy(text),
        })
    }
}
