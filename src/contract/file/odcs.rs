//! The Open Data Contract Standard, 3.0 and 3.1. What promises something and cannot be tested here
//! becomes [`Guarantee::Unchecked`].

use hashbrown::HashMap;

use super::node::Node;
use super::odcs_quality::{self, unchecked};
use super::odcs_tables::{Tables, name, physical_name};
use super::values::{Scalar, date, lag, mistake, notice_days, version};
use crate::contract::date_format::DateFormat;
use crate::contract::invariant::{bound, pattern};
use crate::contract::literal::Literal;
use crate::contract::{Clause, Contract, DataType, Field, Guarantee, Invariant};
use crate::error::Result;
use crate::model::scope::{Operator, Test, TextPattern};
use crate::model::value::{Family, LogicalType};
use crate::text::{quoted, suggestion};

/// The keys that each level may have, separated by spaces. Most only describe.
const CONTRACT_KEYS: &str = "apiVersion kind id name version status tenant tags servers dataProduct description domain schema \
    support price team roles slaDefaultElement slaProperties authoritativeDefinitions customProperties contractCreatedTs";
const ELEMENT_KEYS: &str = "id name physicalName logicalType physicalType description businessName tags properties quality \
    relationships authoritativeDefinitions customProperties";
const OBJECT_KEYS: &str = "dataGranularityDescription";
const PROPERTY_KEYS: &str = "primaryKey primaryKeyPosition logicalTypeOptions required unique partitioned partitionKeyPosition \
    classification encryptedName transformSourceObjects transformLogic transformDescription examples criticalDataElement items";

const LOGICAL_TYPES: [&str; 9] =
    ["string", "integer", "number", "boolean", "date", "timestamp", "time", "array", "object"];

/// Every table, or only the `wanted` one.
pub(super) fn read(root: &Node, wanted: Option<&str>) -> Result<Vec<Contract>> {
    let api = root.get("apiVersion").unwrap_or(root);
    if !api.text().is_ok_and(|api| api.starts_with("v3.0") || api.starts_with("v3.1")) {
        return Err(api
            .error("only versions 3.0 and 3.1 of the Open Data Contract Standard are read")
            .advise("write apiVersion: v3.1.0"));
    }
    refuse_unknown(root, &[CONTRACT_KEYS])?;
    let is_3_0 = api.text()?.starts_with("v3.0");
    let tables = Tables::of(root)?;
    let places = match wanted {
        Some(wanted) => vec![tables.known_place(wanted, root)?],
        None => (0..tables.objects.len()).collect(),
    };
    places.into_iter().map(|place| read_table(root, &tables, place, is_3_0)).collect()
}

fn read_table(root: &Node, tables: &Tables<'_>, place: usize, is_3_0: bool) -> Result<Contract> {
    let object = &tables.objects[place];
    refuse_unknown(object, &[ELEMENT_KEYS, OBJECT_KEYS])?;
    let contract = Contract { siblings: tables.names.clone(), ..heading(root, object)? };
    let mut reader = Reader { tables, place, is_3_0, key: Vec::new(), names: HashMap::new(), contract };
    for property in object.items("properties")? {
        reader.property(property, None)?;
    }
    reader.key.sort_by(|a, b| a.position.total_cmp(&b.position));
    reader.contract.add_primary_key(reader.key.drain(..).map(|part| part.column).collect());
    for rule in object.items("quality")? {
        let clauses = odcs_quality::read(rule, None, |node| Ok(reader.column(node.text()?, node)?.name.clone()))?;
        reader.contract.clauses.extend(clauses);
    }
    for link in object.items("relationships")? {
        reader.relationship(link, None)?;
    }
    for term in root.items("slaProperties")? {
        reader.service_level(term, root)?;
    }
    Ok(reader.contract)
}

