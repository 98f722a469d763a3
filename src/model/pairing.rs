//! Which old column is which new one. Each column is in exactly one of the three lists.
//!
//! What the user declared pairs first, then what a table format knows to be one column, then equal names, then names
//! that differ only in case or spacing, then columns whose values show a rename. Matched rows, where there are any, have the last word on that.

use std::hash::Hash;

use hashbrown::{HashMap, HashSet};

use super::thresholds::{
    MIN_DISTINCT_FOR_RENAME, MIN_LABELS_FOR_RENAME, NEARLY_SAME_VALUES, RENAMED_ROWS_SHARE, SIMILAR_NAME,
    SIMILAR_VALUES,
};
use super::value::float_key;
use super::{
    ColumnProfile, Pair, Placed, Profile, RowAgreement, RowAgreements, Scope, is_named_like_an_id, key_rank,
    pair_best_first, plain_name,
};
use crate::error::{Error, Result};
use crate::text::{quoted, suggestion};

/// Past this many pairs of unmatched columns, renames are sought only by name and fingerprint.
const MOST_CANDIDATES: usize = 250_000;

pub(crate) struct Pairing<'a> {
    /// In the new version's order.
    pub pairs: Vec<Pair<'a>>,
    pub removed: Vec<Placed<'a>>,
    pub added: Vec<Placed<'a>>,
}

/// What speaks for a rename, the weakest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RenameSign {
    SimilarName,
    NearlySameContent,
    MatchedRows,
    SameFingerprint,
}

impl<'a> Pairing<'a> {
    pub fn new(old: &'a Profile, new: &'a Profile, scope: &Scope) -> Self {
        Self::with_rows(old, new, scope, &RowAgreements::new())
    }

