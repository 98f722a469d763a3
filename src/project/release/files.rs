//! The next content of each file that a release changes.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::candidate::{Candidate, Status};
use super::dataset::Dataset;
use crate::error::Result;
use crate::report::changelog;
use crate::source::with_slashes;
use crate::text::printable;
use crate::{Version, acceptance_file, atomic_file, settings};

#[derive(Default)]
pub(super) struct Files {
    /// By the file that each path leads to, since datasets may share one.
    changes: IndexMap<PathBuf, Change>,
    pub notes: Vec<String>,
}

struct Change {
    path: PathBuf,
    /// `None` removes the file.
    content: Option<Vec<u8>>,
}

impl Files {
    /// The profile comes after the changelog and the sidecar. So if the machine stops between two files, the next
    /// run comes to the same version and completes the release. `accepted` is the file that `--accepted` names.
    pub fn prepare(candidates: &[Candidate<'_>], accepted: Option<&Path>) -> Result<Self> {
        let mut files = Self::default();
        for candidate in candidates.iter().filter(|candidate| candidate.status != Status::Unchanged) {
            let dataset = candidate.dataset;
            files.add_entries(candidate).map_err(|error| error.of(dataset.changelog.display()))?;
            if candidate.declared != Some(candidate.version) {
                files.set(&dataset.sidecar, Some(format!("{}\n", candidate.version).into_bytes()))?;
            }
            files.set(&dataset.profile, Some(candidate.profile.to_json().into_bytes()))?;
        }
        for candidate in candidates {
            let ids: Vec<&str> = candidate.spent.iter().map(|acceptance| acceptance.id.as_str()).collect();
            for path in [candidate.dataset.acceptances.as_path()].into_iter().chain(accepted) {
                files.clear(path, &ids, Some(path) == accepted).map_err(|error| error.of(path.display()))?;
            }
        }
        Ok(files)
    }

    pub fn write(&self) -> Result<()> {
        atomic_file::write_together(
            self.changes.values().map(|change| (change.path.as_path(), change.content.as_deref())),
        )
    }

    pub fn written(&self) -> Vec<String> {
        self.changes.values().filter(|change| change.content.is_some()).map(|change| shown(&change.path)).collect()
    }

    pub fn removed(&self) -> Vec<String> {
        self.changes.values().filter(|change| change.content.is_none()).map(|change| shown(&change.path)).collect()
    }

    fn add_entries(&mut self, candidate: &Candidate<'_>) -> Result<()> {
        let (dataset, version) = (candidate.dataset, candidate.version);
        if let Some((version, entry)) = &candidate.missed_entry {
            self.add_entry(dataset, *version, entry)?;
        }
        if let Some(entry) = candidate.changelog_entry()
            && !self.add_entry(dataset, version, &entry)?
        {
            let path = shown(&dataset.changelog);
            self.notes.push(format!("{path} has an entry for {version} already, which stays as it is"));
        }
        Ok(())
    }

    /// False if the changelog has an entry for that version.
    fn add_entry(&mut self, dataset: &Dataset, version: Version, entry: &str) -> Result<bool> {
        let path = &dataset.changelog;
        let existing = match self.changes.get(&atomic_file::target(path)?) {
            Some(change) => change.content.clone().unwrap_or_default(),
            None => changelog::read(path)?,
        };
        let Some(updated) = changelog::insert(&existing, entry, version, dataset.label.as_deref()) else {
            return Ok(false);
        };
        self.set(path, Some(updated))?;
        Ok(true)
    }

    /// A file that is left empty is removed, unless it `is_named` on the command line.
    fn clear(&mut self, path: &Path, ids: &[&str], is_named: bool) -> Result<()> {
        let content = match self.changes.get(&atomic_file::target(path)?) {
            Some(change) => change.content.clone(),
            None => atomic_file::content(path)?,
        };
        let text = settings::decode_text(&content.unwrap_or_default())?.to_string();
        if !acceptance_file::parse(&text)?.iter().any(|acceptance| ids.contains(&acceptance.id.as_str())) {
            return Ok(());
        }
        let rest = acceptance_file::without(&text, ids)?;
        let stays = is_named || !acceptance_file::parse(&rest)?.is_empty();
        self.set(path, if stays { Some(rest.into_bytes()) } else { None })
    }

    fn set(&mut self, path: &Path, content: Option<Vec<u8>>) -> Result<()> {
        self.changes.insert(atomic_file::target(path)?, Change { path: path.to_owned(), content });
        Ok(())
    }
}

fn shown(path: &Path) -> String {
    printable(&with_slashes(path)).into_owned()
}
