//! The local hash of a number or a time, in SQL, so that such a column's fingerprint compares with that of a file.
//!
//! Trino raises an error where a `bigint` overflows, so products and sums that wrap are put together from parts.

use crate::model::value::hash::{Hasher, MIX_FACTORS, MIX_SHIFTS};
use crate::source::sql::{self, SIGN};

fn literal(bits: u64) -> String {
    format!("BIGINT '{}'", bits.cast_signed())
}

/// A query with the columns of `table`, which has a cell in `value` and its nearest double in `number`, and with the
/// cell's hash in `local_hash`. That is null for text, for a decimal that is no double, and for a time before 1685 or
/// after 2255.
pub(super) fn with_local_hash(table: &str) -> String {
    let shifted = |bits: &str, shift: u32| format!("bitwise_xor({bits}, bitwise_right_shift({bits}, {shift}))");
    let steps = [
        ("seeded", seeded()),
        ("shifted_once", shifted("seeded", MIX_SHIFTS[0])),
        ("mixed_once", wrapping_product("shifted_once", MIX_FACTORS[0])),
        ("shifted_twice", shifted("mixed_once", MIX_SHIFTS[1])),
        ("mixed_twice", wrapping_product("shifted_twice", MIX_FACTORS[1])),
        ("local_hash", shifted("mixed_twice", MIX_SHIFTS[2])),
    ];
    let mut from = table.to_owned();
    for (name, step) in steps {
        from = format!("(SELECT *, {step} AS {name}\n  FROM {from})");
    }
    format!("SELECT * FROM {from}")
}

/// What [`Hasher::cell`] mixes.
fn seeded() -> String {
    let Hasher { int, float, time, .. } = Hasher::FIRST;
    let nanos = format!("({} * 1000000000 + {})", sql::seconds("value"), sql::nanos("value"));
    // Two numbers of opposite signs add up without overflow, and flipping a sign bit twice changes no wrapping sum.
    let wrapping_sum = |is_negative: bool, addend: u64| {
        let flip = if is_negative == (addend.cast_signed() < 0) { SIGN } else { "0" };
        format!("bitwise_xor(bitwise_xor({nanos}, {flip}) + {}, {flip})", literal(addend))
    };
    format!(
        "CASE WHEN value >= '2' THEN IF(abs(number) < 9e9, IF(value < '28', {}, {}))
    WHEN length(value) > 17 THEN bitwise_xor(TRY_CAST(substr(value, 18) AS bigint), {int})
    WHEN number = floor(number) AND abs(number) < 1e18 THEN bitwise_xor(CAST(number AS bigint), {int})
    ELSE bitwise_xor(from_big_endian_64(to_ieee754_64(number)), {}) END",
        wrapping_sum(true, (!time).wrapping_mul(time)),
        wrapping_sum(false, time.wrapping_mul(time)),
        literal(float),
        int = literal(int),
    )
}

/// Long multiplication with three digits of 22 bits.
fn wrapping_product(bits: &str, factor: u64) -> String {
    const MASK: u64 = (1 << 22) - 1;
    let [x0, x1, x2] = [0, 22, 44].map(|shift| format!("bitwise_and(bitwise_right_shift({bits}, {shift}), {MASK})"));
    let [f0, f1, f2] = [0, 22, 44].map(|shift| factor >> shift & MASK);
    let low = format!("{x0} * {f0}");
    let middle = format!("bitwise_right_shift({low}, 22) + {x0} * {f1} + {x1} * {f0}");
    let high = format!("bitwise_right_shift({middle}, 22) + {x0} * {f2} + {x1} * {f1} + {x2} * {f0}");
    format!(
        "bitwise_or(bitwise_and({low}, {MASK}) + bitwise_left_shift(bitwise_and({middle}, {MASK}), 22), bitwise_left_shift({high}, 44))"
    )
}
