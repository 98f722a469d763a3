//! How one column's values changed in the rows that both versions have.

#[derive(Debug, Clone, Default)]
pub(crate) struct KeptValues {
    /// The kept rows that have a value in both versions. The figures below are of these.
    pub rows: u64,
    pub changed: u64,
    /// Between the old and the new values, from 0 to 1: the Kolmogorov–Smirnov distance for numbers
    /// and times, and the total variation distance for labels.
    pub distance: f64,
    /// The same between all the old values, the removed ones too, and the new values of these rows.
    pub distance_with_removed: f64,
    /// From -1 to 1: how well the rows keep their order of size, or their labels. It is about 0 for values
    /// that were shuffled or drawn anew.
    pub association: f64,
    /// The share of the old values that the new version still holds, on any row. From a sample, it is an estimate.
    pub reused_share: f64,
    /// That share if the values had been drawn anew from the same distribution. It is 1 from a sample, which cannot tell.
    pub reused_by_chance: f64,
    /// Some old and new numbers, drawn evenly. Times are in seconds.
    pub moves: Vec<(f64, f64)>,
    /// The labels whose rows nearly all went to one other label, the commonest first.
    pub mapped_labels: Vec<MappedLabel>,
    /// The kept rows that had another value or none, and now hold a zero or a customary placeholder.
    pub to_placeholder: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct MappedLabel {
    pub old: String,
    pub new: String,
    pub rows: u64,
    /// Rows that had the new label already still have it.
    pub is_merged: bool,
}

impl KeptValues {
    pub fn changed_share(&self) -> f64 {
        self.changed as f64 / self.rows.max(1) as f64
    }
}
