//! Numbers in text, read without losing a digit.
//!
//! [`parse`] reads the usual integers and decimals in one pass, with no allocation. All else takes a slow
//! path, which keeps the digits of a number that no double stands for.

use serde::{Deserialize, Serialize};

/// The powers of ten that a double holds exactly.
const POWERS_OF_TEN: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];
const POWERS_OF_FIVE: [u64; 23] = {
    let mut powers = [1; 23];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 5;
        index += 1;
    }
    powers
};
/// Every decimal below this, whatever its point, has a double of its own.
const SAFE_MANTISSA: u64 = 1_000_000_000_000_000;
/// From this length on, `+` and digits is a telephone number, whose sign is content.
const SHORTEST_TELEPHONE: usize = 7;

/// The character between the whole and the fractional part of numbers in text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Number {
    /// Written with no point or exponent.
    Int(i64),
    Float(f64),
    /// A decimal that is no double: the nearest one, and the digits in plain notation.
    Exact(f64, Box<str>),
}

impl Number {
    pub fn from_decimal(mantissa: i128, scale: usize) -> Self {
        match POWERS_OF_TEN.get(scale) {
            Some(power) if mantissa.unsigned_abs() < u128::from(SAFE_MANTISSA) => {
                Self::Float(mantissa as i64 as f64 / power)
            }
            _ => Self::from_digits(itoa::Buffer::new().format(mantissa), scale),
        }
    }

    /// An integer as Rust prints it, divided by `10^scale`.
    pub fn from_digits(mantissa: &str, scale: usize) -> Self {
        let digits = mantissa.trim_start_matches('-');
        long_decimal(digits.len() < mantissa.len(), digits.as_bytes(), -(scale as i64), true)
            .unwrap_or(Self::Float(0.0))
    }

    /// The nearest double, and the digits if that is not the number itself.
    #[inline]
    pub fn into_float(self) -> (f64, Option<Box<str>>) {
        match self {
            Self::Int(value) => {
                let nearest = value as f64;
                if as_integer(nearest) == Some(value) {
                    (nearest, None)
                } else {
                    (nearest, Some(value.to_string().into()))
                }
            }
            Self::Float(value) => (value, None),
            Self::Exact(nearest, digits) => (nearest, Some(digits)),
        }
    }
}

/// The value, if it is whole and fits.
#[inline]
pub(crate) fn as_integer(value: f64) -> Option<i64> {
    let whole = value as i64;
    // The cast saturates, and `i64::MAX` rounds up to a double that is out of range.
    if whole as f64 == value && whole != i64::MAX { Some(whole) } else { None }
}

/// The double that a single-precision float is written as, so that `0.1` is the same in both.
pub(crate) fn widen_float(value: f32) -> f64 {
    fast_float2::parse(zmij::Buffer::new().format(value)).unwrap_or(f64::from(value))
}

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Appends the leading digits of `text` to `mantissa`, wrapping, and counts them.
#[inline(always)]
fn take_digits(text: &[u8], mantissa: &mut u64) -> usize {
    let mut taken = 0;
    while let Some(value) = text[taken..].first_chunk().and_then(|eight| eight_digits(u64::from_le_bytes(*eight))) {
        *mantissa = mantissa.wrapping_mul(100_000_000).wrapping_add(value);
        taken += 8;
    }
    // A loop would end after a different number of turns for each cell, which the processor cannot foresee.
    let left = text.len() - taken;
    if left < 8
        && let Some(last) = text.last_chunk()
    {
        let earlier = u64::MAX >> (8 * left);
        if let Some(value) = eight_digits(u64::from_le_bytes(*last) & !earlier | ZEROS & earlier) {
            *mantissa = mantissa.wrapping_mul(POWERS_OF_FIVE[left] << left).wrapping_add(value);
            return text.len();
        }
    }
    while let Some(digit) = text.get(taken).map(|byte| byte.wrapping_sub(b'0')).filter(|digit| *digit < 10) {
        *mantissa = mantissa.wrapping_mul(10).wrapping_add(u64::from(digit));
        taken += 1;
    }
    taken
}

/// Four to eight bytes, after as many zeros as make them eight.
#[inline(always)]
fn padded_to_eight(text: &[u8]) -> Option<u64> {
    let missing = 8_usize.checked_sub(text.len())?;
    // The two overlap, and agree where they do.
    let [first, last] = [text.first_chunk()?, text.last_chunk()?].map(|four| u64::from(u32::from_le_bytes(*four)));
    Some(ZEROS >> 32 >> (32 - 8 * missing) | first << (8 * missing) | last << 32)
}

