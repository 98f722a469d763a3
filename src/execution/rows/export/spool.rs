//! Rows that threads pick from the batches of a dataset. They wait on disk, and are written in the dataset's order.
//!
//! The spools of several tables go into one file, which has the columns of them all.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::sync::Mutex;

use indexmap::{IndexMap, IndexSet};
use polars_arrow::datatypes::{ArrowDataType, Field};

use super::format::ExportFormat;
use super::sheet::{Highlight, TableSheet};
use super::{csv, parquet, workbook};
use crate::error::Result;
use crate::execution::rows::Value;
use crate::execution::rows::record::{Cells, Encoded, encode};
use crate::model::value::{Cell, LogicalType};
use crate::progress::{Progress, lock};
use crate::source::Variant;
use crate::{atomic_file, scratch};

/// What one thread holds before it goes to disk.
const PIECE_BYTES: usize = 1 << 20;

pub(crate) struct SpoolColumn {
    name: String,
    logical: LogicalType,
    storage: ArrowDataType,
}

impl SpoolColumn {
    pub fn plain(name: &str, logical: LogicalType) -> Self {
        Self { name: name.into(), storage: parquet::storage(&logical, false, None), logical }
    }

    pub fn read_as(name: &str, variant: &Variant) -> Self {
        let storage = parquet::storage(&variant.logical, variant.is_exact(), variant.nanos_per_tick());
        Self { name: name.into(), logical: variant.logical.clone(), storage }
    }
}

pub(crate) struct Spool {
    /// Those of the table. Each row has its labels before them.
    columns: Vec<SpoolColumn>,
    stored: Mutex<Stored>,
}

struct Stored {
    file: File,
    pieces: Vec<Piece>,
}

/// Whole rows of one batch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Piece {
    batch: usize,
    offset: u64,
    length: usize,
}

/// Takes the rows of one batch. It must be flushed.
pub(crate) struct BatchWriter<'a> {
    spool: &'a Spool,
    batch: usize,
    bytes: Vec<u8>,
}

impl Spool {
    pub fn new(columns: Vec<SpoolColumn>) -> Result<Self> {
        Ok(Self { columns, stored: Mutex::new(Stored { file: scratch::temporary_file()?, pieces: Vec::new() }) })
    }

    pub fn writer(&self, batch: usize) -> BatchWriter<'_> {
        BatchWriter { spool: self, batch, bytes: Vec::new() }
    }

    /// Each row, as its `width` cells.
    fn visit(
        &self,
        width: usize,
        progress: &Progress,
        mut visit: impl FnMut(&[Encoded<'_>]) -> Result<()>,
    ) -> Result<()> {
        let Stored { file, pieces } = &mut *lock(&self.stored);
        pieces.sort_unstable();
        for (done, piece) in pieces.iter().enumerate() {
            progress.advance(done as f64 / pieces.len() as f64)?;
            let mut bytes = vec![0; piece.length];
            file.seek(io::SeekFrom::Start(piece.offset))?;
            file.read_exact(&mut bytes)?;
            let cells: Vec<_> = Cells(&bytes).collect();
            cells.chunks(width).try_for_each(&mut visit)?;
        }
        Ok(())
    }
}

impl BatchWriter<'_> {
    pub fn add<'c>(&mut self, row: impl Iterator<Item = Cell<'c>>) -> Result<()> {
        for cell in row {
            encode(cell, &mut self.bytes);
        }
        if self.bytes.len() >= PIECE_BYTES { self.flush() } else { Ok(()) }
    }

    pub fn flush(&mut self) -> Result<()> {
        let mut stored = lock(&self.spool.stored);
        let offset = stored.pieces.last().map_or(0, |last| last.offset + last.length as u64);
        stored.file.write_all(&self.bytes)?;
        stored.pieces.push(Piece { batch: self.batch, offset, length: self.bytes.len() });
        self.bytes.clear();
        Ok(())
    }
}

/// The columns of the file.
#[derive(Default)]
struct Union {
    names: IndexSet<String>,
    /// Text, where two tables differ in a column's type.
    storage: Vec<ArrowDataType>,
}

