//! A worksheet, spooled as text so that titles, totals and types are treated as in a CSV.

use std::io::BufReader;

use calamine::{Data, DataRef, Ods, Reader as _, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx};

use super::csv::Delimited;
use super::spool::Spool;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Format;
use crate::model::ReadNote;
use crate::model::value::number::DecimalMark;
use crate::model::value::{Cell, LogicalType, number, time, trim};
use crate::source::reader::SourceInfo;
use crate::source::store::blob::{Blob, BlobReader};
use crate::source::{ReadOptions, limits};
use crate::text::{grouped, quoted, some_of};

/// The days up to the year 10000. Any other number is no date, whatever its cell's format says.
const CALENDAR: std::ops::Range<f64> = 0.0..2_958_466.0;

type Book = Sheets<BufReader<BlobReader>>;

pub(in crate::source) fn open(blob: &Blob, selector: Option<&str>, options: &ReadOptions) -> Result<Delimited> {
    let mut book = open_book(blob)?;
    let sheets = worksheets(&book);
    let visible = book
        .sheets_metadata()
        .iter()
        .find(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    let usual = visible.and_then(|visible| sheets.iter().position(|name| *name == visible.name)).unwrap_or(0);
    let name = choose_sheet(&sheets, selector.unwrap_or(&usual.to_string()))?;
    let mut grid = Grid {
        spool: Spool::new(&options.progress),
        has_decimal_commas: options.decimal_mark == Some(DecimalMark::Comma),
        column: 0,
        width: 0,
        errors: 0,
        uncalculated: 0,
    };
    copy_cells(&mut book, name, &mut grid)?;
    if grid.width == 0 {
        return Err(Error::damaged(format_args!("the sheet {} is empty", quoted(name))).advise(sheets_hint(&sheets)));
    }
    grid.spool.end_row()?;

    let mut notes = Vec::new();
    if selector.is_none() && sheets.len() > 1 {
        notes.push(ReadNote::FirstVisibleSheet { name: name.to_owned(), sheets: sheets.len() as u64 });
    }
    if grid.errors > 0 {
        notes.push(ReadNote::ErrorCells(grid.errors));
    }
    if grid.uncalculated > 0 {
        notes.push(ReadNote::UncalculatedFormulas(grid.uncalculated));
    }
    let info =
        SourceInfo { format: Format::Workbook, decimal_mark: Some(DecimalMark::Point), notes, ..SourceInfo::default() };
    Delimited::of_sheet(grid.spool.finish()?, grid.width as usize, info, options)
        .map_err(|error| error.at(format_args!("sheet {}", quoted(name))))
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::damaged(format_args!("the workbook cannot be read ({cause})"))
        .advise("if it has a password, remove it; otherwise save or copy it again")
}

/// The kind is told from the content: spreadsheet programs open any of them under any extension.
pub(in crate::source) fn sheet_names(blob: &Blob) -> Result<Vec<String>> {
    Ok(worksheets(&open_book(blob)?))
}

fn worksheets(book: &Book) -> Vec<String> {
    let sheets = book.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    sheets.map(|sheet| sheet.name.clone()).collect()
}

/// As the archive states it. The old binary format is not packed.
pub(in crate::source) fn unpacked_size(blob: &Blob) -> Result<u64> {
    if blob.slice(0, 2)? != b"PK" {
        return Ok(blob.len());
    }
    let mut archive = zip::ZipArchive::new(BufReader::new(blob.reader()?)).map_err(unreadable)?;
    (0..archive.len())
        .try_fold(0_u64, |sum, index| Ok(sum.saturating_add(archive.by_index_raw(index).map_err(unreadable)?.size())))
}

fn open_book(blob: &Blob) -> Result<Book> {
    let bytes = BufReader::new(blob.reader()?);
    if blob.slice(0, 2)? != b"PK" {
        return Xls::new(bytes).map(Sheets::Xls).map_err(unreadable);
    }
    let archive = zip::ZipArchive::new(BufReader::new(blob.reader()?)).map_err(unreadable)?;
    let expanded = unpacked_size(blob)?;
    let allowed = blob
        .len()
        .saturating_mul(limits::WORKBOOK_EXPANSION)
        .clamp(limits::SMALL_WORKBOOK_BYTES, limits::WORKBOOK_BYTES);
    if expanded > allowed {
        return Err(Error::limit(format_args!(
            "the workbook expands to {} MiB, past the limit of {} MiB for its size",
            grouped(expanded >> 20),
            grouped(allowed >> 20)
        ))
        .advise("export the sheet as CSV"));
    }
    if archive.index_for_name("content.xml").is_some() {
        Ods::new(bytes).map(Sheets::Ods).map_err(unreadable)
    } else if archive.index_for_name("xl/workbook.bin").is_some() {
        Xlsb::new(bytes).map(Sheets::Xlsb).map_err(unreadable)
    } else {
        Xlsx::new(bytes).map(Sheets::Xlsx).map_err(unreadable)
    }
}

fn choose_sheet<'a>(sheets: &'a [String], selector: &str) -> Result<&'a str> {
    let in_quotes = |quote| selector.strip_prefix(quote)?.strip_suffix(quote);
    let found = match (in_quotes('\'').or_else(|| in_quotes('"')), selector.parse::<usize>()) {
        (None, Ok(index)) => sheets.get(index),
        (name, _) => sheets.iter().find(|sheet| *sheet == name.unwrap_or(selector)),
    };
    found.map(String::as_str).ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format_args!("there is no sheet {}", quoted(selector)))
            .advise(sheets_hint(sheets))
    })
}

