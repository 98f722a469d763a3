//! Asks the kernel which versions a Delta table has, and which files make up one of them.

use std::collections::HashMap;
use std::sync::Arc;

use delta_kernel::history_manager::{HistoryCommitType, get_earliest_commit, latest_version_as_of};
use delta_kernel::scan::state::{DvInfo, ScanFile};
use delta_kernel::{KernelError, Snapshot, SnapshotRef};
use jiff::Timestamp;

use super::engine::LogEngine;
use super::log_files::{LogFiles, ROOT, url_of};
use crate::error::{Error, ErrorKind, Result, contain_panic};
use crate::progress::Progress;
use crate::source::address::{Location, TableVersion};
use crate::source::store::table_format::DELTA_LOG;

/// The length of the number that every file of the log starts with.
const VERSION_DIGITS: usize = 20;

pub(super) struct Log {
    engine: LogEngine,
    pub latest: u64,
}

pub(super) struct DataFile {
    pub location: Location,
    pub length: u64,
    /// Before any was deleted. A writer need not record it.
    pub rows: Option<u64>,
    pub deletions: DvInfo,
    /// By the physical name of the column. A null has no entry.
    pub partition_values: HashMap<String, String>,
}

impl Log {
    pub fn open(table: &Location, progress: &Progress) -> Result<Self> {
        let files = LogFiles::open(table, progress)?;
        let versions = files.listed.iter().filter_map(|file| commit_or_checkpoint(file.location.path()));
        let latest =
            versions.max().ok_or_else(|| Error::damaged("the Delta log is empty").advise("copy the table again"))?;
        Ok(Self { engine: LogEngine(Arc::new(files)), latest })
    }

    /// The first version that can still be read. A table forgets its oldest commits.
    pub fn earliest(&self) -> Result<u64> {
        let log = url_of(&format!("{DELTA_LOG}/"))?;
        ask(|| get_earliest_commit(&self.engine, &log, None, HistoryCommitType::Recreatable))
    }

    /// The latest, without a `version`.
    pub fn snapshot(&self, version: Option<TableVersion>) -> Result<SnapshotRef> {
        let number = match version {
            None => self.latest,
            Some(TableVersion::Number(number)) => number,
            Some(TableVersion::AsOf(time)) => self.version_as_of(time)?,
        };
        if number != self.latest {
            let earliest = self.earliest()?;
            if !(earliest..=self.latest).contains(&number) {
                return Err(Error::new(ErrorKind::NotFound, format_args!("the table has no version {number}"))
                    .advise(format_args!("its versions are v{earliest} to v{}", self.latest)));
            }
        }
        ask(|| Snapshot::builder_for(ROOT).at_version(number).build(&self.engine))
    }

    pub fn time_of(&self, number: u64) -> Result<Timestamp> {
        let snapshot = self.snapshot(Some(TableVersion::Number(number)))?;
        Timestamp::from_millisecond(ask(|| snapshot.get_timestamp(&self.engine))?).map_err(Error::damaged)
    }

    fn version_as_of(&self, time: Timestamp) -> Result<u64> {
        let earliest = self.earliest()?;
        let first_time = self.time_of(earliest)?;
        if time < first_time {
            return Err(Error::new(ErrorKind::NotFound, "the table has no version from that early").advise(
                format_args!("its oldest is v{earliest}, of {first_time:.0}; a copy is dated by when it was made"),
            ));
        }
        let (latest, kind) = (self.snapshot(None)?, HistoryCommitType::Recreatable);
        Ok(ask(|| latest_version_as_of(&latest, &self.engine, time.as_millisecond(), kind))?.version)
    }

    /// In the order in which they were written.
    pub fn files(&self, snapshot: &SnapshotRef) -> Result<Vec<DataFile>> {
        let mut found = ask(|| {
            let scan = snapshot.clone().scan_builder().without_row_transforms().build()?;
            let mut found = Vec::new();
            for batch in scan.scan_metadata(&self.engine)? {
                found = batch?.visit_scan_files(found, Vec::<ScanFile>::push)?;
            }
            Ok(found)
        })?;
        found.sort_by(|a, b| (a.modification_time, &a.path).cmp(&(b.modification_time, &b.path)));
        let data_file = |file: ScanFile| {
            Ok(DataFile {
                location: self.engine.0.locate(&url_of(&file.path)?)?,
                length: u64::try_from(file.size).unwrap_or(0),
                rows: file.stats.map(|stats| stats.num_records),
                deletions: file.dv_info,
                partition_values: file.partition_values,
            })
        };
        found.into_iter().map(data_file).collect()
    }

    /// The places in the file of the rows that are deleted, in rising order.
    pub fn deleted_rows(&self, file: &DataFile) -> Result<Vec<u64>> {
        let root = url_of("")?;
        Ok(ask(|| file.deletions.get_row_indexes(&self.engine, &root))?.unwrap_or_default())
    }

    pub fn progress(&self) -> &Progress {
        &self.engine.0.progress
    }
}

/// The version of a file that shows it to exist, which a checksum does not.
fn commit_or_checkpoint(path: &str) -> Option<u64> {
    let (number, kind) = path.rsplit('/').next()?.split_at_checked(VERSION_DIGITS)?;
    if kind == ".json" || kind == ".checkpoint.parquet" { number.parse().ok() } else { None }
}

fn ask<T>(question: impl FnOnce() -> Result<T, KernelError>) -> Result<T> {
    contain_panic(|| question().map_err(explain))
}

fn explain(error: KernelError) -> Error {
    match error {
        KernelError::Backtraced { source, .. } => explain(*source),
        KernelError::GenericError { ref source } if let Some(own) = source.downcast_ref::<Error>() => own.clone(),
        KernelError::Unsupported(what) => {
            Error::new(ErrorKind::Unsupported, format_args!("this Delta table cannot be read: {what}"))
                .advise("export the version that you mean to Parquet")
        }
        KernelError::FileNotFound(name) => missing_file().at(name),
        other => Error::damaged(format_args!("the Delta log cannot be read: {}", other.to_string().replace(ROOT, "")))
            .advise("check that the table was copied whole"),
    }
}

pub(super) fn missing_file() -> Error {
    Error::new(ErrorKind::NotFound, "a file of this version is gone")
        .advise("VACUUM removes those of old versions; compare with a later one, or with a stored profile")
}
