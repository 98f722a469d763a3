//! What a Parquet footer states of a column. A figure is given only if every row group states it.

use polars_parquet::parquet::statistics::Statistics;

use crate::model::value::number::widen_float;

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
