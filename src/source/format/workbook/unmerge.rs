//! Makes a plain table of a sheet: one row of names, and each merged cell's value in all of its range.
//!
//! Titles, notes and the label of a total stay in one cell, so that they are still known for what they are. A value
//! that is stored under a merged cell is kept, and a row with no value of its own stays blank.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use calamine::Data;

use super::area::Area;
use super::book::SheetCell;
use super::grid::Grid;
use super::heading::{self, HeadRow};
use crate::error::Result;
use crate::model::ReadNote;
use crate::source::format::csv::may_label_a_total;
use crate::source::limits;

/// The header is looked for among this many rows.
const HEAD_ROWS: usize = 40;

pub(super) struct Unmerger<'a> {
    grid: Grid<'a>,
    /// By their first cell, which holds the value.
    merges: HashMap<(u32, u32), Area>,
    header_row: Option<usize>,
    /// The first rows, until the header is found.
    head: Option<Vec<Vec<SheetCell>>>,
    row: Vec<SheetCell>,
    /// The merged cells that reach the current row, by their first column.
    open: BTreeMap<u32, (Area, Data)>,
    /// Merged cells add no columns beyond the last that has a value.
    last_column: u32,
    covered_cells: u64,
    filled_cells: u64,
    notes: Vec<ReadNote>,
}

impl<'a> Unmerger<'a> {
    pub fn new(grid: Grid<'a>, merges: &[Area], header_row: Option<usize>) -> Self {
        Self {
            grid,
            merges: merges.iter().map(|area| ((area.top, area.left), *area)).collect(),
            header_row,
            head: Some(Vec::new()),
            row: Vec::new(),
            open: BTreeMap::new(),
            last_column: 0,
            covered_cells: 0,
            filled_cells: 0,
            notes: Vec::new(),
        }
    }

    /// Cells must come row by row, from left to right.
    pub fn put(&mut self, cell: SheetCell) -> Result<()> {
        if cell.value == Data::Empty {
            return self.grid.put(&cell);
        }
        if self.row.last().is_some_and(|last| last.row != cell.row) {
            self.end_row()?;
        }
        if self.head.is_none() && self.merges.is_empty() {
            return self.grid.put(&cell);
        }
        limits::check_columns(self.row.len())?;
        self.last_column = self.last_column.max(cell.column);
        self.row.push(cell);
        Ok(())
    }

    pub fn finish(mut self) -> Result<(Grid<'a>, Vec<ReadNote>)> {
        self.end_row()?;
        self.write_head()?;
        if self.filled_cells > 0 {
            self.notes.push(ReadNote::MergedCells(self.filled_cells));
        }
        Ok((self.grid, self.notes))
    }

    fn end_row(&mut self) -> Result<()> {
        let row = mem::take(&mut self.row);
        let Some(head) = &mut self.head else { return self.write_filled(row) };
        head.push(row);
        if head.len() == HEAD_ROWS { self.write_head() } else { Ok(()) }
    }

    fn write_head(&mut self) -> Result<()> {
        let Some(head) = self.head.take() else { return Ok(()) };
        let mut rows: Vec<HeadRow> =
            head.iter().filter_map(|row| HeadRow::new(row, |cell| self.area_of(cell))).collect();
        // The row that the user names is the whole header.
        let header = if self.header_row.is_none() { heading::find(&mut rows) } else { 0..0 };
        let header = &rows[header];
        let top = header.first().map_or(0, |row| row.number);
        let bottom = header.last().map_or(0, |row| row.number);
        if header.len() > 1 {
            let [first, last] = [top, bottom].map(|row| u64::from(row) + 1);
            self.notes.push(ReadNote::JoinedSheetHeader { first, last });
        }
        for row in head {
            let Some(number) = row.first().map(|cell| cell.row) else { continue };
            if number < top {
                self.write(&row)?;
            } else if header.len() < 2 || number > bottom {
                self.write_filled(row)?;
            } else if number == bottom {
                self.write(&heading::join(header))?;
            }
        }
        Ok(())
    }

    fn area_of(&self, cell: &SheetCell) -> Area {
        let alone = Area { top: cell.row, left: cell.column, bottom: cell.row, right: cell.column };
        self.merges.get(&(cell.row, cell.column)).copied().unwrap_or(alone)
    }

    fn write(&mut self, row: &[SheetCell]) -> Result<()> {
        row.iter().try_for_each(|cell| self.grid.put(cell))
    }

    fn write_filled(&mut self, row: Vec<SheetCell>) -> Result<()> {
        let Some(number) = row.iter().find(|cell| !cell.is_blank()).map(|cell| cell.row) else {
            return self.write(&row);
        };
        self.open_merges(number, &row);
        if self.open.is_empty() {
            return self.write(&row);
        }
        let mut cells: BTreeMap<u32, SheetCell> = row.into_iter().map(|cell| (cell.column, cell)).collect();
        for (area, value) in self.open.values() {
            for column in area.left..=area.right.min(self.last_column) {
                self.covered_cells += 1;
                limits::check_merged_cells(self.covered_cells)?;
                if cells.get(&column).is_none_or(SheetCell::is_blank) {
                    cells.insert(column, SheetCell::new(number, column, value.clone()));
                    self.filled_cells += 1;
                }
            }
        }
        cells.values().try_for_each(|cell| self.grid.put(cell))
    }

    /// Drops the merged cells that end above this row, and adds those that start in it.
    fn open_merges(&mut self, number: u32, row: &[SheetCell]) {
        self.open.retain(|_, (area, _)| area.bottom >= number);
        let filled = || row.iter().filter(|cell| !cell.is_blank());
        let stands_alone = self.open.is_empty() && filled().count() == 1;
        for cell in filled() {
            let Some(mut area) = self.merges.get(&(cell.row, cell.column)).copied() else { continue };
            if let Data::String(text) = &cell.value
                && area.is_wide()
            {
                if stands_alone {
                    continue;
                }
                if may_label_a_total(text) {
                    area.right = area.left;
                }
            }
            self.open.insert(area.left, (area, cell.value.clone()));
        }
    }
}
