//! The second half of an external sort: runs of values with their counts are written to disk, and merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::marker::PhantomData;

use bytemuck::Pod;

use super::backend::Visitor;
use super::runs::Runs;
use crate::error::Result;
use crate::scratch::ScratchWriter;

const READ_AHEAD: usize = 64 << 10;
/// Most counts fit one byte. This one says that eight more follow.
const LONG_COUNT: u8 = 0;

pub(super) struct SortedRuns<T> {
    written: ScratchWriter,
    ends: Vec<u64>,
    values: PhantomData<T>,
}

impl<T> Default for SortedRuns<T> {
    fn default() -> Self {
        Self { written: ScratchWriter::default(), ends: Vec::new(), values: PhantomData }
    }
}

impl<T: Pod + Ord + Send> SortedRuns<T> {
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// `sort` visits the values of one run in rising order.
    pub fn add(&mut self, sort: impl FnOnce(Visitor<'_, T>)) -> io::Result<()> {
        let mut outcome = Ok(());
        let mut bytes = Vec::new();
        sort(&mut |entries| {
            bytes.clear();
            for (value, count) in entries {
                bytes.extend_from_slice(bytemuck::bytes_of(value));
                match u8::try_from(*count) {
                    Ok(short) => bytes.push(short),
                    Err(_) => bytes.extend([LONG_COUNT].into_iter().chain(count.to_le_bytes())),
                }
            }
            if outcome.is_ok() {
                outcome = self.written.write_all(&bytes);
            }
        });
        self.ends.push(self.written.len());
        outcome
    }

    pub fn merge(self, visit: Visitor<'_, T>) -> Result<()> {
        let scratch = self.written.finish()?;
        let mut readers = Vec::new();
        let mut heads = BinaryHeap::new();
        for (run, (start, end)) in [0].iter().chain(&self.ends).zip(&self.ends).enumerate() {
            let mut reader = BufReader::with_capacity(READ_AHEAD, scratch.reader_from(*start).take(end - start));
            if let Some((value, count)) = read_entry::<T>(&mut reader)? {
                heads.push(Reverse((value, run, count)));
            }
            readers.push(reader);
        }
        let mut merged = Runs::new(visit);
        while let Some(mut least) = heads.peek_mut() {
            let Reverse((value, run, count)) = *least;
            merged.add(value, count);
            match read_entry(&mut readers[run])? {
                Some((value, count)) => *least = Reverse((value, run, count)),
                None => _ = PeekMut::pop(least),
            }
        }
        merged.finish();
        Ok(())
    }
}

#[inline]
fn read_entry<T: Pod>(reader: &mut impl BufRead) -> io::Result<Option<(T, u64)>> {
    if reader.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let mut value = T::zeroed();
    reader.read_exact(bytemuck::bytes_of_mut(&mut value))?;
    let mut count = [0; 8];
    reader.read_exact(&mut count[..1])?;
    if count[0] == LONG_COUNT {
        reader.read_exact(&mut count)?;
    }
    Ok(Some((value, u64::from_le_bytes(count))))
}
