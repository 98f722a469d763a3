//! Guesses which missing column became which unexpected one, from names and places alone.

use crate::model::value::float_key;
use crate::model::{SIMILAR_NAME, pair_best_first};

/// A column's place among its siblings, and its name.
pub(super) type Placed<'a> = (usize, &'a str);

/// Every missing column is held against every extra one, so past this many pairs no guess is made.
const MOST_PAIRS: usize = 250_000;

/// Pairs of places, each used once. `could_be` says whether the types allow a pair.
pub(super) fn guess(
    missing: &[Placed<'_>],
    extra: &[Placed<'_>],
    could_be: impl Fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    if missing.len().saturating_mul(extra.len()) > MOST_PAIRS {
        return Vec::new();
    }
    let names = [missing, extra].map(|columns| columns.iter().map(|(_, name)| *name).collect());
    let rank = |old: usize, new: usize, similarity: f64| {
        let ((old_place, old), (new_place, new)) = (missing[old], extra[new]);
        let signs = [similarity >= SIMILAR_NAME, share_a_word(old, new), old_place == new_place];
        let signs = signs.into_iter().filter(|sign| *sign).count();
        let is_candidate = similarity == 1.0 || (signs > 0 && could_be(old_place, new_place));
        if is_candidate { Some(float_key(signs as f64 + similarity)) } else { None }
    };
    pair_best_first(names, |_, _| true, rank).into_iter().map(|(old, new)| (missing[old].0, extra[new].0)).collect()
}

/// Words such as `id` and `at` are too common to mean anything.
fn share_a_word(old: &str, new: &str) -> bool {
    let words = |name| str::split(name, |c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    words(old).any(|word| words(new).any(|other| word.eq_ignore_ascii_case(other)))
}
