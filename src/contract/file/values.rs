//! The values that both forms of contract spell alike. Each mistake is told with its line.

use std::fmt::Display;

use crate::contract::{Clause, Contract, Field, Guarantee};
use crate::error::{Error, ErrorKind, Result};
use crate::model::value::{Cell, Family};
use crate::settings::yaml::{Located, Wording};
use crate::text::{quoted, suggestion};
use crate::verdict::Version;

pub(super) const WORDING: Wording = Wording { kind: ErrorKind::Contract, key_noun: |_| "field" };

/// A scalar as it is written: `no` and `007` stay text until a flag or a number is asked for.
pub(super) type Scalar = Located<String>;

pub(super) fn mistake(line: u64, cause: impl Display) -> Error {
    Error::new(ErrorKind::Contract, cause).on_line(line)
}

pub(super) fn flag(scalar: &Scalar) -> Result<bool> {
    match scalar.value.to_lowercase().as_str() {
        "true" | "yes" => Ok(true),
        "false" | "no" => Ok(false),
        _ => Err(mistake(scalar.line, format_args!("expected true or false, found {}", quoted(&scalar.value)))
            .advise("write one of the two")),
    }
}

pub(super) fn number(scalar: &Scalar) -> Result<f64> {
    match scalar.value.parse::<f64>() {
        Ok(number) if number.is_finite() => Ok(number),
        _ => Err(mistake(scalar.line, format_args!("expected a number, found {}", quoted(&scalar.value)))),
    }
}

pub(super) fn version(scalar: &Scalar) -> Result<Version> {
    let text = &scalar.value;
    Version::parse_short(text.split(['-', '+']).next().unwrap_or(text)).ok_or_else(|| {
        mistake(scalar.line, format_args!("{} is not a version", quoted(text)))
            .advise("write an integer such as 3, or 1.4.2")
    })
}

pub(super) fn notice_days(scalar: &Scalar) -> Result<u32> {
    let text = scalar.value.to_lowercase().replace(' ', "_");
    let (count, unit) = text.trim_end_matches("_notice").split_once('_').unwrap_or((&text, "days"));
    let days = match (count.parse::<u16>(), unit.trim_end_matches('s')) {
        (Ok(count), "day") => Some(u32::from(count)),
        (Ok(count), "week") => Some(u32::from(count) * 7),
        _ if text == "none" => Some(0),
        _ => None,
    };
    days.ok_or_else(|| {
        mistake(scalar.line, format_args!("{} is no notice period", quoted(&text))).advise("write 14_days_notice")
    })
}

pub(super) fn date(scalar: &Scalar) -> Result<jiff::civil::Date> {
    let text = &scalar.value;
    text.parse()
        .map_err(|_| mistake(scalar.line, format_args!("{} is no date", quoted(text))).advise("write it as 2026-12-01"))
}

pub(super) fn lag(scalar: &Scalar, seconds_per_unit: u32) -> Result<Guarantee> {
    match number(scalar)? {
        count if count >= 0.0 => Ok(Guarantee::Fresh { seconds: (count * f64::from(seconds_per_unit)) as u64 }),
        _ => Err(mistake(scalar.line, "a lag cannot be negative").advise("write how old the newest row may be")),
    }
}

impl Contract {
    pub(super) fn add_field(&mut self, field: Field, line: u64) -> Result<()> {
        if self.field(&field.name).is_some() {
            return Err(
                mistake(line, format_args!("the column {} appears twice", quoted(&field.name))).advise("merge the two")
            );
        }
        self.places.insert(field.name.clone(), self.columns.len());
        self.columns.push(field);
        Ok(())
    }

    pub(super) fn known_field(&self, name: &str, line: u64) -> Result<&Field> {
        self.field(name).ok_or_else(|| {
            mistake(line, format_args!("{} is no column of this contract", quoted(name)))
                .advise(suggestion(name, &self.column_names()))
        })
    }

    pub(super) fn add_primary_key(&mut self, columns: Vec<String>) {
        if !columns.is_empty() {
            self.clauses.push(Clause { columns, guarantee: Guarantee::PrimaryKey, allowance: None });
        }
    }

    pub(super) fn only_time_column(&self) -> Option<&Field> {
        let mut times = self.columns.iter().filter(|field| field.family() == Some(Family::Time));
        times.next().filter(|_| times.next().is_none())
    }
}

impl Field {
    /// The text of a value that the contract lists for this column, if it is of the column's type.
    pub(super) fn listed_value(&self, text: &str, line: u64) -> Result<String> {
        if let Some(data_type) = &self.data_type
            && data_type.convert(Cell::Text(text.as_bytes())).is_none()
        {
            return Err(mistake(line, format_args!("{} is not of the type {data_type}", quoted(text)))
                .advise("correct the value or the type"));
        }
        Ok(self.in_plain_form(text))
    }
}
