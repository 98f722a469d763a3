//! Guesses which missing column became which unexpected one, from names and places alone.

use crate::model::{SIMILAR_NAME, name_similarity};

/// A column's place among its siblings, and its name.
pub(super) type Placed<'a> = (usize, &'a str);

/// Pairs of places, each used once. `could_be` says whether the types allow a pair.
pub(super) fn guess(
    missing: &[Placed<'_>],
    extra: &[Placed<'_>],
    could_be: impl Fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    const MOST_PAIRS: usize = 250_000;
    if missing.len().saturating_mul(extra.len()) > MOST_PAIRS {
        return Vec::new();
    }
    let mut candidates = Vec::new();
    for (old_place, old) in missing {
        for (new_place, new) in extra {
            let similarity = name_similarity(old, new);
            let signs = [similarity >= SIMILAR_NAME, share_a_word(old, new), old_place == new_place];
            let signs = signs.into_iter().filter(|sign| *sign).count();
            if similarity == 1.0 || (signs > 0 && could_be(*old_place, *new_place)) {
                candidates.push((signs as f64 + similarity, *old_place, *new_place));
            }
        }
    }
    candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut pairs: Vec<(usize, usize)> = Vec::new();
    for (_, old, new) in candidates {
        if pairs.iter().all(|taken| taken.0 != old && taken.1 != new) {
            pairs.push((old, new));
        }
    }
    pairs
}

/// Words such as `id` and `at` are too common to mean anything.
fn share_a_word(old: &str, new: &str) -> bool {
    let words = |name| str::split(name, |c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    words(old).any(|word| words(new).any(|other| word.eq_ignore_ascii_case(other)))
}
