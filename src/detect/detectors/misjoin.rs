//! `values_misjoined`: a column has its old values, on other rows.

use crate::detect::context::{Column, Context};
use crate::model::thresholds::{
    AGREEING_SHARE, MANY_ROWS, MAX_MISJOINED_ASSOCIATION, MAX_REUSED_BY_CHANCE, MIN_REUSED_SHARE,
    MIN_ROWS_TO_TEST_A_KEY, MIN_SAMPLE,
};
use crate::model::value::Family;
use crate::model::{Change, ChangeKind, Evidence, KeptValues, UpdateKind, is_dense, is_named_like_an_id};
use crate::text::{grouped, percent};

pub(super) fn misjoined(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let kept = column.revised()?;
    let pair = &column.pair;
    let mapped: u64 = kept.mapped_labels.iter().filter(|label| label.rows > 1).map(|label| label.rows).sum();
    let is_recoded = mapped * 2 > kept.changed;
    let has_old_values = kept.reused_share >= MIN_REUSED_SHARE || pair.same_values() == Some(true);
    if !column.kept_signals.has_moved || kept.rows < MIN_ROWS_TO_TEST_A_KEY as u64 || !has_old_values || is_recoded {
        return None;
    }
    // Among many labels, hardly any row is nearer to one than to another, so the association is noise.
    let has_other_labels = pair.new.family() == Family::Text && kept.changed_share() >= AGREEING_SHARE;
    let is_shuffled = kept.association < MAX_MISJOINED_ASSOCIATION || has_other_labels;
    let is_misjoined = if is_dense(pair.old) && pair.old.is_unique() {
        // Ranks and row numbers are handed out anew in each version.
        is_named_like_an_id(pair.name()) && is_shuffled
    } else if holds_them_beyond_chance(column, kept) {
        true
    } else {
        // A few labels come back in any fresh reading too, so only their moving alone tells.
        let is_read_again = context.columns.iter().any(|column| column.kept_signals.marks_a_new_reading());
        let may_be_a_state =
            context.kind == UpdateKind::Snapshot || (is_read_again && pair.old.distinct < Some(MIN_SAMPLE));
        is_shuffled && !may_be_a_state && most_others_stayed(context, pair.name())
    };
    if !is_misjoined {
        return None;
    }
    let (rows, kept_rows) = (column.aligned?.tally.mismatches, context.alignment?.counts.kept);
    let share = rows as f64 / kept_rows as f64;
    let predicate = format!(
        "has its old values on other rows: {} of the kept rows ({}) hold another's",
        grouped(rows),
        percent(share)
    );
    Some(Change::of_column(ChangeKind::ValuesMisjoined, pair.name(), predicate).with(Evidence::Revised { rows, share }))
}

/// Whether the other columns stayed with their rows. Two samples on the same dates or row numbers agree in their key alone.
fn most_others_stayed(context: &Context<'_>, suspect: &str) -> bool {
    let key = context.alignment.map_or(&[][..], |alignment| &alignment.key);
    let (mut moved, mut stayed) = (0, 0);
    for column in &context.columns {
        if column.aligned.is_some()
            && column.pair.name() != suspect
            && column.pair.old.distinct > Some(1)
            && !key.iter().any(|name| name == column.pair.name())
        {
            if column.kept_signals.has_moved && !column.kept_signals.has_drifted {
                moved += 1;
            } else {
                stayed += 1;
            }
        }
    }
    stayed > 0 && stayed >= moved
}

/// A fresh reading from the same distribution falls short of the old values by a known share. Values that were only
/// moved fall short by far less, even where added rows make up for some.
fn holds_them_beyond_chance(column: &Column<'_>, kept: &KeptValues) -> bool {
    let expected_shortfall = (1.0 - kept.reused_by_chance) * kept.rows as f64;
    let shortfall = (1.0 - kept.reused_share) * kept.rows as f64;
    let spare_values = column.pair.new.values().saturating_sub(column.pair.old.values()) as f64;
    let is_varied = kept.reused_by_chance <= MAX_REUSED_BY_CHANCE;
    let is_exact = expected_shortfall >= MANY_ROWS as f64 && shortfall + spare_values / 2.0 <= expected_shortfall / 4.0;
    let is_same_on_all_rows = column.pair.same_values() == Some(true) && column.pair.old.distinct >= Some(MANY_ROWS);
    is_varied || is_exact || is_same_on_all_rows
}
