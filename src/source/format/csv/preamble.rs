//! What the first lines say: the delimiter, where the header is, and the column names. Every guess leaves a note.

use std::ops::Range;

use super::delimiter::{self, SeparatorLine};
use super::heading::{Heading, has_row_names};
use super::sample::{Record, Sample};
use super::tokenizer::{Dialect, Quoting, Tokenizer, unclosed_quote};
use super::{aside, comments, header, spaces, subheader};
use crate::error::{Error, Result};
use crate::model::value::trim;
use crate::model::{Edition, Fingerprint, Precedent, ReadNote, Remark, SetAside};
use crate::source::format::chunks::count_lines;
use crate::source::reader::{Field, Stated, keep_names_apart};
use crate::source::{ReadOptions, limits};

const SAMPLE_RECORDS: usize = 200;
const MOST_COMMENT_BYTES: usize = 4 << 20;

/// What is known before looking.
#[derive(Debug, Clone)]
pub(super) struct Hints {
    pub forced_delimiter: Option<u8>,
    pub usual_delimiter: u8,
    pub header_row: Option<usize>,
    /// The width of a worksheet, whose rows are stored without their trailing empty cells.
    pub sheet_width: Option<usize>,
    pub edition: Edition,
    /// The usual way, until the rows show another.
    pub quoting: Quoting,
    pub precedent: Precedent,
}

impl Hints {
    pub fn new(usual_delimiter: u8, options: &ReadOptions) -> Self {
        Self {
            forced_delimiter: options.delimiter,
            usual_delimiter,
            header_row: options.header_row,
            sheet_width: None,
            edition: options.edition,
            quoting: Quoting::Doubled,
            precedent: Precedent::default(),
        }
    }
}

pub(super) struct Preamble {
    pub dialect: Dialect,
    pub fields: Vec<Field>,
    /// The header's cells as written, to recognise a repeat of it.
    pub header: Vec<Vec<u8>>,
    pub body_offset: usize,
    pub body_line: u64,
    pub has_comments: bool,
    pub notes: Vec<ReadNote>,
    pub set_aside: Vec<SetAside>,
    /// Each row that was skipped right under the header.
    pub under_header: Vec<Fingerprint>,
}

/// The first records of a table, below any `sep=` line and comments.
struct Opening<'a> {
    /// Where `sample` starts in the file.
    offset: usize,
    sample: Sample<'a>,
    dialect: Dialect,
    records: Vec<Record>,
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

impl<'a> Opening<'a> {
    /// `None` if the comments outlast the sample.
    fn below_comments(sample: Sample<'a>, separator_line: Option<SeparatorLine>, hints: &Hints) -> Option<Self> {
        let at = |offset: usize| {
            Self::split(offset, Sample { text: &sample.text[offset..], ..sample }, separator_line, hints)
        };
        // --header-row counts the comments too.
        let may_have_comments = hints.sheet_width.is_none() && hints.header_row.unwrap_or(0) == 0;
        if hints.edition < Edition::SECOND || !may_have_comments {
            return Some(at(0));
        }
        let (lines, end) = comments::opening_lines(sample.text);
        let below = at(end);
        if lines.is_empty() {
            return Some(below);
        }
        // A file whose every row starts with the mark must not be read whole.
        if below.records.len() < 3 && !sample.is_whole && sample.text.len() < MOST_COMMENT_BYTES {
            return None;
        }
        Some(at(comments::table_start(sample.text, &lines, end, &below.records, below.dialect)))
    }

    /// Settles the dialect, and splits the sample by it.
    fn split(offset: usize, sample: Sample<'a>, separator_line: Option<SeparatorLine>, hints: &Hints) -> Self {
        let stated = hints.forced_delimiter.or(separator_line.map(|line| line.delimiter));
        let delimiter = stated.unwrap_or_else(|| delimiter::detect(sample, hints.usual_delimiter, hints.edition));
        let is_text = hints.sheet_width.is_none();
        let mut dialect = Dialect { quoting: hints.quoting, ..Dialect::plain(delimiter) };
        let records = sample.records(dialect);
        dialect.spaced = is_text && delimiter != b' ' && delimiter::is_spaced(&records);
        if is_text && hints.edition >= Edition::SECOND {
            let is_aligned = match stated {
                Some(stated) => stated == b' ' && spaces::are_padding(sample, &records),
                None => is_one_column(&records) && spaces::part_columns(sample, &records),
            };
            if is_aligned {
                dialect = Dialect { quoting: hints.quoting, ..Dialect::ALIGNED };
            }
            dialect.unifies_line_ends = !hints.precedent.keeps_line_ends;
        }
        Self { offset, sample, dialect, records: sample.records(dialect) }
    }

    fn find_heading(&self, first: usize, hints: &Hints) -> Heading {
        let mut heading = Heading::find(&self.records, first, hints.edition, &hints.precedent.names);
        let skipped_by_other = &hints.precedent.margins.under_header;
        while heading.body < self.records.len() && skipped_by_other.contains(&self.fingerprint(heading.body)) {
            heading.body += 1;
        }
        heading
    }

    fn dialect_notes(&self, hints: &Hints) -> Vec<ReadNote> {
        let mut notes = Vec::new();
        if self.dialect.spaced {
            notes.push(ReadNote::SpaceAfterSeparator);
        }
        if hints.forced_delimiter.is_none() {
            if self.dialect.aligned {
                notes.push(ReadNote::SplitAtSpaces);
            } else if is_one_column(&self.records) && spaces::has_gaps(self.sample) {
                notes.push(ReadNote::NotSplitAtSpaces);
            }
        }
        match self.dialect.quoting {
            Quoting::Doubled => {}
            Quoting::Backslash => notes.push(ReadNote::BackslashEscapes),
            Quoting::Stray => notes.push(ReadNote::StrayQuotes),
        }
        notes
    }

    /// The offset in the sample of a record, or of what follows the last.
    fn start_of(&self, index: usize) -> usize {
        self.records[..index].last().map_or(0, |before| before.end)
    }

    fn text(&self, records: Range<usize>) -> &[u8] {
        &self.sample.text[self.start_of(records.start)..self.start_of(records.end)]
    }

    fn fingerprint(&self, index: usize) -> Fingerprint {
        aside::fingerprint(self.text(index..index + 1), self.dialect.delimiter)
    }
}

fn is_one_column(records: &[Record]) -> bool {
    records
        .iter()
        .skip_while(|line| line.is_blank())
        .take_while(|line| !line.is_blank())
        .all(|line| line.cells.len() == 1)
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
        if hints.sheet_width.is_none() && has_row_names(header, rows, opening.sample.text, self.dialect.delimiter) {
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
