//! Delimited text, and the spooled rows of worksheets and queries, which are stored as such.
//!
//! Chunks are cut by counting quotes, which is fast and nearly always right. A wrong cut is always noticed, and the
//! pass is then run again with every quote followed.

mod aside;
mod comments;
mod conflict;
mod delimiter;
mod footer;
mod header;
mod heading;
mod hints;
mod metadata;
mod opening;
mod preamble;
mod quoting;
mod rows;
mod sample;
mod sheet_map;
mod spaces;
mod stops;
mod subheader;
mod tokenizer;
mod totals;

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use conflict::refuse_conflict;
use hints::Hints;
use preamble::Preamble;
use rows::{Author, Fault, Findings, Rows};
use tokenizer::{Dialect, Quoting, certain_record_end, likely_record_end};
pub(in crate::source) use totals::may_label_a_total;

use super::chunks::{Chunk, Chunks, USUAL_BYTES};
use super::conflict::first_opening;
use super::text_input::TextInput;
use crate::error::{Error, Result};
use crate::model::{Edition, Format, Layout, Margins, Precedent};
use crate::progress::lock;
use crate::source::reader::{Field, Halt, Reader, Scan, SourceInfo, Task, Tasks};
use crate::source::store::blob::Blob;
use crate::source::{ReadOptions, limits};

pub(in crate::source) use sheet_map::SheetMap;

/// Wide tables get longer chunks, so that the work on each column is not mostly overhead.
const CHUNK_BYTES_PER_COLUMN: usize = 1 << 10;
const LONGEST_CHUNK: usize = 16 << 20;

pub(in crate::source) struct Delimited {
    input: TextInput,
    hints: Hints,
    preamble: Preamble,
    fields: Arc<[Field]>,
    author: Author,
    /// Only for a worksheet.
    sheet: Option<SheetMap>,
    info: SourceInfo,
    chunk_bytes: usize,
    /// Chunks are cut the slow and certain way.
    follows_quotes: bool,
    /// Some thread found that the fast way may have failed.
    cut_inside_a_field: AtomicBool,
    /// Some thread found that the quotes mean something else.
    better_quoting: Mutex<Option<Quoting>>,
    findings: Mutex<Findings>,
    /// The outcome of the search for a merge conflict, once a line gave cause for it.
    conflict_search: OnceLock<Result<()>>,
}

impl Delimited {
    pub fn open(input: TextInput, usual_delimiter: u8, options: &ReadOptions) -> Result<Self> {
        if options.delimiter.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n\0".contains(&byte)) {
            return Err(Error::usage("that cannot separate fields")
                .of("--delimiter")
                .advise("use one ASCII character other than a quote or a line end"));
        }
        let hints = Hints::new(usual_delimiter, options);
        let info = SourceInfo { format: Format::Csv, spells_dates: true, ..SourceInfo::default() };
        Self::with_header(input, hints, Author::Anyone, info, options)
    }

    pub fn of_sheet(rows: Blob, width: usize, map: SheetMap, info: SourceInfo, options: &ReadOptions) -> Result<Self> {
        let hints = Hints { forced_delimiter: Some(b','), sheet_width: Some(width), ..Hints::new(b',', options) };
        Ok(Self {
            sheet: Some(map),
            ..Self::with_header(TextInput::trusted(rows), hints, Author::Sheet, info, options)?
        })
    }

    pub fn of_query(rows: Blob, fields: Vec<Field>, info: SourceInfo, options: &ReadOptions) -> Self {
        let preamble = Preamble::bare(Dialect::plain(b','), fields);
        Self::new(TextInput::trusted(rows), Hints::new(b',', options), preamble, Author::Query, info, options)
    }

    fn with_header(
        mut input: TextInput,
        hints: Hints,
        author: Author,
        info: SourceInfo,
        options: &ReadOptions,
    ) -> Result<Self> {
        let preamble = read_preamble(&mut input, &hints)?;
        Ok(Self::new(input, hints, preamble, author, info, options))
    }

    fn new(
        input: TextInput,
        hints: Hints,
        preamble: Preamble,
        author: Author,
        info: SourceInfo,
        options: &ReadOptions,
    ) -> Self {
        let usual = (preamble.fields.len() * CHUNK_BYTES_PER_COLUMN).clamp(USUAL_BYTES, LONGEST_CHUNK);
        Self {
            input,
            hints,
            fields: preamble.fields.as_slice().into(),
            preamble,
            author,
            sheet: None,
            info,
            chunk_bytes: options.batch_bytes.unwrap_or(usual),
            follows_quotes: false,
            cut_inside_a_field: AtomicBool::new(false),
            better_quoting: Mutex::default(),
            findings: Mutex::default(),
            conflict_search: OnceLock::new(),
        }
    }

    /// Reads the first lines again after the hints changed, and says whether the names or the first row did.
    fn reread_preamble(&mut self) -> Result<bool> {
        let preamble = read_preamble(&mut self.input, &self.hints)?;
        let has_changed = preamble.body_offset != self.preamble.body_offset || preamble.header != self.preamble.header;
        self.fields = preamble.fields.as_slice().into();
        self.preamble = preamble;
        Ok(has_changed)
    }

    fn remember(&self, of_chunk: &Findings) {
        let mut findings = lock(&self.findings);
        findings.has_crlf_in_quotes |= of_chunk.has_crlf_in_quotes;
        if of_chunk.ending.is_some() {
            findings.ending.clone_from(&of_chunk.ending);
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
            if first_opening(&chunk.bytes).is_some() {
                self.conflict_search.get_or_init(|| refuse_conflict(&self.input, self.preamble.dialect)).clone()?;
            }
        }
        let maybe_miscut = !chunk.is_last && !self.follows_quotes;
        match rows::parse(chunk, &self.preamble, &self.hints, self.fields.clone(), self.author, self.sheet.as_ref()) {
            Ok(rows) => {
                self.remember(&rows.findings);
                Ok(rows)
            }
            Err(Fault::Misquoted(quoting)) => {
                *lock(&self.better_quoting) = Some(quoting);
                Err(Halt::WrongGuess)
            }
            Err(Fault::UnclosedQuote(_)) if maybe_miscut => {
                self.cut_inside_a_field.store(true, Ordering::Relaxed);
                Err(Halt::WrongGuess)
            }
            Err(Fault::UnclosedQuote(error) | Fault::Other(error)) => Err(error.into()),
        }
    }
}

