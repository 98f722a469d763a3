//! What changed between two contracts for one table.

use hashbrown::{HashMap, HashSet};

use super::implication::{ClauseIndex, values_beyond};
use crate::contract::{Clause, Contract, Field, Guarantee, renames};
use crate::model::{Change, ChangeKind};
use crate::text::{quoted, some_quoted};

/// How a report speaks of a table and its columns. It holds the table's name if there are others to tell it from.
#[derive(Clone, Copy)]
pub(super) struct Naming<'a>(Option<&'a str>);

impl<'a> Naming<'a> {
    /// It goes by the name that stays when a table moves.
    pub fn of(table: &'a Contract, has_others: bool) -> Self {
        Self(table.own_names().pop().filter(|_| has_others))
    }

    pub fn column(self, name: &str) -> String {
        self.0.map_or_else(|| name.into(), |table| format!("{table}.{name}"))
    }

    /// `predicate` completes "Column 'name' …".
    fn of_column(self, kind: ChangeKind, name: &str, predicate: &str) -> Change {
        Change::of_column(kind, &self.column(name), predicate)
    }

    /// `predicate` completes "The table …".
    pub fn of_table(self, kind: ChangeKind, predicate: &str) -> Change {
        match self.0 {
            Some(table) => Change::of_dataset(kind, format!("The table {} {predicate}", quoted(table))),
            None => Change::of_dataset(kind, format!("The table {predicate}")),
        }
    }

    fn of_clause(self, kind: ChangeKind, clause: &Clause, predicate: &str) -> Change {
        match &clause.columns[..] {
            [column] => self.of_column(kind, column, predicate),
            _ => self.of_table(kind, predicate),
        }
    }
}

/// Two contracts, and which old column is which new one.
pub(super) struct TablePair<'a> {
    old: &'a Contract,
    new: &'a Contract,
    naming: Naming<'a>,
    /// For each new column, the place of the old one that it continues.
    pub predecessors: Vec<Option<usize>>,
    /// The new name of each old column that is still there.
    new_names: HashMap<&'a str, &'a str>,
}

impl<'a> TablePair<'a> {
    pub fn new(old: &'a Contract, new: &'a Contract, naming: Naming<'a>) -> Self {
        let mut predecessors: Vec<_> = new.columns.iter().map(|field| old.places.get(&field.name).copied()).collect();
        let same_family = |from: usize, to: usize| old.columns[from].family() == new.columns[to].family();
        for (from, to) in renames::guess(&only_in(old, new), &only_in(new, old), same_family) {
            predecessors[to] = Some(from);
        }
        let mut new_names = HashMap::new();
        for (field, predecessor) in new.columns.iter().zip(&predecessors) {
            if let Some(place) = *predecessor {
                new_names.insert(old.columns[place].name.as_str(), field.name.as_str());
            }
        }
        Self { old, new, naming, predecessors, new_names }
    }

    pub fn changes(&self) -> Vec<Change> {
        let mut changes = self.column_changes();
        changes.extend(self.guarantee_changes());
        changes.extend(self.relocation());
        changes
    }

