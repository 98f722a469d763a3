//! Finds the contract's columns in a source, and says what their names and types alone can.

use hashbrown::HashMap;

use crate::contract::checklist::{Check, Example};
use crate::contract::data_type::Fit;
use crate::contract::{Clause, Contract, DataType, Field, Guarantee, renames};
use crate::model::value::{Family, LogicalType, Typing};
use crate::model::{Format, PartialColumn};
use crate::text::{counted, printable, quoted, some_quoted};

/// A column of the source.
pub(super) struct Found<'a> {
    pub name: &'a str,
    pub logical: &'a LogicalType,
    pub typing: Typing,
    pub required: Option<bool>,
    /// Its dates are text in the source.
    pub is_spelled: bool,
}

#[derive(Clone)]
pub(super) struct Binding<'a> {
    pub field: &'a Field,
    /// Its place in the source.
    pub column: usize,
    /// The promised type, or else the one that was found.
    pub data_type: DataType,
    pub found: LogicalType,
    pub fit: Fit,
    /// It is read as text, by the format that the contract gives its dates.
    pub is_formatted: bool,
}

pub(super) struct Bindings<'a> {
    pub bound: Vec<Binding<'a>>,
    by_name: HashMap<&'a str, usize>,
    missing: Vec<&'a str>,
    /// One for each column of the contract.
    pub checks: Vec<Check>,
    pub notes: Vec<String>,
}

impl<'a> Bindings<'a> {
    pub fn new(contract: &'a Contract, found: &[Found<'_>], partial: &[PartialColumn], format: Format) -> Self {
        let places: HashMap<&str, usize> = found.iter().map(|column| column.name).zip(0..).collect();
        let mut bound = Vec::new();
        let mut by_name = HashMap::new();
        let mut missing = Vec::new();
        let mut checks = Vec::new();
        let mut unenforced = Vec::new();
        let required = contract.required_columns();
        for (place, field) in contract.columns.iter().enumerate() {
            let name = field.name.as_str();
            let is_present = places.contains_key(name) || found.iter().any(|column| is_inside(column.name, field));
            checks.push(presence_check(field, is_present, partial));
            if !is_present {
                missing.push((place, name));
            }
            let Some(&column) = places.get(name) else { continue };
            by_name.insert(name, bound.len());
            bound.push(Binding::new(contract, field, found, column, format));
            if format.is_server() && found[column].required == Some(false) && required.contains(name) {
                unenforced.push(name);
            }
        }

        let mut extra = unpromised_columns(contract, found);
        let could_be = |from: usize, to: usize| {
            contract.columns[from].family().is_none_or(|family| family == found[to].logical.family())
        };
        for (from, to) in renames::guess(&missing, &extra, could_be) {
            checks[from].message = format!("is missing, and looks renamed to {}", quoted(found[to].name));
            checks[from].renamed_to = Some(found[to].name.into());
            extra.retain(|(place, _)| *place != to);
        }

        let mut notes = Vec::new();
        if !extra.is_empty() {
            let names: Vec<_> = extra.into_iter().map(|(_, name)| name).collect();
            notes.push(format!("not in the contract: {}", some_quoted(&names)));
        }
        if !unenforced.is_empty() {
            notes.push(format!("the table would accept nulls in {}", some_quoted(&unenforced)));
        }
        let missing = missing.into_iter().map(|(_, name)| name).collect();
        Self { bound, by_name, missing, checks, notes }
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The places in `bound` of a clause's columns, or the check that says why it cannot run.
    pub fn resolve(&self, clause: &Clause) -> Result<Vec<usize>, Box<Check>> {
        if matches!(clause.guarantee, Guarantee::Unchecked { .. }) {
            return Err(Check::not_run(clause, "datasemver cannot test this").into());
        }
        if let Guarantee::Invariant(invariant) = &clause.guarantee {
            for name in invariant.other_columns() {
                self.place_for(clause, name)?;
            }
        }
        clause.columns.iter().map(|name| self.place_for(clause, name)).collect()
    }

    fn place_for(&self, clause: &Clause, name: &str) -> Result<usize, Box<Check>> {
        if let Some(place) = self.place(name) {
            return Ok(place);
        }
        let reason = if self.missing.contains(&name) {
            "is missing"
        } else {
            "is an object, whose fields are columns of their own"
        };
        Err(Check::not_run(clause, format_args!("{} {reason}", quoted(name))).into())
    }
}

