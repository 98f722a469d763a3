//! How often each old value of a column went to each new one.

use hashbrown::HashMap;

use super::query::cell_of;
use super::view::RowView;
use crate::error::Result;
use crate::execution::rows::record::Encoded;
use crate::model::Side;
use crate::progress::Progress;

/// No further pair is counted on its own once those that are take this much.
const MOST_BYTES: usize = 32 << 20;
const BYTES_PER_PAIR: usize = 100;
const MOST_LISTED: usize = 10_000;

/// By side: `None` where the row is not, and `Some(None)` for a null.
pub(crate) type Values = [Option<Option<String>>; 2];

/// Changes come first, and then the commonest, with the rows that have each. The second number is that of the rows that are not listed.
pub(crate) fn count_transitions(
    view: &RowView,
    column: usize,
    progress: &Progress,
) -> Result<(Vec<(Values, u64)>, u64)> {
    let layout = view.layout();
    let mut counts: HashMap<[Option<Vec<u8>>; 2], u64> = HashMap::new();
    let mut bytes = 0;
    progress.begin("Counting", "values");
    view.visit_all(progress, |entry| {
        let pair = Side::BOTH.map(|side| cell_of(entry, layout, column, Some(side)).map(|(cell, _)| cell.0.to_vec()));
        if let Some(count) = counts.get_mut(&pair) {
            *count += 1;
        } else if bytes < MOST_BYTES {
            bytes += BYTES_PER_PAIR + pair.iter().flatten().map(Vec::len).sum::<usize>();
            counts.insert(pair, 1);
        }
        Ok(())
    })?;
    let mut counts: Vec<_> = counts.into_iter().collect();
    let is_change = |[old, new]: &[Option<Vec<u8>>; 2]| old.is_some() && new.is_some() && old != new;
    counts.sort_unstable_by(|(a, own), (b, other)| {
        (is_change(b), other).cmp(&(is_change(a), own)).then_with(|| a.cmp(b))
    });
    let mut listed = Vec::new();
    for (pair, count) in counts.into_iter().take(MOST_LISTED) {
        let spell = |side: Side| {
            let cell = Encoded(pair[side as usize].as_ref()?);
            Some(cell.spell(layout.fields[column].logical(side)).map(String::from))
        };
        listed.push((Side::BOTH.map(spell), count));
    }
    let rest = view.count() - listed.iter().map(|(_, count)| count).sum::<u64>();
    Ok((listed, rest))
}
