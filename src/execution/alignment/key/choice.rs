//! Chooses how to align the rows: on a key, on all columns but one, on whole rows, or not at all.

use hashbrown::HashSet;
use rayon::prelude::*;

use super::candidates::{UniqueKey, unique_keys};
use super::pairs::pair_rows;
use crate::execution::alignment::association::Association;
use crate::execution::alignment::role::Role;
use crate::execution::rows::{Sample, Survey};
use crate::model::thresholds::{
    CONVINCING_AGREEMENT, KEY_SIGNIFICANCE, MAX_KEY_COLUMNS, MIN_ASSOCIATION, MIN_DISTINCT_ROW_SHARE, MIN_FOUND_SHARE,
    MIN_REUSED_SHARE, MIN_ROWS_TO_TEST_A_KEY, SAME_AGREEMENT,
};

/// Agreement is estimated on this many pairs.
const MOST_PAIRS: usize = 2000;

/// Columns go by their places in the survey.
#[derive(Debug, Clone, PartialEq)]
pub(in crate::execution::alignment) enum Key {
    Columns(Vec<usize>),
    /// No key was found, but rows agree in these columns, which are all but one.
    AllButOne(Vec<usize>),
    WholeRows,
}

/// A way to align the rows, tried on the samples.
struct Trial {
    key: Key,
    /// The least fit among a key's columns.
    role: Role,
    has_repeats: bool,
    /// The estimated share of the old rows that are found again.
    found: f64,
    /// The estimated share of all old cells that are found again, unchanged, in their rows.
    agreement: f64,
    /// Whether the rows that it pairs belong together.
    is_real: bool,
}

impl Trial {
    /// Among ways that agree about as much, the least wins.
    fn preference(&self) -> (bool, Role, bool, usize) {
        match &self.key {
            // Ids, periods and labels are all good keys, but an id needs no other column.
            Key::Columns(columns) => (false, self.role, self.has_repeats, columns.len()),
            Key::AllButOne(_) | Key::WholeRows => (true, self.role, false, 0),
        }
    }
}

/// `roles` has one for each compared column. If the kind of update `is_declared`, the user vouches
/// that the rows align, however few are found again.
pub(in crate::execution::alignment) fn infer(survey: &Survey, roles: &[Role], is_declared: bool) -> Option<Key> {
    if roles.is_empty() {
        return None;
    }
    if survey.old.rows == 0 || survey.new.rows == 0 {
        return Some(Key::WholeRows);
    }
    let search = Search::new(survey, roles);
    let mut trials = search.try_keys(|role| role != Role::Measure);
    if !trials.iter().any(|trial| trial.is_real && trial.agreement >= CONVINCING_AGREEMENT) {
        trials.extend(search.try_keys(|_| true));
        trials.extend(search.try_without_a_key());
    }
    let aligning = trials.iter().filter(|trial| trial.is_real && trial.found >= MIN_FOUND_SHARE);
    let mut chosen = best(aligning);
    if chosen.is_none() && is_declared {
        // Among many sets of labels, one pairs a few rows by luck.
        let is_natural = |trial: &&Trial| match &trial.key {
            Key::Columns(columns) => {
                trial.role < Role::Code
                    && (columns.len() == 1 || columns.iter().any(|column| roles[*column] <= Role::Period))
            }
            Key::AllButOne(_) | Key::WholeRows => false,
        };
        let plausible = trials.iter().filter(is_natural);
        chosen = best(plausible).or(Some(Key::WholeRows));
    }
    match chosen? {
        Key::Columns(columns) => Some(Key::Columns(search.widen(columns))),
        other => Some(other),
    }
}

fn best<'a>(trials: impl Iterator<Item = &'a Trial> + Clone) -> Option<Key> {
    let most = trials.clone().map(|trial| trial.agreement).fold(0.0, f64::max);
    let contenders = trials.filter(|trial| trial.agreement >= most * SAME_AGREEMENT);
    let winner =
        contenders.min_by(|a, b| a.preference().cmp(&b.preference()).then(b.agreement.total_cmp(&a.agreement)))?;
    Some(winner.key.clone())
}

struct Search<'a> {
    old: &'a Sample,
    new: &'a Sample,
    new_share: f64,
    anchors: &'a [usize],
    roles: &'a [Role],
    /// The columns that have more than one value in the old version.
    varying: Vec<usize>,
    /// Over all compared columns.
    old_hashes: Vec<u64>,
    new_hashes: Vec<u64>,
    distinct_old_rows: usize,
    distinct_new_rows: usize,
}

fn count_distinct(hashes: &[u64]) -> usize {
    hashes.iter().collect::<HashSet<_>>().len()
}

