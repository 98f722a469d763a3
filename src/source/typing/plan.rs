//! Chooses how each column is read, and says what had to be assumed.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::evidence::{Cells, Dates, NumberTrial};
use super::{Evidence, NullWords, Survey};
use crate::model::value::number::DecimalMark;
use crate::model::value::time::{DateOrder, Pattern, Spelling};
use crate::model::value::{Family, LogicalType, Typing};
use crate::model::{Assumption, ReadNote};
use crate::model::{Layout, Stray};
use crate::source::ReadOptions;
use crate::source::reader::{SourceInfo, Stated, Tags};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Null,
    Bool,
    /// With a mark, digits may be grouped.
    Int {
        marked: Option<DecimalMark>,
    },
    Float {
        marked: Option<DecimalMark>,
        exact: bool,
    },
    Time {
        spelling: Spelling,
        nanos_per_tick: i64,
        clock: bool,
        zoned: bool,
    },
    Text,
}

/// What to do with a word that can mean null.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum OnWord {
    Keep,
    Null,
    /// The opening rows had none, and what it means depends on the whole column.
    Reconsider,
}

/// One way to read a column.
#[derive(Debug, Clone)]
pub(crate) struct Variant {
    pub logical: LogicalType,
    pub typing: Typing,
    /// How its dates are written, where that is the source's own doing.
    pub spelling: Option<Spelling>,
    pub order_assumed: bool,
    pub(super) reading: Reading,
    pub(super) on_word: OnWord,
    pub(super) on_not_available: OnWord,
}

impl Variant {
    fn new(logical: LogicalType, typing: Typing, reading: Reading, on_word: OnWord) -> Self {
        Self { logical, typing, spelling: None, order_assumed: false, reading, on_word, on_not_available: on_word }
    }

    /// The same cells as text, where their type was only inferred from it. `NA` can be a code.
    pub fn as_written(&self, keeps_not_available: bool) -> Self {
        if self.typing == Typing::Declared {
            return self.clone();
        }
        let on_not_available = if keeps_not_available { OnWord::Keep } else { self.on_not_available };
        Self { logical: LogicalType::STRING, reading: Reading::Text, on_not_available, ..self.clone() }
    }

    /// Whether some of its numbers may differ only in digits that a double does not hold.
    pub fn is_exact(&self) -> bool {
        matches!(self.reading, Reading::Float { exact: true, .. })
    }

    /// The decimal mark of numbers that have a comma for one, or grouped digits.
    pub fn notation(&self) -> Option<DecimalMark> {
        if let Reading::Int { marked } | Reading::Float { marked, .. } = self.reading { marked } else { None }
    }

    pub fn holds_floats(&self) -> bool {
        matches!(self.reading, Reading::Float { .. })
    }

