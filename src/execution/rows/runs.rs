//! An external merge sort: records are sorted a run at a time, set aside, and merged as they are read.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::Range;

use crate::scratch::{Scratch, ScratchWriter};

const READ_AHEAD: usize = 1 << 16;
/// A record follows its length.
pub(super) const FRAME_BYTES: usize = 4;

/// Sorted runs of records, one after another.
pub(super) struct Runs {
    scratch: Scratch,
    ends: Vec<u64>,
}

pub(super) struct RunWriter {
    run_bytes: usize,
    /// The records of the run at hand, and where each lies.
    bytes: Vec<u8>,
    records: Vec<Range<usize>>,
    written: ScratchWriter,
    ends: Vec<u64>,
}

impl RunWriter {
    pub fn new(run_bytes: usize) -> Self {
        Self { run_bytes, bytes: Vec::new(), records: Vec::new(), written: ScratchWriter::default(), ends: Vec::new() }
    }

    pub fn add(&mut self, record: &[u8]) -> io::Result<()> {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(record);
        self.records.push(start..self.bytes.len());
        if self.bytes.len() + size_of_val(&self.records[..]) >= self.run_bytes {
            self.end_run()?;
        }
        Ok(())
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

    pub fn finish(mut self) -> io::Result<Runs> {
        self.end_run()?;
        Ok(Runs { scratch: self.written.finish()?, ends: self.ends })
    }
}

/// Writes the bytes after their length.
pub(super) fn write_framed(writer: &mut impl Write, bytes: &[u8]) -> io::Result<()> {
    writer.write_all(&u32::try_from(bytes.len()).map_err(io::Error::other)?.to_le_bytes())?;
    writer.write_all(bytes)
}

/// False at the end of the input.
pub(super) fn read_framed(reader: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<bool> {
    if reader.fill_buf()?.is_empty() {
        return Ok(false);
    }
    let mut length = [0; FRAME_BYTES];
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
                let mut reader = BufReader::with_capacity(READ_AHEAD, run);
                let mut head = Vec::new();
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
