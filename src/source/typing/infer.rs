//! Chooses the type of untyped text: the first of boolean, number and date that every value fits, or else text.
//!
//! Whatever the values leave open is decided here, and reported as an [`Assumption`].

use super::cells::Cells;
use super::conventions;
use super::date_trial::{DateClues, Dates};
use super::survey::Survey;
use super::variant::{OnWord, Reading, TimeReading, Variant};
use crate::model::value::LogicalType;
use crate::model::value::number::DecimalMark;
use crate::model::value::time::{DateOrder, Pattern, Spelling};
use crate::model::{Assumption, Edition, is_named_like_an_id};
use crate::source::ReadOptions;
use crate::source::reader::SourceInfo;

pub(super) struct Inference {
    pub variant: Variant,
    pub assumptions: Vec<Assumption>,
    /// More rows could change the choice without contradicting it.
    pub unsettled: bool,
}

impl Inference {
    fn plain(logical: LogicalType, reading: Reading) -> Self {
        Self { variant: Variant::inferred(logical, reading), assumptions: Vec::new(), unsettled: false }
    }
}

/// Whether a comma within a number may be something other than its notation.
pub(super) fn commas_in_doubt(info: &SourceInfo, options: &ReadOptions) -> bool {
    options.decimal_mark.is_none() && is_delimited_by(info, ',')
}

fn is_delimited_by(info: &SourceInfo, delimiter: char) -> bool {
    info.layout.as_ref().is_some_and(|layout| layout.delimiter == Some(delimiter))
}

/// What bears on a column's type, apart from its own cells.
pub(super) struct Context<'a> {
    info: &'a SourceInfo,
    options: &'a ReadOptions,
    /// The survey saw every row.
    complete: bool,
    /// The decimal mark for columns that allow both.
    mark: Option<DecimalMark>,
    /// The decimal comma is known only from other columns, in a file that commas separate.
    doubts_points: bool,
    /// The order for columns that allow both.
    order: Option<DateOrder>,
}

impl<'a> Context<'a> {
    pub fn new(survey: &Survey, complete: bool, info: &'a SourceInfo, options: &'a ReadOptions) -> Self {
        let mark = info.decimal_mark.or(options.decimal_mark).or(conventions::proven_mark(survey));
        let doubts_points = commas_in_doubt(info, options) && mark == Some(DecimalMark::Comma);
        let order = options.date_order.or(info.date_order).or(conventions::proven_order(survey));
        Self { info, options, complete, mark, doubts_points, order }
    }

    pub fn infer(&self, name: &str, cells: &Cells) -> Inference {
        let mut inference = self.infer_from_cells(cells);
        if self.options.edition < Edition::SECOND {
            return inference;
        }
        let is_float = inference.variant.holds_floats() && !inference.variant.is_dressed;
        let may_be_codes =
            is_float && (self.options.hints.keys.iter().any(|key| key == name) || is_named_like_a_code(name));
        inference.unsettled |= may_be_codes;
        if (may_be_codes && cells.decimals.zeros_tell_them_apart())
            || self.options.hints.codes.iter().any(|column| column == name)
        {
            let mut variant = Variant::inferred(LogicalType::STRING, Reading::Text);
            variant.written.are_codes = true;
            return Inference { variant, assumptions: vec![Assumption::NumbersAreCodes], unsettled: true };
        }
        if self.options.hints.booleans.iter().any(|column| column == name) && cells.letters == cells.values {
            return Inference {
                assumptions: vec![Assumption::LettersAreBooleans],
                ..Inference::plain(LogicalType::Bool, Reading::BoolLetter)
            };
        }
        inference
    }

    fn infer_from_cells(&self, cells: &Cells) -> Inference {
        if cells.values == 0 {
            Inference::plain(LogicalType::Null, Reading::Null)
        } else if cells.bools.passed() {
            Inference::plain(LogicalType::Bool, Reading::Bool)
        } else if cells.point.trial.passed() || cells.comma.trial.passed() {
            self.numbers(cells)
        } else if cells.dates.trial.passed()
            && let [dates] = cells.dates.by_pattern.as_slice()
            && !dates.clues.conflict()
        {
            self.dates(dates)
        } else {
            self.text(cells)
        }
    }

