//! From a chunk of delimited text to rows of equal width: layout is dropped, damage is refused.

mod below;

use std::ops::Range;
use std::sync::Arc;

use polars_buffer::Buffer;

use super::heading::RowNames;
use super::hints::Hints;
use super::preamble::Preamble;
use super::sheet_map::SheetMap;
use super::tokenizer::{Quoting, Tokenizer, unclosed_quote};
use super::{aside, comments, footer, quoting};
use crate::error::{Error, Result};
use crate::model::value::{Span, Texts, trim};
use crate::model::{Edition, Fingerprint, Remark};
use crate::source::format::chunks::Chunk;
use crate::source::reader::{Field, Raw, RawBatch, Remarks};
use crate::text::{counted, quoted};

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
    /// The text is sound if its quotes are read in this way.
    Misquoted(Quoting),
    Other(Error),
}

/// What a chunk shows of the file as a whole.
#[derive(Debug, Clone, Default)]
pub(super) struct Findings {
    pub has_crlf_in_quotes: bool,
    /// Only the last chunk has one.
    pub ending: Option<Ending>,
}

/// How a table ends. A row is known by its first filled cell.
#[derive(Debug, Clone, Default)]
pub(super) struct Ending {
    pub skipped: Vec<Fingerprint>,
    pub last_kept: Option<Fingerprint>,
    pub drops_total: bool,
    pub keeps_total: bool,
}

pub(super) struct Rows {
    fields: Arc<[Field]>,
    bytes: Buffer<u8>,
    spans: Buffer<Span>,
    remarks: Remarks,
    /// Empty unless they are of a worksheet.
    sheet_rows: Vec<u64>,
    pub findings: Findings,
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

    fn sheet_row(&self, row: usize) -> Option<u64> {
        self.sheet_rows.get(row).copied()
    }
}

pub(super) fn parse(
    mut chunk: Chunk,
    preamble: &Preamble,
    hints: &Hints,
    fields: Arc<[Field]>,
    author: Author,
    sheet: Option<&SheetMap>,
) -> Result<Rows, Fault> {
    let mut parser = Parser {
        tokenizer: Tokenizer::new(&chunk.bytes, preamble.dialect),
        chunk: &chunk,
        preamble,
        hints,
        author,
        width: fields.len(),
        named_width: fields.iter().rposition(|field| !field.unnamed).map_or(fields.len(), |last| last + 1),
        spans: Vec::with_capacity(chunk.bytes.len() / 8),
        starts: Vec::new(),
        short_rows: Vec::new(),
        long_rows: Vec::new(),
        after_blanks: Vec::new(),
        ending: Ending::default(),
        remarks: Remarks::default(),
    };
    let outcome = parser.read_rows();
    if let Some(quoting) = parser.better_quoting(outcome.is_err()) {
        return Err(Fault::Misquoted(quoting));
    }
    outcome?;
    parser.finish().map_err(Fault::Other)?;
    let Parser { tokenizer, spans, remarks, ending, starts, .. } = parser;
    let sheet_rows = sheet.map(|sheet| sheet_rows(&chunk, &starts, sheet)).unwrap_or_default();
    let ending = if chunk.is_last { Some(ending) } else { None };
    let findings = Findings { has_crlf_in_quotes: tokenizer.seen.crlf, ending };
    let unescaped = tokenizer.into_unescaped();
    chunk.bytes.extend_from_slice(&unescaped);
    Ok(Rows { fields, bytes: chunk.bytes.into(), spans: spans.into(), findings, remarks, sheet_rows })
}

/// `starts` has the offset of each row.
fn sheet_rows(chunk: &Chunk, starts: &[usize], sheet: &SheetMap) -> Vec<u64> {
    let (mut line, mut passed) = (chunk.line_at(0), 0);
    let mut rows = Vec::with_capacity(starts.len());
    for &start in starts {
        line += memchr::memchr_iter(b'\n', &chunk.bytes[passed..start]).count() as u64;
        passed = start;
        rows.push(sheet.row_of_line(line));
    }
    rows
}

#[derive(Clone, Copy)]
struct RaggedRow {
    row: usize,
    fields: usize,
}

struct Parser<'a> {
    tokenizer: Tokenizer<'a>,
    chunk: &'a Chunk,
    preamble: &'a Preamble,
    hints: &'a Hints,
    author: Author,
    width: usize,
    /// The width less the header's trailing separators, which rows need not repeat.
    named_width: usize,
    spans: Vec<Span>,
    /// The offset of each row.
    starts: Vec<usize>,
    short_rows: Vec<RaggedRow>,
    /// Damage, unless they turn out to be notes below the table.
    long_rows: Vec<RaggedRow>,
    /// How many rows lie above each blank line.
    after_blanks: Vec<usize>,
    ending: Ending,
    remarks: Remarks,
}

