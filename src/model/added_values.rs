//! What one column holds in the added rows, beside what like stretches of the old version held.

#[derive(Debug, Clone, Default)]
pub(crate) struct AddedValues {
    /// Each added row was held against the earlier rows of its own series.
    pub in_series: bool,
    pub nulls: Rate,
    /// The commonest value.
    pub mode: Option<Mode>,
    /// Labels that the old version does not have.
    pub unknown_labels: Option<Unknown>,
    /// Those of them that differ from an old label only in case, spacing or punctuation.
    pub respelled: Option<Unknown>,
    /// Text of a shape that the old version hardly has. The examples are shapes.
    pub odd_shapes: Option<Unknown>,
    /// Another column among whose old labels most of these values are.
    pub labels_of: Option<String>,
    /// Numbers that are many times as large as any old one.
    pub far_out: Option<Rate>,
    /// The greatest lasting move in the size of the numbers.
    pub step: Option<Step>,
    /// The greatest lasting move in their level, as a multiple of the greatest earlier one. Unlike `step`, it sees
    /// an offset or a change of sign. It is 0 where no value is negative, or there is too little history.
    pub jump_over_earlier: f64,
    /// The most by which an old label's share of the added rows passes its share of any earlier stretch.
    pub label_rise: f64,
}

/// How often something occurs in the added rows, and how often it did before.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Rate {
    pub rows: u64,
    /// The added rows that were looked at.
    pub of: u64,
    /// Its share of the recent old rows. It is never 0, since what was not seen can still happen.
    pub usual: f64,
    /// Its greatest share in one earlier stretch of as many rows.
    pub worst: f64,
}

impl Rate {
    pub fn share(&self) -> f64 {
        self.rows as f64 / self.of.max(1) as f64
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Mode {
    /// Ready to print.
    pub value: String,
    pub kind: ModeKind,
    pub rate: Rate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ModeKind {
    Zero,
    /// A customary stand-in that the old version does not have: -999, `unknown`, 1970-01-01.
    Sentinel,
    /// Any other value. Its rate's `worst` is that of whichever value was commonest in a stretch.
    Other,
}

#[derive(Debug, Clone)]
pub(crate) struct Unknown {
    pub rate: Rate,
    /// The number of distinct values among those rows.
    pub distinct: u64,
    /// The commonest of them, and what the old version had in its place.
    pub new: String,
    pub old: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Step {
    /// The median ratio of a value to the one before it in its series. It is positive.
    pub factor: f64,
    /// The added values from the step on.
    pub rows: u64,
    /// The greatest such ratio, or its inverse, between two stretches of the old version.
    pub worst_factor: f64,
    /// The number of such ratios that the old version has.
    pub earlier_steps: u64,
    /// The number of series whose ratios lie close to the factor, if that is nearly all of them.
    pub agreeing_series: u64,
    /// Whether the new level is one that the old version never reached.
    pub is_unprecedented: bool,
    /// Values on both sides of zero have no steady size.
    pub has_both_signs: bool,
}

impl Step {
    /// The factor or its inverse, whichever is at least 1.
    pub fn size(&self) -> f64 {
        self.factor.max(1.0 / self.factor)
    }
}
