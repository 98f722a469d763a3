//! This program's own form. An unknown field is an error, since a misspelt check would pass.

use super::{date, lag, notice_days, optional, placed, string, version};
use crate::contract::{Clause, Contract, DataType, Field, Guarantee, Invariant};
use crate::error::Result;
use crate::model::value::Family;
use crate::text::quoted;
use crate::yaml::Node;

const TABLE_FIELDS: [&str; 9] = [
    "table",
    "schema",
    "owner",
    "version",
    "columns",
    "freshness",
    "breaking_changes_require",
    "notice_given",
    "description",
];
const COLUMN_FIELDS: [&str; 9] =
    ["name", "type", "nullable", "primary_key", "unique", "accepted_values", "invariant", "references", "description"];

pub(super) fn read(root: &Node) -> Result<Contract> {
    let [table, schema, owner, stated_version, columns, freshness, notice, notice_given, _] =
        root.fields("field", TABLE_FIELDS)?;
    let mut contract = Contract {
        table: optional(table, string)?,
        schema: optional(schema, string)?,
        owner: optional(owner, string)?,
        version: optional(stated_version, version)?.unwrap_or_default(),
        notice_days: optional(notice, notice_days)?.unwrap_or(0),
        notice_given: optional(notice_given, date)?,
        ..Contract::default()
    };
    let columns = columns.map_or(Ok(&[][..]), Node::list)?;
    let mut key = Vec::new();
    for column in columns {
        let [name, data_type, nullable, primary_key, ..] = column.fields("field", COLUMN_FIELDS)?;
        let name = string(name.ok_or_else(|| column.error("this column has no name").advise("add name: …"))?)?;
        if optional(primary_key, Node::flag)? == Some(true) {
            if optional(nullable, Node::flag)? == Some(true) {
                return Err(column
                    .error("a primary key cannot be nullable")
                    .advise("write nullable: false, or unique: true"));
            }
            key.push(name.clone());
        }
        let data_type = optional(data_type, |node| DataType::parse(node.text()?).map_err(placed(node)))?;
        contract.add_field(Field { name, data_type }, column)?;
    }
    // Apart from the first round, since an invariant may name a later column.
    for (column, field) in columns.iter().zip(&contract.columns) {
        let guarantees = guarantees(column, field, &contract.columns)?;
        contract.clauses.extend(guarantees.into_iter().flatten().map(|guarantee| Clause::on(&field.name, guarantee)));
    }
    contract.add_primary_key(key);
    let fresh = optional(freshness, |node| read_freshness(node, &contract))?;
    contract.clauses.extend(fresh);
    Ok(contract)
}

fn guarantees(column: &Node, field: &Field, fields: &[Field]) -> Result<[Option<Guarantee>; 5]> {
    let [_, _, nullable, _, unique, accepted, invariant, references, _] = column.fields("field", COLUMN_FIELDS)?;
    Ok([
        (optional(nullable, Node::flag)? == Some(false)).then_some(Guarantee::NotNull),
        (optional(unique, Node::flag)? == Some(true)).then_some(Guarantee::Unique),
        optional(accepted, |node| field.values(node))?.map(Guarantee::Among),
        optional(invariant, |node| Invariant::parse(node.text()?, field, fields).map_err(placed(node)))?
            .map(Guarantee::Invariant),
        optional(references, |node| match node.text()?.rsplit_once('.') {
            Some((table, column)) => Ok(Guarantee::References { table: table.into(), column: column.into() }),
            None => Err(node.error("a reference needs a table and a column").advise("write customers.customer_id")),
        })?,
    ])
}

fn read_freshness(node: &Node, contract: &Contract) -> Result<Clause> {
    let [column, minutes, hours, days] =
        node.fields("field", ["column", "max_lag_minutes", "max_lag_hours", "max_lag_days"])?;
    let guarantee = match (minutes, hours, days) {
        (Some(minutes), None, None) => lag(minutes, 60)?,
        (None, Some(hours), None) => lag(hours, 3600)?,
        (None, None, Some(days)) => lag(days, 86_400)?,
        _ => return Err(node.error("freshness needs exactly one lag").advise("write {max_lag_minutes: 15}")),
    };
    let field = match column {
        Some(column) => contract.known_field(column.text()?, column)?,
        None => contract.only_time_column().ok_or_else(|| {
            node.error("freshness has no single time column to go by")
                .advise("name one, as in {column: created_at, max_lag_minutes: 15}")
        })?,
    };
    if field.family().is_some_and(|family| family != Family::Time) {
        return Err(node
            .error(format_args!("{} holds no times", quoted(&field.name)))
            .advise("name a date or timestamp column"));
    }
    Ok(Clause::on(&field.name, guarantee))
}
