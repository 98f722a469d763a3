//! This program's own form. An unknown field is an error, since a misspelt check would pass.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::values::{Scalar, WORDING, date, flag, lag, mistake, notice_days, version};
use crate::contract::{Clause, Contract, DataType, Field, Guarantee, Invariant};
use crate::error::Result;
use crate::model::value::Family;
use crate::settings::yaml::{self, Located};
use crate::text::quoted;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ContractFile {
    table: Option<String>,
    schema: Option<String>,
    owner: Option<String>,
    version: Option<Scalar>,
    columns: Option<Vec<Located<ColumnEntry>>>,
    freshness: Option<Located<Freshness>>,
    breaking_changes_require: Option<Scalar>,
    notice_given: Option<Scalar>,
    #[serde(rename = "description")]
    _description: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ColumnEntry {
    name: Option<String>,
    #[serde(rename = "type")]
    data_type: Option<Scalar>,
    nullable: Option<Scalar>,
    primary_key: Option<Scalar>,
    unique: Option<Scalar>,
    accepted_values: Option<Vec<Option<Scalar>>>,
    invariant: Option<Scalar>,
    references: Option<Scalar>,
    #[serde(rename = "description")]
    _description: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Freshness {
    column: Option<Scalar>,
    max_lag_minutes: Option<Scalar>,
    max_lag_hours: Option<Scalar>,
    max_lag_days: Option<Scalar>,
}

pub(super) fn read(text: &str) -> Result<Contract> {
    let file: ContractFile = yaml::parse(text, &WORDING)?.value;
    let mut contract = Contract {
        table: file.table,
        schema: file.schema,
        owner: file.owner,
        version: optional(&file.version, version)?.unwrap_or_default(),
        notice_days: optional(&file.breaking_changes_require, notice_days)?.unwrap_or(0),
        notice_given: optional(&file.notice_given, date)?,
        ..Contract::default()
    };
    let columns = file.columns.unwrap_or_default();
    let mut key = Vec::new();
    for Located { value: column, line, .. } in &columns {
        let field = column.field(*line)?;
        if column.is_primary_key(*line)? {
            key.push(field.name.clone());
        }
        contract.add_field(field, *line)?;
    }
    // A second round, since an invariant may name a later column.
    let mut clauses = Vec::new();
    for (column, field) in columns.iter().zip(&contract.columns) {
        for guarantee in column.value.guarantees(field, &contract)? {
            clauses.push(Clause::on(&field.name, guarantee));
        }
    }
    contract.clauses = clauses;
    contract.add_primary_key(key);
    if let Some(freshness) = file.freshness {
        let clause = freshness.value.clause(&contract, freshness.line)?;
        contract.clauses.push(clause);
    }
    Ok(contract)
}

fn optional<T>(scalar: &Option<Scalar>, read: fn(&Scalar) -> Result<T>) -> Result<Option<T>> {
    scalar.as_ref().map(read).transpose()
}

impl ColumnEntry {
    fn field(&self, line: u64) -> Result<Field> {
        let Some(name) = self.name.clone() else {
            return Err(mistake(line, "this column has no name").advise("add name: …"));
        };
        Ok(Field { name, data_type: optional(&self.data_type, data_type)? })
    }

    fn is_primary_key(&self, line: u64) -> Result<bool> {
        let is_key = optional(&self.primary_key, flag)? == Some(true);
        if is_key && optional(&self.nullable, flag)? == Some(true) {
            return Err(
                mistake(line, "a primary key cannot be nullable").advise("write nullable: false, or unique: true")
            );
        }
        Ok(is_key)
    }

    fn guarantees(&self, field: &Field, contract: &Contract) -> Result<Vec<Guarantee>> {
        let mut guarantees = Vec::new();
        if optional(&self.nullable, flag)? == Some(false) {
            guarantees.push(Guarantee::NotNull);
        }
        if optional(&self.unique, flag)? == Some(true) {
            guarantees.push(Guarantee::Unique);
        }
        if let Some(listed) = &self.accepted_values {
            // Nulls are left out: whether they are allowed is another guarantee.
            let values = listed.iter().flatten().map(|scalar| field.listed_value(&scalar.value, scalar.line));
            guarantees.push(Guarantee::Among(values.collect::<Result<_>>()?));
        }
        if let Some(written) = &self.invariant {
            let invariant = Invariant::parse(&written.value, field, contract);
            guarantees.push(Guarantee::Invariant(invariant.map_err(|error| error.on_line(written.line))?));
        }
        if let Some(written) = &self.references {
            guarantees.push(reference(written)?);
        }
        Ok(guarantees)
    }
}

fn data_type(written: &Scalar) -> Result<DataType> {
    DataType::parse(&written.value).map_err(|error| error.on_line(written.line))
}

fn reference(written: &Scalar) -> Result<Guarantee> {
    match written.value.rsplit_once('.') {
        Some((table, column)) => Ok(Guarantee::References { table: table.into(), column: column.into() }),
        None => {
            Err(mistake(written.line, "a reference needs a table and a column").advise("write customers.customer_id"))
        }
    }
}

impl Freshness {
    fn clause(&self, contract: &Contract, line: u64) -> Result<Clause> {
        let guarantee = match (&self.max_lag_minutes, &self.max_lag_hours, &self.max_lag_days) {
            (Some(minutes), None, None) => lag(minutes, 60)?,
            (None, Some(hours), None) => lag(hours, 3600)?,
            (None, None, Some(days)) => lag(days, 86_400)?,
            _ => return Err(mistake(line, "freshness needs exactly one lag").advise("write {max_lag_minutes: 15}")),
        };
        let field = match &self.column {
            Some(column) => contract.known_field(&column.value, column.line)?,
            None => contract.only_time_column().ok_or_else(|| {
                mistake(line, "freshness has no single time column to go by")
                    .advise("name one, as in {column: created_at, max_lag_minutes: 15}")
            })?,
        };
        if field.family().is_some_and(|family| family != Family::Time) {
            return Err(mistake(line, format_args!("{} holds no times", quoted(&field.name)))
                .advise("name a date or timestamp column"));
        }
        Ok(Clause::on(&field.name, guarantee))
    }
}
