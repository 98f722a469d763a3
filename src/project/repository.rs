//! Two revisions of a git repository. Their names are resolved once, so a branch that moves cannot mix versions.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::batch::Data;
use super::config::SettingsFiles;
use super::recognise::{pattern_in, profile_names};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::{Git, Revision, Source, is_hidden, joined, real_path, with_slashes};
use crate::text::quoted;

/// What the user asked to have compared.
#[derive(Clone, Copy)]
pub(crate) struct Range<'a> {
    /// A folder in the repository. `paths` start there.
    pub folder: &'a Path,
    pub from: &'a str,
    pub to: Target<'a>,
    pub paths: &'a [PathBuf],
    pub selectors: &'a [String],
    pub settings: SettingsFiles<'a>,
}

/// The later of the two versions.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target<'a> {
    WorkingTree,
    Staged,
    Revision(&'a str),
}

pub(super) struct Repository {
    pub git: Git,
    pub top: PathBuf,
    /// The top of the git repository, which a DVC project may lie below.
    git_top: PathBuf,
    /// By side. The new one is `None` for the working tree.
    revisions: [Option<Checkout>; 2],
    pub names: [String; 2],
    pub is_staged: bool,
}

struct Checkout {
    /// Of a commit, or of a tree where there is no commit yet.
    id: String,
    files: Revision,
}

impl Repository {
    pub fn open(top: PathBuf, range: &Range<'_>) -> Result<Self> {
        let git = Git::at(&top);
        let git_top = git.output(&["rev-parse", "--show-toplevel"])?.map_err(crate::source::no_repository)?;
        let git_top = real_path(git_top.as_ref())?;
        let is_first_commit = range.to == Target::Staged && range.from == "HEAD" && git.resolve("HEAD")?.is_none();
        let old = if is_first_commit { empty_tree(&git)? } else { commit_named(&git, range.from)? };
        let (new, name) = match range.to {
            Target::WorkingTree => (None, "workspace"),
            Target::Staged => (Some(staged_tree(&git)?), "staged"),
            Target::Revision(name) => (Some(commit_named(&git, name)?), name),
        };
        let revisions = [Some(old), new].map(|id| id.map(|id| Checkout { files: Revision::new(&git_top, &id), id }));
        let names = [range.from.into(), name.into()];
        Ok(Self { git, top, git_top, revisions, names, is_staged: range.to == Target::Staged })
    }

    pub fn start_from(&mut self, commit: String) {
        self.revisions[0] = Some(Checkout { files: Revision::new(&self.git_top, &commit), id: commit });
    }

    /// `None` for the working tree.
    pub fn commit(&self, side: Side) -> Option<&str> {
        self.revisions[side as usize].as_ref().map(|checkout| checkout.id.as_str())
    }

    /// Whether that side has it. A link that leads nowhere counts, so that opening it tells why.
    pub fn holds(&self, side: Side, path: &str) -> bool {
        if self.revisions[side as usize].is_none() && self.top.join(path).symlink_metadata().is_ok() {
            return true;
        }
        let is_there = match &self.revisions[side as usize] {
            Some(checkout) => !matches!(checkout.files.find(&self.in_git(path)), Ok(None)),
            None => false,
        };
        is_there || (pattern_in(path).is_some() && !self.files(side, path).is_ok_and(|files| files.is_empty()))
    }

    /// The files that `path` is, holds or matches on that side, each with its real path, which is empty for a broken link. Hidden ones below it are left out.
    pub fn files(&self, side: Side, path: &str) -> Result<BTreeMap<String, String>> {
        let (folder, pattern) = match pattern_in(path) {
            Some((folder, pattern)) => (folder, Some(pattern)),
            None => (path.to_owned(), None),
        };
        let is_wanted = |below: &str| {
            !below.split('/').any(is_hidden) && pattern.as_ref().is_none_or(|pattern| pattern.may_lead_to_match(below))
        };
        let mut files = match &self.revisions[side as usize] {
            Some(checkout) => committed_files(&checkout.files, &self.in_git(&folder), &is_wanted)?,
            None => self.working_files(&folder, &is_wanted)?,
        };
        files.retain(|(below, _)| pattern.as_ref().is_none_or(|pattern| pattern.matches(below)));
        Ok(files.into_iter().map(|(below, real)| (joined(&folder, &below), real)).collect())
    }

    fn in_git(&self, path: &str) -> String {
        joined(&with_slashes(self.top.strip_prefix(&self.git_top).unwrap_or(Path::new(""))), path)
    }

