//! The sheets and cells of a workbook, whichever of the four kinds it is.

use std::io::BufReader;
use std::ops::ControlFlow;

use calamine::{Data, DataRef, Dimensions, Ods, Reader as _, Sheet, SheetType, SheetVisible, Style, Xls, Xlsb, Xlsx};

use super::archive::{Archive, Bytes};
use super::area::Area;
use super::code_format::CodeFormat;
use super::decoder::call_decoder;
use super::markup::{self, Table};
use crate::error::Result;
use crate::model::value::{number, trim};
use crate::source::store::blob::{Blob, BlobReader};

#[derive(Clone)]
pub(super) struct SheetCell {
    pub row: u32,
    pub column: u32,
    pub value: Data,
    /// It has a formula, and no result was stored for it.
    pub uncalculated: bool,
}

impl SheetCell {
    pub fn new(row: u32, column: u32, value: Data) -> Self {
        Self { row, column, value, uncalculated: false }
    }

    pub fn is_blank(&self) -> bool {
        match &self.value {
            Data::Empty => true,
            Data::String(text) => trim(text.as_bytes()).is_empty(),
            _ => false,
        }
    }
}

/// Whether to go on to the next cell.
pub(super) type Visited = Result<ControlFlow<()>>;

pub(super) enum Book {
    Xls(Xls<BufReader<BlobReader>>),
    Xlsx(Xlsx<Bytes>, Archive),
    Xlsb(Xlsb<Bytes>, Archive),
    Ods(Ods<Bytes>, Archive),
}

impl Book {
    /// The kind is told from the content: spreadsheet programs open any of them under any extension.
    pub fn open(blob: &Blob) -> Result<Self> {
        let Some(archive) = Archive::open(blob)? else {
            let bytes = BufReader::new(blob.reader()?);
            return Ok(Self::Xls(call_decoder(|| Xls::new(bytes))?));
        };
        archive.check_expansion()?;
        let parts = archive.parts()?;
        let bytes = archive.bytes()?;
        if parts.index_for_name("content.xml").is_some() {
            Ok(Self::Ods(call_decoder(|| Ods::new(bytes))?, archive))
        } else if parts.index_for_name("xl/workbook.bin").is_some() {
            Ok(Self::Xlsb(call_decoder(|| Xlsb::new(bytes))?, archive))
        } else {
            Ok(Self::Xlsx(call_decoder(|| Xlsx::new(bytes))?, archive))
        }
    }

