//! The rows whose cursor is near the greatest one.

use super::plan::Field;
use super::record::{Encoded, encode};
use crate::error::Result;
use crate::model::Side;
use crate::model::value::Cell;
use crate::source::{Batch, Dataset, Halt, Scan};

pub(super) struct Recent<'a> {
    cursor: &'a Field,
    /// Encoded. Empty where no row has a cursor.
    greatest: Vec<u8>,
}

impl<'a> Recent<'a> {
    pub fn find(cursor: &'a Field, tables: [&Dataset; 2]) -> Result<Self> {
        let mut greatest = Vec::new();
        for (table, reading) in tables.into_iter().zip(cursor.sides.iter().flatten()) {
            table.progress().begin("Finding the window in", table.name());
            let raise = |greatest: &mut Vec<u8>, batch: &mut Batch<'_>| {
                let (column, mut encoded) = (batch.read(reading.view)?, Vec::new());
                column.for_each_valid(|row| {
                    encoded.clear();
                    encode(column.cell(row), &mut encoded);
                    if encoded > *greatest && column.cell(row) != Cell::Float(f64::INFINITY) {
                        greatest.clone_from(&encoded);
                    }
                });
                Ok(())
            };
            greatest = table.scan(Vec::new, raise).map_err(Halt::into_error)?.into_iter().fold(greatest, Ord::max);
        }
        Ok(Self { cursor, greatest })
    }

    pub fn greatest(&self) -> Option<String> {
        let spelled_as = if self.cursor.logical(Side::New).family() == crate::model::value::Family::Null {
            Side::Old
        } else {
            Side::New
        };
        Encoded(&self.greatest).spell(self.cursor.logical(spelled_as)).map(String::from)
    }

    /// Whether each row of the batch is in the window. One with no cursor is not.
    pub fn holds(&self, side: Side, batch: &mut Batch<'_>) -> Scan<Vec<bool>> {
        let Some(reading) = self.cursor.on(side) else { return Ok(vec![false; batch.rows()]) };
        let (column, greatest) = (batch.read(reading.view)?, Encoded(&self.greatest).cell());
        Ok((0..column.rows).map(|row| self.cursor.bounds.allow(greatest, column.cell(row))).collect())
    }
}
