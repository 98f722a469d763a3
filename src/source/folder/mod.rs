//! One dataset in many files, all of one format. Folders named `key=value` become columns.
//!
//! The parts are read in the order of their paths, whatever order the store lists them in. A file that may be data is
//! never left out without a note.

mod footers;
mod partitions;

use std::iter;
use std::sync::Arc;

use self::partitions::{Partition, PartitionTable, partitions};
use crate::error::{Error, ErrorKind, Result};
use crate::model::value::{Column, LogicalType, Span, Texts};
use crate::model::{Aside, Edition, Footer, Precedent, ReadNote, SetAside};
use crate::source::file;
use crate::source::format::{InputFormat, is_zip_name, split_name};
use crate::source::options::ReadOptions;
use crate::source::reader::{
    Field, Halt, PARTS_AHEAD, Raw, RawBatch, Reader, Remarks, SourceInfo, SparseCells, Stated, Task, Tasks,
};
use crate::source::store::Entry;
use crate::source::store::bookkeeping::is_hidden;
use crate::text::quoted;

pub(in crate::source) struct Folder {
    /// Never empty.
    parts: Vec<Part>,
    /// The paths of the files that are not data.
    skipped: Vec<String>,
    options: ReadOptions,
}

struct Part {
    name: String,
    partitions: Vec<Partition>,
    reader: Box<dyn Reader>,
}

impl Folder {
    pub fn open(folder_name: &str, mut entries: Vec<Entry>, options: &ReadOptions) -> Result<Self> {
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let mut parts: Vec<Part> = Vec::new();
        let mut skipped = Vec::new();
        let (entries, text_columns) = without_excluded(entries, options);
        for entry in entries.iter().filter(|entry| is_named_as_part(&entry.path, Some(InputFormat::Parquet))) {
            entry.blob.expect_ends();
        }
        for entry in entries {
            if is_profile_or_sidecar(&entry.path) {
                continue;
            }
            let format = format_of_part(&entry, options).map_err(|error| error.of(part_name(folder_name, &entry)))?;
            let Some(format) = format else {
                skipped.push(entry.path);
                continue;
            };
            let mut part = Part::open(folder_name, entry, format, options)?;
            for partition in &mut part.partitions {
                partition.is_text = text_columns.contains(&partition.column);
            }
            if let Some(first) = parts.first() {
                check_same_format(first, &part)?;
            }
            parts.push(part);
        }
        if parts.is_empty() {
            return Err(Error::new(ErrorKind::NotFound, "the folder is empty of data files")
                .advise("check any pattern; parts need an extension such as .parquet or .csv, or --input-format"));
        }
        Ok(Self { parts, skipped, options: options.clone() })
    }
}

/// Leaves out, unopened, the parts whose partitions a filter excludes. If that is all, one stays to give the columns.
///
/// Also gives the partitions that are text. The filter must go on taking them so, even if only numbers are left.
fn without_excluded(entries: Vec<Entry>, options: &ReadOptions) -> (Vec<Entry>, Vec<String>) {
    let Some(filter) = &options.scope.filter else { return (entries, Vec::new()) };
    let paths: Vec<Vec<Partition>> = entries.iter().map(|entry| partitions(&entry.path)).collect();
    let Some(table) = PartitionTable::read(&paths.iter().map(Vec::as_slice).collect::<Vec<_>>(), options) else {
        return (entries, Vec::new());
    };
    let mut is_kept = table.may_hold(filter);
    if !is_kept.contains(&false) {
        return (entries, Vec::new());
    }
    let may_be_part =
        |entry: &Entry| !is_profile_or_sidecar(&entry.path) && !is_passed_over(&entry.path, options.format);
    if !entries.iter().zip(&is_kept).any(|(entry, is_kept)| *is_kept && may_be_part(entry))
        && let Some(last) = entries.iter().rposition(may_be_part)
    {
        is_kept[last] = true;
    }
    let kept = entries.into_iter().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(entry, _)| entry);
    let texts = table.columns.into_iter().filter(|column| column.logical == LogicalType::STRING);
    (kept.collect(), texts.map(|column| column.name).collect())
}

