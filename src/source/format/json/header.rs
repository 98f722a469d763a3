//! The names of the columns, where each row is an array.

use serde_json::Value;

use super::cursor::{Cursor, Place};
use crate::error::{Error, Result};
use crate::source::format::text_input::TextInput;
use crate::source::limits;

/// The members that name a column where an object describes it, the likeliest first.
const NAMING_MEMBERS: [&str; 7] = ["name", "id", "field", "key", "title", "label", "text"];

pub(super) struct Header {
    pub names: Vec<String>,
    /// How many of the first rows are no data.
    pub skipped_rows: usize,
}

/// The elements of the array that is next, as they are written.
pub(super) fn read_cells(cursor: &mut Cursor) -> Result<Vec<Vec<u8>>> {
    let mut cells = Vec::new();
    let mut bytes = 0;
    cursor.enter(b'[')?;
    while cursor.has_item(b']')? {
        let cell = cursor.value()?;
        bytes += cell.len();
        cells.push(cell);
        limits::check_columns(cells.len())?;
        limits::check_record(bytes)?;
    }
    Ok(cells)
}

impl Header {
    /// From an array of names, or of objects that describe the columns.
    pub fn listed(input: &TextInput, list: Place) -> Result<Self> {
        Ok(Self { names: names_in(&read_cells(&mut Cursor::at(input, list)?)?), skipped_rows: 0 })
    }

    /// From the rows themselves. `header_row` is the user's word on it.
    pub fn among_rows(input: &TextInput, rows: Place, header_row: Option<usize>) -> Result<Self> {
        let mut cursor = Cursor::at(input, rows)?;
        cursor.enter(b'[')?;
        let mut first = Vec::new();
        for _ in 0..header_row.unwrap_or(1).max(1) {
            if !cursor.has_item(b']')? {
                return Err(Error::usage("there are fewer rows than --header-row says").advise("name an earlier row"));
            }
            first = read_cells(&mut cursor)?;
        }
        let skipped_rows = match header_row {
            Some(row) => row,
            None if !first.iter().all(|cell| cell.starts_with(b"\"")) => 0,
            None if is_unlike_later_rows(&first, &mut cursor)? => 1,
            None => {
                return Err(Error::usage("the rows are arrays of text, and the first may or may not be a header")
                    .advise("say which with --header-row 1 or --header-row 0"));
            }
        };
        let names = if skipped_rows == 0 { (0..first.len()).map(numbered).collect() } else { names_in(&first) };
        Ok(Self { names, skipped_rows })
    }
}

/// Whether some column has a word in the first row and a number or a boolean below it.
fn is_unlike_later_rows(first: &[Vec<u8>], cursor: &mut Cursor) -> Result<bool> {
    const SAMPLED_ROWS: usize = 20;
    for _ in 0..SAMPLED_ROWS {
        if !cursor.has_item(b']')? {
            break;
        }
        for (above, below) in first.iter().zip(read_cells(cursor)?) {
            let is_typed = !below.starts_with(b"\"") && below != b"null" && below != b"NaN";
            if is_typed || (is_quoted_number(&below) && !is_quoted_number(above)) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn is_quoted_number(cell: &[u8]) -> bool {
    serde_json::from_slice::<&str>(cell).is_ok_and(|text| text.parse().is_ok_and(f64::is_finite))
}

fn numbered(index: usize) -> String {
    format!("column_{}", index + 1)
}

fn names_in(cells: &[Vec<u8>]) -> Vec<String> {
    cells.iter().enumerate().map(|(index, cell)| name_in(cell).unwrap_or_else(|| numbered(index))).collect()
}

fn name_in(cell: &[u8]) -> Option<String> {
    match serde_json::from_slice(cell).ok()? {
        Value::String(name) if name.is_empty() => None,
        Value::String(name) => Some(name),
        Value::Object(members) => NAMING_MEMBERS.iter().find_map(|key| members.get(*key)?.as_str()).map(String::from),
        Value::Null => None,
        other => Some(other.to_string()),
    }
}
