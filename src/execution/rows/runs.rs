//! The second pass: the rows with no identical partner, fetched and sorted in bounded memory.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;

use rayon::prelude::*;

use super::plan::RecordLayout;
use super::prints::Slots;
use super::record::{Cells, encode};
use crate::error::Result;
use crate::execution::engine::Unmatched;
use crate::model::Side;
use crate::model::value::Cell;
use crate::scratch::{Scratch, ScratchWriter};
use crate::source::{Batch, Dataset, Halt};

const RUN_BYTES: usize = if cfg!(test) { 256 } else { 32 << 20 };
const READ_AHEAD: usize = 1 << 16;

/// Sorted runs of records, one after another.
pub(super) struct Runs {
    scratch: Scratch,
    ends: Vec<u64>,
}

pub(super) fn fetch(
    table: &Dataset,
    side: Side,
    plan: &RecordLayout,
    slots: &Slots,
    unmatched: &Unmatched,
) -> Result<Vec<Runs>> {
    if unmatched.count(side) == 0 {
        return Ok(Vec::new());
    }
    table.progress().begin("Fetching the differing rows of", table.name());
    let gather = |writer: &mut RunWriter, batch: &mut Batch<'_>| {
        let first = slots
            .first_of_batch
            .get(&batch.index())
            .filter(|first| **first as usize + batch.rows() <= slots.count as usize);
        let first = *first.ok_or(Halt::WrongGuess)?;
        let rows: Vec<usize> = (0..batch.rows()).filter(|row| unmatched.contains(side, first + *row as u32)).collect();
        if rows.is_empty() {
            return Ok(());
        }
        // One column is decoded at a time, however wide the table.
        let mut columns = vec![Vec::new(); plan.fields.len()];
        for (field, bytes) in plan.fields.iter().zip(&mut columns) {
            match field.on(side) {
                Some(reading) => {
                    let column = batch.read(reading.view)?;
                    rows.iter().for_each(|row| reading.lens.look(column.cell(*row), |cell| encode(cell, bytes)));
                }
                None => rows.iter().for_each(|_| encode(Cell::Null, bytes)),
            }
        }
        let mut columns: Vec<Cells<'_>> = columns.iter().map(|bytes| Cells(bytes)).collect();
        for _ in &rows {
            writer.add(columns.iter_mut().filter_map(|cells| Some(cells.next()?.0))).map_err(crate::Error::from)?;
        }
        Ok(())
    };
    let writers = table.scan(RunWriter::default, gather).map_err(Halt::into_error)?;
    Ok(writers.into_par_iter().map(RunWriter::finish).collect::<io::Result<_>>()?)
}

#[derive(Default)]
struct RunWriter {
    bytes: Vec<u8>,
    records: Vec<Range<usize>>,
    written: ScratchWriter,
    ends: Vec<u64>,
}

impl RunWriter {
    fn add<'a>(&mut self, cells: impl Iterator<Item = &'a [u8]>) -> io::Result<()> {
        let start = self.bytes.len();
        cells.for_each(|cell| self.bytes.extend_from_slice(cell));
        self.records.push(start..self.bytes.len());
        if self.bytes.len() + self.records.len() * size_of::<Range<usize>>() >= RUN_BYTES {
            self.end_run()
        } else {
            Ok(())
        }
    }

    fn end_run(&mut self) -> io::Result<()> {
        self.records.sort_unstable_by_key(|record| &self.bytes[record.clone()]);
        for record in self.records.drain(..) {
            write_framed(&mut self.written, &self.bytes[record])?;
        }
        self.bytes.clear();
        self.ends.push(self.written.len());
        Ok(())
    }

    fn finish(mut self) -> io::Result<Runs> {
        self.end_run()?;
        Ok(Runs { scratch: self.written.finish()?, ends: self.ends })
    }
}

pub(super) fn write_framed(writer: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    writer.write_all(&u32::try_from(bytes.len()).map_err(io::Error::other)?.to_le_bytes())?;
    writer.write_all(bytes)
}

/// False at the end of the input.
pub(super) fn read_framed(reader: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<bool> {
    if reader.fill_buf()?.is_empty() {
        return Ok(false);
    }
    let mut length = [0; 4];
    reader.read_exact(&mut length)?;
    bytes.resize(u32::from_le_bytes(length) as usize, 0);
    reader.read_exact(bytes).map(|()| true)
}

/// The records of many runs, in rising order.
pub(super) struct Sorted<'a> {
    readers: Vec<BufReader<Box<dyn Read + 'a>>>,
    heads: BinaryHeap<Reverse<(Vec<u8>, usize)>>,
}

impl<'a> Sorted<'a> {
    pub fn new(all: &'a [Runs]) -> io::Result<Self> {
        let mut sorted = Self { readers: Vec::new(), heads: BinaryHeap::new() };
        for runs in all {
            for (start, end) in [0].iter().chain(&runs.ends).zip(&runs.ends) {
                let run: Box<dyn Read> = Box::new(runs.scratch.reader_from(*start).take(end - start));
                let (mut reader, mut head) = (BufReader::with_capacity(READ_AHEAD, run), Vec::new());
                if read_framed(&mut reader, &mut head)? {
                    sorted.heads.push(Reverse((head, sorted.readers.len())));
                    sorted.readers.push(reader);
                }
            }
        }
        Ok(sorted)
    }

    pub fn head(&self) -> Option<&[u8]> {
        self.heads.peek().map(|Reverse((record, _))| &record[..])
    }

    pub fn advance(&mut self) -> io::Result<()> {
        if let Some(mut least) = self.heads.peek_mut() {
            let Reverse((record, run)) = &mut *least;
            if !read_framed(&mut self.readers[*run], record)? {
                PeekMut::pop(least);
            }
        }
        Ok(())
    }
}
