//! Rows of whole numbers that wait their turn to be sorted. All share one temporary file, however
//! many columns there are.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Mutex;

use crate::error::Result;
use crate::progress::lock;
use crate::scratch::temporary_file;

/// Smaller pushes are gathered first.
const SHORTEST_WRITE: usize = 16 << 10;
const ROWS_AT_ONCE: usize = 1 << 16;

#[derive(Default)]
pub(super) struct StagingFile {
    /// Made at the first write, so that small data needs no disk.
    file: Mutex<Option<File>>,
}

impl StagingFile {
    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        let mut guard = lock(&self.file);
        let file = match &mut *guard {
            Some(file) => file,
            vacant => vacant.insert(temporary_file()?),
        };
        Ok(work(file)?)
    }
}

/// The rows of one sorter, each of `N` numbers.
pub(super) struct Staged<'a, const N: usize> {
    staging: &'a StagingFile,
    held: Mutex<Held<N>>,
}

#[derive(Default)]
struct Held<const N: usize> {
    written: Vec<Extent>,
    pending: Vec<[u64; N]>,
}

/// Rows that lie together in the file.
struct Extent {
    start: u64,
    rows: usize,
}

impl<'a, const N: usize> Staged<'a, N> {
    pub fn new(staging: &'a StagingFile) -> Self {
        Self { staging, held: Mutex::default() }
    }

    pub fn len(&self) -> u64 {
        let held = lock(&self.held);
        held.written.iter().map(|extent| extent.rows as u64).sum::<u64>() + held.pending.len() as u64
    }

    pub fn clear(&self) {
        *lock(&self.held) = Held::default();
    }

    pub fn push(&self, rows: &[[u64; N]]) -> Result<()> {
        let mut held = lock(&self.held);
        if size_of_val(rows) + size_of_val(&held.pending[..]) < SHORTEST_WRITE {
            held.pending.extend_from_slice(rows);
            return Ok(());
        }
        let pending = std::mem::take(&mut held.pending);
        let start = self.staging.with_file(|file| {
            let start = file.seek(SeekFrom::End(0))?;
            file.write_all(bytemuck::cast_slice(pending.as_flattened()))?;
            file.write_all(bytemuck::cast_slice(rows.as_flattened()))?;
            Ok(start)
        })?;
        held.written.push(Extent { start, rows: pending.len() + rows.len() });
        Ok(())
    }

    /// Visits every row, many at a time and in no promised order.
    pub fn replay(&self, mut visit: impl FnMut(&[[u64; N]]) -> Result<()>) -> Result<()> {
        let held = lock(&self.held);
        let mut rows = held.pending.clone();
        for extent in &held.written {
            let filled = rows.len();
            rows.resize(filled + extent.rows, [0; N]);
            self.staging.with_file(|file| {
                file.seek(SeekFrom::Start(extent.start))?;
                file.read_exact(bytemuck::cast_slice_mut(rows[filled..].as_flattened_mut()))
            })?;
            if rows.len() >= ROWS_AT_ONCE {
                visit(&rows)?;
                rows.clear();
            }
        }
        if rows.is_empty() { Ok(()) } else { visit(&rows) }
    }
}
