//! Calendar intervals. Polars has no array for most kinds, so they are decoded as bytes and spelled here, as DuckDB does.

use polars_arrow::datatypes::ArrowDataType;

use crate::model::value::time;

/// Marks fixed-size binary values as intervals. Their size tells the kind.
pub(super) const EXTENSION: &str = "datasemver.interval";

pub(super) fn is_interval(dtype: &ArrowDataType) -> bool {
    matches!(dtype, ArrowDataType::Extension(extension) if extension.name == EXTENSION)
}

pub(super) fn spell(bytes: &[u8]) -> String {
    const NANOS_PER_MILLI: i128 = 1_000_000;
    let (months, days, nanos) = match *bytes.as_chunks::<4>().0 {
        [months] => (months, [0; 4], 0),
        [days, millis] => ([0; 4], days, i128::from(i32::from_le_bytes(millis)) * NANOS_PER_MILLI),
        // Parquet's kind, which has no sign.
        [months, days, millis] => (months, days, i128::from(u32::from_le_bytes(millis)) * NANOS_PER_MILLI),
        [months, days, low, high] => {
            (months, days, (i128::from(i32::from_le_bytes(high)) << 32) + i128::from(u32::from_le_bytes(low)))
        }
        _ => return String::new(),
    };
    let months = i32::from_le_bytes(months);
    let mut parts = Vec::new();
    for (count, unit) in [(months / 12, "year"), (months % 12, "month"), (i32::from_le_bytes(days), "day")] {
        match count {
            0 => {}
            1 | -1 => parts.push(format!("{count} {unit}")),
            _ => parts.push(format!("{count} {unit}s")),
        }
    }
    if nanos != 0 || parts.is_empty() {
        parts.push(time::spell_clock(nanos));
    }
    parts.join(" ")
}
