//! The second pass: the rows with no identical partner are read again, as records in sorted runs.

use std::io;

use rayon::prelude::*;

use super::hashing::RowNumbers;
use super::layout::{Field, RecordLayout};
use super::options::Spill;
use super::record::{Cells, encode};
use super::runs::{RunWriter, Runs};
use crate::error::{Error, Result};
use crate::execution::engine::Unmatched;
use crate::model::Side;
use crate::model::value::Cell;
use crate::source::{Batch, Dataset, Halt, Scan};

pub(super) fn fetch(
    dataset: &Dataset,
    side: Side,
    layout: &RecordLayout,
    numbers: &RowNumbers,
    unmatched: &Unmatched,
    spill: Spill,
) -> Result<Vec<Runs>> {
    if unmatched.count(side) == 0 {
        return Ok(Vec::new());
    }
    dataset.progress().begin("Fetching the differing rows of", dataset.name());
    let gather = |writer: &mut RunWriter, batch: &mut Batch<'_>| {
        let first = numbers.first_of(batch)?;
        let rows: Vec<usize> = (0..batch.rows()).filter(|row| unmatched.contains(side, first + *row as u32)).collect();
        if rows.is_empty() {
            return Ok(());
        }
        // One column is decoded at a time, however wide the table.
        let mut encoded = Vec::new();
        for field in &layout.fields {
            encoded.push(encode_column(batch, field, side, &rows)?);
        }
        let mut columns: Vec<Cells<'_>> = encoded.iter().map(|bytes| Cells(bytes)).collect();
        for _ in &rows {
            writer.add(columns.iter_mut().filter_map(Cells::next).map(|cell| cell.0)).map_err(Error::from)?;
        }
        Ok(())
    };
    let writers = dataset.scan(|| RunWriter::new(spill.run_bytes), gather).map_err(Halt::into_error)?;
    Ok(writers.into_par_iter().map(RunWriter::finish).collect::<io::Result<_>>()?)
}

/// The cells of these rows, one after another. They are null where the side lacks the column.
fn encode_column(batch: &mut Batch<'_>, field: &Field, side: Side, rows: &[usize]) -> Scan<Vec<u8>> {
    let mut bytes = Vec::new();
    let Some(reading) = field.on(side) else {
        for _ in rows {
            encode(Cell::Null, &mut bytes);
        }
        return Ok(bytes);
    };
    let column = batch.read(reading.view)?;
    for row in rows {
        reading.coercion.apply(column.cell(*row), |cell| encode(cell, &mut bytes));
    }
    Ok(bytes)
}
