//! The quality rules of the Open Data Contract Standard. Only its library metrics are run.

use super::odcs::{items, unchecked};
use super::{optional, string};
use crate::contract::allowance::{Allowance, Bound};
use crate::contract::invariant::{Condition, Operator, Pattern};
use crate::contract::{Clause, Field, Guarantee, Invariant};
use crate::error::Result;
use crate::text::{quoted, suggestion};
use crate::yaml::Node;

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
    let kind = optional(rule.get("type"), string)?.unwrap_or("library".into());
    let metric = optional(rule.get("metric").or(rule.get("rule")), string)?;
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
    match (metric.as_deref().filter(|_| kind == "library"), field) {
        (Some("nullValues" | "nullCount"), Some(_)) => guarantees.push(Guarantee::NotNull),
        (Some("missingValues"), Some(_)) => {
            let stand_ins = items(arguments, "missingValues")?.iter().filter(|node| !node.is_null());
            guarantees.push(Guarantee::Filled(stand_ins.map(string).collect::<Result<_>>()?));
        }
        (Some("invalidValues" | "validValues"), Some(field)) => {
            let pattern = optional(arguments.get("pattern"), |node| Ok(Pattern::new(node.text()?).ok()))?;
            if pattern != Some(None) {
                guarantees
                    .extend(optional(arguments.get("validValues"), |node| field.values(node))?.map(Guarantee::Among));
                let conditions = pattern.flatten().map(|pattern| vec![Condition::Matches(pattern)]);
                guarantees.extend(conditions.map(|conditions| Guarantee::Invariant(Invariant { conditions })));
            }
        }
        (Some("duplicateValues" | "duplicateCount"), _) => {
            if field.is_none() {
                columns = items(arguments, "properties")?.iter().map(column_named).collect::<Result<_>>()?;
            }
            guarantees.extend((!columns.is_empty()).then_some(Guarantee::Unique));
        }
        (Some("rowCount"), _) => guarantees.push(Guarantee::RowCount),
        _ => {}
    }
    let Some(allowance) = allowance(rule).ok().filter(|_| !guarantees.is_empty()) else {
        let name = optional(rule.get("name"), string)?.or(metric).map(|name| format!(" {}", quoted(&name)));
        return Ok(vec![unchecked(own, format!("the {kind} quality rule{}", name.unwrap_or_default()), rule)]);
    };
    let clause = |guarantee| {
        let is_plain = allowance.is_zero() && matches!(guarantee, Guarantee::Among(_) | Guarantee::Invariant(_));
        Clause { columns: columns.clone(), guarantee, allowance: (!is_plain).then(|| allowance.clone()) }
    };
    Ok(guarantees.into_iter().map(clause).collect())
}

/// A rule that states no threshold allows no exception.
fn allowance(rule: &Node) -> Result<Allowance> {
    let mut bounds = Vec::new();
    for (name, operator) in OPERATORS {
        bounds.extend(optional(rule.get(name), Node::number)?.map(|limit| Bound::Compared(operator, limit)));
    }
    let range = |node: &Node| match node.list()? {
        [low, high] => Ok((low.number()?, high.number()?)),
        _ => Err(node.error("a range is two numbers")),
    };
    if let Some((low, high)) = optional(rule.get("mustBeBetween"), range)? {
        bounds.extend([Bound::Compared(Operator::Greater, low), Bound::Compared(Operator::Less, high)]);
    }
    bounds.extend(optional(rule.get("mustNotBeBetween"), range)?.map(|(low, high)| Bound::Outside(low, high)));
    if bounds.is_empty() {
        bounds.push(Bound::Compared(Operator::Equal, 0.0));
    }
    Ok(Allowance { bounds, in_percent: optional(rule.get("unit"), string)?.as_deref() == Some("percent") })
}

fn refuse_misspelt_operator(rule: &Node) -> Result<()> {
    let known: Vec<_> = OPERATORS.iter().map(|(name, _)| *name).chain(["mustBeBetween", "mustNotBeBetween"]).collect();
    for (key, _) in rule.entries()? {
        let name = key.text()?;
        if name.starts_with("must") && !known.contains(&name) {
            return Err(key.error(format_args!("unknown operator {}", quoted(name))).advise(suggestion(name, &known)));
        }
    }
    Ok(())
}
