//! A worksheet that is a table: a frozen header with filters, and cells of real types.
//!
//! Text is always written as text, and so is any value that a spreadsheet would change.

use rust_xlsxwriter::{Color, Format, FormatAlign, FormatBorder, Workbook, Worksheet, XlsxError};

use crate::error::{Error, ErrorKind, Result};
use crate::execution::rows::record::Encoded;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Cell, LogicalType};
use crate::text::{counted, grouped};

/// Excel's limits. The first row is the header.
pub(super) const MOST_ROWS: u32 = 1_048_575;
const MOST_COLUMNS: usize = 16_384;
const LONGEST_TEXT: usize = 32_767;
/// Excel keeps no more digits of a number.
const MOST_DIGITS: usize = 15;
/// From March 1900, before which Excel's calendar is wrong, to the end of 9999. They count from the end of 1899.
const SERIAL_DAYS: std::ops::Range<f64> = 61.0..2_958_466.0;
const SERIAL_OF_1970: f64 = 25_569.0;
const WIDEST_COLUMN: usize = 32;

/// What a cell's colour says.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Highlight {
    None,
    Old,
    New,
}

/// By highlight: for text and numbers, dates, times, and times with milliseconds.
struct Formats([[Format; 4]; 3]);

impl Formats {
    fn new() -> Self {
        let fills = [None, Some((0xFC_E4_E4, 0x9C_00_06)), Some((0xDF_F2_DF, 0x00_61_00))];
        Self(fills.map(|fill| {
            let plain = fill.map_or_else(Format::new, |(back, ink)| {
                Format::new().set_background_color(Color::RGB(back)).set_font_color(Color::RGB(ink))
            });
            let dated = |pattern: &str| plain.clone().set_num_format(pattern);
            [plain.clone(), dated("yyyy-mm-dd"), dated("yyyy-mm-dd hh:mm:ss"), dated("yyyy-mm-dd hh:mm:ss.000")]
        }))
    }
}

pub(super) fn heading() -> Format {
    Format::new()
        .set_bold()
        .set_background_color(Color::RGB(0xE7_E6_E6))
        .set_border_bottom(FormatBorder::Thin)
        .set_align(FormatAlign::Left)
}

pub(super) fn failure(error: XlsxError) -> Error {
    match error {
        XlsxError::IoError(error) => error.into(),
        other => Error::new(ErrorKind::Io, other),
    }
}

/// At most as long as a cell can hold. Excel counts in UTF-16.
pub(super) fn fitting(text: &str) -> std::borrow::Cow<'_, str> {
    if text.len() < LONGEST_TEXT || text.encode_utf16().count() <= LONGEST_TEXT {
        return text.into();
    }
    let mut units = 0;
    let start = text.chars().take_while(|letter| {
        units += letter.len_utf16();
        units < LONGEST_TEXT
    });
    start.chain(['…']).collect::<String>().into()
}

/// Its rows go to a temporary file as they are written.
pub(super) struct TableSheet<'a> {
    sheet: &'a mut Worksheet,
    formats: Formats,
    /// In characters, by column.
    widths: Vec<usize>,
    columns: usize,
    /// All that were given, whether they fit or not.
    rows: u64,
    cut_texts: u64,
}

impl<'a> TableSheet<'a> {
    /// The first `frozen` columns stay in sight.
    pub fn new(book: &'a mut Workbook, name: &str, titles: &[String], frozen: usize) -> Result<Self> {
        const FILTER_BUTTON: usize = 3;
        const MOST_FROZEN: usize = 5;
        let sheet = book.add_worksheet_with_constant_memory().map_err(failure)?;
        sheet.set_name(name).map_err(failure)?;
        sheet.set_freeze_panes(1, if frozen <= MOST_FROZEN { frozen as u16 } else { 1 }).map_err(failure)?;
        let (format, mut widths) = (heading(), Vec::new());
        for (column, title) in titles.iter().take(MOST_COLUMNS).enumerate() {
            sheet.write_string_with_format(0, column as u16, fitting(title), &format).map_err(failure)?;
            widths.push(title.chars().count() + FILTER_BUTTON);
        }
        Ok(Self { sheet, formats: Formats::new(), widths, columns: titles.len(), rows: 0, cut_texts: 0 })
    }

