//! Which findings on whole columns a routine update accounts for.
//!
//! A figure over a whole column moves whenever rows come and go. That is routine if the kept rows stayed as they
//! were, and the added ones are like those before them. What was not looked at is never routine.

use super::context::{Column, Context};
use super::signals::{Outliers, moved_as_a_window};
use crate::model::thresholds::{
    CLEAR_OF_EARLIER_STEPS, DRIFT_DISTANCE, FAR_OUT_FACTOR, HISTORY_SLACK, KS_STEP, LEAP_DISTANCE, MAX_REBASING,
    MIN_ABRUPT_FACTOR, MIN_EARLIER_STEPS, MIN_ODD_ROWS, MIN_VERIFIED_SHARE, MOVED_SHARE, NULL_SHARE_STEP, STRAY_SHARE,
};
use crate::model::value::Family;
use crate::model::{Alignment, Change, ChangeKind, ColumnProfile, Evidence, UpdateKind, is_named_like_an_id};

pub(crate) fn accounts_for(context: &Context<'_>, change: &Change) -> bool {
    let column = change.column().and_then(|name| context.column(name));
    if column.is_some_and(|column| column.kept_signals.is_stamp) {
        return follows_from_a_stamp(change);
    }
    if let Evidence::Factor(factor) = change.evidence {
        return is_rebasing(factor);
    }
    let Some(alignment) = context.alignment.filter(|alignment| alignment.verified_share >= MIN_VERIFIED_SHARE) else {
        // A stored profile cannot show a snapshot, but the user can declare one.
        return context.declared == Some(UpdateKind::Snapshot) && column.is_some_and(|column| is_drift(column, change));
    };
    match column {
        Some(column) => column.aligned.is_some() && ColumnUpdate { context, alignment, column }.accounts_for(change),
        None => accounts_for_rows(context, alignment, change.kind),
    }
}

/// Its type, its nulls and the spelling of its dates are still promised.
fn follows_from_a_stamp(change: &Change) -> bool {
    use ChangeKind as Kind;
    match change.kind {
        Kind::FormatChanged => !matches!(change.evidence, Evidence::DateSpelling { .. }),
        Kind::NewCategoryAdded
        | Kind::CategoryRemoved
        | Kind::CategoryBalanceShift
        | Kind::DistributionShift
        | Kind::MinorStatChange
        | Kind::CardinalityChanged => true,
        _ => false,
    }
}

/// A column that now has one value in a quarter more of its rows may have been filled with a placeholder.
fn is_drift(column: &Column<'_>, change: &Change) -> bool {
    let commonest_share = |side: &ColumnProfile| {
        let rows = side.grid().and_then(|grid| grid.ties.iter().max().copied());
        rows.unwrap_or(0) as f64 / side.values().max(1) as f64
    };
    let was_filled = commonest_share(column.pair.new) - commonest_share(column.pair.old) >= MOVED_SHARE;
    change.kind == ChangeKind::DistributionShift && !was_filled
}

fn accounts_for_rows(context: &Context<'_>, alignment: &Alignment, kind: ChangeKind) -> bool {
    let counts = alignment.counts;
    let only_copies_went =
        counts.removed_copies > 0 && alignment.lost_rows() as f64 <= HISTORY_SLACK * counts.kept as f64;
    match kind {
        ChangeKind::RowCountDecreased => is_window(context, alignment) || only_copies_went,
        // A snapshot that shrinks is still judged by its count of rows.
        ChangeKind::RowsReplaced => {
            is_window(context, alignment) || only_copies_went || context.declared == Some(UpdateKind::Snapshot)
        }
        _ => false,
    }
}

fn is_window(context: &Context<'_>, alignment: &Alignment) -> bool {
    context.kind == UpdateKind::Window && moved_as_a_window(alignment)
}

/// One column's part in an update.
struct ColumnUpdate<'a> {
    context: &'a Context<'a>,
    alignment: &'a Alignment,
    column: &'a Column<'a>,
}

