//! `columns_swapped`: columns that hold one another's values.
//!
//! Three kinds of evidence say where a column's old values went: fingerprints, distributions and
//! matched rows. A swap is a cycle of such moves.

use hashbrown::HashMap;

use crate::detect::context::{Column, Context};
use crate::detect::signals::Retyping;
use crate::model::thresholds::{
    MAX_CHANGED_BESIDE_SWAP, MIN_DISTINCT_FOR_SWAP, MIN_MATCHED_ROWS, SIMILAR_VALUES, SWAPPED_VALUES,
};
use crate::model::{Change, ChangeKind, Evidence, Pair};
use crate::text::{quoted, some_quoted};

/// Comparing each broken column with each other is quadratic, so it stops here.
const MOST_SUSPECTS: usize = 200;

/// For a column, the one that now holds its old values. Both are places in [`Context::columns`].
type Moves = HashMap<usize, usize>;

pub(super) fn swapped(context: &Context<'_>) -> Vec<Change> {
    let columns = &context.columns;
    let has_changed = |pair: &Pair<'_>| pair.same_values() != Some(true) && pair.old.values() > 0;
    let changed: Vec<usize> = (0..columns.len()).filter(|index| has_changed(&columns[*index].pair)).collect();
    let mut moves = moves_by_fingerprint(columns, &changed);
    add_moves_by_distribution(columns, &changed, &mut moves);
    add_moves_by_rows(context, &changed, &mut moves);

    let mut changes = Vec::new();
    for start in changed {
        if let Some(cycle) = take_cycle(start, &mut moves)
            && cycle.iter().all(|index| !columns[*index].is_skipped)
        {
            changes.push(describe(cycle.iter().map(|index| columns[*index].pair.name().to_owned()).collect()));
        }
    }
    changes
}

fn is_broken(column: &Column<'_>) -> bool {
    column.retyping == Retyping::Incompatible || column.signals.show_a_break()
}

fn moves_by_fingerprint(columns: &[Column<'_>], changed: &[usize]) -> Moves {
    let is_varied = |pair: &Pair<'_>| pair.old.distinct >= Some(MIN_DISTINCT_FOR_SWAP);
    let rows_are_the_same = changed.len() <= MAX_CHANGED_BESIDE_SWAP
        && columns.iter().any(|column| column.pair.same_values() == Some(true) && is_varied(&column.pair));
    let holders: HashMap<_, _> =
        changed.iter().map(|index| (columns[*index].pair.new.any_fingerprint(), *index)).collect();

    let mut moves = Moves::new();
    for &from in changed {
        let column = &columns[from];
        let old = column.pair.old;
        let is_no_luck =
            is_varied(&column.pair) || (old.is_unique() && old.values() > 1) || is_broken(column) || rows_are_the_same;
        if is_no_luck
            && old.any_fingerprint().is_some()
            && let Some(to) = holders.get(&old.any_fingerprint())
        {
            moves.insert(from, *to);
        }
    }
    moves
}

/// Rows may have come or gone as well, and then no fingerprint matches.
fn add_moves_by_distribution(columns: &[Column<'_>], changed: &[usize], moves: &mut Moves) {
    let mut suspects = changed.to_vec();
    suspects.retain(|index| is_broken(&columns[*index]) && !moves.contains_key(index));
    suspects.truncate(MOST_SUSPECTS);
    let moved = |from: usize, to: usize| {
        let own = columns[from].pair;
        let crossed = Pair { new: columns[to].pair.new, ..own };
        crossed.similarity() >= SWAPPED_VALUES && own.similarity() <= SIMILAR_VALUES
    };
    for &from in &suspects {
        if let Some(&to) = suspects.iter().find(|to| moved(from, **to) && moved(**to, from)) {
            moves.insert(from, to);
        }
    }
}

fn add_moves_by_rows(context: &Context<'_>, changed: &[usize], moves: &mut Moves) {
    let Some(alignment) = context.alignment else { return };
    for &from in changed {
        if let Some(aligned) = context.columns[from].aligned
            && let Some((partner, count)) = &aligned.tally.swaps
            && *count >= MIN_MATCHED_ROWS
            && *count * 2 >= alignment.counts.kept
            && let Some(to) = context.columns.iter().position(|column| column.pair.name() == partner)
        {
            moves.insert(from, to);
        }
    }
}

/// Follows the moves from `start`, using them up. `None` if they do not lead back to it.
fn take_cycle(start: usize, moves: &mut Moves) -> Option<Vec<usize>> {
    let mut cycle = vec![start];
    let mut next = moves.remove(&start)?;
    while next != start {
        cycle.push(next);
        next = moves.remove(&next)?;
    }
    Some(cycle)
}

fn describe(names: Vec<String>) -> Change {
    let description = match &names[..] {
        [a, b] => format!("Columns {} and {} hold each other's values", quoted(a), quoted(b)),
        _ => format!("Columns {} hold one another's values", some_quoted(&names)),
    };
    let change = Change::of_dataset(ChangeKind::ColumnsSwapped, description).with(Evidence::Columns(names.clone()));
    Change { column: names.first().cloned(), also_about: names, ..change }
}
