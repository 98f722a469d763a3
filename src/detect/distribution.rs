//! Findings on the distribution of numbers and times.

use super::chance::Chance;
use super::counts::HAIR;
use super::{Matched, outliers, rescale};
use crate::model::value::{Family, time};
use crate::model::{Cdf, Change, ChangeKind, ColumnProfile, Pair, is_named_like_an_id, spell};
use crate::text::brief;

const KS_STEP: f64 = 0.1;
const MEAN_STEP: f64 = 0.01;
/// The share of the old rows that may be missing from an append: late corrections, mostly.
const HISTORY_SLACK: f64 = 0.01;

/// `others_stayed` says that most other columns hold the same values as before.
pub(super) fn compare(pair: &Pair<'_>, chance: Chance, others_stayed: bool, matched: Matched<'_>) -> Vec<Change> {
    let Some((mut old, new)) = Cdf::of(pair.old).zip(Cdf::of(pair.new)) else { return Vec::new() };
    old.tolerance = matched.tolerance;
    let is_time = pair.new.logical.family() == Family::Time;
    if is_time && old.least() == old.most() && new.least() == new.most() {
        return Vec::new();
    }
    let distance = old.distance(&new);
    // A year or a running number grows with an append just as a date does.
    let counts_on = !is_time && is_clock_or_counter(pair, &old, &new);
    let extended = (is_time || counts_on || pair.new.logical.is_integer()) && is_extended(&old, &new);
    let outliers =
        (!(counts_on && extended)).then(|| outliers::find(pair, &old, &new, chance, is_time && extended)).flatten();
    let extended = extended && outliers.is_none();
    let shifted = !extended && distance >= KS_STEP - HAIR && chance.rules_out_distance(distance, old.count, new.count);
    let rescaled = if is_time { others_stayed.then(|| rescale::offset(pair)).flatten() } else { rescale::factor(pair) };
    let rescaled = rescaled
        .or_else(|| rescale::of_matched_rows(pair, matched.moves))
        .or_else(|| (shifted && !is_time).then(|| rescale::usual_factor(pair, &old, &new, chance)).flatten());
    let movement = if shifted {
        Some(shift(pair, &old, &new, distance))
    } else if is_time || (counts_on && extended) {
        extended.then(|| extension(pair, &old, &new))
    } else {
        mean_change(pair, distance)
    };
    rescaled.into_iter().chain(outliers).chain(movement).collect()
}

fn means(pair: &Pair<'_>) -> Option<(f64, f64)> {
    pair.old.numbers.as_ref()?.mean.zip(pair.new.numbers.as_ref()?.mean)
}

fn with_means(change: Change, pair: &Pair<'_>, distance: f64) -> Change {
    let change = match means(pair) {
        None => change,
        Some((old, new)) => {
            let change = change.with_metric("mean_old", old).with_metric("mean_new", new);
            match pair.new.logical.family() {
                Family::Time => change.with_metric("mean_shift_seconds", (new - old).abs()),
                _ => change.with_percentage("mean_shift_pct", relative_move(old, new)),
            }
        }
    };
    change.with_metric("ks_statistic", (distance * 1e6).round() / 1e6)
}

fn relative_move(old: f64, new: f64) -> f64 {
    if old == 0.0 { f64::from(new != 0.0) } else { ((new - old) / old).abs() }
}

fn shift(pair: &Pair<'_>, old: &Cdf, new: &Cdf, distance: f64) -> Change {
    let is_time = pair.new.logical.family() == Family::Time;
    let describe = |column: &ColumnProfile, cdf: &Cdf| match column
        .numbers
        .as_ref()
        .and_then(|numbers| numbers.mean.zip(numbers.std))
    {
        Some((mean, std)) if !is_time => format!("{} ± {}", brief(mean), brief(std)),
        _ => format!("{} … {}", spell(column, cdf.least()), spell(column, cdf.most())),
    };
    let what = if is_time { "moved in time" } else { "shifted in distribution" };
    let predicate =
        format!("{what}, from {} to {} (KS {distance:.2})", describe(pair.old, old), describe(pair.new, new));
    with_means(Change::of_column(ChangeKind::DistributionShift, pair.name(), predicate), pair, distance)
}