/// Reads four to eight bytes of digits, with or without a point, as one word. `None` for anything else.
#[inline(always)]
fn parse_short(unsigned: &[u8], negative: bool) -> Option<Number> {
    let word = padded_to_eight(unsigned)?;
    if unsigned[0] == b'0' && unsigned[1] != b'.' {
        return None;
    }
    // Every digit has this bit, and a point does not.
    let marks = !word & u64::from_le_bytes([0x10; 8]);
    if marks == 0 {
        let size = eight_digits(word)? as i64;
        return Some(Number::Int(if negative { -size } else { size }));
    }
    let bits_before = marks.trailing_zeros() & !7;
    if (word >> bits_before) as u8 != b'.' {
        return None;
    }
    // The whole part moves up over the point, and a zero takes its place.
    let whole = word & !(u64::MAX << bits_before);
    let fraction = word & (u64::MAX << 8 << bits_before);
    let mantissa = eight_digits(fraction | whole << 8 | u64::from(b'0'))?;
    let size = mantissa as i64 as f64 / POWERS_OF_TEN[7 - bits_before as usize / 8];
    Some(Number::Float(with_sign(size, negative)))
}

/// Converts eight digits at once, by pairs, then fours.
#[inline]
fn eight_digits(word: u64) -> Option<u64> {
    let digits = word.wrapping_sub(0x3030_3030_3030_3030);
    if (word.wrapping_add(0x4646_4646_4646_4646) | digits) & 0x8080_8080_8080_8080 != 0 {
        return None;
    }
    let pairs = (digits.wrapping_mul(10) + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff)
}

/// Reads a number with a decimal point and no grouping. Leading zeros make it no number.
#[inline(always)]
pub(crate) fn parse(text: &[u8]) -> Option<Number> {
    let negative = *text.first()? == b'-';
    let unsigned = &text[usize::from(negative)..];
    if let Some(number) = parse_short(unsigned, negative) {
        return Some(number);
    }
    let mut mantissa = 0;
    let whole = take_digits(unsigned, &mut mantissa);
    // Any 18 digits fit an `i64`.
    if whole == 0 || whole > 18 {
        return parse_uncommon(text);
    }
    if whole > 1 && unsigned[0] == b'0' {
        return None;
    }
    let Some((b'.', fraction)) = unsigned[whole..].split_first() else {
        let value = mantissa as i64;
        return if whole == unsigned.len() {
            Some(Number::Int(if negative { -value } else { value }))
        } else {
            parse_uncommon(text)
        };
    };
    let scale = take_digits(fraction, &mut mantissa);
    // The mantissa holds any 19 digits. The zeros that lead `0.00123` take no room in it.
    let zeros = || unsigned.iter().take_while(|byte| matches!(byte, b'0' | b'.')).count().saturating_sub(1);
    let fits = whole + scale <= 19 || whole + scale <= 19 + zeros();
    if scale < fraction.len() || scale >= POWERS_OF_TEN.len() || !fits {
        return parse_uncommon(text);
    }
    let size = if mantissa < SAFE_MANTISSA {
        mantissa as i64 as f64 / POWERS_OF_TEN[scale]
    } else {
        match double_spelled_as(mantissa, scale) {
            Some(size) => size,
            None => return parse_uncommon(text),
        }
    };
    Some(Number::Float(with_sign(size, negative)))
}

/// Signs come in no order, so a branch here would often be guessed wrong.
#[inline(always)]
fn with_sign(size: f64, negative: bool) -> f64 {
    f64::from_bits(size.to_bits() | u64::from(negative) << 63)
}

/// The double nearest to `mantissa / 10^scale`, if printing it to `scale` places gives those
/// digits back. `None` also where that cannot be settled in 64 bits.
#[inline]
fn double_spelled_as(mantissa: u64, scale: usize) -> Option<f64> {
    const HIDDEN_BIT: u64 = 1 << 52;
    // Two roundings leave the estimate at most two steps from the nearest double.
    let estimate = (mantissa as f64 / POWERS_OF_TEN[scale]).to_bits();
    let significand = estimate % HIDDEN_BIT + HIDDEN_BIT;
    let shift = 1075 - (estimate >> 52) as i32 - scale as i32;
    if !(1..63).contains(&shift) || !(HIDDEN_BIT + 3..2 * HIDDEN_BIT - 3).contains(&significand) {
        return None;
    }
    // Scaled by 10^scale * 2^shift, both numbers are integers and doubles are `step` apart. They differ by a few
    // steps at most, so the bits that overflow are the same in both.
    let step = POWERS_OF_FIVE[scale] as i64;
    let error = (mantissa << shift).wrapping_sub(significand.wrapping_mul(step as u64)) as i64;
    let passed = |half_steps: i64| i64::from(2 * error > half_steps * step);
    let steps = passed(-3) + passed(-1) + passed(1) + passed(3) - 2;
    let error = (error - steps * step).abs();
    if 2 * error < step && error <= 1 << (shift - 1) {
        Some(f64::from_bits(estimate.wrapping_add_signed(steps)))
    } else {
        None
    }
}