/// All of the contract but its columns and clauses.
fn heading(root: &Node, object: &Node) -> Result<Contract> {
    let notice = custom_property(root, ["breakingChangesRequire", "breaking_changes_require"])?;
    let notice_given = custom_property(root, ["noticeGiven", "notice_given"])?;
    let owner = root.get("team").and_then(|team| team.get("name"));
    Ok(Contract {
        table: Some(physical_name(object)?.into()),
        owner: owner.map(Node::text).transpose()?.map(String::from),
        version: optional(root.get("version"), version)?.unwrap_or_default(),
        notice_days: optional(notice, notice_days)?.unwrap_or(0),
        notice_given: optional(notice_given, date)?,
        ..Contract::default()
    })
}

struct Reader<'a> {
    tables: &'a Tables<'a>,
    /// Of the table that is being read.
    place: usize,
    is_3_0: bool,
    key: Vec<KeyPart>,
    /// Each property's name in the contract, and that of its column.
    names: HashMap<&'a str, String>,
    contract: Contract,
}

struct KeyPart {
    position: f64,
    column: String,
}

/// A property that holds others, which are dotted columns.
#[derive(Clone, Copy)]
struct Parent<'a> {
    column: &'a str,
    is_required: bool,
}

fn optional<T>(node: Option<&Node>, read: impl FnOnce(&Scalar) -> Result<T>) -> Result<Option<T>> {
    match node {
        Some(node) => read(&node.scalar()?).map(Some),
        None => Ok(None),
    }
}

/// The value of the first custom property that has one of `names`.
fn custom_property<'a>(root: &'a Node, names: [&str; 2]) -> Result<Option<&'a Node>> {
    for entry in root.items("customProperties")? {
        if let Ok(Some(name)) = entry.text_of("property")
            && names.contains(&name)
        {
            return Ok(entry.get("value"));
        }
    }
    Ok(None)
}

fn refuse_unknown(node: &Node, keys: &[&str]) -> Result<()> {
    let known: Vec<_> = keys.iter().flat_map(|keys| keys.split_whitespace()).collect();
    for (key, _) in node.entries()? {
        let name = key.value.as_str();
        if !known.contains(&name) {
            return Err(mistake(key.line, format_args!("the standard has no field {} here", quoted(name)))
                .advise(suggestion(name, &known)));
        }
    }
    Ok(())
}

impl<'a> Reader<'a> {
    fn column(&self, name: &str, node: &Node) -> Result<&Field> {
        let column = self.names.get(name).map_or(name, String::as_str);
        self.contract.known_field(column, node.line)
    }

    /// Keeps a promise about `column` that cannot be tested.
    fn skip(&mut self, column: &str, what: &str, node: &Node) {
        self.contract.clauses.push(unchecked(Some(column), what.into(), node));
    }

    fn property(&mut self, property: &'a Node, parent: Option<Parent<'_>>) -> Result<()> {
        refuse_unknown(property, &[ELEMENT_KEYS, PROPERTY_KEYS])?;
        let own_name = physical_name(property)?;
        let column = match parent {
            Some(parent) => format!("{}.{own_name}", parent.column),
            None => own_name.to_owned(),
        };
        let mut is_required = false;
        if let Some(required) = property.get("required")
            && required.flag()?
        {
            is_required = parent.is_none_or(|parent| parent.is_required);
            if !is_required {
                self.skip(&column, "a value wherever its optional parent is present", required);
            }
        }
        if let Some(elements) = property.get("items") {
            self.skip(&column, "the items of an array", elements);
        }
        if property.items("properties")?.is_empty() {
            self.plain_property(property, &column, is_required)
        } else {
            self.nested_property(property, Parent { column: &column, is_required })
        }
    }

    fn nested_property(&mut self, property: &'a Node, itself: Parent<'_>) -> Result<()> {
        for key in ["required", "primaryKey", "unique", "quality", "logicalTypeOptions", "relationships"] {
            if let Some(promise) = property.get(key)
                && promise.flag().unwrap_or(true)
            {
                self.skip(itself.column, &format!("{key} on an object"), promise);
            }
        }
        for child in property.items("properties")? {
            self.property(child, Some(itself))?;
        }
        Ok(())
    }

