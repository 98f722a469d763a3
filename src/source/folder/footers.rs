//! What the footers of a folder's parts state of the whole.

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::partitions::{PartitionColumn, PartitionTable};
use crate::model::value::Cell;
use crate::model::{Footer, FooterColumn, PartialColumn};

/// A column, and the parts that have it.
struct Joined {
    column: FooterColumn,
    parts: Vec<usize>,
    rows: u64,
}

/// `footers` has each part's name. `None` if the parts disagree on a type, which reading the rows will explain.
pub(super) fn join(footers: Vec<(&str, Footer)>, partitions: &PartitionTable) -> Option<Footer> {
    let names: Vec<&str> = footers.iter().map(|(name, _)| *name).collect();
    let mut rows = 0_u64;
    let mut joined: IndexMap<String, Joined> = IndexMap::new();
    for (part, (_, mut footer)) in footers.into_iter().enumerate() {
        rows = rows.checked_add(footer.rows)?;
        for partition in partitions.columns.iter().filter(|partition| partition.is_in_path[part]) {
            if footer.columns.iter().all(|column| column.name != partition.name) {
                footer.columns.push(constant_column(partition, part, footer.rows));
            }
        }
        for column in footer.columns {
            match joined.entry(column.name.clone()) {
                Entry::Occupied(known) => known.into_mut().add(column, part, footer.rows)?,
                Entry::Vacant(place) => _ = place.insert(Joined { column, parts: vec![part], rows: footer.rows }),
            }
        }
    }

    let mut whole = Footer::new(rows, Vec::new());
    for Joined { mut column, parts, rows: rows_with_it } in joined.into_values() {
        if let Some(first) = (0..names.len()).find(|part| parts.binary_search(part).is_err()) {
            column.required = Some(false);
            column.nulls = column.nulls.map(|nulls| nulls.saturating_add(rows - rows_with_it));
            whole.partial_columns.push(PartialColumn {
                name: column.name.clone(),
                lacking_parts: names.len().saturating_sub(parts.len()) as u64,
                first_lacking_part: names[first].to_owned(),
            });
        }
        whole.columns.push(column);
    }
    whole.partial_columns.sort_by(|a, b| a.name.cmp(&b.name));
    Some(whole)
}

fn constant_column(partition: &PartitionColumn, part: usize, rows: u64) -> FooterColumn {
    let value = partition.values.cell(part);
    FooterColumn {
        name: partition.name.clone(),
        logical: partition.logical.clone(),
        items: None,
        required: Some(false),
        nulls: Some(if value == Cell::Null { rows } else { 0 }),
        range: None,
    }
}

impl Joined {
    fn add(&mut self, other: FooterColumn, part: usize, rows: u64) -> Option<()> {
        let column = &mut self.column;
        if column.logical.widens_to(&other.logical) {
            column.logical = other.logical;
        } else if !other.logical.widens_to(&column.logical) {
            return None;
        }
        if let Some(items) = other.items {
            column.items.get_or_insert_default().merge(items);
        }
        column.required = column.required.min(other.required);
        column.nulls = column.nulls.zip(other.nulls).map(|(own, other)| own.saturating_add(other));
        column.range = match (self.rows, rows) {
            (_, 0) => column.range,
            (0, _) => other.range,
            _ => column.range.zip(other.range).map(|(own, other)| (own.0.min(other.0), own.1.max(other.1))),
        };
        self.parts.push(part);
        self.rows += rows;
        Some(())
    }
}
