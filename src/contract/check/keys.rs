//! Repeated keys and broken references, found among sorted hashes so that any engine can hold them.

use hashbrown::HashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::options::{CheckOptions, is_table};
use crate::contract::literal::write_identity;
use crate::contract::{Contract, DataType};
use crate::error::{Error, Result};
use crate::execution::engine::Sorter;
use crate::model::value::{Cell, Family};
use crate::source::{Dataset, Halt, Source, Variant};
use crate::text::{quoted, suggestion};

/// Set on the hashes of the checked table, so that each sorts right after its match in the other.
const IS_OWN: u128 = 1;
/// Examples are sought among this many offending keys.
const MOST_SUSPECTS: usize = 10_000;

pub(super) fn hash<'a>(key: impl Iterator<Item = Cell<'a>>, buffer: &mut Vec<u8>) -> u128 {
    buffer.clear();
    for cell in key {
        write_identity(cell, buffer);
    }
    xxh3_128(buffer) | IS_OWN
}

#[derive(Default)]
pub(super) struct Suspects {
    pub rows: u64,
    pub hashes: HashSet<u128>,
}

impl Suspects {
    fn add(&mut self, hash: u128, rows: u64) {
        self.rows += rows;
        if self.hashes.len() < MOST_SUSPECTS {
            self.hashes.insert(hash);
        }
    }
}

/// The rows that repeat an earlier key.
pub(super) fn repeats(keys: Box<dyn Sorter<u128> + '_>) -> Result<Suspects> {
    let mut suspects = Suspects::default();
    keys.drain(&mut |runs| {
        for &(hash, count) in runs {
            if count > 1 {
                suspects.add(hash, count - 1);
            }
        }
    })?;
    Ok(suspects)
}

/// Where a referenced table is: as given, or the table itself, or beside it in its database.
pub(super) fn locate(table: &str, contract: &Contract, source: &Source, options: &CheckOptions) -> Option<Source> {
    if let Some((_, given)) = options.tables.iter().find(|(name, _)| is_table(name, table)) {
        return Some(given.clone());
    }
    // Standard input cannot be read a second time.
    if contract.table.as_ref().is_some_and(|own| is_table(own, table)) && !source.is_stdin() {
        return Some(source.clone());
    }
    source.sibling_table(table)
}

/// The rows whose key is not in `column` of `parent`.
pub(super) fn orphans(
    keys: Box<dyn Sorter<u128> + '_>,
    parent: &mut Dataset,
    column: &str,
    data_type: &DataType,
) -> Result<Suspects> {
    // A sorter cannot give keys back, and a wrong guess reads them as other values. So the guess is proven first.
    let (place, variant) = parent.settle(|parent| {
        parent.progress().begin("Reading", parent.name());
        let (place, variant) = referenced_column(parent, column, data_type)?;
        parent.scan(|| (), |(), batch| batch.read_as(place, &variant).map(drop))?;
        Ok((place, variant))
    })?;
    let pushed = parent.scan(Vec::new, |buffer, batch| {
        let values = batch.read_as(place, &variant)?;
        let mut hashes = Vec::new();
        values.for_each_valid(|row| {
            let cell = values.cell(row);
            hashes.push(hash([data_type.convert(cell).unwrap_or(cell)].into_iter(), buffer) & !IS_OWN);
        });
        Ok(keys.push(&hashes)?)
    });
    pushed.map_err(Halt::into_error)?;

    let mut suspects = Suspects::default();
    let mut previous = None;
    keys.drain(&mut |runs| {
        for (hash, count) in runs {
            if hash & IS_OWN != 0 && previous != Some(hash & !IS_OWN) {
                suspects.add(*hash, *count);
            }
            previous = Some(*hash);
        }
    })?;
    Ok(suspects)
}

/// Its place in `parent`, and how it is read to be compared with keys of `data_type`.
fn referenced_column(parent: &Dataset, column: &str, data_type: &DataType) -> Result<(usize, Variant)> {
    let names: Vec<_> = parent.columns().iter().map(|column| column.name.as_str()).collect();
    let Some(place) = names.iter().position(|name| *name == column) else {
        let cause = format!("there is no column {} to refer to", quoted(column));
        return Err(Error::usage(cause).advise(suggestion(column, &names)));
    };
    let variant = &parent.columns()[place].primary;
    let variant = if data_type.family() == Family::Text { variant.as_written(false) } else { variant.clone() };
    Ok((place, variant))
}