    pub fn nanos_per_tick(&self) -> Option<i64> {
        if let Reading::Time { nanos_per_tick, .. } = self.reading { Some(nanos_per_tick) } else { None }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct ColumnPlan {
    pub name: String,
    pub required: Option<bool>,
    pub primary: Variant,
    /// For a column stated to be text: what a CSV of it would be read as, if that is different.
    /// A CSV cannot tell digits from text made of digits, so it is compared with this.
    pub untyped: Option<Variant>,
    pub strays: Vec<Stray>,
    pub(in crate::source) stated: Stated,
}

#[derive(Debug, Default)]
pub(in crate::source) struct TypePlan {
    pub columns: Vec<ColumnPlan>,
    /// No columns for as long as they hold no value: spare separators, objects that are null.
    pub vacant: Vec<ColumnPlan>,
    pub notes: Vec<ReadNote>,
    pub layout: Option<Layout>,
    /// More rows could change the plan without contradicting it.
    pub unsettled: bool,
}

/// `complete` says that the survey saw every row.
pub(in crate::source) fn plan(
    mut survey: Survey,
    complete: bool,
    info: &SourceInfo,
    options: &ReadOptions,
) -> TypePlan {
    survey.columns.sort_by(|_, a, _, b| a.first_seen.cmp(&b.first_seen));
    let commas_in_doubt =
        options.decimal_mark.is_none() && info.layout.as_ref().is_some_and(|layout| layout.delimiter == Some(','));
    let unsettled = commas_in_doubt && refuse_stray_commas(&mut survey);
    let proven = |mark| survey.columns.values().any(|column| only_mark(&column.cells) == Some(mark));
    let file_mark = match (proven(DecimalMark::Point), proven(DecimalMark::Comma)) {
        (true, false) => Some(DecimalMark::Point),
        (false, true) => Some(DecimalMark::Comma),
        _ => None,
    };
    let mark = info.decimal_mark.or(options.decimal_mark).or(file_mark);
    let doubts_points = commas_in_doubt && mark == Some(DecimalMark::Comma);
    let order = proven_order(&survey);
    let mut planner =
        Planner { info, options, complete, mark, doubts_points, order, noted: BTreeMap::new(), unsettled };
    let parents: HashSet<&str> =
        survey.columns.keys().flat_map(|name| name.match_indices('.').map(|(dot, _)| &name[..dot])).collect();
    let mut plan = TypePlan::default();
    for (name, evidence) in &survey.columns {
        let column = planner.column(evidence, &survey);
        let is_parent = matches!(evidence.field.stated, Stated::Tags(_)) && parents.contains(name.as_str());
        let is_empty = evidence.cells.values + evidence.cells.null_words == 0;
        if is_empty && (evidence.field.unnamed || is_parent) {
            plan.vacant.push(column)
        } else {
            plan.columns.push(column)
        }
    }
    plan.layout = info.layout.clone().map(|layout| with_notation(layout, &survey));
    plan.notes =
        planner.noted.into_iter().map(|(assumption, columns)| ReadNote::Columns { assumption, columns }).collect();
    plan.unsettled = planner.unsettled && !complete;
    plan
}

/// Where commas separate fields, a rare one in a number is a list or a slip, unless some column
/// has decimal commas throughout. Returns whether the later rows could change that view.
fn refuse_stray_commas(survey: &mut Survey) -> bool {
    let is_notation = |cells: &Cells| {
        only_mark(cells) == Some(DecimalMark::Comma)
            && cells.comma.has_point
            && !cells.comma.has_stray_commas(DecimalMark::Comma)
    };
    let commas_are_decimal = survey.columns.values().any(|column| is_notation(&column.cells));
    let mut has_commas = false;
    for cells in survey.columns.values_mut().map(|column| &mut column.cells) {
        // Points that group digits, with no decimal comma in sight, are an address or a version.
        let only_points = only_mark(cells) == Some(DecimalMark::Comma) && !cells.comma.has_point;
        has_commas |= only_points || cells.point.has_commas() || cells.comma.has_commas();
        if only_points && !commas_are_decimal {
            cells.comma.trial = cells.point.trial.clone();
        }
        for (numbers, mark) in [(&mut cells.point, DecimalMark::Point), (&mut cells.comma, DecimalMark::Comma)] {
            if !commas_are_decimal && numbers.has_stray_commas(mark) {
                numbers.refuse_commas();
            }
        }
    }
    has_commas
}

fn proven_order(survey: &Survey) -> Option<DateOrder> {
    let dates =
        survey.columns.values().filter(|column| column.cells.times.passed()).flat_map(|column| &column.cells.dates);
    let clues = dates.filter(|dates| matches!(dates.pattern, Pattern::YearLast { .. })).map(|dates| dates.clues);
    match (clues.clone().any(|clues| clues.not_month_first), clues.clone().any(|clues| clues.not_day_first)) {
        (true, false) => Some(DateOrder::DayFirst),
        (false, true) => Some(DateOrder::MonthFirst),
        _ => None,
    }
}

/// The decimal mark of a column that can be read as numbers in one way only.
fn only_mark(cells: &Cells) -> Option<DecimalMark> {
    match (cells.point.trial.passed(), cells.comma.trial.passed()) {
        (true, false) => Some(DecimalMark::Point),
        (false, true) => Some(DecimalMark::Comma),
        _ => None,
    }
}

fn with_notation(layout: Layout, survey: &Survey) -> Layout {
    let numbers = survey.columns.values().filter_map(|column| {
        let mark = only_mark(&column.cells)?;
        Some((mark, if mark == DecimalMark::Point { &column.cells.point } else { &column.cells.comma }))
    });
    numbers.fold(layout, |layout, (mark, trial)| Layout {
        decimal_mark: layout.decimal_mark.or(trial.has_point.then_some(mark)),
        grouped_digits: Some(layout.grouped_digits == Some(true) || trial.has_groups),
        ..layout
    })
}

struct Planner<'a> {
    info: &'a SourceInfo,
    options: &'a ReadOptions,
    complete: bool,
    /// The decimal mark for columns that allow both.
    mark: Option<DecimalMark>,
    /// The decimal comma is known only from other columns, in a file that commas separate.
    doubts_points: bool,
    /// That of the columns whose dates settle it, if they agree.
    order: Option<DateOrder>,
    /// The columns of which each thing was assumed.
    noted: BTreeMap<Assumption, Vec<String>>,
    unsettled: bool,
}

/// A reading, and the notes to make if it is the one reported.
type Choice = (Variant, Vec<Assumption>);

impl Planner<'_> {
    fn column(&mut self, evidence: &Evidence, survey: &Survey) -> ColumnPlan {
        let (cells, name) = (&evidence.cells, &evidence.field.name);
        let everywhere = evidence.batches == survey.batch_rows.len();
        let (inferred, inferred_notes) = self.infer(cells);
        let stated_text = |logical, typing| Variant::new(logical, typing, Reading::Text, OnWord::Keep);
        let (mut primary, mut notes) = match &evidence.field.stated {
            Stated::Nothing => (inferred.clone(), inferred_notes),
            Stated::Type { logical, nanos_per_tick, .. } => (declared(logical, *nanos_per_tick), Vec::new()),
            Stated::Tags(tags) => match (*tags, inferred.logical.family()) {
                (Tags::NONE, _) | (Tags::NUMBER, Family::Number) | (Tags::BOOL, Family::Bool) => {
                    (Variant { typing: Typing::Tagged, ..inferred.clone() }, Vec::new())
                }
                (Tags::STRING, Family::Time) if cells.null_words == 0 => (
                    Variant {
                        typing: Typing::Tagged,
                        on_word: OnWord::Reconsider,
                        on_not_available: OnWord::Reconsider,
                        ..inferred.clone()
                    },
                    inferred_notes,
                ),
                (Tags::LIST, _) => (stated_text(LogicalType::Other("list".into()), Typing::Tagged), Vec::new()),
                _ => (stated_text(LogicalType::STRING, Typing::Tagged), Vec::new()),
            },
        };
        let mut untyped = None;
        if primary.typing != Typing::Inferred && primary.reading == Reading::Text {
            self.unsettled |= cells.values == 0;
            let same = inferred.reading == Reading::Text || cells.values == 0;
            let nulls_words =
                cells.null_words > if inferred.on_not_available == OnWord::Keep { cells.not_available } else { 0 };
            if !same || nulls_words {
                untyped = Some(inferred);
            } else if !self.complete {
                (primary.on_word, primary.on_not_available) = (OnWord::Reconsider, OnWord::Reconsider);
            }
        }
        if survey.has_parts {
            let is_json = matches!(evidence.field.stated, Stated::Tags(_));
            notes.extend((!everywhere && !is_json).then_some(Assumption::NullInPartsThatLackIt));
            notes.extend(evidence.widened.then_some(Assumption::WidestTypeOfParts));
        }
        notes.into_iter().for_each(|note| self.noted.entry(note).or_default().push(name.clone()));
        ColumnPlan {
            name: name.clone(),
            required: evidence.field.required.map(|required| required && everywhere),
            strays: if primary.reading == Reading::Text { strays(cells, survey) } else { Vec::new() },
            primary,
            untyped,
            stated: evidence.field.stated.clone(),
        }
    }

