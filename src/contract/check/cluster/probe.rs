//! What the cluster is to look for in each row, for the checks that a row meets or breaks by itself.

use crate::contract::Guarantee;
use crate::contract::check::binding::Binding;
use crate::contract::check::row_checks::RowChecks;
use crate::contract::check::test::{Test, unpadded};
use crate::contract::data_type::Fit;
use crate::contract::invariant::{Invariant, bound};
use crate::contract::literal::Literal;
use crate::model::scope::Operator;
use crate::model::value::{Cell, Family, LogicalType};
use crate::source::{CellSql, ClusterCell, ClusterTable, Reading, Suspicion, sql};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Subject {
    /// The type of the binding in this place.
    Type(usize),
    /// The test in this place.
    Test(usize),
}

pub(super) struct Probe {
    pub subject: Subject,
    pub suspicion: Suspicion,
    /// The places among the bindings of the values that it takes to judge a row.
    pub needs: Vec<usize>,
}

pub(super) struct Prober<'a> {
    pub checks: &'a RowChecks<'a>,
    pub table: &'a ClusterTable,
    /// In nanoseconds since 1970.
    pub now: i128,
}

impl Prober<'_> {
    pub fn probes(&self) -> Vec<Probe> {
        let mut probes = Vec::new();
        for (place, binding) in self.checks.bindings.bound.iter().enumerate() {
            let suspicion = self.misfits(binding);
            probes.extend(suspicion.map(|suspicion| Probe {
                subject: Subject::Type(place),
                suspicion,
                needs: vec![place],
            }));
        }
        for (place, test) in self.checks.tests.iter().enumerate() {
            let mut needs = test.columns.clone();
            if let Guarantee::Invariant(invariant) = &test.clause.guarantee {
                needs.extend(invariant.other_columns().filter_map(|name| self.checks.bindings.place(name)));
            }
            probes.extend(self.offenders(test).map(|suspicion| Probe {
                subject: Subject::Test(place),
                suspicion,
                needs,
            }));
        }
        probes
    }

    /// Where the declared type differs from the promised one, the check fails whatever the values.
    fn misfits(&self, binding: &Binding<'_>) -> Option<Suspicion> {
        let (found, promised) = (&binding.found, &binding.data_type);
        if binding.fit != Fit::ByValue {
            return None;
        }
        if !is_seen_as_stored(binding) {
            return Some(self.any_value(binding));
        }
        let admits_all = |values: [i64; 2]| values.iter().all(|value| promised.admits(Cell::Int(*value)));
        match &promised.logical {
            wider if found.widens_to(wider) => None,
            LogicalType::Float { bits: 64 } | LogicalType::Numeric | LogicalType::Timestamp { .. } => None,
            LogicalType::Int { .. } if found.is_integer() && admits_all([i64::MIN, i64::MAX]) => None,
            LogicalType::Int { bits, signed } if found.is_integer() => {
                let least = if *signed { -(1_i128 << (bits - 1)) } else { 0 };
                let within = |operator, end: i128| bound(false, operator, Literal::new(&end.to_string()));
                let range = vec![within(Operator::AtLeast, least), within(Operator::Less, least + (1 << bits))];
                Some(self.breaking(&Invariant::all(range), binding))
            }
            LogicalType::String { limit: Some(limit) } => Some(self.breaking(
                &Invariant::all(vec![bound(true, Operator::AtMost, Literal::new(&limit.to_string()))]),
                binding,
            )),
            LogicalType::String { limit: None } => None,
            _ => Some(self.any_value(binding)),
        }
    }

    fn offenders(&self, test: &Test<'_>) -> Option<Suspicion> {
        let bound = &self.checks.bindings.bound;
        let first = &bound[*test.columns.first()?];
        let certain = |sql: String| Some(Suspicion { sql, is_certain: true });
        match &test.clause.guarantee {
            Guarantee::NotNull | Guarantee::PrimaryKey => {
                let nulls: Vec<String> =
                    test.columns.iter().map(|place| self.table.is_null(bound[*place].column)).collect();
                certain(nulls.join(" OR "))
            }
            Guarantee::Invariant(invariant) if is_seen_as_stored(first) => Some(self.breaking(invariant, first)),
            Guarantee::Among(values) if is_seen_as_stored(first) => {
                certain(format!("NOT {} AND NOT {}", self.table.is_null(first.column), self.is_listed(first, values)))
            }
            Guarantee::Filled(values) if is_seen_as_stored(first) => {
                certain(format!("{} OR {}", self.table.is_null(first.column), self.is_listed(first, values)))
            }
            Guarantee::Fresh { .. } if first.found.family() == Family::Time => None,
            Guarantee::Fresh { .. } | Guarantee::Among(_) => Some(self.any_value(first)),
            Guarantee::Invariant(_) | Guarantee::Filled(_) => Some(Suspicion { sql: "true".into(), is_certain: false }),
            _ => None,
        }
    }

    fn any_value(&self, binding: &Binding<'_>) -> Suspicion {
        Suspicion { sql: format!("NOT {}", self.table.is_null(binding.column)), is_certain: false }
    }

    fn breaking(&self, invariant: &Invariant, binding: &Binding<'_>) -> Suspicion {
        let bindings = &self.checks.bindings;
        let other = |name: &str| {
            let other = &bindings.bound[bindings.place(name)?];
            is_seen_as_stored(other).then_some(other.column)
        };
        let (places, now) = invariant.places(binding.column, other);
        let mut suspicion = self.table.rows_meeting(&invariant.breach(), &places, (now, self.now));
        if !invariant.tests_nulls() {
            suspicion.sql = format!("NOT {} AND {}", self.table.is_null(binding.column), suspicion.sql);
        }
        suspicion
    }

    fn is_listed(&self, binding: &Binding<'_>, values: &[String]) -> String {
        let encode =
            |value: &String| sql::text(&ClusterCell::encode(binding.value(unpadded(Cell::Text(value.as_bytes())))));
        let listed: Vec<String> = values.iter().map(encode).collect();
        let cell = format!("{}[1]", CellSql::row(&[self.table.cell(binding.column, &Reading::Stated)]));
        let label = sql::unpadded("c");
        // No cell is empty, so the list never is.
        format!("{} IN ({})", sql::with("c", &cell, &label), [listed, vec!["''".into()]].concat().join(", "))
    }
}

/// Whether a check takes its values as the cluster has them, with nothing parsed out of a text or respelled.
pub(super) fn is_seen_as_stored(binding: &Binding<'_>) -> bool {
    !binding.is_formatted && !binding.found.is_json() && binding.data_type.family() == binding.found.family()
}
