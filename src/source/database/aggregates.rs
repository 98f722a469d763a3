//! What a database can work out itself, so that no rows need be read. It is asked only if it would count exactly the wanted rows.

use super::pushdown::Kind;
use super::request::{Description, declared_type, request_for, testable};
use super::table::{Request, Table};
use crate::error::{Error, ErrorKind, Result};
use crate::model::scope::ColumnName;
use crate::model::value::LogicalType;
use crate::model::value::literal::Literal;
use crate::model::{Edition, Footer, FooterColumn};
use crate::source::options::ReadOptions;

/// The greatest value of a column among the wanted rows.
pub(crate) enum Greatest {
    /// Only the rows can tell.
    Unknown,
    NoValue,
    Value(Literal),
}

/// The columns, with the counts of rows and of nulls. `None` if the rows would show more of the schema.
pub(super) fn footer(table: &mut dyn Table, request: &Request, options: &ReadOptions) -> Result<Option<Footer>> {
    if !request.rows.is_exact || options.edition < Edition::SECOND {
        return Ok(None);
    }
    let Description { fields, info } = Description::of(table, &request.columns, options)?;
    if fields.len() != request.columns.len() {
        return Ok(None);
    }
    let mut counts = vec!["count(*)".to_owned()];
    let mut columns = Vec::new();
    for field in fields.iter() {
        let Some(logical) = declared_type(field).filter(|logical| !has_shape_in_values(logical)) else {
            return Ok(None);
        };
        let Some(column) = testable(table, field)? else { return Ok(None) };
        counts.push(format!("count(CASE WHEN {} THEN 1 END)", column.is_null()));
        columns.push(FooterColumn {
            name: field.name.clone(),
            logical: logical.clone(),
            items: field.items.clone(),
            required: field.required,
            nulls: None,
            range: None,
        });
    }

    let counts: Vec<String> = counts.iter().map(|count| table.dialect().as_text(count)).collect();
    let answers = table.ask(&request.select(&counts, table.sql()))?;
    let mut answers = answers.into_iter().map(|count| count?.parse().ok());
    let rows = answers.next().flatten().ok_or_else(|| Error::new(ErrorKind::Database, "the database gave no count"))?;
    for (column, nulls) in columns.iter_mut().zip(answers) {
        column.nulls = nulls;
    }
    Ok(Some(Footer { notes: info.notes, is_filtered: true, ..Footer::new(rows, columns) }))
}

/// The length of vectors and the fields of records belong to the schema, and no catalogue has them.
fn has_shape_in_values(logical: &LogicalType) -> bool {
    logical.is_list() && !matches!(logical.item(), Some(LogicalType::String { .. }))
}

pub(super) fn greatest(table: &mut dyn Table, column: &ColumnName, options: &ReadOptions) -> Result<Greatest> {
    let request = request_for(table, options)?;
    if !request.rows.is_exact {
        return Ok(Greatest::Unknown);
    }
    let description = Description::of(table, &request.columns, options)?;
    let Some(field) = description.find(column) else { return Ok(Greatest::Unknown) };
    let Some(column) = testable(table, field)? else { return Ok(Greatest::Unknown) };
    let as_text = |sql: &str| [table.dialect().as_text(sql)];
    let sql = &column.sql;
    let query = match column.kind {
        Kind::Exact { .. } | Kind::Numeric | Kind::Date | Kind::Timestamp { .. } => {
            request.select(&as_text(&format!("max({sql})")), table.sql())
        }
        // Zones and separators keep such texts from sorting as their times do.
        Kind::TimestampAsText => {
            format!("{} ORDER BY julianday({sql}) DESC, {sql} DESC LIMIT 1", request.select(&as_text(sql), table.sql()))
        }
        // The text of a float may be rounded, and nothing else is a cursor.
        Kind::Float { .. } | Kind::Opaque | Kind::Bool | Kind::Text(_) => return Ok(Greatest::Unknown),
    };
    Ok(match table.ask(&query)?.into_iter().flatten().next() {
        Some(text) => Greatest::Value(Literal::new(&text)),
        None => Greatest::NoValue,
    })
}
