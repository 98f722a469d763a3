//! The Open Data Contract Standard, 3.0 and 3.1. What promises something and cannot be tested here
//! becomes [`Guarantee::Unchecked`].

use super::node::Node;
use super::odcs_quality::{self, unchecked};
use super::values::{Scalar, date, lag, mistake, notice_days, version};
use crate::contract::invariant::{Condition, Operator, Pattern, Term};
use crate::contract::literal::Literal;
use crate::contract::{Clause, Contract, DataType, Field, Guarantee, Invariant};
use crate::error::Result;
use crate::model::value::{Family, LogicalType};
use crate::text::{quoted, some_quoted, suggestion};

/// The keys that each level may have, separated by spaces. Most only describe.
const CONTRACT_KEYS: &str = "apiVersion kind id name version status tenant tags servers dataProduct description domain schema \
    support price team roles slaDefaultElement slaProperties authoritativeDefinitions customProperties contractCreatedTs";
const ELEMENT_KEYS: &str = "id name physicalName logicalType physicalType description businessName tags properties quality \
    relationships authoritativeDefinitions customProperties";
const OBJECT_KEYS: &str = "dataGranularityDescription";
const PROPERTY_KEYS: &str = "primaryKey primaryKeyPosition logicalTypeOptions required unique partitioned partitionKeyPosition \
    classification encryptedName transformSourceObjects transformLogic transformDescription examples criticalDataElement items";

pub(super) fn read(root: &Node, table: Option<&str>) -> Result<Contract> {
    let api = root.get("apiVersion").unwrap_or(root);
    if !api.text().is_ok_and(|api| api.starts_with("v3.0") || api.starts_with("v3.1")) {
        return Err(api
            .error("only versions 3.0 and 3.1 of the Open Data Contract Standard are read")
            .advise("write apiVersion: v3.1.0"));
    }
    refuse_unknown(root, &[CONTRACT_KEYS])?;
    let object = choose_object(root, table)?;
    refuse_unknown(object, &[ELEMENT_KEYS, OBJECT_KEYS])?;
    let notice = custom_property(root, ["breakingChangesRequire", "breaking_changes_require"])?;
    let notice_given = custom_property(root, ["noticeGiven", "notice_given"])?;
    let owner = root.get("team").and_then(|team| team.get("name"));
    let mut reader = Reader {
        object,
        is_3_0: api.text()?.starts_with("v3.0"),
        key: Vec::new(),
        names: Vec::new(),
        contract: Contract {
            table: Some(physical_name(object)?.into()),
            owner: owner.map(Node::text).transpose()?.map(String::from),
            version: optional(root.get("version"), version)?.unwrap_or_default(),
            notice_days: optional(notice, notice_days)?.unwrap_or(0),
            notice_given: optional(notice_given, date)?,
            ..Contract::default()
        },
    };
    for property in object.items("properties")? {
        reader.property(property, None)?;
    }
    reader.key.sort_by(|a, b| a.0.total_cmp(&b.0));
    reader.contract.add_primary_key(reader.key.drain(..).map(|(_, name)| name).collect());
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

struct Reader<'a> {
    object: &'a Node,
    is_3_0: bool,
    key: Vec<(f64, String)>,
    /// Each property's name in the contract, and that of its column.
    names: Vec<(&'a str, String)>,
    contract: Contract,
}

fn optional<T>(node: Option<&Node>, read: impl FnOnce(&Scalar) -> Result<T>) -> Result<Option<T>> {
    node.map(|node| read(&node.scalar()?)).transpose()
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

fn name(element: &Node) -> Result<&str> {
    element.get("name").ok_or_else(|| element.error("this element has no name").advise("add name: …"))?.text()
}

fn physical_name(element: &Node) -> Result<&str> {
    element.get("physicalName").map_or_else(|| name(element), Node::text)
}

fn choose_object<'a>(root: &'a Node, wanted: Option<&str>) -> Result<&'a Node> {
    let objects = root.items("schema")?;
    let names = objects.iter().map(name).collect::<Result<Vec<_>>>()?;
    match (objects, wanted) {
        ([], _) => {
            Err(root.error("this contract has no schema").advise("`datasemver contract init --odcs DATA` drafts one"))
        }
        ([only], None) => Ok(only),
        (_, None) => Err(root
            .error(format_args!("this contract describes several tables: {}", some_quoted(&names)))
            .advise("choose one, as in contract.yml#orders")),
        (_, Some(wanted)) => {
            let is_wanted =
                |object: &&Node| [name(object), physical_name(object)].iter().flatten().any(|name| *name == wanted);
            objects.iter().find(is_wanted).ok_or_else(|| {
                root.error(format_args!("this contract has no table {}", quoted(wanted)))
                    .advise(suggestion(wanted, &names))
            })
        }
    }
}

