//! All that a detector may look at. It is built once, and no detector can change it.

use super::signals::{Retyping, Signals};
use super::significance::Significance;
use crate::model::{KeptColumn, Pair, Pairing, Profile, RowEvidence};

pub(crate) struct Context<'a> {
    pub(super) old: &'a Profile,
    pub(super) new: &'a Profile,
    pub(super) pairing: &'a Pairing<'a>,
    /// `None` unless rows were compared.
    pub(super) rows: Option<&'a RowEvidence>,
    /// Some column's values are left out of the comparison.
    pub(super) skips_columns: bool,
    pub(super) significance: Significance,
    /// One for each pair, in the pairing's order.
    pub(super) columns: Vec<Column<'a>>,
}

/// How much of a column can be compared. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Depth {
    /// Its name, type and spelling. That is all if it is skipped, if a version has no rows, or if its values are the same.
    Schema,
    /// Its nulls too. That is all if a side has no values, or they are of another family.
    Nulls,
    Values,
}

/// A column of both versions.
pub(super) struct Column<'a> {
    pub pair: Pair<'a>,
    pub depth: Depth,
    /// The user left its values out, or they differ only within their tolerance.
    pub is_skipped: bool,
    pub kept: Option<&'a KeptColumn>,
    pub retyping: Retyping,
    /// All empty below [`Depth::Values`].
    pub signals: Signals,
}

impl<'a> Context<'a> {
    /// `excluded` names, by either of their names, the columns whose values are not compared.
    pub(crate) fn new(
        [old, new]: [&'a Profile; 2],
        pairing: &'a Pairing<'a>,
        rows: Option<&'a RowEvidence>,
        excluded: &[String],
    ) -> Self {
        let significance = Significance::among(pairing.pairs.len());
        let kept_columns = rows.map(RowEvidence::columns_by_name).unwrap_or_default();
        let mut columns = Vec::new();
        for pair in &pairing.pairs {
            let kept = kept_columns.get(pair.name()).copied();
            let is_key = rows.is_some_and(|rows| matches!(&rows.key[..], [key] if pair.is_named(key)));
            let is_skipped = excluded.iter().any(|name| pair.is_named(name)) || is_equal_within_tolerance(rows, kept);
            let retyping = Retyping::of(pair, old.detail.format, new.detail.format);
            let depth =
                if is_skipped || old.rows == 0 || new.rows == 0 { Depth::Schema } else { depth(pair, retyping) };
            let mut signals = Signals::default();
            if depth == Depth::Values {
                let tolerance = kept.map(|kept| kept.tolerance).unwrap_or_default();
                signals = Signals::measure(pair, is_key, tolerance, significance);
            }
            columns.push(Column { pair: *pair, depth, is_skipped, kept, retyping, signals });
        }
        let period_runs_on = columns.iter().any(|column| column.signals.extends_a_period());
        for column in &mut columns {
            column.signals.allow_for_added_periods(&column.pair, period_runs_on);
        }
        let skips_columns = !excluded.is_empty() || columns.iter().any(|column| column.is_skipped);
        Self { old, new, pairing, rows, skips_columns, significance, columns }
    }

    /// Whether every row was compared, which says what changed better than a fingerprint can.
    pub(super) fn all_rows_were_compared(&self) -> bool {
        self.rows.is_some_and(|rows| rows.covers_all_rows)
    }
}

fn depth(pair: &Pair<'_>, retyping: Retyping) -> Depth {
    let changed_family = retyping == Retyping::Incompatible && !pair.same_family();
    if pair.same_values() == Some(true) {
        Depth::Schema
    } else if pair.old.values() == 0 || pair.new.values() == 0 || changed_family {
        Depth::Nulls
    } else {
        Depth::Values
    }
}

/// The profiles of such a column differ only by noise that the user has waved through.
fn is_equal_within_tolerance(rows: Option<&RowEvidence>, kept: Option<&KeptColumn>) -> bool {
    let (Some(rows), Some(kept)) = (rows, kept) else { return false };
    rows.covers_all_rows && rows.added + rows.removed == 0 && kept.tolerated > 0 && kept.mismatches == 0
}
