//! The families of source, as far as they bear on a comparison.

use serde::{Deserialize, Serialize};

/// Sources of one format can express the same types, so a difference between them is the data's.
/// The names are stored in profiles.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    /// Delimited text, whatever the delimiter.
    Csv,
    /// JSON and JSON Lines.
    Json,
    /// Parquet, Arrow IPC and DuckDB, which share Arrow's types.
    Arrow,
    Workbook,
    Sqlite,
    PostgreSql,
    MySql,
    Trino,
    /// Not recorded: the profile was written by DataSemver 0.8.2.
    #[default]
    #[serde(rename = "")]
    Legacy,
    /// Named in a profile that a later release wrote.
    #[serde(other)]
    Unknown,
}

impl Format {
    /// A database server, whose declared types and constraints are enforced.
    pub fn is_server(self) -> bool {
        matches!(self, Self::PostgreSql | Self::MySql | Self::Trino)
    }
}
