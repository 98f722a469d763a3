//! Divides the first records into titles, the header, the rows under it that are no data, and the body.

use std::ops::Range;

use super::metadata::{self, Below};
use super::sample::{Record, is_value};
use super::{header, subheader};
use crate::model::Edition;

/// Indexes of records. Those above the header, or above the body if there is none, are titles.
pub(super) struct Heading {
    pub header: Option<usize>,
    pub body: usize,
}

impl Heading {
    pub fn at(header: usize) -> Self {
        Self { header: Some(header), body: header + 1 }
    }

    /// `first` is the first record that is not blank. `other_names` are the columns of the other version.
    pub fn find(records: &[Record], first: usize, edition: Edition, other_names: &[String]) -> Self {
        let mut index = header::find(records, first, edition);
        if edition < Edition::SECOND {
            return Self::at(index);
        }
        if let Some(named) = header::find_by_names(records, index, other_names) {
            index = named;
        } else {
            match metadata::find(records, index) {
                Some(Below::Header(below)) => index = below,
                // A title for each of several series tells them apart. That of a single one is no name.
                Some(Below::Rows(body)) if records[index].filled_count() > 2 => {
                    return Self { header: Some(index), body };
                }
                Some(Below::Rows(body)) => return Self { header: None, body },
                None => {}
            }
        }
        Self { header: Some(index), body: index + 1 + subheader::count(&records[index], &records[index + 1..]) }
    }

    pub fn titles(&self) -> Range<usize> {
        0..self.header.unwrap_or(self.body)
    }

    pub fn under_header(&self) -> Range<usize> {
        self.header.map_or(self.body, |header| header + 1)..self.body
    }
}

/// What a first field that the header has no name for may be.
#[derive(PartialEq)]
pub(super) enum RowNames {
    Absent,
    /// One comma too many in every row may as well be a decimal comma.
    Possible,
    Certain,
}

/// Whether each of the `rows` starts with a name that the header leaves out, as R writes them.
pub(super) fn row_names(header: &Record, rows: &[Record], text: &[u8], delimiter: u8) -> RowNames {
    let width = header.cells.len();
    let rows: Vec<&Record> = rows.iter().filter(|row| !row.is_blank()).collect();
    let are_one_wider = rows.iter().all(|row| row.cells.len() == width + 1);
    let filled_to_the_end = rows.iter().filter(|row| !row.cell(width).is_empty()).count();
    if rows.len() < 2 || !are_one_wider || filled_to_the_end * 2 <= rows.len() {
        return RowNames::Absent;
    }
    let mut names: Vec<&[u8]> = rows.iter().map(|row| row.cell(0)).collect();
    let are_counted = names.iter().zip(1..).all(|(name, number): (_, u32)| *name == number.to_string().as_bytes());
    let are_words = !names.iter().any(|name| is_value(name));
    let are_quoted = text[header.start] == b'"' && rows.iter().all(|row| text[row.start] == b'"');
    names.sort_unstable();
    names.dedup();
    if names.len() < rows.len() || !(are_quoted || are_words || are_counted) {
        return RowNames::Absent;
    }
    if are_quoted || (delimiter != b',' && width > 1) { RowNames::Certain } else { RowNames::Possible }
}
