//! The rows that `--bounded` compares: those whose cursor is near the greatest one of either version.

use super::RowOptions;
use super::layout::{Field, Reading};
use super::record::{Encoded, encode};
use crate::error::Result;
use crate::model::value::{Cell, Family};
use crate::model::{Note, Side};
use crate::source::{Batch, Dataset, Halt, Scan};

pub(super) struct RecentRows {
    pub cursor: Field,
    /// Encoded, so that it sorts as its value does. Empty where no row has a cursor.
    greatest: Vec<u8>,
}

impl RecentRows {
    pub fn find(cursor: &Field, datasets: [&Dataset; 2]) -> Result<Self> {
        let mut greatest = Vec::new();
        for side in Side::BOTH {
            if let Some(reading) = cursor.on(side) {
                greatest = greatest.max(find_greatest(datasets[side as usize], reading)?);
            }
        }
        Ok(Self { cursor: cursor.clone(), greatest })
    }

    /// For a greatest cursor that was found elsewhere.
    pub fn up_to(cursor: &Field, greatest: Cell<'_>) -> Self {
        let mut encoded = Vec::new();
        encode(greatest, &mut encoded);
        Self { cursor: cursor.clone(), greatest: encoded }
    }

    fn greatest(&self) -> Option<String> {
        let spelled_as = if self.cursor.logical(Side::New).family() == Family::Null { Side::Old } else { Side::New };
        Encoded(&self.greatest).spell(self.cursor.logical(spelled_as)).map(String::from)
    }

    /// Whether each row of the batch is in the window. One with no cursor is not.
    pub fn holds(&self, side: Side, batch: &mut Batch<'_>) -> Scan<Vec<bool>> {
        let Some(reading) = self.cursor.on(side) else { return Ok(vec![false; batch.rows()]) };
        let column = batch.read(reading.view)?;
        let greatest = Encoded(&self.greatest).cell();
        Ok((0..column.rows).map(|row| self.cursor.bounds.allow(greatest, column.cell(row))).collect())
    }
}

pub(super) fn window_note(options: &RowOptions, window: Option<&RecentRows>) -> Option<Note> {
    let distance = options.bounded.as_ref()?.to_string();
    let Some(window) = window else { return Some(Note::WindowWithoutCursor) };
    Some(Note::Window { cursor: window.cursor.name.clone(), distance, greatest: window.greatest() })
}

/// Infinity is left out, since nothing is near it.
fn find_greatest(dataset: &Dataset, reading: &Reading) -> Result<Vec<u8>> {
    dataset.progress().begin("Finding the window in", dataset.name());
    let raise = |greatest: &mut Vec<u8>, batch: &mut Batch<'_>| {
        let column = batch.read(reading.view)?;
        let mut encoded = Vec::new();
        column.for_each_valid(|row| {
            encoded.clear();
            encode(column.cell(row), &mut encoded);
            if encoded > *greatest && column.cell(row) != Cell::Float(f64::INFINITY) {
                greatest.clone_from(&encoded);
            }
        });
        Ok(())
    };
    let by_thread = dataset.scan(Vec::new, raise).map_err(Halt::into_error)?;
    Ok(by_thread.into_iter().max().unwrap_or_default())
}
