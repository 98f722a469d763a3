//! The producer's gate: what changed between two contracts, and whether that may be published.
//!
//! Only the two documents are compared; no data is read. The default rules give each change its severity.

use hashbrown::HashMap;
use jiff::civil::Date;

use super::checklist::{Check, Checklist};
use super::{Allowance, Clause, Contract, Field, Guarantee, renames};
use crate::error::Result;
use crate::model::value::{Cell, LogicalType};
use crate::model::{Change, ChangeKind};
use crate::report::{Schema, SchemaColumn, SchemaComparison, SchemaReport};
use crate::text::{counted, printable, quoted, some_quoted};
use crate::verdict::{Finding, Gate, Rules};

pub(crate) struct ContractChange {
    pub report: SchemaReport,
    /// Why the new contract may not be published, if it may not.
    pub refusal: Option<String>,
}

pub(crate) fn compare(old: &Contract, new: &Contract, today: Date) -> Result<ContractChange> {
    let pair = ContractPair::new(old, new);
    let mut changes = pair.column_changes();
    changes.extend(pair.guarantee_changes());
    changes.extend(table_changes(old, new));
    let rules = Rules::default();
    let findings: Vec<_> = changes.into_iter().map(|change| rules.classify(change)).collect();

    let mut notes = Vec::new();
    let mut refusal = None;
    match decide(old, new, &findings, today) {
        Decision::Publish => {}
        Decision::PublishWithNote(note) => notes.push(note),
        Decision::Refuse(reason) => {
            notes.push(format!("refused: {reason}"));
            refusal = Some(reason);
        }
    }
    if old.owner != new.owner {
        notes.push(format!("the owner is now {}", new.owner.as_deref().map_or("unnamed".into(), quoted)));
    }
    let comparison =
        SchemaComparison { old: schema(old), new: schema(new), predecessors: pair.predecessors, findings, notes };
    Ok(ContractChange { report: SchemaReport::new(comparison, old.version)?, refusal })
}

impl ContractChange {
    /// The gate as one check, for JUnit.
    pub fn checklist(&self, new: &Contract) -> Checklist {
        let mut sentences = Vec::new();
        if let Some(reason) = &self.refusal {
            sentences.push(reason.as_str());
        }
        for finding in self.report.findings() {
            sentences.push(finding.change().description());
        }
        Checklist::new(new, vec![Check::new("change", &[], Some(self.refusal.is_none()), sentences.join(". "))])
    }
}

fn schema(contract: &Contract) -> Schema {
    let mut columns = Vec::new();
    for field in &contract.columns {
        let logical = match &field.data_type {
            Some(data_type) => data_type.logical.clone(),
            None => LogicalType::Null,
        };
        columns.push(SchemaColumn { name: field.name.clone(), logical });
    }
    Schema { source: contract.source.clone(), columns }
}

/// Two contracts, and which old column is which new one.
struct ContractPair<'a> {
    old: &'a Contract,
    new: &'a Contract,
    /// For each new column, the place of the old one that it continues.
    predecessors: Vec<Option<usize>>,
    /// The new name of each old column that is still there.
    new_names: HashMap<&'a str, &'a str>,
}

impl<'a> ContractPair<'a> {
    fn new(old: &'a Contract, new: &'a Contract) -> Self {
        let mut predecessors = Vec::new();
        for field in &new.columns {
            predecessors.push(old.columns.iter().position(|earlier| earlier.name == field.name));
        }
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
        Self { old, new, predecessors, new_names }
    }

