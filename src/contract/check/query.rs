//! Runs the SQL quality rules of a standard contract. Each query is opened as a source, so it can only read.

use super::{CheckOptions, placeholders};
use crate::contract::checklist::Check;
use crate::contract::{Clause, Contract, Guarantee};
use crate::error::{Error, ErrorKind, Result};
use crate::model::value::Cell;
use crate::source::{self, Dataset, Opened, ReadOptions, Source};
use crate::text::{counted, quoted};

/// The one value that a query gave.
struct Answer {
    /// A flag is 1 or 0.
    number: Option<f64>,
    spelled: Option<String>,
}

/// A query that fails is a check that could not run.
pub(super) fn check_all(contract: &Contract, source: &Source, options: &CheckOptions) -> Result<Vec<Check>> {
    let mut checks = Vec::new();
    for clause in &contract.clauses {
        let (Guarantee::Query { sql, .. }, Some(allowance)) = (&clause.guarantee, &clause.allowance) else { continue };
        checks.push(match run(sql, clause, source, options) {
            Ok(Answer { number: Some(number), spelled: Some(spelled) }) => {
                let message = format!("promises {clause}, and it gives {spelled}");
                let check = Check::new(clause.check(), &clause.columns, Some(allowance.admits(number)), message);
                Check { bad_rows: None, ..check }
            }
            Ok(Answer { spelled, .. }) => {
                let given = spelled.as_deref().map_or("null".into(), quoted);
                Check::not_run(clause, format_args!("it gives {given}, which is no number or flag"))
            }
            Err(error) if error.kind() == ErrorKind::Cancelled => return Err(error),
            Err(error) => Check::not_run(clause, error.cause()),
        });
    }
    Ok(checks)
}

fn run(sql: &str, clause: &Clause, source: &Source, options: &CheckOptions) -> Result<Answer> {
    let table = source.sql_table().ok_or_else(|| Error::usage("SQL runs only where the source is a database"))?;
    if options.reading.schema_only {
        return Err(Error::usage("no query runs under --schema-only"));
    }
    let sql = placeholders::fill(sql, &table, clause.columns.first().map(String::as_str))?;
    let no_query = || Error::usage("only a SELECT is run");
    let query = source.sibling_query(&sql).ok_or_else(no_query)?;
    // The options for reading the table, such as its words for null, are not for this.
    let reading = ReadOptions { progress: options.reading.read.progress.clone(), ..ReadOptions::default() };
    match source::open(&query, &reading)? {
        Opened::Dataset(mut result) => only_value(&mut result),
        Opened::Profile(_) => Err(no_query()),
    }
}

fn only_value(result: &mut Dataset) -> Result<Answer> {
    let parts = result.settle(|result| {
        result.scan(
            || (0, None),
            |(rows, answer), batch| {
                *rows += batch.rows() as u64;
                if let ([column], 1) = (result.columns(), batch.rows()) {
                    let values = batch.read_as(0, &column.primary)?;
                    let cell = values.cell(0);
                    let is_number = matches!(cell, Cell::Int(_) | Cell::Float(_) | Cell::Exact(..));
                    let spelled = cell.spell(&column.primary.logical).map(String::from);
                    *answer = Some(Answer { number: cell.nearest().filter(|_| is_number), spelled });
                }
                Ok(())
            },
        )
    })?;
    let rows: u64 = parts.iter().map(|(rows, _)| rows).sum();
    let answer = parts.into_iter().find_map(|(_, answer)| answer).filter(|_| rows == 1);
    answer.ok_or_else(|| {
        let columns = counted(result.columns().len() as u64, "column");
        Error::usage(format_args!("it gives {} of {columns}, and not one value", counted(rows, "row")))
    })
}
