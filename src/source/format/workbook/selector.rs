//! What follows the `#` of a workbook: a sheet, a range of one, a table or a named range.

use super::area::Area;
use super::book::Book;
use crate::error::{Error, ErrorKind, Result};
use crate::text::{quoted, some_of};

pub(super) struct Selection {
    pub sheet: String,
    pub area: Area,
    /// Where the workbook states it: as `--header-row` would.
    pub header_row: Option<usize>,
}

/// Without a selector, the first visible sheet. A sheet wins over anything else of its name.
pub(super) fn select(book: &mut Book, selector: Option<&str>) -> Result<Selection> {
    let sheets = book.worksheets();
    let first = book.first_visible_worksheet().unwrap_or(0).to_string();
    let selector = selector.unwrap_or(&first);
    let selection = |sheet: &String, area| Selection { sheet: sheet.clone(), area, header_row: None };
    if let Some(sheet) = find_sheet(&sheets, selector) {
        return Ok(selection(sheet, Area::WHOLE_SHEET));
    }
    if let (Some(sheet), Some(area)) = (find_sheet(&sheets, &first), Area::parse(selector)) {
        return Ok(selection(sheet, area));
    }
    if selector == "*" {
        return Err(Error::usage("#* is for diff of two workbooks").advise(sheets_hint(&sheets)));
    }

    let tables = book.tables()?;
    if let Some((name, sheet)) = tables.iter().find(|(name, _)| name == selector)
        && let Some(table) = book.table(name)?
    {
        return Ok(Selection { header_row: Some(usize::from(table.has_header)), ..selection(sheet, table.area) });
    }
    let reference = formula_named(book, selector)?.unwrap_or(selector);
    let Some((sheet, range)) = reference.rsplit_once('!') else { return Err(no_sheet(selector, &sheets, &tables)) };
    // A formula doubles the quotes within a name, and has no positions.
    let by_name = find_sheet(&sheets, &format!("'{sheet}'")).or(find_sheet(&sheets, &sheet.replace("''", "'")));
    let Some(sheet) = by_name else { return Err(no_sheet(sheet, &sheets, &tables)) };
    let Some(area) = Area::parse(range) else {
        return Err(Error::usage(format_args!("{} is no range of cells", quoted(range))).advise(
            "write it from the top left to the bottom right, as in #Sheet!B3:F40, or B3:F for all rows below",
        ));
    };
    Ok(selection(sheet, area))
}

/// A selector is a position, a name, or a name in quotes.
fn find_sheet<'a>(sheets: &'a [String], selector: &str) -> Option<&'a String> {
    let within = |quote| selector.strip_prefix(quote)?.strip_suffix(quote);
    let name = within('\'').or_else(|| within('"')).unwrap_or(selector);
    match selector.parse::<usize>() {
        Ok(position) => sheets.get(position),
        Err(_) => sheets.iter().find(|sheet| *sheet == name),
    }
}

fn formula_named<'a>(book: &'a Book, name: &str) -> Result<Option<&'a str>> {
    let mut formulas = book.defined_names().iter().filter(|(defined, _)| defined == name);
    let Some((_, formula)) = formulas.next() else { return Ok(None) };
    if formulas.next().is_some() {
        return Err(Error::usage(format_args!("several sheets have a range named {}", quoted(name)))
            .advise("name the cells, as in #Sheet!B3:F40"));
    }
    Ok(Some(formula))
}

fn no_sheet(selector: &str, sheets: &[String], tables: &[(String, String)]) -> Error {
    let mut hint = sheets_hint(sheets);
    if !tables.is_empty() {
        hint += &format!("; the tables are {}", some_of(tables.iter().map(|(name, _)| quoted(name)), 40));
    }
    Error::new(ErrorKind::NotFound, format_args!("there is no sheet {}", quoted(selector))).advise(hint)
}

pub(super) fn sheets_hint(sheets: &[String]) -> String {
    let names = some_of(sheets.iter().map(|name| quoted(name)), 40);
    format!("the sheets are {names}; choose one with #NAME, by position from #0, or with #'2024' for a name of digits")
}
