//! Delimited text, and the spooled rows of worksheets and queries, which are stored as such.
//!
//! Chunks are cut by counting quotes, which is fast and nearly always right. A wrong cut is always noticed, and the
//! pass is then run again with every quote followed.

mod delimiter;
mod header;
mod preamble;
mod rows;
mod sample;
mod tokenizer;
mod totals;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use preamble::{Hints, Preamble};
use rows::{Author, Fault, Rows};
use tokenizer::{Dialect, certain_record_end, likely_record_end};

use super::chunks::{Chunk, Chunks, USUAL_BYTES};
use super::text_input::TextInput;
use crate::error::{Error, Result};
use crate::model::Format;
use crate::model::Layout;
use crate::source::reader::{Field, Halt, Reader, Scan, SourceInfo, Task, Tasks};
use crate::source::store::blob::Blob;
use crate::source::{ReadOptions, limits};

/// Wide tables get longer chunks, so that the work on each column is not mostly overhead.
const CHUNK_BYTES_PER_COLUMN: usize = 1 << 10;
const LONGEST_CHUNK: usize = 16 << 20;

pub(in crate::source) struct Delimited {
    input: TextInput,
    preamble: Preamble,
    fields: Arc<[Field]>,
    author: Author,
    info: SourceInfo,
    chunk_bytes: usize,
    /// Chunks are cut the slow and certain way.
    follows_quotes: bool,
    /// Some thread found that the fast way may have failed.
    cut_inside_a_field: AtomicBool,
}

impl Delimited {
    pub fn open(input: TextInput, usual_delimiter: u8, options: &ReadOptions) -> Result<Self> {
        if options.delimiter.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n\0".contains(&byte)) {
            return Err(Error::usage("that cannot separate fields")
                .of("--delimiter")
                .advise("use one ASCII character other than a quote or a line end"));
        }
        let hints = Hints {
            forced_delimiter: options.delimiter,
            usual_delimiter,
            header_row: options.header_row,
            sheet_width: None,
        };
        let info = SourceInfo { format: Format::Csv, spells_dates: true, ..SourceInfo::default() };
        Self::with_header(input, hints, Author::Anyone, info, options)
    }

    pub fn of_sheet(rows: Blob, width: usize, info: SourceInfo, options: &ReadOptions) -> Result<Self> {
        let hints = Hints {
            forced_delimiter: Some(b','),
            usual_delimiter: b',',
            header_row: options.header_row,
            sheet_width: Some(width),
        };
        Self::with_header(TextInput::trusted(rows), hints, Author::Sheet, info, options)
    }

    pub fn of_query(rows: Blob, fields: Vec<Field>, info: SourceInfo, options: &ReadOptions) -> Self {
        let dialect = Dialect { delimiter: b',', spaced: false };
        let preamble =
            Preamble { dialect, fields, header: Vec::new(), body_offset: 0, body_line: 1, notes: Vec::new() };
        Self::new(TextInput::trusted(rows), preamble, Author::Query, info, options)
    }

    fn with_header(
        mut input: TextInput,
        hints: Hints,
        author: Author,
        info: SourceInfo,
        options: &ReadOptions,
    ) -> Result<Self> {
        let mut length = 64 << 10;
        loop {
            let head = input.decoded_head(length as u64)?;
            if let Some(preamble) = preamble::read(&head, head.len() < length, hints)? {
                if head[..preamble.body_offset].contains(&0) {
                    return Err(Error::damaged("this is binary data, not text")
                        .advise("check that it is the right file, with the right extension"));
                }
                return Ok(Self::new(input, preamble, author, info, options));
            }
            limits::check_record(length).map_err(|error| error.at("the first rows"))?;
            length = (length * 4).min(limits::RECORD_BYTES + 1);
        }
    }

    fn new(input: TextInput, preamble: Preamble, author: Author, info: SourceInfo, options: &ReadOptions) -> Self {
        let usual = (preamble.fields.len() * CHUNK_BYTES_PER_COLUMN).clamp(USUAL_BYTES, LONGEST_CHUNK);
        Self {
            input,
            fields: preamble.fields.as_slice().into(),
            preamble,
            author,
            info,
            chunk_bytes: options.batch_bytes.unwrap_or(usual),
            follows_quotes: false,
            cut_inside_a_field: AtomicBool::new(false),
        }
    }

    fn last_record_end(&self, bytes: &[u8]) -> Option<usize> {
        if !self.follows_quotes
            && let Some(end) = likely_record_end(bytes)
        {
            return Some(end);
        }
        certain_record_end(bytes, self.preamble.dialect)
    }

    fn parse(&self, chunk: Chunk) -> Scan<Rows> {
        if self.author == Author::Anyone {
            self.input.validate(&chunk)?;
        }
        let maybe_miscut = !chunk.is_last && !self.follows_quotes;
        match rows::parse(chunk, &self.preamble, self.fields.clone(), self.author) {
            Ok(rows) => Ok(rows),
            Err(Fault::UnclosedQuote(_)) if maybe_miscut => {
                self.cut_inside_a_field.store(true, Ordering::Relaxed);
                Err(Halt::WrongGuess)
            }
            Err(Fault::UnclosedQuote(error) | Fault::Other(error)) => Err(error.into()),
        }
    }
}

impl Reader for Delimited {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let body = self.input.stream()?.skip(self.preamble.body_offset as u64)?;
        let chunks = Chunks::new(body, self.preamble.body_line, self.chunk_bytes, |bytes| self.last_record_end(bytes));
        Ok(Box::new(chunks.map(move |chunk| {
            let chunk = chunk?;
            Ok(Task::new(chunk.done, move |_| self.parse(chunk)))
        })))
    }

    fn info(&self) -> SourceInfo {
        let mut info = self.info.clone();
        if let Some(note) = self.input.note() {
            info.notes.push(note);
        }
        info.notes.extend_from_slice(&self.preamble.notes);
        if self.author == Author::Anyone {
            // One column shows no delimiter.
            let delimiter = if self.fields.len() > 1 { Some(self.preamble.dialect.delimiter.into()) } else { None };
            info.layout = Some(Layout { delimiter, encoding: self.input.encoding_name(), ..Layout::default() });
        }
        info
    }

    fn revise(&mut self) -> Result<bool> {
        let miscut = std::mem::take(self.cut_inside_a_field.get_mut());
        self.follows_quotes |= miscut;
        Ok(self.input.revise()? || miscut)
    }
}
