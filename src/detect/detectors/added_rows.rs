//! `added_rows_differ`: in one column, the added rows are unlike any earlier stretch of the table.

use crate::detect::context::{Column, Context};
use crate::detect::signals::to_digits;
use crate::detect::significance::binomial_tail;
use crate::model::thresholds::{
    BAD_BATCH_SHARE, CLEAR_OF_EARLIER_STEPS, CLEAR_OF_HISTORY, MIN_AGREED_UNIT_FACTOR, MIN_AGREEING_SERIES,
    MIN_EARLIER_STEPS, MIN_ODD_ROWS, MIN_SAMPLE, MIN_UNIT_FACTOR, STRAY_SHARE, SURE_UNIT_FACTOR,
    UNIT_OVER_EARLIER_LOG_STEPS, UNIT_OVER_EARLIER_STEPS, WHOLE_BATCH_SHARE,
};
use crate::model::{AddedValues, BatchFault, Change, ChangeKind, Evidence, ModeKind, Rate, Step};
use crate::text::{grouped, percent, quoted};

pub(super) fn differ(context: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    if column.kept_signals.is_stamp || column.kept_signals.is_clock {
        return None;
    }
    let batch = Batch { context, column, added: column.added()?, rows: context.alignment?.counts.added };
    let checks = [
        Batch::emptied,
        Batch::placeholder,
        Batch::swapped,
        Batch::respelled,
        Batch::reformatted,
        Batch::relabelled,
        Batch::rescaled,
        Batch::far_out,
    ];
    let (predicate, evidence) = checks.iter().find_map(|check| check(&batch))?;
    Some(Change::of_column(ChangeKind::AddedRowsDiffer, column.pair.name(), predicate).with(evidence))
}

/// What completes "Column 'name' …", and its figures.
type Fault = (String, Evidence);

struct Batch<'a> {
    context: &'a Context<'a>,
    column: &'a Column<'a>,
    added: &'a AddedValues,
    rows: u64,
}

