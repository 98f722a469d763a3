//! Finds where a table starts below its comments, and the dialect in which it is written.

use std::ops::Range;

use super::delimiter::{self, SeparatorLine};
use super::heading::Heading;
use super::hints::Hints;
use super::sample::{Record, Sample};
use super::tokenizer::{Dialect, Quoting};
use super::{aside, comments, spaces};
use crate::model::{Edition, Fingerprint, ReadNote};

const MOST_COMMENT_BYTES: usize = 4 << 20;

/// The first records of a table, below any `sep=` line and comments.
pub(super) struct Opening<'a> {
    /// Where `sample` starts in the file.
    pub offset: usize,
    pub sample: Sample<'a>,
    pub dialect: Dialect,
    pub records: Vec<Record>,
}

impl<'a> Opening<'a> {
    /// `None` if the comments outlast the sample.
    pub fn below_comments(sample: Sample<'a>, separator_line: Option<SeparatorLine>, hints: &Hints) -> Option<Self> {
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

    pub fn find_heading(&self, first: usize, hints: &Hints) -> Heading {
        let mut heading = Heading::find(&self.records, first, hints.edition, &hints.precedent.names);
        let skipped_by_other = &hints.precedent.margins.under_header;
        while heading.body < self.records.len() && skipped_by_other.contains(&self.fingerprint(heading.body)) {
            heading.body += 1;
        }
        heading
    }

    pub fn dialect_notes(&self, hints: &Hints) -> Vec<ReadNote> {
        let mut notes = Vec::new();
        if self.dialect.spaced {
            notes.push(ReadNote::SpaceAfterSeparator);
        }
        if hints.forced_delimiter.is_none() {
            if self.dialect.aligned {
                notes.push(ReadNote::SplitAtSpaces);
            } else if hints.sheet_width.is_none()
                && is_one_column(&self.records)
                && spaces::may_hide_columns(self.sample)
            {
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
    pub fn start_of(&self, index: usize) -> usize {
        self.records[..index].last().map_or(0, |before| before.end)
    }

    pub fn text(&self, records: Range<usize>) -> &[u8] {
        &self.sample.text[self.start_of(records.start)..self.start_of(records.end)]
    }

    pub fn fingerprint(&self, index: usize) -> Fingerprint {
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
