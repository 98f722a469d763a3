//! One version of a Delta table as a reader. Opening it reads only the log.

use std::iter;
use std::sync::{Arc, OnceLock};

use delta_kernel::schema::DataType;

use super::log::{DataFile, Log, missing_file};
use super::part::{Constants, NoRows, Part, Shape};
use super::schema::{arrow_fields, physical_paths};
use crate::error::{Error, ErrorKind, Result};
use crate::model::scope::Bounds;
use crate::model::value::Cell;
use crate::model::{Filter, Footer, FooterColumn};
use crate::source::address::{Location, TableVersion};
use crate::source::format::arrow::columns_of;
use crate::source::options::ReadOptions;
use crate::source::reader::{Field, PARTS_AHEAD, Reader, SourceInfo, Stated, Task, Tasks};
use crate::source::store;
use crate::source::store::blob::Blob;

pub(in crate::source) struct DeltaTable {
    log: Log,
    shape: Shape,
    info: SourceInfo,
    /// Without those whose partitions a filter excludes.
    files: Vec<File>,
    options: ReadOptions,
}

struct File {
    planned: DataFile,
    constants: Constants,
    blob: OnceLock<Result<Blob>>,
    part: OnceLock<Result<Part>>,
}

impl DeltaTable {
    pub fn open(location: &Location, version: Option<TableVersion>, options: &ReadOptions) -> Result<Self> {
        let log = Log::open(location, &options.progress)?;
        let snapshot = log.snapshot(version)?;
        let configuration = snapshot.table_configuration();
        let (schema, mode) = (snapshot.schema(), configuration.column_mapping_mode());
        let (fields, mut info) = columns_of(&arrow_fields(&schema))?;
        physical_paths(&schema, mode, ["", configuration.metadata().id()], &mut info.column_ids);

        let mut partitions = Vec::new();
        for field in configuration.logical_partition_columns().iter().filter_map(|name| schema.field(name)) {
            if let DataType::Primitive(primitive) = &field.data_type {
                partitions.push((field.name.as_str(), field.physical_name(mode), primitive));
            }
        }
        let mut files = Vec::new();
        for planned in log.files(&snapshot)? {
            let values = partitions.iter().map(|(name, key, kind)| (*name, *kind, planned.partition_values.get(*key)));
            let constants = Constants::parse(values)?;
            if options.scope.filter.as_ref().is_none_or(|filter| may_hold(filter, &fields, &constants)) {
                files.push(File { planned, constants, blob: OnceLock::new(), part: OnceLock::new() });
            }
        }
        Ok(Self { log, shape: Shape { fields, schema: schema.clone(), mode }, info, files, options: options.clone() })
    }

    fn blob<'a>(&self, file: &'a File) -> Result<&'a Blob> {
        let open = || store::open_part(&file.planned.location, file.planned.length, self.log.progress());
        file.blob.get_or_init(open).as_ref().map_err(Error::clone)
    }

    fn part<'a>(&self, file: &'a File) -> Result<&'a Part> {
        let open = || {
            let deleted = self.log.deleted_rows(&file.planned)?;
            Part::open(self.blob(file)?.clone(), &self.shape, file.constants.clone(), deleted, &self.options)
        };
        file.part.get_or_init(open).as_ref().map_err(|error| blame(error.clone(), file))
    }

    /// Keeps a remote store ahead of the reading: first with the footers, and then with the columns that these locate.
    fn look_ahead(&self, index: usize) {
        let coming = || self.files[index..].iter().filter(|file| file.planned.location.is_remote());
        // A failure is met again when the file's turn comes.
        coming().take(4 * PARTS_AHEAD).flat_map(|file| self.blob(file)).for_each(Blob::expect_ends);
        coming().take(PARTS_AHEAD).flat_map(|file| self.part(file)).for_each(Part::prepare);
    }

    fn tasks_of(&self, index: usize) -> Tasks<'_> {
        let file = &self.files[index];
        if file.planned.location.is_remote() {
            self.look_ahead(index);
        }
        let tasks = match self.part(file) {
            Ok(part) => part.tasks(&file.planned.location),
            Err(error) => return Box::new(iter::once(Err(error.into()))),
        };
        let count = self.files.len() as f64;
        Box::new(tasks.map(move |task| task.map(|task| Task { done: (index as f64 + task.done) / count, ..task })))
    }
}

fn blame(error: Error, file: &File) -> Error {
    let is_gone = error.kind() == ErrorKind::NotFound && error.place().is_none();
    if is_gone { missing_file() } else { error }.of(&file.planned.location)
}

fn may_hold(filter: &Filter, fields: &[Field], constants: &Constants) -> bool {
    let value_of = |column: usize| {
        let place = filter.columns()[column].find_in(fields.iter().map(|field| field.name.as_str()))?;
        Some(constants.get(&fields[place].name)?.cell(0))
    };
    let bounds = |column| {
        value_of(column).filter(|value| *value != Cell::Null).map(|value| Bounds { least: value, most: value })
    };
    let condition = filter.condition();
    condition.may_hold(bounds) && condition.may_hold_with_nulls(|column| value_of(column) == Some(Cell::Null))
}

impl Reader for DeltaTable {
    fn tasks(&self) -> Result<Tasks<'_>> {
        if self.files.is_empty() {
            let fields: Arc<[Field]> = self.shape.fields.clone();
            return Ok(Box::new(iter::once(Ok(Task::new(1.0, |_| Ok(NoRows(fields)))))));
        }
        Ok(Box::new((0..self.files.len()).flat_map(|index| self.tasks_of(index))))
    }

    fn info(&self) -> SourceInfo {
        self.info.clone()
    }

    fn footer(&self) -> Option<Footer> {
        let mut rows = 0_u64;
        for File { planned, .. } in &self.files {
            let deleted = planned.deletions.cardinality().ok()?.unwrap_or(0);
            rows = rows.checked_add(planned.rows?.checked_sub(deleted)?)?;
        }
        let column = |field: &Field| {
            let Stated::Type { logical, .. } = &field.stated else { return None };
            Some(FooterColumn {
                name: field.name.clone(),
                logical: logical.clone(),
                items: field.items.clone(),
                required: field.required,
                nulls: (field.required == Some(true)).then_some(0),
                range: None,
            })
        };
        let columns = self.shape.fields.iter().map(column).collect::<Option<_>>()?;
        Some(Footer { notes: self.info.notes.clone(), ..Footer::new(rows, columns) })
    }
}
