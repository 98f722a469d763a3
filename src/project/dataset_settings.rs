//! How one dataset is read and judged, and how the command line overrules that.

use crate::{Consumer, Options, ReadOptions, RowOptions, Rules, Scope, Source, UpdateKind};

#[derive(Debug, Clone)]
pub(super) struct Settings {
    /// Its name in `datasemver.toml`.
    pub name: Option<String>,
    pub read: ReadOptions,
    pub scope: Scope,
    pub rows: RowOptions,
    pub update: Option<UpdateKind>,
    pub rules: Rules,
    pub contract: Option<Source>,
    pub consumers: Vec<Consumer>,
}

impl Settings {
    /// Those of a dataset that no file of settings names.
    pub fn under(rules: &Rules) -> Self {
        Self {
            name: None,
            read: ReadOptions::default(),
            scope: Scope::default(),
            rows: RowOptions::default(),
            update: None,
            rules: rules.clone(),
            contract: None,
            consumers: Vec::new(),
        }
    }

    /// `given` are the options of the command line.
    pub fn options(&self, given: &Options) -> Options {
        let mut options = given.clone();
        options.read.fall_back_on(&self.read);
        options.scope.fall_back_on(&self.scope);
        options.standing_renames.clone_from(&self.scope.renames);
        let rows = &mut options.rows;
        if rows.key.is_empty() {
            rows.key.clone_from(&self.rows.key);
        }
        if rows.cursor.is_none() {
            rows.cursor.clone_from(&self.rows.cursor);
        }
        rows.tolerances.splice(..0, self.rows.tolerances.iter().cloned());
        rows.exclude.extend(self.rows.exclude.iter().cloned());
        options.update = given.update.or(self.update);
        options.rules = self.rules.clone();
        options.consumers.clone_from(&self.consumers);
        options
    }

    /// These rules, for data that only `other` can read. Nothing is left out or tolerated.
    pub fn reading_as(&self, other: &Self) -> Self {
        let rows = RowOptions { key: other.rows.key.clone(), ..RowOptions::default() };
        Self { read: other.read.clone(), scope: Scope::default(), rows, ..self.clone() }
    }
}