impl<'a> Reader<'a> {
    fn column(&self, name: &str, node: &Node) -> Result<&Field> {
        let physical = self.names.iter().find(|(logical, _)| *logical == name);
        self.contract.known_field(physical.map_or(name, |(_, physical)| physical), node.line)
    }

    /// The properties of an object are dotted columns. `parent` tells whether that object is required.
    fn property(&mut self, property: &'a Node, parent: Option<(&str, bool)>) -> Result<()> {
        refuse_unknown(property, &[ELEMENT_KEYS, PROPERTY_KEYS])?;
        let own_name = physical_name(property)?;
        let column = parent.map_or(own_name.into(), |(parent, _)| format!("{parent}.{own_name}"));
        let is_required = property.is_set("required")? && parent.is_none_or(|(_, is_required)| is_required);
        let mut clauses = Vec::new();
        let mut skip = |name: &str, node| clauses.push(unchecked(Some(&column), name.into(), node));
        if let Some(required) = property.get("required")
            && required.flag()?
            && !is_required
        {
            skip("a value wherever its optional parent is present", required);
        }
        if let Some(elements) = property.get("items") {
            skip("the items of an array", elements);
        }
        if let children @ [_, ..] = property.items("properties")? {
            for key in ["required", "primaryKey", "unique", "quality", "logicalTypeOptions", "relationships"] {
                if let Some(promise) = property.get(key)
                    && promise.flag().unwrap_or(true)
                {
                    skip(&format!("{key} on an object"), promise);
                }
            }
            self.contract.clauses.extend(clauses);
            return children.iter().try_for_each(|child| self.property(child, Some((&column, is_required))));
        }
        let field = Field { name: column.clone(), data_type: self.data_type(property, &mut skip)? };
        let conditions = options(property, &field, &mut skip)?;
        if is_required {
            clauses.push(Clause::on(&column, Guarantee::NotNull));
        }
        if property.is_set("unique")? {
            clauses.push(Clause::on(&column, Guarantee::Unique));
        }
        if !conditions.is_empty() {
            clauses.push(Clause::on(&column, Guarantee::Invariant(Invariant { conditions })));
        }
        for rule in property.items("quality")? {
            clauses.extend(odcs_quality::read(rule, Some(&field), |name| Ok(name.text()?.into()))?);
        }
        if property.is_set("primaryKey")? {
            let position = property.get("primaryKeyPosition").map_or(Ok(0.0), Node::number)?;
            self.key.push((position, column.clone()));
        }
        self.contract.clauses.extend(clauses);
        self.contract.add_field(field, property.line)?;
        self.names.push((name(property)?, column.clone()));
        property.items("relationships")?.iter().try_for_each(|link| self.relationship(link, Some(&column)))
    }