    fn working_files(&self, path: &str, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(String, String)>> {
        let root = self.top.join(path);
        if root.symlink_metadata().is_err() {
            return Ok(Vec::new());
        }
        let below = |file: &Path| with_slashes(file.strip_prefix(&root).unwrap_or(file));
        let mut files = Vec::new();
        let walk = WalkDir::new(&root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || is_wanted(&below(entry.path()))) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) => {
                    let real = real_path(entry.path())?;
                    files.push((below(entry.path()), with_slashes(real.strip_prefix(&self.git_top).unwrap_or(&real))));
                }
                Err(error) if error.path().is_some_and(|file| file != root && !is_wanted(&below(file))) => {}
                Err(error) => match error.path().filter(|file| *file != root) {
                    // It is listed, so that opening it tells what is wrong.
                    Some(file) => files.push((below(file), String::new())),
                    None => return Err(Error::new(ErrorKind::Io, error)),
                },
            }
        }
        Ok(files)
    }

    /// Whether a file of DVC's in the working tree tracks it.
    pub fn is_in_dvc(&self, path: &str) -> bool {
        let is_tracked = |own: &Path| {
            let in_lock = |folder: &Path| {
                let lock = std::fs::read_to_string(self.top.join(folder).join("dvc.lock")).unwrap_or_default();
                let entry = format!("path: {}", with_slashes(own.strip_prefix(folder).unwrap_or(own)));
                lock.lines().any(|line| line.trim_end().ends_with(&entry))
            };
            self.top.join(format!("{}.dvc", own.display())).is_file() || own.ancestors().skip(1).any(in_lock)
        };
        Path::new(path).ancestors().any(is_tracked)
    }

    pub fn source(&self, side: Side, path: &str) -> Source {
        let address = self.top.join(path);
        match self.commit(side) {
            Some(commit) => Source::new(format!("git:{commit}:{}", address.display())).shown_as(self.label(side, path)),
            None => Source::new(address).shown_as(path),
        }
    }

    /// Where a dataset's next version is written. That of a staged one goes in the working tree, to be staged in turn.
    pub fn sidecar(&self, path: &str) -> Option<PathBuf> {
        let home = if self.is_staged { Source::new(self.top.join(path)) } else { self.source(Side::New, path) };
        home.sidecar_path()
    }

    pub fn label(&self, side: Side, path: &str) -> String {
        format!("{}:{path}", self.names[side as usize])
    }

    /// The profile committed beside a dataset, unless the data changed after the profile's last
    /// commit: then it tells of other data, and `notes` gets a line on that.
    pub fn stand_in(
        &self,
        side: Side,
        path: &str,
        notes: &mut Vec<String>,
        changed_since: impl Fn(&str) -> Result<bool>,
    ) -> Result<Option<Data>> {
        let Some(commit) = self.commit(side) else { return Ok(None) };
        for profile in profile_names(path).into_iter().filter(|profile| self.holds(side, profile)) {
            let mut written = commit.to_owned();
            let is_staged = self.is_staged && side == Side::New;
            let is_committed = !is_staged
                || self
                    .git
                    .output(&["--literal-pathspecs", "diff", "--quiet", "HEAD", commit, "--", &profile])?
                    .is_ok();
            if is_committed {
                let tip = if is_staged { "HEAD" } else { commit };
                written = self
                    .git
                    .output(&["--literal-pathspecs", "rev-list", "-1", tip, "--", &profile])?
                    .unwrap_or_default();
            }
            if !changed_since(&written)? {
                return Ok(Some(Data::StandIn(self.source(side, &profile))));
            }
            let name = quoted(&self.label(side, &profile));
            notes.push(format!("{name} is older than its data and was not used; `datasemver profile` renews it"));
        }
        Ok(None)
    }

    /// A path from the top, with `/` between its parts. `None` if it is outside.
    pub fn path_from_top(&self, folder: &Path, path: &Path) -> Option<String> {
        let mut whole = real_path(&Path::new(".").join(folder)).ok()?;
        for part in path.components() {
            match part {
                Component::ParentDir => {
                    whole.pop();
                }
                Component::CurDir => {}
                other => whole.push(other),
            }
        }
        Some(with_slashes(whole.strip_prefix(&self.top).ok()?))
    }
}

/// By their paths from `path`, which is empty for a file.
fn committed_files(revision: &Revision, path: &str, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<(String, String)>> {
    let Some(node) = revision.find(path)? else { return Ok(Vec::new()) };
    if !node.is_folder {
        return Ok(vec![(String::new(), node.real_path)]);
    }
    let files = revision.files(&node, &|below| Ok(is_wanted(below)))?;
    Ok(files.into_iter().map(|(below, file)| (below, file.map(|file| file.real_path).unwrap_or_default())).collect())
}

fn commit_named(git: &Git, name: &str) -> Result<String> {
    git.resolve(&format!("{name}^{{commit}}"))?.ok_or_else(|| {
        let hint = git.remedy_if_shallow().unwrap_or("check the name; a branch that was only fetched is origin/NAME");
        Error::new(ErrorKind::NotFound, format_args!("git knows no revision {}", quoted(name))).advise(hint)
    })
}

fn staged_tree(git: &Git) -> Result<String> {
    git.staged_tree()?.map_err(|cause| {
        Error::new(ErrorKind::Io, format_args!("git could not read what is staged ({cause})"))
            .advise("resolve any conflicts first")
    })
}

pub(super) fn empty_tree(git: &Git) -> Result<String> {
    git.output(&["mktree"])?
        .map_err(|cause| Error::new(ErrorKind::Io, format_args!("git could not make a tree ({cause})")))
}