    fn added_columns(&self) -> Vec<&'a str> {
        let columns = self.new.columns.iter().zip(&self.predecessors);
        columns.filter(|(_, predecessor)| predecessor.is_none()).map(|(field, _)| field.name.as_str()).collect()
    }

    fn column_changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        for field in &self.old.columns {
            if !self.new_names.contains_key(field.name.as_str()) {
                changes.push(self.naming.of_column(ChangeKind::ColumnRemoved, &field.name, "was removed"));
            }
        }
        let required = self.new.required_columns();
        for name in self.added_columns() {
            if required.contains(name) {
                let predicate = "was added, and every row must fill it";
                changes.push(self.naming.of_column(ChangeKind::RequiredColumnAdded, name, predicate));
            } else {
                changes.push(self.naming.of_column(ChangeKind::ColumnAdded, name, "was added"));
            }
        }
        for (new, predecessor) in self.new.columns.iter().zip(&self.predecessors) {
            let Some(place) = *predecessor else { continue };
            let old = &self.old.columns[place];
            if let Some((kind, predicate)) = type_change(old, new) {
                changes.push(self.naming.of_column(kind, &new.name, &predicate));
            }
            if old.name != new.name {
                changes.push(Change::of_rename(&self.naming.column(&old.name), &self.naming.column(&new.name), ""));
            }
        }
        changes
    }

    /// What stood on a column that came or went is told with that column, and not here.
    fn guarantee_changes(&self) -> Vec<Change> {
        let carried: Vec<_> = self.old.clauses.iter().filter_map(|clause| self.under_new_names(clause)).collect();
        let before = ClauseIndex::new(&carried);
        let after = ClauseIndex::new(&self.new.clauses);

        let mut changes = Vec::new();
        let mut withdrawn = Vec::new();
        for clause in &carried {
            if after.near(clause).any(|next| next.implies(clause, self.new)) {
                continue;
            }
            let predicate = match after.near(clause).find(|next| next.replaces(clause)) {
                Some(next) => self.describe_replacement(clause, next),
                None => format!("no longer promises {clause}"),
            };
            changes.push(self.naming.of_clause(ChangeKind::GuaranteeWithdrawn, clause, &predicate));
            withdrawn.push(clause);
        }
        let withdrawn = ClauseIndex::new(withdrawn);
        let added: HashSet<_> = self.added_columns().into_iter().collect();
        for clause in &self.new.clauses {
            let is_on_added_columns =
                !clause.columns.is_empty() && clause.columns.iter().all(|name| added.contains(name.as_str()));
            let is_replacement = withdrawn.near(clause).any(|earlier| clause.replaces(earlier));
            let was_promised = before.near(clause).any(|earlier| earlier.implies(clause, self.new));
            if !is_on_added_columns && !is_replacement && !was_promised {
                let predicate = format!("now promises {clause}");
                changes.push(self.naming.of_clause(ChangeKind::GuaranteeAdded, clause, &predicate));
            }
        }
        changes
    }

    fn describe_replacement(&self, old: &Clause, new: &Clause) -> String {
        let both_strict = old.allowance.is_none() && new.allowance.is_none();
        match (&old.guarantee, &new.guarantee) {
            (Guarantee::Among(before), Guarantee::Among(after)) if both_strict => {
                let field = new.columns.first().and_then(|name| self.new.field(name));
                format!("may now also hold {}", some_quoted(&values_beyond(after, before, field)))
            }
            (Guarantee::Query { sql: before, .. }, Guarantee::Query { sql, name: Some(name) }) if before != sql => {
                format!("changed the SQL of the query {}", quoted(name))
            }
            _ => format!("promised {old}, and now promises {new}"),
        }
    }

    fn relocation(&self) -> Option<Change> {
        let differ = |old: &Option<String>, new: &Option<String>| old.is_some() && old != new;
        if !differ(&self.old.table, &self.new.table) && !differ(&self.old.schema, &self.new.schema) {
            return None;
        }
        let [from, to] = [self.old, self.new].map(|contract| quoted(&contract.qualified_name().unwrap_or_default()));
        Some(self.naming.of_table(ChangeKind::GuaranteeWithdrawn, &format!("moved from {from} to {to}")))
    }

    /// `None` if one of the clause's columns was removed.
    fn under_new_names(&self, clause: &Clause) -> Option<Clause> {
        let mut carried = clause.clone();
        for name in &mut carried.columns {
            // A name that is no column's is that of an object, whose properties are the columns.
            if self.old.field(name).is_some() {
                *name = self.new_names.get(name.as_str())?.to_string();
            }
        }
        Some(carried)
    }
}

fn only_in<'a>(own: &'a Contract, other: &Contract) -> Vec<renames::Placed<'a>> {
    own.column_names().into_iter().enumerate().filter(|(_, name)| other.field(name).is_none()).collect()
}

fn type_change(old: &Field, new: &Field) -> Option<(ChangeKind, String)> {
    Some(match (&old.data_type, &new.data_type) {
        (Some(from), Some(to)) if to.refines(from) => {
            (ChangeKind::GuaranteeAdded, format!("now promises the type {to}"))
        }
        (Some(from), Some(to)) if !from.is_same(to) => {
            (ChangeKind::TypeChangedIncompatible, format!("changed type from {from} to {to}"))
        }
        (Some(from), None) => (ChangeKind::GuaranteeWithdrawn, format!("no longer promises the type {from}")),
        (None, Some(to)) => (ChangeKind::GuaranteeAdded, format!("now promises the type {to}")),
        _ => return None,
    })
}