    /// Its zip file, and a word that is found in that if any cells are merged.
    pub fn archive(&self) -> Option<(Archive, &'static [u8])> {
        match self {
            Self::Xls(_) => None,
            Self::Xlsx(_, archive) => Some((archive.clone(), b"mergeCell")),
            // Binary records have no such word, and the empty one is found everywhere.
            Self::Xlsb(_, archive) => Some((archive.clone(), b"")),
            Self::Ods(_, archive) => Some((archive.clone(), b"-spanned")),
        }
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
        let sheets = match self {
            Self::Xls(book) => book.sheets_metadata(),
            Self::Xlsx(book, _) => book.sheets_metadata(),
            Self::Xlsb(book, _) => book.sheets_metadata(),
            Self::Ods(book, _) => book.sheets_metadata(),
        };
        sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet)
    }

    /// Each name, and the formula that it stands for.
    pub fn defined_names(&self) -> &[(String, String)] {
        match self {
            Self::Xls(book) => book.defined_names(),
            Self::Xlsx(book, _) => book.defined_names(),
            Self::Xlsb(book, _) => book.defined_names(),
            Self::Ods(book, _) => book.defined_names(),
        }
    }

    /// The name of each table, and that of its sheet.
    pub fn tables(&mut self) -> Result<Vec<(String, String)>> {
        let sheets = self.worksheets();
        let Self::Xlsx(book, _) = self else { return Ok(Vec::new()) };
        call_decoder(|| book.load_tables())?;
        let mut tables = Vec::new();
        for sheet in sheets {
            tables.extend(book.table_names_in_sheet(&sheet).into_iter().map(|name| (name.clone(), sheet.clone())));
        }
        Ok(tables)
    }

    pub fn table(&self, name: &str) -> Result<Option<Table>> {
        let Self::Xlsx(_, archive) = self else { return Ok(None) };
        markup::find_table(archive, name)
    }

    /// This takes a pass over the sheet, except in an xls.
    pub fn merges(&mut self, sheet: &str) -> Result<Vec<Area>> {
        let merges = match self {
            Self::Xls(book) => call_decoder(|| book.merge_cells_by_sheet_name(sheet))?,
            Self::Xlsx(book, _) => call_decoder(|| book.merge_cells_by_sheet_name(sheet))?,
            Self::Xlsb(book, _) => call_decoder(|| book.merge_cells_by_sheet_name(sheet))?,
            Self::Ods(_, archive) => return markup::merges_of_ods(archive, sheet),
        };
        let area = |Dimensions { start, end }| Area { top: start.0, left: start.1, bottom: end.0, right: end.1 };
        Ok(merges.into_iter().map(area).collect())
    }

    /// Visits the cells in the order that they are stored. Only xls and ods hold the whole sheet in memory.
    pub fn for_each_cell(&mut self, sheet: &str, mut visit: impl FnMut(SheetCell) -> Visited) -> Result<()> {
        let range = match self {
            Self::Xls(book) => call_decoder(|| book.worksheet_range(sheet))?,
            Self::Ods(book, _) => call_decoder(|| book.worksheet_range(sheet))?,
            Self::Xlsx(book, _) => {
                let mut cells = call_decoder(|| book.worksheet_cells_reader(sheet))?;
                while let Some(cell) = call_decoder(|| cells.next_cell_with_formula())? {
                    let (row, column) = cell.pos;
                    let uncalculated = cell.formula.is_some() && cell.value == DataRef::Empty;
                    if visit(SheetCell { row, column, value: cell.value.into(), uncalculated })?.is_break() {
                        break;
                    }
                }
                return Ok(());
            }
            Self::Xlsb(book, _) => {
                let mut cells = call_decoder(|| book.worksheet_cells_reader(sheet))?;
                while let Some(cell) = call_decoder(|| cells.next_cell())? {
                    let (row, column) = cell.get_position();
                    if visit(SheetCell::new(row, column, cell.get_value().clone().into()))?.is_break() {
                        break;
                    }
                }
                return Ok(());
            }
        };
        let (top, left) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            let cell =
                SheetCell::new(top.saturating_add(row as u32), left.saturating_add(column as u32), value.clone());
            if visit(cell)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Like [`Self::for_each_cell`], but a number with a [`CodeFormat`] is the text that it shows, and uncalculated
    /// cells may come last. Calamine gives the formats of an xlsx only.
    pub fn for_each_shown_cell(&mut self, sheet: &str, mut visit: impl FnMut(SheetCell) -> Visited) -> Result<()> {
        let Self::Xlsx(book, _) = self else { return self.for_each_cell(sheet, visit) };
        let mut cells = call_decoder(|| book.worksheet_cells_reader(sheet))?;
        let formats: Vec<Option<CodeFormat>> = cells.styles().iter().map(code_format).collect();
        if formats.iter().all(Option::is_none) {
            drop(cells);
            return self.for_each_cell(sheet, visit);
        }
        let mut has_empty_cells = false;
        while let Some((cell, style)) = call_decoder(|| cells.next_cell_with_style_id())? {
            let (row, column) = cell.get_position();
            let mut value = Data::from(cell.get_value().clone());
            has_empty_cells |= value == Data::Empty;
            if let (Some(Some(format)), Some(code)) = (formats.get(style), as_code(&value)) {
                value = Data::String(format.show(code));
            }
            if visit(SheetCell::new(row, column, value))?.is_break() {
                return Ok(());
            }
        }
        drop(cells);
        if !has_empty_cells {
            return Ok(());
        }
        // One pass gives either the formats or the formulas.
        self.for_each_cell(sheet, |cell| if cell.uncalculated { visit(cell) } else { Ok(ControlFlow::Continue(())) })
    }
}

fn code_format(style: &Style) -> Option<CodeFormat> {
    CodeFormat::parse(&style.number_format.as_ref()?.format_code)
}

/// A fraction is kept as it is, though its format would round it.
fn as_code(value: &Data) -> Option<u64> {
    let whole = match value {
        Data::Int(whole) => *whole,
        Data::Float(float) => number::as_integer(*float)?,
        _ => return None,
    };
    u64::try_from(whole).ok()
}
