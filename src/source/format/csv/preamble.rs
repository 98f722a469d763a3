//! What the first lines say: the delimiter, where the header is, and the column names.

use std::cmp::Reverse;

use super::tokenizer::{Dialect, Tokenizer};
use crate::error::{Error, Result};
use crate::model::ReadNote;
use crate::model::value::{number, time, trim};
use crate::source::format::chunks::count_lines;
use crate::source::limits;
use crate::source::reader::{Field, Stated, keep_names_apart};
use crate::text::quoted;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
const SAMPLE_RECORDS: usize = 200;
const MOST_TITLE_LINES: usize = 30;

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

struct Record {
    cells: Vec<Vec<u8>>,
    start: usize,
    end: usize,
}

impl Record {
    fn filled(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.iter().map(|cell| trim(cell)).filter(|cell| !cell.is_empty())
    }

    fn fill(&self) -> usize {
        self.filled().count()
    }

    /// Names are words. The exception is a wide table, with a column for each year or day.
    fn could_be_header(&self) -> bool {
        self.could_name_periods(3)
    }

    fn could_name_periods(&self, fewest: usize) -> bool {
        let values: Vec<&[u8]> = self.filled().filter(|cell| is_value(cell)).collect();
        let is_period = |cell: &&[u8]| matches!(cell, [b'1' | b'2', b'0' | b'9', _, _]) || time::parse(cell).is_some();
        values.is_empty() || (values.len() >= fewest && values.len() < self.fill() && values.iter().all(is_period))
    }
}

pub(super) fn is_value(cell: &[u8]) -> bool {
    number::parse(cell).is_some()
        || number::parse_marked(cell, number::DecimalMark::Comma).is_some()
        || time::parse(cell).is_some()
}

/// Reads the start of a file. `None` asks for more of it, unless `head` is `whole`.
pub(super) fn read(head: &[u8], whole: bool, hints: Hints) -> Result<Option<Preamble>> {
    let (announced, skipped) = separator_line(head).filter(|_| hints.sheet_width.is_none()).unzip();
    let skipped = skipped.unwrap_or(0);
    let most = SAMPLE_RECORDS.saturating_add(hints.header_row.unwrap_or(0));
    let sample = |dialect| sample(&head[skipped..], whole, dialect, most);
    let plain = |delimiter| Dialect { delimiter, spaced: false };
    let delimiter = hints.forced_delimiter.or(announced).unwrap_or_else(|| {
        let rank = |delimiter: &u8| {
            let (agreeing, width) = agreement(&sample(Dialect { delimiter: *delimiter, spaced: true }));
            // Commas are common within values. Another delimiter that fits every line is no accident.
            (agreeing, agreeing > 0 && *delimiter != b',', width, *delimiter == hints.usual_delimiter)
        };
        DELIMITERS.into_iter().max_by_key(rank).unwrap_or(hints.usual_delimiter)
    });
    let mut dialect = plain(delimiter);
    let mut records = sample(dialect);
    if hints.sheet_width.is_none() && delimiter != b' ' && is_spaced(&records) {
        dialect.spaced = true;
        records = sample(dialect);
    }
    let wanted = hints.header_row.unwrap_or(0).max(3);
    if !whole && (records.len() < wanted || records.iter().all(|record| record.fill() == 0) && records.len() < most) {
        return Ok(None);
    }

    let mut notes = Vec::new();
    if announced.is_some() {
        notes.push(ReadNote::SeparatorLine);
    }
    if dialect.spaced {
        notes.push(ReadNote::SpaceAfterSeparator);
    }
    let Some(first) = records.iter().position(|record| record.fill() > 0) else {
        return Err(no_header(head, skipped, dialect));
    };
    let header = match hints.header_row {
        Some(0) => None,
        Some(row) => Some(chosen_header(&records, row, announced.is_some())?),
        None => Some(find_header(&records, first)),
    };
    let record = &records[header.unwrap_or(first)];
    let titles = records[..header.unwrap_or(0)].iter().filter(|record| record.fill() > 0).count();
    if titles > 0 && hints.header_row.is_none() {
        let header_line = 1 + count_lines(&head[..skipped + record.start]);
        notes.push(ReadNote::TitleLines { count: titles as u64, header_line });
    }
    if hints.header_row.is_none() && !record.could_be_header() {
        notes.push(ReadNote::HeaderLooksLikeData);
    }

    let width = record.cells.len().max(hints.sheet_width.unwrap_or(0));
    limits::check_columns(width)?;
    let names = if header.is_some() { record.cells.clone() } else { Vec::new() };
    let mut fields: Vec<Field> =
        (0..width).map(|index| field(index, header.map(|_| names.get(index).map_or(&[][..], Vec::as_slice)))).collect();
    let repeated = keep_names_apart(&mut fields);
    if !repeated.is_empty() {
        notes.push(ReadNote::RepeatedInHeader(repeated));
    }
    let body_offset = skipped + if header.is_some() { record.end } else { record.start };
    Ok(Some(Preamble {
        dialect,
        fields,
        header: names,
        body_offset,
        body_line: 1 + count_lines(&head[..body_offset]),
        notes,
    }))
}

fn field(index: usize, name: Option<&[u8]>) -> Field {
    let (name, unnamed) = match name {
        None => (format!("column_{}", index + 1), true),
        // The name that DataSemver 0.8.2 stored in its profiles.
        Some(name) if trim(name).is_empty() => (format!("Unnamed: {index}"), true),
        Some(name) => (String::from_utf8_lossy(name).trim_start_matches('\u{feff}').to_owned(), false),
    };
    Field { unnamed, ..Field::new(name, Stated::Nothing) }
}

