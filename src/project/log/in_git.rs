//! The versions of a dataset that a git repository holds, and the one in its working tree.

use std::path::{Component, Path, PathBuf};

use hashbrown::HashSet;

use super::commits::{Commit, Walk, pathspec, run};
use super::timeline::{Snapshot, Timeline};
use crate::analysis::{recorded_acceptances, recorded_version};
use crate::error::{Error, ErrorKind, Result};
use crate::project::paths::split_sheet;
use crate::project::recognise::pattern_in;
use crate::source::{Companion, Git, Sheets, no_repository, real_path, with_slashes};
use crate::text::{quoted, today};
use crate::{Source, Version};

/// A dataset's place in a repository. It need not be there any longer.
pub(crate) struct Tracked {
    /// At the top.
    git: Git,
    /// As the user named it.
    given: String,
    /// From the top.
    path: String,
    /// With its `#`, or empty.
    sheet: String,
}

/// The nearest folder around `path` that exists, through no link, and the rest of the path.
fn anchored(path: &Path) -> Result<(PathBuf, PathBuf)> {
    let path = std::path::absolute(path)?;
    let path = if path.components().next_back() == Some(Component::ParentDir) { real_path(&path)? } else { path };
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(&path);
    Ok((real_path(folder)?, path.strip_prefix(folder).unwrap_or(&path).components().collect()))
}

impl Tracked {
    pub fn locate(given: &str) -> Result<Self> {
        if given.contains("://") || (given.starts_with("git:") && !Path::new(given).exists()) || given.ends_with("#*") {
            return Err(Error::usage("a history is that of a Delta table, or of one file, sheet or folder in git")
                .of(Source::new(given))
                .advise("name its path, and any revisions after it"));
        }
        let (file, sheet) = if Path::new(given).exists() { (given, "") } else { split_sheet(given) };
        let (folder, rest) = anchored(Path::new(file)).map_err(|error| error.of(given))?;
        let top = Git::at(&folder).output(&["rev-parse", "--show-toplevel"])?;
        let top = real_path(top.map_err(|cause| no_repository(cause).of(given))?.as_ref())?;
        let whole = folder.join(rest);
        let path = with_slashes(whole.strip_prefix(&top).unwrap_or(&whole));
        Ok(Self { git: Git::at(&top), given: given.into(), path, sheet: sheet.into() })
    }

    /// `revisions` are `REV`, `FROM..` or `FROM..TO`. Without an end, the working tree is the last.
    pub fn timeline(&self, revisions: &str) -> Result<Timeline> {
        if revisions.contains("...") {
            return Err(Error::usage("a history is one line of commits").of(revisions).advise("write FROM..TO"));
        }
        let (from, to) = revisions.split_once("..").unwrap_or(("", revisions));
        let tip = self.commit_named(if to.is_empty() { "HEAD" } else { to })?;
        let walk = Walk { git: &self.git, sheet: self.sheet.strip_prefix('#').filter(|name| !name.is_empty()) };
        let commits = walk.commits(&tip, &self.path)?;
        let mut timeline = Timeline {
            _delta_history: None,
            name: self.given.clone(),
            snapshots: snapshots(&walk, &commits),
            first_shown: 0,
            is_cut_short: false,
            notes: Vec::new(),
        };
        if timeline.snapshots.is_empty() {
            let hint =
                self.git.remedy_if_shallow().unwrap_or("check the spelling, and that git tracks the data itself");
            return Err(Error::new(ErrorKind::NotFound, "no commit has this path").of(&self.given).advise(hint));
        }
        if !from.is_empty() {
            let in_range = run(&self.git, &["rev-list", "--first-parent", &tip, "--not", &self.commit_named(from)?])?;
            let in_range: HashSet<&str> = in_range.lines().collect();
            let is_before = |snapshot: &&Snapshot| !snapshot.label.as_deref().is_some_and(|id| in_range.contains(id));
            timeline.first_shown = timeline.snapshots.iter().take_while(is_before).count();
        }
        if commits[0].parent.is_none()
            && let Some(remedy) = self.git.remedy_if_shallow()
        {
            timeline.is_cut_short = true;
            timeline.notes.push(format!("earlier versions may be missing, since {remedy}"));
        }
        if to.is_empty() {
            self.add_uncommitted(&mut timeline, walk.content(&tip, &self.path).1)?;
        }
        timeline.notes.extend(other_sheets(&timeline));
        Ok(timeline)
    }

