//! Which tolerance holds for which column: its own beats its type's, which beats the general one.

use super::Tolerance;
use super::tolerance::{Amount, Bounds, Class, Target, no_relative_time};
use crate::error::{Error, Result};
use crate::model::value::{Family, LogicalType, Typing};
use crate::model::{ColumnProfile, Pair, Pairing};
use crate::text::quoted;

pub(super) fn bounds_for(pair: &Pair<'_>, tolerances: &[Tolerance]) -> Bounds {
    Bounds {
        absolute: most_specific(pair, tolerances.iter().filter(|tolerance| !tolerance.is_relative)),
        relative: most_specific(pair, tolerances.iter().filter(|tolerance| tolerance.is_relative)),
    }
}

/// Among equals, the last one given wins.
fn most_specific<'a>(pair: &Pair<'_>, tolerances: impl Iterator<Item = &'a Tolerance>) -> Amount {
    let applying = tolerances.filter(|tolerance| match &tolerance.target {
        Target::Numbers => has_family(pair, Family::Number),
        Target::Type(class) => has_class(pair, *class),
        Target::Column(name) => pair.is_named(name),
    });
    let winner = applying.max_by_key(|tolerance| match tolerance.target {
        Target::Numbers => 0,
        Target::Type(_) => 1,
        Target::Column(_) => 2,
    });
    winner.map(|tolerance| tolerance.amount.clone()).unwrap_or_default()
}

fn has_family(pair: &Pair<'_>, family: Family) -> bool {
    [pair.old, pair.new].into_iter().any(|column| scalar_type(column).family() == family)
}

/// The column's own type, or that of the numbers in its vectors.
fn scalar_type(column: &ColumnProfile) -> &LogicalType {
    let Some(elements) = &column.list.elements else { return &column.logical };
    match column.list.declared.as_ref().and_then(|list| list.element().declared.as_ref()) {
        Some(declared) => declared,
        None if elements.is_whole() => const { &LogicalType::INT64 },
        None => &elements.logical,
    }
}

/// A column with fractions on one side is no integer.
fn has_class(pair: &Pair<'_>, class: Class) -> bool {
    let on_either_side = |class| is_of_class(pair.old, class) || is_of_class(pair.new, class);
    if class == Class::Integer && (on_either_side(Class::Decimal) || on_either_side(Class::Float)) {
        return false;
    }
    on_either_side(class)
}

fn is_of_class(column: &ColumnProfile, class: Class) -> bool {
    match scalar_type(column) {
        LogicalType::Int { .. } => class == Class::Integer,
        LogicalType::Decimal { .. } | LogicalType::Numeric => class == Class::Decimal,
        // Text does not say which of the two its fractions are.
        LogicalType::Float { .. } => {
            class == Class::Float || (class == Class::Decimal && column.typing != Typing::Declared)
        }
        LogicalType::Date | LogicalType::Timestamp { .. } => class == Class::Timestamp,
        _ => false,
    }
}

/// Refuses a tolerance that names a column to which it cannot apply. `key` holds places among the pairs.
pub(super) fn check_named_columns(tolerances: &[Tolerance], pairing: &Pairing<'_>, key: &[usize]) -> Result<()> {
    for tolerance in tolerances {
        if let Target::Column(name) = &tolerance.target {
            let option = if tolerance.is_relative { "--rel-tolerance" } else { "--abs-tolerance" };
            check_column(name, tolerance, pairing, key).map_err(|error| error.of(option))?;
        }
    }
    Ok(())
}

fn check_column(name: &str, tolerance: &Tolerance, pairing: &Pairing<'_>, key: &[usize]) -> Result<()> {
    let index = pairing.find_shared(name)?;
    let pair = &pairing.pairs[index];
    if key.contains(&index) {
        return Err(Error::usage(format_args!("{} is part of the key", quoted(name)))
            .advise("keys are matched exactly; leave this tolerance out"));
    }
    if has_family(pair, Family::Time) && tolerance.is_relative {
        return Err(no_relative_time());
    }
    if ![Family::Number, Family::Time, Family::Null].into_iter().any(|family| has_family(pair, family)) {
        return Err(Error::usage(format_args!("{} holds neither numbers nor times", quoted(name)))
            .advise("--exclude leaves a column's values out"));
    }
    Ok(())
}
