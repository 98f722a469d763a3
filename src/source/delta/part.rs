//! One data file as its table sees it: with the table's columns, its partition's values, and without its deleted rows.

use std::sync::Arc;

use delta_kernel::expressions::Scalar;
use delta_kernel::schema::{PrimitiveType, SchemaRef};
use delta_kernel::table_features::ColumnMappingMode;
use hashbrown::HashMap;

use super::schema::rename;
use crate::error::{Error, Result};
use crate::model::value::number::{Number, widen_float};
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Column, LogicalType, Span, Texts, Values};
use crate::source::address::Location;
use crate::source::format::arrow::Parquet;
use crate::source::format::spool::binary_as_text;
use crate::source::options::ReadOptions;
use crate::source::reader::{Field, Raw, RawBatch, Reader, Stated, Task, Tasks};
use crate::source::store::blob::Blob;
use crate::text::quoted;

/// What all the files of one version share.
pub(super) struct Shape {
    pub fields: Arc<[Field]>,
    pub schema: SchemaRef,
    pub mode: ColumnMappingMode,
}

/// The value of each partition column, as a column of one row.
#[derive(Clone)]
pub(super) struct Constants(Vec<(String, Column)>);

impl Constants {
    /// From each column's name and type, and the value as the log spells it.
    pub fn parse<'a>(values: impl Iterator<Item = (&'a str, &'a PrimitiveType, Option<&'a String>)>) -> Result<Self> {
        let mut constants = Vec::new();
        for (name, kind, text) in values {
            let value = kind.parse_scalar(text.map_or("", String::as_str)).map_err(|cause| {
                Error::damaged(format_args!("the log has a malformed partition ({cause})"))
                    .at(format_args!("column {}", quoted(name)))
            })?;
            constants.push((name.to_owned(), one_row(value)));
        }
        Ok(Self(constants))
    }

    pub fn get(&self, name: &str) -> Option<&Column> {
        self.0.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }
}

fn one_row(value: Scalar) -> Column {
    let integer = |value: i64| Values::Int(vec![value].into());
    let float = |value: f64| Values::Float { values: vec![value].into(), exact: Vec::new() };
    let time = |ticks: i64, nanos_per_tick| Values::Time { ticks: vec![ticks].into(), nanos_per_tick };
    let text = |bytes: &[u8]| Values::Text(Texts::build(1, None, |_, cell| cell.extend_from_slice(bytes)));
    let values = match value {
        Scalar::Boolean(value) => integer(value.into()),
        Scalar::Byte(value) => integer(value.into()),
        Scalar::Short(value) => integer(value.into()),
        Scalar::Integer(value) => integer(value.into()),
        Scalar::Long(value) => integer(value),
        Scalar::Float(value) if !value.is_nan() => float(widen_float(value)),
        Scalar::Double(value) if !value.is_nan() => float(value),
        Scalar::Decimal(value) => {
            Values::from_numbers(std::iter::once(Number::from_decimal(value.bits(), value.scale().into())))
        }
        Scalar::Date(days) => time(days.into(), SECONDS_PER_DAY * NANOS_PER_SECOND),
        Scalar::Timestamp(micros) | Scalar::TimestampNtz(micros) => time(micros, 1000),
        Scalar::String(value) => text(value.as_bytes()),
        Scalar::Binary(value) => text(&binary_as_text(&value)),
        _ => return Column::null(1),
    };
    Column::new(1, values, None)
}

fn repeated(one_row: &Column, rows: usize) -> Raw {
    let Values::Text(texts) = &one_row.values else { return Raw::Typed(one_row.take(&vec![0; rows])) };
    let spans = vec![Span::new(0, texts.get(0).len()); rows];
    Raw::Cells(Texts::Spans { bytes: texts.get(0).to_vec().into(), spans: spans.into(), stride: 1 })
}

/// Where a column of the table comes from.
enum Origin {
    /// The column of the file at this place.
    Stored(usize),
    /// Of one row. It is null for a column that was added after the file was written.
    Constant(Column),
}

pub(super) struct Part {
    file: Parquet,
    fields: Arc<[Field]>,
    /// One for each of the `fields`.
    origins: Vec<Origin>,
    /// In rising order.
    deleted: Vec<u64>,
}

