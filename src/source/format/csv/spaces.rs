//! Columns that are parted by spaces. Words are too, so a text is split only if that gives a table with numbers.

use super::sample::{Record, Sample, is_value};
use super::tokenizer::Dialect;
use crate::model::value::number;

const FEWEST_LINES: usize = 3;

/// Whether `lines`, which no other delimiter splits, are columns with spaces between them.
pub(super) fn part_columns(sample: Sample<'_>, lines: &[Record]) -> bool {
    // Such as `3 May 2024` and `1 250`.
    if lines.iter().skip(1).all(|line| line.filled().all(is_value)) {
        return false;
    }
    let records = sample.records(Dialect::ALIGNED);
    let Some(rows) = even_rows(&records) else { return false };
    let is_numbers = |column: usize| {
        rows.iter().filter(|row| number::parse(&row.cells[column]).is_some()).count() * 10 >= rows.len() * 8
    };
    let varies = |column: usize| rows.iter().any(|row| row.cells[column] != rows[0].cells[column]);
    match rows[0].cells.len() {
        // Neither `5 kg` nor `Room 5`.
        2 => is_numbers(1) && (is_numbers(0) || varies(0)),
        // Nor `12 Mill Lane`.
        width => (1..width).any(is_numbers) || (is_numbers(0) && has_gaps(sample)),
    }
}

/// Whether a run of spaces, which the user named as the delimiter, is one separator and not empty fields.
pub(super) fn are_padding(sample: Sample<'_>, split_at_each: &[Record]) -> bool {
    let has_one_width = split_at_each.windows(2).all(|pair| pair[0].cells.len() == pair[1].cells.len());
    !has_one_width && even_rows(&sample.records(Dialect::ALIGNED)).is_some()
}

/// Whether most lines have a run of spaces within them, as columns of a fixed width do.
fn has_gaps(sample: Sample<'_>) -> bool {
    most_lines(sample, |line| line.windows(2).any(|pair| pair == b"  "))
}

/// Whether a text that was not split may have columns all the same.
pub(super) fn may_hide_columns(sample: Sample<'_>) -> bool {
    let is_fraction = |word: &[u8]| word.contains(&b'.') && number::parse(word).is_some();
    has_gaps(sample) || most_lines(sample, |line| line.split(|byte| *byte == b' ').skip(1).any(is_fraction))
}

fn most_lines(sample: Sample<'_>, test: impl Fn(&[u8]) -> bool) -> bool {
    let lines: Vec<&[u8]> = sample.text.split(|byte| *byte == b'\n').take(sample.most_records).collect();
    let passed = lines.iter().filter(|line| test(line.trim_ascii())).count();
    passed >= FEWEST_LINES && passed * 2 > lines.len()
}

/// The rows under the first line and above any blank one, if they have one width. R's header is one short of it.
fn even_rows(records: &[Record]) -> Option<Vec<&Record>> {
    let filled = records.iter().skip_while(|record| record.is_blank()).take_while(|record| !record.is_blank());
    let mut lines = filled.filter(|record| record.cells[0] != b"#");
    let top = lines.next()?.cells.len();
    let rows: Vec<&Record> = lines.collect();
    let width = rows.first()?.cells.len();
    let is_even = rows.iter().all(|row| row.cells.len() == width) && (top == width || top + 1 == width);
    if is_even && top > 1 && rows.len() + 1 >= FEWEST_LINES { Some(rows) } else { None }
}
