//! From the lines and fields of a worksheet's text back to the sheet's own rows and columns.

#[derive(Debug, Clone, Default)]
pub(in crate::source) struct SheetMap {
    /// The sheet's row and column, from 0, of the first line and field.
    pub top: u32,
    pub left: u32,
    /// In rising order, from 1: the lines that only go on with a cell which has a line break.
    pub continuations: Vec<u64>,
}

impl SheetMap {
    /// Both count from 1.
    pub fn row_of_line(&self, line: u64) -> u64 {
        u64::from(self.top) + line - self.continuations.partition_point(|continuation| *continuation < line) as u64
    }
}
