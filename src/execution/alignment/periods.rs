//! Where in time the added and the removed rows lie, and which periods and series are gone.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::role::Role;
use super::statistics::count_values;
use super::timeline::Timeline;
use crate::execution::rows::{AlignedSample, Datum, SampleColumn};
use crate::model::thresholds::{DROPPED_SHARE, MIN_ROWS_PER_SERIES, STRAGGLER_SHARE};
use crate::model::value::Family;
use crate::model::{ColumnProfile, Gap, LostSeries, PeriodSpan, Periods};

/// One period, in both versions.
#[derive(Clone, Copy)]
struct Period {
    value: Datum,
    kept: u64,
    removed: u64,
    added: u64,
}

impl Period {
    fn is_lost(&self) -> bool {
        self.kept + self.added == 0
    }
}

pub(super) struct Calendar<'a> {
    sample: &'a AlignedSample,
    timeline: &'a Timeline,
    /// The period column's, for spelling times as reports do.
    profile: &'a ColumnProfile,
    /// In rising order.
    periods: Vec<Period>,
}

impl<'a> Calendar<'a> {
    pub fn new(sample: &'a AlignedSample, timeline: &'a Timeline, profile: &'a ColumnProfile) -> Self {
        let (old, new) = (&sample.old.columns[timeline.column], &sample.new.columns[timeline.column]);
        let mut periods = BTreeMap::new();
        let mut count = |ordinal: Option<i64>, value: Datum, add: fn(&mut Period)| {
            if let Some(ordinal) = ordinal {
                add(periods.entry(ordinal).or_insert(Period { value, kept: 0, removed: 0, added: 0 }));
            }
        };
        for (row, _) in &sample.kept {
            count(timeline.old[*row], old.values[*row], |period| period.kept += 1);
        }
        for row in &sample.removed {
            count(timeline.old[*row], old.values[*row], |period| period.removed += 1);
        }
        for row in &sample.added {
            count(timeline.new[*row], new.values[*row], |period| period.added += 1);
        }
        Self { sample, timeline, profile, periods: periods.into_values().collect() }
    }

    /// `key` and `roles` go by places in the sample.
    pub fn summarise(&self, key: &[usize], roles: &[Role]) -> Periods {
        let mut summary = Periods {
            column: self.profile.name.clone(),
            old_periods: self.periods.iter().filter(|period| period.kept + period.removed > 0).count() as u64,
            ..Periods::default()
        };
        if self.timeline.runs_on(self.sample) {
            summary.added = self.span(self.periods.iter().filter(|period| period.added > 0));
            summary.has_backfill = self.timeline.later.len() < self.sample.added.len();
        }
        let inner = self.between_kept();
        summary.filled_periods = inner.iter().filter(|period| period.kept + period.removed == 0).count() as u64;
        if !self.sample.removed.is_empty() {
            summary.dropped = self.dropped();
            summary.gap = self.longest_gap(inner);
            summary.lost = self.lost_periods(inner, key);
            summary.lost_series = self.lost_series(roles);
        }
        summary
    }

