//! The versions of a Delta table, each as a source.

use std::ops::RangeInclusive;

use jiff::Timestamp;

use super::log::Log;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::source::address::{Address, Source};
use crate::source::table_folder::is_delta_table;

/// While it lives, what was downloaded of the log is kept for each version that is opened.
pub(crate) struct DeltaHistory {
    table: Source,
    log: Log,
    /// Those that can still be read.
    pub versions: RangeInclusive<u64>,
}

impl DeltaHistory {
    /// `None` unless the source is the folder of a Delta table.
    pub fn open(table: &Source, progress: &Progress) -> Result<Option<Self>> {
        let address = table.address()?;
        let (Address::Object { location, member: None } | Address::Delta { location, .. }) = &*address else {
            return Ok(None);
        };
        let open = || -> Result<Option<Self>> {
            if !is_delta_table(location, progress)? {
                return Ok(None);
            }
            if matches!(*address, Address::Delta { .. }) {
                return Err(Error::usage("a history is that of the whole table")
                    .advise("leave out the @, and name any versions after the table, as in v1..v3"));
            }
            let log = Log::open(location, progress)?;
            Ok(Some(Self { table: table.clone(), versions: log.earliest()?..=log.latest, log }))
        };
        open().map_err(|error| error.of(table))
    }

    pub fn source(&self, version: u64) -> Source {
        self.table.at_version(version)
    }

    pub fn time_of(&self, version: u64) -> Result<Timestamp> {
        self.log.time_of(version)
    }
}
