//! Writes differing rows to a file, a few at a time.

use std::io::Write;
use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;

use super::plan::RecordLayout;
use super::record::{Cells, Encoded};
use super::result::Compared;
use super::store::Entry;
use super::{Key, RowFilter, RowKind, Value, parquet, summary};
use crate::atomic_file;
use crate::error::{Error, Result};
use crate::model::Side;
use crate::model::value::Cell;
use crate::progress::Progress;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum ExportFormat {
    Csv,
    JsonLines,
    Parquet,
}

impl ExportFormat {
    pub fn of(path: &Path) -> Result<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "jsonl" | "ndjson" => Ok(Self::JsonLines),
            "parquet" | "pq" => Ok(Self::Parquet),
            _ => Err(Error::usage("rows cannot be written in this format")
                .of(path.display())
                .advise("end the name with .csv, .jsonl or .parquet")),
        }
    }
}

pub(super) fn write(outcome: &Compared, filter: RowFilter, path: &Path, progress: &Progress) -> Result<()> {
    let format = ExportFormat::of(path)?;
    let (plan, store) = (&outcome.plan, &outcome.merged.store);
    progress.begin("Writing", &path.to_string_lossy());
    let each_row = |write: &mut dyn FnMut(&Entry<'_>) -> Result<()>| {
        let (mut written, total) = (0.0, store.count(filter) as f64);
        store.visit(filter, 0..u64::MAX, |entry| {
            written += 1.0;
            progress.advance(written / total).and_then(|()| write(entry))
        })
    };
    atomic_file::write_with(path, |file| match format {
        ExportFormat::Csv => {
            let flat = Flat::new(plan);
            write_csv_line(file, flat.names.iter().map(|name| Some((name.into(), true))))?;
            each_row(&mut |entry| {
                let values = flat.cells(entry).map(|(cell, side, field)| {
                    Some((
                        cell.spell(plan.fields[field].logical(side))?,
                        matches!(cell.cell(), Cell::Text(_) | Cell::Float(f64::NEG_INFINITY)),
                    ))
                });
                write_csv_line(
                    file,
                    flat.labels(entry).into_iter().map(|label| Some((label.into(), true))).chain(values),
                )
            })
        }
        ExportFormat::JsonLines => each_row(&mut |entry| {
            serde_json::to_writer(&mut *file, &JsonRow::new(plan, entry)).map_err(std::io::Error::from)?;
            Ok(file.write_all(b"\n")?)
        }),
        ExportFormat::Parquet => {
            let flat = Flat::new(plan);
            let mut writer = parquet::Writer::new(file, &flat)?;
            each_row(&mut |entry| writer.add(entry))?;
            writer.finish()
        }
    })
}

/// A differing row as one line of a table: two labels, the key, then each column's old and new value.
pub(super) struct Flat<'a> {
    pub plan: &'a RecordLayout,
    pub names: Vec<String>,
    /// The field and side of each column after the labels. A key has no side.
    pub sources: Vec<(usize, Option<Side>)>,
}

impl<'a> Flat<'a> {
    fn new(plan: &'a RecordLayout) -> Self {
        let mut sources: Vec<_> = (0..plan.key_end).map(|field| (field, None)).collect();
        for (index, field) in plan.fields.iter().enumerate().skip(plan.key_end) {
            sources.extend(
                Side::BOTH.into_iter().filter(|side| field.on(*side).is_some()).map(|side| (index, Some(side))),
            );
        }
        let columns = sources.iter().map(|(field, side)| {
            let suffix = side.map_or("", |side| ["_old", "_new"][side as usize]);
            format!("{}{suffix}", plan.fields[*field].name)
        });
        let mut names = indexmap::IndexSet::new();
        for mut name in ["change".into(), "changed_columns".into()].into_iter().chain(columns) {
            while names.contains(&name) {
                name.push('_');
            }
            names.insert(name);
        }
        Self { plan, names: names.into_iter().collect(), sources }
    }

    pub fn labels(&self, entry: &Entry<'_>) -> [String; 2] {
        [
            entry.kind.name().into(),
            entry.changed().map(|field| self.plan.fields[field].name.as_str()).collect::<Vec<_>>().join(", "),
        ]
    }

    pub fn cells<'e>(&self, entry: &Entry<'e>) -> impl Iterator<Item = (Encoded<'e>, Side, usize)> {
        let (present, mut sides) = (entry.present().0, entry.records.map(|record| Cells(record).enumerate()));
        self.sources.iter().map(move |(field, side)| {
            let side = side.unwrap_or(present);
            (
                sides[side as usize].find(|(index, _)| index == field).map_or(Encoded(&[]), |(_, cell)| cell),
                side,
                *field,
            )
        })
    }
}

/// Each cell comes with whether it is text, which a spreadsheet could take for a formula.
fn write_csv_line<'a>(
    file: &mut impl Write,
    cells: impl Iterator<Item = Option<(std::borrow::Cow<'a, str>, bool)>>,
) -> Result<()> {
    let mut line = String::new();
    for cell in cells {
        if let Some((text, is_text)) = cell {
            let is_formula =
                is_text && (text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']));
            let guard = if is_formula { "'" } else { "" };
            // Some spreadsheets split at semicolons and tabs too.
            if text.contains([',', ';', '\t', '"', '\n', '\r']) || text.trim() != text {
                line.extend(["\"", guard, &text.replace('"', "\"\""), "\""]);
            } else {
                line.extend([guard, &text]);
            }
        }
        line.push(',');
    }
    line.pop();
    line.push('\n');
    Ok(file.write_all(line.as_bytes())?)
}

#[derive(Serialize)]
struct JsonRow<'a> {
    change: &'static str,
    changed_columns: Vec<&'a str>,
    key: Option<Key>,
    old: Option<IndexMap<&'a str, Value>>,
    new: Option<IndexMap<&'a str, Value>>,
}

impl<'a> JsonRow<'a> {
    fn new(plan: &'a RecordLayout, entry: &Entry<'_>) -> Self {
        let row = |side: Side, absent: RowKind| {
            let cells = plan
                .fields
                .iter()
                .zip(Cells(entry.records[side as usize]))
                .filter(|(field, _)| field.on(side).is_some());
            (entry.kind != absent).then(|| {
                cells.map(|(field, cell)| (field.name.as_str(), Value::new(cell, field.logical(side)))).collect()
            })
        };
        Self {
            change: entry.kind.name(),
            changed_columns: entry.changed().map(|field| plan.fields[field].name.as_str()).collect(),
            key: plan.is_keyed.then(|| summary::key(plan, entry)),
            old: row(Side::Old, RowKind::Added),
            new: row(Side::New, RowKind::Removed),
        }
    }
}
