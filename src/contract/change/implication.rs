//! When one clause is at least as strong as another. In doubt it is not.

use hashbrown::{HashMap, HashSet};

use crate::contract::literal::write_identity;
use crate::contract::{Allowance, Clause, Contract, Field, Guarantee};
use crate::model::value::Cell;

/// Clauses by the columns that they are on, so that none need be held against all the others.
pub(super) struct ClauseIndex<'a> {
    clauses: Vec<&'a Clause>,
    /// Places in `clauses`. Those on the table as a whole are under `None`.
    by_column: HashMap<Option<&'a str>, Vec<usize>>,
    primary_key: Option<usize>,
}

fn headings(clause: &Clause) -> Vec<Option<&str>> {
    if clause.columns.is_empty() { vec![None] } else { clause.columns.iter().map(|name| Some(name.as_str())).collect() }
}

impl<'a> ClauseIndex<'a> {
    pub fn new(clauses: impl IntoIterator<Item = &'a Clause>) -> Self {
        let clauses: Vec<_> = clauses.into_iter().collect();
        let mut by_column: HashMap<_, Vec<_>> = HashMap::new();
        for (place, &clause) in clauses.iter().enumerate() {
            for heading in headings(clause) {
                by_column.entry(heading).or_default().push(place);
            }
        }
        let primary_key = clauses.iter().position(|clause| clause.guarantee == Guarantee::PrimaryKey);
        Self { clauses, by_column, primary_key }
    }

    /// Those that could imply or replace `clause`, in their order: the ones that share a column with it, and the key.
    pub fn near(&self, clause: &'a Clause) -> impl Iterator<Item = &'a Clause> {
        let mut places: Vec<usize> = self.primary_key.into_iter().collect();
        for heading in headings(clause) {
            places.extend(self.by_column.get(&heading).into_iter().flatten());
        }
        places.sort_unstable();
        places.dedup();
        places.into_iter().map(|place| self.clauses[place])
    }
}

impl Clause {
    /// Whether it is the same kind of promise in the same place, so that the two read as one change.
    pub(super) fn replaces(&self, earlier: &Self) -> bool {
        let same_place = earlier.columns == self.columns || earlier.guarantee == Guarantee::PrimaryKey;
        let is_comparable = match (&earlier.guarantee, &self.guarantee) {
            (Guarantee::Unchecked { .. }, _) => false,
            (Guarantee::Query { name, sql }, Guarantee::Query { name: new_name, sql: new_sql }) => {
                sql == new_sql || (name.is_some() && name == new_name)
            }
            (Guarantee::Query { .. }, _) | (_, Guarantee::Query { .. }) => false,
            _ => true,
        };
        earlier.check() == self.check() && same_place && is_comparable
    }

    /// Whether data that keeps this clause must keep `weaker` too.
    pub(super) fn implies(&self, weaker: &Self, contract: &Contract) -> bool {
        use Guarantee::{Among, Fresh, Invariant, NotNull, PrimaryKey, Query, Unique};
        let covers = |own: &Self, other: &Self| other.columns.iter().all(|name| own.columns.contains(name));
        let field = self.columns.first().and_then(|name| contract.field(name));
        let is_as_strict = match (&self.guarantee, &self.allowance, &weaker.allowance) {
            (Query { .. }, Some(strong), Some(weak)) => strong.is_within(weak),
            // What only alerts cannot stand in for what blocks.
            (_, Some(_), None) => false,
            (_, strong, weak) => Allowance::implies(strong.as_ref(), weak.as_ref()),
        };
        if !is_as_strict {
            return false;
        }
        match (&self.guarantee, &weaker.guarantee) {
            (PrimaryKey, NotNull) => covers(self, weaker),
            (PrimaryKey | Unique, Unique) => covers(weaker, self),
            _ if !(covers(self, weaker) && covers(weaker, self)) => false,
            (Among(few), Among(many)) => values_beyond(few, many, field).is_empty(),
            (Invariant(strong), Invariant(weak)) => strong.implies(weak, field.and_then(Field::family)),
            (Fresh { seconds }, Fresh { seconds: allowed }) => seconds <= allowed,
            (Query { sql, .. }, Query { sql: other, .. }) => sql == other,
            (own, other) => own == other,
        }
    }
}

/// The `values` that are not `known`. Two spellings of one value of the column's type are the same.
pub(super) fn values_beyond<'a>(values: &'a [String], known: &[String], field: Option<&Field>) -> Vec<&'a String> {
    let data_type = field.and_then(|field| field.data_type.as_ref());
    let identity = |text: &String| {
        let written = Cell::Text(text.as_bytes());
        let mut bytes = Vec::new();
        write_identity(data_type.and_then(|data_type| data_type.convert(written)).unwrap_or(written), &mut bytes);
        bytes
    };
    let known: HashSet<_> = known.iter().map(identity).collect();
    values.iter().filter(|value| !known.contains(&identity(value))).collect()
}
