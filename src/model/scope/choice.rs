//! The rows and columns that a user chose, and the names that they declared to be the same.

use super::filter::Filter;
use crate::model::side::Side;

/// What is compared. By default that is everything, and columns are paired by their names and values.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Scope {
    /// Both versions are read as if they held only the rows that this keeps.
    pub filter: Option<Filter>,
    /// Both versions are read as if they held only these columns, and those of the key and the cursor. Empty for all.
    pub columns: Vec<String>,
    /// Pairs of an old name and a new one. They are compared as one column, and no rename is reported.
    pub renames: Vec<(String, String)>,
    /// Whether names that differ only in case are taken as the same.
    pub ignore_name_case: bool,
}

impl Scope {
    /// Whether anything is left out.
    pub(crate) fn is_narrow(&self) -> bool {
        self.filter.is_some() || !self.columns.is_empty()
    }

    pub(crate) fn is_same_name(&self, a: &str, b: &str) -> bool {
        a == b || (self.ignore_name_case && a.to_lowercase() == b.to_lowercase())
    }

    /// Adds a dataset's settings to what the command line gives. Both filters hold, and the given columns win.
    pub(crate) fn fall_back_on(&mut self, other: &Self) {
        self.filter = match (self.filter.take(), &other.filter) {
            (Some(own), Some(other)) => Some(own.and(other)),
            (own, other) => own.or_else(|| other.clone()),
        };
        if self.columns.is_empty() {
            self.columns.clone_from(&other.columns);
        }
        self.renames.extend(other.renames.iter().cloned());
        self.ignore_name_case |= other.ignore_name_case;
    }

    /// Whether a column is among those chosen: by its name in any case, or as a field of a record that is.
    pub(crate) fn keeps_column(&self, name: &str) -> bool {
        self.columns.is_empty() || self.columns.iter().any(|chosen| Self::is_chosen_by(chosen, name))
    }

    pub(crate) fn is_chosen_by(chosen: &str, name: &str) -> bool {
        let mut characters = name.chars().flat_map(char::to_lowercase);
        let begins_with_it = chosen.chars().flat_map(char::to_lowercase).all(|next| characters.next() == Some(next));
        begins_with_it && matches!(characters.next(), None | Some('.'))
    }

    /// With the names that one version has for the columns.
    pub(crate) fn for_side(&self, side: Side) -> Self {
        let mut filter = self.filter.clone();
        for column in filter.iter_mut().flat_map(Filter::columns_mut) {
            if let Some((old, new)) = self.rename_of(&column.name) {
                let (own, other) = if side == Side::Old { (old, new) } else { (new, old) };
                column.name.clone_from(own);
                column.other_name = Some(other.clone());
            }
        }
        let mut columns = Vec::new();
        for name in &self.columns {
            match self.rename_of(name) {
                Some((old, new)) => columns.extend([old.clone(), new.clone()]),
                None => columns.push(name.clone()),
            }
        }
        Self { filter, columns, ..Self::default() }
    }

    /// A user may give either name, and a new one wins.
    fn rename_of(&self, name: &str) -> Option<&(String, String)> {
        let by_new_name = self.renames.iter().find(|(_, new)| new == name);
        by_new_name.or_else(|| self.renames.iter().find(|(old, _)| old == name))
    }
}
