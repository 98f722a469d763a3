//! Matches rows by a sort-merge join. Each side is sorted alone and set aside in a temporary file, so
//! that each sort has the whole memory limit.

use std::io::{self, BufReader, Read, Write};

use super::database::Database;
use super::staged::{Staged, StagingFile};
use crate::error::Result;
use crate::execution::engine::{Join, RowPrint, Unmatched};
use crate::model::Side;
use crate::scratch::{Scratch, ScratchWriter};

const READ_BUFFER_BYTES: usize = 1 << 18;

/// A [`RowPrint`] as three words that sort as it does.
type PackedRow = [u64; 3];

fn pack(row: &RowPrint) -> PackedRow {
    [row.key_high, u64::from(row.key_low) << 32 | row.content >> 32, row.content << 32 | u64::from(row.slot)]
}

fn unpack([high, middle, low]: PackedRow) -> RowPrint {
    RowPrint { key_high: high, key_low: (middle >> 32) as u32, content: middle << 32 | low >> 32, slot: low as u32 }
}

pub(super) struct MergeJoin<'a> {
    database: &'a Database,
    /// Indexed by [`Side`].
    sides: [Staged<'a, 3>; 2],
}

impl<'a> MergeJoin<'a> {
    pub fn new(database: &'a Database, staging: &'a StagingFile) -> Self {
        Self { database, sides: [Staged::new(staging), Staged::new(staging)] }
    }

    fn sort_to_file(&self, side: Side) -> Result<Scratch> {
        let mut writer = ScratchWriter::default();
        let mut written = Ok(());
        self.database.sort(&self.sides[side as usize], |row| {
            if written.is_ok() {
                written = writer.write_all(bytemuck::bytes_of(&row));
            }
        })?;
        written?;
        Ok(writer.finish()?)
    }
}

impl Join for MergeJoin<'_> {
    fn push(&self, side: Side, rows: &[RowPrint]) -> Result<()> {
        let packed: Vec<_> = rows.iter().map(pack).collect();
        self.sides[side as usize].push(&packed)
    }

    fn clear(&self, side: Side) -> Result<()> {
        self.sides[side as usize].clear();
        Ok(())
    }

    fn finish(self: Box<Self>, unmatched: &Unmatched) -> Result<()> {
        let old = self.sort_to_file(Side::Old)?;
        let new = self.sort_to_file(Side::New)?;
        let mut old_status = Ok(());
        let mut new_status = Ok(());
        unmatched.cancel_sorted(read_rows(&old, &mut old_status), read_rows(&new, &mut new_status));
        Ok(old_status.and(new_status)?)
    }
}

/// The rows of a file. They end early at a failed read, whose error is left in `status`.
fn read_rows(file: &Scratch, status: &mut io::Result<()>) -> impl Iterator<Item = RowPrint> {
    let mut reader = BufReader::with_capacity(READ_BUFFER_BYTES, file.reader_from(0));
    let count = file.len() / size_of::<PackedRow>() as u64;
    (0..count).map_while(move |_| {
        let mut row = PackedRow::default();
        if let Err(error) = reader.read_exact(bytemuck::bytes_of_mut(&mut row)) {
            *status = Err(error);
            return None;
        }
        Some(unpack(row))
    })
}
