//! Every detector, in the order in which findings are reported. Each file holds one finding or a close family.

mod added_rows;
mod cardinality;
mod columns;
mod distribution;
mod duplicates;
mod format;
mod history;
mod items;
mod labels;
mod layout;
mod misjoin;
mod nulls;
mod outliers;
mod parts;
mod precision;
mod recoding;
mod rescale;
mod row_count;
mod rows;
mod swaps;
mod types;
mod uniqueness;
mod values_changed;

use super::context::{Column, Context, Depth};
use crate::model::Change;

enum Detector {
    /// Runs once, and may give any number of findings.
    Dataset(fn(&Context<'_>) -> Vec<Change>),
    /// Runs on each column that both versions have, and that can be compared to this depth.
    Column(Depth, fn(&Context<'_>, &Column<'_>) -> Option<Change>),
    /// Runs on each column whose values can be compared, or on the numbers in its vectors.
    Numbers(fn(&Context<'_>, &Column<'_>) -> Option<Change>),
}

impl Detector {
    fn is_for_columns(&self) -> bool {
        !matches!(self, Self::Dataset(_))
    }

    fn run_on(&self, context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
        let numbers = column.elements.as_deref().unwrap_or(column);
        match self {
            Self::Column(depth, detect) if column.depth >= *depth => detect(context, column),
            Self::Numbers(detect) if numbers.depth == Depth::Values => detect(context, numbers),
            _ => None,
        }
    }
}

const DETECTORS: &[Detector] = &[
    Detector::Dataset(row_count::changed),
    Detector::Dataset(duplicates::loaded_twice),
    Detector::Dataset(history::window_moved),
    Detector::Dataset(history::lost),
    Detector::Dataset(history::series_lost),
    Detector::Dataset(columns::changed),
    Detector::Dataset(items::changed),
    Detector::Dataset(swaps::swapped),
    Detector::Column(Depth::Schema, types::retyped),
    Detector::Column(Depth::Schema, types::made_nullable),
    Detector::Column(Depth::Schema, format::of_dates),
    Detector::Column(Depth::Schema, format::of_numbers),
    Detector::Column(Depth::Nulls, parts::lack_a_column),
    Detector::Column(Depth::Nulls, nulls::emptied),
    Detector::Column(Depth::Nulls, nulls::changed),
    Detector::Column(Depth::Values, added_rows::differ),
    Detector::Column(Depth::Schema, misjoin::misjoined),
    Detector::Column(Depth::Schema, recoding::recoded),
    Detector::Column(Depth::Values, precision::lost),
    Detector::Column(Depth::Values, format::of_text),
    Detector::Column(Depth::Values, uniqueness::of_identifier),
    Detector::Numbers(rescale::rescaled),
    Detector::Numbers(outliers::introduced),
    Detector::Column(Depth::Values, outliers::all_infinite),
    Detector::Numbers(distribution::moved),
    Detector::Column(Depth::Values, labels::gained),
    Detector::Column(Depth::Values, labels::lost),
    Detector::Column(Depth::Values, labels::rebalanced),
    Detector::Column(Depth::Values, cardinality::changed),
    Detector::Column(Depth::Schema, values_changed::in_column),
    Detector::Column(Depth::Schema, values_changed::in_flags),
    Detector::Column(Depth::Schema, values_changed::in_gaps),
    Detector::Dataset(values_changed::between_columns),
    Detector::Dataset(values_changed::by_turnover),
    Detector::Dataset(layout::changed),
    Detector::Dataset(uniqueness::of_key),
    Detector::Dataset(rows::replaced),
    Detector::Dataset(rows::modified),
    Detector::Dataset(rows::cleaned),
];

pub(crate) fn find_changes(context: &Context<'_>) -> Vec<Change> {
    let mut changes = Vec::new();
    // Neighbouring column detectors take the columns together, so that one column's findings stand together.
    for group in DETECTORS.chunk_by(|a, b| a.is_for_columns() && b.is_for_columns()) {
        if let [Detector::Dataset(detect)] = group {
            changes.extend(detect(context));
            continue;
        }
        for column in &context.columns {
            changes.extend(group.iter().filter_map(|detector| detector.run_on(context, column)));
        }
    }
    changes
}
