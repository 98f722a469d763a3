//! Tells the header from the titles above it. In doubt, the first row is the header.

use super::sample::{Record, is_value};
use crate::model::value::{time, trim};

const MOST_TITLE_LINES: usize = 30;

/// The header's index: `first`, the first record that is not blank, unless it and those after it are
/// clearly titles above a fuller row of names.
pub(super) fn find(records: &[Record], first: usize) -> usize {
    let fullest = records.iter().map(Record::filled_count).max().unwrap_or(0);
    if fullest == 2 && leaves_index_unnamed(&records[first], records.get(first + 1)) {
        return first;
    }
    for (index, record) in records.iter().enumerate().skip(first + 1).take(MOST_TITLE_LINES) {
        if record.filled_count() <= 1.max(fullest / 2) || is_comment(record) {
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