    fn plain_property(&mut self, property: &'a Node, column: &str, is_required: bool) -> Result<()> {
        let field = Field {
            name: column.into(),
            data_type: self.data_type(property, column)?.map(|found| with_format(found, property)),
        };
        let conditions = self.conditions(property, &field)?;
        let clauses = &mut self.contract.clauses;
        if is_required {
            clauses.push(Clause::on(column, Guarantee::NotNull));
        }
        if property.is_set("unique")? {
            clauses.push(Clause::on(column, Guarantee::Unique));
        }
        if !conditions.is_empty() {
            clauses.push(Clause::on(column, Guarantee::Invariant(Invariant::all(conditions))));
        }
        for rule in property.items("quality")? {
            clauses.extend(odcs_quality::read(rule, Some(&field), |name| Ok(name.text()?.into()))?);
        }
        if property.is_set("primaryKey")? {
            let position = match property.get("primaryKeyPosition") {
                Some(position) => position.number()?,
                None => 0.0,
            };
            self.key.push(KeyPart { position, column: column.into() });
        }
        self.contract.add_field(field, property.line)?;
        self.names.entry(name(property)?).or_insert_with(|| column.into());
        for link in property.items("relationships")? {
            self.relationship(link, Some(column))?;
        }
        Ok(())
    }

    /// The physical type where it is known and agrees with the logical one, which is less exact.
    fn data_type(&mut self, property: &Node, column: &str) -> Result<Option<DataType>> {
        let logical = optional(property.get("logicalType"), |written| self.logical_type(written))?;
        let Some(stated) = property.get("physicalType") else { return Ok(logical) };
        let written = stated.text()?;
        if let Ok(physical) = DataType::parse(written)
            && logical.as_ref().is_none_or(|logical| agree(logical, &physical))
        {
            return Ok(Some(physical));
        }
        self.skip(column, &format!("the physical type {}", quoted(written)), stated);
        Ok(logical)
    }

    fn logical_type(&self, scalar: &Scalar) -> Result<DataType> {
        let written = scalar.value.as_str();
        if !LOGICAL_TYPES.contains(&written) {
            let error = mistake(scalar.line, format_args!("unknown logical type {}", quoted(written)));
            return Err(error.advise(suggestion(written, &LOGICAL_TYPES)));
        }
        let exact = DataType::parse(written)?;
        // In 3.0 a date may be a timestamp, for which it has no other name.
        if written == "date" && !self.is_3_0 {
            return Ok(exact.in_any_storage());
        }
        Ok(DataType::loose(written, exact.logical).in_any_storage())
    }

    /// What `logicalTypeOptions` asks of each value.
    fn conditions(&mut self, property: &Node, field: &Field) -> Result<Vec<Test>> {
        let Some(options) = property.get("logicalTypeOptions") else { return Ok(Vec::new()) };
        // In 3.0 the exclusive options are flags on the bounds, and in 3.1 bounds of their own.
        let is_set = |key| options.get(key).is_some_and(|node| node.flag().unwrap_or(false));
        let mut conditions = Vec::new();
        for (key, value) in options.entries()?.iter().filter(|(_, value)| !value.is_null()) {
            let (is_on_length, operator) = match key.value.as_str() {
                "exclusiveMinimum" | "exclusiveMaximum" if value.flag().is_ok() => continue,
                "format" if field.date_format().is_some() => continue,
                "minimum" if !is_set("exclusiveMinimum") => (false, Operator::AtLeast),
                "maximum" if !is_set("exclusiveMaximum") => (false, Operator::AtMost),
                "minimum" | "exclusiveMinimum" => (false, Operator::Greater),
                "maximum" | "exclusiveMaximum" => (false, Operator::Less),
                "minLength" => (true, Operator::AtLeast),
                "maxLength" => (true, Operator::AtMost),
                other => {
                    if other == "pattern"
                        && let Ok(regex) = TextPattern::regex(value.text().unwrap_or_default())
                    {
                        conditions.push(pattern(regex));
                    } else if other == "format" {
                        let format = quoted(value.text().unwrap_or_default());
                        self.skip(&field.name, &format!("the format {format}"), value);
                    } else {
                        self.skip(&field.name, &format!("the option {}", quoted(other)), value);
                    }
                    continue;
                }
            };
            let limit = Literal::new(&field.in_plain_form(value.text()?));
            let family = if is_on_length { Some(Family::Number) } else { field.family() };
            if family.is_some_and(|family| limit.as_cell(family).is_none()) {
                return Err(value
                    .error(format_args!("{} is no bound for this type", quoted(&limit.text)))
                    .advise("write a number, or a date as 2026-12-01"));
            }
            conditions.push(bound(is_on_length, operator, limit));
        }
        Ok(conditions)
    }

