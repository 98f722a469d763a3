//! From a chunk of delimited text to rows of equal width: layout is dropped, damage is refused.

use std::sync::Arc;

use polars_buffer::Buffer;

use super::preamble::Preamble;
use super::sample::is_value;
use super::tokenizer::{Tokenizer, unclosed_quote};
use super::totals::LastRows;
use crate::error::{Error, Result};
use crate::model::Remark;

use crate::model::value::{Span, Texts, trim};
use crate::source::format::chunks::Chunk;
use crate::source::reader::{Field, Raw, RawBatch, Remarks};
use crate::text::{counted, quoted};

const MOST_FOOTER_LINES: usize = 10;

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
    /// Told apart, since it may only mean that the chunk was cut inside a field.
    UnclosedQuote(Error),
    Other(Error),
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

#[derive(Clone, Copy)]
struct ShortRow {
    row: usize,
    fields: usize,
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
    short_rows: Vec<ShortRow>,
    /// How many rows lie above the last blank line.
    rows_before_blank: Option<usize>,
    remarks: Remarks,
}

impl Parser<'_> {
    fn read_rows(&mut self) -> Result<(), Fault> {
        let first_name = self.preamble.header.first().map_or(&[][..], Vec::as_slice);
        // Room for a few too many, so that the message can count them.
        let most = self.width + 1024;
        loop {
            let start = self.tokenizer.position();
            let first = self.spans.len();
            match self.tokenizer.record(&mut self.spans, most) {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(quote) => return Err(Fault::UnclosedQuote(unclosed_quote(self.chunk.line_at(quote.offset)))),
            }
            let cell = self.tokenizer.cell(self.spans[first]);
            // The first cell shows cheaply that a row is not blank, nor a header, with or without a byte-order mark.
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
        let tokenizer = &self.tokenizer;
        let record = &self.spans[first..];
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
            return Err(self.too_many_fields(record.len()).on_line(line()));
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
            self.short_rows.push(ShortRow { row: self.starts.len(), fields: record.len() });
        }
        self.spans.resize(first + self.width, Span::default());
        Ok(true)
    }

    fn too_many_fields(&self, count: usize) -> Error {
        let fields = counted(count as u64, "field");
        let names = counted(self.width as u64, "column");
        let delimiter = describe_delimiter(self.preamble.dialect.delimiter);
        Error::damaged(format_args!("this row has {fields}, but the header names {names}")).advise(format_args!(
            "put quotes around any value that holds {delimiter}, or add the missing name; --delimiter and --header-row override what was detected"
        ))
    }

    /// Drops what stands below the data, and tells a short row from a file that is cut short.
    fn finish(&mut self) -> Result<()> {
        if self.chunk.is_last && self.author != Author::Query && self.named_width > 1 {
            self.drop_closing_line();
            self.drop_footer();
            self.drop_total();
        }
        for &ShortRow { row, fields } in self.short_rows.iter().filter(|short| short.row < self.starts.len()) {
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
        let Some(first) = self.rows_before_blank else { return };
        if first == 0 || self.starts.len() - first > MOST_FOOTER_LINES {
            return;
        }
        let is_prose = |row| {
            let mut filled = self.cells(row).filter(|cell| !cell.is_empty());
            filled.next().is_some_and(|cell| !is_value(cell) && cell.contains(&b' ')) && filled.next().is_none()
        };
        if (first..self.starts.len()).all(is_prose) {
            self.drop_rows_from(first, Remark::FooterLine);
        }
    }

    fn drop_total(&mut self) {
        let is_whole_file = self.chunk.line_at(0) == self.preamble.body_line;
        let rows = LastRows { tokenizer: &self.tokenizer, spans: &self.spans, width: self.width, is_whole_file };
        if rows.end_in_total() {
            self.drop_rows_from(self.starts.len() - 1, Remark::TotalRow);
        }
    }

    /// What psql and chat programs put after a table.
    fn drop_closing_line(&mut self) {
        let Some(&ShortRow { row: last, fields: 1 }) = self.short_rows.last() else { return };
        if last + 1 != self.starts.len() {
            return;
        }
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

fn describe_delimiter(delimiter: u8) -> String {
    match delimiter {
        b'\t' => "a tab".into(),
        other => quoted(&char::from(other).to_string()),
    }
}
