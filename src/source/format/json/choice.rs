//! Chooses, among the candidates of a document, the one that holds the rows. Where that is open, it refuses.

use super::names::{says_columns, says_metadata, says_rows};
use super::shape::Shape;
use super::survey::{Candidate, Survey};
use crate::error::{Error, ErrorKind, Result};
use crate::text::{quoted, some_quoted, suggestion};

/// A list of scalars that is this long may be the data itself.
const LONG_LIST: u64 = 20;

/// How likely a candidate is to be the rows. Only those of the best rank in a document compete.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Table,
    /// Empty, and named as rows are.
    NoRows,
    Metadata,
    Empty,
}

impl Survey {
    /// `None` if the document is one record.
    pub fn choose(&self, wanted: Option<&str>) -> Result<Option<&Candidate>> {
        if let Some(wanted) = wanted {
            return self.wanted.as_ref().map(Some).ok_or_else(|| self.not_found(wanted));
        }
        let best = self.candidates.iter().filter_map(|candidate| self.rank(candidate)).min();
        let mut rivals: Vec<&Candidate> =
            self.candidates.iter().filter(|candidate| best.is_some() && self.rank(candidate) == best).collect();
        if self.has_scalars && self.are_details(&rivals) {
            return Ok(None);
        }
        if let Some(main) = main_array(&rivals) {
            rivals = vec![main];
        }
        let Some(&first) = rivals.first() else {
            return Err(Error::new(ErrorKind::Unsupported, "the outer object holds no array of objects")
                .advise("write one object for each row, as pandas does with orient=\"records\""));
        };
        rivals.extend(self.candidates.iter().filter(|other| self.outweighs(other, first)));
        if rivals.len() > 1 {
            let addresses: Vec<String> = rivals.iter().map(|rival| rival.address()).collect();
            return Err(Error::usage(format_args!("several members hold rows: {}", some_quoted(&addresses)))
                .advise(format_args!("choose one after a #, as in file.json#{}", first.address())));
        }
        Ok(Some(first))
    }

    /// `None` for what is read only if the address names it.
    fn rank(&self, candidate: &Candidate) -> Option<Rank> {
        let is_named_as_rows = says_rows(candidate.name());
        let is_metadata = candidate.path.iter().any(|name| says_metadata(name));
        match candidate.shape {
            Shape::List => None,
            // Such as the coordinates of a shape.
            Shape::Arrays if !is_named_as_rows && self.column_lists(candidate).is_empty() => None,
            Shape::Empty if is_named_as_rows && !is_metadata => Some(Rank::NoRows),
            Shape::Empty if candidate.path.len() == 1 => Some(Rank::Empty),
            Shape::Empty => None,
            _ if is_metadata => Some(Rank::Metadata),
            _ => Some(Rank::Table),
        }
    }

    /// Whether these are small parts of one record, and not what the document was written for.
    fn are_details(&self, rivals: &[&Candidate]) -> bool {
        let bytes: u64 = rivals.iter().map(|rival| rival.content.bytes).sum();
        let stands_out = |rival: &&Candidate| is_outer_array(rival) || says_rows(rival.name());
        !rivals.iter().any(stands_out) && bytes * 2 <= self.content.bytes
    }

    /// Whether an array that would not be chosen holds too much to be passed over for `chosen`.
    fn outweighs(&self, other: &Candidate, chosen: &Candidate) -> bool {
        let is_long = other.length >= LONG_LIST && other.content.bytes > chosen.content.bytes;
        let describes_rows = other.name() == "index" || other.path.iter().any(|name| says_metadata(name));
        is_long && !describes_rows && self.rank(other).is_none()
    }

    /// The arrays that may name the columns of `rows`, the nearest first.
    pub fn column_lists(&self, rows: &Candidate) -> Vec<&Candidate> {
        let Some((_, parent)) = rows.path.split_last() else { return Vec::new() };
        let mut lists = Vec::new();
        for other in &self.candidates {
            let is_list = matches!(other.shape, Shape::List | Shape::Records);
            if is_list && says_columns(other.name()) && other.path.starts_with(parent) {
                lists.push(other);
            }
        }
        lists.sort_by_key(|list| list.path.len());
        lists
    }

    /// The row labels that pandas writes beside `rows` with `orient="split"`.
    pub fn labels(&self, rows: &Candidate) -> Option<&Candidate> {
        let (_, parent) = rows.path.split_last()?;
        self.candidates.iter().find(|other| {
            other.name() == "index" && other.path[..other.path.len() - 1] == *parent && other.length == rows.length
        })
    }

    fn not_found(&self, wanted: &str) -> Error {
        let tables = self.candidates.iter().filter(|candidate| candidate.shape != Shape::List);
        let addresses: Vec<String> = tables.map(Candidate::address).filter(|address| !address.is_empty()).collect();
        let addresses: Vec<&str> = addresses.iter().map(String::as_str).collect();
        Error::new(ErrorKind::NotFound, format_args!("no member {} holds rows", quoted(wanted)))
            .advise(suggestion(wanted, &addresses))
    }
}

fn is_outer_array(candidate: &Candidate) -> bool {
    candidate.path.len() == 1 && matches!(candidate.shape, Shape::Records | Shape::Empty)
}

/// The outer object's only array of records, if all else is smaller and has no name that says rows.
fn main_array<'a>(rivals: &[&'a Candidate]) -> Option<&'a Candidate> {
    let main = *rivals.iter().find(|rival| is_outer_array(rival))?;
    let is_minor = |other: &Candidate| {
        let is_table_too = is_outer_array(other) || other.shape == Shape::Arrays || says_rows(other.name());
        !is_table_too && other.content.bytes < main.content.bytes
    };
    if rivals.iter().all(|rival| rival.start.offset == main.start.offset || is_minor(rival)) {
        Some(main)
    } else {
        None
    }
}
