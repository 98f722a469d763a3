//! The differing rows, and the ways to choose among them. Columns go by their places in [`Rows::columns`].

#[derive(Debug, Clone, Default)]
pub struct Rows {
    /// The key's come first.
    pub columns: Vec<RowColumn>,
    pub key_length: usize,
    pub equal: u64,
    /// Says so where only some of the differing rows are at hand.
    pub shortfall: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct RowColumn {
    pub name: String,
    pub is_number: bool,
    /// Its letters in the old and in the new sheet, where that version is a workbook.
    pub letters: [Option<String>; 2],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Changed,
    Removed,
    Added,
}

#[derive(Debug, Clone)]
pub struct Row {
    pub kind: Kind,
    /// A value or null for each column. Empty on the side that lacks the row.
    pub old: Vec<Option<String>>,
    pub new: Vec<Option<String>>,
    /// Rising places of the columns that differ.
    pub changed: Vec<usize>,
    /// Its number in the old and in the new sheet, where that version is a workbook.
    pub sheet_rows: [Option<u64>; 2],
}

impl Row {
    /// The new value, or the old one of a removed row.
    pub(crate) fn standing(&self, column: usize) -> Option<&Option<String>> {
        self.new.get(column).or(self.old.get(column))
    }

    pub(crate) fn differs_in(&self, column: usize) -> bool {
        self.changed.binary_search(&column).is_ok()
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Query {
    pub filter: Filter,
    /// A row must meet them all.
    pub conditions: Vec<Condition>,
    /// Without one, rows are in the order of their keys.
    pub sort: Option<Sort>,
}

impl Query {
    pub fn of(filter: Filter) -> Self {
        Self { filter, ..Self::default() }
    }

    /// Its rows are known without reading them.
    pub fn is_plain(&self) -> bool {
        self.conditions.is_empty() && self.sort.is_none()
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    All,
    Kind(Kind),
    /// The changed rows that differ in it.
    Column(usize),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    /// The rows behind a finding. Only the host knows what the number stands for.
    Behind {
        finding: usize,
        label: String,
    },
    /// The value that stands, or null.
    Value {
        column: usize,
        value: Option<String>,
    },
    Transition {
        column: usize,
        transition: Transition,
    },
    Expression(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sort {
    pub column: usize,
    /// By how far the value moved, and not by the value that stands.
    pub by_difference: bool,
    pub is_descending: bool,
}

/// An old and a new value: `None` where the row is not, and `Some(None)` for a null.
pub type Transition = [Option<Option<String>>; 2];

/// How many rows have each transition in one column.
#[derive(Debug, Clone, Default)]
pub struct Tally {
    pub column: usize,
    pub counts: Vec<(Transition, u64)>,
    /// The rows of those that are too rare to be listed.
    pub others: u64,
}
