//! The sheets that were not read as the table, which two identical workbooks must agree on too.

use std::ops::ControlFlow;

use xxhash_rust::xxh3::xxh3_64;

use super::book::Book;
use crate::model::{Aside, SetAside};

/// Past this, a fingerprint would make the user wait for sheets that were not asked for.
const MOST_CELLS: usize = 100_000;

/// `None` if they are all empty. The fingerprint is of the values, so saving the file again does not change it.
pub(super) fn set_aside(book: &mut Book, taken: &str) -> Option<SetAside> {
    let mut sum = 0_u64;
    let mut cells = 0;
    for sheet in book.worksheets().iter().filter(|sheet| *sheet != taken) {
        let read = book.for_each_cell(sheet, |cell| {
            if cell.uncalculated {
                // What the formula would give is not known.
                cells = MOST_CELLS + 1;
            } else if !cell.is_blank() {
                let placed = format!("{sheet}!{},{}={}", cell.row, cell.column, cell.value);
                sum = sum.wrapping_add(xxh3_64(placed.as_bytes()));
                cells += 1;
            }
            Ok(if cells > MOST_CELLS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        });
        // A fault in another sheet is no reason to refuse this one.
        if read.is_err() || cells > MOST_CELLS {
            return Some(SetAside::unread(Aside::Sheets));
        }
    }
    if cells == 0 { None } else { Some(SetAside::of(Aside::Sheets, &sum.to_le_bytes())) }
}
