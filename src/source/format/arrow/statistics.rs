//! What a Parquet footer states of a column. A figure is given only if every row group states it.

use polars_parquet::parquet::schema::types::TimeUnit;
use polars_parquet::parquet::statistics::Statistics;
use polars_parquet::read::PrimitiveLogicalType;

use crate::model::value::literal::order;
use crate::model::value::number::{Number, widen_float};
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Column, LogicalType, Texts, Values};

pub(super) fn null_count(row_groups: &[Option<Statistics>]) -> Option<u64> {
    let mut total = 0_u64;
    for statistics in row_groups {
        total = total.checked_add(stated_nulls(statistics.as_ref()?)?)?;
    }
    Some(total)
}

/// The least and the greatest value, as they are stored.
pub(super) fn range(row_groups: &[Option<Statistics>]) -> Option<(f64, f64)> {
    let (first, rest) = row_groups.split_first()?;
    let (mut least, mut most) = stated_range(first.as_ref()?)?;
    for statistics in rest {
        let (low, high) = stated_range(statistics.as_ref()?)?;
        least = least.min(low);
        most = most.max(high);
    }
    Some((least, most))
}

/// The bounds of one row group as two rows, for the types whose stored order is that of their values.
pub(super) fn extremes(statistics: &Statistics, logical: &LogicalType) -> Option<Column> {
    let whole_numbers = || match statistics {
        Statistics::Int32(stated) => Some(vec![i64::from(stated.min_value?), i64::from(stated.max_value?)]),
        Statistics::Int64(stated) => Some(vec![stated.min_value?, stated.max_value?]),
        _ => None,
    };
    let values = match (logical, statistics) {
        (LogicalType::Int { signed: true, .. }, _) => Values::Int(whole_numbers()?.into()),
        (LogicalType::Decimal { scale, .. }, _) => {
            let scale = usize::try_from(*scale).ok()?;
            Values::from_numbers(whole_numbers()?.into_iter().map(|value| Number::from_decimal(value.into(), scale)))
        }
        (LogicalType::Float { .. }, Statistics::Float(_) | Statistics::Double(_)) => {
            let (least, most) = stated_range(statistics)?;
            Values::Float { values: vec![least, most].into(), exact: Vec::new() }
        }
        (LogicalType::Date, Statistics::Int32(_)) => {
            Values::Time { ticks: whole_numbers()?.into(), nanos_per_tick: SECONDS_PER_DAY * NANOS_PER_SECOND }
        }
        (LogicalType::Timestamp { .. }, Statistics::Int64(stated)) => {
            let Some(PrimitiveLogicalType::Timestamp { unit, .. }) = stated.primitive_type.logical_type else {
                return None;
            };
            let nanos_per_tick = match unit {
                TimeUnit::Milliseconds => 1_000_000,
                TimeUnit::Microseconds => 1000,
                TimeUnit::Nanoseconds => 1,
            };
            Values::Time { ticks: whole_numbers()?.into(), nanos_per_tick }
        }
        // A writer may shorten these, but only so that they stay bounds.
        (LogicalType::String { .. }, Statistics::Binary(stated)) => {
            let texts = [stated.min_value.as_ref()?, stated.max_value.as_ref()?];
            Values::Text(Texts::build(2, None, |row, cell| cell.extend_from_slice(texts[row])))
        }
        _ => return None,
    };
    let two = Column::new(2, values, None);
    // Some writers have sorted by signed bytes.
    order(two.cell(0), two.cell(1))?.is_le().then_some(two)
}

fn stated_nulls(statistics: &Statistics) -> Option<u64> {
    let count = match statistics {
        Statistics::Binary(stated) => stated.null_count,
        Statistics::Boolean(stated) => stated.null_count,
        Statistics::FixedLen(stated) => stated.null_count,
        Statistics::Int32(stated) => stated.null_count,
        Statistics::Int64(stated) => stated.null_count,
        Statistics::Int96(stated) => stated.null_count,
        Statistics::Float(stated) => stated.null_count,
        Statistics::Double(stated) => stated.null_count,
    };
    u64::try_from(count?).ok()
}

fn stated_range(statistics: &Statistics) -> Option<(f64, f64)> {
    let (least, most) = match statistics {
        Statistics::Int32(stated) => (stated.min_value?.into(), stated.max_value?.into()),
        Statistics::Int64(stated) => (stated.min_value? as f64, stated.max_value? as f64),
        Statistics::Float(stated) => (widen_float(stated.min_value?), widen_float(stated.max_value?)),
        Statistics::Double(stated) => (stated.min_value?, stated.max_value?),
        _ => return None,
    };
    if least.is_finite() && most.is_finite() { Some((least, most)) } else { None }
}