    fn infer(&mut self, cells: &Cells) -> Choice {
        let plain = |logical, reading| (Variant::new(logical, Typing::Inferred, reading, OnWord::Null), Vec::new());
        if cells.values == 0 {
            plain(LogicalType::Null, Reading::Null)
        } else if cells.bools.passed() {
            plain(LogicalType::Bool, Reading::Bool)
        } else if cells.point.trial.passed() || cells.comma.trial.passed() {
            self.numbers(cells)
        } else if let ([dates], true) = (cells.dates.as_slice(), cells.times.passed())
            && let Some(choice) = self.dates(dates)
        {
            choice
        } else {
            self.text(cells)
        }
    }

    fn numbers(&mut self, cells: &Cells) -> Choice {
        let semicolons = self.info.layout.as_ref().is_some_and(|layout| layout.delimiter == Some(';'));
        let mut notes = Vec::new();
        let doubted = self.doubts_points && cells.point.has_point;
        let mark = only_mark(cells).or(self.mark.filter(|_| !doubted)).unwrap_or_else(|| {
            // Every cell is like 1,234 or like 1.234. Semicolons separate where commas are decimal.
            let mark = if semicolons && cells.comma.has_point { DecimalMark::Comma } else { DecimalMark::Point };
            if doubted || cells.comma.has_point || (semicolons && cells.point.has_point) {
                self.unsettled = true;
                notes.push(Assumption::DecimalMark);
            }
            mark
        });
        let NumberTrial { has_point, has_groups, beyond_i64, beyond_double, .. } =
            *if mark == DecimalMark::Point { &cells.point } else { &cells.comma };
        let decimal_comma = mark == DecimalMark::Comma && has_point;
        notes.extend(decimal_comma.then_some(Assumption::DecimalCommas));
        notes.extend(has_groups.then_some(Assumption::ThousandsSeparators));
        let marked = (decimal_comma || has_groups).then_some(mark);
        let (logical, reading) = match (has_point, beyond_i64) {
            (true, _) => (LogicalType::FLOAT64, Reading::Float { marked, exact: beyond_double }),
            (false, true) => (LogicalType::Int { bits: 128, signed: true }, Reading::Float { marked, exact: true }),
            (false, false) => (LogicalType::INT64, Reading::Int { marked }),
        };
        // A late fraction would fit this reading, yet make the column no integer.
        self.unsettled |= beyond_i64 && !has_point;
        (Variant::new(logical, Typing::Inferred, reading, OnWord::Null), notes)
    }

