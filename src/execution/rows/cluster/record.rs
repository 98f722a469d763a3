//! Between a record's fields and the cluster's cells.

use crate::execution::rows::coercion::Coercion;
use crate::execution::rows::draw::Record;
use crate::execution::rows::layout::Field;
use crate::execution::rows::record::encode;
use crate::model::Side;
use crate::model::value::Family;
use crate::source::{CellSql, ClusterCell, ClusterTable, Reading};

/// The array of one side's cells for these fields.
pub(super) fn cells_of(fields: &[Field], side: Side, table: &ClusterTable) -> String {
    let cell = |field: &Field| {
        let Some(own) = field.on(side) else { return CellSql::null() };
        let reading = match own.coercion {
            Coercion::None | Coercion::ToSingles => Reading::Stated,
            Coercion::ToSingle => Reading::AsSingle,
            Coercion::ToNumber(_) => Reading::Parsed(Family::Number),
            Coercion::ToBool => Reading::Parsed(Family::Bool),
            Coercion::ToTime(_) => Reading::Parsed(Family::Time),
        };
        table.cell(own.view.column, &reading)
    };
    CellSql::row(&fields.iter().map(cell).collect::<Vec<_>>())
}

/// Empty for the side that lacks the row.
pub(super) fn record_of(cells: Option<Vec<ClusterCell>>, fields: &[Field], side: Side) -> Record {
    let mut record = Vec::new();
    for (cell, field) in cells.into_iter().flatten().zip(fields) {
        encode(cell.respelled(field.logical(side)).as_cell(), &mut record);
    }
    record
}
