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
    });
    let mut bindings = Bindings::new(contract, &found.collect::<Vec<_>>(), profile.detail.format);
    let mut checks = std::mem::take(&mut bindings.checks);
    for binding in &bindings.bound {
        checks.extend(type_check(binding, &profile.columns[binding.column], options));
    }
    for clause in &contract.clauses {
        checks.push(match bindings.resolve(clause) {
            Ok(columns) => answer(&Test::new(clause, columns, &bindings), &bindings, profile, options)
                .unwrap_or_else(|| Check::not_run(clause, "this needs the rows themselves")),
            Err(check) => *check,
        });
    }
    Checked { checks, rows: profile.rows, notes: bindings.notes }
}

/// The rows whose label offends, and some of those labels, if the profile has them all.
fn count_labels(
    column: &ColumnProfile,
    options: &CheckOptions,
    mut offends: impl FnMut(Cell<'_>) -> bool,
) -> Option<(u64, Vec<Example>)> {
    let counts = column.categories.as_ref().filter(|counts| counts.is_complete())?;
    let bad: Vec<_> = counts.top.iter().filter(|(label, _)| offends(Cell::Text(label.as_bytes()))).collect();
    let examples =
        bad.iter().take(options.most_examples).map(|(label, _)| Example { row: None, value: Some(label.clone()) });
    Some((bad.iter().map(|(_, count)| *count).fold(0, u64::saturating_add), examples.collect()))
}

/// The least and greatest value, where a double holds them well enough.
fn extremes(column: &ColumnProfile) -> Option<[Cell<'static>; 2]> {
    const EXACT_UP_TO: f64 = 9e15;
    let is_finite = column.numbers.as_ref()?.grid.as_ref().is_none_or(|grid| grid.infinite == 0);
    let (least, most) = column.range.filter(|(least, most)| is_finite && least.abs().max(most.abs()) < EXACT_UP_TO)?;
    Some([least, most].map(|value| match column.logical.family() {
        Family::Time => Cell::Time((value * 1e6).round() as i128 * i128::from(NANOS_PER_SECOND / 1_000_000)),
        _ => Cell::float(value),
    }))
}

fn example(cell: Cell<'_>, column: &ColumnProfile) -> Example {
    Example { row: None, value: cell.spell(&column.logical).map(String::from) }
}

fn type_check(binding: &Binding<'_>, column: &ColumnProfile, options: &CheckOptions) -> Option<Check> {
    let differs = |examples| Binding { fit: Fit::Differs, ..binding.clone() }.type_check(None, examples);
    if binding.fit != Fit::ByValue {
        return binding.type_check(None, Vec::new());
    }
    // Labels have lost their padding, which counts towards a length.
    let by_label = count_labels(column, options, |label| !binding.admits(label));
    if let Some((count, examples)) =
        by_label.filter(|(count, _)| *count > 0 || binding.data_type.family() != Family::Text)
    {
        return binding.type_check(Some(count), examples);
    }
    let is_whole = || Some(column.numbers.as_ref()?.grid.as_ref()?.whole);
    let outside: Vec<_> = extremes(column).into_iter().flatten().filter(|cell| !binding.admits(*cell)).collect();
    let fits = match &binding.data_type.logical {
        _ if !outside.is_empty() => Some(false),
        LogicalType::String { limit: None } => Some(true),
        LogicalType::String { limit: Some(limit) } => {
            column.text.as_ref().and_then(|text| (text.longest <= u64::from(*limit)).then_some(true))
        }
        promised if promised.family() != Family::Text && column.logical.family() == Family::Text => Some(false),
        LogicalType::Float { .. } | LogicalType::Numeric if column.logical.family() == Family::Number => Some(true),
        LogicalType::Int { .. } | LogicalType::Bool | LogicalType::Date => {
            extremes(column).and(is_whole().or(column.logical.is_integer().then_some(true)))
        }
        _ => None,
    };
    match fits {
        Some(false) => differs(outside.into_iter().map(|cell| example(cell, column)).collect()),
        _ => binding.type_check(fits.map(|_| 0), Vec::new()),
    }
}

fn answer(test: &Test<'_>, bindings: &Bindings<'_>, profile: &Profile, options: &CheckOptions) -> Option<Check> {
    let clause = test.clause;
    let counted = |bad_rows, examples| Some(Check::counted(clause, bad_rows, profile.rows, examples));
    if clause.guarantee == Guarantee::RowCount {
        return counted(profile.rows, Vec::new());
    }
    let [place] = test.columns[..] else { return None };
    let binding = &bindings.bound[place];
    let column = &profile.columns[binding.column];
    let breaks =
        |cell: Cell<'_>| test.is_broken_by(binding, cell, |_| Cell::Null, options.now.as_nanosecond(), &mut Vec::new());
    // A sketch's count of distinct values is an estimate.
    let repeats =
        || Some(column.values().saturating_sub(column.distinct.filter(|_| profile.engine != "duckdb-sketch")?));
    match &clause.guarantee {
        Guarantee::NotNull => counted(column.nulls?, Vec::new()),
        // Text that was profiled as numbers or times has lost its spelling.
        _ if binding.data_type.family() == Family::Text
            && !matches!(column.logical.family(), Family::Text | Family::Null)
            && !column.is_unique() =>
        {
            None
        }
        Guarantee::Unique => counted(repeats()?, Vec::new()),
        Guarantee::PrimaryKey => counted(repeats()? + column.nulls?, Vec::new()),
        Guarantee::Fresh { seconds } => match extremes(column)? {
            [_, Cell::Time(newest)] => Some(freshness(clause, *seconds, Some(newest), options.now)),
            _ => None,
        },
        Guarantee::Invariant(invariant) if invariant.other_columns().next().is_some() => None,
        Guarantee::Invariant(invariant) if column.categories.is_none() => {
            let is_answerable = invariant.is_range()
                && clause.allowance.is_none()
                && binding.data_type.family() == column.logical.family();
            let broken = extremes(column).filter(|_| is_answerable)?.into_iter().filter(|cell| breaks(*cell));
            let examples: Vec<_> = broken.map(|cell| example(cell, column)).collect();
            if examples.is_empty() {
                return counted(0, examples);
            }
            let message = format!("its extremes break the promise of {clause}");
            Some(Check { examples, ..Check::new(clause.check(), &clause.columns, Some(false), message) })
        }
        Guarantee::Among(_) | Guarantee::Invariant(_) => {
            count_labels(column, options, breaks).and_then(|(count, examples)| counted(count, examples))
        }
        _ => None,
    }
}
