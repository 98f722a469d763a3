//! What the first lines say: the delimiter, where the header is, and the column names. Every guess leaves a note.

use super::delimiter::{self, SeparatorLine};
use super::header;
use super::sample::{Record, Sample};
use super::tokenizer::{Dialect, Tokenizer, unclosed_quote};
use crate::error::{Error, Result};
use crate::model::ReadNote;
use crate::model::value::trim;
use crate::source::format::chunks::count_lines;
use crate::source::limits;
use crate::source::reader::{Field, Stated, keep_names_apart};

const SAMPLE_RECORDS: usize = 200;

/// What is known before looking.
#[derive(Debug, Clone, Copy)]
pub(super) struct Hints {
    pub forced_delimiter: Option<u8>,
    pub usual_delimiter: u8,
    pub header_row: Option<usize>,
    /// The width of a worksheet, whose rows are stored without their trailing empty cells.
    pub sheet_width: Option<usize>,
}

pub(super) struct Preamble {
    pub dialect: Dialect,
    pub fields: Vec<Field>,
    /// The header's cells as written, to recognise a repeat of it.
    pub header: Vec<Vec<u8>>,
    pub body_offset: usize,
    pub body_line: u64,
    pub notes: Vec<ReadNote>,
}

/// Reads the start of a file. `None` asks for more of it, unless `head` is the whole file.
pub(super) fn read(head: &[u8], is_whole: bool, hints: Hints) -> Result<Option<Preamble>> {
    let separator_line = if hints.sheet_width.is_none() { SeparatorLine::find(head) } else { None };
    let skipped = separator_line.map_or(0, |line| line.length);
    let most_records = SAMPLE_RECORDS.saturating_add(hints.header_row.unwrap_or(0));
    let sample = Sample { text: &head[skipped..], is_whole, most_records };
    let (dialect, records) = split(sample, separator_line, hints);

    let first_filled = records.iter().position(|record| !record.is_blank());
    let too_few = records.len() < hints.header_row.unwrap_or(0).max(3);
    let only_blanks_so_far = first_filled.is_none() && records.len() < most_records;
    if !is_whole && (too_few || only_blanks_so_far) {
        return Ok(None);
    }
    let Some(first) = first_filled else {
        return Err(no_header(head, skipped, dialect));
    };

    let mut notes = Vec::new();
    if separator_line.is_some() {
        notes.push(ReadNote::SeparatorLine);
    }
    if dialect.spaced {
        notes.push(ReadNote::SpaceAfterSeparator);
    }
    let header = match hints.header_row {
        Some(0) => None,
        Some(row) => Some(chosen_header(&records, row, separator_line.is_some())?),
        None => {
            let index = header::find(&records, first);
            let header = &records[index];
            let titles = records[..index].iter().filter(|record| !record.is_blank()).count();
            if titles > 0 {
                let header_line = 1 + count_lines(&head[..skipped + header.start]);
                notes.push(ReadNote::TitleLines { count: titles as u64, header_line });
            }
            if !header::could_be_header(header) {
                notes.push(ReadNote::HeaderLooksLikeData);
            }
            Some(header)
        }
    };

    let width = header.unwrap_or(&records[first]).cells.len().max(hints.sheet_width.unwrap_or(0));
    limits::check_columns(width)?;
    let mut fields: Vec<Field> = (0..width).map(|index| field(index, header)).collect();
    let repeated = keep_names_apart(&mut fields);
    if !repeated.is_empty() {
        notes.push(ReadNote::RepeatedInHeader(repeated));
    }
    let (header, body_offset) = match header {
        Some(header) => (header.cells.clone(), skipped + header.end),
        None => (Vec::new(), skipped + records[first].start),
    };
    let body_line = 1 + count_lines(&head[..body_offset]);
    Ok(Some(Preamble { dialect, fields, header, body_offset, body_line, notes }))
}

/// Settles the dialect, and splits the sample by it.
fn split(sample: Sample<'_>, separator_line: Option<SeparatorLine>, hints: Hints) -> (Dialect, Vec<Record>) {
    let delimiter = match (hints.forced_delimiter, separator_line) {
        (Some(forced), _) => forced,
        (None, Some(line)) => line.delimiter,
        (None, None) => delimiter::detect(sample, hints.usual_delimiter),
    };
    let mut dialect = Dialect { delimiter, spaced: false };
    let mut records = sample.records(dialect);
    if hints.sheet_width.is_none() && delimiter != b' ' && delimiter::is_spaced(&records) {
        dialect.spaced = true;
        records = sample.records(dialect);
    }
    (dialect, records)
}

fn field(index: usize, header: Option<&Record>) -> Field {
    let unnamed = |name: String| Field { unnamed: true, ..Field::new(name, Stated::Nothing) };
    let Some(header) = header else {
        return unnamed(format!("column_{}", index + 1));
    };
    match header.cells.get(index) {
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

fn chosen_header(records: &[Record], row: usize, after_separator_line: bool) -> Result<&Record> {
    let index = row.saturating_sub(1 + usize::from(after_separator_line));
    let fault = match records.get(index) {
        Some(record) if !record.is_blank() => return Ok(record),
        Some(_) => "is empty",
        None => "does not exist",
    };
    Err(Error::usage(format_args!("row {row} {fault}")).advise("--header-row counts from 1, blank rows included"))
}
