//! Reads a raw column as its plan says, checking every cell.
//!
//! A cell that does not fit is never made null: it restarts the pass, or is an error where the type was declared.

use polars_arrow::bitmap::{Bitmap, MutableBitmap};

use super::dress::{Undressed, is_missing_mark};
use super::null_words::{NOT_AVAILABLE, NullWords};
use super::variant::{OnWord, Reading, TimeReading, Variant};
use crate::error::{Error, ErrorKind};
use crate::model::value::number::{DecimalMark, Number};
use crate::model::value::time::NANOS_PER_SECOND;
use crate::model::value::{Column, Texts, Typing, Values, number, parse_bool, time, trim};
use crate::source::reader::{Halt, Raw, Scan};
use crate::text::quoted;

pub(in crate::source) fn decode(raw: Raw, variant: &Variant, words: NullWords<'_>) -> Scan<Column> {
    let texts = match raw {
        Raw::Typed(column) => return conform(column, variant.reading),
        Raw::Cells(texts) => texts,
    };
    // The user's null words are for untyped text; elsewhere they only tell when to look again.
    let applies = variant.typing == Typing::Inferred || variant.on_word == OnWord::Reconsider;
    let mut decoder = Decoder {
        texts: &texts,
        variant,
        words: if applies { words } else { NullWords(None) },
        validity: None,
        spelled_nulls: 0,
    };
    let values = match variant.reading {
        Reading::Null => {
            decoder.parse_each(|_, _| None::<()>)?;
            Values::Null
        }
        Reading::Bool => Values::Int(decoder.parse_each(|_, cell| parse_bool(cell).map(i64::from))?.into()),
        Reading::BoolLetter => Values::Int(decoder.parse_each(|_, cell| parse_letter(cell))?.into()),
        Reading::Int { marked } => decoder.integers(marked)?,
        Reading::Float { marked, exact } => decoder.floats(marked, exact)?,
        Reading::Time(reading) => decoder.times(reading)?,
        Reading::Text => decoder.text()?,
    };
    let mut column = Column::new(texts.len(), values, decoder.validity.map(Bitmap::from));
    column.spelled_nulls = decoder.spelled_nulls;
    Ok(column)
}

#[inline(always)]
fn read_number(cell: &[u8], marked: Option<DecimalMark>, is_dressed: bool) -> Option<Number> {
    match marked {
        _ if is_dressed => read_dressed(cell, marked),
        None => number::parse(cell),
        Some(mark) => number::parse_marked(cell, mark),
    }
}

/// Every row of such a column was surveyed, so its dress is known to be the same throughout.
#[inline(never)]
fn read_dressed(cell: &[u8], marked: Option<DecimalMark>) -> Option<Number> {
    read_number(&Undressed::of(cell).number, marked, false)
}

fn parse_letter(cell: &[u8]) -> Option<i64> {
    match cell {
        b"t" | b"T" => Some(1),
        b"f" | b"F" => Some(0),
        _ => None,
    }
}

struct Decoder<'a> {
    texts: &'a Texts,
    variant: &'a Variant,
    words: NullWords<'a>,
    /// `None` until the first null.
    validity: Option<MutableBitmap>,
    spelled_nulls: usize,
}

