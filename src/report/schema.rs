//! The report on two declared schemas, such as those of two contracts.
//!
//! No data lies behind them, so it has no profiles and no rows. It reads as a report on data does,
//! and its JSON has the same keys.

use super::assessment::Assessment;
use super::columns::{ColumnDiff, ModifiedColumns, Status};
use super::contents::Contents;
use super::json::{self, DeclaredDataset};
use super::markdown;
use super::terminal::{self, Terminal};
use crate::error::Result;
use crate::model::value::LogicalType;
use crate::verdict::{Finding, Version};

pub(crate) struct Schema {
    pub source: String,
    pub columns: Vec<SchemaColumn>,
}

pub(crate) struct SchemaColumn {
    pub name: String,
    pub logical: LogicalType,
}

/// The facts that a [`SchemaReport`] is made from.
pub(crate) struct SchemaComparison {
    pub old: Schema,
    pub new: Schema,
    /// For each new column, the place of the old one that it continues.
    pub predecessors: Vec<Option<usize>>,
    pub findings: Vec<Finding>,
    pub notes: Vec<String>,
}

impl SchemaComparison {
    /// In the new version's order, with the removed columns last.
    fn columns(&self) -> Vec<ColumnDiff> {
        let modified = ModifiedColumns::named_by(self.findings.iter().map(Finding::change));
        let mut is_removed = vec![true; self.old.columns.len()];
        let mut columns = Vec::new();
        for (new, predecessor) in self.new.columns.iter().zip(&self.predecessors) {
            let Some(place) = *predecessor else {
                columns.push(ColumnDiff::declared(Status::Added, &new.name, &new.name, [None, Some(&new.logical)]));
                continue;
            };
            is_removed[place] = false;
            let old = &self.old.columns[place];
            // A declaration is all that there is to compare.
            let status = modified.status_of_pair(&old.name, &new.name, true);
            columns.push(ColumnDiff::declared(status, &old.name, &new.name, [Some(&old.logical), Some(&new.logical)]));
        }
        for (old, is_removed) in self.old.columns.iter().zip(is_removed) {
            if is_removed {
                columns.push(ColumnDiff::declared(Status::Removed, &old.name, &old.name, [Some(&old.logical), None]));
            }
        }
        columns
    }
}

pub(crate) struct SchemaReport {
    schemas: [Schema; 2],
    columns: Vec<ColumnDiff>,
    assessment: Assessment,
}

impl SchemaReport {
    pub fn new(comparison: SchemaComparison, current_version: Version) -> Result<Self> {
        Ok(Self {
            columns: comparison.columns(),
            assessment: Assessment::new(comparison.findings, None, comparison.notes, current_version)?,
            schemas: [comparison.old, comparison.new],
        })
    }

    pub fn findings(&self) -> &[Finding] {
        &self.assessment.findings
    }

    pub fn to_text(&self, terminal: Terminal) -> String {
        terminal::render(&self.contents(terminal.verbose), terminal)
    }

    pub fn to_markdown(&self) -> String {
        markdown::render(&self.contents(false))
    }

    pub fn to_json(&self) -> String {
        json::render(&self.contents(false), self.schemas.each_ref().map(Schema::to_json))
    }

    fn contents(&self, verbose: bool) -> Contents<'_> {
        let schemas = self.schemas.each_ref();
        Contents {
            assessment: &self.assessment,
            sources: schemas.map(|schema| schema.source.as_str()),
            row_counts: None,
            column_counts: schemas.map(|schema| schema.columns.len() as u64),
            columns: &self.columns,
            rows: None,
            verbose,
        }
    }
}

impl Schema {
    fn to_json(&self) -> DeclaredDataset<'_> {
        let mut dataset = DeclaredDataset::new(&self.source);
        for column in &self.columns {
            dataset.add_column(&column.name, &column.logical);
        }
        dataset
    }
}
