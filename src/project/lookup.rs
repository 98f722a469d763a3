//! Tells which dataset of `datasemver.toml` a source is a version of.

use std::path::{Path, PathBuf};

use super::config::{Config, Dataset, SettingsFiles};
use crate::atomic_file;
use crate::error::Result;
use crate::source::{Companion, Source};

impl Config {
    /// The settings that are nearest to a source's own folder, wherever the command runs.
    pub(super) fn beside(source: &Source, rules: Option<&Path>) -> Result<Self> {
        let Some((path, _)) = source.path_and_member() else { return Ok(Self::default()) };
        let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
        Self::find(SettingsFiles { config: None, start: folder, rules })
    }

    /// Where a dataset may be, with its own path first.
    pub(super) fn places_of(&self, dataset: &Dataset) -> Vec<Source> {
        let from_root = |address: String| match address.strip_prefix("git:").and_then(|rest| rest.split_once(':')) {
            Some((revision, path)) => Source::new(format!("git:{revision}:{}", self.root.join(path).display())),
            None => Source::new(self.root.join(address)),
        };
        self.paths_of(dataset).map(from_root).collect()
    }

    /// Those that have this source's path, in any revision, or its table, or whose profile it is.
    pub(super) fn datasets_at(&self, source: &Source) -> Vec<&Dataset> {
        let all = self.datasets.iter();
        if let Some((_, table)) = source.split_table() {
            return all.filter(|dataset| has_table(dataset, table)).collect();
        }
        let Some((path, member)) = source.path_and_member() else { return Vec::new() };
        let mut paths = Vec::from_iter(real(&path));
        if source.sidecar_path().is_none() && !path.exists() {
            // A path in a revision may start at the top of the repository.
            let here = real(".".as_ref()).unwrap_or_default();
            paths.extend(here.ancestors().find(|folder| folder.join(".git").exists()).map(|top| top.join(&path)));
        }
        let is_given = |path: &Path| real(path).is_some_and(|path| paths.contains(&path));
        let is_at = |place: &Source| {
            place.path_and_member().is_some_and(|(own, own_member)| own_member == member && is_given(&own))
                || place.companion_path(Companion::Profile).is_some_and(|profile| is_given(&profile))
        };
        all.filter(|dataset| self.places_of(dataset).iter().any(is_at)).collect()
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    atomic_file::target(path).ok()
}

/// A name without a schema stands for that table in any.
fn has_table(dataset: &Dataset, table: &str) -> bool {
    let is_same =
        |own: &str| own == table || table.ends_with(&format!(".{own}")) || own.ends_with(&format!(".{table}"));
    let mut spelled_out = dataset.sources.values().filter(|address| address.contains("://"));
    is_same(dataset.table_name())
        || spelled_out.any(|address| address.split_once('#').is_some_and(|(_, own)| is_same(own)))
}