    pub fn with_rows(old: &'a Profile, new: &'a Profile, scope: &Scope, agreements: &RowAgreements) -> Self {
        let placed = |profile: &'a Profile| {
            profile.columns.iter().enumerate().map(|(index, column)| Placed { index, column }).collect()
        };
        let mut pairing = Self { pairs: Vec::new(), removed: placed(old), added: placed(new) };
        pairing.pair_as_declared(scope);
        pairing.pair_by(|column| column.id.clone());
        pairing.pair_by(|column| Some(column.name.clone()));
        if scope.ignore_name_case {
            pairing.pair_by(|column| Some(column.name.to_lowercase()));
            for pair in &mut pairing.pairs {
                pair.is_declared |= scope.is_same_name(&pair.old.name, &pair.new.name);
            }
        }
        pairing.pair_by(|column| Some(plain_name(&column.name)).filter(|name| !name.is_empty()));
        if pairing.removed.len().saturating_mul(pairing.added.len()) > MOST_CANDIDATES {
            pairing.pair_by(|column| column.any_fingerprint().filter(|_| column.values() > 0));
        } else {
            // Fingerprints are quick to compare, and mostly leave few columns for the weaker signs.
            pairing.pair_by_values(agreements, RenameSign::SameFingerprint);
            pairing.pair_by_values(agreements, RenameSign::SimilarName);
        }
        pairing
    }

    fn pair_as_declared(&mut self, scope: &Scope) {
        let named = |columns: &[Placed<'a>], name: &str| {
            let exact = columns.iter().find(|placed| placed.column.name == name);
            exact.or_else(|| columns.iter().find(|placed| scope.is_same_name(&placed.column.name, name))).copied()
        };
        let mut found = Vec::new();
        for (old, new) in &scope.renames {
            if let (Some(old), Some(new)) = (named(&self.removed, old), named(&self.added, new)) {
                found.push(Pair { is_declared: true, ..Pair::new(old, new) });
            }
        }
        self.accept(found);
    }

    /// Pairs the columns that agree on `identity`, the first with the first.
    fn pair_by<K: Hash + Eq>(&mut self, identity: impl Fn(&ColumnProfile) -> Option<K>) {
        let mut old_columns = HashMap::new();
        for old in &self.removed {
            if let Some(key) = identity(old.column) {
                old_columns.entry(key).or_insert(*old);
            }
        }
        let mut found = Vec::new();
        for new in &self.added {
            if let Some(old) = identity(new.column).and_then(|key| old_columns.remove(&key)) {
                found.push(Pair::new(old, *new));
            }
        }
        self.accept(found);
    }

    /// Pairs the strongest signs first, and among equal signs the most equal rows and the most similar names.
    fn pair_by_values(&mut self, agreements: &RowAgreements, weakest: RenameSign) {
        let names = [&self.removed, &self.added]
            .map(|columns| columns.iter().map(|placed| placed.column.name.as_str()).collect());
        let pair = |old: usize, new: usize| Pair::new(self.removed[old], self.added[new]);
        let may_pair = |old, new| weakest < RenameSign::SameFingerprint || pair(old, new).same_values() == Some(true);
        let places = pair_best_first(names, may_pair, |old, new, similarity| {
            let rows = agreements.get(&(self.removed[old].index, self.added[new].index));
            let sign = sign_of_rename(&pair(old, new), similarity, rows).filter(|sign| *sign >= weakest)?;
            Some((sign, float_key(rows.map_or(0.0, |rows| rows.equal)), float_key(similarity)))
        });
        let pairs: Vec<_> = places.into_iter().map(|(old, new)| pair(old, new)).collect();
        self.accept(pairs);
    }

    /// Takes each pair, in order, whose columns are both still free.
    fn accept(&mut self, candidates: impl IntoIterator<Item = Pair<'a>>) {
        let mut old_taken = HashSet::new();
        let mut new_taken = HashSet::new();
        for pair in candidates {
            if old_taken.contains(&pair.old_view.column) || new_taken.contains(&pair.new_view.column) {
                continue;
            }
            old_taken.insert(pair.old_view.column);
            new_taken.insert(pair.new_view.column);
            self.pairs.push(pair);
        }
        self.removed.retain(|old| !old_taken.contains(&old.index));
        self.added.retain(|new| !new_taken.contains(&new.index));
        self.pairs.sort_by_key(|pair| pair.new_view.column);
    }

    /// The place among the pairs of a column that the user names. A new name wins over an old one.
    pub fn find_shared(&self, name: &str) -> Result<usize> {
        let by_new_name = self.pairs.iter().position(|pair| pair.name() == name);
        if let Some(index) = by_new_name.or_else(|| self.pairs.iter().position(|pair| pair.is_named(name))) {
            return Ok(index);
        }
        self.check_exists(name)?;
        let version = if self.added.iter().any(|added| added.column.name == name) { "new" } else { "old" };
        Err(Error::usage(format_args!("the column {} is only in the {version} version", quoted(name)))
            .advise("name a column that both have"))
    }

    /// Whether either version has a column that the user names.
    pub fn check_exists(&self, name: &str) -> Result<()> {
        let mut names: Vec<&str> = Vec::new();
        for pair in &self.pairs {
            names.extend([pair.new.name.as_str(), pair.old.name.as_str()]);
        }
        names.extend(self.removed.iter().chain(&self.added).map(|placed| placed.column.name.as_str()));
        names.dedup();
        if names.contains(&name) {
            return Ok(());
        }
        Err(Error::usage(format_args!("there is no column {}", quoted(name))).advise(suggestion(name, &names)))
    }

    pub fn likeliest_key(&self) -> Option<&Pair<'a>> {
        let candidates = self.pairs.iter().filter(|pair| key_rank(pair.old, pair.new).is_some());
        candidates.min_by_key(|pair| key_rank(pair.old, pair.new))
    }

    /// By side. They are 0 if no column is paired.
    pub fn row_counts(&self) -> [u64; 2] {
        self.pairs.first().map_or([0, 0], |pair| [pair.old.rows, pair.new.rows])
    }

    /// The places of the old and the new columns that their names do not pair. Rows can tell more about these.
    pub fn unpaired_by_name(&self) -> [Vec<usize>; 2] {
        let mut old: Vec<usize> = self.removed.iter().map(|placed| placed.index).collect();
        let mut new: Vec<usize> = self.added.iter().map(|placed| placed.index).collect();
        for pair in &self.pairs {
            if !pair.is_declared && plain_name(&pair.old.name) != plain_name(&pair.new.name) {
                old.push(pair.old_view.column);
                new.push(pair.new_view.column);
            }
        }
        [old, new]
    }

    /// Whether matched rows could prove or refute a rename.
    pub fn has_open_renames(&self) -> bool {
        let [old, new] = self.unpaired_by_name();
        let is_proven = |pair: &Pair<'_>| !pair.is_renamed() || pair.same_values() == Some(true);
        let all_are_proven = self.pairs.iter().all(is_proven) && (self.removed.is_empty() || self.added.is_empty());
        (1..=MOST_CANDIDATES).contains(&old.len().saturating_mul(new.len())) && !all_are_proven
    }

    pub fn has_same_names(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty() && self.pairs.iter().all(|pair| pair.old.name == pair.new.name)
    }
}