impl<'a> Search<'a> {
    fn new(survey: &'a Survey, roles: &'a [Role]) -> Self {
        let Survey { old, new, .. } = survey;
        let all: Vec<usize> = (0..roles.len()).collect();
        let varies = |column: &usize| {
            let values = &old.columns[*column].values;
            old.rows == 1 || values.iter().any(|value| value.hash != values[0].hash)
        };
        let (old_hashes, new_hashes) = (old.hash_rows(&all), new.hash_rows(&all));
        Self {
            old,
            new,
            new_share: survey.new_rate.share(),
            anchors: &survey.anchors,
            roles,
            varying: all.iter().copied().filter(varies).collect(),
            distinct_old_rows: count_distinct(&old_hashes),
            distinct_new_rows: count_distinct(&new_hashes),
            old_hashes,
            new_hashes,
        }
    }

    fn try_keys(&self, admits: fn(Role) -> bool) -> Vec<Trial> {
        let mut columns = self.varying.clone();
        columns.retain(|column| admits(self.roles[*column]));
        columns.sort_by_key(|column| self.roles[*column]);
        let mut keys = unique_keys(self.old, &columns, &self.old_hashes);
        // The anchors may be a key by themselves, whatever their roles.
        keys.extend(unique_keys(self.old, self.anchors, &self.old_hashes));
        for key in &mut keys {
            key.columns.extend(self.anchors);
            key.columns.sort_unstable();
            key.columns.dedup();
        }
        keys.into_par_iter().map(|key| self.try_key(key)).collect()
    }

    fn try_key(&self, key: UniqueKey) -> Trial {
        let UniqueKey { columns, has_repeats } = key;
        let pairs = self.pair_on(&columns);
        let role = columns.iter().map(|column| self.roles[*column]).max().unwrap_or(Role::Measure);
        // Numbers that repeat in the new version were unique by luck. A repeated id or name is a fault, and is left to show.
        let repeats_in_new = !self.is_unique_in_new(&columns);
        let was_luck = role >= Role::Code && repeats_in_new;
        let is_real = !was_luck && self.share_something_else(&columns, role, &pairs);
        self.trial(Key::Columns(columns), role, has_repeats || repeats_in_new, &pairs, is_real)
    }

    /// Copies of one row do not count against it.
    fn is_unique_in_new(&self, key: &[usize]) -> bool {
        count_distinct(&self.new.hash_rows(key)) == self.distinct_new_rows
    }

    fn pair_on(&self, key: &[usize]) -> Vec<(usize, usize)> {
        pair_rows(&self.old.hash_rows(key), &self.new.hash_rows(key))
    }

    fn trial(&self, key: Key, role: Role, has_repeats: bool, pairs: &[(usize, usize)], is_real: bool) -> Trial {
        // An old row of the sample finds its partner only if that was drawn too.
        let found = pairs.len() as f64 / self.new_share / self.distinct_old_rows as f64;
        let all_columns = 0..self.roles.len();
        let agreement =
            all_columns.map(|column| self.equal_share(column, pairs)).sum::<f64>() / self.roles.len() as f64;
        Trial { key, role, has_repeats, found, agreement: found.min(1.0) * agreement, is_real }
    }

    fn equal_share(&self, column: usize, pairs: &[(usize, usize)]) -> f64 {
        let pairs = &pairs[..pairs.len().min(MOST_PAIRS)];
        let (old, new) = (&self.old.columns[column].values, &self.new.columns[column].values);
        let equal = pairs.iter().filter(|(old_row, new_row)| old[*old_row].hash == new[*new_row].hash).count();
        equal as f64 / pairs.len().max(1) as f64
    }

    /// A row counter, or ids 1 to n over two independent samples, pairs rows that have nothing else in common.
    fn share_something_else(&self, key: &[usize], role: Role, pairs: &[(usize, usize)]) -> bool {
        let others: Vec<usize> = self.varying.iter().copied().filter(|column| !key.contains(column)).collect();
        if others.is_empty() {
            return self.rows_are_distinct();
        }
        // Two rows on the same period and series are about the same thing, whatever they say of it.
        if role != Role::Measure && key.iter().any(|column| self.roles[*column] == Role::Period) {
            return true;
        }
        // Names do not coincide by chance, as small numbers do.
        let is_named = key.iter().any(|column| self.old.columns[*column].texts().next().is_some());
        let mostly_agrees = |column: &usize| self.equal_share(*column, pairs) >= MIN_FOUND_SHARE;
        // Among many sets of numbers, one pairs a few rows by luck.
        let is_plain = key.len() == 1 || role <= Role::Label;
        if pairs.len() < MIN_ROWS_TO_TEST_A_KEY && is_plain && (is_named || others.iter().any(mostly_agrees)) {
            return true;
        }
        others.iter().any(|column| {
            let association = Association::of(&self.old.columns[*column], &self.new.columns[*column], pairs);
            let is_beyond_chance = association.p_value() < KEY_SIGNIFICANCE / others.len() as f64;
            (association.strength() >= MIN_ASSOCIATION && is_beyond_chance)
                || (is_named && self.keeps_its_values(*column))
        })
    }

