//! How finely a number is written.

/// A number's shortest scientific notation: 0.0125 has three digits and the exponent -2.
pub(in crate::detect) struct Digits {
    pub count: i32,
    pub exponent: i32,
}

impl Digits {
    pub fn of(value: f64) -> Self {
        let text = format!("{:e}", value.abs());
        let (mantissa, exponent) = text.split_once('e').unwrap_or_default();
        Self {
            count: mantissa.bytes().filter(u8::is_ascii_digit).count() as i32,
            exponent: exponent.parse().unwrap_or(0),
        }
    }
}

/// The power of ten of the last digit that is not a zero: -2 for 1.25, and 2 for 300.
pub(in crate::detect) fn last_place(value: f64) -> i32 {
    let digits = Digits::of(value);
    digits.exponent - digits.count + 1
}

/// Rounded to this many significant digits.
pub(in crate::detect) fn to_digits(value: f64, digits: usize) -> f64 {
    let decimals = digits - 1;
    format!("{value:.decimals$e}").parse().unwrap_or(value)
}