    fn commit_named(&self, name: &str) -> Result<String> {
        self.git.resolve(&format!("{name}^{{commit}}"))?.ok_or_else(|| {
            let hint = self.git.remedy_if_shallow().unwrap_or("name a commit, a branch or a tag, or FROM..TO");
            Error::new(ErrorKind::NotFound, format_args!("git knows no revision {}", quoted(name))).advise(hint)
        })
    }

    fn add_uncommitted(&self, timeline: &mut Timeline, link_target: Option<String>) -> Result<()> {
        let has_changed = |path: &str| -> Result<bool> {
            let status =
                ["--no-optional-locks", "status", "--porcelain", "--untracked-files=all", "--", &pathspec(path)];
            Ok(!run(&self.git, &status)?.is_empty())
        };
        let file = self.git.folder().join(&self.path);
        let source = Source::new(format!("{}{}", file.display(), self.sheet)).shown_as(&self.given);
        if has_changed(&self.path)? || link_target.as_deref().map_or(Ok(false), has_changed)? {
            let is_there = file.symlink_metadata().is_ok() || pattern_in(&self.path).is_some();
            let mut snapshot = Snapshot::new(None, today(), is_there.then(|| source.clone()), &self.path);
            let last_recorded = timeline.snapshots.iter().rev().find_map(|snapshot| snapshot.recorded);
            snapshot.recorded = snapshot.read_sidecars(&source).filter(|version| Some(*version) != last_recorded);
            timeline.snapshots.push(snapshot);
            return Ok(());
        }
        let committed = Source::committed(&self.git, "HEAD", &self.path, self.sheet.strip_prefix('#'));
        for sidecar in
            [Companion::Version, Companion::Acceptances].iter().filter_map(|kind| committed.companion_name(*kind))
        {
            if has_changed(&sidecar)? {
                timeline.notes.push(format!("the change to {} is not committed, and does not count", quoted(&sidecar)));
            }
        }
        Ok(())
    }
}

/// One for each commit that changed the data or its path. What later commits record for the same data belongs to it.
fn snapshots(walk: &Walk<'_>, commits: &[Commit]) -> Vec<Snapshot> {
    let mut snapshots: Vec<Snapshot> = Vec::new();
    let mut before: Option<&Commit> = None;
    let mut last_recorded = None;
    // A sidecar may be older than its data.
    for commit in commits.iter().skip_while(|commit| commit.content.is_none()) {
        let source = Source::committed(walk.git, &commit.id, &commit.path, walk.sheet);
        let data = commit.content.as_ref().map(|_| source.clone());
        let mut snapshot = Snapshot::new(Some(commit.id.clone()), commit.date.clone(), data, &commit.path);
        snapshot.recorded = snapshot.read_sidecars(&source).filter(|version| Some(*version) != last_recorded);
        last_recorded = snapshot.recorded.or(last_recorded);

        let is_same_data = before.is_some_and(|before| before.content == commit.content && before.path == commit.path);
        before = Some(commit);
        match snapshots.last_mut() {
            // A second number for the same data gets a line of its own.
            Some(last) if is_same_data && (last.recorded.is_none() || snapshot.recorded.is_none()) => {
                last.recorded = last.recorded.or(snapshot.recorded);
                last.accepted.extend(snapshot.accepted);
                last.notes.extend(snapshot.notes);
            }
            _ => snapshots.push(snapshot),
        }
    }
    snapshots
}

impl Snapshot {
    fn new(label: Option<String>, date: String, source: Option<Source>, path: &str) -> Self {
        Self { label, date, source, path: path.into(), recorded: None, accepted: Vec::new(), notes: Vec::new() }
    }

    /// Takes the acceptances, and returns the version. The past cannot be mended, so a damaged sidecar gets only a note.
    fn read_sidecars(&mut self, source: &Source) -> Option<Version> {
        match recorded_acceptances(source) {
            Ok(accepted) => self.accepted = accepted,
            Err(error) => self.notes.push(format!("its acceptances cannot be read: {}", error.cause())),
        }
        recorded_version(source).unwrap_or_else(|error| {
            self.notes.push(format!("its recorded version cannot be read: {}", error.cause()));
            None
        })
    }
}

/// A workbook that is named alone stands for one sheet, as it does for `diff`.
fn other_sheets(timeline: &Timeline) -> Option<String> {
    let latest = timeline.snapshots.iter().rev().find_map(|snapshot| snapshot.source.as_ref())?;
    let sheets = Sheets::open(latest).ok()??.names.len();
    (sheets > 1)
        .then(|| format!("this is the history of one of {sheets} sheets; {}#NAME chooses another", timeline.name))
}
