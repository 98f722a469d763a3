//! Gathers every offending row in a pass of its own, once for each clause that it breaks.

use std::collections::BTreeMap;

use super::keys::{BadKeys, Suspects};
use super::offenders::first_row;
use super::row_checks::{RowChecks, Tally, cells_in};
use crate::contract::{Contract, Guarantee};
use crate::error::Result;
use crate::execution::rows::{Spool, SpoolColumn};
use crate::model::value::{Cell, Column, LogicalType};
use crate::source::{Batch, Dataset, Scan, Variant};

/// The columns that come before a row's own.
pub(super) fn labels() -> [SpoolColumn; 4] {
    [
        SpoolColumn::plain("broken_check", LogicalType::STRING),
        SpoolColumn::plain("broken_clause", LogicalType::STRING),
        SpoolColumn::plain("source_table", LogicalType::STRING),
        SpoolColumn::plain("source_row", LogicalType::INT64),
    ]
}

/// A check that did not pass.
struct Breach<'a> {
    check: &'static str,
    clause: String,
    cause: Cause<'a>,
}

enum Cause<'a> {
    /// The type of the binding in this place.
    Type(usize),
    /// The test in this place, with its offending keys if it is on keys.
    Test(usize, Option<&'a Suspects>),
}

struct Export<'a> {
    checks: &'a RowChecks<'a>,
    breaches: Vec<Breach<'a>>,
    table: &'a str,
    batches: &'a BTreeMap<usize, u64>,
}

pub(super) fn gather(
    contract: &Contract,
    table: &mut Dataset,
    checks: &RowChecks<'_>,
    tally: &Tally,
    bad_keys: &[BadKeys],
) -> Result<Spool> {
    let breaches = breaches(checks, tally, bad_keys);
    let export =
        Export { checks, breaches, table: contract.table.as_deref().unwrap_or_default(), batches: &tally.batches };
    // The columns that the contract leaves out are read for the first time, so their types may prove wrong.
    table.settle(|table| {
        let mut variants: Vec<_> = table.columns().iter().map(|column| column.primary.clone()).collect();
        for (place, variant) in &checks.read {
            variants[*place] = variant.clone();
        }
        let columns = table.columns().iter().zip(&variants);
        let spool = Spool::new(columns.map(|(column, variant)| SpoolColumn::read_as(&column.name, variant)).collect())?;
        if !export.breaches.is_empty() {
            table.progress().begin("Gathering", table.name());
            table.scan(|| (), |(), batch| export.add(batch, &variants, &spool))?;
        }
        Ok(spool)
    })
}

fn breaches<'a>(checks: &RowChecks<'_>, tally: &Tally, bad_keys: &'a [BadKeys]) -> Vec<Breach<'a>> {
    let mut breaches = Vec::new();
    for place in 0..checks.bindings.bound.len() {
        breaches.extend(checks.broken_type(place, tally).map(|(check, clause)| Breach {
            check,
            clause,
            cause: Cause::Type(place),
        }));
    }
    for (place, bad_keys) in bad_keys.iter().enumerate() {
        let cause = Cause::Test(place, bad_keys.suspects());
        breaches.extend(checks.broken_test(place, tally).map(|(check, clause)| Breach { check, clause, cause }));
    }
    breaches
}

impl Export<'_> {
    /// `variants` says how each column of the source is read.
    fn add(&self, batch: &mut Batch<'_>, variants: &[Variant], spool: &Spool) -> Scan<()> {
        let all = variants.iter().enumerate().map(|(place, variant)| batch.read_as(place, variant));
        let all = all.collect::<Scan<Vec<_>>>()?;
        let checked: Vec<_> = self.checks.read.iter().map(|(place, _)| all[*place].clone()).collect();
        let first_row = first_row(self.batches, batch.index());
        let mut writer = spool.writer(batch.index());
        let mut buffer = Vec::new();
        for row in 0..batch.rows() {
            for breach in &self.breaches {
                if self.offends(&breach.cause, &checked, row, &mut buffer) {
                    let texts = [breach.check, &breach.clause, self.table].map(|text| Cell::Text(text.as_bytes()));
                    let labels = texts.into_iter().chain([Cell::Int(first_row as i64 + row as i64)]);
                    writer.add(labels.chain(all.iter().map(|column| column.cell(row))))?;
                }
            }
        }
        Ok(writer.flush()?)
    }

    fn offends(&self, cause: &Cause<'_>, columns: &[Column], row: usize, buffer: &mut Vec<u8>) -> bool {
        match *cause {
            Cause::Type(place) => !self.checks.bindings.bound[place].admits(columns[place].cell(row)),
            Cause::Test(place, None) => self.checks.breaks(&self.checks.tests[place], &cells_in(columns, row), buffer),
            Cause::Test(place, Some(suspects)) => {
                let test = &self.checks.tests[place];
                match self.checks.key(columns, test, row, buffer) {
                    Some(hash) => suspects.contains(hash),
                    None => test.clause.guarantee == Guarantee::PrimaryKey,
                }
            }
        }
    }
}
