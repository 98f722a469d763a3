//! Writes differing rows to a file, a few at a time. The file is replaced whole or not at all.

mod csv;
mod flat;
mod json_lines;
mod parquet;
mod spool;

use std::path::Path;

use super::RowFilter;
use super::compared::Compared;
use super::store::Entry;
use crate::atomic_file;
use crate::error::{Error, Result};
use crate::progress::Progress;
use flat::FlatLayout;
pub(crate) use spool::{Spool, SpoolColumn, write_spools};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ExportFormat {
    Csv,
    JsonLines,
    Parquet,
}

impl ExportFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "parquet" | "pq" => Ok(Self::Parquet),
            _ => Err(Error::usage("rows cannot be written in this format")
                .of(path.display())
                .advise("end the name with .csv, .jsonl or .parquet")),
        }
    }
}

pub(super) fn write(compared: &Compared, filter: RowFilter, path: &Path, progress: &Progress) -> Result<()> {
    let format = ExportFormat::of(path)?;
    let store = compared.rows.store(None, progress)?;
    let flat = FlatLayout::new(&compared.layout);
    progress.begin("Writing", &path.to_string_lossy());
    let for_each_row = |write: &mut dyn FnMut(&Entry<'_>) -> Result<()>| {
        let total = store.count(filter) as f64;
        let mut written = 0.0;
        store.visit(filter, 0..u64::MAX, |entry| {
            written += 1.0;
            progress.advance(written / total)?;
            write(entry)
        })
    };
    atomic_file::write_with(path, |file| match format {
        ExportFormat::Csv => {
            csv::write_header(file, &flat.names)?;
            for_each_row(&mut |entry| csv::write_row(file, &flat.labels(entry), flat.cells(entry)))
        }
        ExportFormat::JsonLines => for_each_row(&mut |entry| json_lines::write_row(file, &compared.layout, entry)),
        ExportFormat::Parquet => {
            let mut writer = parquet::Writer::new(file, parquet::schema(&flat))?;
            for_each_row(&mut |entry| writer.add(&flat.labels(entry), flat.cells(entry)))?;
            writer.finish()
        }
    })
}
