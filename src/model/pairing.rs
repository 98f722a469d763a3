//! Which old column is which new one.

use hashbrown::HashMap;

use super::value::{Family, Typing};
use super::{Cdf, ColumnProfile, Profile, View, is_named_like_an_id, key_rank, overlap};
use crate::error::{Error, Result};
use crate::text::{quoted, suggestion};

pub(crate) const SIMILAR_NAME: f64 = 0.7;
/// Past this many pairs of unmatched columns, renames are sought only by name and fingerprint.
const MOST_CANDIDATES: usize = 250_000;

/// One column in both versions, each in the view that the other can be compared with.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub old: &'a ColumnProfile,
    pub new: &'a ColumnProfile,
    pub old_view: View,
    pub new_view: View,
}

impl<'a> Pair<'a> {
    pub(crate) fn new(
        (old_index, old): (usize, &'a ColumnProfile),
        (new_index, new): (usize, &'a ColumnProfile),
    ) -> Self {
        let (old_untyped, new_untyped) = (untyped_against(old, new), untyped_against(new, old));
        Self {
            old: old_untyped.unwrap_or(old),
            new: new_untyped.unwrap_or(new),
            old_view: View { column: old_index, untyped: old_untyped.is_some() },
            new_view: View { column: new_index, untyped: new_untyped.is_some() },
        }
    }

    pub fn name(&self) -> &'a str {
        &self.new.name
    }

    pub fn is_renamed(&self) -> bool {
        self.old.name != self.new.name
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.old.name == name || self.new.name == name
    }

    /// `None` where a side has no fingerprint.
    pub fn same_values(&self) -> Option<bool> {
        Some(self.old.fingerprint? == self.new.fingerprint?)
    }

    pub(crate) fn is_legacy(&self) -> bool {
        self.old.typing == Typing::Legacy || self.new.typing == Typing::Legacy
    }

    /// How alike the values are, from 0 to 1.
    pub(crate) fn likeness(&self) -> f64 {
        let (old, new) = (self.old, self.new);
        if old.values() == 0 || new.values() == 0 {
            return if old.values() == new.values() { 1.0 } else { 0.5 };
        }
        if old.logical.family() != new.logical.family() {
            return 0.0;
        }
        if let Some((old, new)) = Cdf::of(old).zip(Cdf::of(new)) {
            return 1.0 - old.distance(&new);
        }
        match (&old.categories, &new.categories, &old.text, &new.text) {
            (Some(old), Some(new), ..) => overlap(old, new),
            (.., Some(old), Some(new)) => overlap(&old.shapes, &new.shapes),
            _ => 0.5,
        }
    }

    /// Whether the values alone show one column, though a few of them differ.
    pub(crate) fn is_unmistakable(&self) -> bool {
        let (old, new) = (self.old, self.new);
        let same_extremes = old.range.is_some() && old.range == new.range && old.distinct >= Some(20);
        let same_labels = old.categories.is_some() && new.categories.is_some() && old.distinct >= Some(3);
        let is_id = |column: &ColumnProfile| {
            column.is_unique() && column.distinct >= Some(20) && is_named_like_an_id(&column.name)
        };
        let same_start = old.range.zip(new.range).is_some_and(|(old, new)| old.0 == new.0);
        ((same_extremes || same_labels) && self.likeness() >= 0.95)
            || (is_id(old) && is_id(new) && same_start && self.likeness() >= 0.5)
    }
}

/// Text that is stated to be text is compared as a CSV would hold it, if the other side cannot
/// state as much. JSON states no dates.
fn untyped_against<'a>(column: &'a ColumnProfile, other: &ColumnProfile) -> Option<&'a ColumnProfile> {
    let untyped = column.untyped.as_deref()?;
    let (family, other_family) = (untyped.logical.family(), other.logical.family());
    let applies = match other.typing {
        Typing::Inferred => family == other_family || family == Family::Null || other_family == Family::Null,
        Typing::Legacy => family == other_family && family != Family::Text,
        Typing::Tagged => family == Family::Time && other_family == Family::Time,
        Typing::Declared => false,
    };
    applies.then_some(untyped)
}