fn mean_change(pair: &Pair<'_>, distance: f64) -> Option<Change> {
    let (old, new) = means(pair)?;
    // Around zero, rounding alone moves a mean by any share of itself.
    let is_real = (new - old).abs() > pair.old.numbers.as_ref()?.std? * 1e-6;
    (is_real && relative_move(old, new) > MEAN_STEP).then(|| {
        let predicate = format!("mean moved from {} to {}", brief(old), brief(new));
        with_means(Change::of_column(ChangeKind::MinorStatChange, pair.name(), predicate), pair, distance)
    })
}

/// Numbers that tell the time, or ids that are handed out in turn and go on at a like pace.
fn is_clock_or_counter(pair: &Pair<'_>, old: &Cdf, new: &Cdf) -> bool {
    const MOST_SPEEDUP: f64 = 4.0;
    // Years, YYYYMM and YYYYMMDD.
    const CALENDARS: [(f64, f64); 3] = [(1800.0, 2200.0), (180_001.0, 220_012.0), (18_000_101.0, 22_001_231.0)];
    // Seconds and milliseconds since 1970.
    const EPOCHS: [(f64, f64); 2] = [(5e8, 4e9), (5e11, 4e12)];
    let within = |(least, most): (f64, f64)| least <= new.least() && new.most() <= most;
    let pace = |cdf: &Cdf| (cdf.most() - cdf.least() + 1.0) / cdf.count as f64;
    let is_integer = pair.new.logical.is_integer();
    EPOCHS.into_iter().any(within)
        || (is_integer && CALENDARS.into_iter().any(within))
        || (is_integer
            && is_named_like_an_id(pair.name())
            && new.least() == old.least()
            && pace(new) <= MOST_SPEEDUP * pace(old))
}

/// Whether every stretch of the old range still has its values, and most of the added ones lie at
/// or past its ends.
fn is_extended(old: &Cdf, new: &Cdf) -> bool {
    let (before, after) = (old.count as f64, new.count as f64);
    if after <= before
        || new.least() > old.least()
        || new.most() < old.most()
        || (new.least(), new.most()) == (old.least(), old.most())
    {
        return false;
    }
    // The least and the most values that can have been added up to a point.
    let added = |value: f64| {
        let (old, new) = (old.bounds(value), new.bounds(value));
        (new.0 * after - old.1 * before, new.1 * after - old.0 * before)
    };
    let earlier = new.bounds(old.least().next_down());
    let mut surely_added = earlier.0 * after;
    let kept = old.knots.iter().all(|knot| {
        let (least, most) = added(knot.value);
        surely_added = surely_added.max(least);
        most >= surely_added - HISTORY_SLACK * before - 0.5
    });
    let nearly_last = old.knots.iter().rfind(|knot| knot.through <= 0.9).unwrap_or(&old.knots[0]);
    kept && added(nearly_last.value).0 - earlier.1 * after <= (after - before) / 2.0
}

fn extension(pair: &Pair<'_>, old: &Cdf, new: &Cdf) -> Change {
    let moved = |verb: &str, old: f64, new: f64| {
        let (mut before, mut after) = (spell(pair.new, old), spell(pair.new, new));
        if before == after && pair.new.logical.family() == Family::Time {
            let precisely = |value: f64| time::spell((value * 1e3) as i128 * 1_000_000, &pair.new.logical);
            (before, after) = (precisely(old), precisely(new));
        }
        (old != new).then(|| format!("now {verb} {after} instead of {before}"))
    };
    let ends: Vec<_> = moved("starts at", old.least(), new.least())
        .into_iter()
        .chain(moved("runs to", old.most(), new.most()))
        .collect();
    Change::of_column(
        ChangeKind::PeriodExtended,
        pair.name(),
        format_args!("keeps its history and {}", ends.join(", and ")),
    )
    .with_metric("maximum_old", old.most())
    .with_metric("maximum_new", new.most())
}
