//! What the cells of one column show: every value is tried as a boolean, a number and a date.

use super::date_trial::DateTrial;
use super::dress::{Dress, Undressed, is_missing_mark};
use super::null_words::{NOT_AVAILABLE, NullWords};
use super::number_trial::NumberTrial;
use super::trial::{Example, Position, Trial};
use crate::model::value::number::{self, DecimalMark};
use crate::model::value::{Texts, parse_bool, trim};

#[derive(Debug, Clone, Default)]
pub(super) struct Cells {
    /// Those that are neither empty nor a null word.
    pub values: u64,
    pub null_words: u64,
    /// Texts that are empty or all spaces, as against cells that are missing.
    pub empty_texts: u64,
    /// The null words that are `NA`.
    pub not_available: u64,
    /// Values such as `DE` or `EU27`.
    pub codes: u64,
    /// Values that are `t` or `f`.
    pub letters: u64,
    pub bools: Trial,
    /// As numbers with a decimal point.
    pub point: NumberTrial,
    /// As numbers with a decimal comma.
    pub comma: NumberTrial,
    /// The trials of numbers are of what is left without it.
    pub dress: Dress,
    pub decimals: Decimals,
    pub dates: DateTrial,
}

impl Cells {
    /// `position_of` says where each of the `texts` is in the source.
    pub fn observe(
        texts: &Texts,
        words: NullWords<'_>,
        undress: bool,
        position_of: impl Fn(usize) -> Position,
    ) -> Self {
        let mut seen = Self::default();
        for (row, cell) in texts.iter().map(trim).enumerate() {
            if cell.is_empty() {
                seen.empty_texts += u64::from(!texts.is_missing(row));
                continue;
            }
            if words.contains(cell) {
                seen.null_words += 1;
                seen.not_available += u64::from(cell == NOT_AVAILABLE);
            } else {
                let position = position_of(row);
                seen.observe_value(cell, position);
                if !undress {
                    seen.observe_number(cell, position);
                } else if seen.point.trial.is_open() || seen.comma.trial.is_open() {
                    seen.observe_dressed(cell, position, words);
                }
            }
        }
        seen
    }

    fn observe_value(&mut self, cell: &[u8], position: Position) {
        self.values += 1;
        self.codes += u64::from(is_code(cell));
        self.letters += u64::from(matches!(cell, b"t" | b"f" | b"T" | b"F"));
        if self.bools.is_open() {
            self.bools.record(parse_bool(cell).is_some(), position, cell);
        }
        if self.dates.trial.is_open() {
            self.dates.observe(cell, position);
        }
    }

    /// Unless the user chose the null words, a mark among numbers is one.
    fn observe_dressed(&mut self, cell: &[u8], position: Position, words: NullWords<'_>) {
        if !words.are_chosen() && !cell[0].is_ascii_digit() && is_missing_mark(cell) {
            return self.dress.observe_mark(cell, position);
        }
        let undressed = Undressed::of(cell);
        let fits_before = self.point.trial.fits + self.comma.trial.fits;
        self.observe_number(&undressed.number, position);
        if self.point.trial.fits + self.comma.trial.fits > fits_before {
            self.dress.observe(&undressed, cell, position);
            self.decimals.observe(cell);
        }
        // The user is shown the cell as it is written.
        for trial in [&mut self.point.trial, &mut self.comma.trial] {
            if trial.first_misfit.as_ref().is_some_and(|example| example.position == position) {
                trial.first_misfit = Some(Example::new(position, cell));
            }
        }
    }

    fn observe_number(&mut self, cell: &[u8], position: Position) {
        let plain = if self.point.trial.is_open() || self.comma.trial.is_open() { number::parse(cell) } else { None };
        for (numbers, mark) in [(&mut self.point, DecimalMark::Point), (&mut self.comma, DecimalMark::Comma)] {
            if numbers.trial.is_open() {
                numbers.observe(cell, plain.as_ref(), mark, position);
            }
        }
    }

    /// Fails the trials of numbers if their dress does not make one column of them. Returns whether later rows could change that.
    pub fn settle_dress(&mut self) -> bool {
        let could_be_numbers = self.point.trial.passed() || self.comma.trial.passed();
        let has_numbers = self.point.trial.fits + self.comma.trial.fits > 0;
        if let Some(objection) = self.dress.objection(has_numbers) {
            for trial in [&mut self.point.trial, &mut self.comma.trial] {
                trial.merge(Trial { fits: 0, misfits: 1, first_misfit: Some(objection.clone()) });
            }
        }
        could_be_numbers && !self.dress.is_plain()
    }

    pub fn merge(&mut self, other: Self) {
        self.values += other.values;
        self.null_words += other.null_words;
        self.empty_texts += other.empty_texts;
        self.not_available += other.not_available;
        self.codes += other.codes;
        self.letters += other.letters;
        self.bools.merge(other.bools);
        self.point.merge(other.point);
        self.comma.merge(other.comma);
        self.dress.merge(other.dress);
        self.decimals.merge(other.decimals);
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

/// How the digits after the point are written.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Decimals {
    /// A bit for each number of them.
    lengths: u64,
    /// Some number ends in a zero that follows another decimal.
    has_spare_zero: bool,
}

impl Decimals {
    fn observe(&mut self, cell: &[u8]) {
        let length = cell.iter().position(|byte| *byte == b'.').map_or(0, |point| cell.len() - point - 1);
        self.lengths |= 1 << length.min(63);
        self.has_spare_zero |= length > 1 && cell.ends_with(b"0");
    }

    fn merge(&mut self, other: Self) {
        self.lengths |= other.lengths;
        self.has_spare_zero |= other.has_spare_zero;
    }

    /// Programs write numbers with a fixed number of decimals, or with no spare zero. These are neither.
    pub fn zeros_tell_them_apart(self) -> bool {
        self.has_spare_zero && self.lengths.count_ones() > 1
    }
}

fn is_code(cell: &[u8]) -> bool {
    (2..=4).contains(&cell.len())
        && cell[0].is_ascii_uppercase()
        && cell.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}
