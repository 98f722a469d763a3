//! The second pass: the rows with no identical partner are read again, as records in sorted runs.

use std::io;

use rayon::prelude::*;

use super::hashing::RowNumbers;
use super::layout::{Field, RecordLayout};
use super::options::Spill;
use super::record::{Cells, encode};
use super::runs::{RunWriter, Runs};
use super::sample::SampleRate;
use super::window::RecentRows;
use crate::error::{Error, Result};
use crate::execution::engine::Unmatched;
use crate::model::Side;
use crate::model::value::Cell;
use crate::source::{Batch, Dataset, Halt, Scan};

pub(super) struct Fetch<'a> {
    pub layout: &'a RecordLayout,
    pub unmatched: &'a Unmatched,
    pub window: Option<&'a RecentRows>,
    pub spill: Spill,
}

#[derive(Default)]
pub(super) struct Fetched {
    pub runs: Vec<Runs>,
    /// Records of rows that have an identical partner.
    pub unchanged: Vec<Vec<u8>>,
}

impl Fetch<'_> {
    /// With a `context` rate, it also draws that share of the unchanged rows, in the same pass.
    pub fn side(
        &self,
        dataset: &Dataset,
        side: Side,
        numbers: &RowNumbers,
        context: Option<SampleRate>,
    ) -> Result<Fetched> {
        if self.unmatched.count(side) == 0 && context.is_none() {
            return Ok(Fetched::default());
        }
        dataset.progress().begin("Fetching the differing rows of", dataset.name());
        let gather = |(writer, unchanged): &mut (RunWriter, Vec<Vec<u8>>), batch: &mut Batch<'_>| {
            let first = numbers.first_of(batch)?;
            let differs = |row: usize| self.unmatched.contains(side, first + row as u32);
            let in_window = self.window.map(|window| window.holds(side, batch)).transpose()?;
            let is_context = |row: usize| {
                context.is_some_and(|rate| rate.takes_row(side, batch.index(), row))
                    && in_window.as_ref().is_none_or(|in_window| in_window[row])
            };
            let rows: Vec<usize> = (0..batch.rows()).filter(|row| differs(*row) || is_context(*row)).collect();
            let mut sheet_rows = rows.iter().map(|row| batch.sheet_row(*row)).collect::<Vec<_>>().into_iter();
            for_each_record(batch, &self.layout.fields, side, &rows, |row, record| {
                let sheet_row = sheet_rows.next().flatten();
                if !differs(row) {
                    unchanged.push(record.to_vec());
                    return Ok(());
                }
                let Some(sheet_row) = sheet_row else { return writer.add(record) };
                let mut placed = record.to_vec();
                encode(Cell::Int(sheet_row as i64), &mut placed);
                writer.add(&placed)
            })
        };
        let start = || (RunWriter::new(self.spill.run_bytes), Vec::new());
        let (writers, unchanged): (Vec<_>, Vec<_>) =
            dataset.scan(start, gather).map_err(Halt::into_error)?.into_iter().unzip();
        let runs = writers.into_par_iter().map(RunWriter::finish).collect::<io::Result<_>>()?;
        Ok(Fetched { runs, unchanged: unchanged.into_iter().flatten().collect() })
    }
}

/// Visits each of these rows with its record. One column is decoded at a time, however wide the table.
pub(super) fn for_each_record(
    batch: &mut Batch<'_>,
    fields: &[Field],
    side: Side,
    rows: &[usize],
    mut visit: impl FnMut(usize, &[u8]) -> io::Result<()>,
) -> Scan<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let mut encoded = Vec::new();
    for field in fields {
        encoded.push(encode_column(batch, field, side, rows)?);
    }
    let mut columns: Vec<Cells<'_>> = encoded.iter().map(|bytes| Cells(bytes)).collect();
    let mut record = Vec::new();
    for row in rows {
        record.clear();
        for cell in columns.iter_mut().filter_map(Cells::next) {
            record.extend_from_slice(cell.0);
        }
        visit(*row, &record).map_err(Error::from)?;
    }
    Ok(())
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
    let column = batch.read_rows(reading.view, rows)?;
    for row in 0..column.rows {
        reading.coercion.apply(column.cell(row), |cell| encode(cell, &mut bytes));
    }
    Ok(bytes)
}
