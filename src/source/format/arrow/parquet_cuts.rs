//! Where a Parquet row group is cut into batches.
//!
//! The footer tells how large each column is. Only for one that is too large for a batch, and whose rows may differ
//! in size, are the pages asked where its bulk lies.

use std::ops::Range;

use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::read::{ColumnChunkMetadata, PhysicalType};

use super::batch_size::{BATCH_BYTES, ITEM_BYTES};
use super::page_index::{Content, PageIndex, dictionary_entry_bytes};
use super::pages::is_in_list;
use crate::source::store::blob::Blob;

/// A top-level field of a row group that takes more than [`BATCH_BYTES`] when it is decoded whole.
pub(super) struct LargeColumn<'a> {
    leaves: Vec<Cost>,
    mean_row_bytes: f64,
    /// One for each leaf. Without them, all rows are taken to be of the mean size.
    indexes: Option<&'a [PageIndex]>,
}

/// What decoding adds to the size of the unpacked pages.
struct Cost {
    per_value: f64,
    per_key: f64,
}

impl Cost {
    fn of(blob: &Blob, field: &Field, chunk: &ColumnChunkMetadata) -> Self {
        let per_key = match chunk.physical_type() {
            // Such a column is not copied: its cells point into the dictionary.
            PhysicalType::ByteArray if field.dtype == ArrowDataType::Utf8View => 0.0,
            PhysicalType::ByteArray => dictionary_entry_bytes(blob, chunk).unwrap_or(0.0),
            PhysicalType::FixedLenByteArray(width) => width as f64,
            _ => 0.0,
        };
        Self { per_value: if is_in_list(chunk) { ITEM_BYTES as f64 } else { 0.0 }, per_key }
    }

    fn bytes(&self, content: &Content) -> f64 {
        content.unpacked_bytes + content.values * self.per_value + content.keys * self.per_key
    }
}

impl<'a> LargeColumn<'a> {
    /// `None` if the field is small.
    pub fn of(
        blob: &Blob,
        field: &Field,
        chunks: &[&ColumnChunkMetadata],
        rows: usize,
        indexes: impl FnOnce() -> Option<&'a [PageIndex]>,
    ) -> Option<Self> {
        let leaves: Vec<_> = chunks.iter().map(|chunk| Cost::of(blob, field, chunk)).collect();
        let mut bytes = 0.0;
        for (cost, chunk) in leaves.iter().zip(chunks) {
            let values = chunk.num_values() as f64;
            bytes += cost.bytes(&Content { values, unpacked_bytes: chunk.uncompressed_size() as f64, keys: values });
        }
        if bytes <= BATCH_BYTES as f64 {
            return None;
        }
        // Numbers, and vectors of one length.
        let is_even = |chunk: &&ColumnChunkMetadata| {
            chunk.physical_type() != PhysicalType::ByteArray && (chunk.num_values() as usize).is_multiple_of(rows)
        };
        let indexes = if chunks.iter().all(is_even) { None } else { indexes() };
        Some(Self { leaves, mean_row_bytes: bytes / rows as f64, indexes })
    }

    fn bytes_before(&self, row: usize) -> f64 {
        let Some(indexes) = self.indexes else { return self.mean_row_bytes * row as f64 };
        self.leaves.iter().zip(indexes).map(|(cost, index)| cost.bytes(&index.content_before(row))).sum()
    }

    /// The end of as many of the `rows` as fit a batch, which has at least one.
    fn end_of_batch(&self, rows: Range<usize>) -> usize {
        let most = self.bytes_before(rows.start) + BATCH_BYTES as f64;
        let (mut least_end, mut greatest_end) = (rows.start + 1, rows.end);
        while least_end < greatest_end {
            let middle = least_end + (greatest_end - least_end).div_ceil(2);
            if self.bytes_before(middle) <= most {
                least_end = middle;
            } else {
                greatest_end = middle - 1;
            }
        }
        least_end
    }
}

/// Cuts `rows` rows into batches of at most `batch_rows`.
pub(super) fn cut_group(
    rows: usize,
    batch_rows: usize,
    large: Vec<LargeColumn<'_>>,
) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        if start == rows {
            return None;
        }
        let mut end = rows.min(start.saturating_add(batch_rows));
        for column in &large {
            end = column.end_of_batch(start..end);
        }
        Some(std::mem::replace(&mut start, end)..end)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_column_decides_and_a_batch_has_at_least_one_row() {
        let cuts = |rows_that_fit: &[f64]| {
            let column =
                |rows| LargeColumn { leaves: Vec::new(), mean_row_bytes: BATCH_BYTES as f64 / rows, indexes: None };
            cut_group(7, 5, rows_that_fit.iter().copied().map(column).collect()).collect::<Vec<_>>()
        };
        assert_eq!(cuts(&[]), [0..5, 5..7]);
        assert_eq!(cuts(&[4.0, 3.5, 100.0]), [0..3, 3..6, 6..7]);
        assert_eq!(cuts(&[0.5]).len(), 7);
    }
}
