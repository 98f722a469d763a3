//! What publishers write beside a number, or in its place: a currency, a unit, a flag, a mark for "missing".
//!
//! Only what cannot well be part of a code counts. So `5 km` is a number, and `5B` is text.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_64;

use super::trial::{Example, Position};
use crate::model::{Fingerprint, Notation};

/// Those that end in another come first.
const CURRENCIES: [&str; 25] = [
    "US$", "CA$", "AU$", "NZ$", "HK$", "A$", "C$", "R$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₪", "₦", "₱",
    "฿", "₫", "元", "円", "zł",
];
/// These count only with a space between them and the number.
const CURRENCY_CODES: [&str; 16] =
    ["USD", "EUR", "GBP", "JPY", "CHF", "CNY", "CAD", "AUD", "INR", "BRL", "SEK", "NOK", "DKK", "PLN", "kr", "Kč"];
/// Those of one letter count only after a space.
const UNITS: [&str; 45] = [
    "%", "‰", "°C", "°F", "°", "mg", "g", "kg", "t", "oz", "lb", "lbs", "mm", "cm", "m", "km", "ft", "mi", "m²", "m2",
    "km²", "ha", "ml", "mL", "l", "L", "ms", "s", "sec", "min", "h", "days", "years", "km/h", "mph", "m/s", "hPa",
    "ppm", "kW", "kWh", "MWh", "kB", "KB", "MB", "GB",
];
/// The letters of the flags of Eurostat and others: break, confidential, estimated, provisional and so on.
const FLAG_LETTERS: &str = "bcdefnpruz";

/// Whether it stands for a number that is not known, as `.` does at FRED and `:` at Eurostat.
pub(super) fn is_missing_mark(cell: &[u8]) -> bool {
    const MARKS: [&str; 20] = [
        ".", "..", "...", "…", ":", "-", "--", "---", "–", "—", "?", "*", "***", "n.a.", "[x]", "[c]", "[z]", "(NA)",
        "(D)", "(X)",
    ];
    let Ok(text) = str::from_utf8(cell) else { return false };
    MARKS.contains(&text) || text.strip_prefix(": ").is_some_and(is_flag_word)
}

fn is_flag_word(word: &str) -> bool {
    (1..=3).contains(&word.len()) && word.chars().all(|letter| FLAG_LETTERS.contains(letter))
}

/// A cell, taken apart. Whether `number` is one is left to its parser.
pub(super) struct Undressed<'a> {
    pub number: Cow<'a, [u8]>,
    unit: Option<&'static str>,
    is_flagged: bool,
    /// A loss in brackets, as accountants write it.
    is_bracketed: bool,
}

impl<'a> Undressed<'a> {
    #[inline]
    pub fn of(cell: &'a [u8]) -> Self {
        let bare = Self { number: cell.into(), unit: None, is_flagged: false, is_bracketed: false };
        let is_bare = cell.first().is_some_and(u8::is_ascii_digit)
            && cell.last().is_some_and(u8::is_ascii_digit)
            && !cell.ends_with(b"m2");
        match str::from_utf8(cell) {
            Ok(text) if !is_bare => Self::of_text(text).unwrap_or(bare),
            _ => bare,
        }
    }

    /// `None` if it has nothing that is known.
    fn of_text(text: &'a str) -> Option<Self> {
        let unflagged = without_flag(text);
        let rest = unflagged.unwrap_or(text);
        let bracketed = rest.strip_prefix('(').and_then(|inner| inner.strip_suffix(')'));
        let after_minus = rest.strip_prefix('-');
        let unsigned = bracketed.or(after_minus).unwrap_or(rest);
        let (digits, unit) = without_unit(unsigned).map_or((unsigned, None), |(digits, unit)| (digits, Some(unit)));
        // A lone `(1)` is more often a reference to a footnote.
        let is_bracketed = bracketed.is_some() && (unit.is_some() || digits.contains([',', '.']));
        if (unit.is_none() && unflagged.is_none() && !is_bracketed) || (bracketed.is_some() && !is_bracketed) {
            return None;
        }
        let is_negative = is_bracketed || after_minus.is_some();
        let number = if is_negative { format!("-{digits}").into_bytes().into() } else { digits.as_bytes().into() };
        Some(Self { number, unit, is_flagged: unflagged.is_some(), is_bracketed })
    }
}

/// `12 p`, `12 (p)`, `12 [p]`, `12*` or `12†`.
fn without_flag(text: &str) -> Option<&str> {
    let unstarred = text.trim_end_matches(['*', '†', '‡']);
    if unstarred.len() < text.len() {
        return Some(unstarred.trim_end());
    }
    let (rest, word) = text.rsplit_once(' ')?;
    let within = |open, close| word.strip_prefix(open)?.strip_suffix(close);
    let word = within('(', ')').or(within('[', ']')).unwrap_or(word);
    if is_flag_word(word) { Some(rest) } else { None }
}