    /// Whether a measure's values, which are too varied to come back by chance, are still there on some row.
    fn keeps_its_values(&self, column: usize) -> bool {
        let values =
            |sample: &Sample| sample.columns[column].values.iter().map(|value| value.hash).collect::<HashSet<_>>();
        let (old, new) = (values(self.old), values(self.new));
        let is_varied = old.len() as f64 >= MIN_DISTINCT_ROW_SHARE * self.old.rows as f64;
        let reused = old.intersection(&new).count() as f64 / old.len() as f64;
        self.roles[column] == Role::Measure && is_varied && reused >= MIN_REUSED_SHARE
    }

    /// Rows that repeat a lot, as those of a few flags do, are found again in any sample of their population.
    fn rows_are_distinct(&self) -> bool {
        self.distinct_old_rows as f64 >= MIN_DISTINCT_ROW_SHARE * self.old.rows as f64
    }

    fn try_without_a_key(&self) -> Vec<Trial> {
        let whole = pair_rows(&self.old_hashes, &self.new_hashes);
        let has_periods = self.varying.iter().any(|column| self.roles[*column] == Role::Period);
        let mut trials =
            vec![self.trial(Key::WholeRows, Role::Measure, false, &whole, self.rows_are_distinct() || has_periods)];

        let without = |sample: &Sample, hashes: &[u64], column: usize| -> Vec<u64> {
            hashes.iter().enumerate().map(|(row, hash)| hash.wrapping_sub(sample.hash_cell(column, row))).collect()
        };
        let pair_without = |column: usize| {
            let old_hashes = without(self.old, &self.old_hashes, column);
            (column, pair_rows(&old_hashes, &without(self.new, &self.new_hashes, column)))
        };
        let best = (0..self.roles.len()).into_par_iter().map(pair_without).max_by_key(|(_, pairs)| pairs.len());
        if let Some((left_out, pairs)) = best
            && pairs.len() > whole.len()
        {
            let columns: Vec<usize> = (0..self.roles.len()).filter(|column| *column != left_out).collect();
            let is_real = self.rows_are_distinct() && self.is_no_coincidence(&columns, pairs.len());
            trials.push(self.trial(Key::AllButOne(columns), Role::Measure, false, &pairs, is_real));
        }
        trials
    }

    /// Whether far fewer than `found` rows agree in these columns once one of them is moved on by a row.
    fn is_no_coincidence(&self, columns: &[usize], found: usize) -> bool {
        let old_hashes = self.old.hash_rows(columns);
        let new_hashes = self.new.hash_rows(columns);
        columns.iter().any(|&column| {
            let moved = |(row, hash): (usize, &u64)| {
                let next = (row + 1) % self.new.rows;
                hash.wrapping_sub(self.new.hash_cell(column, row)).wrapping_add(self.new.hash_cell(column, next))
            };
            let moved_hashes: Vec<u64> = new_hashes.iter().enumerate().map(moved).collect();
            pair_rows(&old_hashes, &moved_hashes).len() * 2 < found
        })
    }

    /// A key can be unique in the old version by luck, as a region is while there is one day. Then a
    /// period or label that tells the new rows apart belongs to it. A repeated id is a fault, and is left to show.
    fn widen(&self, mut key: Vec<usize>) -> Vec<usize> {
        if key.len() as u32 >= MAX_KEY_COLUMNS || self.is_unique_in_new(&key) {
            return key;
        }
        let has_an_id = key.iter().any(|column| self.roles[*column] == Role::Id);
        let found = self.pair_on(&key).len() as f64;
        let mut columns: Vec<usize> =
            (0..self.roles.len()).filter(|column| self.roles[*column] <= Role::Label).collect();
        columns.retain(|column| !key.contains(column));
        if has_an_id {
            columns.retain(|column| !self.varying.contains(column));
        }
        columns.sort_by_key(|column| self.roles[*column]);
        let completes = |column: &usize| {
            let wider = [&key[..], &[*column]].concat();
            self.is_unique_in_new(&wider) && self.pair_on(&wider).len() as f64 >= found * SAME_AGREEMENT
        };
        if let Some(column) = columns.into_iter().find(completes) {
            key.push(column);
            key.sort_unstable();
        }
        key
    }
}