impl Union {
    /// The place of each of one table's columns. One that has a label's name is given another.
    fn add<'a>(&mut self, columns: impl Iterator<Item = &'a SpoolColumn>) -> Vec<usize> {
        let mut places = IndexSet::new();
        for column in columns {
            let mut name = column.name.clone();
            while self.names.get_index_of(&name).is_some_and(|place| places.contains(&place)) {
                name.push('_');
            }
            let (place, is_new) = self.names.insert_full(name);
            if is_new {
                self.storage.push(column.storage.clone());
            } else if self.storage[place] != column.storage {
                self.storage[place] = ArrowDataType::Utf8View;
            }
            places.insert(place);
        }
        places.into_iter().collect()
    }
}

/// For each column of the file, a cell and the type that it is spelled as. `None` if the row's table lacks the column.
type Row<'a> = [Option<(Encoded<'a>, &'a LogicalType)>];

fn with_nulls<'a>(row: &'a Row<'a>) -> impl Iterator<Item = (Encoded<'a>, &'a LogicalType)> {
    row.iter().map(|cell| cell.unwrap_or((Encoded(&[]), &LogicalType::Null)))
}

/// Returns what did not fit, which only a workbook has limits for.
pub(crate) fn write_spools(
    labels: &[SpoolColumn],
    spools: &[Spool],
    path: &Path,
    progress: &Progress,
) -> Result<Vec<String>> {
    let format = ExportFormat::of(path)?;
    let mut union = Union::default();
    union.add(labels.iter());
    let places: Vec<_> = spools.iter().map(|spool| union.add(labels.iter().chain(&spool.columns))).collect();
    let names: Vec<_> = union.names.into_iter().collect();
    progress.begin("Writing", &path.to_string_lossy());
    let for_each_row = |write: &mut dyn FnMut(&Row<'_>) -> Result<()>| -> Result<()> {
        for (spool, places) in spools.iter().zip(&places) {
            spool.visit(places.len(), progress, |cells| {
                let mut row = vec![None; names.len()];
                for ((cell, column), place) in cells.iter().zip(labels.iter().chain(&spool.columns)).zip(places) {
                    row[*place] = Some((*cell, &column.logical));
                }
                write(&row)
            })?;
        }
        Ok(())
    };
    let mut losses = Vec::new();
    if format == ExportFormat::Workbook {
        workbook::save(path, |book| {
            let mut sheet = TableSheet::new(book, "Offending rows", &names, 2)?;
            for_each_row(&mut |row| {
                sheet.add(with_nulls(row).map(|(cell, logical)| (cell, logical, Highlight::None)))
            })?;
            losses = sheet.finish()?;
            Ok(())
        })?;
        return Ok(losses);
    }
    atomic_file::write_with(path, |file| match format {
        ExportFormat::Csv | ExportFormat::Workbook => {
            let mut is_ascii = true;
            for_each_row(&mut |row| {
                is_ascii = is_ascii && with_nulls(row).all(|(cell, _)| csv::is_ascii(cell));
                Ok(())
            })?;
            csv::write_header(file, &names, is_ascii)?;
            for_each_row(&mut |row| csv::write_row(file, &[], with_nulls(row)))
        }
        ExportFormat::JsonLines => for_each_row(&mut |row| write_object(file, &names, row)),
        ExportFormat::Parquet => {
            let fields = names.iter().zip(union.storage).map(|(name, dtype)| Field::new(name.into(), dtype, true));
            let mut writer = parquet::Writer::new(file, fields.collect())?;
            for_each_row(&mut |row| writer.add(&[], with_nulls(row)))?;
            writer.finish()
        }
    })?;
    Ok(losses)
}

fn write_object(file: &mut impl Write, names: &[String], row: &Row<'_>) -> Result<()> {
    let mut object = IndexMap::new();
    for (name, cell) in names.iter().zip(row) {
        if let Some((cell, logical)) = *cell {
            object.insert(name, Value::new(cell, logical));
        }
    }
    serde_json::to_writer(&mut *file, &object).map_err(io::Error::from)?;
    Ok(file.write_all(b"\n")?)
}
