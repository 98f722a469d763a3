//! `datasemver.toml` as it is written. A new key is one field of these structs.

use indexmap::IndexMap;
use serde::Deserialize;
use toml::Spanned;

use crate::error::{Error, Result};
use crate::settings::toml::line_of;
use crate::settings::{OneOrMany, ScalarOrMap};
use crate::text::quoted;
use crate::{Consumer, DateOrder, DecimalMark, Filter, ReadOptions, RowOptions, Scope, Tolerance, UpdateKind};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a mapping")]
pub(super) struct ConfigFile {
    pub targets: IndexMap<String, String>,
    pub datasets: IndexMap<String, Spanned<DatasetSection>>,
    pub ignore: OneOrMany,
    pub changelog: Option<String>,
    pub update: Option<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a mapping")]
pub(super) struct DatasetSection {
    pub path: Option<String>,
    pub table: Option<String>,
    pub schema: Option<ScalarOrMap<IndexMap<Spanned<String>, String>>>,
    pub defined_in: Option<String>,
    pub source: IndexMap<Spanned<String>, String>,
    pub tags: OneOrMany,
    #[serde(rename = "where")]
    filter: Option<Spanned<String>>,
    columns: OneOrMany,
    map: IndexMap<String, String>,
    ignore_name_case: Option<Spanned<String>>,
    key: OneOrMany,
    pub update: Option<Spanned<String>>,
    cursor: Option<String>,
    exclude: OneOrMany,
    pub abs_tolerance: Option<Tolerances>,
    pub rel_tolerance: Option<Tolerances>,
    pub changelog: Option<String>,
    pub rules: Option<String>,
    pub contract: Option<String>,
    consumers: IndexMap<Spanned<String>, OneOrMany>,
    pub read: ReadSection,
}

/// One amount, or one for each column or `type:`.
type Tolerances = Spanned<ScalarOrMap<IndexMap<String, Spanned<String>>>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a mapping")]
pub(super) struct ReadSection {
    delimiter: Option<Spanned<String>>,
    encoding: Option<String>,
    header_row: Option<Spanned<String>>,
    date_order: Option<DateOrderName>,
    decimal_mark: Option<DecimalMark>,
    null_values: Option<OneOrMany>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum DateOrderName {
    Dmy,
    Mdy,
}

// Below, `text` is the whole file, in which an error's line is counted.

impl DatasetSection {
    pub fn scope(&self, text: &str) -> Result<Scope> {
        let mut scope = Scope {
            columns: self.columns.0.clone(),
            renames: self.map.clone().into_iter().collect(),
            ..Scope::default()
        };
        if let Some(written) = &self.filter {
            let line = line_of(text, written.span());
            scope.filter = Some(written.get_ref().parse::<Filter>().map_err(|error| error.within_line(line))?);
        }
        if let Some(written) = &self.ignore_name_case {
            scope.ignore_name_case = written.get_ref().parse().map_err(|_| {
                Error::usage("this is no boolean").on_line(line_of(text, written.span())).advise("write true or false")
            })?;
        }
        Ok(scope)
    }

    pub fn consumers(&self, text: &str) -> Result<Vec<Consumer>> {
        let mut consumers = Vec::new();
        for (name, OneOrMany(columns)) in &self.consumers {
            if columns.is_empty() {
                let error = Error::usage(format_args!("the consumer {} reads no column", quoted(name.get_ref())));
                return Err(error.on_line(line_of(text, name.span())).advise("list its columns, or remove it"));
            }
            consumers.push(Consumer::new(name.get_ref(), columns));
        }
        Ok(consumers)
    }

    pub fn row_options(&self, text: &str) -> Result<RowOptions> {
        let mut rows = RowOptions {
            key: self.key.0.clone(),
            cursor: self.cursor.clone(),
            exclude: self.exclude.0.clone(),
            ..RowOptions::default()
        };
        if let Some(absolute) = &self.abs_tolerance {
            rows.tolerances.extend(tolerances(absolute, Tolerance::absolute, text)?);
        }
        if let Some(relative) = &self.rel_tolerance {
            rows.tolerances.extend(tolerances(relative, Tolerance::relative, text)?);
        }
        Ok(rows)
    }
}

pub(super) fn update_kind(written: Option<Spanned<String>>, text: &str) -> Result<Option<UpdateKind>> {
    let Some(written) = written else { return Ok(None) };
    match written.get_ref().parse::<UpdateKind>() {
        Ok(kind) => Ok(Some(kind)),
        Err(error) => Err(error.on_line(line_of(text, written.span()))),
    }
}

fn tolerances(written: &Tolerances, parse: fn(&str) -> Result<Tolerance>, text: &str) -> Result<Vec<Tolerance>> {
    let parse_at = |tolerance: &str, span| parse(tolerance).map_err(|error| error.on_line(line_of(text, span)));
    match written.get_ref() {
        ScalarOrMap::Scalar(amount) => Ok(vec![parse_at(amount, written.span())?]),
        ScalarOrMap::Map(amounts) => amounts
            .iter()
            .map(|(scope, amount)| parse_at(&format!("{scope}={}", amount.get_ref()), amount.span()))
            .collect(),
    }
}

impl ReadSection {
    pub fn into_options(self, text: &str) -> Result<ReadOptions> {
        let mut options = ReadOptions {
            encoding: self.encoding,
            date_order: self.date_order.map(|name| match name {
                DateOrderName::Dmy => DateOrder::DayFirst,
                DateOrderName::Mdy => DateOrder::MonthFirst,
            }),
            decimal_mark: self.decimal_mark,
            null_values: self.null_values.map(|values| values.0),
            ..ReadOptions::default()
        };
        if let Some(written) = self.delimiter {
            let delimiter = ReadOptions::parse_delimiter(written.get_ref());
            options.delimiter = Some(delimiter.map_err(|error| error.on_line(line_of(text, written.span())))?);
        }
        if let Some(written) = self.header_row {
            let Ok(row) = written.get_ref().parse() else {
                let error = Error::usage("this is no row").on_line(line_of(text, written.span()));
                return Err(error.advise("count from 1, or write 0 for none"));
            };
            options.header_row = Some(row);
        }
        Ok(options)
    }
}