impl Parser<'_> {
    fn read_rows(&mut self) -> Result<(), Fault> {
        let first_name = self.preamble.header.first().map_or(&[][..], Vec::as_slice);
        // Room for a few too many, so that the message can count them.
        let most = self.width + 1024;
        let mut tries_short_cut = self.tokenizer.is_bare();
        loop {
            let start = self.tokenizer.position();
            let first = self.spans.len();
            // Where one row is ragged, many may be, and each failed try costs a whole row.
            tries_short_cut = tries_short_cut && self.tokenizer.bare_record(&mut self.spans, self.width);
            if !tries_short_cut {
                match self.tokenizer.record(&mut self.spans, most) {
                    Ok(true) => {}
                    Ok(false) => return Ok(()),
                    Err(quote) => return Err(Fault::UnclosedQuote(unclosed_quote(self.chunk.line_at(quote.offset)))),
                }
            }
            let cell = self.tokenizer.cell(self.spans[first]);
            // The first cell shows cheaply that a row is not blank, nor a comment or a header, with or without a byte-order mark.
            let ordinary = self.spans.len() - first == self.width
                && (self.author == Author::Query
                    || (cell.first().is_some_and(|byte| *byte > b'#' && *byte != 0xef) && cell != first_name));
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
            self.after_blanks.push(self.starts.len());
            return Ok(false);
        }
        if self.is_comment(start, record.len()) {
            self.remarks.add(Remark::CommentLine, line);
            self.set_aside(start..self.tokenizer.position());
            return Ok(false);
        }
        if used > self.width {
            let long_row = RaggedRow { row: self.starts.len(), fields: record.len() };
            if !self.chunk.is_last || self.long_rows.len() == footer::MOST_LINES {
                let first = self
                    .long_rows
                    .first()
                    .map_or((long_row.fields, start), |long| (long.fields, self.starts[long.row]));
                return Err(self.wrong_width(first.0).on_line(self.chunk.line_at(first.1)));
            }
            self.long_rows.push(long_row);
        }
        let is_name = |(span, name): (&Span, &Vec<u8>)| {
            let cell = tokenizer.cell(*span);
            cell.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell) == name
        };
        let header = &self.preamble.header;
        // With a name more, it heads another table.
        let is_as_wide = record.len() >= header.len() && used <= self.width;
        if header.len() > 1 && is_as_wide && record.iter().zip(header).all(is_name) {
            self.remarks.add(Remark::RepeatedHeader, line);
            return Ok(false);
        }
        if record.len() < self.named_width && self.author == Author::Anyone {
            self.short_rows.push(RaggedRow { row: self.starts.len(), fields: record.len() });
        }
        self.spans.resize(first + self.width, Span::default());
        Ok(true)
    }

    /// A row of the table's width is a comment only in a file that opens with some.
    fn is_comment(&self, start: usize, fields: usize) -> bool {
        let line = &self.chunk.bytes[start..];
        if self.hints.edition < Edition::SECOND || self.author != Author::Anyone || !line.starts_with(b"#") {
            return false;
        }
        if comments::is_remark(line) {
            return self.preamble.has_comments || (fields != self.width && self.width > 1);
        }
        self.preamble.has_comments && fields == 1 && self.width > 1
    }

    fn set_aside(&mut self, text: Range<usize>) {
        for line in aside::lines(&self.chunk.bytes[text], self.preamble.dialect.delimiter) {
            line.add_to(&mut self.remarks.set_aside);
        }
    }

    /// Looks for another way of quoting, but only if the usual one led to something odd.
    fn better_quoting(&self, has_failed: bool) -> Option<Quoting> {
        let dialect = self.preamble.dialect;
        if self.hints.edition < Edition::SECOND || self.author != Author::Anyone || dialect.quoting != Quoting::Doubled
        {
            return None;
        }
        let seen = self.tokenizer.seen;
        let is_damaged = has_failed || seen.text_after_quote || !self.long_rows.is_empty();
        if is_damaged && quoting::has_backslash_escapes(&self.chunk.bytes, dialect, self.width) {
            return Some(Quoting::Backslash);
        }
        let may_hide_rows = has_failed || seen.line_end || !self.short_rows.is_empty();
        if may_hide_rows && quoting::has_stray_quote(&self.chunk.bytes, dialect, self.width) {
            return Some(Quoting::Stray);
        }
        None
    }

    fn wrong_width(&self, count: usize) -> Error {
        let fields = counted(count as u64, "field");
        let names = counted(self.width as u64, "column");
        let delimiter = describe_delimiter(self.preamble.dialect.delimiter);
        let error = Error::damaged(format_args!("this row has {fields}, but the header names {names}"));
        if self.preamble.row_names == RowNames::Possible {
            return error.advise(format_args!(
                "every row has one too many: if the first holds row names, start the header with {delimiter}; if not, put quotes around any value that holds it"
            ));
        }
        if self.preamble.dialect.aligned {
            return error.advise("the columns were split at spaces, so no value may be empty or hold one outside quotes; --delimiter names another separator");
        }
        error.advise(format_args!(
            "put quotes around any value that holds {delimiter}, or add the missing name; --delimiter and --header-row override what was detected"
        ))
    }

    /// Drops what stands below the data, and tells a short row from a file that is cut short.
    fn finish(&mut self) -> Result<()> {
        if self.chunk.is_last && self.author != Author::Query && self.named_width > 1 {
            self.drop_what_is_below_the_data();
        }
        // Between spaces, nothing shows which field of a short row is the missing one.
        let shifted: &[RaggedRow] = if self.preamble.dialect.aligned { &self.short_rows } else { &[] };
        if let Some(ragged) = self.long_rows.iter().chain(shifted).find(|ragged| ragged.row < self.starts.len()) {
            return Err(self.wrong_width(ragged.fields).on_line(self.chunk.line_at(self.starts[ragged.row])));
        }
        for &RaggedRow { row, fields } in self.short_rows.iter().filter(|short| short.row < self.starts.len()) {
            let line = || self.chunk.line_at(self.starts[row]);
            let is_final = || memchr::memchr2(b'\n', b'\r', &self.chunk.bytes[self.starts[row]..]).is_none();
            if row + 1 == self.starts.len()
                && self.tokenizer.ended_abruptly()
                && (is_final() || self.after_blanks.last() <= Some(&row))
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
}

fn describe_delimiter(delimiter: u8) -> String {
    match delimiter {
        b'\t' => "a tab".into(),
        other => quoted(&char::from(other).to_string()),
    }
}
