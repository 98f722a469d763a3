//! Rows of units or of further names between the header and the data.

use super::sample::{Record, is_value, is_word};

const MOST_ROWS: usize = 3;
const FEWEST_ROWS_OF_DATA: usize = 3;

/// How many of the `rows` under a header are no data: they have words where all later rows have values.
pub(super) fn count(header: &Record, rows: &[Record]) -> usize {
    let is_text = |row: &&Record| !row.is_blank() && !row.filled().any(is_value) && row.cells != header.cells;
    let (texts, data) = rows.split_at(rows.iter().take_while(is_text).count());
    if texts.is_empty() || texts.len() > MOST_ROWS || data.len() < FEWEST_ROWS_OF_DATA {
        return 0;
    }
    let data: Vec<&Record> = data.iter().filter(|row| row.filled_count() > 1).collect();
    let typed: Vec<usize> = (0..header.cells.len()).filter(|column| holds_values(&data, *column)).collect();
    let count = texts.iter().take_while(|row| describes(row, &typed)).count();
    // pandas ends a header of several rows with the name of the index alone.
    let names_index = texts.get(count).is_some_and(|row| row.filled_count() == 1 && typed.contains(&0));
    if count > 0 && names_index { count + 1 } else { count }
}

fn holds_values(rows: &[&Record], column: usize) -> bool {
    let cells = || rows.iter().map(|row| row.cell(column));
    let values = cells().filter(|cell| is_value(cell)).count();
    // The last row may be a total.
    values >= FEWEST_ROWS_OF_DATA && !cells().rev().skip(1).any(is_word)
}

/// A row of data can have a word for a number too, as `Ann,absent,absent` does.
fn describes(row: &Record, typed: &[usize]) -> bool {
    let words: Vec<&[u8]> =
        typed.iter().map(|column| row.cell(*column)).filter(|cell| is_word(cell) || is_unit(cell)).collect();
    let has_nothing_else = row.filled_count() == words.len() && row.cell(0).is_empty();
    let are_units = words.iter().all(|word| is_unit(word));
    // Ids and dates have no unit, so a row of units alone may be mostly empty.
    if words.is_empty() || (words.len() * 2 < typed.len() && !(has_nothing_else && are_units)) {
        return false;
    }
    has_nothing_else || are_units || words.iter().any(|word| *word != words[0])
}

fn is_unit(cell: &[u8]) -> bool {
    const UNITS: [&str; 14] = ["%", "$", "€", "£", "EUR", "USD", "GBP", "kg", "mg", "km", "cm", "mm", "°C", "degC"];
    let is_bracketed = matches!(cell, [b'[', .., b']'] | [b'(', .., b')']) && is_word(cell);
    is_bracketed || UNITS.iter().any(|unit| unit.as_bytes() == cell)
}

/// The names of a header whose `top` row only names groups of columns. `None` if that row is names enough.
pub(super) fn joined_names(top: &Record, second: &Record) -> Option<Vec<Vec<u8>>> {
    let width = top.cells.len().max(second.cells.len());
    let continues_group = |column: usize| top.cell(column).is_empty() || top.cell(column) == top.cell(column - 1);
    if !(1..width).any(|column| continues_group(column) && !second.cell(column).is_empty()) {
        return None;
    }
    let mut group: &[u8] = &[];
    let mut names = Vec::new();
    for column in 0..width {
        if !top.cell(column).is_empty() || second.cell(column).is_empty() {
            group = top.cell(column);
        }
        names.push([group, second.cell(column)].join(&b' ').trim_ascii().to_vec());
    }
    Some(names)
}