    fn dates(&mut self, &Dates { pattern, clues, .. }: &Dates) -> Option<Choice> {
        let unrepresentable = clues.finer_than_100_nanos && clues.beyond_nanos_range;
        if (clues.not_day_first && clues.not_month_first) || (clues.zoned && clues.naive) || unrepresentable {
            return None;
        }
        let mut notes = Vec::new();
        let is_open = matches!(pattern, Pattern::YearLast { .. }) && !clues.not_day_first && !clues.not_month_first;
        let order_assumed = is_open && self.options.date_order.is_none();
        let order = match (is_open, self.options.date_order.or(self.order)) {
            (false, _) if clues.not_month_first => DateOrder::DayFirst,
            (true, Some(order)) => order,
            // Only the United States puts the month first, with slashes; and monthly data falls on the first.
            (true, None)
                if !matches!(pattern, Pattern::YearLast { separator: b'/', .. }) || !clues.first_is_not_one =>
            {
                DateOrder::DayFirst
            }
            _ => DateOrder::MonthFirst,
        };
        self.unsettled |= order_assumed;
        notes.extend((order_assumed && clues.order_matters).then_some(match order {
            DateOrder::DayFirst => Assumption::DayFirst,
            DateOrder::MonthFirst => Assumption::MonthFirst,
        }));
        notes.extend(pattern.has_short_year().then_some(Assumption::TwoDigitYears));
        let (spelling, clock) = (Spelling { pattern, order }, clues.zoned || clues.naive);
        let nanos_per_tick = match (clues.finer_than_100_nanos, clues.finer_than_micros) {
            (true, _) => 1,
            (false, true) => 100,
            (false, false) => 1000,
        };
        let logical = if clock { LogicalType::timestamp(clues.zoned.then_some("UTC")) } else { LogicalType::Date };
        let reading = Reading::Time { spelling, nanos_per_tick, clock, zoned: clues.zoned };
        let spelling = self.info.spells_dates.then_some(spelling);
        Some((
            Variant { spelling, order_assumed, ..Variant::new(logical, Typing::Inferred, reading, OnWord::Null) },
            notes,
        ))
    }

