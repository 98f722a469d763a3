//! Guesses which missing column became which unexpected one, from names and places alone.

use crate::model::{SIMILAR_NAME, name_similarity};

/// A column's place among its siblings, and its name.
pub(super) type Placed<'a> = (usize, &'a str);

/// Every missing column is held against every extra one, so past this many pairs no guess is made.
const MOST_PAIRS: usize = 250_000;

struct Candidate {
    old_place: usize,
    new_place: usize,
    score: f64,
}

/// Pairs of places, each used once. `could_be` says whether the types allow a pair.
pub(super) fn guess(
    missing: &[Placed<'_>],
    extra: &[Placed<'_>],
    could_be: impl Fn(usize, usize) -> bool,
) -> Vec<(usize, usize)> {
    if missing.len().saturating_mul(extra.len()) > MOST_PAIRS {
        return Vec::new();
    }
    let mut candidates = Vec::new();
    for &(old_place, old) in missing {
        for &(new_place, new) in extra {
            let similarity = name_similarity(old, new);
            let signs = [similarity >= SIMILAR_NAME, share_a_word(old, new), old_place == new_place];
            let signs = signs.into_iter().filter(|sign| *sign).count();
            if similarity == 1.0 || (signs > 0 && could_be(old_place, new_place)) {
                candidates.push(Candidate { old_place, new_place, score: signs as f64 + similarity });
            }
        }
    }
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut pairs = Vec::new();
    for Candidate { old_place, new_place, .. } in candidates {
        if pairs.iter().all(|&(old, new)| old != old_place && new != new_place) {
            pairs.push((old_place, new_place));
        }
    }
    pairs
}

/// Words such as `id` and `at` are too common to mean anything.
fn share_a_word(old: &str, new: &str) -> bool {
    let words = |name| str::split(name, |c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    words(old).any(|word| words(new).any(|other| word.eq_ignore_ascii_case(other)))
}
