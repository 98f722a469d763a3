//! The fields of a record: the row options, resolved against both sides' columns.

use super::RowOptions;
use super::coercion::Coercion;
use super::record::Cells;
use super::tolerance::Bounds;
use super::tolerance_scope::{bounds_for, check_named_columns};
use crate::error::{Error, Result};
use crate::model::value::{Cell, Family, LogicalType};
use crate::model::{Pair, Pairing, Placed, Side, View};
use crate::source::{Dataset, Variant};
use crate::text::quoted;

/// How one side's column is read.
#[derive(Debug, Clone)]
pub(super) struct Reading {
    pub view: View,
    pub coercion: Coercion,
    /// The type that its values are spelled as.
    pub logical: LogicalType,
    /// A double or a 64-bit integer cannot hold every value.
    pub needs_text: bool,
    pub nanos_per_tick: Option<i64>,
    /// Where it is in its worksheet, from 0.
    pub sheet_column: Option<u32>,
}

impl Reading {
    fn new(view: View, own: &Variant, other: &Variant) -> Self {
        let coercion = Coercion::between(own, other);
        let spelled_as = if coercion.parses_text() { other } else { own };
        Self {
            view,
            coercion,
            logical: spelled_as.logical.clone(),
            needs_text: coercion.parses_text() || own.is_exact(),
            nanos_per_tick: own.nanos_per_tick(),
            sheet_column: None,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Field {
    pub name: String,
    /// By [`Side`]. A column that was added or removed has one.
    pub sides: [Option<Reading>; 2],
    pub bounds: Bounds,
}

impl Field {
    fn shared(pair: &Pair<'_>, [old, new]: [&Dataset; 2]) -> Self {
        let (old, new) = (old.variant(pair.old_view), new.variant(pair.new_view));
        let sides = [Some(Reading::new(pair.old_view, old, new)), Some(Reading::new(pair.new_view, new, old))];
        Self { name: pair.name().into(), sides, bounds: Bounds::default() }
    }

    fn only_on(side: Side, placed: &Placed<'_>, dataset: &Dataset) -> Self {
        let view = View { column: placed.index, untyped: false };
        let variant = dataset.variant(view);
        let mut sides = [None, None];
        sides[side as usize] = Some(Reading::new(view, variant, variant));
        Self { name: placed.column.name.clone(), sides, bounds: Bounds::default() }
    }

    /// For a new version that is read without the old one.
    pub fn of_new_side(pair: &Pair<'_>, dataset: &Dataset) -> Self {
        let variant = dataset.variant(pair.new_view);
        let sides = [None, Some(Reading::new(pair.new_view, variant, variant))];
        Self { name: pair.name().into(), sides, bounds: Bounds::default() }
    }

    pub fn on(&self, side: Side) -> Option<&Reading> {
        self.sides[side as usize].as_ref()
    }

    pub fn logical(&self, side: Side) -> &LogicalType {
        self.on(side).map_or(&LogicalType::Null, |reading| &reading.logical)
    }
}

/// The key, then the compared columns, then those that are only shown.
#[derive(Debug, Clone)]
pub(super) struct RecordLayout {
    pub fields: Vec<Field>,
    /// Without a key, every compared column counts as part of it.
    pub key_end: usize,
    pub compared_end: usize,
    pub is_keyed: bool,
    /// The cursor, with the window's distance as its bound.
    pub cursor: Option<Field>,
}

impl RecordLayout {
    pub fn new(options: &RowOptions, pairing: &Pairing<'_>, datasets: [&Dataset; 2]) -> Result<Self> {
        let key = find_key(options, pairing)?;
        check_named_columns(&options.tolerances, pairing, &key)?;

        let mut fields: Vec<Field> = key.iter().map(|index| Field::shared(&pairing.pairs[*index], datasets)).collect();
        let mut only_shown = Vec::new();
        for (index, pair) in pairing.pairs.iter().enumerate() {
            if key.contains(&index) {
                continue;
            }
            let field = Field { bounds: bounds_for(pair, &options.tolerances), ..Field::shared(pair, datasets) };
            if is_excluded(pair, options) {
                only_shown.push(field);
            } else {
                fields.push(field);
            }
        }
        let compared_end = fields.len();
        fields.extend(only_shown);
        fields.extend(pairing.removed.iter().map(|old| Field::only_on(Side::Old, old, datasets[0])));
        fields.extend(pairing.added.iter().map(|new| Field::only_on(Side::New, new, datasets[1])));

        for (side, dataset) in datasets.into_iter().enumerate() {
            let sheet_columns = dataset.sheet_columns();
            for reading in fields.iter_mut().filter_map(|field| field.sides[side].as_mut()) {
                reading.sheet_column = sheet_columns.get(&dataset.columns()[reading.view.column].name).copied();
            }
        }

        let is_keyed = !key.is_empty();
        let key_end = if is_keyed { key.len() } else { compared_end };
        Ok(Self { fields, key_end, compared_end, is_keyed, cursor: find_cursor(options, pairing, datasets)? })
    }

    pub fn is_of_sheet(&self, side: Side) -> bool {
        self.fields.iter().any(|field| field.on(side).is_some_and(|reading| reading.sheet_column.is_some()))
    }

    /// The record of a worksheet's differing row has that row's number after its fields.
    pub fn sheet_row(&self, record: &[u8]) -> Option<u64> {
        match Cells(record).nth(self.fields.len())?.cell() {
            Cell::Int(row) => u64::try_from(row).ok(),
            _ => None,
        }
    }

    pub fn key(&self) -> &[Field] {
        &self.fields[..self.key_end]
    }

    pub fn compared(&self) -> &[Field] {
        &self.fields[self.key_end..self.compared_end]
    }
}

fn is_excluded(pair: &Pair<'_>, options: &RowOptions) -> bool {
    options.exclude.iter().any(|name| pair.is_named(name))
}

/// The places of the key's columns among the pairs, each once.
fn find_key(options: &RowOptions, pairing: &Pairing<'_>) -> Result<Vec<usize>> {
    let mut key = Vec::new();
    for name in &options.key {
        let index = pairing.find_shared(name).map_err(|error| error.of("--key"))?;
        if is_excluded(&pairing.pairs[index], options) {
            return Err(Error::usage(format_args!("{} is part of the key", quoted(name)))
                .of("--exclude")
                .advise("a key is always compared; leave it out of one of the two"));
        }
        if !key.contains(&index) {
            key.push(index);
        }
    }
    Ok(key)
}

fn find_cursor(options: &RowOptions, pairing: &Pairing<'_>, datasets: [&Dataset; 2]) -> Result<Option<Field>> {
    let Some(name) = &options.cursor else { return Ok(None) };
    let pair = &pairing.pairs[pairing.find_shared(name).map_err(|error| error.of("--cursor"))?];
    let Some(window) = &options.bounded else { return Ok(None) };
    let wanted = window.family();
    for column in [pair.old, pair.new] {
        if column.family() != wanted && column.family() != Family::Null {
            let cause =
                format!("{window} does not measure the cursor {}, which is of type {}", quoted(name), column.logical);
            return Err(Error::usage(cause)
                .of("--bounded")
                .advise("a time cursor takes 14d, 6h or 30m, and a numeric one a number"));
        }
    }
    let bounds = Bounds { absolute: window.distance.clone(), ..Bounds::default() };
    Ok(Some(Field { bounds, ..Field::shared(pair, datasets) }))
}
