//! Lines that start with `#`. So may a header (`#,name`) or a value (`#ff0000`), so the mark alone is not enough.

use super::header::could_be_header;
use super::sample::{Record, Sample};
use super::tokenizer::Dialect;

/// The offsets of the lines with a `#` that open a text, and where they end. Blank lines may lie among them.
pub(super) fn opening_lines(text: &[u8]) -> (Vec<usize>, usize) {
    let mut starts = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
        if line.starts_with(b"#") {
            starts.push(offset);
        } else if !line.trim_ascii().is_empty() {
            break;
        }
        offset += line.len();
    }
    if starts.is_empty() { (starts, 0) } else { (starts, offset) }
}

/// Where the table starts: at `end`, where the `rows` do, unless the last of the marked `lines` belong to it.
pub(super) fn table_start(text: &[u8], lines: &[usize], end: usize, rows: &[Record], dialect: Dialect) -> usize {
    let Some(top) = rows.first() else { return 0 };
    let has_names = could_be_header(top);
    if has_names && rows.get(1).is_some_and(|row| !could_be_header(row)) {
        return end;
    }
    if top.cells.len() == 1 {
        let are_remarks = lines.iter().all(|start| is_remark(&text[*start..]));
        return if has_names && are_remarks && lines.len() > 1 { end } else { 0 };
    }
    let mut table_start = end;
    for &start in lines.iter().rev() {
        // NumPy writes the header as a comment: `# x y`.
        let mark = if dialect.aligned && text[start..].starts_with(b"# ") { 2 } else { 0 };
        let line = Sample { text: &text[start + mark..table_start], is_whole: true, most_records: 1 };
        if !line.records(dialect).first().is_some_and(|line| fits_above(line, top)) {
            break;
        }
        table_start = start + mark;
        if is_remark(&text[start..]) {
            break;
        }
    }
    table_start
}

fn fits_above(line: &Record, row: &Record) -> bool {
    let is_sentence = line.is_split_sentence() && !row.is_split_sentence();
    line.cells.len() == row.cells.len() && line.filled_count() * 2 > row.filled_count() && !is_sentence
}

/// Whether a line starts as a comment does, and as a value hardly would.
pub(super) fn is_remark(line: &[u8]) -> bool {
    matches!(line, [b'#'] | [b'#', b' ' | b'#' | b'\r' | b'\n', ..])
}
