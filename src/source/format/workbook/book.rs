//! The border with calamine and zip, which panic on some malformed workbooks.
//!
//! Every call that hands them a file's content goes through [`call_decoder`], and nothing of ours does.

use std::fmt::Display;
use std::io::BufReader;

use calamine::{Data, DataRef, Ods, Reader as _, Sheet, SheetType, SheetVisible, Sheets, Xls, Xlsb, Xlsx};
use zip::ZipArchive;

use crate::error::{Error, Result, contain_panic};
use crate::source::limits;
use crate::source::store::blob::{Blob, BlobReader};
use crate::text::grouped;

pub(super) struct SheetCell {
    pub row: u32,
    pub column: u32,
    pub value: Data,
    /// It has a formula, and no result was stored for it.
    pub uncalculated: bool,
}

pub(super) struct Book {
    sheets: Sheets<BufReader<BlobReader>>,
}

impl Book {
    /// The kind is told from the content: spreadsheet programs open any of them under any extension.
    pub fn open(blob: &Blob) -> Result<Self> {
        let bytes = BufReader::new(blob.reader()?);
        if !is_zip(blob)? {
            return Ok(Self { sheets: Sheets::Xls(call_decoder(|| Xls::new(bytes))?) });
        }
        let archive = open_archive(blob)?;
        check_expansion(blob)?;
        let sheets = if archive.index_for_name("content.xml").is_some() {
            Sheets::Ods(call_decoder(|| Ods::new(bytes))?)
        } else if archive.index_for_name("xl/workbook.bin").is_some() {
            Sheets::Xlsb(call_decoder(|| Xlsb::new(bytes))?)
        } else {
            Sheets::Xlsx(call_decoder(|| Xlsx::new(bytes))?)
        };
        Ok(Self { sheets })
    }

    /// The names of the sheets that hold cells, and not a chart or macros.
    pub fn worksheets(&self) -> Vec<String> {
        self.worksheet_metadata().map(|sheet| sheet.name.clone()).collect()
    }

    /// Its position among [`Self::worksheets`].
    pub fn first_visible_worksheet(&self) -> Option<usize> {
        self.worksheet_metadata().position(|sheet| sheet.visible == SheetVisible::Visible)
    }

    fn worksheet_metadata(&self) -> impl Iterator<Item = &Sheet> {
        self.sheets.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet)
    }

    /// Visits the cells in the order that they are stored. Only xls and ods hold the whole sheet in memory.
    pub fn for_each_cell(&mut self, sheet: &str, mut visit: impl FnMut(SheetCell) -> Result<()>) -> Result<()> {
        match &mut self.sheets {
            Sheets::Xlsx(book) => {
                let mut cells = call_decoder(|| book.worksheet_cells_reader(sheet))?;
                while let Some(cell) = call_decoder(|| cells.next_cell_with_formula())? {
                    let (row, column) = cell.pos;
                    let uncalculated = cell.formula.is_some() && cell.value == DataRef::Empty;
                    visit(SheetCell { row, column, value: cell.value.into(), uncalculated })?;
                }
            }
            Sheets::Xlsb(book) => {
                let mut cells = call_decoder(|| book.worksheet_cells_reader(sheet))?;
                while let Some(cell) = call_decoder(|| cells.next_cell())? {
                    let (row, column) = cell.get_position();
                    visit(SheetCell { row, column, value: cell.get_value().clone().into(), uncalculated: false })?;
                }
            }
            book => {
                let range = call_decoder(|| book.worksheet_range(sheet))?;
                let (top, left) = range.start().unwrap_or_default();
                for (row, column, value) in range.used_cells() {
                    visit(SheetCell {
                        row: top.saturating_add(row as u32),
                        column: left.saturating_add(column as u32),
                        value: value.clone(),
                        uncalculated: false,
                    })?;
                }
            }
        }
        Ok(())
    }
}

/// As the archive states it. The old binary format is not packed.
pub(in crate::source) fn unpacked_size(blob: &Blob) -> Result<u64> {
    if !is_zip(blob)? {
        return Ok(blob.len());
    }
    let mut archive = open_archive(blob)?;
    let mut total = 0_u64;
    for index in 0..archive.len() {
        let size = call_decoder(|| archive.by_index_raw(index).map(|entry| entry.size()))?;
        total = total.saturating_add(size);
    }
    Ok(total)
}

fn is_zip(blob: &Blob) -> Result<bool> {
    Ok(blob.slice(0, 2)? == b"PK")
}

fn open_archive(blob: &Blob) -> Result<ZipArchive<BufReader<BlobReader>>> {
    let bytes = BufReader::new(blob.reader()?);
    call_decoder(|| ZipArchive::new(bytes))
}

/// Refuses a zip bomb before any of it is unpacked.
fn check_expansion(blob: &Blob) -> Result<()> {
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
    Ok(())
}

fn call_decoder<T, E: Display>(call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    contain_panic(|| call().map_err(unreadable))
}

pub(super) fn unreadable(cause: impl Display) -> Error {
    Error::damaged(format_args!("the workbook cannot be read ({cause})"))
        .advise("if it has a password, remove it; otherwise save or copy it again")
}
