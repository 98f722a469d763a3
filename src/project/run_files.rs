//! What a run over many datasets writes beside its report: the differing rows, and the versions.

use std::path::{Path, PathBuf};

use super::batch::Skipped;
use super::run_report::{Entry, RunReport, Sidecar, Status};
use crate::analysis::raise_version;
use crate::error::Result;
use crate::execution::rows::{DatasetSheet, RowQuery, write_rows, write_workbook};
use crate::progress::Progress;
use crate::source::{real_path, with_slashes};
use crate::{Report, RowFilter, Severity, Version, atomic_file};

impl RunReport {
    /// Writes the differing rows of each dataset that has some, to the file that `file_of` gives for its path.
    pub fn write_rows(&mut self, mut file_of: impl FnMut(&str) -> Result<PathBuf>, progress: &Progress) -> Result<()> {
        for entry in &mut self.entries {
            match entry.report.as_ref().and_then(Report::rows_to_browse) {
                Some(rows) if rows.count(RowFilter::All) > 0 => {
                    let file = file_of(&entry.path)?;
                    let sheet = entry.to_sheet(progress)?;
                    entry.notes.extend(write_rows(sheet, &file, progress)?);
                    entry.rows_file = Some(with_slashes(&file));
                }
                None if entry.status == Status::Modified => entry.notes.push("none of its rows were written".into()),
                _ => {}
            }
        }
        Ok(())
    }

    /// Writes one workbook, with every dataset in its summary and a sheet for each whose rows differ.
    pub fn write_workbook(&mut self, file: &Path, progress: &Progress) -> Result<()> {
        let mut sheets: Vec<DatasetSheet> =
            self.entries.iter().map(|entry| entry.to_sheet(progress)).collect::<Result<_>>()?;
        for (entry, sheet) in self.entries.iter_mut().zip(&sheets) {
            if sheet.rows.as_ref().is_some_and(|rows| rows.count() > 0) {
                entry.rows_file = Some(with_slashes(file));
            }
        }
        for Skipped { path, reason, .. } in &self.skipped {
            sheets.push(DatasetSheet {
                name: path.clone(),
                facts: vec![("Not compared".into(), reason.clone())],
                rows: None,
            });
        }
        self.notes.extend(write_workbook(&sheets, file, progress)?);
        Ok(())
    }

    /// Never lowers a version that was declared.
    pub fn write_versions(&mut self) -> Result<()> {
        // One read-only sidecar must not leave the versions half written.
        for path in self.entries.iter().filter(|entry| entry.is_version_due()).flat_map(|entry| &entry.sidecar) {
            atomic_file::writable_target(path).map_err(|error| error.of(path.display()))?;
        }
        let here = real_path(".".as_ref()).unwrap_or_default();
        for entry in self.entries.iter_mut().filter(|entry| entry.is_version_due()) {
            let Some(path) = &entry.sidecar else {
                let note = "its version was not written: only a file or folder in the working tree has a place for one";
                entry.notes.push(note.into());
                continue;
            };
            let next = raise_version(path, entry.next())?;
            let shown = path.strip_prefix(&here).unwrap_or(path);
            self.version_files.push(with_slashes(shown));
            entry.declared = Some(next);
        }
        Ok(())
    }
}

impl Entry {
    fn to_sheet(&self, progress: &Progress) -> Result<DatasetSheet> {
        if let Some(report) = &self.report {
            return report.to_sheet(&self.path, &RowQuery::default(), progress);
        }
        let verdict =
            format!("{}  {}", self.bump.map_or("no bump", Severity::name).to_uppercase(), self.version_step());
        let mut facts = vec![("Verdict".into(), verdict), ("What happened".into(), self.state())];
        facts.extend(self.notes.iter().map(|note| ("Note".into(), note.clone())));
        Ok(DatasetSheet { name: self.path.clone(), facts, rows: None })
    }

    /// A dataset that never had a version and did not change needs none.
    fn is_version_due(&self) -> bool {
        self.sidecar_state() != Sidecar::Current && (self.bump.is_some() || self.current != Version::default())
    }
}
