//! Steps from one period to the next, and spells periods. Ordinals cannot do the first: the one
//! after 202512 is 202601.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::stretch::{Digest, PeriodUnit};
use crate::model::PeriodSpan;
use crate::model::value::LogicalType;
use crate::model::value::time::{self, NANOS_PER_SECOND, SECONDS_PER_DAY};

/// What a year adds to a label's ordinal, which has two digits for each of four parts after it.
const LABEL_YEAR: i64 = 100_000_000;

pub(super) struct Calendar<'a> {
    unit: PeriodUnit,
    example: Option<&'a str>,
    /// What a year adds to a period. It is 1 for days, which need no help to be counted.
    year: i64,
    /// The parts of a year that occur, in rising order. Never empty.
    seasons: Vec<i64>,
}

impl<'a> Calendar<'a> {
    /// Both digests have one unit. They may be the same one.
    pub fn new(old: &'a Digest, new: &'a Digest) -> Self {
        let year = match (new.unit, new.last()) {
            (PeriodUnit::Label, _) => LABEL_YEAR,
            (PeriodUnit::Number, 10_000_000..) => 10_000,
            (PeriodUnit::Number, 100_000..) => 100,
            _ => 1,
        };
        let mut seasons = BTreeSet::new();
        for stretch in old.stretches.iter().chain(&new.stretches) {
            seasons.insert(stretch.first.rem_euclid(year));
            seasons.insert(stretch.last.rem_euclid(year));
        }
        Self { unit: new.unit, example: new.last_label.as_deref(), year, seasons: seasons.into_iter().collect() }
    }

    /// The number of periods that there is room for from `first` to `last`, with both.
    pub fn room(&self, first: i64, last: i64) -> u64 {
        u64::try_from(self.position(last) - self.position(first) + 1).unwrap_or(0)
    }

    pub fn next(&self, period: i64) -> i64 {
        self.period_at(self.position(period) + 1)
    }

    pub fn previous(&self, period: i64) -> i64 {
        self.period_at(self.position(period) - 1)
    }

    fn position(&self, period: i64) -> i64 {
        let season = self.seasons.partition_point(|season| *season < period.rem_euclid(self.year));
        period.div_euclid(self.year) * self.seasons.len() as i64 + season as i64
    }

    fn period_at(&self, position: i64) -> i64 {
        let seasons = self.seasons.len() as i64;
        position.div_euclid(seasons) * self.year + self.seasons[position.rem_euclid(seasons) as usize]
    }

    pub fn span(&self, first: i64, last: i64, periods: u64) -> PeriodSpan {
        PeriodSpan { first: self.spell(first), last: self.spell(last), periods }
    }

    fn spell(&self, period: i64) -> String {
        match self.unit {
            PeriodUnit::Day => {
                time::spell(i128::from(period) * i128::from(SECONDS_PER_DAY * NANOS_PER_SECOND), &LogicalType::Date)
            }
            PeriodUnit::Number => period.to_string(),
            PeriodUnit::Label => spell_label(period, self.example.unwrap_or("2000-01")),
        }
    }
}

/// Puts the year and the parts of an ordinal in place of the numbers in `example`.
fn spell_label(ordinal: i64, example: &str) -> String {
    let year = ordinal / LABEL_YEAR;
    let parts = [1_000_000, 10_000, 100, 1].map(|place| ordinal / place % 100);
    let mut numbers = std::iter::once(year).chain(parts);
    let mut label = String::new();
    for run in example.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if !run[0].is_ascii_digit() {
            label.push_str(&String::from_utf8_lossy(run));
            continue;
        }
        let Some(number) = numbers.next() else { break };
        let is_second_year = run.len() == 4 && !label.is_empty();
        let number = if is_second_year { year + 1 } else { number };
        let _ = write!(label, "{number:0width$}", width = run.len().min(4));
    }
    label
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::period_ordinal;
    use crate::model::value::Cell;

    #[test]
    fn a_label_is_spelled_like_its_example() {
        for [label, example] in
            [["2011-W07", "2025-W52"], ["1999Q4", "2020Q1"], ["1999/00", "2010/11"], ["1999-2000", "2010-2011"]]
        {
            assert_eq!(spell_label(period_ordinal(Cell::Text(label.as_bytes())).unwrap(), example), label);
        }
    }
}
