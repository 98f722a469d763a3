//! Columns that name rows. Their values are names, so their distribution means nothing, and a repeat is a fault.

use super::ColumnProfile;
use super::thresholds::{DENSE_SHARE, MIN_DENSE_VALUES};
use super::value::Family;

/// Integers that fill their range, as a counter's do.
pub(crate) fn is_dense(column: &ColumnProfile) -> bool {
    let Some((least, most)) = column.range else { return false };
    column.logical.is_integer()
        && column.values() >= MIN_DENSE_VALUES
        && column.values() as f64 >= DENSE_SHARE * (most - least + 1.0)
}

/// `id`, `order_id`, `orderId`, `ID_CLIENT`, `uuid`, `row_key`.
pub(crate) fn is_named_like_an_id(name: &str) -> bool {
    const WORDS: [&str; 5] = ["id", "uuid", "guid", "key", "pk"];
    let is_id_word = |word: &str| WORDS.iter().any(|known| word.eq_ignore_ascii_case(known));
    let mut words = name.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let camel_case_stem = name.strip_suffix("Id").or_else(|| name.strip_suffix("ID"));
    words.next().is_some_and(is_id_word)
        || words.next_back().is_some_and(is_id_word)
        || camel_case_stem.is_some_and(|stem| stem.ends_with(char::is_lowercase))
}

/// How likely a column is to be the key, lowest first. `None` if it repeats, has gaps or is a measure.
pub(crate) fn key_rank(old: &ColumnProfile, new: &ColumnProfile) -> Option<u8> {
    let is_named_so = is_named_like_an_id(&new.name);
    for column in [old, new] {
        let is_measure = column.family() == Family::Number && !column.logical.is_integer() && !is_named_so;
        let names_every_row = column.is_unique() && column.values() == column.rows && column.rows > 1;
        if is_measure || !names_every_row {
            return None;
        }
    }
    Some(if is_named_so { 0 } else { 1 })
}

pub(crate) fn is_identifier(column: &ColumnProfile) -> bool {
    let can_name = column.logical.is_integer() || column.family() == Family::Text;
    column.is_unique() && column.values() > 1 && can_name && (is_dense(column) || is_named_like_an_id(&column.name))
}

#[cfg(test)]
mod tests {
    use super::is_named_like_an_id;

    #[test]
    fn ids_are_told_by_whole_words() {
        assert!(
            ["id", "order_id", "orderId", "ID_CLIENT", "Customer ID", "user.uuid"].into_iter().all(is_named_like_an_id)
        );
        assert!(!["paid", "humid", "PAID", "idle_time", "monkey"].into_iter().any(is_named_like_an_id));
    }
}