fn no_header(head: &[u8], skipped: usize, dialect: Dialect) -> Error {
    let (mut tokenizer, mut fields) = (Tokenizer::new(&head[skipped..], dialect), Vec::new());
    for _ in 0..SAMPLE_RECORDS {
        if let Err(quote) = tokenizer.record(&mut fields, 1) {
            return super::rows::unclosed_quote(1 + count_lines(&head[..skipped + quote.offset]));
        }
    }
    Error::damaged("it is empty where the header should be")
        .advise("check the step that wrote it, or name the header's row with --header-row")
}

fn chosen_header(records: &[Record], row: usize, after_separator_line: bool) -> Result<usize> {
    let index = row.saturating_sub(1 + usize::from(after_separator_line));
    match records.get(index) {
        Some(record) if record.fill() > 0 => Ok(index),
        found => {
            let state = if found.is_some() { "is empty" } else { "does not exist" };
            Err(Error::usage(format_args!("row {row} {state}"))
                .advise("--header-row counts from 1, blank rows included"))
        }
    }
}

/// Excel's `sep=;`: the delimiter, and the length of the line.
fn separator_line(head: &[u8]) -> Option<(u8, usize)> {
    let length = head.iter().take(64).position(|byte| matches!(byte, b'\n' | b'\r'))?;
    let line = &head[..length];
    let line = line.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(line);
    let [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ref padding @ ..] = *line else { return None };
    let usable = delimiter.is_ascii() && delimiter != b'"' && padding.iter().all(|byte| *byte == delimiter);
    usable.then(|| (delimiter, length + 1 + usize::from(head[length..].starts_with(b"\r\n"))))
}

fn sample(head: &[u8], whole: bool, dialect: Dialect, most: usize) -> Vec<Record> {
    let (mut tokenizer, mut spans, mut records) = (Tokenizer::new(head, dialect), Vec::new(), Vec::new());
    let mut start = 0;
    // A fault ends the sample quietly: it is reported, with its line, when the rows are read.
    while records.len() < most && tokenizer.record(&mut spans, limits::COLUMNS + 1) == Ok(true) {
        let end = tokenizer.position();
        if end == head.len() && !whole && spans.len() <= limits::COLUMNS {
            break;
        }
        records.push(Record { cells: spans.drain(..).map(|span| tokenizer.cell(span).to_vec()).collect(), start, end });
        start = end;
    }
    records
}

/// How many records have the most usual width, and that width. Nothing, if the delimiter splits
/// neither the first line nor most of the others.
fn agreement(records: &[Record]) -> (usize, usize) {
    let mut widths: Vec<usize> =
        records.iter().filter(|record| record.fill() > 0).map(|record| record.cells.len()).collect();
    let first = widths.first().copied().unwrap_or(1);
    widths.sort_unstable();
    let runs = widths.chunk_by(|a, b| a == b).map(|run| (run.len(), run[0]));
    let usual = runs.filter(|(count, width)| *width > 1 && (first > 1 || count * 2 >= widths.len()));
    usual.max_by_key(|(count, width)| (*count, Reverse(first.abs_diff(*width)))).unwrap_or((0, 0))
}

fn is_spaced(records: &[Record]) -> bool {
    let mut later_cells =
        records.iter().flat_map(|record| record.cells.iter().skip(1)).filter(|cell| !cell.is_empty()).peekable();
    let begins_spaced = later_cells.peek().is_some_and(|cell| cell[0] == b' ');
    let (spaced, all) =
        later_cells.fold((0, 0), |(spaced, all), cell| (spaced + usize::from(cell[0] == b' '), all + 1));
    // Cut at a comma within quotes, a cell need not start with a space, so most is enough.
    begins_spaced && spaced * 10 >= all * 8
}

/// The first row, unless it and those after it are clearly titles above a fuller row of names.
fn find_header(records: &[Record], first: usize) -> usize {
    let fullest = records.iter().map(Record::fill).max().unwrap_or(0);
    let top = &records[first];
    let is_index_header = top.cells.len() == 2 && fullest == 2 && trim(&top.cells[0]).is_empty();
    if is_index_header
        && records.get(first + 1).is_none_or(|next| next.cells.first().is_some_and(|cell| !trim(cell).is_empty()))
    {
        return first;
    }
    let is_comment = |record: &Record| record.filled().next().is_some_and(|cell| cell.starts_with(b"#"));
    let candidates = records.iter().enumerate().skip(first + 1).take(MOST_TITLE_LINES);
    for (index, record) in candidates.filter(|(_, record)| record.fill() > 1.max(fullest / 2) && !is_comment(record)) {
        let above = &records[first..index];
        let set_apart = records[index - 1].fill() == 0;
        let is_title = |line: &Record| {
            line.fill() <= 1.max(record.fill() / 2)
                || (set_apart && line.fill() < record.fill())
                || (is_comment(line) && line.cells.len() != record.cells.len())
        };
        // Above two columns of words, one word may as well be a header with a name missing.
        let typed_below = records.get(index + 1).is_some_and(|row| !row.could_be_header());
        let convincing = set_apart || typed_below || record.fill() > 2 || is_comment(top);
        if record.could_name_periods(if set_apart { 2 } else { 3 }) && convincing && above.iter().all(is_title) {
            return index;
        }
    }
    first
}

pub(super) fn describe(delimiter: u8) -> String {
    match delimiter {
        b'\t' => "a tab".into(),
        other => quoted(&char::from(other).to_string()),
    }
}
