//! Where a differing row's cells are in the worksheets that were compared.

use super::RowKind;
use super::layout::RecordLayout;
use super::store::Entry;
use crate::model::Side;

/// Such as `C5, E5` for the cells that changed, or `A5:F5` for a row that came or went. `None` unless that side is a
/// worksheet and has the row.
pub(super) fn of(entry: &Entry<'_>, layout: &RecordLayout, side: Side) -> Option<String> {
    let row = layout.sheet_row(entry.records[side as usize])?;
    let address = |column: u32| format!("{}{row}", column_letters(column));
    let column_of = |field: usize| layout.fields[field].on(side)?.sheet_column;
    if entry.kind == RowKind::Changed {
        return Some(entry.changed().filter_map(column_of).map(address).collect::<Vec<_>>().join(", "));
    }
    let columns = || (0..layout.fields.len()).filter_map(column_of);
    Some(format!("{}:{}", address(columns().min()?), address(columns().max()?)))
}

/// From 0, which is `A`.
pub(super) fn column_letters(column: u32) -> String {
    let letter = char::from(b'A' + (column % 26) as u8);
    if column < 26 { letter.into() } else { format!("{}{letter}", column_letters(column / 26 - 1)) }
}

#[cfg(test)]
mod tests {
    #[test]
    fn columns_are_lettered_as_in_a_spreadsheet() {
        assert_eq!([0, 25, 26, 701, 702, 16_383].map(super::column_letters), ["A", "Z", "AA", "ZZ", "AAA", "XFD"]);
    }
}
