//! A worksheet, spooled as text so that titles, totals and types are treated as in a CSV.

mod archive;
mod area;
mod book;
mod code_format;
mod decoder;
mod grid;
mod heading;
mod markup;
mod other_sheets;
mod selector;
mod unmerge;

use std::ops::ControlFlow;
use std::{panic, thread};

pub(in crate::source) use archive::unpacked_size;
use area::Area;
use book::{Book, SheetCell};
use grid::Grid;
use selector::{Selection, select, sheets_hint};
use unmerge::Unmerger;

use super::csv::{Delimited, SheetMap};
use crate::error::{Error, Result};
use crate::model::value::number::DecimalMark;
use crate::model::{Edition, Format, ReadNote, SetAside};
use crate::source::ReadOptions;
use crate::source::reader::SourceInfo;
use crate::source::store::blob::Blob;
use crate::text::quoted;

/// An open workbook, from which any number of sheets can be read.
pub(in crate::source) struct Workbook {
    book: Book,
    /// `None` until its checksums have been checked, which also shows this.
    may_have_merges: Option<bool>,
}

/// The rows of a sheet as text, and what was assumed in writing them.
type Spooled<'a> = (Grid<'a>, Vec<ReadNote>);

impl Workbook {
    pub fn open(blob: &Blob) -> Result<Self> {
        Ok(Self { book: Book::open(blob)?, may_have_merges: None })
    }

    pub fn sheet_names(&self) -> Vec<String> {
        self.book.worksheets()
    }

    pub fn is_empty(&mut self, sheet: &str) -> Result<bool> {
        let mut is_empty = true;
        self.book.for_each_cell(sheet, |cell| {
            is_empty = cell.is_blank() && !cell.uncalculated;
            Ok(if is_empty { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        // Damage may be why it looks so, and nothing more of it will be read.
        if is_empty
            && self.may_have_merges.is_none()
            && let Some((archive, word)) = self.book.archive()
        {
            self.may_have_merges = Some(archive.check_and_search(word)?);
        }
        Ok(is_empty)
    }

    /// Reads what `selector` names, or else the first visible sheet.
    pub fn read(&mut self, selector: Option<&str>, options: &ReadOptions) -> Result<Delimited> {
        let selection = select(&mut self.book, selector)?;
        let options = &ReadOptions { header_row: options.header_row.or(selection.header_row), ..options.clone() };
        let (grid, assumed) = self.spool_checked(&selection, options)?;
        let sheets = self.sheet_names();
        let name = quoted(&selection.sheet);
        let width = grid.width();
        if width == 0 {
            let what = if selection.area == Area::WHOLE_SHEET { "the sheet" } else { "that range of the sheet" };
            return Err(Error::damaged(format_args!("{what} {name} is empty")).advise(sheets_hint(&sheets)));
        }

        let mut info =
            SourceInfo { format: Format::Workbook, decimal_mark: Some(DecimalMark::Point), ..SourceInfo::default() };
        if selector.is_none() && sheets.len() > 1 {
            info.notes.push(ReadNote::FirstVisibleSheet { name: selection.sheet.clone(), sheets: sheets.len() as u64 });
            if let Some(others) = other_sheets::set_aside(&mut self.book, &selection.sheet) {
                // An earlier profile has no fingerprint of them to compare with.
                let others = if options.edition >= Edition::SECOND { others } else { SetAside::unread(others.kind) };
                others.add_to(&mut info.set_aside);
            }
        }
        info.notes.extend(assumed);
        info.notes.extend(grid.notes());
        let (rows, continuations) = grid.finish()?;
        let map = SheetMap { top: selection.area.top, left: selection.area.left, continuations };
        Delimited::of_sheet(rows, width, map, info, options).map_err(|error| error.at(format_args!("sheet {name}")))
    }

    /// A sheet lists its merged cells last. So the first is read as if it had none, and again if it has.
    fn spool_checked<'a>(&mut self, selection: &Selection, options: &'a ReadOptions) -> Result<Spooled<'a>> {
        let mut unmerged = None;
        if self.may_have_merges.is_none()
            && let Some((archive, word)) = self.book.archive()
        {
            // Unpacking is quicker than parsing, so beside it the check adds no wait.
            let (checked, spooled) = thread::scope(|scope| -> Result<_> {
                let checking = thread::Builder::new().spawn_scoped(scope, || archive.check_and_search(word))?;
                let spooled = spool(&mut self.book, selection, &[], options);
                Ok((checking.join().unwrap_or_else(|payload| panic::resume_unwind(payload)), spooled))
            })?;
            // Damage comes first, since it may be why the sheet could not be read.
            self.may_have_merges = Some(checked?);
            unmerged = Some(spooled?);
        }
        let mut merges = Vec::new();
        if options.edition >= Edition::SECOND && self.may_have_merges != Some(false) {
            merges.extend(self.book.merges(&selection.sheet)?.iter().filter_map(|area| area.within(selection.area)));
        }
        match unmerged {
            Some(spooled) if merges.is_empty() => Ok(spooled),
            _ => spool(&mut self.book, selection, &merges, options),
        }
    }
}

fn spool<'a>(book: &mut Book, selection: &Selection, merges: &[Area], options: &'a ReadOptions) -> Result<Spooled<'a>> {
    let Selection { sheet, area, .. } = selection;
    let mut grid = Grid::new(options);
    if options.edition < Edition::SECOND && *area == Area::WHOLE_SHEET {
        book.for_each_cell(sheet, |cell| grid.put(&cell).map(ControlFlow::Continue))?;
        return Ok((grid, Vec::new()));
    }
    let mut unmerger = Unmerger::new(grid, merges, options.header_row);
    book.for_each_shown_cell(sheet, |cell| {
        if area.contains(cell.row, cell.column) {
            unmerger.put(SheetCell { row: cell.row - area.top, column: cell.column - area.left, ..cell })?;
        }
        Ok(ControlFlow::Continue(()))
    })?;
    unmerger.finish()
}
