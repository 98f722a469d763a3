//! What matched rows show about an old and a new column whose names differ.

use hashbrown::HashMap;

/// Shares of the matched rows, those with the old column's commonest value aside.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RowAgreement {
    pub equal: f64,
    pub close: f64,
}

/// By the places of the old and the new column. A pair is missing where the rows cannot tell.
pub(crate) type RowAgreements = HashMap<(usize, usize), RowAgreement>;
