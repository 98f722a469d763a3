//! What the first lines say: the delimiter, where the header is, and the column names. Every guess leaves a note.

use super::delimiter::SeparatorLine;
use super::heading::{Heading, RowNames, row_names};
use super::hints::Hints;
use super::opening::Opening;
use super::sample::{Record, Sample};
use super::tokenizer::{Dialect, Tokenizer, unclosed_quote};
use super::{aside, comments, header, subheader};
use crate::error::{Error, Result};
use crate::model::value::trim;
use crate::model::{Fingerprint, ReadNote, Remark, SetAside};
use crate::source::format::chunks::count_lines;
use crate::source::limits;
use crate::source::reader::{Field, Stated, keep_names_apart};

const SAMPLE_RECORDS: usize = 200;

pub(super) struct Preamble {
    pub dialect: Dialect,
    pub fields: Vec<Field>,
    /// The header's cells as written, to recognise a repeat of it.
    pub header: Vec<Vec<u8>>,
    pub body_offset: usize,
    pub body_line: u64,
    pub has_comments: bool,
    pub row_names: RowNames,
    pub notes: Vec<ReadNote>,
    pub set_aside: Vec<SetAside>,
    /// Each row that was skipped right under the header.
    pub under_header: Vec<Fingerprint>,
}

/// Reads the start of a file. `None` asks for more of it, unless `head` is the whole file.
pub(super) fn read(head: &[u8], is_whole: bool, hints: &Hints) -> Result<Option<Preamble>> {
    let separator_line = if hints.sheet_width.is_none() { SeparatorLine::find(head) } else { None };
    let skipped = separator_line.map_or(0, |line| line.length);
    let most_records = SAMPLE_RECORDS.saturating_add(hints.header_row.unwrap_or(0));
    let sample = Sample { text: &head[skipped..], is_whole, most_records };
    let Some(mut opening) = Opening::below_comments(sample, separator_line, hints) else { return Ok(None) };
    opening.offset += skipped;
    let records = &opening.records;

    let first_filled = records.iter().position(|record| !record.is_blank());
    let too_few = records.len() < hints.header_row.unwrap_or(0).max(3);
    let only_blanks_so_far = first_filled.is_none() && records.len() < most_records;
    if !is_whole && (too_few || only_blanks_so_far) {
        return Ok(None);
    }
    let Some(first) = first_filled else {
        return Err(no_header(head, opening.offset, opening.dialect));
    };
    let heading = match hints.header_row {
        Some(0) => Heading { header: None, body: first },
        Some(row) => Heading::at(chosen_header(records, row, separator_line.is_some())?),
        None => opening.find_heading(first, hints),
    };

    let mut preamble = Preamble::bare(opening.dialect, Vec::new());
    if separator_line.is_some() {
        preamble.notes.push(ReadNote::SeparatorLine);
    }
    preamble.notes.extend(opening.dialect_notes(hints));
    preamble.skip_comments(&head[skipped..opening.offset], 1 + count_lines(&head[..skipped]));
    if hints.header_row.is_none() {
        preamble.skip_titles(head, &opening, &heading);
    }
    let names = preamble.take_header(&opening, &heading, hints);
    let width = names.as_ref().unwrap_or_else(|| &records[heading.body].cells).len();
    preamble.name_fields(width.max(hints.sheet_width.unwrap_or(0)), names.as_deref())?;
    preamble.body_offset = opening.offset + opening.start_of(heading.body);
    preamble.body_line = 1 + count_lines(&head[..preamble.body_offset]);
    Ok(Some(preamble))
}

impl Preamble {
    /// That of a text which has only rows.
    pub fn bare(dialect: Dialect, fields: Vec<Field>) -> Self {
        Self {
            dialect,
            fields,
            header: Vec::new(),
            body_offset: 0,
            body_line: 1,
            has_comments: false,
            row_names: RowNames::Absent,
            notes: Vec::new(),
            set_aside: Vec::new(),
            under_header: Vec::new(),
        }
    }

    fn set_lines_aside(&mut self, text: &[u8]) {
        for line in aside::lines(text, self.dialect.delimiter) {
            line.add_to(&mut self.set_aside);
        }
    }

