//! The producer's gate: what changed between two contracts, and whether that may be published.

use jiff::civil::Date;

use super::checklist::{Check, Checklist};
use super::{Allowance, Clause, Contract, Field, Guarantee, renames};
use crate::error::Result;
use crate::model::value::{Cell, LogicalType};
use crate::model::{Change, ChangeKind, Pairing, Profile};
use crate::report::{Comparison, Report};
use crate::text::{counted, printable, quoted};
use crate::verdict::{Rules, Severity};

pub(crate) struct ContractChange {
    pub report: Report,
    /// Why the new contract may not be published, if it may not.
    pub refusal: Option<String>,
}

pub(crate) fn compare(old: &Contract, new: &Contract, today: Date) -> Result<ContractChange> {
    let renamed = renamed(old, new);
    let profiles = [old, new].map(|contract| {
        let column = |field: &Field| {
            let logical = field.data_type.as_ref().map_or(LogicalType::Null, |of| of.logical.clone());
            (field.name.clone(), logical, contract.requires_value(&field.name))
        };
        Profile::of_contract(&contract.source, contract.columns.iter().map(column))
    });
    let pairing = Pairing::by_name(&profiles[0], &profiles[1], &renamed);
    let mut changes = column_changes(old, new, &pairing);
    changes.extend(guarantee_changes(old, new, &pairing));
    changes.extend(table_changes(old, new));

    let rules = Rules::default();
    let bump = changes.iter().filter_map(|change| rules.classify(change.clone()).severity()).max();
    let verdict = gate(old, new, bump, today);
    let mut notes: Vec<_> =
        verdict.clone().unwrap_or_else(|reason| Some(format!("refused: {reason}"))).into_iter().collect();
    if old.owner != new.owner {
        notes.push(format!("the owner is now {}", new.owner.as_deref().map_or("unnamed".into(), quoted)));
    }
    let comparison =
        Comparison { profiles: profiles.each_ref(), pairing: &pairing, changes, identical: None, rows: None, notes };
    Ok(ContractChange { report: Report::new(comparison, old.version, rules)?, refusal: verdict.err() })
}

impl ContractChange {
    /// The gate as one check, for JUnit.
    pub fn checklist(&self, new: &Contract) -> Checklist {
        let changes = self.report.findings().iter().map(|finding| finding.change().description().to_owned());
        let message = self.refusal.iter().cloned().chain(changes).collect::<Vec<_>>().join(". ");
        Checklist::new(new, vec![Check::new("change", &[], Some(self.refusal.is_none()), message)])
    }
}

fn renamed(old: &Contract, new: &Contract) -> Vec<(usize, usize)> {
    fn only_in<'a>(own: &'a Contract, other: &Contract) -> Vec<renames::Placed<'a>> {
        own.column_names().into_iter().enumerate().filter(|(_, name)| other.field(name).is_none()).collect()
    }
    renames::guess(&only_in(old, new), &only_in(new, old), |from, to| {
        old.columns[from].family() == new.columns[to].family()
    })
}

fn column_changes(old: &Contract, new: &Contract, pairing: &Pairing<'_>) -> Vec<Change> {
    let removed = pairing
        .removed
        .iter()
        .map(|(_, column)| Change::of_column(ChangeKind::ColumnRemoved, &column.name, "was removed"));
    let added = pairing.added.iter().map(|(_, column)| match column.required {
        Some(true) => {
            Change::of_column(ChangeKind::RequiredColumnAdded, &column.name, "was added, and every row must fill it")
        }
        _ => Change::of_column(ChangeKind::ColumnAdded, &column.name, "was added"),
    });
    let mut changes: Vec<_> = removed.chain(added).collect();
    for pair in &pairing.pairs {
        let mut record = |kind, predicate: String| changes.push(Change::of_column(kind, pair.name(), predicate));
        match (&old.columns[pair.old_view.column].data_type, &new.columns[pair.new_view.column].data_type) {
            (Some(from), Some(to)) if to.refines(from) => {
                record(ChangeKind::GuaranteeAdded, format!("now promises the type {to}"))
            }
            (Some(from), Some(to)) if !from.is_same(to) => {
                record(ChangeKind::TypeChangedIncompatible, format!("changed type from {from} to {to}"));
            }
            (Some(from), None) => record(ChangeKind::GuaranteeWithdrawn, format!("no longer promises the type {from}")),
            (None, Some(to)) => record(ChangeKind::GuaranteeAdded, format!("now promises the type {to}")),
            _ => {}
        }
        if pair.is_renamed() {
            changes.push(Change::of_rename(&pair.old.name, pair.name(), ""));
        }
    }
    changes
}

