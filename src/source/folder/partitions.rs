//! The columns that a folder stores in the paths of its parts, as `region=EU/year=2024`.

use std::sync::Arc;

use indexmap::IndexSet;
use percent_encoding::percent_decode_str;

use crate::error::Result;
use crate::model::scope::{Row, Test};
use crate::model::value::{Cell, Column, LogicalType, Texts};
use crate::model::{Filter, Stray};
use crate::source::options::ReadOptions;
use crate::source::reader::{Field, Raw, RawBatch, SourceInfo, Stated};
use crate::source::typing::{self, NullWords, Survey};

/// How Hive, Spark and Arrow name the partition of a null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

/// A column that has one value throughout a part, and is stored only in its path.
pub(super) struct Partition {
    pub column: String,
    /// Empty for a null.
    pub value: String,
    /// Parts that are not read have shown that its column is text.
    pub is_text: bool,
}

pub(super) fn partitions(path: &str) -> Vec<Partition> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let (folders, _file) = path.rsplit_once('/').unwrap_or_default();
    let mut partitions = Vec::new();
    for folder in folders.split('/') {
        if let Some((column, value)) = folder.split_once('=') {
            let value = if value == NULL_PARTITION { String::new() } else { decoded(value) };
            partitions.push(Partition { column: decoded(column), value, is_text: false });
        }
    }
    partitions
}

/// The partitions of all parts as typed columns, with one row for each part.
pub(super) struct PartitionTable {
    pub columns: Vec<PartitionColumn>,
    parts: usize,
}

pub(super) struct PartitionColumn {
    pub name: String,
    pub logical: LogicalType,
    pub values: Column,
    strays: Vec<Stray>,
    /// For each part, whether its path has the column.
    pub is_in_path: Vec<bool>,
}

impl PartitionTable {
    /// `None` if they cannot be typed, which reading the rows will explain.
    pub fn read(parts: &[&[Partition]], options: &ReadOptions) -> Option<Self> {
        let names: IndexSet<&str> = parts.iter().flat_map(|part| *part).map(|partition| &*partition.column).collect();
        let fields = names.iter().map(|name| Field::new(*name, Stated::Nothing)).collect();
        let mut paths = Paths { parts, fields };
        let words = NullWords(options.null_values.as_deref());
        let mut survey = Survey::default();
        survey.observe(0, &mut paths, words, options.undresses_numbers()).ok()?;

        let mut columns = Vec::new();
        for plan in typing::plan(survey, true, &SourceInfo::default(), options).columns {
            let cells = paths.column(names.get_index_of(plan.name.as_str())?).ok()?;
            columns.push(PartitionColumn {
                values: typing::decode(cells, &plan.primary, words).ok()?,
                is_in_path: parts.iter().map(|part| value_of(part, &plan.name).is_some()).collect(),
                logical: plan.primary.logical,
                strays: plan.strays,
                name: plan.name,
            });
        }
        Some(Self { columns, parts: parts.len() })
    }

    /// For each part, whether the filter can keep any of its rows.
    pub fn may_hold(&self, filter: &Filter) -> Vec<bool> {
        let names = || self.columns.iter().map(|column| column.name.as_str());
        let columns: Vec<Option<&PartitionColumn>> =
            filter.columns().iter().map(|wanted| Some(&self.columns[wanted.find_in(names())?])).collect();
        // A filter that does not fit these types is refused later, or else the files declare others.
        let types = columns.iter().map(|column| column.map_or(LogicalType::Null, |column| column.logical.clone()));
        let misleads = |(place, column): (usize, &Option<&PartitionColumn>)| {
            column.is_some_and(|column| {
                column.logical == LogicalType::STRING && filter.check_text(place, &column.strays).is_err()
            })
        };
        if filter.check_types(&types.collect::<Vec<_>>()).is_err() || columns.iter().enumerate().any(misleads) {
            return vec![true; self.parts];
        }
        let may_hold = |part| {
            let row = PartRow { columns: &columns, part };
            filter.condition().is_true(&|test| !row.knows(test) || test.holds(&row))
        };
        (0..self.parts).map(may_hold).collect()
    }
}

fn value_of<'a>(part: &'a [Partition], column: &str) -> Option<&'a str> {
    part.iter().find(|partition| partition.column == column).map(|partition| partition.value.as_str())
}

/// What a part's path tells of the columns that a filter names.
struct PartRow<'a> {
    columns: &'a [Option<&'a PartitionColumn>],
    part: usize,
}

impl PartRow<'_> {
    fn knows(&self, test: &Test) -> bool {
        test.columns().all(|column| self.columns[column].is_some_and(|column| column.is_in_path[self.part]))
    }
}

impl Row for PartRow<'_> {
    fn cell(&self, column: usize) -> Cell<'_> {
        self.columns[column].map_or(Cell::Null, |column| column.values.cell(self.part))
    }

    fn logical(&self, column: usize) -> &LogicalType {
        self.columns[column].map_or(&LogicalType::Null, |column| &column.logical)
    }
}

/// The paths as a batch, so that they are typed as any text is.
struct Paths<'a> {
    parts: &'a [&'a [Partition]],
    fields: Arc<[Field]>,
}

impl RawBatch for Paths<'_> {
    fn rows(&self) -> usize {
        self.parts.len()
    }

    fn fields(&self) -> Arc<[Field]> {
        self.fields.clone()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        let value = |part: usize| value_of(self.parts[part], &self.fields[index].name).unwrap_or_default();
        Ok(Raw::Cells(Texts::build(self.rows(), None, |part, cell| cell.extend_from_slice(value(part).as_bytes()))))
    }
}