impl Batch<'_> {
    /// Whether at least `share` of the rows have it, far more than in any earlier stretch, and beyond chance.
    fn is_unusual(&self, rate: Rate, share: f64) -> bool {
        rate.rows >= MIN_ODD_ROWS
            && rate.share() >= share
            && rate.share() >= rate.worst + CLEAR_OF_HISTORY.min(share)
            && self.context.significance.is_significant(binomial_tail(rate.usual, rate.rows, rate.of))
    }

    /// `describe` is given the rows in words.
    fn fault(
        &self,
        how: BatchFault,
        rate: Rate,
        example: Option<&str>,
        describe: impl Fn(&str) -> String,
    ) -> Option<Fault> {
        let rows = if rate.rows == self.rows {
            format!("all {} added rows", grouped(rate.rows))
        } else if rate.of == self.rows {
            format!("{} of the {} added rows", grouped(rate.rows), grouped(rate.of))
        } else {
            format!("{} of the added rows that could be judged", percent(rate.share()))
        };
        Some((
            describe(&rows),
            Evidence::BadBatch { how, rows: rate.rows, factor: None, example: example.map(String::from) },
        ))
    }

    fn emptied(&self) -> Option<Fault> {
        let rate = self.added.nulls;
        if !self.is_unusual(rate, BAD_BATCH_SHARE) || may_be_late(rate) {
            return None;
        }
        self.fault(BatchFault::Emptied, rate, None, |rows| format!("is empty in {rows}, {}", before(rate)))
    }

    fn placeholder(&self) -> Option<Fault> {
        let mode = self.added.mode.as_ref()?;
        let share = match mode.kind {
            ModeKind::Sentinel => STRAY_SHARE,
            ModeKind::Zero => BAD_BATCH_SHARE,
            ModeKind::Other => WHOLE_BATCH_SHARE,
        };
        // A constant that changes is a new release's, not a stand-in.
        let was_constant = mode.kind == ModeKind::Other && self.column.pair.old.distinct == Some(1);
        if was_constant || (mode.kind == ModeKind::Zero && may_be_late(mode.rate)) || !self.is_unusual(mode.rate, share)
        {
            return None;
        }
        self.fault(BatchFault::Placeholder, mode.rate, Some(mode.value.trim_matches('\'')), |rows| {
            format!("holds {} in {rows}, {}", mode.value, before(mode.rate))
        })
    }

    fn swapped(&self) -> Option<Fault> {
        let other = self.added.labels_of.as_ref().filter(|_| self.rows >= MIN_ODD_ROWS)?;
        let predicate = format!("holds the values of {} in the added rows", quoted(other));
        Some((predicate, Evidence::BadBatch { how: BatchFault::Swapped, rows: self.rows, factor: None, example: None }))
    }

    fn respelled(&self) -> Option<Fault> {
        let labels = self.added.respelled.as_ref().filter(|labels| self.is_unusual(labels.rate, STRAY_SHARE))?;
        let (new, old) = (quoted(&labels.new), quoted(&labels.old));
        self.fault(BatchFault::Respelled, labels.rate, Some(&labels.new), |rows| {
            format!("spells its labels differently in {rows}: {new} for {old}")
        })
    }

    fn reformatted(&self) -> Option<Fault> {
        let shapes = self.added.odd_shapes.as_ref().filter(|shapes| self.is_unusual(shapes.rate, BAD_BATCH_SHARE))?;
        // One new label, however it is shaped, is a new category.
        if shapes.distinct < MIN_ODD_ROWS || self.kept_rows_were_rewritten() {
            return None;
        }
        let (new, old) = (quoted(&shapes.new), quoted(&shapes.old));
        self.fault(BatchFault::Format, shapes.rate, Some(&shapes.new), |rows| {
            format!("has another format in {rows}: {new} where it had {old}")
        })
    }

    fn relabelled(&self) -> Option<Fault> {
        let labels =
            self.added.unknown_labels.as_ref().filter(|labels| self.is_unusual(labels.rate, WHOLE_BATCH_SHARE))?;
        if labels.distinct < 2 || self.kept_rows_were_rewritten() {
            return None;
        }
        let (new, old) = (quoted(&labels.new), quoted(&labels.old));
        self.fault(BatchFault::Respelled, labels.rate, None, |rows| {
            format!("has only new labels in {rows}, such as {new}, where it had {old} and others")
        })
    }

    fn kept_rows_were_rewritten(&self) -> bool {
        self.column.revised().is_some_and(|kept| kept.changed_share() >= WHOLE_BATCH_SHARE)
    }

    fn rescaled(&self) -> Option<Fault> {
        let step = self.added.step.filter(is_another_unit)?;
        if self.follows_the_kept_rows(&step) || (step.size() < SURE_UNIT_FACTOR && self.most_measures_jumped(&step)) {
            return None;
        }
        let size = to_digits(step.size(), 2);
        let change = if step.factor > 1.0 { format!("{size} times as large") } else { format!("1/{size} as large") };
        let predicate = format!("is about {change} in the added rows as before them, as if in another unit");
        let factor = if step.factor > 1.0 { size } else { 1.0 / size };
        Some((
            predicate,
            Evidence::BadBatch { how: BatchFault::Unit, rows: step.rows, factor: Some(factor), example: None },
        ))
    }

    /// A unit that changed in the kept rows too is no fault of the batch.
    fn follows_the_kept_rows(&self, step: &Step) -> bool {
        self.column
            .kept_signals
            .factor
            .is_some_and(|factor| (step.factor / factor.abs()).ln().abs() < step.size().ln() / 2.0)
    }

    /// Measures that jump together show an event, such as the first report after a holiday.
    fn most_measures_jumped(&self, step: &Step) -> bool {
        let steps: Vec<Step> = self.context.columns.iter().filter_map(|column| column.added()?.step).collect();
        let jumped = steps.iter().filter(|other| other.size() >= step.size().sqrt()).count();
        jumped >= 3 && jumped * 2 > steps.len()
    }

    /// Only some of the rows may be in another unit. A series may grow that far by itself.
    fn far_out(&self) -> Option<Fault> {
        let rate = self.added.far_out.filter(|rate| !self.added.in_series && self.is_unusual(*rate, STRAY_SHARE))?;
        if self.kept_rows_were_rewritten() {
            return None;
        }
        self.fault(BatchFault::Unit, rate, None, |rows| format!("is over ten times as large as it ever was in {rows}"))
    }
}

/// The last few figures of a series often come late.
fn may_be_late(rate: Rate) -> bool {
    rate.rows < MIN_SAMPLE && rate.rows < rate.of
}

fn before(rate: Rate) -> String {
    if rate.worst == 0.0 {
        "and was not before".into()
    } else {
        format!("against at most {} before", percent(rate.worst))
    }
}

fn is_another_unit(step: &Step) -> bool {
    let size = step.size();
    let has_history = step.earlier_steps >= MIN_EARLIER_STEPS;
    if step.agreeing_series >= MIN_AGREEING_SERIES && has_history && !step.has_both_signs {
        let is_clear = size.ln() >= CLEAR_OF_EARLIER_STEPS * step.worst_factor.ln();
        if size >= MIN_AGREED_UNIT_FACTOR && is_clear {
            return true;
        }
    }
    let is_clear = size >= UNIT_OVER_EARLIER_STEPS * step.worst_factor
        && size.ln() >= UNIT_OVER_EARLIER_LOG_STEPS * step.worst_factor.ln();
    // Few values, or values near zero, swing by large factors.
    let is_steady = step.rows >= MIN_ODD_ROWS && !step.has_both_signs;
    if size >= SURE_UNIT_FACTOR {
        let may_be_near_zero = step.has_both_signs && step.rows < MIN_ODD_ROWS && step.factor < 1.0;
        let is_new_level = step.is_unprecedented && !may_be_near_zero;
        is_clear && [is_steady, has_history, is_new_level].iter().filter(|holds| **holds).count() >= 2
    } else {
        is_clear && size >= MIN_UNIT_FACTOR && is_steady && has_history && step.is_unprecedented
    }
}
