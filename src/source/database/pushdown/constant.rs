//! Where a filter's constant lies among the values that a column can hold.
//!
//! Only such a value is ever sent, so the database has nothing to round, convert or refuse.

use bigdecimal::{BigDecimal, RoundingMode};

use super::column::Kind;
use super::dialect::Dialect;
use crate::model::value::literal::Literal;
use crate::model::value::time::{NANOS_PER_SECOND, SECONDS_PER_DAY};
use crate::model::value::{Cell, Family, number};

const NANOS_PER_DAY: i128 = SECONDS_PER_DAY as i128 * NANOS_PER_SECOND as i128;
const NANOS_PER_MICROSECOND: i128 = 1000;
/// From the year 2 to 9998. PostgreSQL's infinite times are read as days just outside.
const DAYS_SENT: std::ops::Range<i128> = -718_797..2_932_532;
/// Some databases take a longer number for a float.
const MOST_DIGITS: usize = 38;
/// A double holds every integer below this.
const WHOLE_DOUBLES: f64 = (1u64 << 53) as f64;

/// Each holds SQL.
pub(super) enum Place {
    At(String),
    /// Between this value and the next that the column can hold.
    After(String),
    /// The values that may be equal to it are from `low` to `high`.
    Near {
        low: String,
        high: String,
    },
}

/// `None` if nothing safe can be said.
pub(super) fn place(literal: &Literal, kind: Kind, dialect: Dialect) -> Option<Place> {
    let number = literal.as_cell(Family::Number);
    match kind {
        Kind::Opaque => None,
        Kind::Bool => match number? {
            Cell::Int(0) => Some(Place::At("FALSE".into())),
            Cell::Int(1) => Some(Place::At("TRUE".into())),
            _ => None,
        },
        Kind::Exact { whole_digits, scale } => {
            let value = decimal(number?)?;
            let floor = value.with_scale_round(scale, RoundingMode::Floor).normalized();
            let fits = floor.abs() < BigDecimal::new(1.into(), -whole_digits);
            let mut sql = digits(&floor).filter(|_| fits)?;
            // Without a point, Trino takes no number beyond 64 bits.
            if dialect == Dialect::Trino && sql.parse::<i64>().is_err() {
                sql = format!("DECIMAL '{sql}'");
            }
            Some(if floor == value { Place::At(sql) } else { Place::After(sql) })
        }
        Kind::Numeric => digits(&decimal(number?)?).map(Place::At),
        Kind::Float { bits } => among_floats(number?, bits, dialect),
        Kind::Date => among_times(instant(literal)?, NANOS_PER_DAY, |day| dialect.date(day)),
        Kind::Timestamp { is_zoned } => {
            among_times(instant(literal)?, NANOS_PER_MICROSECOND, |time| dialect.timestamp(time, is_zoned))
        }
        Kind::TimestampAsText => {
            // A zone can move the written date by a day either way, and a day's times sort after its bare date.
            let instant = instant(literal)?;
            let [low, high] = [-1, 2].map(|days| dialect.date(instant + days * NANOS_PER_DAY));
            Some(Place::Near { low, high })
        }
        Kind::Text(_) => is_plain(&literal.text).then(|| Place::At(dialect.text(&literal.text))),
    }
}

/// A zero byte ends a statement, and a text that holds one is read in hexadecimal, after a `\x`.
pub(super) fn is_plain(text: &str) -> bool {
    !text.contains('\0') && !text.starts_with(r"\x")
}

fn decimal(number: Cell<'_>) -> Option<BigDecimal> {
    number.nearest().filter(|nearest| nearest.is_finite())?;
    number.to_decimal()
}

fn digits(value: &BigDecimal) -> Option<String> {
    Some(value.to_plain_string()).filter(|text| text.bytes().filter(u8::is_ascii_digit).count() <= MOST_DIGITS)
}

/// A float is read as the shortest decimal that stands for it, so that `0.1` equals the float that is nearest to it.
fn among_floats(number: Cell<'_>, bits: u8, dialect: Dialect) -> Option<Place> {
    const MAGNITUDES_SENT: std::ops::Range<f64> = 1e-30..1e30;
    let value = number.nearest().filter(|value| *value == 0.0 || MAGNITUDES_SENT.contains(&value.abs()))?;
    let (stored, read_as) =
        if bits == 32 { (f64::from(value as f32), number::widen_float(value as f32)) } else { (value, value) };
    let is_certain = match number {
        Cell::Int(_) => value.abs() < WHOLE_DOUBLES,
        // SQLite may round the last digit of a fraction otherwise.
        Cell::Float(_) => value.abs() < WHOLE_DOUBLES && dialect != Dialect::Sqlite,
        _ => false,
    };
    // With an exponent, it is a double to every database.
    if is_certain && read_as == value {
        return Some(Place::At(format!("{stored:e}")));
    }
    let margin = value.abs() * if bits == 32 { 1e-6 } else { 1e-14 };
    Some(Place::Near { low: format!("{:e}", value - margin), high: format!("{:e}", value + margin) })
}

fn instant(literal: &Literal) -> Option<i128> {
    match literal.as_cell(Family::Time)? {
        Cell::Time(nanos) if DAYS_SENT.contains(&nanos.div_euclid(NANOS_PER_DAY)) => Some(nanos),
        _ => None,
    }
}

fn among_times(nanos: i128, tick: i128, write: impl Fn(i128) -> String) -> Option<Place> {
    let floor = nanos - nanos.rem_euclid(tick);
    Some(if floor == nanos { Place::At(write(floor)) } else { Place::After(write(floor)) })
}
