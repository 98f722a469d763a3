//! The `key` and `update` settings that a history supports. One version against either is enough to withhold it.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::model::{Profile, RowCounts, Update};
use crate::{Options, Report, UpdateKind};

/// Fewer steps than this show no habit.
const FEWEST_STEPS: usize = 2;

#[derive(Default, Serialize)]
pub(super) struct Advice {
    pub key: Option<Vec<String>>,
    pub update: Option<UpdateKind>,
}

#[derive(Default)]
pub(super) struct Habits {
    /// The columns that had another value in each row of every version. `None` before the first.
    unique_columns: Option<Vec<String>>,
    /// For each key, the steps whose rows were aligned on it, and repeated it on neither side.
    keys: BTreeMap<Vec<String>, usize>,
    /// Those in which the rows are not proven to be the same.
    steps: usize,
    /// Of the steps that moved rows and were no break.
    routine_kinds: Vec<UpdateKind>,
    routine_lost_rows: bool,
}

impl Habits {
    pub fn see_version(&mut self, profile: &Profile) {
        let unique = profile.columns.iter().filter(|column| column.distinct == Some(column.rows));
        self.keep_unique(unique.map(|column| column.name.clone()).collect());
    }

    pub fn merge(&mut self, other: Self) {
        if let Some(names) = other.unique_columns {
            self.keep_unique(names);
        }
        for (key, steps) in other.keys {
            *self.keys.entry(key).or_default() += steps;
        }
        self.steps += other.steps;
        self.routine_kinds.extend(other.routine_kinds);
        self.routine_lost_rows |= other.routine_lost_rows;
    }

    fn keep_unique(&mut self, mut names: Vec<String>) {
        if let Some(so_far) = &self.unique_columns {
            names.retain(|name| so_far.contains(name));
        }
        self.unique_columns = Some(names);
    }

    /// A step of which nothing is known.
    pub fn miss_step(&mut self) {
        self.steps += 1;
    }

    pub fn see_step(&mut self, report: &Report, is_break: bool) {
        let Some(update) = report.update() else { return };
        let is_still = update
            .counts
            .is_some_and(|counts| counts == RowCounts { kept: counts.kept, revised: Some(0), ..RowCounts::default() });
        if is_still && update.key.is_empty() {
            return;
        }
        self.steps += 1;
        if update.key_inferred && !update.key_repeats {
            let mut key = update.key.clone();
            key.sort();
            *self.keys.entry(key).or_default() += 1;
        }
        if !is_break && !is_still {
            self.see_routine(update);
        }
    }

    fn see_routine(&mut self, update: &Update) {
        self.routine_kinds.push(update.kind);
        self.routine_lost_rows |= update.counts.is_some_and(|counts| counts.removed > counts.removed_copies);
    }

    /// Only what `options` leave unset.
    pub fn advice(&self, options: &Options) -> Advice {
        Advice {
            key: self.key().filter(|_| options.rows.key.is_empty()),
            update: self.update().filter(|_| options.update.is_none()),
        }
    }

    fn key(&self) -> Option<Vec<String>> {
        let (key, steps) = self.keys.iter().max_by_key(|(_, steps)| **steps)?;
        // A profile tells whether one column is unique. Of several together, only an alignment on them does.
        let is_always_unique = match &key[..] {
            [column] => self.unique_columns.as_ref()?.contains(column),
            _ => *steps == self.steps,
        };
        (is_always_unique && *steps >= FEWEST_STEPS).then(|| key.clone())
    }

    /// A step that is declared to be what its rows show is judged no more harshly, but for an append that loses rows.
    fn update(&self) -> Option<UpdateKind> {
        let kind = *self.routine_kinds.first()?;
        let is_habit =
            self.routine_kinds.len() >= FEWEST_STEPS && self.routine_kinds.iter().all(|other| *other == kind);
        let is_safe = match kind {
            UpdateKind::Append => !self.routine_lost_rows,
            // It would only stop the search for rows that align.
            UpdateKind::Sample => false,
            UpdateKind::Window | UpdateKind::Snapshot | UpdateKind::Revision => true,
        };
        (is_habit && is_safe).then_some(kind)
    }
}
