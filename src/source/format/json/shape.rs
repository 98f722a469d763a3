//! The ways in which JSON holds a table.

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Shape {
    /// `[]`
    Empty,
    /// `[{"a": 1}, {"a": 2}]`
    Records,
    /// `[[1, "x"], [2, "y"]]`
    Arrays,
    /// `[1, 2]`
    List,
    /// `{"7": {"a": 1}, "8": {"a": 2}}`
    KeyedRows,
    /// `{"a": {"7": 1, "8": 2}}`
    KeyedColumns,
    /// One of the last two, and nothing tells which.
    KeyedEitherWay,
    /// `{"a": [1, 2], "b": ["x", "y"]}`
    ColumnLists,
}