impl Part {
    pub fn open(
        blob: Blob,
        shape: &Shape,
        constants: Constants,
        deleted: Vec<u64>,
        options: &ReadOptions,
    ) -> Result<Self> {
        let file = Parquet::open_renamed(blob, options, |stored| rename(stored, &shape.schema, shape.mode))?;
        if deleted.last().is_some_and(|row| *row >= file.rows()) {
            return Err(
                Error::damaged("the log deletes a row that the file does not have").advise("copy the table again")
            );
        }
        let places: HashMap<String, usize> =
            file.fields().iter().enumerate().map(|(place, field)| (field.name.clone(), place)).collect();
        let mut fields = shape.fields.clone();
        let mut origins = Vec::new();
        for (index, field) in shape.fields.iter().enumerate() {
            origins.push(match (constants.get(&field.name), places.get(&field.name)) {
                (Some(value), _) => Origin::Constant(value.clone()),
                (None, None) => Origin::Constant(Column::null(1)),
                (None, Some(&place)) => {
                    let stated = as_read(field, &file.fields()[place])?;
                    if stated != field.stated {
                        Arc::make_mut(&mut fields)[index].stated = stated;
                    }
                    Origin::Stored(place)
                }
            });
        }
        Ok(Self { file, fields, origins, deleted })
    }

    pub fn prepare(&self) {
        self.file.prepare();
    }

    pub fn tasks<'a>(&'a self, location: &'a Location) -> Tasks<'a> {
        Box::new(self.file.placed_tasks().map(move |(first_row, Task { done, load })| {
            Ok(Task::new(done, move |sample| {
                // A sample that deletions have thinned would pass for a whole batch.
                let stored = load(sample.filter(|_| self.deleted.is_empty()))?;
                let kept = self.kept_rows(first_row, stored.rows());
                Ok(PartBatch { part: self, location, stored, kept })
            }))
        }))
    }

    /// Of `rows` rows from `first_row` on, the places of those that are not deleted. `None` if none is.
    fn kept_rows(&self, first_row: u64, rows: usize) -> Option<Vec<usize>> {
        let place_of = |row| self.deleted.partition_point(|deleted| *deleted < row);
        let mut deleted = self.deleted[place_of(first_row)..place_of(first_row + rows as u64)].iter().peekable();
        deleted.peek()?;
        Some((0..rows).filter(|row| deleted.next_if_eq(&&(first_row + *row as u64)).is_none()).collect())
    }
}

/// The table's type, since a file may have been written before the column was widened. Only a finer unit of time is kept.
fn as_read(column: &Field, stored: &Field) -> Result<Stated> {
    let (Stated::Type { logical, nanos_per_tick }, Stated::Type { logical: own, nanos_per_tick: own_tick }) =
        (&column.stated, &stored.stated)
    else {
        return Ok(column.stated.clone());
    };
    // Spark's times have no zone in the file, and some writers store a short integer as a longer one.
    let is_alike = own.family() == logical.family() && own.is_integer() >= logical.is_integer();
    if !is_alike && *own != LogicalType::Null {
        return Err(Error::damaged(format_args!("the file has the type {own}, and the table {logical}"))
            .at(format_args!("column {}", quoted(&column.name)))
            .advise("write the table again"));
    }
    Ok(Stated::Type { logical: logical.clone(), nanos_per_tick: *nanos_per_tick.min(own_tick) })
}

struct PartBatch<'a> {
    part: &'a Part,
    location: &'a Location,
    stored: Box<dyn RawBatch + 'a>,
    kept: Option<Vec<usize>>,
}

impl RawBatch for PartBatch<'_> {
    fn rows(&self) -> usize {
        self.kept.as_ref().map_or(self.stored.rows(), Vec::len)
    }

    fn fields(&self) -> Arc<[Field]> {
        self.part.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let place = match &self.part.origins[index] {
            Origin::Constant(value) => return Ok(repeated(value, self.rows())),
            Origin::Stored(place) => *place,
        };
        let cells = self.stored.column(place).map_err(|error| error.of(self.location))?;
        Ok(match &self.kept {
            Some(kept) => cells.take(kept),
            None => cells,
        })
    }

    fn extremes(&self, index: usize) -> Option<Column> {
        match &self.part.origins[index] {
            Origin::Stored(place) => self.stored.extremes(*place),
            Origin::Constant(_) => None,
        }
    }
}

/// Carries the columns of a table that has no files.
pub(super) struct NoRows(pub Arc<[Field]>);

impl RawBatch for NoRows {
    fn rows(&self) -> usize {
        0
    }

    fn fields(&self) -> Arc<[Field]> {
        self.0.clone()
    }

    fn column(&mut self, _index: usize) -> Result<Raw> {
        Ok(Raw::Typed(Column::null(0)))
    }
}
