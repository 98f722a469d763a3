//! Values that a contract spells out, and when they are the same as those of the data.

use crate::model::value::Cell;
pub(super) use crate::model::value::literal::{Literal, instant, order};

/// Appends bytes that are equal for equal values. The number 7 and the text `7` are equal here,
/// since a key keeps its meaning when another format stores it.
pub(super) fn write_identity(cell: Cell<'_>, bytes: &mut Vec<u8>) {
    match cell {
        Cell::Null => bytes.push(0xFE),
        Cell::Int(value) => bytes.extend(itoa::Buffer::new().format(value).as_bytes()),
        Cell::Float(value) => bytes.extend(zmij::Buffer::new().format(value).as_bytes()),
        Cell::Exact(_, digits) => bytes.extend(digits.as_bytes()),
        Cell::Time(nanos) => bytes.extend([0xFD].into_iter().chain(nanos.to_le_bytes())),
        Cell::Text(text) => bytes.extend(text),
    }
    // No UTF-8 holds this byte, so the parts of a composite key cannot run together.
    bytes.push(0xFF);
}
