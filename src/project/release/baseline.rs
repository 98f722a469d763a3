//! Finds a dataset's last release: the data that its version was given to.
//!
//! That is seldom `HEAD`. The data may have been committed often since, and the release may not be committed at all.
//! So a commit stands for the release only if it holds the very data of the stored profile, or recorded the version.

use std::collections::HashSet;
use std::path::Path;

use super::dataset::{Dataset, name_of};
use crate::analysis::recorded_version;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Edition;
use crate::source::{self, Git, Source};
use crate::{Filter, Options, Profile, Version, profile};

/// How far back the data's commits are searched. Each one costs a reading, and the stored profile can always stand in.
const MOST_COMMITS: usize = 8;

pub(super) struct Baseline {
    pub version: Version,
    /// The commit that holds its data. If `None`, there is only the stored profile.
    pub commit: Option<Commit>,
    /// That of the stored profile, if this is a later version which only a sidecar recorded.
    pub earlier: Option<Box<Baseline>>,
}

pub(super) struct Commit {
    pub id: String,
    pub data: Source,
}

impl Commit {
    /// As `2026-01-31`.
    pub fn date(&self, dataset: &Dataset) -> Option<String> {
        let shown = Git::at(dataset.folder()).output(&["show", "--no-patch", "--format=%cs", &self.id]);
        shown.ok()?.ok()
    }
}

/// `None` if there is nothing to compare with. `declared` is in the sidecar, and `current` is of the data as it is.
pub(super) fn find(
    dataset: &Dataset,
    declared: Option<Version>,
    stored: Option<&Profile>,
    current: &Profile,
    options: &Options,
) -> Result<Option<Baseline>> {
    let history = History { dataset, git: Git::at(dataset.folder()), options };
    let profiled = stored.and_then(|stored| stored.data_version.as_deref()).map(str::parse::<Version>).transpose();
    let profiled = profiled.map_err(|error| error.of(dataset.profile.display()).at("data_version"))?;
    let Some((stored, version)) = stored.zip(profiled.or(declared)) else {
        return if declared.is_some() { history.last_recorded() } else { Ok(None) };
    };

    if let Ok(Some(recorded)) = history.last_recorded()
        && let Some(commit) = &recorded.commit
    {
        // `datasemver profile` gives the sidecar's version to whatever data it finds.
        let is_better_witness = !stored.detail.released && (profiled.is_none() || recorded.version == version);
        if is_better_witness {
            return Ok(Some(recorded));
        }
        // A later version that went to other data was a release of its own, made with --write-version or by hand.
        if recorded.version > version && !history.holds(commit, stored) && !history.holds(commit, current) {
            let earlier = Baseline { version, commit: history.commit_holding(stored), earlier: None };
            return Ok(Some(Baseline { earlier: Some(Box::new(earlier)), ..recorded }));
        }
    }
    let commit = if stored.is_of_same_data(current) { None } else { history.commit_holding(stored) };
    Ok(Some(Baseline { version, commit, earlier: None }))
}

/// Whether git has yet to be given the stored profile as it is.
pub(super) fn awaits_commit(dataset: &Dataset) -> bool {
    let name = name_of(&dataset.profile);
    let arguments = ["--literal-pathspecs", "--no-optional-locks", "status", "--porcelain", "--", &name];
    matches!(Git::at(dataset.folder()).output(&arguments), Ok(Ok(changes)) if !changes.is_empty())
}

struct History<'a> {
    dataset: &'a Dataset,
    git: Git,
    options: &'a Options,
}

impl History<'_> {
    /// The last commit that wrote the sidecar, if it has the data too.
    fn last_recorded(&self) -> Result<Option<Baseline>> {
        let Some(id) = self.commits("HEAD", &self.dataset.sidecar, 1).pop() else { return Ok(None) };
        // The first commit of a shallow clone seems to have written every file.
        if self.git.resolve(&format!("{id}^"))?.is_none()
            && let Some(remedy) = self.git.remedy_if_shallow()
        {
            let error = Error::new(ErrorKind::NotFound, "git cannot tell which commit recorded this version");
            return Err(error.of(self.dataset.sidecar.display()).advise(remedy));
        }
        let commit = self.at(id);
        let Some(version) = recorded_version(&commit.data)? else { return Ok(None) };
        let is_absent =
            source::open(&commit.data, &self.options.read).is_err_and(|error| error.kind() == ErrorKind::NotFound);
        Ok(if is_absent { None } else { Some(Baseline { version, commit: Some(commit), earlier: None }) })
    }

    /// Tries the commits that last wrote the profile and the sidecar, and then those of the data before them and since.
    fn commit_holding(&self, stored: &Profile) -> Option<Commit> {
        stored.detail.row_fingerprint?;
        let Dataset { profile, sidecar, path, .. } = self.dataset;
        let mut ids = [profile, sidecar].map(|file| self.commits("HEAD", file, 1)).concat();
        for tip in ids.first().cloned().into_iter().chain(["HEAD".to_owned()]) {
            ids.extend(self.commits(&tip, path, MOST_COMMITS));
        }
        let mut tried = HashSet::new();
        let content = |id: &String| self.git.resolve(&format!("{id}:./{}", name_of(path))).ok().flatten();
        ids.into_iter()
            .filter(|id| tried.insert(content(id).unwrap_or_else(|| id.clone())))
            .map(|id| self.at(id))
            .find(|commit| self.holds(commit, stored))
    }

    /// Whether the commit's data, read as `wanted` was, has the same fingerprints.
    fn holds(&self, commit: &Commit, wanted: &Profile) -> bool {
        let mut options = self.options.clone();
        let extent = &wanted.detail.extent;
        options.scope.filter = extent.filter.as_deref().and_then(|filter| filter.parse::<Filter>().ok());
        options.scope.columns.clone_from(&extent.columns);
        options.read.edition = wanted.edition().min(Edition::LATEST);
        profile(&commit.data, &options).is_ok_and(|found| found.is_of_same_data(wanted))
    }

    /// Those that changed a file of the dataset's folder, newest first. There are none outside git.
    fn commits(&self, tip: &str, file: &Path, most: usize) -> Vec<String> {
        let name = name_of(file);
        let pathspec = if name.contains('*') { format!(":(glob){name}") } else { format!(":(literal){name}") };
        let listed = self.git.output(&["rev-list", &format!("--max-count={most}"), tip, "--", &pathspec]);
        listed.ok().and_then(Result::ok).unwrap_or_default().lines().map(String::from).collect()
    }

    fn at(&self, id: String) -> Commit {
        let folder = source::real_path(self.git.folder()).unwrap_or_default();
        let data = Source::new(format!("git:{id}:{}", folder.join(self.dataset.file_name()).display()));
        Commit { data: data.shown_as(format!("git:{id:.7}:{}", self.dataset.source)), id }
    }
}