/// Reads what has a plus or a typographic minus, an exponent, no whole part or many digits, and infinity.
#[cold]
fn parse_uncommon(text: &[u8]) -> Option<Number> {
    let (sign, unsigned) = match text {
        [sign @ (b'-' | b'+'), rest @ ..] => (*sign, rest),
        // U+2212, the minus sign.
        [0xe2, 0x88, 0x92, rest @ ..] => (b'-', rest),
        _ => (0, text),
    };
    let negative = sign == b'-';
    if unsigned.eq_ignore_ascii_case(b"inf") || unsigned.eq_ignore_ascii_case(b"infinity") {
        return Some(Number::Float(if negative { f64::NEG_INFINITY } else { f64::INFINITY }));
    }
    let digit_run = |text: &'_ [u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let (whole, rest) = unsigned.split_at(digit_run(unsigned));
    let plain = rest.is_empty();
    let (fraction, rest) = match rest.strip_prefix(b".") {
        Some(after_point) => after_point.split_at(digit_run(after_point)),
        None => (&[][..], rest),
    };
    let exponent: i16 = match rest {
        [] => 0,
        [b'e' | b'E', exponent @ ..] => {
            str::from_utf8(exponent).ok()?.parse().ok().filter(|e| (-400..=400).contains(e))?
        }
        _ => return None,
    };
    let telephone = sign == b'+' && plain && whole.len() >= SHORTEST_TELEPHONE;
    if whole.len() + fraction.len() == 0 || (whole.len() > 1 && whole[0] == b'0') || telephone {
        return None;
    }
    if plain
        && let Some(size) = str::from_utf8(whole).ok().and_then(|digits| digits.parse::<i128>().ok())
        && let Ok(value) = i64::try_from(if negative { -size } else { size })
    {
        return Some(Number::Int(value));
    }
    long_decimal(negative, &[whole, fraction].concat(), i64::from(exponent) - fraction.len() as i64, rest.is_empty())
}

/// Reads `digits * 10^exponent`. It is a double if that double prints as the same digits, which
/// holds for the shortest spelling and for `%.17g` alike. A whole number written out in full
/// (`written_out`) must match to its last zero.
fn long_decimal(negative: bool, digits: &[u8], exponent: i64, written_out: bool) -> Option<Number> {
    let padded = str::from_utf8(digits).ok()?.trim_start_matches('0');
    let digits = padded.trim_end_matches('0');
    if digits.is_empty() {
        return Some(Number::Float(0.0));
    }
    let exponent = exponent + (padded.len() - digits.len()) as i64;
    let point = digits.len() as i64 + exponent;
    let unsigned = if exponent >= 0 {
        format!("{digits}{}", "0".repeat(exponent as usize))
    } else if point > 0 {
        format!("{}.{}", &digits[..point as usize], &digits[point as usize..])
    } else {
        format!("0.{}{digits}", "0".repeat(-point as usize))
    };
    let size = fast_float2::parse::<f64, _>(&unsigned).ok()?.min(f64::MAX);
    let is_double = if exponent >= 0 && written_out {
        format!("{size:.0}") == unsigned
    } else {
        // A double has at most 767 significant digits. The shortest spelling is asked for
        // separately because, beside a power of two, it need not be the nearest.
        let spells = |printed: String| printed.replace('.', "") == format!("{digits}e{}", point - 1);
        digits.len() < 768 && (spells(format!("{size:e}")) || spells(format!("{size:.*e}", digits.len() - 1)))
    };
    let nearest = if negative { -size } else { size };
    if is_double {
        return Some(Number::Float(nearest));
    }
    let signed = if negative { format!("-{unsigned}") } else { unsigned };
    Some(Number::Exact(nearest, signed.into()))
}

