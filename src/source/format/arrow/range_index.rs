//! An evenly spaced index of pandas, which a file does not store but only describes in its metadata.

use std::ops::Range;

use polars_arrow::array::{Array, PrimitiveArray};
use serde::Deserialize;
use serde_json::Value;

/// The key of pandas' description in a file's metadata.
pub(super) const METADATA_KEY: &str = "pandas";

#[derive(Deserialize)]
pub(super) struct RangeIndex {
    name: Value,
    start: i64,
    stop: i64,
    step: i64,
}

impl RangeIndex {
    /// The range that `description` states, unless it is the plain one that every table starts with.
    pub fn described_in(description: &str) -> Option<Self> {
        let description: Value = serde_json::from_str(description).ok()?;
        let [index] = &description["index_columns"].as_array()?[..] else { return None };
        let range = Self::deserialize(index).ok()?;
        let is_plain = range.name.is_null() && range.start == 0 && range.step == 1;
        if is_plain { None } else { Some(range) }
    }

    /// Tools that filter or join files pass the description on unchanged. Like pandas, ignore one that no longer fits.
    pub fn fits(&self, rows: u64) -> bool {
        let span = (i128::from(self.stop) - i128::from(self.start)) * i128::from(self.step.signum());
        self.step != 0 && span.max(0).unsigned_abs().div_ceil(self.step.unsigned_abs().into()) == u128::from(rows)
    }

    pub fn name(&self) -> Option<String> {
        match &self.name {
            Value::Null => None,
            Value::String(name) => Some(name.clone()),
            number => Some(number.to_string()),
        }
    }

    pub fn labels(&self, rows: Range<u64>) -> Box<dyn Array> {
        // Every label lies between `start` and `stop`, so whatever wraps on the way wraps back.
        let label = |row: u64| self.start.wrapping_add(self.step.wrapping_mul(row.cast_signed()));
        PrimitiveArray::from_vec(rows.map(label).collect()).boxed()
    }
}
