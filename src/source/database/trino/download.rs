//! Brings a table's rows to this machine. They come as the same cells that the cluster compares.

use super::cell::ClusterCell;
use super::part::ClusterTable;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Format, ReadNote};
use crate::source::format::csv::Delimited;
use crate::source::format::spool::Spool;
use crate::source::options::ReadOptions;
use crate::source::reader::{Field, Reader, SourceInfo, Stated};

/// Every row, or only the first `most`. For none, the cluster is not asked.
pub(in crate::source) fn download(
    table: &ClusterTable,
    most: Option<u64>,
    options: &ReadOptions,
) -> Result<Box<dyn Reader>> {
    let mut spool = Spool::new(&options.progress);
    if most != Some(0) {
        let limit = most.map(|rows| format!(" LIMIT {rows}")).unwrap_or_default();
        let statement = format!("SELECT {}\nFROM {}{limit}", table.cells(), table.from);
        table.cluster.visit(&statement, "Downloading", &options.progress, |(cells,): (Vec<ClusterCell>,)| {
            if cells.len() != table.columns.len() {
                return Err(Error::new(ErrorKind::Database, "a row has other columns than were asked for"));
            }
            for (cell, column) in cells.into_iter().zip(&table.columns) {
                match cell.respelled(&column.logical).as_cell().spell(&column.logical) {
                    Some(text) => spool.text(text.as_bytes()),
                    None => spool.cell(b""),
                }
            }
            spool.end_row()
        })?;
    }
    let mut info = SourceInfo { format: Format::Trino, ..SourceInfo::default() };
    if most.is_none() {
        info.notes.push(ReadNote::Downloaded(spool.rows()));
    }
    let mut fields = Vec::new();
    for column in &table.columns {
        let stated = Stated::Type { logical: column.logical.clone(), nanos_per_tick: column.nanos_per_tick };
        fields.push(Field {
            required: column.required,
            items: column.items.clone(),
            ..Field::new(&column.name, stated)
        });
    }
    Ok(Box::new(Delimited::of_query(spool.finish()?, fields, info, options)))
}
