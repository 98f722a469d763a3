//! Columns that hold one another's values.

use hashbrown::HashMap;

use super::Scope;
use crate::model::{Change, ChangeKind, Pair};
use crate::text::{quoted, some_quoted};

/// With fewer distinct values than this, two columns can have the same counts by luck.
const FEWEST_DISTINCT: u64 = 10;
/// Comparing each broken column with each other is quadratic, so it stops here.
const MOST_BROKEN: usize = 200;

/// Finds the cycles among `pairs`, as lists of indices. `broken` says which have, by themselves,
/// changed beyond chance.
pub(super) fn find(pairs: &[Pair<'_>], broken: &[bool], scope: &Scope<'_>) -> Vec<Vec<usize>> {
    let changed: Vec<usize> = (0..pairs.len())
        .filter(|index| pairs[*index].same_values() != Some(true) && pairs[*index].old.values() > 0)
        .collect();
    let others_prove_same_rows = changed.len() <= 3
        && pairs.iter().any(|pair| pair.same_values() == Some(true) && pair.old.distinct >= Some(FEWEST_DISTINCT));
    let telling = |index: &&usize| {
        let old = pairs[**index].old;
        old.distinct >= Some(FEWEST_DISTINCT)
            || (old.is_unique() && old.values() > 1)
            || broken[**index]
            || others_prove_same_rows
    };
    let holders: HashMap<_, _> =
        changed.iter().filter_map(|index| Some((pairs[*index].new.fingerprint?, *index))).collect();
    let mut went_to: HashMap<usize, usize> = changed
        .iter()
        .filter(telling)
        .filter_map(|index| Some((*index, *holders.get(&pairs[*index].old.fingerprint?)?)))
        .collect();

    // Rows may have come or gone as well, and then only the distributions can tell.
    let suspects: Vec<usize> = changed
        .iter()
        .copied()
        .filter(|index| broken[*index] && !went_to.contains_key(index))
        .take(MOST_BROKEN)
        .collect();
    let moved = |from: usize, to: usize| {
        Pair { new: pairs[to].new, ..pairs[from] }.likeness() >= 0.9 && pairs[from].likeness() <= 0.5
    };
    for &from in &suspects {
        went_to.extend(suspects.iter().find(|to| moved(from, **to) && moved(**to, from)).map(|to| (from, *to)));
    }

    for &from in &changed {
        let partner = scope.matched.get(pairs[from].name()).and_then(|matched| matched.swapped_with);
        went_to.extend(partner.and_then(|name| pairs.iter().position(|pair| pair.name() == name)).map(|to| (from, to)));
    }
    let mut cycles = Vec::new();
    for start in changed {
        let mut cycle = vec![start];
        while let Some(next) = cycle.last().and_then(|last| went_to.remove(last)) {
            if next == start {
                cycles.push(cycle);
                break;
            }
            cycle.push(next);
        }
    }
    cycles
}

pub(super) fn describe(pairs: &[Pair<'_>], cycle: &[usize]) -> Change {
    let names: Vec<String> = cycle.iter().map(|index| pairs[*index].name().to_owned()).collect();
    let description = match &names[..] {
        [a, b] => format!("Columns {} and {} hold each other's values", quoted(a), quoted(b)),
        _ => format!("Columns {} hold one another's values", some_quoted(&names)),
    };
    let change = Change::of_dataset(ChangeKind::ColumnsSwapped, description).with_detail("columns", names.clone());
    Change { column: names.first().cloned(), also_about: names, ..change }
}
