//! How alike two column names are.

use super::thresholds::SIMILAR_NAME;

/// Edit distance is quadratic, and the start of a name says enough.
const COMPARED_LETTERS: usize = 100;
/// A shorter name, such as `id`, is part of too many others.
const SHORTEST_STEM: usize = 3;

/// A name without its case, and without the spaces and marks between its words.
pub(crate) fn plain_name(name: &str) -> String {
    let letters =
        name.chars().filter(|letter| !letter.is_whitespace() && !matches!(letter, '_' | '-' | '/' | '(' | ')'));
    letters.flat_map(char::to_lowercase).collect()
}

/// From 0 to 1. A name that is part of the other counts as similar, however much was added.
pub(crate) fn name_similarity(old: &str, new: &str) -> f64 {
    let [old, new] = [old, new].map(|name| plain_name(name).chars().take(COMPARED_LETTERS).collect::<String>());
    let similarity = strsim::normalized_damerau_levenshtein(&old, &new);
    let one_extends_the_other = old.len().min(new.len()) >= SHORTEST_STEM && (old.contains(&new) || new.contains(&old));
    if one_extends_the_other { similarity.max(SIMILAR_NAME) } else { similarity }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn similarity_is_the_share_of_letters_that_need_no_edit() {
        assert_eq!(name_similarity("Order Date", "order_date"), 1.0);
        assert_eq!(name_similarity("adress", "address"), 1.0 - 1.0 / 7.0);
        assert_eq!(name_similarity("price", "price_in_euros_net"), SIMILAR_NAME);
        assert_eq!(name_similarity("id", "idea"), 0.5);
    }
}
