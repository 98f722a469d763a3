//! Both versions along their column of periods.

#[derive(Debug, Clone, Default)]
pub struct History {
    pub period_column: String,
    /// In rising order.
    pub stretches: Vec<Stretch>,
    /// The names of the columns of numbers that can be charted.
    pub measures: Vec<String>,
    pub is_estimated: bool,
}

/// One period, or a few in a row.
#[derive(Debug, Clone, Default)]
pub struct Stretch {
    pub first: String,
    pub last: String,
    pub periods: u64,
    pub kept: f64,
    /// Those of the kept rows that differ.
    pub revised: f64,
    pub added: f64,
    pub removed: f64,
    /// For each measure, in the old and in the new version: the sum of its values, and their number.
    pub sums: Vec<[(f64, f64); 2]>,
}
