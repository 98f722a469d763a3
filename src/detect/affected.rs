//! Lists the columns in which a finding on the dataset shows, so that a rule can name them.

use hashbrown::HashSet;

use super::Context;
use crate::model::{AffectedColumn, Pair};

/// The shared columns that have these new names, in the order of the pairing.
pub(super) fn named(context: &Context<'_>, names: &[impl AsRef<str>]) -> Vec<AffectedColumn> {
    let names: HashSet<&str> = names.iter().map(AsRef::as_ref).collect();
    context.pairing.pairs.iter().filter(|pair| names.contains(pair.name())).map(of_pair).collect()
}

/// The columns by which rows were matched. With no key, that is all of them.
pub(super) fn by_key(context: &Context<'_>, key: &[String]) -> Vec<AffectedColumn> {
    if key.is_empty() { all(context) } else { named(context, key) }
}

pub(super) fn all(context: &Context<'_>) -> Vec<AffectedColumn> {
    context.pairing.pairs.iter().map(of_pair).collect()
}

fn of_pair(pair: &Pair<'_>) -> AffectedColumn {
    AffectedColumn { old_name: pair.old.name.clone(), new_name: pair.new.name.clone(), evidence: None }
}
