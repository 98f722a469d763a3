//! One clause, ready to be put to a row.

use hashbrown::HashSet;

use super::binding::{Binding, Bindings};
use crate::contract::invariant::{Typed, ValueRow};
use crate::contract::literal::write_identity;
use crate::contract::{Clause, Guarantee};
use crate::model::value::{Cell, trim};

pub(super) struct Test<'a> {
    pub clause: &'a Clause,
    /// The places of its columns among the bindings.
    pub columns: Vec<usize>,
    /// The identities of the values that the clause lists.
    listed: HashSet<Vec<u8>>,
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
        Self { clause, columns, listed }
    }

    /// Whether a cell of its first column breaks it. `other` gives the row's other columns by name.
    pub fn is_broken_by<'c>(
        &self,
        binding: &'c Binding<'_>,
        cell: Cell<'c>,
        other: impl Fn(&str) -> Typed<'c>,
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
            Guarantee::Among(_) => cell != Cell::Null && !is_listed(),
            // A value of the wrong type meets no condition.
            Guarantee::Invariant(invariant) => binding.data_type.convert(cell).is_none_or(|value| {
                let value = (value, &binding.data_type.logical);
                !invariant.holds(&ValueRow { value, as_written: (cell, &binding.found), now, other })
            }),
            _ => false,
        }
    }
}

/// Padding is no part of a label, here as in a profile.
pub(super) fn unpadded(cell: Cell<'_>) -> Cell<'_> {
    if let Cell::Text(text) = cell { Cell::Text(trim(text)) } else { cell }
}

impl Binding<'_> {
    /// The cell in the promised type, or as it is if it has no such form.
    pub fn value<'c>(&self, cell: Cell<'c>) -> Cell<'c> {
        self.data_type.convert(cell).unwrap_or(cell)
    }

    pub fn admits(&self, cell: Cell<'_>) -> bool {
        if let (Some(format), Cell::Text(text), true) = (self.data_type.format(), cell, self.is_formatted) {
            return format.parse(trim(text)).is_some_and(|nanos| self.data_type.admits(Cell::Time(nanos)));
        }
        self.data_type.convert(cell).is_some_and(|value| self.data_type.admits(value))
    }
}
