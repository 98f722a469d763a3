//! The kinds of differing row, and the ways to choose among them.

/// How a row differs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowKind {
    /// In both versions, with other values: `unequal` in the JSON report.
    Changed,
    /// In the old version only: `left_only`.
    Removed,
    /// In the new version only: `right_only`.
    Added,
}

impl RowKind {
    /// In the order of their declaration, so that a kind's number is its place.
    pub(crate) const ALL: [Self; 3] = [Self::Changed, Self::Removed, Self::Added];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Removed => "removed",
            Self::Added => "added",
        }
    }
}

/// Which of the differing rows are wanted.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RowFilter {
    /// Every one.
    #[default]
    All,
    /// Those of one kind.
    Kind(RowKind),
    /// The changed rows that differ in the column at this place in [`RowDiff::columns`].
    Column(usize),
}