    fn numbers(&self, cells: &Cells) -> Inference {
        let mut assumptions = Vec::new();
        let mark = self.decimal_mark(cells, &mut assumptions);
        let mark_is_assumed = !assumptions.is_empty();
        let numbers = cells.numbers(mark);
        let has_decimal_commas = mark == DecimalMark::Comma && numbers.has_fraction;
        if has_decimal_commas {
            assumptions.push(Assumption::DecimalCommas);
        }
        if numbers.has_groups {
            assumptions.push(Assumption::ThousandsSeparators);
        }

        let marked = if has_decimal_commas || numbers.has_groups { Some(mark) } else { None };
        let mut variant = if numbers.has_fraction {
            Variant::inferred(LogicalType::FLOAT64, Reading::Float { marked, exact: numbers.beyond_double })
        } else if numbers.beyond_i64 {
            Variant::inferred(LogicalType::Int { bits: 128, signed: true }, Reading::Float { marked, exact: true })
        } else {
            Variant::inferred(LogicalType::INT64, Reading::Int { marked })
        };
        variant.is_dressed = !cells.dress.is_plain();
        variant.written = cells.dress.notation();
        if variant.written.unit.is_some() {
            assumptions.push(Assumption::Units);
        }
        if variant.written.flags.is_some() {
            assumptions.push(Assumption::Flags);
        }
        // A late fraction would fit the reading of a wide integer, yet make the column no integer.
        let is_wide_integer = numbers.beyond_i64 && !numbers.has_fraction;
        Inference { variant, assumptions, unsettled: mark_is_assumed || is_wide_integer }
    }

    fn decimal_mark(&self, cells: &Cells, assumptions: &mut Vec<Assumption>) -> DecimalMark {
        if let Some(mark) = cells.proven_mark() {
            return mark;
        }
        let doubted = self.doubts_points && cells.point.has_fraction;
        if !doubted && let Some(mark) = self.mark {
            return mark;
        }
        // Every cell is like 1,234 or like 1.234. Semicolons separate where commas are decimal.
        let semicolons = is_delimited_by(self.info, ';');
        if doubted || cells.comma.has_fraction || (semicolons && cells.point.has_fraction) {
            assumptions.push(Assumption::DecimalMark);
        }
        if semicolons && cells.comma.has_fraction { DecimalMark::Comma } else { DecimalMark::Point }
    }

    fn dates(&self, dates: &Dates) -> Inference {
        let Dates { pattern, clues, .. } = *dates;
        let fits_either_order = matches!(pattern, Pattern::YearLast { .. }) && clues.proven_order().is_none();
        let order = if fits_either_order {
            self.order.unwrap_or_else(|| likelier_order(dates))
        } else {
            clues.proven_order().unwrap_or(DateOrder::MonthFirst)
        };
        let order_assumed = fits_either_order && self.options.date_order.or(self.info.date_order).is_none();

        let mut assumptions = Vec::new();
        if order_assumed && clues.contains(DateClues::ORDER_MATTERS) {
            assumptions.push(match order {
                DateOrder::DayFirst => Assumption::DayFirst,
                DateOrder::MonthFirst => Assumption::MonthFirst,
            });
        }
        if pattern.has_short_year() {
            assumptions.push(Assumption::TwoDigitYears);
        }

        let zoned = clues.contains(DateClues::ZONED);
        let clock = clues.clock_separator();
        let zone = if zoned { Some("UTC") } else { None };
        let logical = if clock.is_some() { LogicalType::timestamp(zone) } else { LogicalType::Date };
        let spelling = Spelling { pattern, order };
        let reading = TimeReading { spelling, nanos_per_tick: clues.nanos_per_tick(), clock, zoned };
        let mut variant = Variant::inferred(logical, Reading::Time(reading));
        variant.order_assumed = order_assumed;
        if self.info.spells_dates {
            variant.spelling = Some(spelling);
        }
        Inference { variant, assumptions, unsettled: order_assumed }
    }

    /// Unless the user chose the null words, `NA` is a value in a column that is mostly short codes.
    fn text(&self, cells: &Cells) -> Inference {
        let mut text = Inference::plain(LogicalType::STRING, Reading::Text);
        if self.options.null_values.is_some() {
            return text;
        }
        text.unsettled = cells.not_available > 0;
        if !self.complete {
            text.variant.on_not_available = OnWord::Reconsider;
        } else if cells.not_available > 0 && cells.codes * 2 > cells.values {
            text.variant.on_not_available = OnWord::Keep;
            text.assumptions.push(Assumption::NotAvailableIsCode);
        }
        text
    }
}

fn is_named_like_a_code(name: &str) -> bool {
    const WORDS: [&str; 6] = ["code", "icd", "icd9", "icd10", "version", "section"];
    let mut words = name.split(|letter: char| !letter.is_alphanumeric());
    is_named_like_an_id(name) || words.any(|word| WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
}

/// Only the United States puts the month first, with slashes; and monthly data falls on the first.
fn likelier_order(dates: &Dates) -> DateOrder {
    let has_slashes = matches!(dates.pattern, Pattern::YearLast { separator: b'/', .. });
    if has_slashes && dates.clues.contains(DateClues::FIRST_IS_NOT_ONE) {
        DateOrder::MonthFirst
    } else {
        DateOrder::DayFirst
    }
}
