//! Joins a partition that does not fit in memory, by an external sort. One key that fills most rows makes such a one.

use std::io::{self, BufRead, BufReader, Read, Write};

use super::join::{RowPrint, Unmatched};
use super::partitioned_rows::RowBlock;
use super::sorted_runs::SortedRuns;
use crate::error::Result;
use crate::scratch::{Scratch, ScratchWriter};

/// The key, the content and the slot, in the order in which rows cancel.
type Entry = [u64; 3];

/// `room` is in bytes.
pub(super) fn join_on_disk(
    [old, new]: &[Vec<RowBlock>; 2],
    partition: usize,
    room: u64,
    unmatched: &Unmatched,
) -> Result<()> {
    let sorted = [sort(old, partition, room)?, sort(new, partition, room)?];
    let mut faults = [None, None];
    let [old_fault, new_fault] = &mut faults;
    unmatched.cancel_sorted(rows(&sorted[0], old_fault), rows(&sorted[1], new_fault));
    match faults.into_iter().flatten().next() {
        Some(fault) => Err(fault.into()),
        None => Ok(()),
    }
}

fn sort(blocks: &[RowBlock], partition: usize, room: u64) -> Result<Scratch> {
    let mut runs = SortedRuns::<Entry>::default();
    let mut entries: Vec<(Entry, u64)> = Vec::new();
    let mut buffer = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let slice = block.read(partition..partition + 1, &mut buffer)?;
        entries.extend(slice.rows_of(partition).map(|row| ([row.key_high, row.content, row.slot.into()], 1)));
        // A vector may have twice the room that it uses.
        if size_of_val(&entries[..]) as u64 > room / 2 || index + 1 == blocks.len() {
            entries.sort_unstable();
            runs.add(|visit| entries.chunks(1 << 12).for_each(visit))?;
            entries.clear();
        }
    }
    let mut sorted = ScratchWriter::default();
    let mut outcome = Ok(());
    runs.merge(&mut |entries| {
        if outcome.is_ok() {
            outcome = entries.iter().try_for_each(|(entry, _)| sorted.write_all(bytemuck::bytes_of(entry)));
        }
    })?;
    outcome?;
    Ok(sorted.finish()?)
}

/// It ends early at a `fault`.
fn rows(sorted: &Scratch, fault: &mut Option<io::Error>) -> impl Iterator<Item = RowPrint> {
    let mut reader = BufReader::new(sorted.reader_from(0));
    let mut read = move || -> io::Result<Option<RowPrint>> {
        if reader.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let mut entry = Entry::default();
        reader.read_exact(bytemuck::bytes_of_mut(&mut entry))?;
        let [key_high, content, slot] = entry;
        Ok(Some(RowPrint { key_high, key_low: 0, content, slot: slot as u32 }))
    };
    std::iter::from_fn(move || read().unwrap_or_else(|error| fault.replace(error).and(None)))
}
