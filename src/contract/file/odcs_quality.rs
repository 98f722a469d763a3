//! The quality rules of the Open Data Contract Standard. Its library metrics and SQL queries are run.

use super::node::Node;
use super::values::mistake;
use crate::contract::allowance::{Allowance, Bound};
use crate::contract::{Clause, Field, Guarantee, Invariant, invariant};
use crate::error::Result;
use crate::model::scope::{Operator, TextPattern};
use crate::text::{quoted, suggestion};

const METRICS: [&str; 5] = ["nullValues", "missingValues", "invalidValues", "duplicateValues", "rowCount"];
const OPERATORS: [(&str, Operator); 6] = [
    ("mustBe", Operator::Equal),
    ("mustNotBe", Operator::Unequal),
    ("mustBeGreaterThan", Operator::Greater),
    ("mustBeGreaterOrEqualTo", Operator::AtLeast),
    ("mustBeLessThan", Operator::Less),
    ("mustBeLessOrEqualTo", Operator::AtMost),
];

/// `column_named` gives the column of a property that the rule names.
pub(super) fn read(
    rule: &Node,
    field: Option<&Field>,
    column_named: impl Fn(&Node) -> Result<String>,
) -> Result<Vec<Clause>> {
    refuse_misspelt_operator(rule)?;
    let kind = rule.text_of("type")?.unwrap_or("library");
    if kind == "sql"
        && let Some(clause) = query(rule, field)?
    {
        return Ok(vec![clause]);
    }
    let metric = rule.get("metric").or(rule.get("rule")).map(Node::text).transpose()?;
    if let Some(node) = rule.get("metric").filter(|node| !node.text().is_ok_and(|name| METRICS.contains(&name))) {
        return Err(node
            .error(format_args!("unknown metric {}", quoted(node.text()?)))
            .advise(suggestion(node.text()?, &METRICS)));
    }
    // 3.0 has the arguments beside the rule's name.
    let arguments = rule.get("arguments").unwrap_or(rule);
    let own = field.map(|field| field.name.as_str());
    let mut columns: Vec<String> = own.into_iter().map(String::from).collect();
    let mut guarantees = Vec::new();
    match (metric.filter(|_| kind == "library"), field) {
        (Some("nullValues" | "nullCount"), Some(_)) => guarantees.push(Guarantee::NotNull),
        (Some("missingValues"), Some(_)) => {
            let stand_ins = arguments.items("missingValues")?.iter().filter(|node| !node.is_null());
            guarantees
                .push(Guarantee::Filled(stand_ins.map(|node| node.text().map(String::from)).collect::<Result<_>>()?));
        }
        (Some("invalidValues" | "validValues"), Some(field)) => {
            guarantees = valid_values(arguments, field)?;
        }
        (Some("duplicateValues" | "duplicateCount"), _) => {
            if field.is_none() {
                columns = arguments.items("properties")?.iter().map(column_named).collect::<Result<_>>()?;
            }
            if !columns.is_empty() {
                guarantees.push(Guarantee::Unique);
            }
        }
        (Some("rowCount"), _) => guarantees.push(Guarantee::RowCount),
        _ => {}
    }
    let Some(allowance) = allowance(rule).ok().filter(|_| !guarantees.is_empty()) else {
        let name = rule.text_of("name")?.or(metric).map(|name| format!(" {}", quoted(name)));
        return Ok(vec![unchecked(own, format!("the {kind} quality rule{}", name.unwrap_or_default()), rule)]);
    };
    let clause = |guarantee| {
        let is_plain = allowance.is_zero() && matches!(guarantee, Guarantee::Among(_) | Guarantee::Invariant(_));
        let allowance = if is_plain { None } else { Some(allowance.clone()) };
        Clause { columns: columns.clone(), guarantee, allowance }
    };
    Ok(guarantees.into_iter().map(clause).collect())
}

