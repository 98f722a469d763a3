//! Which readings the cells of each column allow. Evidence merges in any order.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::{NOT_AVAILABLE, NullWords};
use crate::error::{Error, Result};
use crate::model::value::number::{DecimalMark, Number};
use crate::model::value::time::{DateOrder, NANOS_PER_SECOND, Pattern, Written};
use crate::model::value::{Family, Texts, number, parse_bool, time, trim};
use crate::source::limits;
use crate::source::reader::{Field, Raw, RawBatch, Stated};
use crate::text::quoted;

/// A reading is given up, in a batch, once its misfits outnumber its fits by this.
const PATIENCE: u64 = 16;
/// Fewer than one cell in this many.
const RARE: u64 = 20;
const LONGEST_STRAY: usize = 256;

/// A batch, and a row or column within it.
type Position = (usize, usize);

#[derive(Debug, Clone, Default)]
pub(super) struct Trial {
    pub fits: u64,
    pub misfits: u64,
    pub first_misfit: Option<(Position, String)>,
}

impl Trial {
    pub fn passed(&self) -> bool {
        self.misfits == 0
    }

    fn is_open(&self) -> bool {
        self.misfits <= self.fits + PATIENCE
    }

    fn record(&mut self, fits: bool, position: Position, cell: &[u8]) {
        self.fits += u64::from(fits);
        self.misfits += u64::from(!fits);
        if !fits && self.first_misfit.is_none() {
            self.first_misfit = Some(example(position, cell));
        }
    }

    fn merge(&mut self, other: Self) {
        self.fits += other.fits;
        self.misfits += other.misfits;
        self.first_misfit = self.first_misfit.take().into_iter().chain(other.first_misfit).min();
    }
}

fn example(position: Position, cell: &[u8]) -> (Position, String) {
    (position, String::from_utf8_lossy(&cell[..cell.len().min(LONGEST_STRAY)]).into_owned())
}

/// The cells as numbers with one decimal mark.
#[derive(Debug, Clone, Default)]
pub(super) struct NumberTrial {
    pub trial: Trial,
    pub has_point: bool,
    pub has_groups: bool,
    pub beyond_i64: bool,
    pub beyond_double: bool,
    /// The numbers that have a comma are its misfits.
    commas: Trial,
    /// Whole numbers that are long enough to be grouped, and are not.
    ungrouped: u64,
}

impl NumberTrial {
    /// Whether its commas are too few to be a notation: `2,2` among plain codes is a list.
    pub fn has_stray_commas(&self, mark: DecimalMark) -> bool {
        let commas = self.commas.misfits;
        commas > 0 && commas * RARE < self.trial.fits && (mark == DecimalMark::Comma || self.ungrouped > commas)
    }

    pub fn has_commas(&self) -> bool {
        self.commas.misfits > 0 && self.trial.passed()
    }

    pub fn refuse_commas(&mut self) {
        self.trial.fits -= self.commas.misfits;
        self.trial.merge(Trial { fits: 0, ..self.commas.clone() });
    }

