//! Tells the header from the titles above it. In doubt, the first row is the header.

use super::sample::{Record, is_value};
use crate::model::Edition;
use crate::model::value::{time, trim};

const MOST_TITLE_LINES: usize = 30;

/// The header's index: `first`, the first record that is not blank, unless it and those after it are
/// clearly titles above a fuller row of names.
pub(super) fn find(records: &[Record], first: usize, edition: Edition) -> usize {
    let fullest = records.iter().map(Record::filled_count).max().unwrap_or(0);
    if fullest == 2 && leaves_index_unnamed(&records[first], records.get(first + 1)) {
        return first;
    }
    for (index, record) in records.iter().enumerate().skip(first + 1).take(MOST_TITLE_LINES) {
        if record.filled_count() <= 1.max(fullest / 2) || is_comment(record) {
            continue;
        }
        if edition >= Edition::SECOND && is_overlong_row(&records[first..index], record, &records[index + 1..]) {
            continue;
        }
        let set_apart = records[index - 1].is_blank();
        let has_names = holds_names(record, if set_apart { 2 } else { 3 });
        // Above two columns of words, one word may as well be a header with a name missing.
        let typed_below = records.get(index + 1).is_some_and(|row| !could_be_header(row));
        let convincing = set_apart || typed_below || record.filled_count() > 2 || is_comment(&records[first]);
        if has_names && convincing && records[first..index].iter().all(|line| is_title(line, record, set_apart)) {
            return index;
        }
    }
    first
}

/// A header is followed by rows that are wider than the titles. A row with too many fields is not.
fn is_overlong_row(above: &[Record], record: &Record, below: &[Record]) -> bool {
    let titles: Vec<&Record> = above.iter().filter(|line| !line.is_blank() && !is_comment(line)).collect();
    let Some(top) = titles.first() else { return false };
    let rows: Vec<&Record> = below.iter().skip_while(|row| row.is_blank()).take_while(|row| !row.is_blank()).collect();
    if rows.is_empty() {
        return titles.len() > 1 || top.filled_count() > 1;
    }
    let starts_with_value = |line: &&Record| line.cells.len() == top.cells.len() && is_value(line.cell(0));
    let follows_rows = titles.len() > 1 && top.filled_count() > 1 && titles[1..].iter().all(starts_with_value);
    if follows_rows && above.last().is_some_and(|line| !line.is_blank()) {
        return true;
    }
    let is_wider = |row: &Record| row.cells.len() > top.cells.len() || row.filled_count() > top.filled_count();
    let wider = rows.iter().filter(|row| is_wider(row)).count();
    let is_table_above =
        titles.len() > 1 && top.cells.len() > 1 && titles.iter().all(|line| line.cells.len() == top.cells.len());
    // Several such rows may come together, and then none of them has names above values.
    let is_outnumbered = is_table_above && top.cells.len() < record.cells.len() && wider < titles.len();
    wider * 2 <= rows.len() || (is_outnumbered && could_be_header(rows[0]))
}

/// The record that holds the other version's `names`, if it can be a header and the `guessed` one has none of them.
pub(super) fn find_by_names(records: &[Record], guessed: usize, names: &[String]) -> Option<usize> {
    let has_names = |record: &Record| record.filled().eq(names.iter().map(|name| trim(name.as_bytes())));
    let index = records.iter().position(has_names).filter(|_| names.len() > 1)?;
    let is_named = |cell: &[u8]| records[index].filled().any(|name| name == cell);
    let is_above_values = records[index + 1..].iter().take(3).any(|row| !could_be_header(row));
    let is_clear = could_be_header(&records[index]) && is_above_values && !records[guessed].filled().any(is_named);
    if is_clear { Some(index) } else { None }
}

pub(super) fn could_be_header(record: &Record) -> bool {
    holds_names(record, 3)
}

/// Names are words. The exception is a wide table, with a column for each of several years or days.
fn holds_names(record: &Record, fewest_periods: usize) -> bool {
    let values: Vec<&[u8]> = record.filled().filter(|cell| is_value(cell)).collect();
    if values.is_empty() {
        return true;
    }
    values.len() >= fewest_periods && values.len() < record.filled_count() && values.iter().all(|cell| is_period(cell))
}

fn is_period(cell: &[u8]) -> bool {
    matches!(cell, [b'1' | b'2', b'0' | b'9', _, _]) || time::parse(cell).is_some()
}

/// pandas writes one column as `,name` above `0,value`, which looks like a title.
fn leaves_index_unnamed(top: &Record, next: Option<&Record>) -> bool {
    let starts_filled = |record: &Record| record.cells.first().is_some_and(|cell| !trim(cell).is_empty());
    top.cells.len() == 2 && !starts_filled(top) && next.is_none_or(starts_filled)
}

fn is_comment(record: &Record) -> bool {
    record.filled().next().is_some_and(|cell| cell.starts_with(b"#"))
}

/// `set_apart` says that a blank line lies right above the header.
fn is_title(line: &Record, header: &Record, set_apart: bool) -> bool {
    line.filled_count() <= 1.max(header.filled_count() / 2)
        || (set_apart && line.filled_count() < header.filled_count())
        || (is_comment(line) && line.cells.len() != header.cells.len())
}
