//! Looking through the differing rows: choosing some (`query`), putting them in order (`view`), and counting what
//! became of one column's values (`transitions`). A choice is a list of places in the store, so no row is copied.

mod differing_row;
mod held;
mod query;
mod transitions;
mod view;

pub use differing_row::DifferingRow;
pub(crate) use held::HeldRows;
pub(crate) use query::{CellTest, RowQuery, RowTest, Sort};
pub(crate) use transitions::count_transitions;
pub(crate) use view::RowView;
