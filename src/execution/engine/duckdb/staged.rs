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
pub(super) struct Shelf(Mutex<Option<File>>);

impl Shelf {
    fn with_file<T>(&self, work: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T> {
        match &mut *lock(&self.0) {
            Some(file) => Ok(work(file)?),
            none => Ok(work(none.insert(temporary_file()?))?),
        }
    }
}

pub(super) struct Staged<'a, const N: usize> {
    shelf: &'a Shelf,
    held: Mutex<Held<N>>,
}

#[derive(Default)]
struct Held<const N: usize> {
    /// Where each stretch starts in the file, and its rows.
    written: Vec<(u64, usize)>,
    pending: Vec<[u64; N]>,
}

impl<'a, const N: usize> Staged<'a, N> {
    pub fn on(shelf: &'a Shelf) -> Self {
        Self { shelf, held: Mutex::default() }
    }

    pub fn len(&self) -> u64 {
        let held = lock(&self.held);
        held.written.iter().map(|(_, rows)| *rows as u64).sum::<u64>() + held.pending.len() as u64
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
        let start = self.shelf.with_file(|file| {
            let start = file.seek(SeekFrom::End(0))?;
            [&pending[..], rows]
                .iter()
                .try_for_each(|rows| file.write_all(bytemuck::cast_slice(rows.as_flattened())))?;
            Ok(start)
        })?;
        held.written.push((start, pending.len() + rows.len()));
        Ok(())
    }

    pub fn replay(&self, mut visit: impl FnMut(&[[u64; N]]) -> Result<()>) -> Result<()> {
        let held = lock(&self.held);
        let mut rows = held.pending.clone();
        for &(start, count) in &held.written {
            let filled = rows.len();
            rows.resize(filled + count, [0; N]);
            self.shelf.with_file(|file| {
                file.seek(SeekFrom::Start(start))?;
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
