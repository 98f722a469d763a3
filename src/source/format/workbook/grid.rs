//! Writes the cells of a sheet as rows of text, each value spelled as a clean CSV would have it.
//!
//! Rows and cells that the sheet leaves out are written empty, so a line's number is that of its row.

use calamine::{Data, ExcelDateTime};

use super::book::SheetCell;
use super::decoder::unreadable;
use crate::error::Result;
use crate::model::ReadNote;
use crate::model::value::number::DecimalMark;
use crate::model::value::{Cell, LogicalType, number, time, trim};
use crate::source::format::spool::Spool;
use crate::source::store::blob::Blob;
use crate::source::{ReadOptions, limits};

/// The days up to the year 10000. Any other number is no date, whatever its cell's format says.
const CALENDAR: std::ops::Range<f64> = 0.0..2_958_466.0;
/// Far more than any spreadsheet program allows, so a later row is damage.
const MOST_ROWS: u32 = 1 << 24;

pub(super) struct Grid<'a> {
    spool: Spool<'a>,
    /// In its text cells. They are written with a point, as its number cells are.
    has_decimal_commas: bool,
    /// The next cell of the row being written.
    column: u32,
    width: u32,
    errors: u64,
    uncalculated: u64,
    /// As in [`SheetMap`](crate::source::format::csv::SheetMap).
    continuations: Vec<u64>,
}

impl<'a> Grid<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            spool: Spool::new(&options.progress),
            has_decimal_commas: options.decimal_mark == Some(DecimalMark::Comma),
            column: 0,
            width: 0,
            errors: 0,
            uncalculated: 0,
            continuations: Vec::new(),
        }
    }

    pub fn width(&self) -> usize {
        self.width as usize
    }

    pub fn notes(&self) -> Vec<ReadNote> {
        let mut notes = Vec::new();
        if self.errors > 0 {
            notes.push(ReadNote::ErrorCells(self.errors));
        }
        if self.uncalculated > 0 {
            notes.push(ReadNote::UncalculatedFormulas(self.uncalculated));
        }
        notes
    }

    /// Also gives the lines that only go on with a cell.
    pub fn finish(mut self) -> Result<(Blob, Vec<u64>)> {
        self.spool.end_row()?;
        Ok((self.spool.finish()?, self.continuations))
    }

    /// Cells must come row by row, from left to right.
    pub fn put(&mut self, cell: &SheetCell) -> Result<()> {
        self.uncalculated += u64::from(cell.uncalculated);
        if !matches!(cell.value, Data::Empty) {
            self.advance_to(cell.row, cell.column)?;
            self.write(&cell.value);
        }
        if let Data::String(text) = &cell.value {
            for _ in text.matches('\n') {
                self.continuations.push(self.spool.rows() + self.continuations.len() as u64 + 2);
            }
        }
        Ok(())
    }

    fn advance_to(&mut self, row: u32, column: u32) -> Result<()> {
        limits::check_columns(column as usize)?;
        if (u64::from(row), column) < (self.spool.rows(), self.column) || row > MOST_ROWS {
            return Err(unreadable("its cells are out of order").at(format_args!("row {}", u64::from(row) + 1)));
        }
        while self.spool.rows() < u64::from(row) {
            self.spool.end_row()?;
            self.column = 0;
        }
        for _ in self.column..column {
            self.spool.cell(b"");
        }
        self.column = column + 1;
        self.width = self.width.max(self.column);
        Ok(())
    }

    fn write(&mut self, value: &Data) {
        match value {
            Data::Int(value) => self.spool.integer(*value),
            // A spreadsheet has one kind of number, so 7 must not look like 7.0.
            Data::Float(value) => match number::as_integer(*value) {
                Some(whole) => self.spool.integer(whole),
                None => self.spool.float(*value),
            },
            Data::Bool(value) => self.spool.cell(value.to_string().as_bytes()),
            Data::String(text) if self.has_decimal_commas => {
                let number = number::parse_marked(trim(text.as_bytes()), DecimalMark::Comma);
                let spelled = number.as_ref().and_then(|number| Cell::number(number).spell(&LogicalType::Numeric));
                self.spool.cell(spelled.as_deref().unwrap_or(text).as_bytes());
            }
            Data::DateTime(serial) if !serial.is_duration() && !CALENDAR.contains(&serial.as_f64()) => {
                self.spool.float(serial.as_f64())
            }
            Data::String(text) | Data::DateTimeIso(text) => self.spool.cell(text.as_bytes()),
            Data::DurationIso(text) => match text.parse::<jiff::SignedDuration>() {
                Ok(duration) => self.spool.cell(time::spell_clock(duration.as_nanos()).as_bytes()),
                Err(_) => self.spool.cell(text.as_bytes()),
            },
            Data::DateTime(serial) => self.spool.cell(spell_serial(serial).as_bytes()),
            Data::Error(_) | Data::Empty => {
                self.errors += 1;
                self.spool.cell(b"");
            }
        }
    }
}

/// A date, a time of day or a duration, which a spreadsheet stores as a number of days.
pub(super) fn spell_serial(serial: &ExcelDateTime) -> String {
    const MILLIS_PER_DAY: f64 = 86_400_000.0;
    let days = serial.as_f64();
    if serial.is_duration() || days < 1.0 {
        return time::spell_clock(i128::from((days * MILLIS_PER_DAY).round() as i64) * 1_000_000);
    }
    let (year, month, day, hour, minute, second, millis) = serial.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    if (hour, minute, second, millis) == (0, 0, 0, 0) {
        date
    } else {
        format!("{date} {hour:02}:{minute:02}:{second:02}.{millis:03}")
    }
}
