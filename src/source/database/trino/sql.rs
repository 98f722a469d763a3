//! Pieces of Trino's SQL: quoting, arrays of any length, and what can be read out of a cell or a row of cells.

use crate::text::enclosed;

/// The sign bit of a `bigint`.
pub(crate) const SIGN: &str = "BIGINT '-9223372036854775808'";
/// `ARRAY[…]` takes at most 254 items.
const MOST_ITEMS: usize = 200;

pub(crate) fn name(name: &str) -> String {
    enclosed(name, '"')
}

pub(crate) fn text(text: &str) -> String {
    enclosed(text, '\'')
}

pub(crate) fn double(value: f64) -> String {
    format!("{value:e}")
}

/// `item_type` is that of an empty one.
pub(crate) fn array(items: &[String], item_type: &str) -> String {
    let chunks: Vec<String> = items.chunks(MOST_ITEMS).map(|chunk| format!("ARRAY[{}]", chunk.join(", "))).collect();
    match &chunks[..] {
        [] => format!("CAST(ARRAY[] AS array({item_type}))"),
        [only] => only.clone(),
        _ => format!("({})", chunks.join(" || ")),
    }
}

/// A constant of any size, such as `array(array(double))`. The engine works it out once.
pub(crate) fn constant(value: &impl serde::Serialize, of_type: &str) -> String {
    format!("CAST(JSON {} AS {of_type})", text(&serde_json::to_string(value).unwrap_or_default()))
}

/// `body`, in which `name` stands for `value`.
pub(crate) fn with(name: &str, value: &str, body: &str) -> String {
    format!("transform(ARRAY[{value}], {name} -> {body})[1]")
}

/// Without the spaces that pad it, as [`trim`](crate::model::value::trim) has them.
pub(crate) fn trimmed(text: &str) -> String {
    format!(r"trim(BOTH U&' \0009\000A\000C\000D\00A0' FROM {text})")
}

/// A single as the double of its shortest decimal. A cast to text would keep only seven digits.
pub(super) fn shortest(single: &str) -> String {
    format!("TRY_CAST(format('%s', {single}) AS double)")
}

pub(crate) fn is_text(cell: &str) -> String {
    format!("{cell} >= '3'")
}

/// The cell, with a text [`trimmed`].
pub(crate) fn unpadded(cell: &str) -> String {
    format!("IF({}, '3' || {}, {cell})", is_text(cell), trimmed(&format!("substr({cell}, 2)")))
}

/// The bytes of an array of cells. No two arrays have the same, since a cell never begins with the separator.
fn bytes_of_row(cells: &str) -> String {
    format!(r"to_utf8(array_join(transform({cells}, c -> replace(c, U&'\001F', U&'\001F\001F')), U&'\001F'))")
}

/// A `bigint`. It is stored in profiles, so it must never change.
pub(crate) fn hash_of_row(cells: &str) -> String {
    format!("from_big_endian_64(xxhash64({}))", bytes_of_row(cells))
}

/// 128 bits, since among billions of keys some hashes of 64 would collide.
pub(crate) fn wide_hash_of_row(cells: &str) -> String {
    format!("murmur3({})", bytes_of_row(cells))
}

/// A double from 0 up to 1, as good as drawn at random.
pub(crate) fn lot(hash: &str) -> String {
    format!("bitwise_right_shift({hash}, 11) / 9007199254740992e0")
}

/// The least `count` values of a group come from two aggregations: `min` within each of these buckets of a hash, and then
/// [`least_of`] the buckets. Two of them seldom share a bucket. `min(…, n)` would be exact, but garbles texts in Trino 434.
pub(crate) fn bucket(hash: &str) -> String {
    format!("bitwise_and({hash}, 4095)")
}

pub(crate) fn least_of(value: &str, count: usize) -> String {
    format!("slice(array_sort(array_agg({value}) FILTER (WHERE {value} IS NOT NULL)), 1, {count})")
}

/// It cannot overflow. Its low 64 bits are the wrapping sum.
pub(crate) fn sum_of_hashes(hash: &str) -> String {
    format!("sum(CAST({hash} AS decimal(19, 0)))")
}

fn sort_key(cell: &str) -> String {
    format!("from_big_endian_64(from_hex(substr({cell}, 2, 16)))")
}

/// The whole seconds since 1970 of a cell that holds a time.
pub(crate) fn seconds(cell: &str) -> String {
    format!("bitwise_xor({}, {SIGN})", sort_key(cell))
}

/// What the time has beyond those.
pub(crate) fn nanos(cell: &str) -> String {
    format!("CAST(substr({cell}, 18) AS bigint)")
}

/// The nearest double of a number, or a time in seconds. Null for any other cell.
pub(crate) fn number(cell: &str) -> String {
    let (key, seconds, nanos) = (sort_key(cell), seconds(cell), nanos(cell));
    // Whole microseconds are divided once, which rounds them as the local profiler does.
    format!(
        "CASE substr({cell}, 1, 1) \
         WHEN '1' THEN from_ieee754_64(to_big_endian_64(bitwise_xor({key}, IF({cell} >= '18', {SIGN}, -1)))) \
         WHEN '2' THEN CASE WHEN substr({cell}, 18) = '000000000' THEN {seconds} \
         WHEN substr({cell}, 24) = '000' THEN ({seconds} * 1e6 + {nanos} / 1000) / 1e6 \
         ELSE {seconds} + {nanos} / 1e9 END END"
    )
}

/// The same to 18 decimal places. Null from 1e20 on. `nearest` is the cell's [`number`].
pub(crate) fn exact_number(cell: &str, nearest: &str) -> String {
    let (seconds, nanos) = (seconds(cell), nanos(cell));
    format!(
        "CASE WHEN length({cell}) = 17 THEN TRY_CAST({nearest} AS decimal(38, 18)) \
         WHEN {cell} < '2' THEN TRY_CAST(substr({cell}, 18) AS decimal(38, 18)) \
         WHEN {cell} < '3' THEN {seconds} + CAST({nanos} AS decimal(9, 0)) * 0.000000001 END"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_or_a_text_cannot_end_its_own_quotes() {
        assert_eq!(name(r#"a"; drop"#), r#""a""; drop""#);
        assert_eq!(text(r"it's \'"), r"'it''s \'''");
    }

    #[test]
    fn a_long_array_is_joined_from_short_ones() {
        let array = array(&vec!["1".to_owned(); 401], "bigint");
        assert_eq!(array.split(" || ").map(|part| part.matches('1').count()).collect::<Vec<_>>(), [200, 200, 1]);
    }
}
