//! The rows of an aligned sample, placed in time and in their series.

use hashbrown::HashMap;

use super::role::{Role, holds_periods};
use crate::execution::rows::{AlignedSample, Sample, SampleColumn};
use crate::model::period_ordinal;
use crate::model::thresholds::{MIN_ROWS_PER_SERIES, MIN_STEADY_PERIOD_SHARE};

/// Each of them is tried in full.
const MOST_PERIOD_COLUMNS: usize = 4;

/// What the rows are in a series of: the key without its period. Series are numbered from 0, the old ones first.
pub(super) struct Series {
    pub of_old_row: Vec<usize>,
    pub of_new_row: Vec<usize>,
    pub old_count: usize,
}

impl Series {
    /// With no columns, all rows are of one series.
    pub fn by(sample: &AlignedSample, columns: &[usize]) -> Self {
        let mut numbers = HashMap::new();
        let mut number_rows = |rows: &Sample| -> Vec<usize> {
            let number = |hash: u64| {
                let next = numbers.len();
                *numbers.entry(hash).or_insert(next)
            };
            rows.hash_rows(columns).into_iter().map(number).collect()
        };
        let of_old_row = number_rows(&sample.old);
        let of_new_row = number_rows(&sample.new);
        let old_count = of_old_row.iter().max().map_or(0, |last| last + 1);
        Self { of_old_row, of_new_row, old_count }
    }

    pub fn is_old(&self, new_row: usize) -> bool {
        self.of_new_row[new_row] < self.old_count
    }
}

pub(super) struct Timeline {
    /// The period column's place in the sample.
    pub column: usize,
    pub is_in_key: bool,
    /// The ordinal of each row's period. `None`, for null, sorts first.
    pub old: Vec<Option<i64>>,
    pub new: Vec<Option<i64>>,
    /// Set where the key is the period, alone or with columns whose values recur.
    pub series: Option<Series>,
    /// The added rows that come after the old ones, or after those of their own series.
    pub later: Vec<usize>,
}

impl Timeline {
    /// One for each column that could be the period, those of the key first.
    pub fn candidates(sample: &AlignedSample, key: &[usize], roles: &[Role]) -> Vec<Self> {
        let mut columns: Vec<usize> =
            (0..roles.len()).filter(|column| can_be_period(sample, *column, roles[*column])).collect();
        columns.sort_by_key(|column| !key.contains(column));
        columns.into_iter().take(MOST_PERIOD_COLUMNS).map(|column| Self::new(sample, column, key, roles)).collect()
    }

    pub fn new(sample: &AlignedSample, column: usize, key: &[usize], roles: &[Role]) -> Self {
        let old = ordinals(&sample.old.columns[column]);
        let new = ordinals(&sample.new.columns[column]);
        let is_in_key = key.contains(&column);
        let mut series = None;
        // An id or a measure beside the period makes a row unique without making it part of a series.
        let others: Vec<usize> = key.iter().copied().filter(|other| *other != column).collect();
        if is_in_key && others.iter().all(|other| roles[*other] != Role::Measure) {
            let found = Series::by(sample, &others);
            let periods = old.iter().collect::<hashbrown::HashSet<_>>().len();
            if found.old_count * MIN_ROWS_PER_SERIES.min(periods) <= sample.old.rows {
                series = Some(found);
            }
        }
        let mut timeline = Self { column, is_in_key, old, new, series, later: Vec::new() };
        timeline.later = timeline.find_later(&sample.added);
        timeline
    }

    fn find_later(&self, added: &[usize]) -> Vec<usize> {
        let last = self.old.iter().copied().max().flatten();
        let mut last_of_series = Vec::new();
        if let Some(series) = &self.series {
            last_of_series = vec![None; series.old_count];
            for (period, number) in self.old.iter().zip(&series.of_old_row) {
                last_of_series[*number] = last_of_series[*number].max(*period);
            }
        }
        let is_later = |row: &usize| {
            let own_last = self.series.as_ref().and_then(|series| last_of_series.get(series.of_new_row[*row]));
            self.new[*row].is_some() && (self.new[*row] >= last || own_last.is_some_and(|own| self.new[*row] > *own))
        };
        added.iter().copied().filter(is_later).collect()
    }

    /// Whether most added rows are later ones.
    pub fn runs_on(&self, sample: &AlignedSample) -> bool {
        !self.later.is_empty() && self.later.len() * 2 >= sample.added.len()
    }
}

/// A time that moves with each release, such as that of the last edit, is no period.
fn can_be_period(sample: &AlignedSample, column: usize, role: Role) -> bool {
    let (old, new) = (&sample.old.columns[column], &sample.new.columns[column]);
    let is_steady = |(old_row, new_row): &&(usize, usize)| {
        let before = old.values[*old_row];
        !before.is_null() && before.hash == new.values[*new_row].hash
    };
    role <= Role::Period
        && holds_periods(old)
        && holds_periods(new)
        && sample.kept.iter().filter(is_steady).count() as f64 >= MIN_STEADY_PERIOD_SHARE * sample.kept.len() as f64
        && old.values.iter().chain(&new.values).any(|value| value.hash != old.values[0].hash)
}

fn ordinals(column: &SampleColumn) -> Vec<Option<i64>> {
    column.values.iter().map(|value| period_ordinal(column.cell(*value))).collect()
}