fn is_profile_or_sidecar(path: &str) -> bool {
    split_name(path).1 == Some(InputFormat::Profile)
        || path.ends_with(".version")
        || path.ends_with(crate::source::address::ACCEPTANCES_SUFFIX)
}

/// Whether a file at this path within a folder would be read as a part, whatever it holds.
pub(in crate::source) fn is_named_as_part(path: &str, format: Option<InputFormat>) -> bool {
    let has_format = split_name(path).1.or(format).is_some();
    has_format && !is_profile_or_sidecar(path) && !is_passed_over(path, format)
}

fn is_passed_over(path: &str, format: Option<InputFormat>) -> bool {
    // Beside other files, a .txt is more often a read-me than a part.
    let is_prose = path.ends_with(".txt") && format.is_none();
    // An archive among the parts is more often a copy of them than one more.
    is_prose || is_zip_name(path) || path.split('/').any(is_hidden)
}

/// `None` for a file that is not data.
fn format_of_part(entry: &Entry, options: &ReadOptions) -> Result<Option<InputFormat>> {
    if is_passed_over(&entry.path, options.format) {
        return Ok(None);
    }
    let extension = entry.path.rsplit('.').next().unwrap_or_default().to_lowercase();
    if options.edition < Edition::SECOND && matches!(extension.as_str(), "bz2" | "xz") {
        return Ok(None);
    }
    if let (_, Some(named)) = split_name(&entry.path) {
        return Ok(Some(named));
    }
    // Hive and Trino give their parts no extension.
    if entry.blob.slice(0, 4)? == b"PAR1" {
        return Ok(Some(InputFormat::Parquet));
    }
    Ok(options.format)
}

fn part_name(folder_name: &str, entry: &Entry) -> String {
    format!("{}/{}", folder_name.trim_end_matches(['/', '\\']), entry.path)
}

fn check_same_format(first: &Part, other: &Part) -> Result<()> {
    if first.reader.info().format == other.reader.info().format {
        return Ok(());
    }
    let cause = format!("its parts are of different formats: {} and {}", quoted(&first.name), quoted(&other.name));
    Err(Error::usage(cause).advise("a folder is one dataset in one format; move the other files, or name one file"))
}

impl Reader for Folder {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let count = self.parts.len();
        // A part is started only when the one before it is used up, so few are open at a time.
        let tasks = self.parts.iter().enumerate().flat_map(move |(index, part)| {
            self.parts[index..].iter().take(PARTS_AHEAD).for_each(|coming| coming.reader.prepare());
            part.tasks(index, count)
        });
        Ok(Box::new(tasks))
    }

    fn info(&self) -> SourceInfo {
        let mut notes: Vec<ReadNote> = self.parts.iter().flat_map(|part| part.reader.info().notes).collect();
        let mut set_aside: Vec<SetAside> = self.parts.iter().flat_map(|part| part.reader.info().set_aside).collect();
        // A read-me is no data, but a file that only its name hides may be.
        if self.skipped.iter().any(|path| split_name(path).1.is_some() && !path.ends_with(".txt")) {
            set_aside.push(SetAside::unread(Aside::Files));
        }
        if !self.skipped.is_empty() {
            notes.push(ReadNote::SkippedFiles(self.skipped.clone()));
        }
        notes.sort_by_cached_key(ReadNote::to_string);
        notes.dedup_by_key(|note| note.to_string());
        SourceInfo { notes, set_aside, ..self.parts[0].reader.info() }
    }

    fn footer(&self) -> Option<Footer> {
        let mut footers = Vec::new();
        for part in &self.parts {
            footers.push((part.name.as_str(), part.reader.footer()?));
        }
        let paths: Vec<&[Partition]> = self.parts.iter().map(|part| part.partitions.as_slice()).collect();
        footers::join(footers, &PartitionTable::read(&paths, &self.options)?)
    }

    fn follow(&mut self, precedent: &Precedent) -> Result<bool> {
        let mut has_changed = false;
        for part in &mut self.parts {
            has_changed |= part.reader.follow(precedent).map_err(|error| error.of(&part.name))?;
        }
        Ok(has_changed)
    }

    fn revise(&mut self) -> Result<bool> {
        let mut revised = false;
        for part in &mut self.parts {
            revised |= part.reader.revise().map_err(|error| error.of(&part.name))?;
        }
        Ok(revised)
    }
}

