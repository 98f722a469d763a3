//! Which of the differing rows are wanted, and in what order.

use hashbrown::HashSet;

use crate::error::{Error, Result};
use crate::execution::profiler::Shape;
use crate::execution::rows::layout::RecordLayout;
use crate::execution::rows::record::{Cells, Encoded};
use crate::execution::rows::store::Entry;
use crate::execution::rows::{RowFilter, RowKind};
use crate::model::scope::{ColumnName, Row};
use crate::model::value::time::NANOS_PER_SECOND;
use crate::model::value::{Cell, Family, LogicalType, trim};
use crate::model::{Filter, PeriodSpan, Side, period_ordinal};
use crate::text::{quoted, suggestion};

#[derive(Debug, Clone, Default)]
pub(crate) struct RowQuery {
    pub filter: RowFilter,
    /// A row must pass them all.
    pub tests: Vec<RowTest>,
    /// Without one, rows are in the order of their keys.
    pub sort: Option<Sort>,
}

/// Columns go by their places among those of the rows.
#[derive(Debug, Clone)]
pub(crate) enum RowTest {
    Kind(RowKind),
    /// It was added or removed, or it changed in this column.
    Touches(usize),
    /// With no side, the value that stands: the new one, or the old one of a removed row. A side that lacks the row fails.
    Cell {
        column: usize,
        side: Option<Side>,
        test: CellTest,
    },
    /// Its columns are those that stand, or `old.NAME` and `new.NAME`.
    Expression(Box<Filter>),
}

#[derive(Debug, Clone)]
pub(crate) enum CellTest {
    Any,
    /// As it is spelled. `None` is null.
    Is(Option<String>),
    /// Null, or an empty text.
    IsGap,
    /// Padding is no part of a label.
    Among(HashSet<String>),
    /// A number, or a time in seconds, below the first or above the second.
    Outside(f64, f64),
    InPeriods(PeriodSpan),
    HasShape(String),
    /// Text that spells no value of the type that the other version has.
    IsText,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Sort {
    pub column: usize,
    /// By how far the value moved, and not by the value that stands.
    pub by_difference: bool,
    pub is_descending: bool,
}

/// The value of a field on one side, or the one that stands. `None` if that side lacks the row.
pub(super) fn cell_of<'a>(
    entry: &Entry<'a>,
    layout: &RecordLayout,
    column: usize,
    side: Option<Side>,
) -> Option<(Encoded<'a>, Side)> {
    let (present, _) = entry.present();
    // A column that was removed has only its old values.
    let standing = if layout.fields.get(column)?.on(present).is_some() { present } else { Side::Old };
    let side = side.unwrap_or(standing);
    Some((Cells(entry.records[side as usize]).nth(column)?, side))
}

/// A test whose names have been looked up.
pub(super) struct Prepared<'a> {
    test: &'a RowTest,
    layout: &'a RecordLayout,
    /// For each column that an expression names.
    columns: Vec<(usize, Option<Side>)>,
}

impl<'a> Prepared<'a> {
    pub fn new(test: &'a RowTest, layout: &'a RecordLayout) -> Result<Self> {
        let mut prepared = Self { test, layout, columns: Vec::new() };
        if let RowTest::Expression(filter) = test {
            prepared.columns = filter.columns().iter().map(|name| find(name, layout)).collect::<Result<_>>()?;
            let types: Vec<LogicalType> =
                (0..prepared.columns.len()).map(|column| prepared.logical(column).clone()).collect();
            filter.check_types(&types)?;
        }
        Ok(prepared)
    }

    fn logical(&self, nth: usize) -> &'a LogicalType {
        let (column, side) = self.columns[nth];
        let field = &self.layout.fields[column];
        field.logical(side.unwrap_or(if field.on(Side::New).is_some() { Side::New } else { Side::Old }))
    }

    pub fn passes(&self, entry: &Entry<'_>) -> bool {
        match self.test {
            RowTest::Kind(kind) => entry.kind == *kind,
            RowTest::Touches(column) => {
                entry.kind != RowKind::Changed || entry.changed().any(|changed| changed == *column)
            }
            RowTest::Cell { column, side, test } => cell_of(entry, self.layout, *column, *side)
                .is_some_and(|(cell, side)| test.passes(cell, self.layout.fields[*column].logical(side))),
            RowTest::Expression(filter) => filter.condition().holds(&Named { prepared: self, entry }),
        }
    }
}

