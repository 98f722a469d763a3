//! The producer's gate: what changed between two contracts, and whether that may be published.
//!
//! Only the two documents are compared; no data is read. The default rules give each change its severity.
//! Where a file has several tables, there is still one report and one version, and a column is named `table.column`.

mod gate;
mod implication;
mod table;

use jiff::civil::Date;

use super::checklist::{Check, Checklist};
use super::{Contract, ContractFile};
use crate::error::Result;
use crate::model::value::LogicalType;
use crate::model::{Change, ChangeKind};
use crate::report::{Schema, SchemaColumn, SchemaComparison, SchemaReport};
use crate::text::{counted, quoted};
use crate::verdict::Rules;
use gate::{Decision, decide};
use table::{Naming, TablePair};

pub(crate) struct ContractChange {
    pub report: SchemaReport,
    /// Why the new contract may not be published, if it may not.
    pub refusal: Option<String>,
}

pub(crate) fn compare(old: &ContractFile, new: &ContractFile, today: Date) -> Result<ContractChange> {
    let has_several = old.has_several() || new.has_several();
    let earlier_tables = if has_several { pair_tables(old, new) } else { vec![Some(0)] };
    let mut changes = Vec::new();
    for (place, table) in old.tables().iter().enumerate() {
        if !earlier_tables.contains(&Some(place)) {
            changes.push(Naming::of(table, true).of_table(ChangeKind::GuaranteeWithdrawn, "was removed"));
        }
    }
    let mut predecessors = Vec::new();
    for (table, earlier) in new.tables().iter().zip(earlier_tables) {
        let naming = Naming::of(table, has_several);
        let Some(earlier) = earlier else {
            changes.push(naming.of_table(ChangeKind::GuaranteeAdded, "was added"));
            predecessors.extend(table.columns.iter().map(|_| None));
            continue;
        };
        let pair = TablePair::new(&old.tables()[earlier], table, naming);
        changes.extend(pair.changes());
        let columns_before: usize = old.tables()[..earlier].iter().map(|table| table.columns.len()).sum();
        predecessors.extend(pair.predecessors.iter().map(|place| place.map(|place| columns_before + place)));
    }
    let [old_schema, new_schema] = [old, new].map(|file| schema(file, has_several));

    // The version, the notice and the owner are the file's, and each table has them alike.
    let (old, new) = (old.first(), new.first());
    changes.extend(notice_change(old, new));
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
    let comparison = SchemaComparison { old: old_schema, new: new_schema, predecessors, findings, notes };
    Ok(ContractChange { report: SchemaReport::new(comparison, old.version)?, refusal })
}

impl ContractChange {
    /// The gate as one check, for JUnit.
    pub fn checklist(&self, new: &ContractFile) -> Checklist {
        let mut sentences = Vec::new();
        if let Some(reason) = &self.refusal {
            sentences.push(reason.as_str());
        }
        for finding in self.report.findings() {
            sentences.push(finding.change().description());
        }
        let check = Check::new("change", &[], Some(self.refusal.is_none()), sentences.join(". "));
        Checklist { title: new.title(), ..Checklist::new(new.first(), vec![check]) }
    }
}

/// For each new table, the place of the old one that it continues: by physical name, or else by name.
fn pair_tables(old: &ContractFile, new: &ContractFile) -> Vec<Option<usize>> {
    let is_in_same_place: fn(&Contract, &Contract) -> bool = |old, new| old.table == new.table;
    let has_same_name: fn(&Contract, &Contract) -> bool = |old, new| old.own_names().last() == new.own_names().last();
    let mut earlier = vec![None; new.tables().len()];
    let mut is_taken = vec![false; old.tables().len()];
    for is_same in [is_in_same_place, has_same_name] {
        for (table, earlier) in new.tables().iter().zip(&mut earlier).filter(|(_, earlier)| earlier.is_none()) {
            *earlier = (0..is_taken.len()).find(|&place| !is_taken[place] && is_same(&old.tables()[place], table));
            if let Some(place) = *earlier {
                is_taken[place] = true;
            }
        }
    }
    earlier
}

fn schema(file: &ContractFile, has_several: bool) -> Schema {
    let mut columns = Vec::new();
    for table in file.tables() {
        let naming = Naming::of(table, has_several);
        for field in &table.columns {
            let logical = match &field.data_type {
                Some(data_type) => data_type.logical.clone(),
                None => LogicalType::Null,
            };
            columns.push(SchemaColumn { name: naming.column(&field.name), logical });
        }
    }
    Schema { source: file.first().source.clone(), columns }
}

fn notice_change(old: &Contract, new: &Contract) -> Option<Change> {
    if old.notice_days == new.notice_days {
        return None;
    }
    let kind =
        if new.notice_days < old.notice_days { ChangeKind::GuaranteeWithdrawn } else { ChangeKind::GuaranteeAdded };
    let [from, to] = [old, new].map(|contract| counted(contract.notice_days.into(), "day"));
    Some(Change::of_dataset(kind, format!("The notice period went from {from} to {to}")))
}