/// `None` without a query, or without a number or flag to hold its result to.
fn query(rule: &Node, field: Option<&Field>) -> Result<Option<Clause>> {
    let Some(sql) = rule.text_of("query")?.map(str::trim).filter(|sql| !sql.is_empty()) else { return Ok(None) };
    let Some(bounds) = bounds(rule).ok().filter(|bounds| !bounds.is_empty()) else { return Ok(None) };
    let name = rule.text_of("name")?.or(rule.text_of("id")?).map(String::from);
    Ok(Some(Clause {
        columns: field.iter().map(|field| field.name.clone()).collect(),
        guarantee: Guarantee::Query { name, sql: sql.into() },
        allowance: Some(Allowance { bounds, in_percent: rule.text_of("unit")? == Some("percent") }),
    }))
}

/// The clause for a part of the contract that promises something which cannot be tested here.
pub(super) fn unchecked(column: Option<&str>, name: String, content: &Node) -> Clause {
    let guarantee = Guarantee::Unchecked { name, content: content.to_flow() };
    Clause { columns: column.into_iter().map(String::from).collect(), guarantee, allowance: None }
}

/// With a pattern that cannot be run this gives none, which leaves the whole rule unchecked.
fn valid_values(arguments: &Node, field: &Field) -> Result<Vec<Guarantee>> {
    let Ok(pattern) = arguments.text_of("pattern")?.map(TextPattern::regex).transpose() else {
        return Ok(Vec::new());
    };
    let mut guarantees = Vec::new();
    if let Some(listed) = arguments.get("validValues") {
        let present = listed.list()?.iter().filter(|node| !node.is_null());
        let values = present.map(|node| field.listed_value(node.text()?, node.line));
        guarantees.push(Guarantee::Among(values.collect::<Result<_>>()?));
    }
    if let Some(pattern) = pattern {
        guarantees.push(Guarantee::Invariant(Invariant::all(vec![invariant::pattern(pattern)])));
    }
    Ok(guarantees)
}

fn range(node: &Node) -> Result<(f64, f64)> {
    match node.list()? {
        [low, high] => Ok((low.number()?, high.number()?)),
        _ => Err(node.error("a range is two numbers")),
    }
}

/// A rule that states no threshold allows no exception.
fn allowance(rule: &Node) -> Result<Allowance> {
    let mut bounds = bounds(rule)?;
    if bounds.is_empty() {
        bounds.push(Bound::Compared(Operator::Equal, 0.0));
    }
    Ok(Allowance { bounds, in_percent: rule.text_of("unit")? == Some("percent") })
}

fn bounds(rule: &Node) -> Result<Vec<Bound>> {
    let is_query = rule.get("query").is_some();
    let mut bounds = Vec::new();
    for (name, operator) in OPERATORS {
        let Some(limit) = rule.get(name) else { continue };
        // A query may give a flag, which is 1 or 0.
        let limit = match limit.flag() {
            Ok(flag) if is_query => f64::from(u8::from(flag)),
            _ => limit.number()?,
        };
        bounds.push(Bound::Compared(operator, limit));
    }
    if let Some(between) = rule.get("mustBeBetween") {
        let (low, high) = range(between)?;
        bounds.push(Bound::Compared(Operator::Greater, low));
        bounds.push(Bound::Compared(Operator::Less, high));
    }
    if let Some(outside) = rule.get("mustNotBeBetween") {
        let (low, high) = range(outside)?;
        bounds.push(Bound::Outside(low, high));
    }
    Ok(bounds)
}

fn refuse_misspelt_operator(rule: &Node) -> Result<()> {
    let known: Vec<_> = OPERATORS.iter().map(|(name, _)| *name).chain(["mustBeBetween", "mustNotBeBetween"]).collect();
    for (key, _) in rule.entries()? {
        let name = key.value.as_str();
        if name.starts_with("must") && !known.contains(&name) {
            return Err(
                mistake(key.line, format_args!("unknown operator {}", quoted(name))).advise(suggestion(name, &known))
            );
        }
    }
    Ok(())
}