    fn observe(&mut self, cell: &[u8], plain: Option<&Number>, mark: DecimalMark, position: Position) {
        let (point, other) = if mark == DecimalMark::Point { (b'.', b',') } else { (b',', b'.') };
        let marked;
        let number = match plain {
            Some(Number::Int(_)) => plain,
            Some(_) if mark == DecimalMark::Point => plain,
            _ => {
                marked = number::parse_marked(cell, mark);
                self.has_groups |= marked.is_some()
                    && cell.iter().skip(1).any(|byte| [other, b' ', b'\'', 0xa0, 0xaf, 0x99].contains(byte));
                if marked.is_some() {
                    self.commas.record(!cell.contains(&b','), position, cell);
                }
                marked.as_ref()
            }
        };
        self.trial.record(number.is_some(), position, cell);
        match number {
            None => {}
            Some(Number::Int(value)) => {
                self.beyond_double |= number::as_integer(*value as f64) != Some(*value);
                self.ungrouped += u64::from(plain.is_some() && value.unsigned_abs() >= 1000);
            }
            Some(number) => {
                let has_point = cell.iter().any(|byte| *byte == point || byte.is_ascii_alphabetic());
                self.has_point |= has_point;
                self.beyond_i64 |= !has_point;
                self.beyond_double |= matches!(number, Number::Exact(..));
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.trial.merge(other.trial);
        self.commas.merge(other.commas);
        self.ungrouped += other.ungrouped;
        self.has_point |= other.has_point;
        self.has_groups |= other.has_groups;
        self.beyond_i64 |= other.beyond_i64;
        self.beyond_double |= other.beyond_double;
    }
}

/// The cells that are dates of one pattern.
#[derive(Debug, Clone)]
pub(super) struct Dates {
    pub pattern: Pattern,
    pub count: u64,
    pub first: (Position, String),
    pub clues: DateClues,
}

/// Each is true if it is of any cell.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct DateClues {
    pub not_day_first: bool,
    pub not_month_first: bool,
    pub order_matters: bool,
    pub first_is_not_one: bool,
    pub zoned: bool,
    pub naive: bool,
    pub finer_than_micros: bool,
    pub finer_than_100_nanos: bool,
    pub beyond_nanos_range: bool,
}

impl DateClues {
    fn of(written: &Written) -> Option<Self> {
        let (day_first, month_first) = (written.seconds(DateOrder::DayFirst), written.seconds(DateOrder::MonthFirst));
        let seconds = day_first.or(month_first)?;
        Some(Self {
            not_day_first: day_first.is_none(),
            not_month_first: month_first.is_none(),
            order_matters: day_first != month_first,
            first_is_not_one: written.pair.0 != 1,
            zoned: written.is_zoned(),
            naive: written.clock.is_some() && !written.is_zoned(),
            finer_than_micros: !written.nanos().is_multiple_of(1000),
            finer_than_100_nanos: !written.nanos().is_multiple_of(100),
            beyond_nanos_range: (seconds.abs() + 366 * time::SECONDS_PER_DAY).checked_mul(NANOS_PER_SECOND).is_none(),
        })
    }