impl ColumnUpdate<'_> {
    fn accounts_for(&self, change: &Change) -> bool {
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
            return !self.leapt_alone();
        }
        (self.kept_rows_stayed() || signals.factor.is_some_and(is_rebasing)) && self.added_rows_follow()
    }

    fn was_filled_with_placeholders(&self) -> bool {
        self.column.revised().is_some_and(|kept| kept.to_placeholder as f64 >= MOVED_SHARE * kept.rows.max(1) as f64)
    }

    /// A measure that left its range while the others drifted may be in another unit. Changes and balances,
    /// which have both signs, do that as a matter of course.
    fn leapt_alone(&self) -> bool {
        let distance = |column: &Column<'_>| column.revised().map_or(0.0, |kept| kept.distance);
        let has_one_sign = [self.column.pair.old, self.column.pair.new]
            .iter()
            .any(|side| side.range.is_some_and(|(least, _)| least > 0.0));
        let others = self
            .context
            .columns
            .iter()
            .filter(|other| other.kept_signals.is_measure && other.pair.name() != self.column.pair.name());
        let mut other_distances = others.map(distance);
        self.context.declared.is_none()
            && has_one_sign
            && distance(self.column) >= LEAP_DISTANCE
            && other_distances.all(|distance| distance < DRIFT_DISTANCE)
    }

    /// Whether revisions and removals are too slight to be the cause of a shift.
    fn kept_rows_stayed(&self) -> bool {
        let is_window = is_window(self.context, self.alignment);
        let Some(kept) = self.column.aligned.and_then(|aligned| aligned.kept.as_ref()) else {
            // From a stored profile: the kept periods are proven equal, and nothing is known of the removed rows.
            return is_window || self.alignment.lost_rows() == 0;
        };
        let distance = if is_window { kept.distance } else { kept.distance_with_removed };
        let pair = &self.column.pair;
        distance < KS_STEP && distance < (1.0 - pair.similarity()) / 2.0
    }

    /// Whether the added rows go on from the old ones, as a trend or a season does.
    fn added_rows_follow(&self) -> bool {
        if self.alignment.counts.added == 0 || self.is_in_key() || self.is_period() {
            return true;
        }
        let Some(added) = self.column.added() else { return false };
        let is_abrupt = added.step.is_some_and(|step| {
            let is_clear = step.size().ln() >= CLEAR_OF_EARLIER_STEPS * step.worst_factor.ln();
            step.size() >= MIN_ABRUPT_FACTOR
                && step.earlier_steps >= MIN_EARLIER_STEPS
                && is_clear
                && !step.has_both_signs
        });
        self.context.declared.is_some() || (self.alignment.runs_in_time() && !is_abrupt)
    }

    /// A running total or a boom passes every old value. Placeholders and infinities are no growth.
    fn series_only_grew(&self) -> bool {
        let outliers = self.column.signals.movement.as_ref().and_then(|movement| movement.outliers);
        let is_finite = matches!(outliers, Some(Outliers::FarOut { farthest, .. }) if farthest.is_finite());
        let far_moves =
            |moves: &[(f64, f64)]| moves.iter().any(|(old, new)| new.abs() > FAR_OUT_FACTOR * old.abs() && *old != 0.0);
        let kept_rows_leapt = self.column.revised().is_some_and(|kept| far_moves(&kept.moves));
        let is_in_series = self.column.added().is_some_and(|added| added.in_series);
        is_finite && !kept_rows_leapt && (self.is_snapshot() || (is_in_series && self.added_rows_follow()))
    }

    /// Rows are told apart by another key, and few repeat this column.
    fn was_unique_by_luck(&self) -> bool {
        let has_few_repeats = self.column.signals.repeats.is_some_and(|repeats| repeats < MIN_ODD_ROWS);
        let is_an_id = is_named_like_an_id(self.column.pair.name());
        let came_with_new_rows = self.column.revised().is_none() && self.alignment.added_copies == 0;
        !self.alignment.key.is_empty() && !self.is_in_key() && (!is_an_id || (has_few_repeats && came_with_new_rows))
    }
}

fn is_rebasing(factor: f64) -> bool {
    (factor - 1.0).abs() <= MAX_REBASING
}
