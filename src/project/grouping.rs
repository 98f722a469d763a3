//! From the files that changed to the datasets that they are, or are parts of.

use std::collections::BTreeMap;

use super::config::is_within;
use super::history::{FileChange, Store};
use super::recognise::{is_data_file, parted_folder, profile_names};
use super::repository::Repository;
use crate::error::{Error, Result};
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
    /// Each dataset's path on the sides that have it.
    pub fn datasets(&self, store: &dyn Store) -> Result<Vec<FileChange>> {
        let is_wanted = |change: &&FileChange| {
            self.wanted.is_empty()
                || change.iter().flatten().any(|file| self.wanted.iter().any(|path| is_within(file, path)))
        };
        let (mut found, mut moves) = (BTreeMap::<String, FileChange>::new(), BTreeMap::new());
        for change in self.changes.iter().filter(is_wanted) {
            let owners =
                change.each_ref().map(|file| file.as_deref().map(|file| self.owners(file)).unwrap_or_default());
            let whole = [0, 1].map(|side| change[side].clone().filter(|file| owners[side].contains(&file.as_str())));
            if let Some(path) = whole[1].as_ref().or(whole[0].as_ref()) {
                found.insert(path.clone(), whole.clone());
            }
            for folder in owners.iter().flatten().filter(|owner| !whole.iter().flatten().any(|file| file == *owner)) {
                if !found.contains_key(*folder) {
                    let side = |side| Ok::<_, Error>(store.holds(side, folder)?.then(|| (*folder).to_owned()));
                    found.insert((*folder).into(), [side(Side::Old)?, side(Side::New)?]);
                }
            }
            moves.extend(owners[0].first().copied().zip(owners[1].first().copied()));
        }
        // A folder that moved, and a file that was converted, come as one that went and one that came.
        let gone: Vec<_> =
            found.values().filter(|paths| paths[1].is_none()).filter_map(|paths| paths[0].clone()).collect();
        for old in gone.into_iter().filter(|old| !old.ends_with(PROFILE_SUFFIX)) {
            let is_heir = |new: &str| {
                moves.get(old.as_str()) == Some(&new)
                    || (split_name(new).0 == split_name(&old).0 && !new.ends_with(PROFILE_SUFFIX))
            };
            if let Some((_, heir)) = found.iter_mut().find(|(path, paths)| paths[0].is_none() && is_heir(path)) {
                heir[0] = Some(old.clone());
                found.remove(&old);
            }
        }
        let mut datasets = Vec::new();
        for (path, paths) in &found {
            if !self.is_stand_in(path, found.values())? {
                datasets.push(paths.clone());
            }
        }
        Ok(datasets)
    }

    fn owners<'p>(&'p self, file: &'p str) -> Vec<&'p str> {
        let known: Vec<_> = self.known.iter().copied().filter(|path| is_within(file, path)).collect();
        let has_own_files = |folder: &&str| {
            [".version", PROFILE_SUFFIX].map(|suffix| format!("{folder}{suffix}")).iter().any(|own| {
                self.repository.top.join(own).is_file()
                    || self.changes.iter().flatten().flatten().any(|changed| changed == own)
            })
        };
        let versioned_folder = || file.match_indices('/').map(|(slash, _)| &file[..slash]).find(has_own_files);
        match file {
            _ if !known.is_empty() => known,
            _ if self.wanted.iter().any(|path| path == file) => vec![file],
            _ if self.ignored.iter().any(|path| is_within(file, path)) => Vec::new(),
            _ if file.ends_with(PROFILE_SUFFIX) => vec![file],
            _ if is_data_file(file) => vec![versioned_folder().or(parted_folder(file)).unwrap_or(file)],
            _ => Vec::new(),
        }
    }

    /// A profile is a dataset of its own only where its data is kept outside the repository.
    fn is_stand_in<'p>(&self, path: &str, changed: impl Iterator<Item = &'p FileChange>) -> Result<bool> {
        let Some(stem) = path.strip_suffix(PROFILE_SUFFIX) else { return Ok(false) };
        let describes =
            |data: &str| !data.ends_with(PROFILE_SUFFIX) && profile_names(data).iter().any(|name| name == path);
        let folder = stem.rsplit_once('/').map_or(".".into(), |(folder, _)| format!("{folder}/"));
        let commit = self.repository.commit(Side::New).unwrap_or("HEAD");
        let siblings = self.repository.git.output(&["ls-tree", "-z", "--name-only", commit, "--", &folder])?;
        Ok(changed.flatten().flatten().any(|data| describes(data))
            || siblings.unwrap_or_default().split('\0').any(describes))
    }
}
