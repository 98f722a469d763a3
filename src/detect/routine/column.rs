//! One column's part in an update whose rows are aligned.

use super::drift::{is_drift, is_rebasing};
use crate::detect::context::{Column, Context};
use crate::detect::signals::Outliers;
use crate::model::thresholds::{
    CLEAR_OF_EARLIER_STEPS, CLEAR_OF_HISTORY, FAR_OUT_FACTOR, KS_STEP, MIN_ABRUPT_FACTOR, MIN_EARLIER_STEPS,
    MIN_ODD_ROWS, MOVED_SHARE, NULL_SHARE_STEP, STRAY_SHARE,
};
use crate::model::value::Family;
use crate::model::{
    AddedValues, Alignment, Change, ChangeKind, UpdateKind, is_named_like_an_id, is_placeholder_number,
};

pub(super) struct ColumnUpdate<'a> {
    pub context: &'a Context<'a>,
    pub alignment: &'a Alignment,
    pub column: &'a Column<'a>,
    /// The removed rows are the oldest, and were meant to go.
    pub is_window: bool,
}

impl ColumnUpdate<'_> {
    pub fn accounts_for(&self, change: &Change) -> bool {
        use ChangeKind as Kind;
        let rows_came_or_went = self.alignment.counts.added + self.alignment.counts.removed > 0;
        let tally = self.column.aligned.map(|aligned| &aligned.tally);
        match change.kind {
            Kind::PeriodExtended => rows_came_or_went,
            Kind::MinorStatChange | Kind::CardinalityChanged => rows_came_or_went || self.is_snapshot(),
            Kind::NullsFixed => rows_came_or_went && tally.is_some_and(|tally| tally.from_null == 0),
            Kind::NullsIntroduced => self.nulls_came_as_usual(),
            Kind::NewCategoryAdded | Kind::CategoryRemoved => self.has_no_categories(),
            Kind::DistributionShift | Kind::CategoryBalanceShift => self.shift_is_routine(),
            Kind::OutliersIntroduced => self.series_only_grew(),
            Kind::UniquenessLost => self.was_unique_by_luck(),
            _ => false,
        }
    }

    fn is_snapshot(&self) -> bool {
        self.context.kind == UpdateKind::Snapshot
    }

    fn is_in_key(&self) -> bool {
        self.alignment.key.iter().any(|name| name == self.column.pair.name())
    }

    fn is_period(&self) -> bool {
        self.alignment.periods.as_ref().is_some_and(|periods| periods.column == self.column.pair.name())
    }

    /// Periods and counts take new values all the time.
    fn has_no_categories(&self) -> bool {
        let is_count = self.column.pair.new.family() == Family::Number && !self.is_in_key();
        let is_read_again = self.is_snapshot() || self.column.added().is_some_and(|added| added.in_series);
        self.is_period() || (is_count && is_read_again)
    }

    /// The first nulls of a column are always told.
    fn nulls_came_as_usual(&self) -> bool {
        let (Some(aligned), Some(added)) = (self.column.aligned, self.column.added()) else { return false };
        let pair = &self.column.pair;
        let lost_share = aligned.tally.to_null as f64 / pair.new.rows as f64;
        let follows_in_time = self.alignment.periods.as_ref().is_some_and(|periods| periods.added.is_some());
        let is_usual = added.nulls.share() <= added.nulls.worst + STRAY_SHARE;
        pair.old.nulls > Some(0) && pair.new.values() > 0 && lost_share < NULL_SHARE_STEP && follows_in_time && is_usual
    }

    fn shift_is_routine(&self) -> bool {
        let signals = &self.column.kept_signals;
        if self.was_filled_with_placeholders() {
            return false;
        }
        if signals.is_clock {
            return true;
        }
        if self.is_snapshot() {
            return is_drift(self.context, self.column);
        }
        (self.kept_rows_stayed() || signals.factor.is_some_and(is_rebasing)) && self.added_rows_follow()
    }

    fn was_filled_with_placeholders(&self) -> bool {
        self.column.revised().is_some_and(|kept| kept.to_placeholder as f64 >= MOVED_SHARE * kept.rows.max(1) as f64)
    }

    /// Whether revisions and removals are too slight to be the cause of a shift.
    fn kept_rows_stayed(&self) -> bool {
        let Some(kept) = self.column.aligned.and_then(|aligned| aligned.kept.as_ref()) else {
            // From a stored profile: the kept periods are proven equal, and nothing is known of the removed rows.
            return self.is_window || self.alignment.lost_rows() == 0;
        };
        let distance = if self.is_window { kept.distance } else { kept.distance_with_removed };
        let pair = &self.column.pair;
        distance < KS_STEP && distance < (1.0 - pair.similarity()) / 2.0
    }

    /// Whether the added rows go on from the old ones, as a trend or a season does.
    fn added_rows_follow(&self) -> bool {
        if self.alignment.counts.added == 0 || self.is_in_key() || self.is_period() {
            return true;
        }
        let Some(added) = self.column.added() else { return false };
        (self.alignment.runs_in_time() || self.context.declared.is_some()) && !is_abrupt(added)
    }

    /// A running total or a boom passes every old value. Placeholders and infinities are no growth.
    fn series_only_grew(&self) -> bool {
        let outliers = self.column.signals.movement.as_ref().and_then(|movement| movement.outliers);
        let Some(Outliers::FarOut { farthest, .. }) = outliers else { return false };
        let leapt = |(old, new): &(f64, f64)| new.abs() > FAR_OUT_FACTOR * old.abs() && *old != 0.0;
        let kept_rows_leapt = self.column.revised().is_some_and(|kept| kept.moves.iter().any(leapt));
        if farthest.is_infinite() || farthest == 0.0 || is_placeholder_number(farthest) || kept_rows_leapt {
            return false;
        }
        if self.is_snapshot() {
            return is_drift(self.context, self.column);
        }
        let is_in_series = self.column.added().is_some_and(|added| added.in_series);
        is_in_series && self.column.revised().is_none_or(|kept| kept.distance < KS_STEP) && self.added_rows_follow()
    }

    /// Rows are told apart by another key, and few repeat this column.
    fn was_unique_by_luck(&self) -> bool {
        let has_few_repeats = self.column.signals.repeats.is_some_and(|repeats| repeats < MIN_ODD_ROWS);
        let is_an_id = is_named_like_an_id(self.column.pair.name());
        let came_with_new_rows = self.column.revised().is_none() && self.alignment.added_copies == 0;
        !self.alignment.key.is_empty() && !self.is_in_key() && (!is_an_id || (has_few_repeats && came_with_new_rows))
    }
}

/// Whether the added rows break with the old ones by far more than earlier stretches did with each other.
fn is_abrupt(added: &AddedValues) -> bool {
    let has_stepped = added.step.is_some_and(|step| {
        let is_clear = step.size().ln() >= CLEAR_OF_EARLIER_STEPS * step.worst_factor.ln();
        step.size() >= MIN_ABRUPT_FACTOR && step.earlier_steps >= MIN_EARLIER_STEPS && is_clear && !step.has_both_signs
    });
    has_stepped || added.jump_over_earlier >= CLEAR_OF_EARLIER_STEPS || added.label_rise >= CLEAR_OF_HISTORY
}
