//! `--rows-output` in a run over many datasets: a folder with a file for each dataset whose rows differ.
//!
//! Every export in the folder is of the latest run. An index there names the files that a run wrote, so that the next
//! one removes those and no others.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf, is_separator};

use super::output::{Force, Kind, ROWS_INDEX_HEADING};
use crate::error::{Error, Result};
use crate::execution::rows::ExportFormat;
use crate::progress::Progress;
use crate::project::{Batch, RunReport};
use crate::source::{Overlap, overlap, split_name};
use crate::{Source, atomic_file};

const INDEX: &str = ".datasemver-rows";
/// Well within every file system's limit.
const MOST_NAME_BYTES: usize = 120;

pub(super) struct RowsFolder {
    folder: PathBuf,
    /// The name of each dataset's file, by the dataset's path.
    names: HashMap<String, String>,
    /// The exports that the last run left.
    earlier: Vec<PathBuf>,
}

impl RowsFolder {
    /// `argument` is `DIR/` or `DIR/*.EXTENSION`. Nothing is written yet.
    pub fn plan(argument: &Path, batch: &mut Batch, force: Force) -> Result<Self> {
        let (folder, extension) = split_argument(argument)?;
        let earlier = earlier_exports(&folder, force)?;
        // Git takes any untracked file of data for an added dataset.
        batch.forget_added(|source| earlier.iter().any(|file| is_at(source, file)));

        let mut names = HashMap::new();
        let mut taken = HashSet::new();
        for path in batch.pairs() {
            let stem = safe_stem(path);
            let mut stems = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
            // Many file systems do not tell names apart by their case.
            let free = stems.find(|stem| taken.insert(stem.to_lowercase())).unwrap_or_default();
            names.insert(path.to_owned(), format!("{free}.{extension}"));
        }
        Ok(Self { folder, names, earlier })
    }

    /// Every file that may be written or removed, for the guard.
    pub fn outputs(&self) -> Vec<(PathBuf, Kind)> {
        let mut files: Vec<_> = self.names.values().map(|name| self.folder.join(name)).collect();
        files.extend_from_slice(&self.earlier);
        files.sort();
        files.dedup();
        let rows = files.into_iter().map(|file| (file, Kind::Rows));
        rows.chain([(self.folder.join(INDEX), Kind::RowsIndex)]).collect()
    }

    pub fn write(&self, report: &mut RunReport, progress: &Progress) -> Result<()> {
        for file in &self.earlier {
            fs::remove_file(file).map_err(|error| Error::from(error).of(file.display()))?;
        }
        let index_file = self.folder.join(INDEX);
        let mut index = format!("{ROWS_INDEX_HEADING}\n");
        atomic_file::write(&index_file, index.as_bytes())?;
        report.write_rows(
            |path| {
                let name =
                    self.names.get(path).ok_or_else(|| Error::usage("no file was planned for its rows").of(path))?;
                // The index comes first, so that an interrupted run leaves no file that it does not name.
                index = format!("{index}{name}\n");
                atomic_file::write(&index_file, index.as_bytes())?;
                Ok(self.folder.join(name))
            },
            progress,
        )
    }
}

fn split_argument(argument: &Path) -> Result<(PathBuf, String)> {
    let name = argument.file_name().unwrap_or_default().to_string_lossy();
    if let Some(extension) = name.strip_prefix("*.") {
        ExportFormat::of(argument)?;
        return Ok((argument.parent().unwrap_or(Path::new("")).into(), extension.into()));
    }
    let is_folder = argument.is_dir() || argument.to_string_lossy().ends_with(is_separator);
    if !is_folder && argument.extension().is_some() {
        return Err(Error::usage("many datasets need a folder for their rows").of("--rows-output").advise(
            "write rows/ for CSV, 'rows/*.parquet' or 'rows/*.jsonl' in quotes, or one workbook as changes.xlsx",
        ));
    }
    Ok((argument.into(), "csv".into()))
}

/// Those that the index names. Any other export would pass for this run's, and is not for it to remove.
fn earlier_exports(folder: &Path, force: Force) -> Result<Vec<PathBuf>> {
    let in_folder = |error: std::io::Error| Error::from(error).of(folder.display());
    let entries = match Path::new(".").join(folder).read_dir() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(in_folder)?,
    };
    let index = fs::read_to_string(folder.join(INDEX)).unwrap_or_default();
    let mut exports = Vec::new();
    for entry in entries {
        let name = entry.map_err(in_folder)?.file_name();
        let file = folder.join(&name);
        if ExportFormat::of(&file).is_err() || !file.is_file() || !Kind::is_export_of_rows(&file)? {
            continue;
        }
        if index.lines().any(|listed| name == listed) {
            exports.push(file);
        } else if !force.is_given {
            return Err(Error::usage("these rows are of another comparison, and would pass for this run's")
                .of(file.display())
                .advise("move the file away, or name another folder; --force writes there all the same"));
        }
    }
    Ok(exports)
}

pub(super) fn is_at(source: &Source, file: &Path) -> bool {
    file.canonicalize().is_ok_and(|file| matches!(overlap(source, &file, None), Some(Overlap::Whole)))
}

/// A file's name for a dataset, which leads nowhere else and which every system takes.
fn safe_stem(path: &str) -> String {
    let mut stem = String::new();
    for c in split_name(path).0.chars() {
        if stem.len() >= MOST_NAME_BYTES {
            break;
        }
        let is_safe = c.is_alphanumeric() || (matches!(c, '.' | '-') && !stem.is_empty());
        stem.push(if is_safe { c } else { '_' });
    }
    let first_word = stem.split('.').next().unwrap_or_default().to_ascii_lowercase();
    let is_device =
        matches!(first_word.trim_end_matches(char::is_numeric), "con" | "prn" | "aux" | "nul" | "com" | "lpt");
    if stem.is_empty() || is_device { format!("_{stem}") } else { stem }
}

#[cfg(test)]
mod tests {
    use super::safe_stem;

    #[test]
    fn a_name_leads_nowhere_else() {
        let names = ["data/orders.csv.gz", "../../x", "sales.größe", "-rf", "NUL", "com1.a", "a\nb:c*", ""];
        let stems = ["data_orders", "_._.._x", "sales.größe", "_rf", "_NUL", "_com1.a", "a_b_c_", "_"];
        assert_eq!(names.map(safe_stem), stems);
        assert_eq!(safe_stem(&"é".repeat(300)), "é".repeat(60));
    }
}
