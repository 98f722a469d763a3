//! What the cells of one column show: every value is tried as a boolean, a number and a date.

use super::date_trial::DateTrial;
use super::null_words::{NOT_AVAILABLE, NullWords};
use super::number_trial::NumberTrial;
use super::trial::{Position, Trial};
use crate::model::value::number::{self, DecimalMark};
use crate::model::value::{Texts, parse_bool, trim};

#[derive(Debug, Clone, Default)]
pub(super) struct Cells {
    /// Those that are neither empty nor a null word.
    pub values: u64,
    pub null_words: u64,
    /// The null words that are `NA`.
    pub not_available: u64,
    /// Values such as `DE` or `EU27`.
    pub codes: u64,
    pub bools: Trial,
    /// As numbers with a decimal point.
    pub point: NumberTrial,
    /// As numbers with a decimal comma.
    pub comma: NumberTrial,
    pub dates: DateTrial,
}

impl Cells {
    pub fn observe(texts: &Texts, words: NullWords<'_>, batch: usize) -> Self {
        let mut seen = Self::default();
        for (row, cell) in texts.iter().map(trim).enumerate() {
            if cell.is_empty() {
                continue;
            }
            if words.contains(cell) {
                seen.null_words += 1;
                seen.not_available += u64::from(cell == NOT_AVAILABLE);
            } else {
                seen.observe_value(cell, Position { batch, index: row });
            }
        }
        seen
    }

    fn observe_value(&mut self, cell: &[u8], position: Position) {
        self.values += 1;
        self.codes += u64::from(is_code(cell));
        if self.bools.is_open() {
            self.bools.record(parse_bool(cell).is_some(), position, cell);
        }
        let plain = if self.point.trial.is_open() || self.comma.trial.is_open() { number::parse(cell) } else { None };
        for (numbers, mark) in [(&mut self.point, DecimalMark::Point), (&mut self.comma, DecimalMark::Comma)] {
            if numbers.trial.is_open() {
                numbers.observe(cell, plain.as_ref(), mark, position);
            }
        }
        if self.dates.trial.is_open() {
            self.dates.observe(cell, position);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.values += other.values;
        self.null_words += other.null_words;
        self.not_available += other.not_available;
        self.codes += other.codes;
        self.bools.merge(other.bools);
        self.point.merge(other.point);
        self.comma.merge(other.comma);
        self.dates.merge(other.dates);
    }

    pub fn numbers(&self, mark: DecimalMark) -> &NumberTrial {
        match mark {
            DecimalMark::Point => &self.point,
            DecimalMark::Comma => &self.comma,
        }
    }

    /// The decimal mark, if the cells can be read as numbers in one way only.
    pub fn proven_mark(&self) -> Option<DecimalMark> {
        match (self.point.trial.passed(), self.comma.trial.passed()) {
            (true, false) => Some(DecimalMark::Point),
            (false, true) => Some(DecimalMark::Comma),
            _ => None,
        }
    }
}

fn is_code(cell: &[u8]) -> bool {
    (2..=4).contains(&cell.len())
        && cell[0].is_ascii_uppercase()
        && cell.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}
