//! Writes one dataset's differing rows, in the format that the file's name asks for.

use std::path::Path;

use super::flat::FlatLayout;
use super::format::ExportFormat;
use super::workbook::{DatasetSheet, write_workbook};
use super::{csv, json_lines, parquet};
use crate::atomic_file;
use crate::error::{Error, Result};
use crate::execution::rows::record::Cells;
use crate::progress::Progress;

/// Returns what did not fit, which only a workbook has limits for.
pub(crate) fn write_rows(dataset: DatasetSheet, path: &Path, progress: &Progress) -> Result<Vec<String>> {
    let format = ExportFormat::of(path)?;
    if format == ExportFormat::Workbook {
        return write_workbook(&[dataset], path, progress);
    }
    let rows = dataset.rows.ok_or_else(|| Error::usage("no rows were compared"))?;
    let flat = FlatLayout::new(rows.layout());
    progress.begin("Writing", &path.to_string_lossy());
    atomic_file::write_with(path, |file| match format {
        ExportFormat::JsonLines => rows.visit_all(progress, |entry| json_lines::write_row(file, rows.layout(), entry)),
        ExportFormat::Parquet => {
            let mut writer = parquet::Writer::new(file, parquet::schema(&flat))?;
            rows.visit_all(progress, |entry| {
                writer.add(&flat.labels(entry), flat.cells(entry, &flat.addresses(entry)))
            })?;
            writer.finish()
        }
        ExportFormat::Csv | ExportFormat::Workbook => {
            let mut is_ascii = true;
            rows.visit_all(progress, |entry| {
                is_ascii = is_ascii && entry.records.iter().flat_map(|record| Cells(record)).all(csv::is_ascii);
                Ok(())
            })?;
            csv::write_header(file, &flat.names, is_ascii)?;
            rows.visit_all(progress, |entry| {
                csv::write_row(file, &flat.labels(entry), flat.cells(entry, &flat.addresses(entry)))
            })
        }
    })?;
    Ok(Vec::new())
}
