//! Keeps the rows of a source that is slow or cannot be read twice, such as a query or a worksheet.
//!
//! Rows are written as CSV as they arrive, so later passes see one snapshot, run on every core,
//! and share the typing of text with every other source.

use std::borrow::Cow;
use std::io::Write;

use crate::error::Result;
use crate::progress::Progress;
use crate::scratch::ScratchWriter;
use crate::source::limits;
use crate::source::store::blob::Blob;

const ROWS_BETWEEN_CHECKS: u64 = 4096;

pub(in crate::source) struct Spool<'a> {
    stored: ScratchWriter,
    row: Vec<u8>,
    rows: u64,
    progress: &'a Progress,
}

impl<'a> Spool<'a> {
    pub fn new(progress: &'a Progress) -> Self {
        Self { stored: ScratchWriter::default(), row: Vec::new(), rows: 0, progress }
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Adds a cell of UTF-8. An empty one is null.
    pub fn cell(&mut self, text: &[u8]) {
        if text.iter().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r')) {
            self.row.push(b'"');
            for piece in text.split_inclusive(|byte| *byte == b'"') {
                self.row.extend_from_slice(piece);
                if piece.ends_with(b"\"") {
                    self.row.push(b'"');
                }
            }
            self.row.push(b'"');
        } else {
            self.row.extend_from_slice(text);
        }
        self.row.push(b',');
    }

    /// Adds a cell that is no null, even if it is empty.
    pub fn text(&mut self, text: &[u8]) {
        if text.is_empty() {
            self.row.extend_from_slice(b"\"\",");
        } else {
            self.cell(text);
        }
    }

    pub fn integer(&mut self, value: impl itoa::Integer) {
        self.cell(itoa::Buffer::new().format(value).as_bytes());
    }

    pub fn float(&mut self, value: impl zmij::Float) {
        let mut buffer = zmij::Buffer::new();
        let text = buffer.format(value);
        self.cell(if text == "NaN" { b"" } else { text.as_bytes() });
    }

    pub fn end_row(&mut self) -> Result<()> {
        self.rows += 1;
        limits::check_record(self.row.len()).map_err(|error| error.at(format_args!("row {}", self.rows)))?;
        self.row.pop();
        self.row.push(b'\n');
        self.stored.write_all(&self.row)?;
        self.row.clear();
        if self.rows.is_multiple_of(ROWS_BETWEEN_CHECKS) { self.progress.check() } else { Ok(()) }
    }

    pub fn finish(self) -> Result<Blob> {
        Ok(self.stored.finish()?.into())
    }
}

/// Binary values are compared as text: themselves where they are UTF-8, else in hexadecimal.
pub(in crate::source) fn binary_as_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    if simdutf8::basic::from_utf8(bytes).is_ok() && !bytes.contains(&0) {
        return bytes.into();
    }
    let digits = bytes.iter().copied().flat_map(hex_digits);
    b"\\x".iter().copied().chain(digits).collect()
}

pub(super) fn hex_digits(byte: u8) -> [u8; 2] {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    [DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)]]
}
