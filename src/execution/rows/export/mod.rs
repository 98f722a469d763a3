//! Writes rows to a file, a few at a time. The file is replaced whole or not at all.

mod csv;
mod differing;
mod flat;
mod format;
mod json_lines;
mod parquet;
mod sheet;
mod spool;
mod workbook;

pub(crate) use differing::write_rows;
pub(crate) use format::ExportFormat;
pub(crate) use spool::{Spool, SpoolColumn, write_spools};
pub(crate) use workbook::{DatasetSheet, WORKBOOK_AUTHOR, write_workbook};
