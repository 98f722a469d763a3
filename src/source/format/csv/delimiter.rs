//! Tells how fields are separated, by trying each usual delimiter on the first records.

use std::cmp::Reverse;

use super::sample::{Record, Sample};
use super::tokenizer::Dialect;
use crate::model::Edition;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// Excel's `sep=;` on the first line.
#[derive(Clone, Copy)]
pub(super) struct SeparatorLine {
    pub delimiter: u8,
    /// With its line end.
    pub length: usize,
}

impl SeparatorLine {
    pub fn find(head: &[u8]) -> Option<Self> {
        let length = head.iter().take(64).position(|byte| matches!(byte, b'\n' | b'\r'))?;
        let line = &head[..length];
        let line = line.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(line);
        let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ref padding @ ..] = *line else { return None };
        let usable = delimiter.is_ascii() && delimiter != b'"' && padding.iter().all(|byte| *byte == delimiter);
        if !usable {
            return None;
        }
        let line_end = if head[length..].starts_with(b"\r\n") { 2 } else { 1 };
        Some(Self { delimiter, length: length + line_end })
    }
}

/// The delimiter that gives most records one width. `usual` is that of the file's extension, and breaks a tie.
pub(super) fn detect(sample: Sample<'_>, usual: u8, edition: Edition) -> u8 {
    let rank = |&delimiter: &u8| {
        let Agreement { records, width } =
            agreement(&sample.records(Dialect { spaced: true, ..Dialect::plain(delimiter) }));
        // Commas are common within values. Another delimiter that fits every line is no accident.
        let is_telling = records > 0 && delimiter != b',';
        (records, is_telling, width, delimiter == usual)
    };
    let best = DELIMITERS.into_iter().max_by_key(rank).unwrap_or(usual);
    if best == b'\t' && edition >= Edition::SECOND {
        return [b',', b';', b'|'].into_iter().find(|other| is_padded_with_tabs(sample, *other)).unwrap_or(best);
    }
    best
}

/// Whether `delimiter` splits most records, and leaves tabs only at the ends of their cells. Some programs put
/// them there to keep a spreadsheet from converting the values.
fn is_padded_with_tabs(sample: Sample<'_>, delimiter: u8) -> bool {
    let records = sample.records(Dialect::plain(delimiter));
    let split: Vec<&Record> = records.iter().filter(|record| record.filled_count() > 1).collect();
    let cells = || records.iter().flat_map(|record| &record.cells);
    split.len() * 2 > records.len() && cells().all(|cell| !cell.trim_ascii().contains(&b'\t'))
}

/// The most usual width, and how many records have it.
#[derive(Default)]
struct Agreement {
    records: usize,
    width: usize,
}

/// There is none if the delimiter splits neither the first line nor most of the others.
fn agreement(records: &[Record]) -> Agreement {
    let mut widths: Vec<usize> =
        records.iter().filter(|record| !record.is_blank()).map(|record| record.cells.len()).collect();
    let first_width = widths.first().copied().unwrap_or(1);
    widths.sort_unstable();
    widths
        .chunk_by(|a, b| a == b)
        .map(|run| Agreement { records: run.len(), width: run[0] })
        .filter(|run| run.width > 1 && (first_width > 1 || run.records * 2 >= widths.len()))
        .max_by_key(|run| (run.records, Reverse(first_width.abs_diff(run.width))))
        .unwrap_or_default()
}

/// Whether a space follows each delimiter.
pub(super) fn is_spaced(records: &[Record]) -> bool {
    let later_cells: Vec<_> =
        records.iter().flat_map(|record| record.cells.iter().skip(1)).filter(|cell| !cell.is_empty()).collect();
    let begins_spaced = later_cells.first().is_some_and(|cell| cell.starts_with(b" "));
    let spaced = later_cells.iter().filter(|cell| cell.starts_with(b" ")).count();
    // Cut at a comma within quotes, a cell need not start with a space, so most is enough.
    begins_spaced && spaced * 10 >= later_cells.len() * 8
}
