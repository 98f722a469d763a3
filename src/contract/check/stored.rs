//! The checks that a profile can answer. The rest say that they need the data.

use super::CheckOptions;
use super::answers::{Checked, freshness};
use super::binding::{Binding, Bindings, Found};
use super::test::Test;
use crate::contract::checklist::{Check, Example};
use crate::contract::data_type::Fit;
use crate::contract::{Contract, Guarantee};
use crate::model::value::time::NANOS_PER_SECOND;
use crate::model::value::{Cell, Family, LogicalType};
use crate::model::{ColumnProfile, Profile};

pub(super) fn check(contract: &Contract, profile: &Profile, options: &CheckOptions) -> Checked {
    let found = profile.columns.iter().map(|column| Found {
        name: &column.name,
        logical: &column.logical,
        typing: column.typing,
        required: column.required,
        is_spelled: column.date_spelling.is_some(),
    });
    let found: Vec<_> = found.collect();
    let mut bindings = Bindings::new(contract, &found, &profile.detail.partial_columns, profile.detail.format);
    let mut checks = std::mem::take(&mut bindings.checks);
    for binding in &bindings.bound {
        if let Some(check) = type_check(binding, &profile.columns[binding.column], options) {
            checks.push(check);
        }
    }
    for clause in contract.clauses_on_rows() {
        let check = match bindings.resolve(clause) {
            Ok(columns) => {
                let test = Test::new(clause, columns, &bindings);
                let answered = answer(&test, &bindings, profile, options);
                answered.unwrap_or_else(|| Check::not_run(clause, "this needs the rows themselves"))
            }
            Err(not_run) => *not_run,
        };
        checks.push(check);
    }
    Checked { checks, rows: profile.rows, notes: bindings.notes, offending_rows: None }
}

/// The rows whose label offends, and some of those labels.
struct BadLabels {
    rows: u64,
    examples: Vec<Example>,
}

/// `None` unless the profile has every label.
fn bad_labels(column: &ColumnProfile, options: &CheckOptions, offends: impl Fn(Cell<'_>) -> bool) -> Option<BadLabels> {
    let counts = column.categories.as_ref()?;
    if !counts.is_complete() {
        return None;
    }
    let mut bad = BadLabels { rows: 0, examples: Vec::new() };
    for (label, count) in &counts.top {
        if !offends(Cell::Text(label.as_bytes())) {
            continue;
        }
        bad.rows = bad.rows.saturating_add(*count);
        if bad.examples.len() < options.most_examples {
            bad.examples.push(Example { row: None, value: Some(label.clone()), key: None });
        }
    }
    Some(bad)
}

/// The least and greatest value, where a double holds them well enough.
fn extremes(column: &ColumnProfile) -> Option<[Cell<'static>; 2]> {
    const EXACT_UP_TO: f64 = 9e15;
    let numbers = column.numbers.as_ref()?;
    let (least, most) = column.range?;
    let is_finite = numbers.grid.as_ref().is_none_or(|grid| grid.infinite == 0);
    let is_exact = least.abs().max(most.abs()) < EXACT_UP_TO;
    if !is_finite || !is_exact {
        return None;
    }
    if column.logical.family() == Family::Time {
        return Some([time_cell(least), time_cell(most)]);
    }
    Some([Cell::float(least), Cell::float(most)])
}

/// A double of seconds since 1970 is good to the microsecond.
fn time_cell(seconds: f64) -> Cell<'static> {
    let microseconds = (seconds * 1e6).round() as i128;
    Cell::Time(microseconds * i128::from(NANOS_PER_SECOND / 1_000_000))
}

