//! The differing rows in the order of their keys, with marks to page through them by any filter.

use std::io::{self, BufReader};
use std::ops::Range;

use super::options::Spill;
use super::runs::{FRAME_BYTES, read_framed, write_framed};
use super::{RowFilter, RowKind};
use crate::error::Result;
use crate::model::Side;
use crate::scratch::{Scratch, ScratchWriter};

/// Marks are spaced as for at least this many columns.
const NARROWEST_SPACING: u64 = 64;

/// One differing row.
pub(super) struct Entry<'a> {
    pub kind: RowKind,
    /// Where it is in the store.
    pub position: u64,
    changed: &'a [[u8; 4]],
    /// By side. Empty on the side that lacks the row.
    pub records: [&'a [u8]; 2],
}

impl Entry<'_> {
    pub fn changed(&self) -> impl Iterator<Item = usize> {
        self.changed.iter().map(|index| u32::from_le_bytes(*index) as usize)
    }

    /// The record that has the key.
    pub fn present(&self) -> (Side, &[u8]) {
        let side = if self.kind == RowKind::Removed { Side::Old } else { Side::New };
        (side, self.records[side as usize])
    }

    fn stored_bytes(&self) -> u64 {
        (3 * FRAME_BYTES + 1 + self.changed.as_flattened().len() + self.records[0].len() + self.records[1].len()) as u64
    }

    fn passes(&self, filter: RowFilter) -> bool {
        match filter {
            RowFilter::All => true,
            RowFilter::Kind(kind) => self.kind == kind,
            RowFilter::Column(column) => self.changed().any(|index| index == column),
        }
    }
}

/// The rows that pass one filter. Each of them lies within one spacing after a mark.
#[derive(Debug, Clone, Default)]
struct Index {
    count: u64,
    marks: Vec<Mark>,
}

#[derive(Debug, Clone, Copy)]
struct Mark {
    ordinal: u64,
    position: u64,
}

fn index_of(filter: RowFilter) -> usize {
    match filter {
        RowFilter::All => 0,
        RowFilter::Kind(kind) => 1 + kind as usize,
        RowFilter::Column(column) => column.saturating_add(1 + RowKind::ALL.len()),
    }
}

/// How many differing rows pass each filter.
#[derive(Debug, Clone, Default)]
pub(super) struct RowTotals(Vec<u64>);

impl RowTotals {
    pub fn of(&self, filter: RowFilter) -> u64 {
        self.0.get(index_of(filter)).copied().unwrap_or(0)
    }

    pub fn add(&mut self, filter: RowFilter, rows: u64) {
        let index = index_of(filter);
        self.0.resize(self.0.len().max(index + 1), 0);
        self.0[index] += rows;
    }
}

pub(super) struct StoreWriter {
    written: ScratchWriter,
    indexes: Vec<Index>,
    /// It grows with the width, so that the marks stay a small share of the rows.
    spacing: u64,
    head: Vec<u8>,
}

impl StoreWriter {
    pub fn new(columns: usize, spill: Spill) -> Self {
        let spacing = (columns as u64).max(NARROWEST_SPACING) * spill.index_bytes_per_column;
        Self {
            written: ScratchWriter::default(),
            indexes: vec![Index::default(); index_of(RowFilter::Column(columns))],
            spacing,
            head: Vec::new(),
        }
    }

    pub fn add(&mut self, kind: RowKind, changed: &[usize], records: [&[u8]; 2]) -> io::Result<()> {
        let position = self.written.len();
        let by_column = changed.iter().map(|column| RowFilter::Column(*column));
        for filter in [RowFilter::All, RowFilter::Kind(kind)].into_iter().chain(by_column) {
            let index = &mut self.indexes[index_of(filter)];
            if index.marks.last().is_none_or(|mark| position - mark.position >= self.spacing) {
                index.marks.push(Mark { ordinal: index.count, position });
            }
            index.count += 1;
        }
        self.head.clear();
        self.head.push(kind as u8);
        self.head.extend(changed.iter().flat_map(|column| (*column as u32).to_le_bytes()));
        for part in [&self.head[..], records[0], records[1]] {
            write_framed(&mut self.written, part)?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<Store> {
        Ok(Store { scratch: self.written.finish()?, indexes: self.indexes })
    }
}

#[derive(Debug)]
pub(super) struct Store {
    scratch: Scratch,
    indexes: Vec<Index>,
}

impl Store {
    pub fn count(&self, filter: RowFilter) -> u64 {
        self.indexes.get(index_of(filter)).map_or(0, |index| index.count)
    }

    pub fn totals(&self) -> RowTotals {
        RowTotals(self.indexes.iter().map(|index| index.count).collect())
    }

    /// Visits those of the rows that pass `filter` whose places among them are in `range`.
    pub fn visit(
        &self,
        filter: RowFilter,
        range: Range<u64>,
        mut visit: impl FnMut(&Entry<'_>) -> Result<()>,
    ) -> Result<()> {
        let Some(index) = self.indexes.get(index_of(filter)).filter(|_| !range.is_empty()) else { return Ok(()) };
        let first = index.marks.partition_point(|mark| mark.ordinal <= range.start).saturating_sub(1);
        let mut parts: [Vec<u8>; 3] = Default::default();
        for (place, mark) in index.marks.iter().enumerate().skip(first) {
            if mark.ordinal >= range.end {
                break;
            }
            let end = index.marks.get(place + 1).map_or(index.count, |next| next.ordinal).min(range.end);
            let mut reader = BufReader::with_capacity(1 << 14, self.scratch.reader_from(mark.position));
            let (mut ordinal, mut position) = (mark.ordinal, mark.position);
            while ordinal < end {
                let entry = read_entry(&mut reader, &mut parts, position)?;
                position += entry.stored_bytes();
                if entry.passes(filter) {
                    if ordinal >= range.start {
                        visit(&entry)?;
                    }
                    ordinal += 1;
                }
            }
        }
        Ok(())
    }

    /// Visits the rows at these positions, in this order.
    pub fn visit_at(&self, positions: &[u64], mut visit: impl FnMut(&Entry<'_>) -> Result<()>) -> Result<()> {
        let mut parts: [Vec<u8>; 3] = Default::default();
        for &position in positions {
            let mut reader = BufReader::with_capacity(1 << 10, self.scratch.reader_from(position));
            visit(&read_entry(&mut reader, &mut parts, position)?)?;
        }
        Ok(())
    }
}

/// `parts` are buffers for its head and its two records.
fn read_entry<'a>(reader: &mut impl io::BufRead, parts: &'a mut [Vec<u8>; 3], position: u64) -> io::Result<Entry<'a>> {
    for part in &mut *parts {
        if !read_framed(reader, part)? {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let [head, old, new] = parts;
    Ok(Entry {
        kind: RowKind::ALL[usize::from(head[0])],
        position,
        changed: head[1..].as_chunks().0,
        records: [old, new],
    })
}
