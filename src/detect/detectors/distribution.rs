//! `distribution_shift`, `period_extended` and `minor_stat_change`. A column has at most one of them.

use crate::detect::context::{Column, Context};
use crate::detect::signals::{Movement, Trend};
use crate::model::thresholds::{MEAN_NOISE, MEAN_STEP};
use crate::model::value::{Family, time};
use crate::model::{Cdf, Change, ChangeKind, ColumnProfile, Evidence, Pair, relative_move};
use crate::text::brief;

pub(super) fn moved(_: &Context<'_>, column: &Column<'_>) -> Option<Change> {
    let pair = &column.pair;
    let movement = column.signals.movement.as_ref()?;
    match movement.trend {
        Trend::Shifted => Some(shifted(pair, movement)),
        Trend::Extended => Some(extended(pair, movement)),
        Trend::Steady if is_time(pair.new) => None,
        Trend::Steady => mean_moved(pair, movement),
    }
}

fn is_time(column: &ColumnProfile) -> bool {
    column.family() == Family::Time
}

fn means(pair: &Pair<'_>) -> Option<(f64, f64)> {
    Some((pair.old.numbers.as_ref()?.mean?, pair.new.numbers.as_ref()?.mean?))
}

fn evidence(pair: &Pair<'_>, movement: &Movement) -> Evidence {
    Evidence::Distribution { means: means(pair), is_time: is_time(pair.new), distance: movement.distance }
}

fn shifted(pair: &Pair<'_>, movement: &Movement) -> Change {
    let verb = if is_time(pair.new) { "moved in time" } else { "shifted in distribution" };
    let old = describe(pair.old, &movement.old);
    let new = describe(pair.new, &movement.new);
    let predicate = format!("{verb}, from {old} to {new} (KS {:.2})", movement.distance);
    Change::of_column(ChangeKind::DistributionShift, pair.name(), predicate).with(evidence(pair, movement))
}

/// Numbers by their mean and deviation, and times by their range.
fn describe(column: &ColumnProfile, cdf: &Cdf) -> String {
    if let Some(numbers) = &column.numbers
        && let (Some(mean), Some(std)) = (numbers.mean, numbers.std)
        && !is_time(column)
    {
        return format!("{} ± {}", brief(mean), brief(std));
    }
    format!("{} … {}", column.spell(cdf.least()), column.spell(cdf.most()))
}

fn mean_moved(pair: &Pair<'_>, movement: &Movement) -> Option<Change> {
    let (old, new) = means(pair)?;
    let noise = pair.old.numbers.as_ref()?.std? * MEAN_NOISE;
    if (new - old).abs() <= noise || relative_move(old, new) <= MEAN_STEP {
        return None;
    }
    let predicate = format!("moved its mean from {} to {}", brief(old), brief(new));
    Some(Change::of_column(ChangeKind::MinorStatChange, pair.name(), predicate).with(evidence(pair, movement)))
}

fn extended(pair: &Pair<'_>, movement: &Movement) -> Change {
    let Movement { old, new, .. } = movement;
    let mut ends = Vec::new();
    for (verb, old_end, new_end) in [("starts at", old.least(), new.least()), ("runs to", old.most(), new.most())] {
        if old_end != new_end {
            let [before, after] = spell_apart(pair.new, [old_end, new_end]);
            ends.push(format!("now {verb} {after} instead of {before}"));
        }
    }
    let predicate = format!("keeps its history and {}", ends.join(", and "));
    Change::of_column(ChangeKind::PeriodExtended, pair.name(), predicate)
        .with(Evidence::Extended { old_maximum: old.most(), new_maximum: new.most() })
}

/// Two times on one day are spelled to the millisecond.
fn spell_apart(column: &ColumnProfile, values: [f64; 2]) -> [String; 2] {
    let spelled = values.map(|value| column.spell(value));
    if spelled[0] != spelled[1] || !is_time(column) {
        return spelled;
    }
    values.map(|seconds| time::spell((seconds * 1e3) as i128 * 1_000_000, &column.logical))
}