fn sheets_hint(sheets: &[String]) -> String {
    let names = some_of(sheets.iter().map(|name| quoted(name)), 40);
    format!("the sheets are {names}; choose one with #NAME, by position from #0, or with #'2024' for a name of digits")
}

fn copy_cells(book: &mut Book, name: &str, grid: &mut Grid<'_>) -> Result<()> {
    match book {
        Sheets::Xlsx(book) => {
            let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
            while let Some(cell) = cells.next_cell_with_formula().map_err(unreadable)? {
                grid.uncalculated += u64::from(cell.formula.is_some() && cell.value == DataRef::Empty);
                grid.put(cell.pos, &cell.value.into())?;
            }
        }
        Sheets::Xlsb(book) => {
            let mut cells = book.worksheet_cells_reader(name).map_err(unreadable)?;
            while let Some(cell) = cells.next_cell().map_err(unreadable)? {
                grid.put(cell.get_position(), &cell.get_value().clone().into())?;
            }
        }
        _ => {
            let range = book.worksheet_range(name).map_err(unreadable)?;
            let (top, left) = range.start().unwrap_or_default();
            range
                .used_cells()
                .try_for_each(|(row, column, value)| grid.put((top + row as u32, left + column as u32), value))?;
        }
    }
    Ok(())
}

struct Grid<'a> {
    spool: Spool<'a>,
    /// In its text cells. They are written with a point, as its number cells are.
    has_decimal_commas: bool,
    /// The next cell of the row being written.
    column: u32,
    width: u32,
    errors: u64,
    uncalculated: u64,
}

impl Grid<'_> {
    fn put(&mut self, (row, column): (u32, u32), value: &Data) -> Result<()> {
        const MOST_ROWS: u32 = 1 << 24;
        if matches!(value, Data::Empty) {
            return Ok(());
        }
        limits::check_columns(column as usize)?;
        if (u64::from(row), column) < (self.spool.rows(), self.column) || row > MOST_ROWS {
            return Err(unreadable("its cells are out of order").at(format_args!("row {}", u64::from(row) + 1)));
        }
        while self.spool.rows() < u64::from(row) {
            self.spool.end_row()?;
            self.column = 0;
        }
        (self.column..column).for_each(|_| self.spool.cell(b""));
        self.column = column + 1;
        self.width = self.width.max(self.column);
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
            Data::DurationIso(text) => {
                let duration = text.parse::<jiff::SignedDuration>();
                self.spool.cell(
                    duration
                        .map_or_else(|_| text.clone(), |duration| time::spell_clock(duration.as_nanos()))
                        .as_bytes(),
                );
            }
            Data::DateTime(serial) => self.spool.cell(spell_serial(serial).as_bytes()),
            Data::Error(_) | Data::Empty => {
                self.errors += 1;
                self.spool.cell(b"");
            }
        }
        Ok(())
    }
}

fn spell_serial(serial: &calamine::ExcelDateTime) -> String {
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