/// A column of a folder is present only if every part has it.
fn presence_check(field: &Field, is_present: bool, partial: &[PartialColumn]) -> Check {
    let (passes, message) = match partial.iter().find(|column| column.name == field.name) {
        _ if !is_present => (false, "is missing".into()),
        None => (true, "is present".into()),
        Some(column) => {
            let first = printable(&column.first_lacking_part);
            match column.lacking_parts {
                1 => (false, format!("is missing from the part {first}")),
                count => (false, format!("is missing from {}, the first being {first}", counted(count, "part"))),
            }
        }
    };
    Check::new("column", std::slice::from_ref(&field.name), Some(passes), message)
}

/// Whether `name` is a dotted column under `field`, as `address.city` is under `address`.
fn is_below(name: &str, field: &Field) -> bool {
    name.strip_prefix(&field.name).is_some_and(|rest| rest.starts_with('.'))
}

/// Whether the column `name` is part of an object that `field` promises as a whole.
fn is_inside(name: &str, field: &Field) -> bool {
    let may_be_object = match &field.data_type {
        Some(promised) => matches!(&promised.logical, LogicalType::Other(kind) if kind == "json"),
        None => true,
    };
    may_be_object && is_below(name, field)
}

/// The place and name of each column of the source that the contract does not cover.
fn unpromised_columns<'f>(contract: &Contract, found: &[Found<'f>]) -> Vec<(usize, &'f str)> {
    let is_promised =
        |name: &str| contract.field(name).is_some() || contract.columns.iter().any(|field| is_inside(name, field));
    found.iter().map(|column| column.name).enumerate().filter(|(_, name)| !is_promised(name)).collect()
}

impl<'a> Binding<'a> {
    fn new(contract: &Contract, field: &'a Field, found: &[Found<'_>], column: usize, format: Format) -> Self {
        let Found { logical, typing, is_spelled, .. } = found[column];
        let data_type = field.data_type.clone().unwrap_or_else(|| DataType::loose("", logical.clone()));

        // Where only some rows hold an object, its fields show as further columns.
        let is_stray_part =
            |name: &str| is_below(name, field) && !is_inside(name, field) && contract.field(name).is_none();
        if matches!(format, Format::Json | Format::Arrow) && found.iter().any(|other| is_stray_part(other.name)) {
            let found = LogicalType::Other("partly an object".into());
            return Self { field, column, data_type, found, fit: Fit::Differs, is_formatted: false };
        }

        let is_formatted = data_type.applies_format_to(logical, typing, is_spelled);
        let fit = match &field.data_type {
            Some(_) if is_formatted => Fit::ByValue,
            Some(promised) => promised.fit(logical, typing, format),
            None => Fit::Holds,
        };
        Self { field, column, data_type, found: logical.clone(), fit, is_formatted }
    }

    /// `misfits` counts the values outside the type, where they were seen. `None` without a promised type.
    pub fn type_check(&self, misfits: Option<u64>, examples: Vec<Example>) -> Option<Check> {
        let promised = self.field.data_type.as_ref()?;
        let found = DataType::name_of(&self.found).unwrap_or_else(|| printable(&self.found.to_string()).into_owned());
        let (passes, message) = match (self.fit, misfits) {
            (Fit::Differs, _) => (Some(false), format!("is {found}, and the contract says {promised}")),
            (Fit::Unknown, _) => (None, format!("is {found} here, which cannot show whether it is {promised}")),
            (Fit::ByValue, Some(0)) if self.is_formatted => (Some(true), format!("is {promised}")),
            // The reader found no one way to read them all.
            (Fit::ByValue, Some(0)) if self.found.family() == Family::Text && promised.family() == Family::Time => (
                Some(false),
                "mixes ways to write a time, such as orders of day and month, or with and without a zone".into(),
            ),
            (Fit::Holds, _) | (Fit::ByValue, Some(0)) => (Some(true), format!("is {promised}")),
            (Fit::ByValue, Some(1)) => (Some(false), format!("1 row holds no {promised}")),
            (Fit::ByValue, Some(count)) => (Some(false), format!("{} hold no {promised}", counted(count, "row"))),
            (Fit::ByValue, None) => (None, format!("is {found}; only its values can tell whether they fit {promised}")),
        };
        let check = Check::new("type", std::slice::from_ref(&self.field.name), passes, message);
        Some(Check { bad_rows: misfits.filter(|count| *count > 0).or(check.bad_rows), examples, ..check })
    }
}