    fn skip_comments(&mut self, text: &[u8], first_line: u64) {
        // What is left of a line is the mark before a header.
        let text = text.strip_suffix(b"# ").unwrap_or(text);
        let count = comments::opening_lines(text).0.len() as u64;
        if count > 0 {
            self.has_comments = true;
            self.notes.push(ReadNote::Rows { remark: Remark::CommentLine, count, first_line });
            self.set_lines_aside(text);
        }
    }

    fn skip_titles(&mut self, head: &[u8], opening: &Opening<'_>, heading: &Heading) {
        let count = opening.records[heading.titles()].iter().filter(|record| !record.is_blank()).count() as u64;
        self.set_lines_aside(opening.text(heading.titles()));
        let Some(header) = heading.header.map(|index| &opening.records[index]) else {
            self.notes.push(ReadNote::MetadataLines(count));
            return;
        };
        if count > 0 {
            let header_line = 1 + count_lines(&head[..opening.offset + header.start]);
            self.notes.push(ReadNote::TitleLines { count, header_line });
        }
        if !header::could_be_header(header) {
            self.notes.push(ReadNote::HeaderLooksLikeData);
        }
    }

    /// Gives the names, if there is a header, and sets aside the rows between it and the body.
    fn take_header(&mut self, opening: &Opening<'_>, heading: &Heading, hints: &Hints) -> Option<Vec<Vec<u8>>> {
        let header = &opening.records[heading.header?];
        self.header = header.cells.clone();
        let mut names = header.cells.clone();
        let mut under = heading.under_header();
        if !under.is_empty()
            && let Some(joined) = subheader::joined_names(header, &opening.records[under.start])
        {
            names = joined;
            self.under_header.push(opening.fingerprint(under.start));
            under.start += 1;
            self.notes.push(ReadNote::TwoHeaderRows);
        }
        if !under.is_empty() {
            self.notes.push(ReadNote::RowsUnderHeader(under.len() as u64));
            self.set_lines_aside(opening.text(under.clone()));
            self.under_header.extend(under.map(|index| opening.fingerprint(index)));
        }
        let rows = &opening.records[heading.body..];
        if hints.sheet_width.is_none() {
            self.row_names = row_names(header, rows, opening.sample.text, self.dialect.delimiter);
        }
        if self.row_names == RowNames::Certain {
            names.insert(0, Vec::new());
            self.notes.push(ReadNote::RowNames);
        }
        Some(names)
    }

    fn name_fields(&mut self, width: usize, names: Option<&[Vec<u8>]>) -> Result<()> {
        limits::check_columns(width)?;
        self.fields = (0..width).map(|index| field(index, names)).collect();
        let repeated = keep_names_apart(&mut self.fields);
        if !repeated.is_empty() {
            self.notes.push(ReadNote::RepeatedInHeader(repeated));
        }
        Ok(())
    }
}

fn field(index: usize, names: Option<&[Vec<u8>]>) -> Field {
    let unnamed = |name: String| Field { unnamed: true, ..Field::new(name, Stated::Nothing) };
    let Some(names) = names else {
        return unnamed(format!("column_{}", index + 1));
    };
    match names.get(index) {
        Some(name) if !trim(name).is_empty() => {
            Field::new(String::from_utf8_lossy(name).trim_start_matches('\u{feff}'), Stated::Nothing)
        }
        // The name that DataSemver 0.8.2 stored in its profiles.
        _ => unnamed(format!("Unnamed: {index}")),
    }
}

/// Why the sample has no record that is filled.
fn no_header(head: &[u8], skipped: usize, dialect: Dialect) -> Error {
    let mut tokenizer = Tokenizer::new(&head[skipped..], dialect);
    let mut fields = Vec::new();
    for _ in 0..SAMPLE_RECORDS {
        if let Err(quote) = tokenizer.record(&mut fields, 1) {
            return unclosed_quote(1 + count_lines(&head[..skipped + quote.offset]));
        }
    }
    Error::damaged("it is empty where the header should be")
        .advise("check the step that wrote it, or name the header's row with --header-row")
}

fn chosen_header(records: &[Record], row: usize, after_separator_line: bool) -> Result<usize> {
    let index = row.saturating_sub(1 + usize::from(after_separator_line));
    let fault = match records.get(index) {
        Some(record) if !record.is_blank() => return Ok(index),
        Some(_) => "is empty",
        None => "does not exist",
    };
    Err(Error::usage(format_args!("row {row} {fault}")).advise("--header-row counts from 1, blank rows included"))
}
