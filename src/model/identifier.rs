//! Columns that name rows.

use super::ColumnProfile;
use super::value::Family;

/// Numbers that fill this much of their range were handed out, not measured.
const DENSE: f64 = 0.8;
pub(crate) const FEWEST_DENSE: u64 = 10;

pub(crate) fn is_dense(column: &ColumnProfile) -> bool {
    column.logical.is_integer()
        && column.values() >= FEWEST_DENSE
        && column.range.is_some_and(|(least, most)| column.values() as f64 >= DENSE * (most - least + 1.0))
}

/// `id`, `order_id`, `orderId`, `ID_CLIENT`, `uuid`, `row_key`.
pub(crate) fn is_named_like_an_id(name: &str) -> bool {
    const WORDS: [&str; 5] = ["id", "uuid", "guid", "key", "pk"];
    let mut words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let camel =
        ["Id", "ID"].iter().any(|end| name.strip_suffix(end).is_some_and(|stem| stem.ends_with(char::is_lowercase)));
    camel
        || [words.next(), words.next_back()]
            .into_iter()
            .flatten()
            .any(|word| WORDS.iter().any(|known| word.eq_ignore_ascii_case(known)))
}

/// How likely a column is to be the key, lowest first. `None` if it repeats, has gaps or is a measure.
pub(crate) fn key_rank(old: &ColumnProfile, new: &ColumnProfile) -> Option<u8> {
    let is_named_so = is_named_like_an_id(&new.name);
    let can_be_key = |column: &ColumnProfile| {
        let is_measure = column.logical.family() == Family::Number && !column.logical.is_integer();
        column.is_unique() && column.values() == column.rows && column.rows > 1 && (!is_measure || is_named_so)
    };
    (can_be_key(old) && can_be_key(new)).then_some(u8::from(!is_named_so))
}

/// An identifier's values are names, so their distribution means nothing.
pub(crate) fn is_identifier(column: &ColumnProfile) -> bool {
    let can_name = column.logical.is_integer() || column.logical.family() == Family::Text;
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
