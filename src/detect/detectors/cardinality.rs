//! `cardinality_changed`.

use crate::detect::context::{Column, Context};
use crate::model::thresholds::{DISTINCT_SHARE_STEP, EPSILON};
use crate::model::{Change, ChangeKind, Evidence};
use crate::text::{grouped, percent};

pub(super) fn changed(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    // With the same rows and other nulls, DataSemver 0.8.2 only took other words for null.
    let counted_differently = pair.is_legacy() && pair.old.rows == pair.new.rows && pair.old.nulls != pair.new.nulls;
    if !pair.same_family() || counted_differently {
        return None;
    }
    let (old, new) = (pair.old.distinct?, pair.new.distinct?);
    let old_share = old as f64 / pair.old.values() as f64;
    let new_share = new as f64 / pair.new.values() as f64;
    if (new_share - old_share).abs() < DISTINCT_SHARE_STEP - EPSILON {
        return None;
    }
    let predicate = format!(
        "went from {} distinct values ({}) to {} ({})",
        grouped(old),
        percent(old_share),
        grouped(new),
        percent(new_share)
    );
    Some(
        Change::of_column(ChangeKind::CardinalityChanged, pair.name(), predicate).with(Evidence::Distinct { old, new }),
    )
}
