//! What the added rows hold, if the old rows are all still there: the new version's counts less the old one's.
//!
//! That shows nulls and labels. Nothing tells how they were spread over the old periods, so the worst
//! earlier stretch is taken to have held as many as it could.

use hashbrown::HashMap;

use crate::model::thresholds::WHOLE_BATCH_SHARE;
use crate::model::{AddedValues, Counts, Pair, Pairing, Rate, Unknown, fold_label};

/// One for each pair.
pub(crate) fn added_by_subtraction(pairing: &Pairing<'_>, added_rows: u64) -> Vec<AddedValues> {
    pairing.pairs.iter().map(|pair| subtract(pair, pairing, added_rows)).collect()
}

fn subtract(pair: &Pair<'_>, pairing: &Pairing<'_>, added_rows: u64) -> AddedValues {
    let rate = |in_old: u64, in_new: u64| Rate {
        rows: in_new.saturating_sub(in_old).min(added_rows),
        of: added_rows,
        // Laplace's rule of succession.
        usual: (in_old + 1) as f64 / (pair.old.rows + 2) as f64,
        worst: f64::min(in_old as f64 / added_rows as f64, 1.0),
    };
    let mut added = AddedValues::default();
    if let (Some(old), Some(new)) = (pair.old.nulls, pair.new.nulls) {
        added.nulls = rate(old, new);
    }
    // Only a complete list proves that a label is new.
    if let (Some(old), Some(new)) = (&pair.old.categories, &pair.new.categories)
        && old.is_complete()
    {
        let unknown: Vec<&(String, u64)> = new.top.iter().filter(|(label, _)| !old.contains(label)).collect();
        added.respelled = respelled(old, &unknown, |rows| rate(0, rows));
        added.labels_of = owner(&unknown, pairing, added_rows);
    }
    added
}

/// `unknown` has the commonest label first.
fn respelled(old: &Counts, unknown: &[&(String, u64)], rate: impl Fn(u64) -> Rate) -> Option<Unknown> {
    let mut spellings: HashMap<String, &String> =
        old.top.iter().rev().map(|(label, _)| (fold_label(label), label)).collect();
    spellings.remove("");
    let mut found = Vec::new();
    let mut rows = 0;
    for (label, count) in unknown {
        if let Some(spelling) = spellings.get(&fold_label(label)) {
            found.push((*spelling, label));
            rows += count;
        }
    }
    let (old, new) = *found.first()?;
    Some(Unknown { rate: rate(rows), distinct: found.len() as u64, new: new.clone(), old: old.clone() })
}

/// The column among whose old labels nearly all the added values are.
fn owner(unknown: &[&(String, u64)], pairing: &Pairing<'_>, added_rows: u64) -> Option<String> {
    for other in &pairing.pairs {
        let Some(labels) = &other.old.categories else { continue };
        let rows: u64 = unknown.iter().filter(|(label, _)| labels.contains(label)).map(|(_, count)| count).sum();
        if rows as f64 >= WHOLE_BATCH_SHARE * added_rows as f64 {
            return Some(other.name().to_owned());
        }
    }
    None
}
