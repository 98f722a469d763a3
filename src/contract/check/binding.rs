//! Finds the contract's columns in a source, and says what their names and types alone can.

use hashbrown::HashMap;

use crate::contract::checklist::{Check, Example};
use crate::contract::data_type::Fit;
use crate::contract::{Clause, Contract, DataType, Field, Guarantee, renames};
use crate::model::Format;
use crate::model::value::{Family, LogicalType, Typing};
use crate::text::{counted, printable, quoted, some_quoted};

/// A column of the source.
pub(super) struct Found<'a> {
    pub name: &'a str,
    pub logical: &'a LogicalType,
    pub typing: Typing,
    pub required: Option<bool>,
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
    pub fn new(contract: &'a Contract, found: &[Found<'_>], format: Format) -> Self {
        let places: HashMap<&str, usize> = found.iter().map(|column| column.name).zip(0..).collect();
        let fit = |field: &Field, column: &Found<'_>| {
            field.data_type.as_ref().map_or(Fit::Holds, |promised| promised.fit(column.logical, column.typing, format))
        };
        let is_below =
            |name: &str, field: &Field| name.strip_prefix(&field.name).is_some_and(|rest| rest.starts_with('.'));
        let is_inside = |name: &str, field: &Field| {
            field.data_type.as_ref().is_none_or(|of| matches!(&of.logical, LogicalType::Other(kind) if kind == "json"))
                && is_below(name, field)
        };
        let (mut bound, mut missing, mut checks, mut unenforced) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (place, field) in contract.columns.iter().enumerate() {
            let is_object = || found.iter().any(|column| is_inside(column.name, field));
            let is_present = places.contains_key(&*field.name) || is_object();
            let message = if is_present { "is present" } else { "is missing" };
            checks.push(Check::new("column", std::slice::from_ref(&field.name), Some(is_present), message.into()));
            missing.extend((!is_present).then_some((place, field.name.as_str())));
            let Some(&column) = places.get(&*field.name) else { continue };
            let logical = found[column].logical;
            let data_type = field.data_type.clone().unwrap_or_else(|| DataType::loose("", logical.clone()));
            let is_object_too = matches!(format, Format::Json | Format::Arrow)
                && found.iter().any(|other| {
                    is_below(other.name, field) && !is_inside(other.name, field) && contract.field(other.name).is_none()
                });
            let (found_type, fit) = match is_object_too {
                true => (LogicalType::Other("partly an object".into()), Fit::Differs),
                false => (logical.clone(), fit(field, &found[column])),
            };
            bound.push(Binding { field, column, data_type, found: found_type, fit });
            if format.is_server() && found[column].required == Some(false) && contract.requires_value(&field.name) {
                unenforced.push(&field.name);
            }
        }
        let is_promised =
            |name: &str| contract.columns.iter().any(|field| field.name == name || is_inside(name, field));
        let mut extra: Vec<_> =
            found.iter().map(|column| column.name).enumerate().filter(|(_, name)| !is_promised(name)).collect();
        let could_be = |from: usize, to: usize| {
            contract.columns[from].family().is_none_or(|family| family == found[to].logical.family())
        };
        for (from, to) in renames::guess(&missing, &extra, could_be) {
            checks[from].message = format!("is missing, and looks renamed to {}", quoted(found[to].name));
            checks[from].renamed_to = Some(found[to].name.into());
            extra.retain(|(place, _)| *place != to);
        }
        let extra: Vec<_> = extra.into_iter().map(|(_, name)| name).collect();
        let notes = [
            (!extra.is_empty()).then(|| format!("not in the contract: {}", some_quoted(&extra))),
            (!unenforced.is_empty()).then(|| format!("the table would accept nulls in {}", some_quoted(&unenforced))),
        ];
        let by_name = bound.iter().map(|binding: &Binding<'a>| binding.field.name.as_str()).zip(0..).collect();
        let missing = missing.into_iter().map(|(_, name)| name).collect();
        Self { bound, by_name, missing, checks, notes: notes.into_iter().flatten().collect() }
    }

    pub fn place(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The places in `bound` of a clause's columns, or the check that says why it cannot run.
    pub fn resolve(&self, clause: &Clause) -> Result<Vec<usize>, Box<Check>> {
        let place = |name: &str| {
            self.place(name).ok_or_else(|| {
                Box::new(Check::not_run(
                    clause,
                    format_args!(
                        "{} {}",
                        quoted(name),
                        if self.missing.contains(&name) {
                            "is missing"
                        } else {
                            "is an object, whose fields are columns of their own"
                        }
                    ),
                ))
            })
        };
        match &clause.guarantee {
            Guarantee::Unchecked { .. } => return Err(Check::not_run(clause, "datasemver cannot test this").into()),
            Guarantee::Invariant(invariant) => invariant.other_columns().try_for_each(|name| place(name).map(drop))?,
            _ => {}
        }
        clause.columns.iter().map(|name| place(name)).collect()
    }
}

impl Binding<'_> {
    /// `misfits` counts the values outside the type, where they were seen. `None` without a promised type.
    pub fn type_check(&self, misfits: Option<u64>, examples: Vec<Example>) -> Option<Check> {
        let promised = self.field.data_type.as_ref()?;
        let found = DataType::name_of(&self.found).unwrap_or_else(|| printable(&self.found.to_string()).into_owned());
        let (passes, message) = match (self.fit, misfits) {
            (Fit::Differs, _) => (Some(false), format!("is {found}, and the contract says {promised}")),
            (Fit::Unknown, _) => (None, format!("is {found} here, which cannot show whether it is {promised}")),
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