/// The extremes that offend, as examples. `None` if the profile does not have them.
fn bad_extremes(column: &ColumnProfile, offends: impl Fn(Cell<'_>) -> bool) -> Option<Vec<Example>> {
    let mut examples = Vec::new();
    for cell in extremes(column)? {
        if offends(cell) {
            examples.push(Example { row: None, value: cell.spell(&column.logical).map(String::from), key: None });
        }
    }
    Some(examples)
}

/// `None` without a promised type.
fn type_check(binding: &Binding<'_>, column: &ColumnProfile, options: &CheckOptions) -> Option<Check> {
    if binding.fit != Fit::ByValue || binding.is_formatted {
        return binding.type_check(None, Vec::new());
    }
    // Labels have lost their padding, which counts towards a length. So they cannot prove that text fits.
    if let Some(bad) = bad_labels(column, options, |label| !binding.admits(label))
        && (bad.rows > 0 || binding.data_type.family() != Family::Text)
    {
        return binding.type_check(Some(bad.rows), bad.examples);
    }
    let outside = bad_extremes(column, |cell| !binding.admits(cell)).unwrap_or_default();
    let fit = if outside.is_empty() { fit_by_statistics(&binding.data_type.logical, column) } else { Fit::Differs };
    match fit {
        Fit::Holds => binding.type_check(Some(0), Vec::new()),
        Fit::Differs => Binding { fit, ..binding.clone() }.type_check(None, outside),
        Fit::ByValue | Fit::Unknown => binding.type_check(None, Vec::new()),
    }
}

/// What the rest of a profile says of a column whose extremes, if it has any, are of the promised type.
fn fit_by_statistics(promised: &LogicalType, column: &ColumnProfile) -> Fit {
    let found = column.logical.family();
    match promised {
        LogicalType::String { limit: None } => Fit::Holds,
        LogicalType::String { limit: Some(limit) } => match &column.text {
            Some(text) if text.longest <= u64::from(*limit) => Fit::Holds,
            _ => Fit::ByValue,
        },
        _ if found == Family::Text && promised.family() != Family::Text => Fit::Differs,
        LogicalType::Float { .. } | LogicalType::Numeric if found == Family::Number => Fit::Holds,
        LogicalType::Int { .. } | LogicalType::Bool | LogicalType::Date if extremes(column).is_some() => {
            match column.numbers.as_ref().and_then(|numbers| numbers.grid.as_ref()) {
                Some(grid) if grid.whole => Fit::Holds,
                Some(_) => Fit::Differs,
                None if column.logical.is_integer() => Fit::Holds,
                None => Fit::ByValue,
            }
        }
        _ => Fit::ByValue,
    }
}

/// The rows that repeat an earlier value. `None` from a sketch, whose count of distinct values is an estimate.
fn repeats(column: &ColumnProfile, profile: &Profile) -> Option<u64> {
    if profile.is_estimated() {
        return None;
    }
    Some(column.values().saturating_sub(column.distinct?))
}

/// Text that was profiled as numbers or times has lost its spelling.
fn has_lost_spelling(binding: &Binding<'_>, column: &ColumnProfile) -> bool {
    binding.data_type.family() == Family::Text && !matches!(column.logical.family(), Family::Text | Family::Null)
}

/// `None` if only the rows can tell.
fn answer(test: &Test<'_>, bindings: &Bindings<'_>, profile: &Profile, options: &CheckOptions) -> Option<Check> {
    let clause = test.clause;
    let counted = |bad_rows| Check::counted(clause, bad_rows, profile.rows, Vec::new());
    if clause.guarantee == Guarantee::RowCount {
        return Some(counted(profile.rows));
    }
    let [place] = test.columns[..] else { return None };
    let binding = &bindings.bound[place];
    let column = &profile.columns[binding.column];
    let now = options.now.as_nanosecond();
    let breaks =
        |cell: Cell<'_>| test.is_broken_by(binding, cell, |_| (Cell::Null, &LogicalType::Null), now, &mut Vec::new());
    match &clause.guarantee {
        Guarantee::NotNull => Some(counted(column.nulls?)),
        // The profile may have read day and month the other way round.
        _ if binding.is_formatted => None,
        _ if has_lost_spelling(binding, column) && !column.is_unique() => None,
        Guarantee::Unique => Some(counted(repeats(column, profile)?)),
        Guarantee::PrimaryKey => Some(counted(repeats(column, profile)? + column.nulls?)),
        Guarantee::Fresh { seconds } => {
            let [_, Cell::Time(newest)] = extremes(column)? else { return None };
            Some(freshness(clause, *seconds, Some(newest), options.now))
        }
        Guarantee::Invariant(invariant) if invariant.tests_nulls() || invariant.other_columns().next().is_some() => {
            None
        }
        Guarantee::Invariant(invariant) if column.categories.is_none() => {
            let extremes_decide = invariant.is_range()
                && clause.allowance.is_none()
                && binding.data_type.family() == column.logical.family();
            if !extremes_decide {
                return None;
            }
            let examples = bad_extremes(column, breaks)?;
            if examples.is_empty() {
                return Some(counted(0));
            }
            let message = format!("its extremes break the promise of {clause}");
            Some(Check { examples, ..Check::new(clause.check(), &clause.columns, Some(false), message) })
        }
        Guarantee::Among(_) | Guarantee::Invariant(_) => {
            let bad = bad_labels(column, options, breaks)?;
            Some(Check::counted(clause, bad.rows, profile.rows, bad.examples))
        }
        _ => None,
    }
}