fn without_unit(text: &str) -> Option<(&str, &'static str)> {
    let is_space = |letter: char| letter.is_whitespace();
    let before = |sign: &'static str| Some((text.strip_prefix(sign)?, sign));
    let after = |sign: &'static str| Some((text.strip_suffix(sign)?, sign));
    let ends_in_digit = |(rest, _): &(&str, &str)| rest.trim_end().ends_with(|letter: char| letter.is_ascii_digit());
    let is_apart = |(rest, unit): &(&str, &str)| rest.ends_with(is_space) || unit.len() > 1 || *unit == "%";

    let currency = CURRENCIES.into_iter().find_map(|sign| before(sign).or(after(sign)));
    let code = || {
        let spaced = |code| {
            before(code)
                .filter(|(rest, _)| rest.starts_with(is_space))
                .or(after(code).filter(|(rest, _)| rest.ends_with(is_space)))
        };
        CURRENCY_CODES.into_iter().find_map(spaced)
    };
    let unit = || UNITS.into_iter().filter_map(after).find(|found| ends_in_digit(found) && is_apart(found));
    currency.or_else(code).or_else(unit).map(|(rest, unit)| (rest.trim(), unit))
}

/// What a column's cells have beside their numbers. It merges in any order.
#[derive(Debug, Clone, Default)]
pub(super) struct Dress {
    /// The first cell with each unit, or with none. Zero needs none, and is not listed.
    units: Vec<(Option<&'static str>, Example)>,
    flags: Option<u64>,
    first_mark: Option<Example>,
    has_brackets: bool,
}

impl Dress {
    pub fn observe_mark(&mut self, cell: &[u8], position: Position) {
        self.first_mark.get_or_insert_with(|| Example::new(position, cell));
    }

    pub fn observe(&mut self, undressed: &Undressed<'_>, cell: &[u8], position: Position) {
        let is_bare_zero = undressed.unit.is_none() && cell == b"0";
        if !is_bare_zero && self.units.iter().all(|(unit, _)| *unit != undressed.unit) {
            self.units.push((undressed.unit, Example::new(position, cell)));
        }
        if undressed.is_flagged {
            self.flags = Some(self.flags.unwrap_or(0).wrapping_add(xxh3_64(cell)));
        }
        self.has_brackets |= undressed.is_bracketed;
    }

    pub fn merge(&mut self, other: Self) {
        self.units.extend(other.units);
        self.units.sort();
        self.units.dedup_by_key(|(unit, _)| *unit);
        if let Some(flags) = other.flags {
            self.flags = Some(self.flags.unwrap_or(0).wrapping_add(flags));
        }
        self.first_mark = self.first_mark.take().into_iter().chain(other.first_mark).min();
        self.has_brackets |= other.has_brackets;
    }

    pub fn is_plain(&self) -> bool {
        self.first_mark.is_none() && !self.has_brackets && self.notation().is_plain() && self.units.len() <= 1
    }

    /// The cell that keeps the column from being numbers: one in a second unit, or a mark where there is no number.
    pub fn objection(&self, has_numbers: bool) -> Option<Example> {
        let mut firsts: Vec<&Example> = self.units.iter().map(|(_, example)| example).collect();
        firsts.sort();
        if has_numbers { firsts.get(1).copied().cloned() } else { self.first_mark.clone() }
    }

    pub fn notation(&self) -> Notation {
        let unit = self.units.iter().find_map(|(unit, _)| *unit);
        Notation { unit: unit.map(String::from), flags: self.flags.map(Fingerprint), are_codes: false }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apart(cell: &str) -> String {
        let Undressed { number, unit, is_flagged, .. } = Undressed::of(cell.as_bytes());
        format!(
            "{}|{}{}",
            String::from_utf8_lossy(&number),
            unit.unwrap_or_default(),
            if is_flagged { "|flag" } else { "" }
        )
    }

    #[test]
    fn a_number_is_taken_out_of_its_dress() {
        for (cell, expected) in [
            ("$1,234.50", "1,234.50|$"),
            ("-US$ 5", "-5|US$"),
            ("($12)", "-12|$"),
            ("(1,200)", "-1,200|"),
            ("12,5\u{a0}€", "12,5|€"),
            ("EUR 7", "7|EUR"),
            ("-3.5%", "-3.5|%"),
            ("80km", "80|km"),
            ("5 m", "5|m"),
            ("12.5 ep", "12.5||flag"),
            ("4%*", "4|%|flag"),
        ] {
            assert_eq!(apart(cell), expected);
        }
    }

    #[test]
    fn codes_and_words_stay_whole() {
        for cell in ["5B", "5m", "12 A", "(1)", "EUR7", "plum", "-7"] {
            assert_eq!(apart(cell), format!("{cell}|"));
        }
    }
}