    fn added_columns(&self) -> Vec<&'a str> {
        let columns = self.new.columns.iter().zip(&self.predecessors);
        columns.filter(|(_, predecessor)| predecessor.is_none()).map(|(field, _)| field.name.as_str()).collect()
    }

    fn column_changes(&self) -> Vec<Change> {
        let mut changes = Vec::new();
        for field in &self.old.columns {
            if !self.new_names.contains_key(field.name.as_str()) {
                changes.push(Change::of_column(ChangeKind::ColumnRemoved, &field.name, "was removed"));
            }
        }
        for name in self.added_columns() {
            if self.new.requires_value(name) {
                let predicate = "was added, and every row must fill it";
                changes.push(Change::of_column(ChangeKind::RequiredColumnAdded, name, predicate));
            } else {
                changes.push(Change::of_column(ChangeKind::ColumnAdded, name, "was added"));
            }
        }
        for (new, predecessor) in self.new.columns.iter().zip(&self.predecessors) {
            let Some(place) = *predecessor else { continue };
            let old = &self.old.columns[place];
            if let Some(change) = type_change(old, new) {
                changes.push(change);
            }
            if old.name != new.name {
                changes.push(Change::of_rename(&old.name, &new.name, ""));
            }
        }
        changes
    }

    /// What stood on a column that came or went is told with that column, and not here.
    fn guarantee_changes(&self) -> Vec<Change> {
        let before: Vec<_> = self.old.clauses.iter().filter_map(|clause| self.under_new_names(clause)).collect();
        let after = &self.new.clauses;
        let follows_from =
            |clause: &Clause, others: &[Clause]| others.iter().any(|other| other.implies(clause, self.new));

        let mut changes = Vec::new();
        let withdrawn: Vec<_> = before.iter().filter(|clause| !follows_from(clause, after)).collect();
        for clause in &withdrawn {
            let predicate = match after.iter().find(|next| next.replaces(clause)) {
                Some(next) => describe_replacement(clause, next),
                None => format!("no longer promises {clause}"),
            };
            changes.push(clause.change(ChangeKind::GuaranteeWithdrawn, predicate));
        }
        let added = self.added_columns();
        for clause in after {
            let is_on_added_columns =
                !clause.columns.is_empty() && clause.columns.iter().all(|name| added.contains(&name.as_str()));
            let is_replacement = withdrawn.iter().any(|earlier| clause.replaces(earlier));
            if !is_on_added_columns && !is_replacement && !follows_from(clause, &before) {
                changes.push(clause.change(ChangeKind::GuaranteeAdded, format!("now promises {clause}")));
            }
        }
        changes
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

fn type_change(old: &Field, new: &Field) -> Option<Change> {
    let (kind, predicate) = match (&old.data_type, &new.data_type) {
        (Some(from), Some(to)) if to.refines(from) => {
            (ChangeKind::GuaranteeAdded, format!("now promises the type {to}"))
        }
        (Some(from), Some(to)) if !from.is_same(to) => {
            (ChangeKind::TypeChangedIncompatible, format!("changed type from {from} to {to}"))
        }
        (Some(from), None) => (ChangeKind::GuaranteeWithdrawn, format!("no longer promises the type {from}")),
        (None, Some(to)) => (ChangeKind::GuaranteeAdded, format!("now promises the type {to}")),
        _ => return None,
    };
    Some(Change::of_column(kind, &new.name, predicate))
}

fn describe_replacement(old: &Clause, new: &Clause) -> String {
    let both_strict = old.allowance.is_none() && new.allowance.is_none();
    match (&old.guarantee, &new.guarantee) {
        (Guarantee::Among(before), Guarantee::Among(after)) if both_strict => {
            let gained: Vec<_> = after.iter().filter(|value| !before.contains(value)).collect();
            format!("may now also hold {}", some_quoted(&gained))
        }
        _ => format!("promised {old}, and now promises {new}"),
    }
}

fn table_changes(old: &Contract, new: &Contract) -> Vec<Change> {
    let mut changes = Vec::new();
    let differ = |old: &Option<String>, new: &Option<String>| old.is_some() && old != new;
    if differ(&old.table, &new.table) || differ(&old.schema, &new.schema) {
        let [from, to] = [old, new].map(|contract| quoted(&contract.qualified_name().unwrap_or_default()));
        let description = format!("The table moved from {from} to {to}");
        changes.push(Change::of_dataset(ChangeKind::GuaranteeWithdrawn, description));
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
    /// `predicate` completes "Column 'name' …" or "The table …".
    fn change(&self, kind: ChangeKind, predicate: String) -> Change {
        match &self.columns[..] {
            [column] => Change::of_column(kind, column, predicate),
            _ => Change::of_dataset(kind, format!("The table {predicate}")),
        }
    }

    /// Whether it is the same kind of promise in the same place, so that the two read as one change.
    fn replaces(&self, earlier: &Self) -> bool {
        let same_place = earlier.columns == self.columns || earlier.guarantee == Guarantee::PrimaryKey;
        let is_unchecked = matches!(earlier.guarantee, Guarantee::Unchecked { .. });
        earlier.check() == self.check() && same_place && !is_unchecked
    }

    /// Whether data that keeps this clause must keep `weaker` too.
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
        if self.allowance.is_some() && weaker.allowance.is_none() {
            return false;
        }
        if !Allowance::implies(self.allowance.as_ref(), weaker.allowance.as_ref()) {
            return false;
        }
        match (&self.guarantee, &weaker.guarantee) {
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

enum Decision {
    Publish,
    PublishWithNote(String),
    Refuse(String),
}

/// A break may be published only under a new major version, and after notice.
fn decide(old: &Contract, new: &Contract, findings: &[Finding], today: Date) -> Decision {
    let stated = new.version;
    if stated < old.version {
        return Decision::Refuse(format!("the version went back from {} to {stated}", old.version));
    }
    let bump = findings.iter().filter_map(Finding::severity).max();
    let deserved = old.version.bumped(bump).unwrap_or(old.version);
    if Gate::Major.refusal(findings).is_none() {
        if stated < deserved {
            let note = format!("nothing breaks; it says version {stated}, and deserves {deserved}");
            return Decision::PublishWithNote(note);
        }
        return Decision::Publish;
    }

    let mut lacks = Vec::new();
    if stated < deserved {
        lacks.push(format!("it says version {stated} and needs {}", deserved.major));
    }
    if let Some(lack) = notice_owed(old, new, today) {
        lacks.push(lack);
    }
    if !lacks.is_empty() {
        return Decision::Refuse(printable(&format!("this breaks consumers: {}", lacks.join(", and "))).into_owned());
    }
    let mut note = format!("the break may be published: the version is {stated}");
    if old.notice_days > 0 {
        note += &format!(", and the notice of {} has run", counted(old.notice_days.into(), "day"));
    }
    Decision::PublishWithNote(note)
}

/// The notice period is the old contract's, which is the one that consumers were promised.
fn notice_owed(old: &Contract, new: &Contract, today: Date) -> Option<String> {
    if old.notice_days == 0 {
        return None;
    }
    let period = counted(old.notice_days.into(), "day");
    let Some(given) = new.notice_given else {
        return Some(format!("consumers are owed {period} of notice; tell them, and add notice_given: {today}"));
    };
    if old.notice_given.is_some_and(|earlier| given <= earlier) {
        return Some(format!(
            "the notice of {given} was for an earlier version; tell consumers, and write notice_given: {today}"
        ));
    }
    let end = given.saturating_add(jiff::Span::new().days(old.notice_days));
    if today < end {
        return Some(format!("the notice of {period}, given on {given}, runs until {end}"));
    }
    None
}
