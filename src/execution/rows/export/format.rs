//! The formats that rows are written in.

use std::path::Path;

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ExportFormat {
    Csv,
    JsonLines,
    Parquet,
    Workbook,
}

impl ExportFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "parquet" | "pq" => Ok(Self::Parquet),
            "xlsx" => Ok(Self::Workbook),
            _ => Err(Error::usage("rows cannot be written in this format")
                .of(path.display())
                .advise("end the name with .csv, .jsonl, .parquet or .xlsx")),
        }
    }
}