impl Part {
    fn open(folder_name: &str, entry: Entry, format: InputFormat, options: &ReadOptions) -> Result<Self> {
        let name = part_name(folder_name, &entry);
        let named = |error: Error| error.of(&name);
        file::check_format(&entry.blob, format, options).map_err(named)?;
        let reader = file::open(entry.blob, format, None, options).map_err(named)?;
        Ok(Self { name, partitions: partitions(&entry.path), reader })
    }

    /// Its tasks, with their progress counted as that of part `index` of `count`.
    fn tasks(&self, index: usize, count: usize) -> Tasks<'_> {
        let tasks = match self.reader.tasks() {
            Ok(tasks) => tasks,
            Err(error) => return Box::new(iter::once(Err(self.blame(error.into())))),
        };
        Box::new(tasks.map(move |task| {
            let Task { done, load } = task.map_err(|halt| self.blame(halt))?;
            let done = (index as f64 + done) / count as f64;
            Ok(Task::new(done, move |sample| match load(sample) {
                Ok(batch) => Ok(PartBatch::new(self, batch)),
                Err(halt) => Err(self.blame(halt)),
            }))
        }))
    }

    fn blame(&self, halt: Halt) -> Halt {
        halt.map(|error| error.of(&self.name))
    }
}

/// A batch of a part, with its partitions as further columns.
struct PartBatch<'a> {
    part: &'a Part,
    stored: Box<dyn RawBatch + 'a>,
    fields: Arc<[Field]>,
    /// The values of the last fields, which come from the path.
    constants: Vec<&'a str>,
}

impl<'a> PartBatch<'a> {
    fn new(part: &'a Part, stored: Box<dyn RawBatch + 'a>) -> Self {
        let mut fields = stored.fields().to_vec();
        let mut constants = Vec::new();
        for partition in &part.partitions {
            // Some writers keep the column in the file too.
            if fields.iter().all(|field| field.name != partition.column) {
                let text = Stated::Type { logical: LogicalType::STRING, nanos_per_tick: 1 };
                fields.push(Field::new(&partition.column, if partition.is_text { text } else { Stated::Nothing }));
                constants.push(partition.value.as_str());
            }
        }
        Self { part, stored, fields: fields.into(), constants }
    }
}

impl RawBatch for PartBatch<'_> {
    fn rows(&self) -> usize {
        self.stored.rows()
    }

    fn fields(&self) -> Arc<[Field]> {
        self.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let stored_columns = self.fields.len() - self.constants.len();
        if index < stored_columns {
            return self.stored.column(index).map_err(|error| error.of(&self.part.name));
        }
        let value = self.constants[index - stored_columns].as_bytes();
        let spans = vec![Span::new(0, value.len()); self.rows()];
        Ok(Raw::Cells(Texts::Spans { bytes: value.to_vec().into(), spans: spans.into(), stride: 1 }))
    }

    fn sparse_column(&self, index: usize) -> Option<SparseCells> {
        let is_stored = index < self.fields.len() - self.constants.len();
        if is_stored { self.stored.sparse_column(index) } else { None }
    }

    fn extremes(&self, index: usize) -> Option<Column> {
        self.stored.extremes(index)
    }

    fn remarks(&self) -> Remarks {
        self.stored.remarks()
    }

    fn part(&self) -> Option<&str> {
        Some(&self.part.name)
    }
}
