//! From a chunk of delimited text to rows of equal width: layout is dropped, damage is refused.

use std::sync::Arc;

use polars_buffer::Buffer;

use super::preamble::{Preamble, describe, is_value};
use super::tokenizer::Tokenizer;
use crate::error::{Error, Result};
use crate::model::Remark;
use crate::model::value::number::DecimalMark;
use crate::model::value::{Span, Texts, number, trim};
use crate::source::format::chunks::Chunk;
use crate::source::reader::{Field, Raw, RawBatch, Remarks};
use crate::text::counted;

const TOTAL_LABELS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "totale",
    "totaal",
    "total général",
    "total general",
    "合計",
];
const MOST_FOOTER_LINES: usize = 10;
/// How far a total may be from the sum of the rounded figures above it.
const ROUNDING: f64 = 0.002;

/// Who wrote the text, which decides how much of it is layout.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source) enum Author {
    Anyone,
    /// This program, from a worksheet: rows may be short.
    Sheet,
    /// This program, from a query: every row is data.
    Query,
}

pub(super) enum Fault {
    UnclosedQuote(Error),
    Other(Error),
}

pub(super) fn unclosed_quote(line: u64) -> Error {
    Error::damaged("a quote is opened and never closed")
        .on_line(line)
        .advise("close the quote, or double it (\"\") if it is part of the text")
}

pub(super) struct Rows {
    fields: Arc<[Field]>,
    bytes: Buffer<u8>,
    spans: Buffer<Span>,
    remarks: Remarks,
}

impl RawBatch for Rows {
    fn rows(&self) -> usize {
        self.spans.len() / self.fields.len()
    }

    fn fields(&self) -> Arc<[Field]> {
        self.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let spans = self.spans.clone().sliced(index.min(self.spans.len())..);
        Ok(Raw::Cells(Texts::Spans { bytes: self.bytes.clone(), spans, stride: self.fields.len() }))
    }

    fn remarks(&self) -> Remarks {
        self.remarks.clone()
    }
}

pub(super) fn parse(
    mut chunk: Chunk,
    preamble: &Preamble,
    fields: Arc<[Field]>,
    author: Author,
) -> Result<Rows, Fault> {
    let mut parser = Parser {
        tokenizer: Tokenizer::new(&chunk.bytes, preamble.dialect),
        chunk: &chunk,
        preamble,
        author,
        width: fields.len(),
        named_width: fields.iter().rposition(|field| !field.unnamed).map_or(fields.len(), |last| last + 1),
        spans: Vec::with_capacity(chunk.bytes.len() / 8),
        starts: Vec::new(),
        short_rows: Vec::new(),
        rows_before_blank: None,
        remarks: Remarks::default(),
    };
    parser.read_rows()?;
    parser.finish().map_err(Fault::Other)?;
    let Parser { tokenizer, spans, remarks, .. } = parser;
    let unescaped = tokenizer.into_unescaped();
    chunk.bytes.extend_from_slice(&unescaped);
    Ok(Rows { fields, bytes: chunk.bytes.into(), spans: spans.into(), remarks })
}

struct Parser<'a> {
    tokenizer: Tokenizer<'a>,
    chunk: &'a Chunk,
    preamble: &'a Preamble,
    author: Author,
    width: usize,
    /// The width less the header's trailing separators, which rows need not repeat.
    named_width: usize,
    spans: Vec<Span>,
    /// The offset of each row.
    starts: Vec<usize>,
    /// The index of each short row, and its number of fields.
    short_rows: Vec<(usize, usize)>,
    rows_before_blank: Option<usize>,
    remarks: Remarks,
}

