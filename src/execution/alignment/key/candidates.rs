//! The sets of columns that tell the rows of one sample apart.

use hashbrown::HashMap;

use crate::execution::rows::Sample;
use crate::model::thresholds::{MAX_KEY_COLUMNS, MAX_KEY_REPEAT_SHARE};

/// With this many columns there are 793 sets of up to four. Most are refuted within a few rows.
const MOST_COLUMNS: usize = 12;
/// Each key that is found costs a pass over both samples.
const MOST_KEYS: usize = 24;

#[derive(Debug, Clone)]
pub(in crate::execution::alignment) struct UniqueKey {
    /// Places in the sample.
    pub columns: Vec<usize>,
    /// A few different rows share a value of it.
    pub has_repeats: bool,
}

/// The smallest sets first, and of `columns` the earlier ones first. No key holds a smaller one that has no repeats.
/// `row_hashes` are over all columns: copies of one row do not count against a key.
pub(in crate::execution::alignment) fn unique_keys(
    sample: &Sample,
    columns: &[usize],
    row_hashes: &[u64],
) -> Vec<UniqueKey> {
    let columns = &columns[..columns.len().min(MOST_COLUMNS)];
    // A set of columns is a bit mask of their places in the list.
    let mut sets: Vec<u32> = (1..1 << columns.len()).filter(|set: &u32| set.count_ones() <= MAX_KEY_COLUMNS).collect();
    sets.sort_by_key(|set| set.count_ones());

    let mut keys = Vec::new();
    let mut strictly_unique: Vec<u32> = Vec::new();
    for set in sets {
        if strictly_unique.iter().any(|smaller| set & smaller == *smaller) {
            continue;
        }
        let mut key: Vec<usize> =
            (0..columns.len()).filter(|bit| set >> bit & 1 == 1).map(|bit| columns[bit]).collect();
        key.sort_unstable();
        let Some(repeats) = count_few_repeats(sample, &key, row_hashes) else { continue };
        if repeats == 0 {
            strictly_unique.push(set);
        }
        keys.push(UniqueKey { columns: key, has_repeats: repeats > 0 });
        if keys.len() == MOST_KEYS {
            break;
        }
    }
    keys
}

/// `None` as soon as there are too many.
fn count_few_repeats(sample: &Sample, key: &[usize], row_hashes: &[u64]) -> Option<usize> {
    let allowed = (sample.rows as f64 * MAX_KEY_REPEAT_SHARE) as usize;
    let mut seen = HashMap::new();
    let mut repeats = 0;
    for (row, row_hash) in row_hashes.iter().enumerate() {
        if *seen.entry(sample.hash_row(key, row)).or_insert(*row_hash) != *row_hash {
            repeats += 1;
            if repeats > allowed {
                return None;
            }
        }
    }
    Some(repeats)
}