/// Reads a number that may have a decimal comma, or digits in groups.
pub(crate) fn parse_marked(text: &[u8], mark: DecimalMark) -> Option<Number> {
    let (point, other) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let mut copy = [0; 32];
    if text.len() <= copy.len()
        && text.iter().all(|byte| byte.is_ascii_digit() || *byte == b'-' || *byte == point as u8)
    {
        // A short number without groups needs only its mark changed, and no allocation.
        for (copied, &byte) in copy.iter_mut().zip(text) {
            *copied = if byte == b',' { b'.' } else { byte };
        }
        return parse(&copy[..text.len()]);
    }
    let text = str::from_utf8(text).ok()?;
    let (whole, fraction) = match text.split_once(point) {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (text, None),
    };
    let unsigned = whole.trim_start_matches(['-', '+', '\u{2212}']);
    let mut plain = String::from(&whole[..whole.len() - unsigned.len()]);
    match unsigned.chars().find(|c| [other, ' ', '\'', '\u{2019}', '\u{a0}', '\u{202f}'].contains(c)) {
        None => plain.push_str(unsigned),
        Some(separator) => {
            let groups: Vec<&str> = unsigned.split(separator).collect();
            if !is_well_grouped(&groups, separator) {
                return None;
            }
            plain.extend(groups);
        }
    }
    if let Some(fraction) = fraction {
        plain.push('.');
        plain.push_str(fraction);
    }
    parse(plain.as_bytes())
}

/// Whether these are the digit groups of one number, as in `1,234,567`.
fn is_well_grouped(groups: &[&str], separator: char) -> bool {
    let [first, middle @ .., last] = groups else { return false };
    let middle_has_width = |width: usize| middle.iter().all(|group| group.len() == width);
    // Groups of two are the lakhs and crores of South Asia.
    let is_even = middle_has_width(3) || (separator == ',' && middle_has_width(2));
    let is_digits = groups.iter().all(|group| group.bytes().all(|byte| byte.is_ascii_digit()));
    is_even && is_digits && last.len() == 3 && (1..=3).contains(&first.len()) && !first.starts_with('0')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn read(text: &str) -> Option<Number> {
        parse(text.as_bytes())
    }

    #[test]
    fn codes_are_not_numbers() {
        for text in ["007", "-01", "00.5", "+4915112345", "1e999", "1.2.3", "-", ".", "1e", "0x1f", "1_000", "nan"] {
            assert_eq!(read(text), None, "{text}");
        }
        assert_eq!(read("0.0000000000000000000.0"), None);
    }

    #[test]
    fn no_digit_is_lost() {
        for text in ["70000000000000000001", "31000000000000421.15", "-0.12345678901234567891", "9007199254740993.5"] {
            assert!(matches!(read(text), Some(Number::Exact(_, digits)) if &*digits == text), "{text}");
        }
        assert_eq!(read("-9223372036854775808"), Some(Number::Int(i64::MIN)));
        assert_eq!(read("31000000000000421.150"), read("31000000000000421.15"));
        assert_eq!(Some(Number::from_decimal(3_100_000_000_000_042_115, 2)), read("31000000000000421.15"));
    }

    #[test]
    fn notations_agree() {
        for (text, mark) in [
            ("1,234,567.5", DecimalMark::Point),
            ("12,34,567.50", DecimalMark::Point),
            ("1'234'567.5", DecimalMark::Point),
            ("1.234.567,5", DecimalMark::Comma),
            ("1\u{a0}234\u{a0}567,5", DecimalMark::Comma),
        ] {
            assert_eq!(parse_marked(text.as_bytes(), mark), Some(Number::Float(1_234_567.5)), "{text}");
        }
        assert_eq!(parse_marked(b"1,23", DecimalMark::Point), None);
        assert_eq!(parse_marked(b"1.5", DecimalMark::Comma), None);
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(4000))]

        #[test]
        fn every_usual_spelling_of_a_double_is_that_double(unit in -1.0..1.0f64, power in -12..15i32) {
            let value = unit * 10f64.powi(power);
            for text in [format!("{value:?}"), format!("{value:e}"), format!("{value:.16e}"), format!("{value:.18e}")] {
                prop_assert_eq!(read(&text), Some(Number::Float(value)), "{}", text);
            }
        }

        #[test]
        fn short_texts_agree_with_the_general_path(text in "-?[0-9]{0,8}[-0-9./,: eE*]?[0-9]{0,4}") {
            let canonical = |number: Option<Number>| number.map(Number::into_float);
            prop_assert_eq!(canonical(read(&text)), canonical(parse_uncommon(text.as_bytes())));
        }

        #[test]
        fn the_fast_path_agrees_with_the_general_one(text in "-?(0|[1-9][0-9]{0,17})\\.0{0,3}[0-9]{0,18}") {
            let canonical = |number: Option<Number>| number.map(Number::into_float);
            prop_assert_eq!(canonical(read(&text)), canonical(parse_uncommon(text.as_bytes())));
        }
    }
}