    pub fn add<'c>(&mut self, cells: impl Iterator<Item = (Encoded<'c>, &'c LogicalType, Highlight)>) -> Result<()> {
        self.rows += 1;
        if self.rows <= MOST_ROWS.into() {
            for (column, (cell, logical, highlight)) in cells.take(self.widths.len()).enumerate() {
                self.write(column, cell, logical, highlight).map_err(failure)?;
            }
        }
        Ok(())
    }

    fn write(
        &mut self,
        column: usize,
        cell: Encoded<'_>,
        logical: &LogicalType,
        highlight: Highlight,
    ) -> Result<(), XlsxError> {
        let (row, place) = (self.rows as u32, column as u16);
        let [plain, date, time, fine_time] = &self.formats.0[highlight as usize];
        let Some(text) = cell.spell(logical) else {
            return if highlight == Highlight::None {
                Ok(())
            } else {
                self.sheet.write_blank(row, place, plain).map(drop)
            };
        };
        self.widths[column] = self.widths[column].max(text.chars().take(WIDEST_COLUMN).count());
        let digits = || {
            text.split(['e', 'E']).next().unwrap_or_default().trim_start_matches(['-', '0', '.']).replace('.', "").len()
        };
        match cell.cell() {
            Cell::Int(flag) if *logical == LogicalType::Bool => {
                self.sheet.write_boolean_with_format(row, place, flag != 0, plain)
            }
            Cell::Int(value) if digits() <= MOST_DIGITS => {
                self.sheet.write_number_with_format(row, place, value as f64, plain)
            }
            Cell::Float(value) if value.is_normal() => self.sheet.write_number_with_format(row, place, value, plain),
            Cell::Time(nanos) if let Some(serial) = serial(nanos) => {
                let has_fraction = nanos % i128::from(NANOS_PER_SECOND) != 0;
                let format = if *logical == LogicalType::Date {
                    date
                } else if has_fraction {
                    fine_time
                } else {
                    time
                };
                self.sheet.write_number_with_format(row, place, serial, format)
            }
            _ => {
                let fitted = fitting(&text);
                self.cut_texts += u64::from(fitted.len() != text.len());
                self.sheet.write_string_with_format(row, place, fitted, plain)
            }
        }
        .map(drop)
    }

    /// Returns what did not fit, for the reader.
    pub fn finish(self) -> Result<Vec<String>> {
        for (column, width) in self.widths.iter().enumerate() {
            self.sheet.set_column_width(column as u16, (*width).min(WIDEST_COLUMN) as f64 + 2.0).map_err(failure)?;
        }
        let last_row = self.rows.min(MOST_ROWS.into()) as u32;
        self.sheet.autofilter(0, 0, last_row, self.widths.len().saturating_sub(1) as u16).map_err(failure)?;

        let mut losses = Vec::new();
        if self.rows > last_row.into() {
            losses.push(format!(
                "only the first {} of {} fit a sheet",
                grouped(last_row.into()),
                counted(self.rows, "row")
            ));
        }
        if self.columns > MOST_COLUMNS {
            losses.push(format!(
                "only the first {} of {} fit a sheet",
                grouped(MOST_COLUMNS as u64),
                counted(self.columns as u64, "column")
            ));
        }
        if self.cut_texts > 0 {
            losses.push(format!(
                "cut {} at {} characters",
                counted(self.cut_texts, "text"),
                grouped(LONGEST_TEXT as u64)
            ));
        }
        Ok(losses)
    }
}

/// `None` for a time that a spreadsheet cannot hold to the last digit.
fn serial(nanos: i128) -> Option<f64> {
    const NANOS_PER_MILLISECOND: i128 = 1_000_000;
    let days = SERIAL_OF_1970 + (nanos / NANOS_PER_MILLISECOND) as f64 / (SECONDS_PER_DAY * 1000) as f64;
    (nanos % NANOS_PER_MILLISECOND == 0 && SERIAL_DAYS.contains(&days)).then_some(days)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_past_excels_limit_are_counted_and_told() {
        let mut book = Workbook::new();
        let mut sheet = TableSheet::new(&mut book, "rows", &["x".into()], 0).unwrap();
        sheet.rows = u64::from(MOST_ROWS) - 1;
        for _ in 0..3 {
            sheet.add([(Encoded(&[]), &LogicalType::Null, Highlight::None)].into_iter()).unwrap();
        }
        assert_eq!(sheet.finish().unwrap(), ["only the first 1,048,575 of 1,048,577 rows fit a sheet"]);
    }
}
