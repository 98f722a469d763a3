//! Differing rows as an Excel workbook: a summary, and a sheet for each dataset with old beside new.

use std::io::Write;
use std::path::Path;

use hashbrown::HashSet;
use rust_xlsxwriter::{DocProperties, Format, FormatAlign, Url, Workbook, Worksheet, XlsxError};

use super::flat::FlatLayout;
use super::sheet::{Highlight, TableSheet, failure, fitting, heading};
use crate::atomic_file;
use crate::error::{Error, ErrorKind, Result, panic_as_error};
use crate::execution::rows::RowKind;
use crate::execution::rows::browse::RowView;
use crate::execution::rows::record::{Cells, encode};
use crate::model::Side;
use crate::model::value::{Cell, LogicalType};
use crate::progress::Progress;

/// A spreadsheet program puts its user in its place on saving, so a workbook that someone has worked in is not replaced.
pub(crate) const WORKBOOK_AUTHOR: &str = "datasemver";
const SUMMARY: &str = "Summary";
const LONGEST_SHEET_NAME: usize = 31;

/// One dataset of a workbook.
#[derive(Default)]
pub(crate) struct DatasetSheet {
    pub name: String,
    /// Labels and values, for the summary.
    pub facts: Vec<(String, String)>,
    /// `None` if its rows were not compared.
    pub rows: Option<RowView>,
}

/// Returns what did not fit. The summary says it too.
pub(crate) fn write_workbook(datasets: &[DatasetSheet], path: &Path, progress: &Progress) -> Result<Vec<String>> {
    progress.begin("Writing", &path.to_string_lossy());
    let mut all_losses = Vec::new();
    save(path, |book| {
        book.add_worksheet().set_name(SUMMARY).map_err(failure)?;
        let mut taken = HashSet::from([SUMMARY.to_lowercase(), "history".into()]);
        let mut row = 0;
        for dataset in datasets {
            let (mut sheet_name, mut losses) = (None, Vec::new());
            if let Some(rows) = dataset.rows.as_ref().filter(|rows| rows.count() > 0) {
                let name = free_sheet_name(&dataset.name, &mut taken);
                losses = add_rows(book, &name, rows, progress)?;
                sheet_name = Some(name);
            }
            let summary = book.worksheet_from_index(0).map_err(failure)?;
            row = summarise(summary, row, dataset, sheet_name.as_deref(), &losses).map_err(failure)?;
            all_losses.extend(losses.into_iter().map(|loss| format!("{}: {loss}", dataset.name)));
        }
        Ok(())
    })?;
    Ok(all_losses)
}

/// The library panics where its temporary files cannot be written.
pub(super) fn save(path: &Path, fill: impl FnOnce(&mut Workbook) -> Result<()>) -> Result<()> {
    atomic_file::write_with(path, |file| {
        let write = || {
            let mut book = Workbook::new();
            book.set_properties(&DocProperties::new().set_author(WORKBOOK_AUTHOR));
            fill(&mut book)?;
            book.save_to_writer(&mut *file).map_err(failure)?;
            Ok(file.flush()?)
        };
        panic_as_error(write, |reason| {
            Error::new(ErrorKind::Io, format_args!("the workbook could not be put together ({reason})"))
                .advise("see that the temporary folder has room, or write a .csv file")
        })
    })
}