struct Named<'a> {
    prepared: &'a Prepared<'a>,
    entry: &'a Entry<'a>,
}

impl Row for Named<'_> {
    fn cell(&self, nth: usize) -> Cell<'_> {
        let (column, side) = self.prepared.columns[nth];
        cell_of(self.entry, self.prepared.layout, column, side).map_or(Cell::Null, |(cell, _)| cell.cell())
    }

    fn logical(&self, nth: usize) -> &LogicalType {
        self.prepared.logical(nth)
    }
}

fn find(wanted: &ColumnName, layout: &RecordLayout) -> Result<(usize, Option<Side>)> {
    let names: Vec<&str> = layout.fields.iter().map(|field| field.name.as_str()).collect();
    if let Some(column) = wanted.find_in(names.iter().copied()) {
        return Ok((column, None));
    }
    let (side, name) = match wanted.name.split_once('.') {
        Some(("old", name)) => (Some(Side::Old), name),
        Some(("new", name)) => (Some(Side::New), name),
        _ => (None, wanted.name.as_str()),
    };
    match (ColumnName { name: name.into(), ..wanted.clone() }).find_in(names.iter().copied()) {
        Some(column) => Ok((column, side)),
        None => {
            Err(Error::usage(format_args!("the rows have no column {}", quoted(name))).advise(suggestion(name, &names)))
        }
    }
}

impl CellTest {
    fn passes(&self, encoded: Encoded<'_>, logical: &LogicalType) -> bool {
        match (self, encoded.cell()) {
            (Self::Any, _) => true,
            (Self::Is(value), _) => encoded.spell(logical).as_deref() == value.as_deref(),
            (Self::IsGap, Cell::Text(text)) => trim(text).is_empty(),
            (Self::IsGap, cell) => cell == Cell::Null,
            (Self::Among(labels), cell) if logical.family() == Family::Number => {
                cell.nearest().is_some_and(|number| labels.iter().any(|label| label.parse() == Ok(number)))
            }
            (Self::Among(labels), _) => encoded.spell(logical).is_some_and(|text| {
                let label = String::from_utf8_lossy(trim(text.as_bytes()));
                labels.contains(&*label)
                    || (*logical == LogicalType::Bool && labels.iter().any(|flag| flag.eq_ignore_ascii_case(&label)))
            }),
            (Self::Outside(least, most), cell) => {
                let value = if let Cell::Time(nanos) = cell {
                    Some(nanos as f64 / NANOS_PER_SECOND as f64)
                } else {
                    cell.nearest()
                };
                value.is_some_and(|value| value < *least || value > *most)
            }
            (Self::InPeriods(span), Cell::Text(label)) => {
                let [first, own, last] =
                    [span.first.as_bytes(), label, span.last.as_bytes()].map(|text| period_ordinal(Cell::Text(text)));
                first <= own && own <= last
            }
            (Self::InPeriods(span), _) => encoded.spell(logical).is_some_and(|text| is_within(&text, span)),
            (Self::HasShape(pattern), Cell::Text(text)) => Shape::of(trim(text)).pattern() == *pattern,
            (Self::HasShape(_), _) => false,
            (Self::IsText, cell) => matches!(cell, Cell::Text(_)),
        }
    }
}

/// For a time or a number such as 202512. The ends may be coarser than the value, as a month is.
fn is_within(value: &str, span: &PeriodSpan) -> bool {
    let [value, first, last] =
        [value, &span.first, &span.last].map(|text| text.replace(|c: char| !c.is_ascii_digit(), ""));
    let as_fine_as = |end: &str| format!("{value:0<digits$.digits$}", digits = end.len());
    as_fine_as(&first) >= first && as_fine_as(&last) <= last
}
