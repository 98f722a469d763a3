//! The cells of a column of text.

use polars_arrow::array::{Array, BinaryViewArray};
use polars_arrow::bitmap::Bitmap;
use polars_buffer::Buffer;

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