fn add_rows(book: &mut Workbook, name: &str, rows: &RowView, progress: &Progress) -> Result<Vec<String>> {
    let layout = rows.layout();
    let flat = FlatLayout::new(layout);
    let frozen = 2 + if layout.is_keyed { layout.key_end } else { 0 };
    let mut sheet = TableSheet::new(book, name, &flat.names, frozen)?;
    let mut labels = Vec::new();
    rows.visit_all(progress, |entry| {
        labels.clear();
        flat.labels(entry).iter().for_each(|label| encode(Cell::Text(label.as_bytes()), &mut labels));
        let changed: Vec<usize> = entry.changed().collect();
        let of_row = match entry.kind {
            RowKind::Changed => Highlight::None,
            RowKind::Removed => Highlight::Old,
            RowKind::Added => Highlight::New,
        };
        let of_cells = flat.sources.iter().map(|source| match (source.side, changed.binary_search(&source.field)) {
            (Some(Side::Old), Ok(_)) => Highlight::Old,
            (Some(Side::New), Ok(_)) => Highlight::New,
            (Some(side), Err(_)) if entry.records[side as usize].is_empty() => Highlight::None,
            _ => of_row,
        });
        let highlights =
            [of_row, Highlight::None].into_iter().chain(of_cells).chain(std::iter::repeat(Highlight::None));
        let addresses = flat.addresses(entry);
        let cells = Cells(&labels).map(|label| (label, &LogicalType::STRING)).chain(flat.cells(entry, &addresses));
        sheet.add(cells.zip(highlights).map(|((cell, logical), highlight)| (cell, logical, highlight)))
    })?;
    sheet.finish()
}

/// Writes a dataset's lines from `row` on, and returns where the next one's begin.
fn summarise(
    sheet: &mut Worksheet,
    mut row: u32,
    dataset: &DatasetSheet,
    rows_sheet: Option<&str>,
    losses: &[String],
) -> Result<u32, XlsxError> {
    sheet.set_column_width(0, 16)?.set_column_width(1, 110)?.set_screen_gridlines(false).set_print_fit_to_pages(1, 0);
    let label = Format::new().set_bold().set_align(FormatAlign::Top);
    let value = Format::new().set_text_wrap().set_align(FormatAlign::Top);
    sheet.write_string_with_format(row, 0, "Dataset", &heading())?;
    sheet.write_string_with_format(row, 1, fitting(&dataset.name), &heading())?;
    let losses =
        losses.iter().map(|loss| ("Left out".to_owned(), format!("{loss}; .csv and .parquet hold everything")));
    for (name, text) in dataset.facts.iter().cloned().chain(losses) {
        row += 1;
        sheet.write_string_with_format(row, 0, name, &label)?;
        sheet.write_string_with_format(row, 1, fitting(&text), &value)?;
    }
    if let Some(name) = rows_sheet {
        row += 1;
        sheet.write_string_with_format(row, 0, "Sheet", &label)?;
        sheet.write_url(row, 1, Url::new(format!("internal:'{name}'!A1")).set_text(name))?;
    }
    Ok(row + 2)
}

/// One that Excel takes, and that is not `taken` in any case.
fn free_sheet_name(dataset: &str, taken: &mut HashSet<String>) -> String {
    let is_allowed = |letter: char| !letter.is_control() && letter.len_utf16() == 1 && !r"[]:*?/\'#!%".contains(letter);
    let letters: Vec<char> = dataset.chars().map(|letter| if is_allowed(letter) { letter } else { '_' }).collect();
    let mut suffixes = std::iter::once(String::new()).chain((2..).map(|number| format!(" ({number})")));
    let named = |suffix: String| {
        // The end of a long path tells more than its start.
        let end: String = letters[letters.len().saturating_sub(LONGEST_SHEET_NAME - suffix.len())..].iter().collect();
        let name = if end.trim().is_empty() { "rows".into() } else { end } + &suffix;
        taken.insert(name.to_lowercase()).then_some(name)
    };
    suffixes.find_map(named).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_dataset_gets_a_name_that_excel_takes() {
        let mut taken = HashSet::from(["summary".to_owned()]);
        let long = "data/a-very-long-folder-name/orders.csv";
        let names = ["Summary", "a[1]:'b'", "", long, long].map(|name| free_sheet_name(name, &mut taken));
        assert_eq!(
            names,
            ["Summary (2)", "a_1___b_", "rows", "ery-long-folder-name_orders.csv", "long-folder-name_orders.csv (2)"]
        );
    }
}
