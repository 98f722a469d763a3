//! One dataset in many files. Folders named `key=value` become columns.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::ReadOptions;
use super::format::{InputFormat, split_name};
use super::open::open_file;
use super::reader::{Field, Halt, Raw, RawBatch, Reader, Remarks, SourceInfo, Stated, Task, Tasks};
use super::store::blob::Blob;
use crate::error::{Error, ErrorKind, Result};
use crate::model::ReadNote;
use crate::model::value::{Span, Texts};
use crate::text::quoted;

/// How Hive, Spark and Arrow name the partition of a null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
const DEEPEST: usize = 32;

/// Whether a file or folder is bookkeeping, such as `_SUCCESS` or `.part.crc`.
fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '_']) && !name.contains('=')
}

/// Whether a path within a dataset is passed over without a word.
pub(super) fn is_bookkeeping(path: &str) -> Result<bool> {
    if path.split('/').any(|name| matches!(name, "_delta_log" | ".hoodie")) {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "this is a Delta or Hudi table, whose folder also holds rows that were deleted",
        )
        .advise("export the version that you mean to Parquet"));
    }
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    Ok(folders.split('/').any(is_hidden)
        || (is_hidden(name) && (name.starts_with('.') || split_name(name).1.is_none())))
}

/// Every file below `root`, by its path from there.
pub(super) fn list(root: &Path) -> Result<Vec<(String, Blob)>> {
    let (mut files, mut pending) = (Vec::new(), vec![(root.to_owned(), String::new(), 0)]);
    while let Some((folder, prefix, depth)) = pending.pop() {
        let named = |error: Error| error.of(folder.display());
        if depth > DEEPEST {
            return Err(named(
                Error::limit(format_args!("folders nest more than {DEEPEST} deep"))
                    .advise("look for a link that leads in a circle"),
            ));
        }
        for entry in fs::read_dir(&folder).map_err(|error| named(error.into()))? {
            let path = entry?.path();
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            if is_bookkeeping(&name)? {
                continue;
            } else if path.is_dir() {
                pending.push((path, format!("{prefix}{name}/"), depth + 1));
            } else {
                files.push((format!("{prefix}{name}"), Blob::open(&path).map_err(|error| error.of(path.display()))?));
            }
        }
    }
    Ok(files)
}

struct Part {
    name: String,
    partitions: Vec<(String, String)>,
    reader: Box<dyn Reader>,
}

pub(super) struct Folder {
    parts: Vec<Part>,
    notes: Vec<ReadNote>,
}

impl Folder {
    pub fn open(origin: &str, mut files: Vec<(String, Blob)>, options: &ReadOptions) -> Result<Self> {
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let (mut parts, mut skipped) = (Vec::<Part>::new(), Vec::new());
        for (path, blob) in files {
            let name = format!("{}/{path}", origin.trim_end_matches(['/', '\\']));
            let is_parquet = || blob.slice(0, 4).is_ok_and(|magic| magic == b"PAR1");
            let format = match split_name(&path).1 {
                Some(InputFormat::Profile) => continue,
                None if path.ends_with(".version") => continue,
                _ if path.split('/').any(is_hidden) => None,
                Some(_) if path.ends_with(".txt") && options.format.is_none() => None,
                named => named.or_else(|| is_parquet().then_some(InputFormat::Parquet)).or(options.format),
            };
            let Some(format) = format else {
                skipped.push(path);
                continue;
            };
            let reader = open_file(blob, format, None, options).map_err(|error| error.of(&name))?;
            if let Some(first) = parts.first().filter(|first| first.reader.info().format != reader.info().format) {
                return Err(Error::usage(format_args!(
                    "its parts are of different formats: {} and {}",
                    quoted(&first.name),
                    quoted(&name)
                ))
                .advise("a folder is one dataset in one format; move the other files, or name one file"));
            }
            parts.push(Part { name, partitions: partitions(&path), reader });
        }
        if parts.is_empty() {
            return Err(Error::new(ErrorKind::NotFound, "the folder is empty of data files")
                .advise("parts need an extension such as .parquet or .csv, or --input-format"));
        }
        let notes = (!skipped.is_empty()).then_some(ReadNote::SkippedFiles(skipped));
        Ok(Self { parts, notes: notes.into_iter().collect() })
    }
}

fn partitions(path: &str) -> Vec<(String, String)> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders);
    let pairs = folders.split('/').filter_map(|folder| folder.split_once('='));
    pairs
        .map(|(key, value)| (decoded(key), if value == NULL_PARTITION { String::new() } else { decoded(value) }))
        .collect()
}

impl Reader for Folder {
    fn tasks(&self) -> Result<Tasks<'_>> {
        let count = self.parts.len() as f64;
        Ok(Box::new(self.parts.iter().enumerate().flat_map(move |(index, part)| {
            let named = move |halt: Halt| halt.map(|error| error.of(&part.name));
            let tasks = part.reader.tasks().unwrap_or_else(|error| Box::new(std::iter::once(Err(error.into()))));
            tasks.map(move |task| {
                let Task { done, load } = task.map_err(named)?;
                Ok(Task::new((index as f64 + done) / count, move |sample| {
                    Ok(PartBatch::new(part, load(sample).map_err(named)?))
                }))
            })
        })))
    }

    fn info(&self) -> SourceInfo {
        let mut info = self.parts[0].reader.info();
        info.notes =
            self.parts.iter().flat_map(|part| part.reader.info().notes).chain(self.notes.iter().cloned()).collect();
        info.notes.sort_by_cached_key(ReadNote::to_string);
        info.notes.dedup_by_key(|note| note.to_string());
        info
    }

    fn revise(&mut self) -> Result<bool> {
        self.parts
            .iter_mut()
            .try_fold(false, |revised, part| Ok(part.reader.revise().map_err(|error| error.of(&part.name))? | revised))
    }
}

struct PartBatch<'a> {
    part: &'a Part,
    inner: Box<dyn RawBatch + 'a>,
    fields: Arc<[Field]>,
    /// The values of the last fields, which come from the path.
    constants: Vec<&'a str>,
}

impl<'a> PartBatch<'a> {
    fn new(part: &'a Part, inner: Box<dyn RawBatch + 'a>) -> Self {
        let (mut fields, mut constants) = (inner.fields().to_vec(), Vec::new());
        for (key, value) in &part.partitions {
            if fields.iter().all(|field| field.name != *key) {
                fields.push(Field::new(key, Stated::Nothing));
                constants.push(value.as_str());
            }
        }
        Self { part, inner, fields: fields.into(), constants }
    }
}

impl RawBatch for PartBatch<'_> {
    fn rows(&self) -> usize {
        self.inner.rows()
    }

    fn fields(&self) -> Arc<[Field]> {
        self.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let Some(constant) = (index + self.constants.len()).checked_sub(self.fields.len()) else {
            return self.inner.column(index).map_err(|error| error.of(&self.part.name));
        };
        let value = self.constants[constant].as_bytes();
        Ok(Raw::Cells(Texts::Spans {
            bytes: value.to_vec().into(),
            spans: vec![Span::new(0, value.len()); self.rows()].into(),
            stride: 1,
        }))
    }

    fn remarks(&self) -> Remarks {
        self.inner.remarks()
    }

    fn part(&self) -> Option<&str> {
        Some(&self.part.name)
    }
}