    fn merge(&mut self, other: Self) {
        self.not_day_first |= other.not_day_first;
        self.not_month_first |= other.not_month_first;
        self.order_matters |= other.order_matters;
        self.first_is_not_one |= other.first_is_not_one;
        self.zoned |= other.zoned;
        self.naive |= other.naive;
        self.finer_than_micros |= other.finer_than_micros;
        self.finer_than_100_nanos |= other.finer_than_100_nanos;
        self.beyond_nanos_range |= other.beyond_nanos_range;
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Cells {
    /// Those that are neither empty nor a null word.
    pub values: u64,
    pub null_words: u64,
    pub not_available: u64,
    /// Values such as `DE` or `EU27`.
    pub codes: u64,
    pub bools: Trial,
    pub point: NumberTrial,
    pub comma: NumberTrial,
    pub times: Trial,
    pub dates: Vec<Dates>,
}

impl Cells {
    fn observe(texts: &Texts, words: NullWords<'_>, batch: usize) -> Self {
        let mut seen = Self::default();
        for (row, cell) in texts.iter().map(trim).enumerate().filter(|(_, cell)| !cell.is_empty()) {
            if words.contains(cell) {
                seen.null_words += 1;
                seen.not_available += u64::from(cell == NOT_AVAILABLE);
            } else {
                seen.observe_value(cell, (batch, row));
            }
        }
        seen
    }

    fn observe_value(&mut self, cell: &[u8], position: Position) {
        let is_code = |byte: &u8| byte.is_ascii_uppercase() || byte.is_ascii_digit();
        self.values += 1;
        self.codes +=
            u64::from((2..=4).contains(&cell.len()) && cell[0].is_ascii_uppercase() && cell.iter().all(is_code));
        if self.bools.is_open() {
            self.bools.record(parse_bool(cell).is_some(), position, cell);
        }
        let plain = if self.point.trial.is_open() || self.comma.trial.is_open() { number::parse(cell) } else { None };
        for (trial, mark) in [(&mut self.point, DecimalMark::Point), (&mut self.comma, DecimalMark::Comma)] {
            if trial.trial.is_open() {
                trial.observe(cell, plain.as_ref(), mark, position);
            }
        }
        if self.times.is_open() {
            let date = time::parse(cell).and_then(|written| Some((written.pattern, DateClues::of(&written)?)));
            self.times.record(date.is_some(), position, cell);
            if let Some((pattern, clues)) = date {
                match self.dates.iter_mut().find(|dates| dates.pattern == pattern) {
                    Some(dates) => {
                        dates.count += 1;
                        dates.clues.merge(clues);
                    }
                    None => self.dates.push(Dates { pattern, count: 1, first: example(position, cell), clues }),
                }
            }
        }
    }

    fn merge(&mut self, other: Self) {
        self.values += other.values;
        self.null_words += other.null_words;
        self.not_available += other.not_available;
        self.codes += other.codes;
        self.bools.merge(other.bools);
        self.point.merge(other.point);
        self.comma.merge(other.comma);
        self.times.merge(other.times);
        for dates in other.dates {
            match self.dates.iter_mut().find(|known| known.pattern == dates.pattern) {
                Some(known) => {
                    known.count += dates.count;
                    known.clues.merge(dates.clues);
                    known.first = known.first.clone().min(dates.first);
                }
                None => self.dates.push(dates),
            }
        }
    }
}

#[derive(Debug, Clone)]
pub(in crate::source) struct Evidence {
    pub(super) field: Field,
    pub(super) first_seen: Position,
    pub(super) batches: usize,
    pub(super) cells: Cells,
    /// The part of a folder that `field.stated` comes from.
    part: Option<String>,
    /// Whether parts declared different types, of which `field.stated` is the widest.
    pub(super) widened: bool,
}

impl Evidence {
    fn merge(&mut self, other: Self) -> Result<()> {
        let Some(stated) = self.field.stated.reconcile(&other.field.stated) else {
            let mut sides = [&*self, &other];
            sides.sort_by_key(|side| side.first_seen);
            let [a, b] = sides.map(|side| {
                format!("{} in {}", side.field.stated.describe(), side.part.as_deref().unwrap_or("one part"))
            });
            return Err(Error::damaged(format_args!("the parts disagree on its type: {a}, but {b}"))
                .at(format_args!("column {}", quoted(&self.field.name)))
                .advise("write the parts with one schema, or compare them one by one"));
        };
        self.widened |= other.widened || self.field.stated.describe() != other.field.stated.describe();
        if stated != self.field.stated {
            self.part = other.part;
        }
        self.field.stated = stated;
        self.field.required = self.field.required.min(other.field.required);
        self.first_seen = self.first_seen.min(other.first_seen);
        self.batches += other.batches;
        self.cells.merge(other.cells);
        Ok(())
    }
}

/// The evidence on every column of some batches.
#[derive(Debug, Default)]
pub(in crate::source) struct Survey {
    pub(super) columns: IndexMap<String, Evidence>,
    pub(super) batch_rows: BTreeMap<usize, usize>,
    pub(super) has_parts: bool,
}

impl Survey {
    pub fn observe(&mut self, index: usize, batch: &mut dyn RawBatch, words: NullWords<'_>) -> Result<()> {
        self.batch_rows.insert(index, batch.rows());
        self.has_parts |= batch.part().is_some();
        for (position, field) in batch.fields().iter().enumerate() {
            let needs_typing =
                !matches!(&field.stated, Stated::Type { logical, .. } if logical.family() != Family::Text);
            let cells = match needs_typing.then(|| batch.column(position)).transpose()? {
                Some(Raw::Cells(texts)) => Cells::observe(&texts, words, index),
                _ => Cells::default(),
            };
            let part = batch.part().map(str::to_owned);
            self.add(Evidence {
                field: field.clone(),
                first_seen: (index, position),
                batches: 1,
                cells,
                part,
                widened: false,
            })?;
        }
        Ok(())
    }

    pub fn merge(mut self, other: Self) -> Result<Self> {
        self.batch_rows.extend(other.batch_rows);
        self.has_parts |= other.has_parts;
        other.columns.into_values().try_for_each(|evidence| self.add(evidence))?;
        Ok(self)
    }

    fn add(&mut self, evidence: Evidence) -> Result<()> {
        match self.columns.get_mut(&evidence.field.name) {
            Some(known) => known.merge(evidence),
            None => {
                self.columns.insert(evidence.field.name.clone(), evidence);
                limits::check_columns(self.columns.len())
            }
        }
    }

    pub(super) fn row_number(&self, (batch, row): Position) -> u64 {
        (self.batch_rows.range(..batch).map(|(_, rows)| rows).sum::<usize>() + row + 1) as u64
    }
}
