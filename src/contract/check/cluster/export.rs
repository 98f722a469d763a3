//! Brings back every offending row, with one statement for each check that did not hold.

use super::probe::Subject;
use super::statements::Statements;
use crate::contract::Contract;
use crate::contract::check::row_checks::{RowChecks, Tally};
use crate::error::Result;
use crate::execution::rows::{Spool, SpoolColumn};
use crate::execution::{ClusterRun, has_changed};
use crate::model::value::Cell;
use crate::source::{ClusterCell, Dataset};

/// Some of the rows that may break a check.
pub(super) struct Breach {
    pub subject: Subject,
    /// A condition in SQL.
    pub rows: String,
    /// Otherwise each of them is judged here.
    pub is_certain: bool,
}

/// The local test. `row` has a cell for each column that the checks read.
pub(super) fn offends(checks: &RowChecks<'_>, subject: Subject, row: &[ClusterCell]) -> bool {
    match subject {
        Subject::Type(place) => !checks.bindings.bound[place].admits(row[place].as_cell()),
        Subject::Test(place) => checks.breaks(&checks.tests[place], &|place| row[place].as_cell(), &mut Vec::new()),
    }
}

/// `outline` has the table's types. A table in a cluster has no order, so no row has a number.
pub(super) fn gather(
    contract: &Contract,
    outline: &Dataset,
    (run, statements): (&ClusterRun<'_>, &Statements<'_>),
    (checks, tally): (&RowChecks<'_>, &Tally),
    breaches: &[Breach],
) -> Result<Spool> {
    let columns = outline.columns();
    let spool = Spool::new(columns.iter().map(|column| SpoolColumn::read_as(&column.name, &column.primary)).collect())?;
    let mut writer = spool.writer(0);
    for Breach { subject, rows, is_certain } in breaches {
        let labels = match *subject {
            Subject::Type(place) => checks.broken_type(place, tally),
            Subject::Test(place) => checks.broken_test(place, tally),
        };
        let Some((check, clause)) = labels else { continue };
        run.visit("Gathering", &statements.export(rows), |(cells,): (Vec<ClusterCell>,)| {
            if cells.len() != columns.len() {
                return Err(has_changed());
            }
            let cells: Vec<_> =
                cells.into_iter().zip(columns).map(|(cell, column)| cell.respelled(&column.primary.logical)).collect();
            let checked = || checks.read.iter().map(|(place, _)| cells[*place].clone()).collect::<Vec<_>>();
            if !is_certain && !offends(checks, *subject, &checked()) {
                return Ok(());
            }
            let texts =
                [check, &clause, contract.table.as_deref().unwrap_or_default()].map(|text| Cell::Text(text.as_bytes()));
            writer.add(texts.into_iter().chain([Cell::Null]).chain(cells.iter().map(ClusterCell::as_cell)))
        })?;
    }
    writer.flush()?;
    Ok(spool)
}
