//! Repeated keys and broken references, found among sorted hashes so that any engine can hold them.

use xxhash_rust::xxh3::xxh3_128;

use super::options::CheckOptions;
use crate::contract::DataType;
use crate::contract::literal::write_identity;
use crate::error::{Error, Result};
use crate::execution::engine::Sorter;
use crate::model::value::{Cell, Family};
use crate::source::{Dataset, Halt, Variant};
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

/// What the keys of one test showed.
pub(super) enum BadKeys {
    NotOnKeys,
    /// Those that repeat, or that refer to nothing.
    Found(Suspects),
    /// Why a reference could not be followed.
    Unknown(String),
}

impl BadKeys {
    pub fn suspects(&self) -> Option<&Suspects> {
        if let Self::Found(suspects) = self { Some(suspects) } else { None }
    }
}

pub(super) struct Suspects {
    pub rows: u64,
    hashes: Vec<u128>,
    most: usize,
}

impl Suspects {
    /// An export needs every offending key.
    pub fn new(options: &CheckOptions) -> Self {
        if options.rows_output.is_some() { Self::all() } else { Self { most: MOST_SUSPECTS, ..Self::all() } }
    }

    pub fn all() -> Self {
        Self { rows: 0, hashes: Vec::new(), most: usize::MAX }
    }

    pub fn contains(&self, hash: u128) -> bool {
        self.hashes.binary_search(&hash).is_ok()
    }

    fn add(&mut self, hash: u128, rows: u64) {
        self.rows += rows;
        if self.hashes.len() < self.most {
            self.hashes.push(hash);
        }
    }

    fn sorted(mut self) -> Self {
        self.hashes.sort_unstable();
        self
    }
}

/// The rows that repeat an earlier key.
pub(super) fn repeats(keys: Box<dyn Sorter<u128> + '_>, mut suspects: Suspects) -> Result<Suspects> {
    keys.drain(&mut |runs| {
        for &(hash, count) in runs {
            if count > 1 {
                suspects.add(hash, count - 1);
            }
        }
    })?;
    Ok(suspects.sorted())
}

/// The rows whose key is not in `column` of `parent`.
pub(super) fn orphans(
    keys: Box<dyn Sorter<u128> + '_>,
    parent: &mut Dataset,
    column: &str,
    data_type: &DataType,
    mut suspects: Suspects,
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

    let mut previous = None;
    keys.drain(&mut |runs| {
        for (hash, count) in runs {
            if hash & IS_OWN != 0 && previous != Some(hash & !IS_OWN) {
                suspects.add(*hash, *count);
            }
            previous = Some(*hash);
        }
    })?;
    Ok(suspects.sorted())
}

/// Its place in `parent`, and how it is read to be compared with keys of `data_type`.
fn referenced_column(parent: &Dataset, column: &str, data_type: &DataType) -> Result<(usize, Variant)> {
    let names: Vec<_> = parent.columns().iter().map(|column| column.name.as_str()).collect();
    let Some(place) = names.iter().position(|name| *name == column) else {
        let cause = format!("there is no column {} to refer to", quoted(column));
        return Err(Error::usage(cause).advise(suggestion(column, &names)));
    };
    let variant = &parent.columns()[place].primary;
    let is_formatted = data_type.applies_format_to(&variant.logical, variant.typing, variant.spelling.is_some());
    let variant =
        if data_type.family() == Family::Text || is_formatted { variant.as_written(false) } else { variant.clone() };
    Ok((place, variant))
}