    /// The physical type where it is known and agrees with the logical one, which is less exact.
    fn data_type(&self, property: &'a Node, skip: &mut impl FnMut(&str, &'a Node)) -> Result<Option<DataType>> {
        let logical = optional(property.get("logicalType"), |node| {
            let kinds = ["string", "integer", "number", "boolean", "date", "timestamp", "time", "array", "object"];
            let written = node.value.as_str();
            match written {
                // 3.0 has no other name for a timestamp.
                "date" if !self.is_3_0 => DataType::parse(written),
                _ if kinds.contains(&written) => {
                    DataType::parse(written).map(|exact| DataType::loose(written, exact.logical))
                }
                _ => Err(mistake(node.line, format_args!("unknown logical type {}", quoted(written)))
                    .advise(suggestion(written, &kinds))),
            }
        })?;
        let Some(stated) = property.get("physicalType") else { return Ok(logical) };
        let agrees = |physical: &DataType| {
            logical.as_ref().is_none_or(|logical| {
                logical.family() == physical.family()
                    && (!logical.logical.is_integer()
                        || matches!(physical.logical, LogicalType::Int { .. } | LogicalType::Decimal { scale: 0, .. }))
            })
        };
        let physical = DataType::parse(stated.text()?).ok().filter(agrees);
        if physical.is_none() {
            skip(&format!("the physical type {}", quoted(stated.text()?)), stated);
        }
        Ok(physical.or(logical))
    }

    fn relationship(&mut self, link: &Node, own: Option<&str>) -> Result<()> {
        let shorthand = |key| link.get(key)?.text().ok().filter(|text| !text.contains(['/', '#']))?.rsplit_once('.');
        let from = match (own, shorthand("from")) {
            (None, Some((_, column))) => Some(self.column(column, link)?.name.clone()),
            _ => own.map(String::from),
        };
        self.contract.clauses.push(match (&from, shorthand("to")) {
            (Some(from), Some((table, column))) => {
                Clause::on(from, Guarantee::References { table: table.into(), column: column.into() })
            }
            _ => unchecked(own, "a relationship of several columns, or by path".into(), link),
        });
        Ok(())
    }

    fn service_level(&mut self, term: &Node, root: &Node) -> Result<()> {
        let property = term.text_of("property")?.unwrap_or_default();
        let element = term.get("element").or(root.get("slaDefaultElement")).map(Node::text).transpose()?;
        let (table, column) = element.map_or((None, None), |element| match element.split_once('.') {
            Some((table, column)) => (Some(table), Some(column)),
            None => (None, Some(element)),
        });
        let names_another = |object: &Node| !std::ptr::eq(object, self.object) && name(object).ok() == table;
        if root.items("schema")?.iter().any(names_another) {
            return Ok(());
        }
        let unit = match term.text_of("unit")? {
            Some("s" | "second" | "seconds") => Some(1),
            Some("m" | "min" | "minute" | "minutes") => Some(60),
            Some("h" | "hr" | "hour" | "hours") => Some(3600),
            Some("d" | "day" | "days") => Some(86_400),
            Some("w" | "week" | "weeks") => Some(7 * 86_400),
            Some("y" | "yr" | "year" | "years") => Some(365 * 86_400),
            _ => None,
        };
        let is_lag = matches!(property.to_lowercase().as_str(), "latency" | "ly" | "freshness");
        if is_lag
            && let Some(column) = column
            && !column.contains(',')
        {
            // A misspelt column would leave the lag unchecked.
            self.column(column, term)?;
        }
        let field = column.map_or(self.contract.only_time_column(), |column| self.column(column, term).ok());
        let field = field.filter(|field| field.family().is_none_or(|family| family == Family::Time));
        let clause = match (is_lag, field, term.get("value"), unit) {
            (true, Some(field), Some(value), Some(unit)) => Clause::on(&field.name, lag(&value.scalar()?, unit)?),
            _ => unchecked(None, format!("the service level {}", quoted(property)), term),
        };
        self.contract.clauses.push(clause);
        Ok(())
    }
}

fn options<'a>(property: &'a Node, field: &Field, skip: &mut impl FnMut(&str, &'a Node)) -> Result<Vec<Condition>> {
    let Some(options) = property.get("logicalTypeOptions") else { return Ok(Vec::new()) };
    // In 3.0 the exclusive options are flags on the bounds, and in 3.1 bounds of their own.
    let is_set = |key| options.get(key).is_some_and(|node| node.flag().unwrap_or(false));
    let mut conditions = Vec::new();
    for (key, value) in options.entries()?.iter().filter(|(_, value)| !value.is_null()) {
        let (term, operator) = match key.value.as_str() {
            "exclusiveMinimum" | "exclusiveMaximum" if value.flag().is_ok() => continue,
            "minimum" if !is_set("exclusiveMinimum") => (Term::Value, Operator::AtLeast),
            "maximum" if !is_set("exclusiveMaximum") => (Term::Value, Operator::AtMost),
            "minimum" | "exclusiveMinimum" => (Term::Value, Operator::Greater),
            "maximum" | "exclusiveMaximum" => (Term::Value, Operator::Less),
            "minLength" => (Term::Length, Operator::AtLeast),
            "maxLength" => (Term::Length, Operator::AtMost),
            other => {
                match (other, Pattern::new(value.text().unwrap_or_default())) {
                    ("pattern", Ok(pattern)) => conditions.push(Condition::Matches(pattern)),
                    _ => skip(&format!("the option {}", quoted(other)), value),
                }
                continue;
            }
        };
        let bound = Literal::new(value.text()?);
        let family = if term == Term::Length { Some(Family::Number) } else { field.family() };
        if family.is_some_and(|family| bound.as_cell(family).is_none()) {
            return Err(value
                .error(format_args!("{} is no bound for this type", quoted(&bound.text)))
                .advise("write a number, or a date as 2026-12-01"));
        }
        conditions.push(Condition::Compared(term, operator, Term::Literal(bound)));
    }
    Ok(conditions)
}
