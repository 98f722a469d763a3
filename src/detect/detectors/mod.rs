//! Every detector, in the order in which findings are reported. Each file holds one finding or a close family.

mod added_rows;
mod cardinality;
mod columns;
mod distribution;
mod duplicates;
mod format;
mod history;
mod labels;
mod layout;
mod misjoin;
mod nulls;
mod outliers;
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
}

const DETECTORS: &[Detector] = &[
    Detector::Dataset(row_count::changed),
    Detector::Dataset(duplicates::loaded_twice),
    Detector::Dataset(history::window_moved),
    Detector::Dataset(history::lost),
    Detector::Dataset(history::series_lost),
    Detector::Dataset(columns::changed),
    Detector::Dataset(swaps::swapped),
    Detector::Column(Depth::Schema, types::retyped),
    Detector::Column(Depth::Schema, types::made_nullable),
    Detector::Column(Depth::Schema, format::of_dates),
    Detector::Column(Depth::Schema, format::of_numbers),
    Detector::Column(Depth::Nulls, nulls::emptied),
    Detector::Column(Depth::Nulls, nulls::changed),
    Detector::Column(Depth::Values, added_rows::differ),
    Detector::Column(Depth::Schema, misjoin::misjoined),
    Detector::Column(Depth::Schema, recoding::recoded),
    Detector::Column(Depth::Values, precision::lost),
    Detector::Column(Depth::Values, format::of_text),
    Detector::Column(Depth::Values, uniqueness::of_identifier),
    Detector::Column(Depth::Values, rescale::rescaled),
    Detector::Column(Depth::Values, outliers::introduced),
    Detector::Column(Depth::Values, outliers::all_infinite),
    Detector::Column(Depth::Values, distribution::moved),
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
    for group in DETECTORS.chunk_by(|a, b| matches!((a, b), (Detector::Column(..), Detector::Column(..)))) {
        if let [Detector::Dataset(detect)] = group {
            changes.extend(detect(context));
            continue;
        }
        for column in &context.columns {
            for detector in group {
                if let Detector::Column(depth, detect) = detector
                    && column.depth >= *depth
                    && let Some(change) = detect(context, column)
                {
                    changes.push(change);
                }
            }
        }
    }
    changes
}
