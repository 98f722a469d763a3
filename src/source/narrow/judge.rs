//! Decides which rows a filter keeps.
//!
//! The columns that it names need types first, and those come from all rows. They are guessed from a sample and checked
//! in decoding, as a dataset's are.

use std::sync::Arc;

use indexmap::IndexSet;

use super::kept::{KeptRows, no_cells};
use crate::error::{Error, Result};
use crate::model::Filter;
use crate::model::scope::{Bounds, ColumnName, Row};
use crate::model::value::time::DateOrder;
use crate::model::value::{Cell, Column, Family, LogicalType, Typing};
use crate::source::options::ReadOptions;
use crate::source::reader::{Field, Raw, RawBatch, Reader, SAMPLE_ROWS, Scan, Stated, fold_batches};
use crate::source::typing::{self, ColumnPlan, NullWords, Survey, TypePlan, Variant};
use crate::text::{quoted, suggestion};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Evidence {
    Sample,
    EveryRow,
}

pub(super) struct Judge {
    filter: Filter,
    /// One for each column that the filter names.
    columns: Vec<ColumnPlan>,
    types: Vec<LogicalType>,
    date_order: Option<DateOrder>,
}

/// Every column is surveyed, since any of them may show how the source writes its dates and numbers.
#[derive(Default)]
struct Seen {
    survey: Survey,
    names: IndexSet<String>,
}

impl Judge {
    pub fn new(filter: &Filter, reader: &dyn Reader, options: &ReadOptions, evidence: Evidence) -> Scan<Self> {
        if evidence == Evidence::Sample {
            let mut seen = Seen::default();
            if let Some(task) = reader.tasks()?.next() {
                seen.observe(0, &mut *(task?.load)(Some(SAMPLE_ROWS))?, options)?;
            }
            let plan = typing::plan(seen.survey, false, &reader.info(), options);
            // A later row may yet bring a missing column, or another type.
            if let Ok(judge) = Self::from_plan(filter, &plan, &seen.names)
                && (!plan.unsettled || judge.columns.iter().all(|column| matches!(column.stated, Stated::Type { .. })))
            {
                return Ok(judge);
            }
        }
        let observe = |seen: &mut Seen, index, batch: &mut dyn RawBatch| Ok(seen.observe(index, batch, options)?);
        let mut all = Seen::default();
        for seen in fold_batches(reader, options, Seen::default, observe)? {
            all.survey = all.survey.merge(seen.survey)?;
            all.names.extend(seen.names);
        }
        let info = reader.info();
        all.names.extend(info.left_out.iter().cloned());
        Ok(Self::from_plan(filter, &typing::plan(all.survey, true, &info, options), &all.names)?)
    }

    fn from_plan(filter: &Filter, plan: &TypePlan, names: &IndexSet<String>) -> Result<Self> {
        let planned: Vec<&ColumnPlan> = plan.columns.iter().chain(&plan.vacant).collect();
        let mut columns = Vec::new();
        for wanted in filter.columns() {
            match wanted.find_in(planned.iter().map(|column| column.name.as_str())) {
                Some(found) => columns.push(planned[found].clone()),
                None => return Err(no_such_column(wanted, names)),
            }
        }
        let types: Vec<LogicalType> = columns.iter().map(|column| column.primary.logical.clone()).collect();
        filter.check_types(&types)?;
        for (place, column) in columns.iter().enumerate() {
            if column.primary.logical.family() == Family::Text && column.primary.typing != Typing::Declared {
                filter.check_text(place, &column.strays)?;
            }
        }
        let date_order = plan.columns.iter().find_map(|column| column.primary.proven_date_order());
        Ok(Self { filter: filter.clone(), columns, types, date_order })
    }

    /// The kept dates alone may all fit either order, as those of the first days of a month do.
    pub fn date_order(&self) -> Option<DateOrder> {
        self.date_order
    }

    pub fn rows_kept(&self, batch: &mut dyn RawBatch, options: &ReadOptions) -> Scan<KeptRows> {
        let fields = batch.fields();
        let position_of = |column: &ColumnPlan| fields.iter().position(|field| field.name == column.name);
        let positions: Vec<Option<usize>> = self.columns.iter().map(position_of).collect();

        let extremes: Vec<Option<Column>> = positions.iter().map(|position| batch.extremes((*position)?)).collect();
        let bounds =
            |column: usize| extremes[column].as_ref().map(|two| Bounds { least: two.cell(0), most: two.cell(1) });
        if !self.filter.condition().may_hold(bounds) {
            return Ok(KeptRows::Unread);
        }

        let mut values = Vec::new();
        for (column, position) in self.columns.iter().zip(positions) {
            values.push(match position {
                Some(position) => read(batch, position, column, options)
                    .map_err(|halt| halt.map(|error| error.at(format_args!("column {}", quoted(&column.name)))))?,
                None => Column::null(batch.rows()),
            });
        }
        let holds =
            |row: &usize| self.filter.condition().holds(&BatchRow { values: &values, types: &self.types, row: *row });
        let rows: Vec<usize> = (0..batch.rows()).filter(holds).collect();
        Ok(if rows.len() == batch.rows() { KeptRows::All } else { KeptRows::Listed(rows) })
    }
}

fn no_such_column(wanted: &ColumnName, names: &IndexSet<String>) -> Error {
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let mut hint = suggestion(&wanted.name, &names);
    if crate::text::nearest(&wanted.name, names.iter().copied()).is_none() {
        hint.push_str("; text goes in single quotes");
    }
    Error::usage(format_args!("there is no column {}", quoted(&wanted.name))).at(&wanted.place).advise(hint)
}

/// A declared type needs no plan, and may differ between the parts of a folder.
fn read(batch: &mut dyn RawBatch, position: usize, plan: &ColumnPlan, options: &ReadOptions) -> Scan<Column> {
    let words = NullWords(options.null_values.as_deref());
    let cells = batch.column(position)?;
    match &batch.fields()[position].stated {
        Stated::Type { logical, nanos_per_tick } => {
            typing::decode(cells, &Variant::as_stored(logical, *nanos_per_tick), words)
        }
        Stated::Nothing | Stated::Tags(_) => typing::decode(cells, &plan.primary, words),
    }
}

struct BatchRow<'a> {
    values: &'a [Column],
    types: &'a [LogicalType],
    row: usize,
}

impl Row for BatchRow<'_> {
    fn cell(&self, column: usize) -> Cell<'_> {
        self.values[column].cell(self.row)
    }

    fn logical(&self, column: usize) -> &LogicalType {
        &self.types[column]
    }
}

impl Seen {
    fn observe(&mut self, index: usize, batch: &mut dyn RawBatch, options: &ReadOptions) -> Result<()> {
        self.names.extend(batch.fields().iter().map(|field| field.name.clone()));
        let words = NullWords(options.null_values.as_deref());
        self.survey.observe(index, &mut Undeclared(batch), words, options.undresses_numbers())
    }
}

/// A batch without the cells of the columns that have a declared type, so that a survey reads none of those.
struct Undeclared<'a>(&'a mut dyn RawBatch);

impl RawBatch for Undeclared<'_> {
    fn rows(&self) -> usize {
        self.0.rows()
    }

    fn fields(&self) -> Arc<[Field]> {
        self.0.fields()
    }

    fn column(&mut self, index: usize) -> Result<Raw> {
        match self.0.fields()[index].stated {
            Stated::Type { .. } => Ok(no_cells()),
            Stated::Nothing | Stated::Tags(_) => self.0.column(index),
        }
    }
}
