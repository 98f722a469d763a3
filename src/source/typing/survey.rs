//! Gathers the evidence on every column of a source. Surveys merge in any order, so threads can share the work.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::cells::Cells;
use super::null_words::NullWords;
use super::trial::Position;
use crate::error::{Error, Result};
use crate::model::value::Family;
use crate::source::limits;
use crate::source::reader::{Field, Raw, RawBatch, Stated};
use crate::text::quoted;

/// What is known of one column.
#[derive(Debug, Clone)]
pub(super) struct Evidence {
    pub field: Field,
    pub first_seen: Position,
    /// How many batches have the column.
    pub batches: usize,
    /// The parts of a folder that have the column.
    pub parts: BTreeSet<Arc<str>>,
    pub cells: Cells,
    /// The part of a folder that `field.stated` comes from.
    part: Option<Arc<str>>,
    /// Whether parts declared different types, of which `field.stated` is the widest.
    pub widened: bool,
}

impl Evidence {
    fn merge(&mut self, other: Self) -> Result<()> {
        let Some(stated) = self.field.stated.reconcile(&other.field.stated) else {
            return Err(self.disagreement(&other));
        };
        self.widened |= other.widened || self.field.stated.describe() != other.field.stated.describe();
        if stated != self.field.stated {
            self.part = other.part;
        }
        self.field.stated = stated;
        self.field.required = self.field.required.min(other.field.required);
        if let Some(items) = other.field.items {
            self.field.items.get_or_insert_default().merge(items);
        }
        self.first_seen = self.first_seen.min(other.first_seen);
        self.batches += other.batches;
        self.parts.extend(other.parts);
        self.cells.merge(other.cells);
        Ok(())
    }

    fn disagreement(&self, other: &Self) -> Error {
        let mut sides = [self, other];
        sides.sort_by_key(|side| side.first_seen);
        let [a, b] = sides
            .map(|side| format!("{} in {}", side.field.stated.describe(), side.part.as_deref().unwrap_or("one part")));
        Error::damaged(format_args!("the parts disagree on its type: {a}, but {b}"))
            .at(format_args!("column {}", quoted(&self.field.name)))
            .advise("write the parts with one schema, or compare them one by one")
    }
}

/// The evidence on every column of some batches.
#[derive(Debug, Default)]
pub(in crate::source) struct Survey {
    pub(super) columns: IndexMap<String, Evidence>,
    pub(super) batch_rows: BTreeMap<usize, usize>,
    /// The parts of a folder that have any column. An empty JSON part has none, and lacks none.
    pub(super) parts: BTreeSet<Arc<str>>,
}

impl Survey {
    pub fn observe(
        &mut self,
        index: usize,
        batch: &mut dyn RawBatch,
        words: NullWords<'_>,
        undress: bool,
    ) -> Result<()> {
        self.batch_rows.insert(index, batch.rows());
        let part: Option<Arc<str>> = batch.part().map(Arc::from);
        if !batch.fields().is_empty() {
            self.parts.extend(part.clone());
        }
        for (column, field) in batch.fields().iter().enumerate() {
            let mut cells = Cells::default();
            let in_column = |error: Error| error.at(format_args!("column {}", quoted(&field.name)));
            if needs_typing(&field.stated) {
                let position_of = |row| Position { batch: index, index: row };
                if let Some(sparse) = batch.sparse_column(column) {
                    cells = Cells::observe(&sparse.texts, words, undress, |cell| position_of(sparse.rows[cell]));
                } else if let Raw::Cells(texts) = batch.column(column).map_err(in_column)? {
                    cells = Cells::observe(&texts, words, undress, position_of);
                }
            }
            self.add(Evidence {
                field: field.clone(),
                first_seen: Position { batch: index, index: column },
                batches: 1,
                parts: part.iter().cloned().collect(),
                cells,
                part: part.clone(),
                widened: false,
            })?;
        }
        Ok(())
    }

    pub fn merge(mut self, other: Self) -> Result<Self> {
        self.batch_rows.extend(other.batch_rows);
        self.parts.extend(other.parts);
        for evidence in other.columns.into_values() {
            self.add(evidence)?;
        }
        Ok(self)
    }

    fn add(&mut self, evidence: Evidence) -> Result<()> {
        match self.columns.get_mut(&evidence.field.name) {
            Some(known) => known.merge(evidence),
            None => {
                self.columns.insert(evidence.field.name.clone(), evidence);
                limits::check_columns(self.columns.len())
            }
        }
    }

    /// Counted from 1, over all batches.
    pub(super) fn row_number(&self, row: Position) -> u64 {
        let rows_before: usize = self.batch_rows.range(..row.batch).map(|(_, rows)| rows).sum();
        (rows_before + row.index + 1) as u64
    }
}

/// Declared text is surveyed too, since it may be compared with a CSV that holds the same cells.
fn needs_typing(stated: &Stated) -> bool {
    match stated {
        Stated::Type { logical, .. } => logical.family() == Family::Text,
        Stated::Nothing | Stated::Tags(_) => true,
    }
}
