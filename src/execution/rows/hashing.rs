//! The first pass: each row becomes the hashes of its key and its content, for the engine to join.

use std::sync::Mutex;

use hashbrown::HashMap;

use super::coercion::Coercion;
use super::layout::{Field, RecordLayout};
use super::window::RecentRows;
use crate::error::{Error, Result};
use crate::execution::engine::{Join, RowPrint};
use crate::execution::profiler::RowWatcher;
use crate::model::value::Family;
use crate::model::value::hash::{Hasher, mix};
use crate::model::{Side, View, is_named_like_an_id};
use crate::progress::lock;
use crate::source::{Batch, Dataset, Halt, Scan};

/// Numbers the rows of one side, in whatever order its batches come.
#[derive(Default)]
pub(super) struct RowNumbers {
    first_of_batch: HashMap<usize, u32>,
    pub count: u32,
    /// Those in the window, which were given to the join.
    pub compared: u64,
}

impl RowNumbers {
    /// Returns the number of the batch's first row.
    fn assign(&mut self, batch: &Batch<'_>) -> Result<u32> {
        let first = self.count;
        let end = u64::from(first) + batch.rows() as u64;
        if end >= u64::from(u32::MAX) {
            return Err(Error::limit("rows are compared up to 4.29 billion a side")
                .advise("compare it in parts, or add --update sample and leave out --key"));
        }
        self.count = end as u32;
        self.first_of_batch.insert(batch.index(), first);
        Ok(first)
    }

    /// The same in a later pass. A batch that was not there before means that the data has changed since.
    pub fn first_of(&self, batch: &Batch<'_>) -> Scan<u32> {
        match self.first_of_batch.get(&batch.index()) {
            Some(&first) if first as usize + batch.rows() <= self.count as usize => Ok(first),
            _ => Err(Halt::WrongGuess),
        }
    }
}

pub(in crate::execution) struct RowHasher<'a> {
    pub(super) join: &'a dyn Join,
    pub(super) side: Side,
    pub(super) numbers: &'a Mutex<RowNumbers>,
    /// For hashing while the side is profiled. Empty to guess one from the columns' names.
    pub(super) key: &'a [String],
}

impl RowHasher<'_> {
    /// Hashes the rows in a pass of its own.
    pub(super) fn read(&self, dataset: &Dataset, layout: &RecordLayout, window: Option<&RecentRows>) -> Result<()> {
        self.restart()?;
        dataset.progress().begin("Hashing the rows of", dataset.name());
        let key = self.columns_of(layout.key());
        let compared = self.columns_of(layout.compared());
        let hash_batch = |(): &mut (), batch: &mut Batch<'_>| {
            let [contents] = hash_rows(batch, &compared, [Hasher::FIRST])?;
            let in_window = match window {
                Some(window) => Some(window.holds(self.side, batch)?),
                None => None,
            };
            self.push(batch, &key, &contents, in_window.as_deref())
        };
        dataset.scan(|| (), hash_batch).map_err(Halt::into_error)?;
        Ok(())
    }

    fn columns_of(&self, fields: &[Field]) -> Vec<(View, Coercion)> {
        fields.iter().filter_map(|field| field.on(self.side)).map(|reading| (reading.view, reading.coercion)).collect()
    }

    fn push(
        &self,
        batch: &mut Batch<'_>,
        key: &[(View, Coercion)],
        contents: &[u64],
        in_window: Option<&[bool]>,
    ) -> Scan<()> {
        let [highs, lows] = hash_rows(batch, key, [Hasher::FIRST, Hasher::SECOND])?;
        let first = lock(self.numbers).assign(batch)?;
        let mut rows = Vec::with_capacity(batch.rows());
        for (row, content) in contents.iter().enumerate() {
            if in_window.is_none_or(|in_window| in_window[row]) {
                let slot = first + row as u32;
                rows.push(RowPrint { key_high: highs[row], key_low: lows[row] as u32, content: *content, slot });
            }
        }
        lock(self.numbers).compared += rows.len() as u64;
        Ok(self.join.push(self.side, &rows)?)
    }
}

impl RowWatcher for RowHasher<'_> {
    fn restart(&self) -> Result<()> {
        *lock(self.numbers) = RowNumbers::default();
        self.join.clear(self.side)
    }

    fn watch(&self, dataset: &Dataset, batch: &mut Batch<'_>, row_hashes: &[u64]) -> Scan<()> {
        // A name may be the other side's, or wrong. That is settled once the columns are paired.
        let Some(key) = early_key(dataset, self.key) else { return Ok(()) };
        let key: Vec<_> = key.into_iter().map(|column| (View { column, untyped: false }, Coercion::None)).collect();
        self.push(batch, &key, row_hashes, None)
    }
}

/// The places of the columns on which rows are hashed while they are profiled: the named ones, or else the
/// likeliest key by name and type. A wrong guess costs a pass, and changes no result.
pub(super) fn early_key(dataset: &Dataset, named: &[String]) -> Option<Vec<usize>> {
    let columns = dataset.columns();
    if !named.is_empty() {
        return named.iter().map(|name| columns.iter().position(|column| column.name == *name)).collect();
    }
    let guess = columns.iter().position(|column| is_named_like_an_id(&column.name)).unwrap_or(0);
    let logical = &columns.get(guess)?.primary.logical;
    if logical.is_integer() || logical.family() == Family::Text { Some(vec![guess]) } else { None }
}

/// One hash a row for each hasher, over these columns in order. Each column is decoded once.
fn hash_rows<const N: usize>(
    batch: &mut Batch<'_>,
    columns: &[(View, Coercion)],
    hashers: [Hasher; N],
) -> Scan<[Vec<u64>; N]> {
    let mut row_hashes = hashers.map(|_| vec![0; batch.rows()]);
    let mut cell_hashes = Vec::new();
    for (view, coercion) in columns {
        let column = batch.read(*view)?;
        for (hasher, rows) in hashers.iter().zip(&mut row_hashes) {
            coercion.hash(hasher, &column, &mut cell_hashes);
            for (row, cell) in rows.iter_mut().zip(&cell_hashes) {
                *row = mix(*row).wrapping_add(*cell);
            }
        }
    }
    Ok(row_hashes)
}