fn read_preamble(input: &mut TextInput, hints: &Hints) -> Result<Preamble> {
    let mut length = 64 << 10;
    loop {
        let head = input.decoded_head(length as u64)?;
        if let Some(preamble) = preamble::read(&head, head.len() < length, hints)? {
            if head[..preamble.body_offset].contains(&0) {
                return Err(Error::damaged("this is binary data, not text")
                    .advise("check that it is the right file, with the right extension"));
            }
            // Above the header, a marker would be skipped as a title.
            if hints.sheet_width.is_none() && first_opening(&head[..preamble.body_offset]).is_some() {
                refuse_conflict(input, preamble.dialect)?;
            }
            return Ok(preamble);
        }
        limits::check_record(length).map_err(|error| error.at("the first rows"))?;
        length = (length * 4).min(limits::RECORD_BYTES + 1);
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
        info.set_aside.extend_from_slice(&self.preamble.set_aside);
        if let Some(sheet) = &self.sheet {
            info.sheet_columns = self.fields.iter().map(|field| field.name.clone()).zip(sheet.left..).collect();
        }
        if self.author == Author::Anyone {
            // One column shows no delimiter.
            let delimiter = if self.fields.len() > 1 { Some(self.preamble.dialect.delimiter.into()) } else { None };
            info.layout = Some(Layout { delimiter, encoding: self.input.encoding_name(), ..Layout::default() });
        }
        info
    }

    fn margins(&self) -> Margins {
        let ending = lock(&self.findings).ending.clone().unwrap_or_default();
        let under_header = self.preamble.under_header.clone();
        Margins { under_header, below_data: ending.skipped, keeps_total: ending.keeps_total }
    }

    fn follow(&mut self, precedent: &Precedent) -> Result<bool> {
        if self.hints.edition < Edition::SECOND || self.author == Author::Query {
            return Ok(false);
        }
        let Findings { has_crlf_in_quotes, ending } = lock(&self.findings).clone();
        let ending = ending.unwrap_or_default();
        let margins = &precedent.margins;
        let ends_otherwise = ending.last_kept.is_some_and(|label| margins.below_data.contains(&label))
            || (ending.drops_total && margins.keeps_total);
        let values_differ = has_crlf_in_quotes && precedent.keeps_line_ends && self.preamble.dialect.unifies_line_ends;
        let names: HashSet<&String> = precedent.names.iter().collect();
        let shares_a_name = self.fields.iter().any(|field| names.contains(&field.name));
        if shares_a_name && margins.under_header.is_empty() && !ends_otherwise && !values_differ {
            return Ok(false);
        }
        self.hints.precedent = precedent.clone();
        Ok(self.reread_preamble()? || ends_otherwise || values_differ)
    }

    fn revise(&mut self) -> Result<bool> {
        let miscut = std::mem::take(self.cut_inside_a_field.get_mut());
        self.follows_quotes |= miscut;
        let is_recoded = self.input.revise()?;
        let Some(quoting) = lock(&self.better_quoting).take() else { return Ok(is_recoded || miscut) };
        self.hints.quoting = quoting;
        // Counting quotes finds no record's end where some are text.
        self.follows_quotes = true;
        self.reread_preamble()?;
        Ok(true)
    }
}
