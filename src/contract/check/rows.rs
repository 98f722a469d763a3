//! Puts every check to every row in one pass. Further ones run only to show which keys offend, and to export rows.

use super::answers::Checked;
use super::binding::Bindings;
use super::keys::{BadKeys, Suspects};
use super::reference::Reference;
use super::row_checks::{RowChecks, Tally, check_key_option};
use super::{CheckOptions, export, keys};
use crate::contract::Contract;
use crate::error::Result;
use crate::execution::engine::Backend;
use crate::model::{Assumption, ReadNote};
use crate::source::{Dataset, Source};

pub(super) fn check(
    contract: &Contract,
    source: &Source,
    table: &mut Dataset,
    backend: &dyn Backend,
    options: &CheckOptions,
) -> Result<Checked> {
    let (row_checks, sorters, mut tally) = table.settle(|table| {
        table.progress().begin("Checking", table.name());
        let row_checks = RowChecks::new(contract, table, options);
        let sorters = row_checks.sorters(backend);
        let tallies = table.scan(|| row_checks.tally(), |tally, batch| row_checks.add(tally, batch, &sorters))?;
        let tally = tallies.into_iter().fold(row_checks.tally(), Tally::merge);
        Ok((row_checks, sorters, tally))
    })?;

    check_key_option(table, options)?;

    let mut bad_keys = Vec::new();
    for (test, sorter) in row_checks.tests.iter().zip(sorters) {
        bad_keys.push(match (sorter, Reference::of(contract, test, &row_checks.bindings)) {
            (None, _) => BadKeys::NotOnKeys,
            (Some(sorter), Some(reference)) => reference.orphans(sorter, source, table, options)?,
            (Some(sorter), None) => BadKeys::Found(keys::repeats(sorter, Suspects::new(options))?),
        });
    }
    if bad_keys.iter().filter_map(BadKeys::suspects).any(|suspects| suspects.rows > 0) {
        let tallies = table.settle(|table| {
            table.scan(|| row_checks.tally(), |tally, batch| row_checks.find_suspects(tally, batch, &bad_keys))
        })?;
        let found = tallies.into_iter().fold(row_checks.tally(), Tally::merge);
        tally.add_suspects(&bad_keys, found);
    }

    let offending_rows = match options.rows_output {
        Some(_) => Some(export::gather(contract, table, &row_checks, &tally, &bad_keys)?),
        None => None,
    };
    let notes = reading_notes(table, &row_checks.bindings);
    let mut checked = row_checks.conclude(tally, &bad_keys);
    checked.notes.extend(notes);
    Ok(Checked { offending_rows, ..checked })
}

/// What was assumed in reading. Nothing was of the dates whose format the contract gives.
fn reading_notes(table: &Dataset, bindings: &Bindings<'_>) -> Vec<String> {
    use Assumption::{DayFirst, MonthFirst, TwoDigitYears};
    let mut notes = Vec::new();
    for mut note in table.notes() {
        if let ReadNote::Columns { assumption: DayFirst | MonthFirst | TwoDigitYears, columns } = &mut note {
            columns.retain(|name| !bindings.place(name).is_some_and(|place| bindings.bound[place].is_formatted));
            if columns.is_empty() {
                continue;
            }
        }
        notes.push(note.to_string());
    }
    notes
}