/// `names` is the similarity of the names.
fn sign_of_rename(pair: &Pair<'_>, names: f64, rows: Option<&RowAgreement>) -> Option<RenameSign> {
    // Any two columns of zeros have the same values.
    let is_telling = pair.old.distinct > Some(1) || names >= SIMILAR_NAME;
    if pair.same_values() == Some(true) && pair.old.values() > 0 && is_telling {
        Some(RenameSign::SameFingerprint)
    } else if rows.is_some_and(|rows| rows.equal >= RENAMED_ROWS_SHARE) {
        Some(RenameSign::MatchedRows)
    } else if rows.is_some_and(|rows| rows.close < SIMILAR_VALUES) {
        None
    } else if has_nearly_same_values(pair) {
        Some(RenameSign::NearlySameContent)
    } else if names >= SIMILAR_NAME && pair.similarity() >= SIMILAR_VALUES {
        Some(RenameSign::SimilarName)
    } else {
        None
    }
}

/// Whether the values alone show one column, though a few of them differ.
fn has_nearly_same_values(pair: &Pair<'_>) -> bool {
    let (old, new) = (pair.old, pair.new);
    let same_extremes = old.range.is_some() && old.range == new.range && old.distinct >= Some(MIN_DISTINCT_FOR_RENAME);
    let have_labels =
        old.categories.is_some() && new.categories.is_some() && old.distinct >= Some(MIN_LABELS_FOR_RENAME);
    if (same_extremes || have_labels) && pair.similarity() >= NEARLY_SAME_VALUES {
        return true;
    }
    // An id keeps its start while the table grows.
    let is_id = |column: &ColumnProfile| {
        column.is_unique() && column.distinct >= Some(MIN_DISTINCT_FOR_RENAME) && is_named_like_an_id(&column.name)
    };
    let same_start = old.range.zip(new.range).is_some_and(|((old_least, _), (new_least, _))| old_least == new_least);
    is_id(old) && is_id(new) && same_start && pair.similarity() >= SIMILAR_VALUES
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::profile_of_csv;

    /// A table whose column `n` holds `cells[n](row)`.
    fn table(header: &str, rows: u32, cells: &[fn(u32) -> u32]) -> Profile {
        let line = |row| cells.iter().map(|cell| cell(row).to_string()).collect::<Vec<_>>().join(",") + "\n";
        profile_of_csv(&format!("{header}\n{}", (0..rows).map(line).collect::<String>()))
    }

    fn told(old: &Profile, new: &Profile) -> String {
        let pairing = Pairing::new(old, new, &Scope::default());
        let pairs = pairing.pairs.iter().map(|pair| format!("{}>{}", pair.old.name, pair.new.name));
        let removed = pairing.removed.iter().map(|old| format!("-{}", old.column.name));
        let added = pairing.added.iter().map(|new| format!("+{}", new.column.name));
        pairs.chain(removed).chain(added).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_name_decides_before_values_do() {
        let old = table("a,Unit Price", 30, &[|n| n, |n| n + 100]);
        let new = table("unit_price,a", 30, &[|n| n, |n| n + 100]);
        assert_eq!(told(&old, &new), "Unit Price>unit_price a>a");
    }

    #[test]
    fn the_same_values_beat_a_similar_name() {
        let old = table("weight", 30, &[|n| n * 3]);
        let new = table("weights,mass", 30, &[|n| n * 3 + 1, |n| n * 3]);
        assert_eq!(told(&old, &new), "weight>mass +weights");
    }

    #[test]
    fn a_similar_name_needs_similar_values() {
        let old = table("price", 30, &[|n| n]);
        assert_eq!(told(&old, &table("prices", 30, &[|n| n + 5])), "price>prices");
        assert_eq!(told(&old, &table("prices", 30, &[|n| n + 16])), "-price +prices");
    }

    #[test]
    fn an_id_is_known_again_when_its_table_has_grown() {
        let old = table("order_id", 30, &[|n| n + 1]);
        assert_eq!(told(&old, &table("pk", 50, &[|n| n + 1])), "order_id>pk");
        assert_eq!(told(&old, &table("pk", 50, &[|n| n + 2])), "-order_id +pk");
    }
}