fn guarantee_changes(old: &Contract, new: &Contract, pairing: &Pairing<'_>) -> Vec<Change> {
    let new_name = |name: &String| match old.field(name) {
        Some(_) => Some(pairing.pairs.iter().find(|pair| pair.old.name == *name)?.name().to_owned()),
        // An object, whose properties are the columns.
        None => Some(name.clone()),
    };
    // What stood on a column that came or went is told with that column.
    let carried = |clause: &Clause| {
        Some(Clause { columns: clause.columns.iter().map(new_name).collect::<Option<_>>()?, ..clause.clone() })
    };
    let before: Vec<_> = old.clauses.iter().filter_map(carried).collect();
    let is_on_new_columns = |clause: &Clause| {
        !clause.columns.is_empty()
            && clause.columns.iter().all(|name| pairing.added.iter().any(|(_, added)| added.name == *name))
    };
    let follows = |clause: &Clause, from: &[Clause]| from.iter().any(|other| other.implies(clause, new));
    let withdrawn: Vec<_> = before.iter().filter(|clause| !follows(clause, &new.clauses)).collect();
    let is_successor = |old: &Clause, new: &Clause| {
        old.check() == new.check()
            && (old.columns == new.columns || old.guarantee == Guarantee::PrimaryKey)
            && old.check() != "other"
    };
    let describe = |kind, clause: &Clause, predicate: String| match &clause.columns[..] {
        [column] => Change::of_column(kind, column, predicate),
        _ => Change::of_dataset(kind, format!("The table {predicate}")),
    };
    let withdrawals = withdrawn.iter().map(|clause| {
        let predicate =
            match new.clauses.iter().find(|next| is_successor(clause, next)).map(|next| (&clause.guarantee, next)) {
                Some((Guarantee::Among(listed), Clause { guarantee: Guarantee::Among(now), allowance: None, .. }))
                    if clause.allowance.is_none() =>
                {
                    let gained: Vec<_> = now.iter().filter(|value| !listed.contains(value)).collect();
                    format!("may now also hold {}", crate::text::some_quoted(&gained))
                }
                Some((_, next)) => format!("promised {clause}, and now promises {next}"),
                None => format!("no longer promises {clause}"),
            };
        describe(ChangeKind::GuaranteeWithdrawn, clause, predicate)
    });
    let additions = new.clauses.iter().filter(|clause| {
        !follows(clause, &before)
            && !is_on_new_columns(clause)
            && !withdrawn.iter().any(|old| is_successor(old, clause))
    });
    withdrawals
        .chain(additions.map(|clause| describe(ChangeKind::GuaranteeAdded, clause, format!("now promises {clause}"))))
        .collect()
}