    /// `own` is the column under which the link is written, if it is not under the table.
    fn relationship(&mut self, link: &Node, own: Option<&str>) -> Result<()> {
        let from = match (own, self.tables.link_end(link, "from")) {
            (None, Some((_, column))) => {
                Some(self.contract.known_field(column, link.line).or_else(|_| self.column(column, link))?.name.as_str())
            }
            _ => own,
        };
        let clause = match (from, self.tables.link_end(link, "to")) {
            (Some(from), Some((table, column))) => {
                Clause::on(from, Guarantee::References { table: table.into(), column: column.into() })
            }
            _ => unchecked(own, "a relationship of several columns, or by path".into(), link),
        };
        self.contract.clauses.push(clause);
        Ok(())
    }

    /// One that names no element is on every table.
    fn service_level(&mut self, term: &Node, root: &Node) -> Result<()> {
        let Some(written) = term.get("element").or(root.get("slaDefaultElement")) else {
            return self.service_level_on(None, term);
        };
        for element in self.tables.elements(written)? {
            if element.table == self.place {
                self.service_level_on(element.column, term)?;
            }
        }
        Ok(())
    }

    fn service_level_on(&mut self, column: Option<&str>, term: &Node) -> Result<()> {
        let property = term.text_of("property")?.unwrap_or_default();
        let unit = term.text_of("unit")?.and_then(seconds_in);
        let is_lag = matches!(property.to_lowercase().as_str(), "latency" | "ly" | "freshness");
        let clause = if is_lag
            && let Some(field) = self.time_column(column, term)?
            && let Some(value) = term.get("value")
            && let Some(unit) = unit
        {
            Clause::on(&field.name, lag(&value.scalar()?, unit)?)
        } else {
            unchecked(None, format!("the service level {}", quoted(property)), term)
        };
        // Several elements of one table share a term that cannot be tested.
        if self.contract.clauses.last() != Some(&clause) {
            self.contract.clauses.push(clause);
        }
        Ok(())
    }

    /// The column on which a lag is measured, if `element` names one that can hold times.
    fn time_column(&self, element: Option<&str>, term: &Node) -> Result<Option<&Field>> {
        let field = match element {
            None => self.contract.only_time_column(),
            // A misspelt column is an error, since it would leave the lag unchecked.
            Some(column) => Some(self.column(column, term)?),
        };
        Ok(field.filter(|field| matches!(field.family(), None | Some(Family::Time))))
    }
}

fn agree(logical: &DataType, physical: &DataType) -> bool {
    let is_whole = matches!(physical.logical, LogicalType::Int { .. } | LogicalType::Decimal { scale: 0, .. });
    logical.family() == physical.family() && (is_whole || !logical.logical.is_integer())
}

/// A date or timestamp takes the `format` of its options, if that is one that can be read.
fn with_format(data_type: DataType, property: &Node) -> DataType {
    let pattern = property.get("logicalTypeOptions").and_then(|options| options.get("format")?.text().ok());
    match pattern.filter(|_| data_type.family() == Family::Time).and_then(DateFormat::new) {
        Some(format) => data_type.written_as(format),
        None => data_type,
    }
}

fn seconds_in(unit: &str) -> Option<u32> {
    match unit {
        "s" | "second" | "seconds" => Some(1),
        "m" | "min" | "minute" | "minutes" => Some(60),
        "h" | "hr" | "hour" | "hours" => Some(3600),
        "d" | "day" | "days" => Some(86_400),
        "w" | "week" | "weeks" => Some(7 * 86_400),
        "y" | "yr" | "year" | "years" => Some(365 * 86_400),
        _ => None,
    }
}
