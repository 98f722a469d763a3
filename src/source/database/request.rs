//! The columns and rows that a table is asked for, from those that the user wants.

use std::sync::Arc;

use super::pushdown::{Clause, Testable, clause_for};
use super::table::{Request, Table};
use crate::error::Result;
use crate::model::scope::ColumnName;
use crate::model::value::LogicalType;
use crate::model::{Edition, Filter, Scope};
use crate::source::options::ReadOptions;
use crate::source::reader::{Field, Halt, SourceInfo, Stated};

/// What a query for no rows tells of some columns.
pub(super) struct Description {
    /// A record gives one for each of its own fields.
    pub fields: Arc<[Field]>,
    pub info: SourceInfo,
}

pub(super) fn request_for(table: &mut dyn Table, options: &ReadOptions) -> Result<Request> {
    let columns = wanted_columns(&table.names(), &options.scope);
    let rows = match &options.scope.filter {
        None => Clause::EVERY_ROW,
        // That edition reads an empty text as null.
        Some(_) if options.edition < Edition::SECOND => Clause::UNSENT,
        Some(filter) => {
            let description = Description::of(table, &columns, options)?;
            wanted_rows(table, filter, &description)?
        }
    };
    Ok(Request { columns, rows })
}

impl Description {
    pub fn of(table: &mut dyn Table, columns: &[usize], options: &ReadOptions) -> Result<Self> {
        let reader = table.fetch(&Request { columns: columns.to_vec(), rows: Clause::no_row() }, options)?;
        let mut fields = Arc::default();
        if let Some(task) = reader.tasks()?.next() {
            fields = task.and_then(|task| (task.load)(None)).map_err(Halt::into_error)?.fields();
        }
        Ok(Self { fields, info: reader.info() })
    }

    pub fn find(&self, column: &ColumnName) -> Option<&Field> {
        column.find_in(self.fields.iter().map(|field| field.name.as_str())).map(|found| &self.fields[found])
    }
}

/// `None` for a field of a record, and for a column that the database sees otherwise than it is read.
pub(super) fn testable(table: &mut dyn Table, field: &Field) -> Result<Option<Testable>> {
    match table.names().iter().position(|name| *name == field.name) {
        Some(place) => table.testable(place, declared_type(field).unwrap_or(&LogicalType::Null)),
        None => Ok(None),
    }
}

pub(super) fn declared_type(field: &Field) -> Option<&LogicalType> {
    match &field.stated {
        Stated::Type { logical, .. } => Some(logical),
        Stated::Nothing | Stated::Tags(_) => None,
    }
}

/// Those that were chosen or that the filter may mean, and the records that hold any such.
fn wanted_columns(names: &[String], scope: &Scope) -> Vec<usize> {
    let mut mentioned: Vec<&String> = scope.columns.iter().collect();
    for column in scope.filter.iter().flat_map(Filter::columns) {
        mentioned.push(&column.name);
        mentioned.extend(&column.other_name);
    }
    let is_wanted =
        |name: &str| scope.keeps_column(name) || mentioned.iter().any(|mentioned| Scope::is_chosen_by(name, mentioned));
    let wanted: Vec<usize> = (0..names.len()).filter(|place| is_wanted(&names[*place])).collect();
    // Without a column, there would be no rows to count.
    if wanted.is_empty() && !names.is_empty() { vec![0] } else { wanted }
}

fn wanted_rows(table: &mut dyn Table, filter: &Filter, description: &Description) -> Result<Clause> {
    let fields: Option<Vec<&Field>> = filter.columns().iter().map(|column| description.find(column)).collect();
    let Some(fields) = fields else {
        // Testing the rows will name the unknown column, and needs none of them to do so.
        let mut nothing = Clause::no_row();
        nothing.is_exact = false;
        return Ok(nothing);
    };
    let mut columns = Vec::new();
    let mut types = Vec::new();
    for field in fields {
        let column = testable(table, field)?;
        let found_type = || column.as_ref().map_or(LogicalType::Null, |column| column.kind.example());
        types.push(declared_type(field).cloned().unwrap_or_else(found_type));
        columns.push(column);
    }
    filter.check_types(&types)?;
    Ok(clause_for(filter.condition(), &columns, table.dialect()))
}
