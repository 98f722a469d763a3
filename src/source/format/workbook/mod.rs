//! A worksheet, spooled as text so that titles, totals and types are treated as in a CSV.

mod book;
mod grid;

use book::Book;
pub(in crate::source) use book::unpacked_size;
use grid::Grid;

use super::csv::Delimited;
use crate::error::{Error, ErrorKind, Result};
use crate::model::value::number::DecimalMark;
use crate::model::{Format, ReadNote};
use crate::source::ReadOptions;
use crate::source::reader::SourceInfo;
use crate::source::store::blob::Blob;
use crate::text::{quoted, some_of};

/// Reads the sheet that `selector` names, or else the first visible one.
pub(in crate::source) fn open(blob: &Blob, selector: Option<&str>, options: &ReadOptions) -> Result<Delimited> {
    let mut book = Book::open(blob)?;
    let sheets = book.worksheets();
    let name = match selector {
        Some(selector) => choose_sheet(&sheets, selector)?,
        None => choose_sheet(&sheets, &book.first_visible_worksheet().unwrap_or(0).to_string())?,
    };
    let mut grid = Grid::new(options);
    book.for_each_cell(name, |cell| grid.put(&cell))?;
    let width = grid.width();
    if width == 0 {
        return Err(Error::damaged(format_args!("the sheet {} is empty", quoted(name))).advise(sheets_hint(&sheets)));
    }

    let mut notes = Vec::new();
    if selector.is_none() && sheets.len() > 1 {
        notes.push(ReadNote::FirstVisibleSheet { name: name.to_owned(), sheets: sheets.len() as u64 });
    }
    notes.extend(grid.notes());
    let info =
        SourceInfo { format: Format::Workbook, decimal_mark: Some(DecimalMark::Point), notes, ..SourceInfo::default() };
    Delimited::of_sheet(grid.finish()?, width, info, options)
        .map_err(|error| error.at(format_args!("sheet {}", quoted(name))))
}

pub(in crate::source) fn sheet_names(blob: &Blob) -> Result<Vec<String>> {
    Ok(Book::open(blob)?.worksheets())
}

pub(in crate::source) fn is_empty(blob: &Blob, sheet: &str) -> Result<bool> {
    let options = ReadOptions::default();
    let mut grid = Grid::new(&options);
    Book::open(blob)?.for_each_cell(sheet, |cell| grid.put(&cell))?;
    Ok(grid.width() == 0)
}

/// A selector is a position, a name, or a name in quotes.
fn choose_sheet<'a>(sheets: &'a [String], selector: &str) -> Result<&'a str> {
    let within = |quote| selector.strip_prefix(quote)?.strip_suffix(quote);
    let name = within('\'').or_else(|| within('"')).unwrap_or(selector);
    let found = match selector.parse::<usize>() {
        Ok(position) => sheets.get(position),
        Err(_) => sheets.iter().find(|sheet| *sheet == name),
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