pub(crate) struct Pairing<'a> {
    /// In the new version's order.
    pub pairs: Vec<Pair<'a>>,
    pub removed: Vec<(usize, &'a ColumnProfile)>,
    pub added: Vec<(usize, &'a ColumnProfile)>,
}

impl<'a> Pairing<'a> {
    fn of_equal_names(old: &'a Profile, new: &'a Profile) -> Self {
        let mut pairing = Self {
            pairs: Vec::new(),
            removed: old.columns.iter().enumerate().collect(),
            added: new.columns.iter().enumerate().collect(),
        };
        pairing.pair_by(|column| Some(column.name.clone()));
        pairing
    }

    pub fn new(old: &'a Profile, new: &'a Profile) -> Self {
        let mut pairing = Self::of_equal_names(old, new);
        pairing.pair_by(|column| Some(plain_name(&column.name)).filter(|name| !name.is_empty()));
        if pairing.removed.len().saturating_mul(pairing.added.len()) > MOST_CANDIDATES {
            pairing.pair_by(|column| column.fingerprint.filter(|_| column.values() > 0));
        } else {
            pairing.pair_by_evidence();
        }
        pairing.pairs.sort_by_key(|pair| pair.new_view.column);
        pairing
    }

    /// Pairs the columns that agree on `identity`.
    fn pair_by<K: std::hash::Hash + Eq>(&mut self, identity: impl Fn(&ColumnProfile) -> Option<K>) {
        let mut known: HashMap<K, (usize, &ColumnProfile)> =
            self.removed.iter().rev().filter_map(|old| Some((identity(old.1)?, *old))).collect();
        let found: Vec<_> =
            self.added.iter().filter_map(|new| Some(Pair::new(known.remove(&identity(new.1)?)?, *new))).collect();
        self.accept(found);
    }

    fn pair_by_evidence(&mut self) {
        let mut candidates = Vec::new();
        for old in &self.removed {
            for new in &self.added {
                let pair = Pair::new(*old, *new);
                let name = name_similarity(&old.1.name, &new.1.name);
                let score = if pair.same_values() == Some(true) && old.1.values() > 0 {
                    2.0
                } else if pair.is_unmistakable() {
                    1.0
                } else if name >= SIMILAR_NAME && pair.likeness() >= 0.5 {
                    0.0
                } else {
                    continue;
                };
                candidates.push((score + name * 0.99, pair));
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.accept(candidates.into_iter().map(|(_, pair)| pair));
    }

    /// Takes each pair, in order, whose columns are both still free.
    fn accept(&mut self, candidates: impl IntoIterator<Item = Pair<'a>>) {
        let (mut old_taken, mut new_taken) = (hashbrown::HashSet::new(), hashbrown::HashSet::new());
        for pair in candidates {
            if !old_taken.contains(&pair.old_view.column) && new_taken.insert(pair.new_view.column) {
                old_taken.insert(pair.old_view.column);
                self.pairs.push(pair);
            }
        }
        self.removed.retain(|(index, _)| !old_taken.contains(index));
        self.added.retain(|(index, _)| !new_taken.contains(index));
    }

    /// The place among the pairs of a column that the user names.
    pub fn find_shared(&self, name: &str) -> Result<usize> {
        let by_new_name = self.pairs.iter().position(|pair| pair.name() == name);
        if let Some(index) = by_new_name.or_else(|| self.pairs.iter().position(|pair| pair.is_named(name))) {
            return Ok(index);
        }
        self.check_exists(name)?;
        let version = if self.added.iter().any(|(_, column)| column.name == name) { "new" } else { "old" };
        Err(Error::usage(format_args!("the column {} is only in the {version} version", quoted(name)))
            .advise("name a column that both have"))
    }

    /// Whether either version has a column that the user names.
    pub fn check_exists(&self, name: &str) -> Result<()> {
        let shared = self.pairs.iter().flat_map(|pair| [pair.new, pair.old]);
        let mut names: Vec<&str> = shared
            .chain(self.removed.iter().chain(&self.added).map(|(_, column)| *column))
            .map(|column| column.name.as_str())
            .collect();
        names.dedup();
        if names.contains(&name) {
            return Ok(());
        }
        Err(Error::usage(format_args!("there is no column {}", quoted(name))).advise(suggestion(name, &names)))
    }

    pub fn likeliest_key(&self) -> Option<&Pair<'a>> {
        self.pairs
            .iter()
            .filter_map(|pair| Some((key_rank(pair.old, pair.new)?, pair)))
            .min_by_key(|(rank, _)| *rank)
            .map(|(_, pair)| pair)
    }

    pub fn has_same_names(&self) -> bool {
        self.removed.is_empty() && self.added.is_empty() && !self.pairs.iter().any(Pair::is_renamed)
    }
}

/// A name without its case, and without the spaces, dashes and underscores between its words.
pub(crate) fn plain_name(name: &str) -> String {
    name.chars().filter(|c| !c.is_whitespace() && !matches!(c, '_' | '-')).flat_map(char::to_lowercase).collect()
}

pub(crate) fn name_similarity(old: &str, new: &str) -> f64 {
    const LONGEST: usize = 100;
    let [old, new] = [old, new].map(|name| plain_name(name).chars().take(LONGEST).collect::<String>());
    let extends = old.len().min(new.len()) >= 3 && (old.contains(&new) || new.contains(&old));
    strsim::normalized_damerau_levenshtein(&old, &new).max(if extends { SIMILAR_NAME } else { 0.0 })
}
