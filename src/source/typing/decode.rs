//! Reads a raw column as its plan says, checking every cell.

use polars_arrow::bitmap::{Bitmap, MutableBitmap};

use super::plan::{OnWord, Reading};
use super::{NOT_AVAILABLE, NullWords, Variant};
use crate::error::Error;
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
        nulls: Nulls::default(),
    };
    let values = match variant.reading {
        Reading::Null => decoder.each(|_, _| None::<()>).map(|_| Values::Null),
        Reading::Bool => {
            decoder.each(|_, cell| parse_bool(cell).map(i64::from)).map(|values| Values::Int(values.into()))
        }
        Reading::Int { marked } => decoder
            .each(|_, cell| if let Number::Int(value) = read_number(cell, marked)? { Some(value) } else { None })
            .map(|values| Values::Int(values.into())),
        Reading::Float { marked, exact: allowed } => {
            let mut exact = Vec::new();
            let values = decoder.each(|row, cell| {
                let (value, digits) = read_number(cell, marked)?.into_float();
                if let Some(digits) = digits {
                    exact.push((row, allowed.then_some(digits)?));
                }
                Some(value)
            });
            values.map(|values| Values::Float { values: values.into(), exact })
        }
        Reading::Time { spelling, nanos_per_tick, clock, zoned } => {
            let (ticks_per_second, tick) = (NANOS_PER_SECOND / nanos_per_tick, nanos_per_tick as u32);
            let ticks = decoder.each(|_, cell| {
                let written = time::parse(cell)?;
                let fits = written.pattern == spelling.pattern
                    && written.clock.is_none_or(|found| clock && found.zoned == zoned);
                let whole = written.seconds(spelling.order).filter(|_| fits)?.checked_mul(ticks_per_second)?;
                match written.nanos() {
                    0 => Some(whole),
                    nanos => whole.checked_add(nanos.is_multiple_of(tick).then_some(i64::from(nanos / tick))?),
                }
            });
            ticks.map(|ticks| Values::Time { ticks: ticks.into(), nanos_per_tick })
        }
        Reading::Text => decoder.text().map(|()| Values::Text(texts.clone())),
    }?;
    let Nulls { validity, spelled } = decoder.nulls;
    Ok(Column { spelled_nulls: spelled, ..Column::new(texts.len(), values, validity.map(Bitmap::from)) })
}

#[inline(always)]
fn read_number(cell: &[u8], marked: Option<DecimalMark>) -> Option<Number> {
    match marked {
        None => number::parse(cell),
        Some(mark) => number::parse_marked(cell, mark),
    }
}

#[derive(Default)]
struct Nulls {
    validity: Option<MutableBitmap>,
    spelled: usize,
}

struct Decoder<'a> {
    texts: &'a Texts,
    variant: &'a Variant,
    words: NullWords<'a>,
    nulls: Nulls,
}

impl Decoder<'_> {
    #[inline]
    fn each<T: Default>(&mut self, mut parse: impl FnMut(usize, &[u8]) -> Option<T>) -> Scan<Vec<T>> {
        let mut values = Vec::with_capacity(self.texts.len());
        // A chosen word such as -999 may well parse, so it must be looked for first.
        let words_first = self.words.are_chosen();
        for (row, raw) in self.texts.iter().enumerate() {
            let cell = trim(raw);
            let parsed =
                if cell.is_empty() || (words_first && self.words.contains(cell)) { None } else { parse(row, cell) };
            values.push(match parsed {
                Some(value) => value,
                None if self.null(row, raw)? => T::default(),
                None => return Err(self.misfit(cell)),
            });
        }
        Ok(values)
    }

    fn text(&mut self) -> Scan<()> {
        for (row, raw) in self.texts.iter().enumerate() {
            let cell = trim(raw);
            if cell.is_empty() || self.words.contains(cell) {
                self.null(row, raw)?;
            }
        }
        Ok(())
    }

    /// Marks the cell as null if it is one.
    fn null(&mut self, row: usize, raw: &[u8]) -> Scan<bool> {
        let action = match trim(raw) {
            [] => OnWord::Null,
            cell if !self.words.contains(cell) => OnWord::Keep,
            NOT_AVAILABLE => self.variant.on_not_available,
            _ => self.variant.on_word,
        };
        if action == OnWord::Null {
            self.nulls.validity.get_or_insert_with(|| MutableBitmap::from_len_set(self.texts.len())).set(row, false);
            let stored_as_value = matches!(self.texts, Texts::Views(views) if views.get(row).is_some());
            self.nulls.spelled += usize::from(!raw.is_empty() || stored_as_value);
        }
        if action == OnWord::Reconsider { Err(Halt::WrongGuess) } else { Ok(action == OnWord::Null) }
    }

    #[cold]
    fn misfit(&self, cell: &[u8]) -> Halt {
        if self.variant.typing != Typing::Declared {
            return Halt::WrongGuess;
        }
        Error::new(
            crate::ErrorKind::Unsupported,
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
        (Values::Time { ticks, nanos_per_tick: coarse }, Reading::Time { nanos_per_tick, .. })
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
