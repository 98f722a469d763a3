//! One clause, ready to be put to a row.

use hashbrown::HashSet;

use super::binding::{Binding, Bindings};
use crate::contract::invariant::Row;
use crate::contract::literal::write_identity;
use crate::contract::{Clause, Guarantee};
use crate::model::value::{Cell, trim};

pub(super) struct Test<'a> {
    pub clause: &'a Clause,
    /// The places of its columns among the bindings.
    pub columns: Vec<usize>,
    /// The identities of the values that the clause lists.
    listed: HashSet<Vec<u8>>,
    needs_text: bool,
}

impl<'a> Test<'a> {
    pub fn new(clause: &'a Clause, columns: Vec<usize>, bindings: &Bindings<'_>) -> Self {
        let mut listed = HashSet::new();
        if let (Guarantee::Among(values) | Guarantee::Filled(values), [column]) = (&clause.guarantee, &columns[..]) {
            for value in values {
                let mut identity = Vec::new();
                write_identity(bindings.bound[*column].value(unpadded(Cell::Text(value.as_bytes()))), &mut identity);
                listed.insert(identity);
            }
        }
        let needs_text = matches!(&clause.guarantee, Guarantee::Invariant(invariant) if invariant.needs_text());
        Self { clause, columns, listed, needs_text }
    }

    /// Whether a cell of its first column breaks it. `other` gives the row's other columns by name.
    pub fn is_broken_by<'c>(
        &self,
        binding: &Binding<'_>,
        cell: Cell<'c>,
        other: impl Fn(&str) -> Cell<'c>,
        now: i128,
        buffer: &mut Vec<u8>,
    ) -> bool {
        let mut is_listed = || {
            buffer.clear();
            write_identity(binding.value(unpadded(cell)), buffer);
            self.listed.contains(buffer)
        };
        match &self.clause.guarantee {
            Guarantee::NotNull => cell == Cell::Null,
            Guarantee::Filled(_) => cell == Cell::Null || is_listed(),
            _ if cell == Cell::Null => false,
            Guarantee::Among(_) => !is_listed(),
            // A value of the wrong type meets no condition.
            Guarantee::Invariant(invariant) => binding.data_type.convert(cell).is_none_or(|value| {
                let text =
                    if self.needs_text { cell.spell(&binding.found).unwrap_or_default() } else { Default::default() };
                !invariant.holds(&Row { value, now, column: other }, text.as_bytes())
            }),
            _ => false,
        }
    }
}

/// Padding is no part of a label, here as in a profile.
fn unpadded(cell: Cell<'_>) -> Cell<'_> {
    if let Cell::Text(text) = cell { Cell::Text(trim(text)) } else { cell }
}

impl Binding<'_> {
    /// The cell in the promised type, or as it is if it has no such form.
    pub fn value<'c>(&self, cell: Cell<'c>) -> Cell<'c> {
        self.data_type.convert(cell).unwrap_or(cell)
    }

    pub fn admits(&self, cell: Cell<'_>) -> bool {
        self.data_type.convert(cell).is_some_and(|value| self.data_type.admits(value))
    }
}
