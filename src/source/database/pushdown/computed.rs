//! Functions of a column, and one column against another. Only Trino is sent these: its rows are not tested again here,
//! so it must be told the whole of a filter.

use super::column::{Index, Kind, Testable};
use super::dialect::Dialect;
use crate::model::scope::{Function, Operand};

/// The operand as a column that can be tested. `None` if the database is not to work it out.
pub(super) fn computed(operand: &Operand, columns: &[Option<Testable>], dialect: Dialect) -> Option<Testable> {
    const SMALL_INTEGER: Kind = Kind::Exact { whole_digits: 18, scale: 0 };
    let (function, argument) = match operand {
        Operand::Column(column) => return columns[*column].clone(),
        Operand::Call(function, argument) if dialect == Dialect::Trino => {
            (*function, computed(argument, columns, dialect)?)
        }
        Operand::Call(..) | Operand::Constant(_) => return None,
    };
    let (sql, kind) = match (function, argument.kind) {
        (Function::Lower, Kind::Text(_)) => (before_lowering(&argument.sql), Kind::Text(Index::None)),
        (Function::Upper, Kind::Text(_)) => (before_raising(&argument.sql), Kind::Text(Index::None)),
        (Function::Length, Kind::Text(_)) => (argument.sql, SMALL_INTEGER),
        // The least integer of a width has no positive one.
        (Function::Abs, Kind::Exact { scale: 0, .. }) => {
            (format!("CAST({} AS decimal(38, 0))", argument.sql), argument.kind)
        }
        (Function::Abs, Kind::Exact { .. } | Kind::Float { .. }) => (argument.sql, argument.kind),
        (Function::Year | Function::Month | Function::Day, Kind::Timestamp { is_zoned: true }) => {
            (format!("{} AT TIME ZONE 'UTC'", argument.sql), SMALL_INTEGER)
        }
        (Function::Year | Function::Month | Function::Day, Kind::Date | Kind::Timestamp { .. }) => {
            (argument.sql, SMALL_INTEGER)
        }
        _ => return None,
    };
    Some(Testable { sql: format!("{}({sql})", function.name()), kind, read_as_null: argument.read_as_null })
}

/// Trino maps each letter to one other. So the letters that become several, as `ß` becomes `SS`, are replaced first.
fn before_raising(text: &str) -> String {
    let letters: Vec<char> = ('\u{80}'..='\u{ffff}').filter(|letter| letter.to_uppercase().len() > 1).collect();
    let pairs: Vec<String> = letters.iter().map(|letter| format!("{letter}={}", letter.to_uppercase())).collect();
    let capitals = format!("split_to_map('{}', ',', '=')", pairs.join(","));
    format!("regexp_replace({text}, '([{}])', found -> {capitals}[found[1]])", String::from_iter(letters))
}

/// The same for `İ`, and for a sigma that ends a word.
fn before_lowering(text: &str) -> String {
    format!(r"regexp_replace(replace({text}, 'İ', '{}'), '(?<=\p{{L}})Σ(?!\p{{L}})', 'ς')", 'İ'.to_lowercase())
}

/// Whether the database orders the values of two such columns as they are ordered here.
pub(super) fn are_comparable(one: Kind, other: Kind, dialect: Dialect) -> bool {
    let is_time = |kind: Kind| matches!(kind, Kind::Date | Kind::Timestamp { .. });
    let are_alike = match (one, other) {
        (Kind::Exact { .. }, Kind::Exact { .. }) | (Kind::Text(_), Kind::Text(_)) | (Kind::Bool, Kind::Bool) => true,
        (Kind::Float { .. }, Kind::Float { .. }) => one == other,
        _ => is_time(one) && is_time(other),
    };
    dialect == Dialect::Trino && are_alike
}

/// Whether it keeps to the syntax that means the same to Java as to Rust.
pub(super) fn is_common_regex(pattern: &str) -> bool {
    const READ_OTHERWISE: [&str; 8] = ["(?", "[[", "[:", "[]", "[^]", "&&", "--", "~~"];
    let plain = pattern.replace("(?:", "(").replace(r"\\", "");
    let is_common_escape = |rest: &str| {
        rest.starts_with(|next: char| "dDsSwW".contains(next) || (next.is_ascii_punctuation() && !"<>".contains(next)))
    };
    plain.is_ascii()
        && !READ_OTHERWISE.iter().any(|syntax| plain.contains(syntax))
        && plain.split('\\').skip(1).all(is_common_escape)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_syntax_that_java_shares_is_sent() {
        assert_eq!([r"^[A-Z]{2}-\d+(?:\.\d)?$", r"a\\b"].map(is_common_regex), [true; 2]);
        assert_eq!([r"(?i)a", r"[[:alpha:]]", r"\p{L}", r"\<a", "é"].map(is_common_regex), [false; 5]);
    }
}
