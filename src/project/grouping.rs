//! From the files that changed to the datasets that they are, or are parts of. Each dataset is listed once,
//! however many of its files changed.

use std::collections::BTreeMap;

use super::config::is_within;
use super::file_change::FileChange;
use super::recognise::{is_data_file, parted_folder, profile_names};
use super::repository::Repository;
use super::version_control::VersionControl;
use crate::error::Result;
use crate::model::Side;
use crate::source::{PROFILE_SUFFIX, split_name};

pub(super) struct Grouping<'a> {
    pub repository: &'a Repository,
    pub changes: &'a [FileChange],
    /// Files and folders that are each a dataset, whatever their names.
    pub known: Vec<&'a str>,
    /// The paths that the run is limited to, if any.
    pub wanted: &'a [String],
    pub ignored: Vec<String>,
}

impl Grouping<'_> {
    /// What became of each dataset, in the order of their paths.
    pub fn datasets(&self, version_control: &dyn VersionControl) -> Result<Vec<FileChange>> {
        let mut found = BTreeMap::<String, FileChange>::new();
        // From a dataset to the one that its files went to.
        let mut moves = BTreeMap::new();
        for change in self.changes.iter().filter(|change| self.is_wanted(change)) {
            let old_owners = change.old.as_deref().map_or(Vec::new(), |file| self.owners(file));
            let new_owners = change.new.as_deref().map_or(Vec::new(), |file| self.owners(file));
            // The sides on which the file is a dataset by itself.
            let whole = FileChange {
                old: change.old.clone().filter(|file| old_owners.contains(&file.as_str())),
                new: change.new.clone().filter(|file| new_owners.contains(&file.as_str())),
            };
            if let Some(path) = whole.latest() {
                found.insert(path.into(), whole.clone());
            }
            for &folder in old_owners.iter().chain(&new_owners) {
                if !whole.has_path(folder) && !found.contains_key(folder) {
                    found.insert(folder.into(), folder_change(version_control, folder)?);
                }
            }
            if let (Some(&old), Some(&new)) = (old_owners.first(), new_owners.first()) {
                moves.insert(old, new);
            }
        }
        join_successors(&mut found, &moves);

        let mut datasets = Vec::new();
        for (path, change) in &found {
            if !self.is_stand_in(path, &found)? {
                datasets.push(change.clone());
            }
        }
        Ok(datasets)
    }

    fn is_wanted(&self, change: &FileChange) -> bool {
        self.wanted.is_empty() || change.paths().any(|file| self.wanted.iter().any(|path| is_within(file, path)))
    }

    /// The datasets that a file is, or is a part of.
    fn owners<'p>(&'p self, file: &'p str) -> Vec<&'p str> {
        let known: Vec<_> = self.known.iter().copied().filter(|path| is_within(file, path)).collect();
        if !known.is_empty() {
            return known;
        }
        if self.wanted.iter().any(|path| path == file) {
            return vec![file];
        }
        if self.ignored.iter().any(|path| is_within(file, path)) {
            return Vec::new();
        }
        if file.ends_with(PROFILE_SUFFIX) {
            return vec![file];
        }
        if !is_data_file(file) {
            return Vec::new();
        }
        let mut folders = file.match_indices('/').map(|(slash, _)| &file[..slash]);
        let versioned_folder = folders.find(|folder| self.has_sidecar_or_profile(folder));
        vec![versioned_folder.or(parted_folder(file)).unwrap_or(file)]
    }

    fn has_sidecar_or_profile(&self, folder: &str) -> bool {
        for suffix in [".version", PROFILE_SUFFIX] {
            let path = format!("{folder}{suffix}");
            if self.repository.top.join(&path).is_file() || self.changes.iter().any(|change| change.has_path(&path)) {
                return true;
            }
        }
        false
    }

    /// A profile is a dataset of its own only where its data is kept outside the repository.
    fn is_stand_in(&self, path: &str, changed: &BTreeMap<String, FileChange>) -> Result<bool> {
        let Some(stem) = path.strip_suffix(PROFILE_SUFFIX) else { return Ok(false) };
        let describes =
            |data: &str| !data.ends_with(PROFILE_SUFFIX) && profile_names(data).iter().any(|name| name == path);
        let folder = stem.rsplit_once('/').map_or(".".into(), |(folder, _)| format!("{folder}/"));
        let commit = self.repository.commit(Side::New).unwrap_or("HEAD");
        let siblings = self.repository.git.output(&["ls-tree", "-z", "--name-only", commit, "--", &folder])?;
        Ok(changed.values().flat_map(FileChange::paths).any(describes)
            || siblings.unwrap_or_default().split('\0').any(describes))
    }
}

fn folder_change(version_control: &dyn VersionControl, folder: &str) -> Result<FileChange> {
    let mut change = FileChange::modified(folder);
    if !version_control.holds(Side::Old, folder)? {
        change.old = None;
    }
    if !version_control.holds(Side::New, folder)? {
        change.new = None;
    }
    Ok(change)
}

/// A folder that moved, and a file that was converted, come as one dataset that went and one that came.
fn join_successors(found: &mut BTreeMap<String, FileChange>, moves: &BTreeMap<&str, &str>) {
    let gone: Vec<_> =
        found.values().filter(|change| change.new.is_none()).filter_map(|change| change.old.clone()).collect();
    for old in gone.into_iter().filter(|old| !old.ends_with(PROFILE_SUFFIX)) {
        let is_successor = |new: &str| {
            let is_converted = split_name(new).0 == split_name(&old).0 && !new.ends_with(PROFILE_SUFFIX);
            is_converted || moves.get(old.as_str()) == Some(&new)
        };
        if let Some((_, successor)) = found.iter_mut().find(|(path, change)| change.old.is_none() && is_successor(path))
        {
            successor.old = Some(old.clone());
            found.remove(&old);
        }
    }
}
