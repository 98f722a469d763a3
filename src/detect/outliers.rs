//! Values far outside the old range, and placeholders such as -999.

use super::chance::Chance;
use super::counts::HAIR;
use crate::model::value::Family;
use crate::model::value::time::SECONDS_PER_DAY;
use crate::model::{Cdf, Change, ChangeKind, ColumnProfile, Knot, Pair, spell};
use crate::text::percent;

const OUTLIER_SHARE: f64 = 0.01;
/// A period that grows may skip time, but not this much.
const LONGEST_PAUSE: f64 = 25.0 * 365.0 * SECONDS_PER_DAY as f64;
/// Among fewer distinct values than this, a 0 is one more code.
const FEWEST_MEASURED: u64 = 20;

pub(super) fn find(pair: &Pair<'_>, old: &Cdf, new: &Cdf, chance: Chance, is_append: bool) -> Option<Change> {
    far_out(pair, old, new, chance, is_append).or_else(|| placeholder(pair, old, new, chance))
}

/// A customary stand-in for a gap that is common now, and lies apart from every old value.
fn placeholder(pair: &Pair<'_>, old: &Cdf, new: &Cdf, chance: Chance) -> Option<Change> {
    let is_customary = |value: f64| {
        let is_nines = value.abs().to_string().bytes().all(|digit| digit == b'9');
        value == -1.0 || (is_nines && value != 9.0) || (value == 0.0 && pair.old.distinct > Some(FEWEST_MEASURED))
    };
    let (low, high) = (new.knots.first()?, new.knots.last()?);
    // The share of values between it and the old range, where a tail that only grew would have many.
    let ends: [(&Knot, f64, f64); 2] = [
        (low, old.least() - low.value, new.bounds(old.least().next_down()).0 - low.through),
        (high, high.value - old.most(), high.below - new.bounds(old.most()).1),
    ];
    ends.into_iter().filter(|_| pair.new.logical.family() == Family::Number).find_map(|(knot, gap, between)| {
        let share = knot.through - knot.below;
        let stands_apart = gap > 1.0 && between < share / 4.0 && (OUTLIER_SHARE - HAIR..=0.5).contains(&share);
        (stands_apart
            && is_customary(knot.value)
            && chance.rules_out_extremes((share * new.count as f64).round() as u64, old.count, new.count))
        .then(|| {
            let (least, most) = (spell(pair.old, old.least()), spell(pair.old, old.most()));
            let predicate = format!(
                "holds {} in {} of its values, outside its old range of {least} to {most}",
                knot.value,
                percent(share)
            );
            Change::of_column(ChangeKind::OutliersIntroduced, pair.name(), predicate)
                .with_percentage("outlier_pct", share)
        })
    })
}

/// Values are far out when they pass an old extreme by more than that extreme's distance from the
/// median, and by more than the spread of the middle 80%.
fn far_out(pair: &Pair<'_>, old: &Cdf, new: &Cdf, chance: Chance, is_append: bool) -> Option<Change> {
    let [least, _, _, low, _, median, _, high, _, _, most] = pair.old.numbers.as_ref()?.quantiles[..] else {
        return None;
    };
    let infinite = |column: &ColumnProfile| {
        column.numbers.as_ref().and_then(|numbers| numbers.grid.as_ref()).map(|grid| grid.infinite)
    };
    let spread = (high - low).max(if is_append { LONGEST_PAUSE } else { 0.0 });
    if most == least && !is_append {
        return None;
    }
    let (floor, ceiling) = (least - spread.max(median - least), most + spread.max(most - median));
    let count = |share: f64| (share * new.count as f64).round() as u64;
    let (below, above) = (count(new.bounds(floor.next_down()).0), count(1.0 - new.bounds(ceiling).1));
    let unbounded = infinite(pair.new).filter(|_| infinite(pair.old) == Some(0)).unwrap_or(0);
    let values = new.count + unbounded;
    let share = (below + above + unbounded) as f64 / values as f64;
    // Where most values lie outside, the whole distribution has moved.
    let is_minority = share <= 0.5 || unbounded > 0;
    (share >= OUTLIER_SHARE - HAIR
        && is_minority
        && chance.rules_out_extremes(below.max(above).max(unbounded), old.count, values))
    .then(|| {
        let farthest = if unbounded > below.max(above) {
            "infinity".into()
        } else {
            spell(pair.new, if below > above { new.least() } else { new.most() })
        };
        let (least, most) = (spell(pair.old, least), spell(pair.old, most));
        let predicate = format!(
            "has {} or more of its values far outside its old range of {least} to {most}, as far as {farthest}",
            percent(share)
        );
        Change::of_column(ChangeKind::OutliersIntroduced, pair.name(), predicate).with_percentage("outlier_pct", share)
    })
}
