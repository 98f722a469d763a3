//! The outcome of holding data, or a consumer's needs, against a contract.

use serde::Serialize;

use super::{Clause, Contract};
use crate::execution::rows::Key;
use crate::text::counted;
use crate::verdict::Version;

#[derive(Debug, Serialize)]
pub(crate) struct Checklist {
    pub(super) contract: String,
    pub(super) table: Option<String>,
    pub(super) version: Version,
    pub(super) owner: Option<String>,
    pub(super) source: Option<String>,
    pub(super) rows: Option<u64>,
    pub(super) strict: bool,
    pub(super) checks: Vec<Check>,
    pub(super) notes: Vec<String>,
    #[serde(skip)]
    pub(super) title: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Schema,
    Behaviour,
}

#[derive(Debug, Serialize)]
pub(super) struct Check {
    pub check: &'static str,
    /// The columns of a composite key are joined by commas.
    pub column: Option<String>,
    pub kind: Kind,
    /// `None` if it could not run.
    pub passes: Option<bool>,
    pub bad_rows: Option<u64>,
    pub examples: Vec<Example>,
    /// Safe to print.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Example {
    /// Counted from 1, without the header. A profile knows none.
    pub row: Option<u64>,
    pub value: Option<String>,
    /// The row's key, if the table has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Key>,
}

/// The headings that checks stand under, in order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Failed,
    Alert,
    NotChecked,
    Passed,
}

impl Check {
    pub fn new(check: &'static str, columns: &[String], passes: Option<bool>, message: String) -> Self {
        let is_schema = matches!(check, "table" | "column" | "type" | "not_null" | "primary_key" | "unique" | "change");
        Self {
            check,
            column: if columns.is_empty() { None } else { Some(columns.join(", ")) },
            kind: if is_schema { Kind::Schema } else { Kind::Behaviour },
            passes,
            bad_rows: if passes == Some(true) { Some(0) } else { None },
            examples: Vec::new(),
            message,
            renamed_to: None,
        }
    }

    pub fn not_run(clause: &Clause, reason: impl std::fmt::Display) -> Self {
        Self::new(clause.check(), &clause.columns, None, format!("{clause}: {reason}"))
    }

    /// Judges a clause by how many of `rows` break it.
    pub fn counted(clause: &Clause, bad_rows: u64, rows: u64, examples: Vec<Example>) -> Self {
        let passes = clause.tolerates(bad_rows, rows);
        let is_row_count = clause.guarantee == super::Guarantee::RowCount;
        let message = match bad_rows {
            _ if is_row_count => format!("promises {clause}, and has {}", counted(rows, "row")),
            0 => format!("promises {clause}"),
            1 => format!("1 row breaks the promise of {clause}"),
            _ => format!("{} break the promise of {clause}", counted(bad_rows, "row")),
        };
        let check = Self::new(clause.check(), &clause.columns, Some(passes), message);
        let bad_rows = if is_row_count { None } else { Some(bad_rows) };
        Self { bad_rows, examples, ..check }
    }
}

impl Checklist {
    pub(super) fn new(contract: &Contract, checks: Vec<Check>) -> Self {
        Self {
            contract: contract.source.clone(),
            table: contract.table.clone(),
            version: contract.version,
            owner: contract.owner.clone(),
            source: None,
            rows: None,
            strict: false,
            checks,
            notes: Vec::new(),
            title: contract.title(),
        }
    }

    pub(super) fn standing(&self, check: &Check) -> Standing {
        match check.passes {
            Some(true) => Standing::Passed,
            Some(false) if self.strict || check.kind == Kind::Schema => Standing::Failed,
            Some(false) => Standing::Alert,
            None => Standing::NotChecked,
        }
    }

    pub(super) fn with(&self, standing: Standing) -> impl Iterator<Item = &Check> {
        self.checks.iter().filter(move |check| self.standing(check) == standing)
    }

    pub fn passes(&self) -> bool {
        self.refusal().is_none()
    }

    pub fn not_checked(&self) -> usize {
        self.with(Standing::NotChecked).count()
    }

    /// Why a gate must refuse, if it must.
    pub fn refusal(&self) -> Option<String> {
        refusal(std::slice::from_ref(self), &self.title)
    }
}

/// The outcome for every table of one file.
pub(crate) struct Checklists {
    pub(super) title: String,
    pub(super) source: String,
    /// At least one.
    pub(super) tables: Vec<Checklist>,
}

impl Checklists {
    pub fn not_checked(&self) -> usize {
        self.tables.iter().map(Checklist::not_checked).sum()
    }

    pub fn refusal(&self) -> Option<String> {
        refusal(&self.tables, &self.title)
    }
}

impl From<Checklist> for Checklists {
    fn from(list: Checklist) -> Self {
        Self { title: list.title.clone(), source: list.source.clone().unwrap_or_default(), tables: vec![list] }
    }
}

fn refusal(lists: &[Checklist], title: &str) -> Option<String> {
    let failed: usize = lists.iter().map(|list| list.with(Standing::Failed).count()).sum();
    let not_run: usize = lists.iter().filter(|list| list.strict).map(Checklist::not_checked).sum();
    let checks = |count| format!("{} of the contract {title}", counted(count as u64, "check"));
    match (failed, not_run) {
        (0, 0) => None,
        (0, _) => Some(format!("{} could not run", checks(not_run))),
        (_, 0) => Some(format!("{} failed", checks(failed))),
        _ => Some(format!("{} failed, and {not_run} could not run", checks(failed))),
    }
}
