//! From the files that changed to the datasets that they are, or are parts of. Each dataset is listed once,
//! however many of its files changed.

use std::collections::BTreeMap;

use super::file_change::FileChange;
use super::paths::{is_within, split_sheet};
use super::recognise::{
    covers, is_data_file, is_unreadable_data, may_be_a_part, parted_folder, profile_names, shard_pattern,
};
use super::repository::Repository;
use super::version_control::VersionControl;
use crate::error::Result;
use crate::model::Side;
use crate::settings::read_all;
use crate::source::{PROFILE_SUFFIX, joined, open_document, split_name, without_wildcards};
use crate::{Options, Profile, UpdateKind, analyze};

pub(super) struct Grouping<'a> {
    pub repository: &'a Repository,
    pub version_control: &'a dyn VersionControl,
    pub changes: &'a [FileChange],
    /// Files, folders and patterns that are each a dataset, whatever their names.
    pub known: Vec<&'a str>,
    /// The paths that the run is limited to, if any.
    pub wanted: &'a [String],
    pub ignored: Vec<String>,
}

impl Grouping<'_> {
    /// What became of each dataset, in the order of their paths.
    pub fn datasets(&self) -> Result<Vec<FileChange>> {
        let mut found = BTreeMap::<String, FileChange>::new();
        // From a dataset to the one that its files went to.
        let mut moves = BTreeMap::new();
        for change in self.changes.iter().filter(|change| self.is_wanted(change)) {
            let old_owners = change.old.as_deref().map_or(Vec::new(), |file| self.owners(file));
            let new_owners = change.new.as_deref().map_or(Vec::new(), |file| self.owners(file));
            // The sides on which the file is a dataset by itself.
            let whole = FileChange {
                old: change.old.clone().filter(|file| old_owners.contains(file)),
                new: change.new.clone().filter(|file| new_owners.contains(file)),
            };
            if let Some(path) = whole.latest() {
                found.insert(path.into(), self.completed(whole.clone()));
            }
            for folder in old_owners.iter().chain(&new_owners) {
                if !whole.has_path(folder) && !found.contains_key(folder) {
                    found.insert(folder.clone(), self.folder_change(folder)?);
                }
            }
            if let (Some(old), Some(new)) = (old_owners.first(), new_owners.first()) {
                moves.insert(old.clone(), new.clone());
            }
        }
        self.add_replaced(&mut found)?;
        join_successors(&mut found, &moves);
        let is_own = |(path, _): &(&String, &FileChange)| !self.is_stand_in(path, &found);
        Ok(found.iter().filter(is_own).map(|(_, change)| change.clone()).collect())
    }

    /// The changed files that look like data of a format that is not read, and are no dataset's.
    pub fn unreadable_files(&self) -> impl Iterator<Item = &str> {
        let files = self.changes.iter().filter(|change| self.is_wanted(change)).filter_map(FileChange::latest);
        files.filter(|file| is_unreadable_data(file) && !self.is_ignored(file) && self.owners(file).is_empty())
    }

    fn is_wanted(&self, change: &FileChange) -> bool {
        self.wanted.is_empty() || change.paths().any(|file| self.wanted.iter().any(|path| covers(path, file)))
    }

    fn is_ignored(&self, file: &str) -> bool {
        self.ignored.iter().any(|path| is_within(file, path))
    }

    /// The datasets that a file is, or is a part of.
    fn owners(&self, file: &str) -> Vec<String> {
        let known: Vec<String> =
            self.known.iter().filter(|path| covers(path, file)).map(|path| (*path).into()).collect();
        if !known.is_empty() {
            return known;
        }
        if self.wanted.iter().any(|path| path == file) {
            return vec![file.into()];
        }
        if self.is_ignored(file) {
            return Vec::new();
        }
        if file.ends_with(PROFILE_SUFFIX) {
            return vec![file.into()];
        }
        if !may_be_a_part(file) {
            return Vec::new();
        }
        let mut folders = file.match_indices('/').map(|(slash, _)| &file[..slash]);
        let Some(folder) = folders.find(|folder| Side::BOTH.into_iter().any(|side| self.is_versioned(side, folder)))
        else {
            return Vec::from_iter(self.owner_by_name(file));
        };
        // A sidecar that comes with the change must not hide one file's break among the others' columns.
        let was_one_dataset = self.is_versioned(Side::Old, folder) || !self.repository.holds(Side::Old, folder);
        let mut owners = vec![folder.to_owned()];
        owners.extend(self.owner_by_name(file).filter(|owner| !was_one_dataset && owner != folder));
        owners
    }

    fn owner_by_name(&self, file: &str) -> Option<String> {
        if let Some(folder) = parted_folder(file) {
            return Some(folder.into());
        }
        if !is_data_file(file) {
            return None;
        }
        let is_shard = self.version_control.reads_patterns() && !self.is_versioned(Side::Old, file);
        Some(shard_pattern(file).filter(|_| is_shard).unwrap_or(file.into()))
    }

    /// The working tree also holds what git ignores.
    fn is_tracked(&self, side: Side, path: &str) -> bool {
        if !self.repository.holds(side, path) || self.repository.commit(side).is_some() {
            return self.repository.holds(side, path);
        }
        let came = self.changes.iter().filter_map(|change| change.new.as_deref()).any(|file| covers(path, file));
        let went = self.changes.iter().any(|change| change.old.as_deref() == Some(path) && change.old != change.new);
        came || (self.repository.holds(Side::Old, path) && !went)
    }

    fn is_versioned(&self, side: Side, path: &str) -> bool {
        [".version", PROFILE_SUFFIX].iter().any(|suffix| self.repository.holds(side, &format!("{path}{suffix}")))
    }

    fn folder_change(&self, folder: &str) -> Result<FileChange> {
        let mut change = FileChange::modified(folder);
        if !self.version_control.holds(Side::Old, folder)? {
            change.old = None;
        }
        if !self.version_control.holds(Side::New, folder)? {
            change.new = None;
        }
        Ok(change)
    }

    /// A file that comes where a folder was, or a link where a submodule was, is the same dataset as before.
    fn completed(&self, mut change: FileChange) -> FileChange {
        match (&change.old, &change.new) {
            (None, Some(path)) if self.repository.holds(Side::Old, path) => change.old = Some(path.clone()),
            (Some(path), None) if self.is_tracked(Side::New, path) => change.new = Some(path.clone()),
            _ => {}
        }
        change
    }

    /// Git may see a file as moved away while another takes its name. Consumers of that name get the other.
    fn add_replaced(&self, found: &mut BTreeMap<String, FileChange>) -> Result<()> {
        let moved = found.values().filter(|change| change.old != change.new).filter_map(|change| change.old.clone());
        for path in moved.collect::<Vec<_>>() {
            if !found.contains_key(&path) && self.is_tracked(Side::New, &path) {
                found.insert(path.clone(), self.folder_change(&path)?);
            }
        }
        Ok(())
    }

    /// A profile is a dataset of its own only where its data is kept outside the repository.
    fn is_stand_in(&self, path: &str, changed: &BTreeMap<String, FileChange>) -> bool {
        let Some(stem) = path.strip_suffix(PROFILE_SUFFIX) else { return false };
        let describes = |data: &str| {
            let is_file = split_name(data).1.is_some() && !data.ends_with(PROFILE_SUFFIX);
            is_file && profile_names(data).iter().any(|name| name == path)
        };
        let beside =
            crate::source::extensions().into_iter().map(|extension| format!("{stem}{extension}")).chain([stem.into()]);
        let mut siblings = beside.filter(|data| describes(data) && self.is_tracked(Side::New, data));
        changed.values().flat_map(FileChange::paths).any(describes)
            || siblings.next().is_some()
            || self.is_of_released_data(path, changed)
            || self.describes_folder(path, stem, changed)
    }

    /// A release names its data in the profile, whose own name may not tell it: a sheet, a pattern, or part of a folder.
    fn is_of_released_data(&self, path: &str, changed: &BTreeMap<String, FileChange>) -> bool {
        let text = open_document(&self.repository.source(Side::New, path)).and_then(|(file, _)| read_all(file));
        let Ok(profile) = text.and_then(|text| Profile::from_json(&text)) else { return false };
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let data = joined(folder, split_sheet(profile.source()).0);
        let is_tracked_file = is_data_file(&data) && self.is_tracked(Side::New, &data);
        profile.detail.released && data != path && (is_tracked_file || changed.contains_key(&data))
    }

    /// A folder of the same name may hold other things, so only its data can show that the profile is of it.
    fn describes_folder(&self, profile: &str, folder: &str, changed: &BTreeMap<String, FileChange>) -> bool {
        // What DVC tracks is data, and may not have been pulled.
        if changed.contains_key(folder) && !self.version_control.reads_patterns() {
            return true;
        }
        let options = Options { update: Some(UpdateKind::Sample), ..Options::default() };
        Side::BOTH.into_iter().any(|side| {
            let [data, stored] = [folder, profile].map(|path| self.repository.source(side, path));
            self.is_tracked(side, folder)
                && analyze(stored, data, &options).is_ok_and(|report| report.identical() == Some(true))
        })
    }
}

/// A folder that moved, and a file that was converted or split into shards, come as one dataset that went and one that came.
fn join_successors(found: &mut BTreeMap<String, FileChange>, moves: &BTreeMap<String, String>) {
    let stem = |path: &str| split_name(&without_wildcards(path)).0.to_owned();
    let gone: Vec<_> =
        found.values().filter(|change| change.new.is_none()).filter_map(|change| change.old.clone()).collect();
    for old in gone.into_iter().filter(|old| !old.ends_with(PROFILE_SUFFIX)) {
        let is_successor = |new: &str| {
            let is_converted = stem(new) == stem(&old) && !new.ends_with(PROFILE_SUFFIX);
            is_converted || moves.get(&old).is_some_and(|moved| moved == new)
        };
        if let Some((_, successor)) = found.iter_mut().find(|(path, change)| change.old.is_none() && is_successor(path))
        {
            successor.old = Some(old.clone());
            found.remove(&old);
        }
    }
}
