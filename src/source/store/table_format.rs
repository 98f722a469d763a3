//! The table formats that keep their state beside their files, and the marks by which each is known.

use crate::error::{Error, ErrorKind};

pub(crate) const DELTA_LOG: &str = "_delta_log";
pub(in crate::source) const HUDI_TIMELINE: &str = ".hoodie";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::source) enum TableFormat {
    Delta,
    Iceberg,
    Hudi,
}

impl TableFormat {
    /// If the path is or lies in such a mark: the format, and the table's folder, empty or with its last slash.
    pub fn marked_by(path: &str) -> Option<(Self, &str)> {
        let mut rest = path;
        loop {
            let folder = &path[..path.len() - rest.len()];
            let (name, below) = rest.split_once('/').unwrap_or((rest, ""));
            match name {
                DELTA_LOG => return Some((Self::Delta, folder)),
                HUDI_TIMELINE => return Some((Self::Hudi, folder)),
                "metadata" if is_iceberg_metadata(below) => return Some((Self::Iceberg, folder)),
                _ if below.is_empty() => return None,
                _ => rest = below,
            }
        }
    }

    /// For files of such a table that were about to be read as plain parts.
    pub fn refusal(self) -> Error {
        let (table, way_out) = match self {
            Self::Delta => ("a Delta table", "name the table's own folder, and choose rows with --where"),
            Self::Iceberg => {
                ("an Iceberg table", "read the table through Trino, as trino://user@host:port/catalog/schema#table")
            }
            Self::Hudi => ("a Hudi table", "export the version that you mean to Parquet"),
        };
        let cause = format!("these are files of {table}, which also hold rows that were deleted");
        Error::new(ErrorKind::Unsupported, cause).advise(way_out)
    }
}

/// `v3.metadata.json` or `00003-UUID.metadata.json`. People give other files that ending too, but not the number.
pub(in crate::source) fn is_iceberg_metadata(name: &str) -> bool {
    let is_numbered = name.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit());
    is_numbered && !name.contains('/') && name.trim_end_matches(".gz").ends_with(".metadata.json")
}