fn table_changes(old: &Contract, new: &Contract) -> Vec<Change> {
    let mut changes = Vec::new();
    let differ = |old: &Option<String>, new: &Option<String>| old.is_some() && old != new;
    if differ(&old.table, &new.table) || differ(&old.schema, &new.schema) {
        let [from, to] = [old, new].map(|contract| quoted(&contract.qualified_name().unwrap_or_default()));
        changes
            .push(Change::of_dataset(ChangeKind::GuaranteeWithdrawn, format!("The table moved from {from} to {to}")));
    }
    if old.notice_days != new.notice_days {
        let kind =
            if new.notice_days < old.notice_days { ChangeKind::GuaranteeWithdrawn } else { ChangeKind::GuaranteeAdded };
        let [from, to] = [old, new].map(|contract| counted(contract.notice_days.into(), "day"));
        changes.push(Change::of_dataset(kind, format!("The notice period went from {from} to {to}")));
    }
    changes
}

impl Clause {
    fn implies(&self, weaker: &Self, contract: &Contract) -> bool {
        use Guarantee::{Among, Fresh, Invariant, NotNull, PrimaryKey, Unique};
        let covers = |own: &Self, other: &Self| other.columns.iter().all(|name| own.columns.contains(name));
        let same_columns = covers(self, weaker) && covers(weaker, self);
        let field = self.columns.first().and_then(|name| contract.field(name));
        let is_same = |a: &String, b: &String| {
            let value = |text| field?.data_type.as_ref()?.convert(Cell::Text(text));
            a == b || value(a.as_bytes()).is_some_and(|a| Some(a) == value(b.as_bytes()))
        };
        // What only alerts cannot stand in for what blocks.
        (self.allowance.is_none() || weaker.allowance.is_some())
            && Allowance::implies(self.allowance.as_ref(), weaker.allowance.as_ref())
            && match (&self.guarantee, &weaker.guarantee) {
                (PrimaryKey, NotNull) => covers(self, weaker),
                (PrimaryKey | Unique, Unique) => covers(weaker, self),
                _ if !same_columns => false,
                (Among(few), Among(many)) => few.iter().all(|value| many.iter().any(|other| is_same(value, other))),
                (Invariant(strong), Invariant(weak)) => strong.implies(weak, field.and_then(Field::family)),
                (Fresh { seconds }, Fresh { seconds: allowed }) => seconds <= allowed,
                (own, other) => own == other,
            }
    }
}

/// What is worth noting of a change that may be published, or why it may not. The notice period
/// is the old contract's, which is the one that consumers were promised.
fn gate(old: &Contract, new: &Contract, bump: Option<Severity>, today: Date) -> Result<Option<String>, String> {
    let (stated, deserved) = (new.version, old.version.bumped(bump).unwrap_or(old.version));
    if stated < old.version {
        return Err(format!("the version went back from {} to {stated}", old.version));
    }
    if bump != Some(Severity::Major) {
        return Ok(
            (stated < deserved).then(|| format!("nothing breaks; it says version {stated}, and deserves {deserved}"))
        );
    }
    let mut lacks = Vec::new();
    if stated < deserved {
        lacks.push(format!("it says version {stated} and needs {}", deserved.major));
    }
    let period = counted(old.notice_days.into(), "day");
    let end = |given: Date| given.saturating_add(jiff::Span::new().days(old.notice_days));
    match new.notice_given.filter(|_| old.notice_days > 0) {
        None if old.notice_days == 0 => {}
        None => lacks.push(format!("consumers are owed {period} of notice; tell them, and add notice_given: {today}")),
        Some(given) if old.notice_given.is_some_and(|earlier| given <= earlier) => {
            lacks.push(format!(
                "the notice of {given} was for an earlier version; tell consumers, and write notice_given: {today}"
            ));
        }
        Some(given) if today < end(given) => {
            lacks.push(format!("the notice of {period}, given on {given}, runs until {}", end(given)))
        }
        Some(_) => {}
    }
    if lacks.is_empty() {
        let notice = if old.notice_days > 0 { format!(", and the notice of {period} has run") } else { String::new() };
        return Ok(Some(format!("the break may be published: the version is {stated}{notice}")));
    }
    Err(printable(&format!("this breaks consumers: {}", lacks.join(", and "))).into_owned())
}
