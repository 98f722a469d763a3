//! Text that a format states to be text can also be read as a CSV of it would be, so a column has up to two views.

/// A column, as stated or as a CSV of it would be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct View {
    pub column: usize,
    pub untyped: bool,
}
