//! Lines of a label and a value, such as `Station,Oslo`, above a table that is no wider than they are.

use super::header::could_be_header;
use super::sample::{Record, is_value, is_word};

const MOST_LINES: usize = 40;
const LABELS: [&str; 24] = [
    "author",
    "cdid",
    "created",
    "dataset",
    "description",
    "elevation",
    "exported",
    "frequency",
    "generated",
    "last updated",
    "latitude",
    "licence",
    "license",
    "location",
    "longitude",
    "notes",
    "release date",
    "series",
    "source",
    "station",
    "title",
    "unit",
    "units",
    "updated",
];

/// What follows the metadata, by the index of its record.
pub(super) enum Below {
    Header(usize),
    /// The table has no names of its own.
    Rows(usize),
}

/// `None` unless the records from `first` on clearly open with metadata.
pub(super) fn find(records: &[Record], first: usize) -> Option<Below> {
    let limit = (first + MOST_LINES).min(records.len() * 3 / 4);
    let typed = columns_of_values(&records[limit..]);
    let is_text = |record: &Record| typed.iter().any(|column| is_label(record.cell(*column)));
    let last = (first + 1..limit).rev().find(|index| is_text(&records[*index]))?;
    let above: Vec<&Record> = records[first..last].iter().filter(|record| !record.is_blank()).collect();
    let labelled = above.iter().filter(|line| has_known_label(line)).count();
    let are_all_text = above.iter().all(|line| is_text(line));
    // Too many for a header of several rows, and too few figures for data.
    let figures = above.iter().filter(|line| is_value(line.cell(1))).count();
    let is_long_list = above.len() > 3 && are_all_text && typed.starts_with(&[0, 1]) && figures * 2 < above.len();

    let candidate = &records[last];
    let is_set_apart = records[last - 1].is_blank();
    let has_names = could_be_header(candidate) && candidate.filled_count() > 1 && candidate.cells != above[0].cells;
    if has_names && (is_set_apart || !has_known_label(candidate)) {
        let is_clear = if is_set_apart {
            labelled > 1 || are_all_text || (labelled == 1 && above.len() <= 3)
        } else {
            labelled > 1 || is_long_list || above[0].cell(0).ends_with(b":")
        };
        // The labels may also be in one row, and their values in the next.
        let is_small_table = is_set_apart && above.len() == 2 && could_be_header(above[0]);
        if is_small_table || (is_clear && above.iter().all(|line| line.filled_count() <= 2)) {
            return Some(Below::Header(last));
        }
    }
    if is_long_list || (labelled > 1 && are_all_text && typed.contains(&0)) {
        let rows = (last + 1..records.len()).find(|index| !records[*index].is_blank())?;
        return Some(Below::Rows(rows));
    }
    None
}

fn columns_of_values(rows: &[Record]) -> Vec<usize> {
    let width = rows.first().map_or(0, |row| row.cells.len());
    let holds_values = |column: &usize| {
        let cells = rows.iter().map(|row| row.cell(*column));
        cells.filter(|cell| is_value(cell) || starts_with_digit(cell)).count() * 2 > rows.len()
    };
    (0..width).filter(holds_values).collect()
}

/// A period such as `1989 Q1` is none.
fn is_label(cell: &[u8]) -> bool {
    is_word(cell) && !starts_with_digit(cell)
}

fn starts_with_digit(cell: &[u8]) -> bool {
    cell.first().is_some_and(u8::is_ascii_digit)
}

fn has_known_label(line: &Record) -> bool {
    let label = line.cell(0);
    label.ends_with(b":") || LABELS.iter().any(|known| label.eq_ignore_ascii_case(known.as_bytes()))
}