    fn text(&mut self, cells: &Cells) -> Choice {
        let mut variant = Variant::new(LogicalType::STRING, Typing::Inferred, Reading::Text, OnWord::Null);
        let mut notes = Vec::new();
        if !NullWords(self.options.null_values.as_deref()).are_chosen() {
            self.unsettled |= cells.not_available > 0;
            if !self.complete {
                variant.on_not_available = OnWord::Reconsider;
            } else if cells.not_available > 0 && cells.codes * 2 > cells.values {
                variant.on_not_available = OnWord::Keep;
                notes.push(Assumption::NotAvailableIsCode);
            }
        }
        (variant, notes)
    }
}

fn declared(logical: &LogicalType, nanos_per_tick: i64) -> Variant {
    let float = |exact| Reading::Float { marked: None, exact };
    let time = |clock, zoned| Reading::Time {
        spelling: Spelling { pattern: Pattern::ISO, order: DateOrder::MonthFirst },
        nanos_per_tick,
        clock,
        zoned,
    };
    let reading = match logical {
        LogicalType::Null => Reading::Null,
        LogicalType::Bool => Reading::Bool,
        LogicalType::Int { bits, signed } if u16::from(*bits) + u16::from(!signed) <= 64 => {
            Reading::Int { marked: None }
        }
        LogicalType::Float { .. } => float(false),
        LogicalType::Decimal { precision, scale } => float(*precision > 15 || *scale < 0),
        LogicalType::Int { .. } | LogicalType::Numeric => float(true),
        LogicalType::Date => time(false, false),
        LogicalType::Timestamp { zone } => time(true, zone.is_some()),
        LogicalType::String { .. } | LogicalType::Other(_) => Reading::Text,
    };
    Variant::new(
        logical.clone(),
        Typing::Declared,
        reading,
        if reading == Reading::Text { OnWord::Keep } else { OnWord::Null },
    )
}

/// For each family that most cells fit, the first cell that does not.
fn strays(cells: &Cells, survey: &Survey) -> Vec<Stray> {
    let numbers = if cells.comma.trial.fits > cells.point.trial.fits { &cells.comma.trial } else { &cells.point.trial };
    let usual = cells
        .dates
        .iter()
        .max_by_key(|dates| (dates.count, std::cmp::Reverse(dates.first.0)))
        .map(|dates| dates.pattern);
    let respelled = cells.dates.iter().filter(|dates| Some(dates.pattern) != usual).map(|dates| &dates.first).min();
    [(Family::Bool, &cells.bools, None), (Family::Number, numbers, None), (Family::Time, &cells.times, respelled)]
        .into_iter()
        .filter(|(_, trial, _)| trial.fits >= trial.misfits)
        .filter_map(|(family, trial, other)| {
            let (position, text) = trial.first_misfit.iter().chain(other).min()?;
            Some(Stray { family, row: survey.row_number(*position), text: text.clone() })
        })
        .collect()
}
