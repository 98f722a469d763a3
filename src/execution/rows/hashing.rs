//! The first pass: each row becomes the hashes of its key and its content, for the engine to join.

use std::sync::Mutex;

use hashbrown::HashMap;

use super::coercion::Coercion;
use super::forecast::Forecast;
use super::layout::{Field, RecordLayout};
use super::window::RecentRows;
use crate::error::{Error, Result};
use crate::execution::engine::{Join, RowPrint};
use crate::execution::profiler::{RowHashes, RowWatcher, Weights};
use crate::model::value::hash::{Hasher, mix};
use crate::model::{Side, View};
use crate::progress::lock;
use crate::source::{Batch, Dataset, Halt, Scan};

/// So many rows stay in the cache while the join takes them.
const ROWS_PER_PUSH: usize = 1 << 16;

/// Numbers the rows of one side, in whatever order its batches come.
#[derive(Default)]
pub(super) struct RowNumbers {
    first_of_batch: HashMap<usize, u32>,
    pub count: u32,
    /// Those in the window, which were given to the join.
    pub compared: u64,
    /// Set if they were hashed while they were profiled.
    pub early_weights: Option<Weights>,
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
    /// For hashing while the side is profiled.
    pub(super) forecast: Option<&'a Forecast>,
}

impl RowHasher<'_> {
    /// Hashes the rows in a pass of its own.
    pub(super) fn read(&self, dataset: &Dataset, layout: &RecordLayout, window: Option<&RecentRows>) -> Result<()> {
        self.forget()?;
        dataset.progress().begin("Hashing the rows of", dataset.name());
        let key = self.columns_of(layout.key());
        let compared = self.columns_of(layout.compared());
        let hash_batch = |(): &mut (), batch: &mut Batch<'_>| {
            let [contents] = hash_rows(batch, &compared, [Hasher::FIRST])?;
            let in_window = match window {
                Some(window) => Some(window.holds(self.side, batch)?),
                None => None,
            };
            let keys = hash_rows(batch, &key, [Hasher::FIRST, Hasher::SECOND])?;
            Ok(self.push(batch, [&keys[0], &keys[1]], &contents, in_window.as_deref())?)
        };
        dataset.scan(|| (), hash_batch).map_err(Halt::into_error)?;
        Ok(())
    }

    fn columns_of(&self, fields: &[Field]) -> Vec<(View, Coercion)> {
        fields.iter().filter_map(|field| field.on(self.side)).map(|reading| (reading.view, reading.coercion)).collect()
    }

    fn forget(&self) -> Result<()> {
        *lock(self.numbers) = RowNumbers::default();
        self.join.clear(self.side)
    }

    fn push(
        &self,
        batch: &Batch<'_>,
        [highs, lows]: [&[u64]; 2],
        contents: &[u64],
        in_window: Option<&[bool]>,
    ) -> Result<()> {
        let first = lock(self.numbers).assign(batch)?;
        let mut rows = Vec::with_capacity(batch.rows().min(ROWS_PER_PUSH));
        for start in (0..batch.rows()).step_by(ROWS_PER_PUSH) {
            let piece = start..batch.rows().min(start + ROWS_PER_PUSH);
            let hashes = highs[piece.clone()].iter().zip(&lows[piece.clone()]).zip(&contents[piece]);
            rows.clear();
            rows.extend(hashes.zip(first + start as u32..).map(|(((high, low), content), slot)| RowPrint {
                key_high: *high,
                key_low: (low >> u32::BITS) as u32,
                content: *content,
                slot,
            }));
            if let Some(in_window) = in_window {
                rows.retain(|row| in_window[(row.slot - first) as usize]);
            }
            lock(self.numbers).compared += rows.len() as u64;
            self.join.push(self.side, &rows)?;
        }
        Ok(())
    }
}

impl RowWatcher for RowHasher<'_> {
    fn restart(&self, dataset: &Dataset) -> Result<Option<Weights>> {
        self.forget()?;
        let weights = self.forecast.and_then(|forecast| forecast.weights(self.side, dataset));
        lock(self.numbers).early_weights.clone_from(&weights);
        Ok(weights)
    }

    fn watch(&self, batch: &Batch<'_>, rows: RowHashes<'_>) -> Result<()> {
        self.push(batch, rows.keys, rows.contents, None)
    }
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
