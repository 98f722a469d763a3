//! The first pass: each row becomes the hashes of its key and its content, for the engine to join.

use std::sync::Mutex;

use hashbrown::HashMap;

use super::lens::Lens;
use super::plan::RecordLayout;
use super::window::Recent;
use crate::error::{Error, Result};
use crate::execution::engine::{Join, RowPrint};
use crate::execution::profiler::RowWatcher;
use crate::model::value::hash::{Hasher, mix};
use crate::model::{Side, View};
use crate::progress::lock;
use crate::source::{Batch, Dataset, Halt, Scan};

/// Numbers the rows of one side, in whatever order its batches come.
#[derive(Default)]
pub(super) struct Slots {
    pub first_of_batch: HashMap<usize, u32>,
    pub count: u32,
    /// Those in the window, which were pushed.
    pub compared: u64,
}

pub(super) struct Printer<'a> {
    pub join: &'a dyn Join,
    pub side: Side,
    pub slots: &'a Mutex<Slots>,
    /// As the user named it. Only a guess, until both sides' columns are known.
    pub key: &'a [String],
}

impl Printer<'_> {
    pub fn read(&self, table: &Dataset, plan: &RecordLayout, window: Option<&Recent<'_>>) -> Result<()> {
        self.restart()?;
        table.progress().begin("Hashing the rows of", table.name());
        let readings = |fields: &[super::plan::Field]| -> Vec<(View, Lens)> {
            fields.iter().filter_map(|field| field.on(self.side)).map(|reading| (reading.view, reading.lens)).collect()
        };
        let (key, compared) = (readings(plan.key()), readings(plan.compared()));
        let print = |(): &mut (), batch: &mut Batch<'_>| {
            let [contents] = chain(batch, &compared, [Hasher::FIRST])?;
            let held = window.map(|window| window.holds(self.side, batch)).transpose()?;
            self.push(batch, &key, &contents, held.as_deref())
        };
        table.scan(|| (), print).map(drop).map_err(Halt::into_error)
    }

    fn push(&self, batch: &mut Batch<'_>, key: &[(View, Lens)], contents: &[u64], held: Option<&[bool]>) -> Scan<()> {
        let [highs, lows] = chain(batch, key, [Hasher::FIRST, Hasher::SECOND])?;
        let first = self.allot(batch, held.map_or(batch.rows(), |held| held.iter().filter(|held| **held).count()))?;
        let prints = (highs.iter().zip(&lows).zip(contents).zip(first..)).map(|(((high, low), content), slot)| {
            RowPrint { key_high: *high, key_low: *low as u32, content: *content, slot }
        });
        let prints: Vec<RowPrint> = match held {
            Some(held) => prints.zip(held).filter_map(|(print, held)| held.then_some(print)).collect(),
            None => prints.collect(),
        };
        Ok(self.join.push(self.side, &prints)?)
    }

    fn allot(&self, batch: &Batch<'_>, compared: usize) -> Result<u32> {
        let mut slots = lock(self.slots);
        let first = slots.count;
        let end =
            u32::try_from(batch.rows()).ok().and_then(|rows| first.checked_add(rows)).filter(|end| *end < u32::MAX);
        slots.count = end.ok_or_else(|| {
            Error::limit("rows are compared up to 4.29 billion a side")
                .advise("compare it in parts, or leave out --key")
        })?;
        slots.first_of_batch.insert(batch.index(), first);
        slots.compared += compared as u64;
        Ok(first)
    }
}

impl RowWatcher for Printer<'_> {
    fn restart(&self) -> Result<()> {
        *lock(self.slots) = Slots::default();
        self.join.clear(self.side)
    }

    fn watch(&self, table: &Dataset, batch: &mut Batch<'_>, row_hashes: &[u64]) -> Scan<()> {
        let find = |name: &String| table.columns().iter().position(|column| column.name == *name);
        let key: Option<Vec<_>> =
            self.key.iter().map(|name| Some((View { column: find(name)?, untyped: false }, Lens::Plain))).collect();
        key.map_or(Ok(()), |key| self.push(batch, &key, row_hashes, None))
    }
}

/// One hash a row for each hasher, over these columns in order.
fn chain<const N: usize>(batch: &mut Batch<'_>, columns: &[(View, Lens)], hashers: [Hasher; N]) -> Scan<[Vec<u64>; N]> {
    let (mut chains, mut cells) = (hashers.map(|_| vec![0; batch.rows()]), Vec::new());
    for (view, lens) in columns {
        let column = batch.read(*view)?;
        for (hasher, chain) in hashers.iter().zip(&mut chains) {
            lens.hash(hasher, &column, &mut cells);
            chain.iter_mut().zip(&cells).for_each(|(link, cell)| *link = mix(*link).wrapping_add(*cell));
        }
    }
    Ok(chains)
}
