//! The rows of a dataset, counted and fingerprinted by the period that one column puts them in.

use serde::{Deserialize, Serialize};

/// No period lies further from zero, so arithmetic on periods cannot overflow.
pub(crate) const GREATEST_PERIOD: i64 = 1 << 40;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Digest {
    pub column: String,
    pub unit: PeriodUnit,
    /// The last period as the data spells it, if it is a label. It shows how to spell the others.
    pub last_label: Option<String>,
    /// In rising order, disjoint and never empty. Made from data, each is a single period.
    pub stretches: Vec<Stretch>,
    /// The rows in which the column is null.
    pub undated: Totals,
}

/// What the numbers that stand for periods mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PeriodUnit {
    /// Days since 1970.
    Day,
    /// The values themselves: years, YYYYMM or YYYYMMDD.
    Number,
    /// The ordinals of labels such as `2025-W07`.
    Label,
}

/// Some consecutive periods. The first and the last have rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stretch {
    pub first: i64,
    pub last: i64,
    pub totals: Totals,
}

/// What adds up over periods.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Totals {
    /// The distinct periods that have rows.
    pub periods: u64,
    pub rows: u64,
    /// Half the rows of each period in which every row has a twin. Other repeats go unseen.
    pub copies: u64,
    /// These rows' part of the profile's row fingerprint.
    pub fingerprint: u64,
}

impl Totals {
    pub fn add(&mut self, other: Self) {
        self.periods += other.periods;
        self.rows += other.rows;
        self.copies += other.copies;
        self.fingerprint = self.fingerprint.wrapping_add(other.fingerprint);
    }
}

impl Stretch {
    /// Takes in the stretch that follows it.
    pub(super) fn extend(&mut self, next: Self) {
        self.last = next.last;
        self.totals.add(next.totals);
    }
}

impl Digest {
    pub fn first(&self) -> i64 {
        self.stretches[0].first
    }

    pub fn last(&self) -> i64 {
        self.stretches[self.stretches.len() - 1].last
    }

    /// Of every row, dated or not.
    pub fn totals(&self) -> Totals {
        let mut totals = self.undated;
        for stretch in &self.stretches {
            totals.add(stretch.totals);
        }
        totals
    }

    /// Whether it could have been made from `rows` rows with this fingerprint. A stored one may have been edited.
    pub fn is_sound(&self, rows: u64, fingerprint: u64) -> bool {
        let mut counted = self.undated.rows;
        let mut passed = -GREATEST_PERIOD - 1;
        for &Stretch { first, last, totals } in &self.stretches {
            if first <= passed || last < first || last > GREATEST_PERIOD {
                return false;
            }
            let fewest_periods = if first == last { 1 } else { 2 };
            let most_periods = totals.rows.min(last.abs_diff(first) + 1);
            if !(fewest_periods..=most_periods).contains(&totals.periods) || totals.copies > totals.rows / 2 {
                return false;
            }
            let Some(sum) = counted.checked_add(totals.rows) else { return false };
            counted = sum;
            passed = last;
        }
        !self.stretches.is_empty() && counted == rows && self.totals().fingerprint == fingerprint
    }
}
