//! The first records of a file, from which its dialect and its header are told.

use super::tokenizer::{Dialect, Tokenizer};
use crate::model::value::{number, time, trim};
use crate::source::limits;

pub(super) struct Record {
    pub cells: Vec<Vec<u8>>,
    /// Its offsets in the sampled text.
    pub start: usize,
    pub end: usize,
}

impl Record {
    /// The cells that are not blank, trimmed.
    pub fn filled(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.iter().map(|cell| trim(cell)).filter(|cell| !cell.is_empty())
    }

    /// Trimmed, and empty beyond the record's end.
    pub fn cell(&self, column: usize) -> &[u8] {
        self.cells.get(column).map_or(&[], |cell| trim(cell))
    }

    /// Whether a space follows each separator, as it does a comma in prose.
    pub fn is_split_sentence(&self) -> bool {
        let mut later = self.cells.iter().skip(1).filter(|cell| !cell.is_empty()).peekable();
        later.peek().is_some() && later.all(|cell| cell.starts_with(b" "))
    }

    pub fn filled_count(&self) -> usize {
        self.filled().count()
    }

    pub fn is_blank(&self) -> bool {
        self.filled().next().is_none()
    }
}

/// The start of a text.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub text: &'a [u8],
    /// Nothing follows, so the last record is not cut.
    pub is_whole: bool,
    pub most_records: usize,
}

impl Sample<'_> {
    pub fn records(self, dialect: Dialect) -> Vec<Record> {
        let mut tokenizer = Tokenizer::new(self.text, dialect);
        let mut spans = Vec::new();
        let mut records = Vec::new();
        let mut start = 0;
        // A fault ends the sample quietly: it is reported, with its line, when the rows are read.
        while records.len() < self.most_records && tokenizer.record(&mut spans, limits::COLUMNS + 1) == Ok(true) {
            let end = tokenizer.position();
            let may_be_cut = end == self.text.len() && !self.is_whole;
            if may_be_cut && spans.len() <= limits::COLUMNS {
                break;
            }
            let cells = spans.drain(..).map(|span| tokenizer.cell(span).to_vec()).collect();
            records.push(Record { cells, start, end });
            start = end;
        }
        records
    }
}

/// Whether a cell is a number or a date, and so no name or label.
pub(super) fn is_value(cell: &[u8]) -> bool {
    number::parse(cell).is_some()
        || number::parse_marked(cell, number::DecimalMark::Comma).is_some()
        || time::parse(cell).is_some()
}

/// Whether a trimmed cell has letters, and is neither a value nor a way of saying that one is missing.
pub(super) fn is_word(cell: &[u8]) -> bool {
    const MISSING: [&str; 13] =
        ["na", "n/a", "n.a.", "nan", "null", "none", "nil", "\\n", "unknown", "missing", "tbd", "inf", "-inf"];
    let is_missing = MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()));
    let is_sheet_error = cell.starts_with(b"#");
    !is_value(cell) && !is_missing && !is_sheet_error && String::from_utf8_lossy(cell).contains(char::is_alphabetic)
}
