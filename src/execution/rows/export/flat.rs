//! A differing row as one line of a table: two labels, the key, each column's old and new value, and for a
//! worksheet the addresses of the cells.

use indexmap::IndexSet;

use crate::execution::rows::addresses;
use crate::execution::rows::layout::RecordLayout;
use crate::execution::rows::record::{Cells, Encoded, encode};
use crate::execution::rows::store::Entry;
use crate::model::Side;
use crate::model::value::{Cell, LogicalType};

pub(super) struct FlatLayout<'a> {
    pub layout: &'a RecordLayout,
    /// Of every column, the labels too. No two are the same.
    pub names: Vec<String>,
    /// Of each column between the labels and the addresses.
    pub sources: Vec<CellSource>,
    /// Those that are worksheets.
    sheet_sides: Vec<Side>,
}

#[derive(Clone, Copy)]
pub(super) struct CellSource {
    pub field: usize,
    /// `None` for a key, which is taken from whichever side has the row.
    pub side: Option<Side>,
}

impl<'a> FlatLayout<'a> {
    pub fn new(layout: &'a RecordLayout) -> Self {
        let mut names = IndexSet::from(["change".to_owned(), "changed_columns".to_owned()]);
        let mut sources = Vec::new();
        let mut add = |mut name: String, source: Option<CellSource>| {
            while names.contains(&name) {
                name.push('_');
            }
            names.insert(name);
            sources.extend(source);
        };
        for (index, field) in layout.fields.iter().enumerate() {
            if index < layout.key_end {
                add(field.name.clone(), Some(CellSource { field: index, side: None }));
                continue;
            }
            for (side, suffix) in [(Side::Old, "old"), (Side::New, "new")] {
                if field.on(side).is_some() {
                    add(format!("{}_{suffix}", field.name), Some(CellSource { field: index, side: Some(side) }));
                }
            }
        }
        let sheet_sides: Vec<Side> = Side::BOTH.into_iter().filter(|side| layout.is_of_sheet(*side)).collect();
        for side in &sheet_sides {
            add(if *side == Side::Old { "cells_old" } else { "cells_new" }.into(), None);
        }
        Self { layout, names: names.into_iter().collect(), sources, sheet_sides }
    }

    /// The last cells of a row, as a record.
    pub fn addresses(&self, entry: &Entry<'_>) -> Vec<u8> {
        let mut record = Vec::new();
        for side in &self.sheet_sides {
            let text = addresses::of(entry, self.layout, *side);
            encode(text.as_ref().map_or(Cell::Null, |text| Cell::Text(text.as_bytes())), &mut record);
        }
        record
    }

    pub fn labels(&self, entry: &Entry<'_>) -> [String; 2] {
        let changed: Vec<&str> = entry.changed().map(|field| self.layout.fields[field].name.as_str()).collect();
        [entry.kind.name().into(), changed.join(", ")]
    }

    /// The cells after the labels, each with the type that it is spelled as.
    pub fn cells<'e>(
        &self,
        entry: &Entry<'e>,
        addresses: &'e [u8],
    ) -> impl Iterator<Item = (Encoded<'e>, &LogicalType)> {
        let (present, _) = entry.present();
        // The sources rise by field, so each record is walked once.
        let mut records = entry.records.map(|record| Cells(record).enumerate());
        let values = self.sources.iter().map(move |source| {
            let side = source.side.unwrap_or(present);
            let found = records[side as usize].find(|(index, _)| *index == source.field);
            let cell = found.map_or(Encoded(&[]), |(_, cell)| cell);
            (cell, self.layout.fields[source.field].logical(side))
        });
        values.chain(Cells(addresses).map(|cell| (cell, &LogicalType::STRING)))
    }
}
