//! A differing row as one line of a table: two labels, the key, then each column's old and new value.

use indexmap::IndexSet;

use crate::execution::rows::layout::RecordLayout;
use crate::execution::rows::record::{Cells, Encoded};
use crate::execution::rows::store::Entry;
use crate::model::Side;
use crate::model::value::LogicalType;

pub(super) struct FlatLayout<'a> {
    pub layout: &'a RecordLayout,
    /// Of every column, the labels too. No two are the same.
    pub names: Vec<String>,
    /// Of each column after the labels.
    pub sources: Vec<CellSource>,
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
        let mut add = |mut name: String, source: CellSource| {
            while names.contains(&name) {
                name.push('_');
            }
            names.insert(name);
            sources.push(source);
        };
        for (index, field) in layout.fields.iter().enumerate() {
            if index < layout.key_end {
                add(field.name.clone(), CellSource { field: index, side: None });
                continue;
            }
            for (side, suffix) in [(Side::Old, "old"), (Side::New, "new")] {
                if field.on(side).is_some() {
                    add(format!("{}_{suffix}", field.name), CellSource { field: index, side: Some(side) });
                }
            }
        }
        Self { layout, names: names.into_iter().collect(), sources }
    }

    pub fn labels(&self, entry: &Entry<'_>) -> [String; 2] {
        let changed: Vec<&str> = entry.changed().map(|field| self.layout.fields[field].name.as_str()).collect();
        [entry.kind.name().into(), changed.join(", ")]
    }

    /// The cells after the labels, each with the type that it is spelled as.
    pub fn cells<'e>(&self, entry: &Entry<'e>) -> impl Iterator<Item = (Encoded<'e>, &LogicalType)> {
        let (present, _) = entry.present();
        // The sources rise by field, so each record is walked once.
        let mut records = entry.records.map(|record| Cells(record).enumerate());
        self.sources.iter().map(move |source| {
            let side = source.side.unwrap_or(present);
            let found = records[side as usize].find(|(index, _)| *index == source.field);
            let cell = found.map_or(Encoded(&[]), |(_, cell)| cell);
            (cell, self.layout.fields[source.field].logical(side))
        })
    }
}
