//! Differing rows as JSON Lines, with every digit of every number.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Serialize;

use crate::error::Result;
use crate::execution::rows::layout::RecordLayout;
use crate::execution::rows::record::Cells;
use crate::execution::rows::store::Entry;
use crate::execution::rows::{Key, RowKind, Value, addresses, summary};
use crate::model::Side;

#[derive(Serialize)]
struct JsonRow<'a> {
    change: &'static str,
    changed_columns: Vec<&'a str>,
    key: Option<Key>,
    old: Option<IndexMap<&'a str, Value>>,
    new: Option<IndexMap<&'a str, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cells_old: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cells_new: Option<String>,
}

pub(super) fn write_row(file: &mut impl Write, layout: &RecordLayout, entry: &Entry<'_>) -> Result<()> {
    let row = JsonRow {
        change: entry.kind.name(),
        changed_columns: entry.changed().map(|field| layout.fields[field].name.as_str()).collect(),
        key: if layout.is_keyed { Some(summary::key(layout, entry)) } else { None },
        old: if entry.kind == RowKind::Added { None } else { Some(values(layout, entry, Side::Old)) },
        new: if entry.kind == RowKind::Removed { None } else { Some(values(layout, entry, Side::New)) },
        cells_old: addresses::of(entry, layout, Side::Old),
        cells_new: addresses::of(entry, layout, Side::New),
    };
    serde_json::to_writer(&mut *file, &row).map_err(io::Error::from)?;
    Ok(file.write_all(b"\n")?)
}

fn values<'a>(layout: &'a RecordLayout, entry: &Entry<'_>, side: Side) -> IndexMap<&'a str, Value> {
    let mut values = IndexMap::new();
    for (field, cell) in layout.fields.iter().zip(Cells(entry.records[side as usize])) {
        if let Some(reading) = field.on(side) {
            values.insert(field.name.as_str(), Value::new(cell, &reading.logical));
        }
    }
    values
}
