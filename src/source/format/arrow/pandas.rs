//! The row labels of pandas, for one batch.
//!
//! An index with a name is data, and a column. One without is left out, and it is set aside unless it counts
//! the rows from 0, which says nothing.

use std::ops::Range;

use polars_arrow::array::Array;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::convert;
use super::decoder::undecodable;
use super::schema::{Flattened, Labels};
use crate::error::Result;
use crate::model::value::{Column, LogicalType, Values};
use crate::model::{Aside, Fingerprint, SetAside};
use crate::source::reader::{Raw, Remarks};

/// The column that has no leaf. `rows` are places in the file.
pub(super) fn range_column(columns: &Flattened, rows: Range<u64>) -> Result<Raw> {
    let range = columns.named_range.as_ref().ok_or_else(|| undecodable("a column is missing"))?;
    convert::leaf(&*range.labels(rows), &[])
}

/// What the `rows` set aside. `decode` gives those rows of a top-level field.
pub(super) fn remarks(
    columns: &Flattened,
    rows: Range<u64>,
    decode: impl Fn(usize) -> Result<Box<dyn Array>>,
) -> Remarks {
    let mut remarks = Remarks::default();
    for labels in &columns.labels {
        let labels = match labels {
            Labels::Stored { root } => decode(*root),
            Labels::Range(range) => Ok(range.labels(rows.clone())),
        };
        set_aside(labels, rows.start, &mut remarks);
    }
    remarks
}

/// Sets aside the `labels` of some rows, of which the first has the place `first_row` in its file.
///
/// Each label that is not its row's place adds to the fingerprint, so it does not matter how batches are cut.
fn set_aside(labels: Result<Box<dyn Array>>, first_row: u64, remarks: &mut Remarks) {
    let column = match labels.and_then(|labels| convert::leaf(&*labels, &[])) {
        Ok(Raw::Typed(column)) => column,
        Ok(Raw::Cells(texts)) => Column::new(texts.len(), Values::Text(texts), None),
        Err(_) => return SetAside::unread(Aside::Index).add_to(&mut remarks.set_aside),
    };
    let mut sum = None;
    for (row, place) in (0..column.rows).zip(first_row..) {
        let hash = match &column.values {
            Values::Int(labels) if column.nulls() == 0 => {
                if labels[row] == place.cast_signed() {
                    continue;
                }
                xxh3_64_with_seed(&labels[row].to_le_bytes(), place)
            }
            _ => {
                let label = column.cell(row).spell(&LogicalType::timestamp(None));
                xxh3_64_with_seed(label.unwrap_or_default().as_bytes(), place)
            }
        };
        sum = Some(hash.wrapping_add(sum.unwrap_or(0)));
    }
    if let Some(sum) = sum {
        SetAside { kind: Aside::Index, fingerprint: Some(Fingerprint(sum)) }.add_to(&mut remarks.set_aside);
    }
}
