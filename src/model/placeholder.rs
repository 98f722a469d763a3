//! The values that people and programs customarily write where they have none.

/// -1, 99, -999, 9999.9 and the like.
pub(crate) fn is_placeholder_number(value: f64) -> bool {
    const NINES: [f64; 13] = [
        99.0,
        99.9,
        99.99,
        999.0,
        999.9,
        999.99,
        9999.0,
        9999.9,
        9999.99,
        99_999.0,
        999_999.0,
        9_999_999.0,
        99_999_999.0,
    ];
    value == -1.0 || value == -9.0 || NINES.contains(&value.abs())
}

pub(crate) fn is_placeholder_text(text: &str) -> bool {
    const WORDS: [&str; 12] =
        ["unknown", "undefined", "none", "null", "nil", "nan", "n/a", "missing", "error", "-", "?", "[object object]"];
    WORDS.iter().any(|word| text.trim().eq_ignore_ascii_case(word))
}

/// The first days of the epochs of Unix, spreadsheets and .NET, and the last day of 9999.
pub(crate) fn is_placeholder_time(seconds: f64) -> bool {
    const DAYS_SINCE_1970: [f64; 6] = [0.0, -25_567.0, -25_568.0, -25_569.0, -719_162.0, 2_932_896.0];
    DAYS_SINCE_1970.contains(&(seconds / 86_400.0).floor())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn customary_values_are_known_and_their_neighbours_are_not() {
        assert!([-1.0, -9.0, 99.0, -999.0, -99.99].into_iter().all(is_placeholder_number));
        assert!(![0.0, 9.0, 9.99, 998.0, f64::INFINITY].into_iter().any(is_placeholder_number));
        // 1900-01-01, 9999-12-31 and 1970-01-02.
        assert_eq!([-2_208_988_800.0, 253_402_300_799.0, 86_400.0].map(is_placeholder_time), [true, true, false]);
    }
}
