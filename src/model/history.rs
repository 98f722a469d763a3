//! Both versions along their column of periods, for a chart.

#[derive(Debug, Clone, Default)]
pub(crate) struct History {
    pub period_column: String,
    /// In rising order. Each is one period, or a few in a row where there are many.
    pub stretches: Vec<HistoryStretch>,
    /// The names of the columns of numbers that each stretch has the means of.
    pub measures: Vec<String>,
    /// The figures are scaled up from a sample.
    pub is_estimated: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct HistoryStretch {
    pub first: String,
    pub last: String,
    pub periods: u64,
    pub kept: f64,
    /// Those of the kept rows that differ.
    pub revised: f64,
    pub added: f64,
    pub removed: f64,
    /// For each measure and side: the sum of its values, and their number.
    pub sums: Vec<[(f64, f64); 2]>,
}