    fn span<'p>(&self, periods: impl Iterator<Item = &'p Period>) -> Option<PeriodSpan> {
        let periods: Vec<_> = periods.collect();
        let spell = |period: &Period| {
            let column = self.timeline.column;
            let (old, new) = (&self.sample.old.columns[column], &self.sample.new.columns[column]);
            match new.family() {
                Family::Time => self.profile.spell(period.value.number),
                _ if period.added > 0 => new.spell(period.value),
                _ => old.spell(period.value),
            }
        };
        Some(PeriodSpan { first: spell(periods.first()?), last: spell(periods.last()?), periods: periods.len() as u64 })
    }

    /// The place of the period at which the kept rows begin, a few stragglers aside.
    fn first_kept(&self) -> usize {
        let stragglers = (self.sample.kept.len() as f64 * STRAGGLER_SHARE) as u64;
        let mut passed = 0;
        for (place, period) in self.periods.iter().enumerate() {
            passed += period.kept;
            if passed > stragglers {
                return place;
            }
        }
        self.periods.len()
    }

    /// From the first kept period to the last one that is not lost.
    fn between_kept(&self) -> &[Period] {
        let first = self.periods.iter().position(|period| period.kept > 0).unwrap_or(self.periods.len());
        let first = if self.dropped().is_some() { self.first_kept() } else { first };
        let last_old = self.periods.iter().rposition(|period| period.kept + period.removed > 0).unwrap_or(0);
        // Old periods that are gone lie in the middle of the past if any later period has rows.
        let end = if self.periods[last_old..].iter().any(|period| !period.is_lost()) {
            last_old + 1
        } else {
            self.periods.iter().rposition(|period| !period.is_lost()).map_or(0, |last| last + 1)
        };
        self.periods.get(first..end).unwrap_or_default()
    }

    fn dropped(&self) -> Option<PeriodSpan> {
        let oldest = &self.periods[..(self.first_kept() + 1).min(self.periods.len())];
        let removed: u64 = oldest.iter().map(|period| period.removed).sum();
        if !oldest.iter().any(Period::is_lost) || (removed as f64) < DROPPED_SHARE * self.sample.removed.len() as f64 {
            return None;
        }
        self.span(oldest.iter().filter(|period| period.removed > 0))
    }

    fn removed_share(&self) -> f64 {
        self.sample.removed.len() as f64 / self.sample.old.rows as f64
    }

    fn longest_gap(&self, inner: &[Period]) -> Option<Gap> {
        let rows_of = |run: &[Period]| run.iter().map(|period| period.removed).sum::<u64>();
        let run = inner.split(|period| !period.is_lost()).max_by_key(|run| rows_of(run))?;
        let p_value = self.periods.len() as f64 * self.removed_share().powf(rows_of(run) as f64);
        let rows = (rows_of(run) as f64 / self.sample.old_rate.share()).round() as u64;
        Some(Gap { span: self.span(run.iter())?, rows, is_estimated: !self.sample.old_rate.is_complete(), p_value })
    }

    /// Where each period is one event, a removed row is a lost period, and that says nothing. So this is only for
    /// a table with a row for each day, month or year, or several.
    fn lost_periods(&self, inner: &[Period], key: &[usize]) -> Option<PeriodSpan> {
        let is_one_series =
            key == [self.timeline.column] && self.profile.is_whole() && self.sample.old_rate.is_complete();
        let fewest_rows = if is_one_series { 1 } else { MIN_ROWS_PER_SERIES as u64 };
        self.span(inner.iter().filter(|period| period.is_lost() && period.removed >= fewest_rows))
    }

    fn lost_series(&self, roles: &[Role]) -> Vec<LostSeries> {
        let mut lost = Vec::new();
        for (column, role) in roles.iter().enumerate() {
            if matches!(role, Role::Id | Role::Label | Role::Code) && column != self.timeline.column {
                lost.extend(self.lost_labels(&self.sample.old.columns[column], &self.sample.new.columns[column]));
            }
        }
        lost.sort_by(|a, b| {
            b.share.total_cmp(&a.share).then_with(|| longest_label_first(a).cmp(&longest_label_first(b)))
        });
        lost
    }

    /// The labels that only removed rows have, and that ran on into the periods which are kept.
    fn lost_labels(&self, old: &SampleColumn, new: &SampleColumn) -> Vec<LostSeries> {
        let kept_rows = self.sample.kept.iter().map(|(row, _)| old.values[*row]);
        let surviving = count_values(kept_rows.chain(new.values.iter().copied()));
        let kept_periods: HashSet<_> = self.sample.kept.iter().map(|(row, _)| self.timeline.old[*row]).collect();
        let mut labels: HashMap<u64, (Datum, u64, HashSet<Option<i64>>)> = HashMap::new();
        for &row in &self.sample.removed {
            let label = old.values[row];
            if !label.is_null() && !surviving.contains_key(&label.hash) {
                let (_, rows, periods) = labels.entry(label.hash).or_insert_with(|| (label, 0, HashSet::new()));
                *rows += 1;
                periods.insert(self.timeline.old[row]);
            }
        }
        let mut lost = Vec::new();
        for (label, rows, periods) in labels.into_values() {
            if self.ran_through(&periods, &kept_periods) {
                lost.push(LostSeries {
                    column: old.name.clone(),
                    label: old.spell(label),
                    share: rows as f64 / self.sample.old.rows as f64,
                    p_value: surviving.len() as f64 * self.removed_share().powf(rows as f64),
                });
            }
        }
        lost
    }

    /// In a panel, a few periods make a series. Elsewhere, a label that is purged after a while, such as
    /// `pending`, is none: it must reach over half of the kept periods.
    fn ran_through(&self, periods: &HashSet<Option<i64>>, kept_periods: &HashSet<Option<i64>>) -> bool {
        let (Some(first), Some(last)) = (periods.iter().min(), periods.iter().max()) else { return false };
        let spanned = kept_periods.iter().filter(|period| (first..=last).contains(period)).count();
        let fewest = if self.timeline.is_in_key { 0 } else { kept_periods.len() / 2 };
        spanned >= fewest.max(MIN_ROWS_PER_SERIES)
    }
}

/// Among equal shares, a name tells a reader more than a code does.
fn longest_label_first(series: &LostSeries) -> (std::cmp::Reverse<usize>, &str, &str) {
    (std::cmp::Reverse(series.label.len()), &series.column, &series.label)
}