impl Parser<'_> {
    fn read_rows(&mut self) -> Result<(), Fault> {
        let first_name = self.preamble.header.first().map_or(&[][..], Vec::as_slice);
        // Room for a few too many, so that the message can count them.
        let most = self.width + 1024;
        loop {
            let (start, first) = (self.tokenizer.position(), self.spans.len());
            match self.tokenizer.record(&mut self.spans, most) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(quote) => return Err(Fault::UnclosedQuote(unclosed_quote(self.chunk.line_at(quote.offset)))),
            }
            let cell = self.tokenizer.cell(self.spans[first]);
            let ordinary = self.spans.len() - first == self.width
                && (self.author == Author::Query
                    || (cell.first().is_some_and(|byte| *byte > b' ' && *byte != 0xef) && cell != first_name));
            if ordinary || self.mend(start, first).map_err(Fault::Other)? {
                self.starts.push(start);
            } else {
                self.spans.truncate(first);
            }
        }
    }

    /// Brings the record whose spans begin at `first` to the right width. False if it is no row.
    fn mend(&mut self, start: usize, first: usize) -> Result<bool> {
        const END_OF_FILE_MARK: &[u8] = b"\x1a";
        let (tokenizer, record) = (&self.tokenizer, &self.spans[first..]);
        let line = || self.chunk.line_at(start);
        let is_empty = |span: &Span| matches!(trim(tokenizer.cell(*span)), [] | END_OF_FILE_MARK);
        let used = record.iter().rposition(|span| !is_empty(span)).map_or(0, |last| last + 1);
        // In one column, writers put "" for a null, to tell it from a blank line.
        if used == 0 && !(self.width == 1 && self.chunk.bytes.get(start) == Some(&b'"')) {
            self.remarks.add(Remark::BlankRow, line);
            self.rows_before_blank = Some(self.starts.len());
            return Ok(false);
        }
        if used > self.width {
            let (fields, names) = (counted(record.len() as u64, "field"), counted(self.width as u64, "column"));
            let delimiter = describe(self.preamble.dialect.delimiter);
            return Err(Error::damaged(format_args!("this row has {fields}, but the header names {names}")).on_line(line()).advise(format_args!(
                "put quotes around any value that holds {delimiter}, or add the missing name; --delimiter and --header-row override what was detected"
            )));
        }
        let is_name = |(span, name): (&Span, &Vec<u8>)| {
            let cell = tokenizer.cell(*span);
            cell.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell) == name
        };
        let header = &self.preamble.header;
        if header.len() > 1 && record.len() >= header.len() && record.iter().zip(header).all(is_name) {
            self.remarks.add(Remark::RepeatedHeader, line);
            return Ok(false);
        }
        if record.len() < self.named_width && self.author == Author::Anyone {
            self.short_rows.push((self.starts.len(), record.len()));
        }
        self.spans.resize(first + self.width, Span::default());
        Ok(true)
    }

    fn finish(&mut self) -> Result<()> {
        if self.chunk.is_last && self.author != Author::Query && self.named_width > 1 {
            self.drop_closing_line();
            self.drop_footer();
            self.drop_total();
        }
        for &(row, fields) in self.short_rows.iter().filter(|(row, _)| *row < self.starts.len()) {
            let line = || self.chunk.line_at(self.starts[row]);
            let is_final = || memchr::memchr2(b'\n', b'\r', &self.chunk.bytes[self.starts[row]..]).is_none();
            if row + 1 == self.starts.len()
                && self.tokenizer.ended_abruptly()
                && (is_final() || self.rows_before_blank <= Some(row))
            {
                let cause = format!(
                    "the file is cut short: its last row has {fields} of {} fields and no line end",
                    self.named_width
                );
                return Err(Error::damaged(cause)
                    .on_line(line())
                    .advise("copy or export it again; if the row is whole, end it with a line break"));
            }
            self.remarks.add(Remark::ShortRow, line);
        }
        Ok(())
    }

    fn cells(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        self.spans[row * self.width..][..self.width].iter().map(|span| trim(self.tokenizer.cell(*span)))
    }

    /// Notes such as "Source: …" after a blank line: a few lines with words in one cell only.
    fn drop_footer(&mut self) {
        let Some(first) =
            self.rows_before_blank.filter(|first| *first > 0 && self.starts.len() - first <= MOST_FOOTER_LINES)
        else {
            return;
        };
        let is_prose = |row| {
            let mut filled = self.cells(row).filter(|cell| !cell.is_empty());
            filled.next().is_some_and(|cell| !is_value(cell) && cell.contains(&b' ')) && filled.next().is_none()
        };
        if (first..self.starts.len()).all(is_prose) {
            self.drop_rows_from(first, Remark::FooterLine);
        }
    }

    /// A last row labelled "Total" with only numbers beside it, where no other row has that label.
    fn drop_total(&mut self) {
        let Some(last) = self.starts.len().checked_sub(1).filter(|last| *last > 1) else { return };
        let Some((column, label)) = self.cells(last).enumerate().find(|(_, cell)| !cell.is_empty()) else { return };
        let word = String::from_utf8_lossy(label).trim_end_matches(':').to_lowercase();
        let is_total = TOTAL_LABELS.contains(&word.as_str())
            && self
                .cells(last)
                .skip(column + 1)
                .all(|cell| !cell.iter().any(u8::is_ascii_alphabetic) || is_value(cell))
            && (0..last).all(|row| self.cells(row).nth(column) != Some(label))
            && self.is_derived(last, column);
        if is_total {
            self.drop_rows_from(last, Remark::TotalRow);
        }
    }

    /// A company can be called Total. A true total has its label among numbers, or is a sum.
    fn is_derived(&self, last: usize, label_column: usize) -> bool {
        let cell = |row: usize, column: usize| trim(self.tokenizer.cell(self.spans[row * self.width + column]));
        let is_whole_file = self.chunk.line_at(0) == self.preamble.body_line;
        let sums = |column: usize, mark: DecimalMark| {
            let value = |row| Some(number::parse_marked(cell(row, column), mark)?.into_float().0);
            let sum: f64 = (0..last).filter_map(value).sum();
            value(last).is_some_and(|total| {
                (total - sum).abs() <= ROUNDING * sum.abs() || (!is_whole_file && total.abs() > sum.abs())
            })
        };
        let mut figures = (label_column + 1..self.width).filter(|column| is_value(cell(last, *column))).peekable();
        figures.peek().is_none()
            || (0..last).all(|row| is_value(cell(row, label_column)))
            || figures.any(|column| sums(column, DecimalMark::Point) || sums(column, DecimalMark::Comma))
    }

    /// What psql and chat programs put after a table.
    fn drop_closing_line(&mut self) {
        let Some(&(last, 1)) = self.short_rows.last().filter(|(row, _)| row + 1 == self.starts.len()) else { return };
        let is_count = |cell: &[u8]| cell.starts_with(b"(") && (cell.ends_with(b" rows)") || cell == b"(1 row)");
        if self.cells(last).next().is_some_and(|cell| cell == b"```" || is_count(cell)) {
            self.drop_rows_from(last, Remark::FooterLine);
        }
    }

    fn drop_rows_from(&mut self, first: usize, remark: Remark) {
        for start in self.starts.drain(first..) {
            self.remarks.add(remark, || self.chunk.line_at(start));
        }
        self.spans.truncate(first * self.width);
    }
}