impl Decoder<'_> {
    fn integers(&mut self, marked: Option<DecimalMark>) -> Scan<Values> {
        let is_dressed = self.variant.is_dressed;
        let values = self.parse_each(|_, cell| match read_number(cell, marked, is_dressed)? {
            Number::Int(value) => Some(value),
            _ => None,
        })?;
        Ok(Values::Int(values.into()))
    }

    fn floats(&mut self, marked: Option<DecimalMark>, allows_exact: bool) -> Scan<Values> {
        let mut exact = Vec::new();
        let is_dressed = self.variant.is_dressed;
        let values = self.parse_each(|row, cell| {
            let (value, digits) = read_number(cell, marked, is_dressed)?.into_float();
            if let Some(digits) = digits {
                if !allows_exact {
                    return None;
                }
                exact.push((row, digits));
            }
            Some(value)
        })?;
        Ok(Values::Float { values: values.into(), exact })
    }

    fn times(&mut self, reading: TimeReading) -> Scan<Values> {
        let TimeReading { spelling, nanos_per_tick, clock, zoned } = reading;
        let ticks_per_second = NANOS_PER_SECOND / nanos_per_tick;
        let tick = nanos_per_tick as u32;
        let is_declared = self.variant.typing == Typing::Declared;
        let ticks = self.parse_each(|_, cell| {
            let (written, shift) = match time::parse(cell) {
                Some(written) => (written, 0),
                None if is_declared => time::parse_distant(cell)?,
                None => return None,
            };
            let clock_fits = written
                .clock
                .is_none_or(|found| found.zoned == zoned && clock.is_some_and(|separator| separator.admits(found)));
            if written.pattern != spelling.pattern || !clock_fits {
                return None;
            }
            let whole = (written.seconds(spelling.order)? + shift).checked_mul(ticks_per_second)?;
            match written.nanos() {
                0 => Some(whole),
                nanos if nanos.is_multiple_of(tick) => whole.checked_add(i64::from(nanos / tick)),
                _ => None,
            }
        })?;
        Ok(Values::Time { ticks: ticks.into(), nanos_per_tick })
    }

    /// Parses every cell, given with its row. One that does not parse must be a null.
    // Each reading gets a function of its own, whose loop has the registers to itself.
    #[inline(never)]
    fn parse_each<T: Default>(&mut self, mut parse: impl FnMut(usize, &[u8]) -> Option<T>) -> Scan<Vec<T>> {
        let mut values = Vec::with_capacity(self.texts.len());
        // A chosen word such as -999 may well parse, so it must be looked for first.
        let words_first = self.words.are_chosen();
        for (row, raw) in self.texts.iter().enumerate() {
            let cell = trim(raw);
            let parsed =
                if cell.is_empty() || (words_first && self.words.contains(cell)) { None } else { parse(row, cell) };
            values.push(match parsed {
                Some(value) => value,
                None if self.mark_if_null(row, raw)? => T::default(),
                None => return Err(self.misfit(cell)),
            });
        }
        Ok(values)
    }

    fn text(&mut self) -> Scan<Values> {
        for row in self.texts.rows_starting_with(&self.words.initials()) {
            let raw = self.texts.get(row);
            let cell = trim(raw);
            if cell.is_empty() || self.words.contains(cell) {
                self.mark_if_null(row, raw)?;
            }
        }
        Ok(Values::Text(self.texts.clone()))
    }

    /// Marks the cell as null if it is one, and says whether it is.
    #[inline(never)]
    fn mark_if_null(&mut self, row: usize, raw: &[u8]) -> Scan<bool> {
        let action = match trim(raw) {
            [] => match self.variant.on_empty {
                Some(action) if !self.texts.is_missing(row) => action,
                _ => OnWord::Null,
            },
            cell if self.variant.is_dressed && is_missing_mark(cell) => OnWord::Null,
            cell if !self.words.contains(cell) => OnWord::Keep,
            NOT_AVAILABLE => self.variant.on_not_available,
            _ => self.variant.on_word,
        };
        match action {
            OnWord::Keep => Ok(false),
            OnWord::Reconsider => Err(Halt::WrongGuess),
            OnWord::Null => {
                let validity = self.validity.get_or_insert_with(|| MutableBitmap::from_len_set(self.texts.len()));
                validity.set(row, false);
                // An empty string is a value to a format that has nulls of its own.
                let has_own_nulls = self.variant.on_empty.is_some() || matches!(self.texts, Texts::Views(_));
                let stored_as_value = has_own_nulls && !self.texts.is_missing(row);
                self.spelled_nulls += usize::from(!raw.is_empty() || stored_as_value);
                Ok(true)
            }
        }
    }

    #[cold]
    fn misfit(&self, cell: &[u8]) -> Halt {
        if self.variant.typing != Typing::Declared {
            return Halt::WrongGuess;
        }
        Error::new(
            ErrorKind::Unsupported,
            format_args!("{} cannot be read as {}", quoted(&String::from_utf8_lossy(cell)), self.variant.logical),
        )
        .advise("compare a view that casts the column to text")
        .into()
    }
}

/// Brings a part's column to the type that the whole folder has.
fn conform(column: Column, reading: Reading) -> Scan<Column> {
    let values = match (&column.values, reading) {
        (Values::Int(integers), Reading::Float { .. }) => {
            Values::from_numbers(integers.iter().copied().map(Number::Int))
        }
        (Values::Time { ticks, nanos_per_tick: coarse }, Reading::Time(TimeReading { nanos_per_tick, .. }))
            if *coarse != nanos_per_tick =>
        {
            let mut finer = vec![0; ticks.len()];
            let mut overflowed = false;
            column.for_each_valid(|row| {
                let (tick, overflow) = ticks[row].overflowing_mul(coarse / nanos_per_tick);
                finer[row] = tick;
                overflowed |= overflow;
            });
            if overflowed {
                return Err(Error::limit("a time does not fit the finest unit among the parts")
                    .advise("write the parts with one time unit")
                    .into());
            }
            Values::Time { ticks: finer.into(), nanos_per_tick }
        }
        _ => return Ok(column),
    };
    Ok(Column { values, ..column })
}
