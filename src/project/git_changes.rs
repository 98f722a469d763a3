//! Lists the files that changed in git, those in submodules and behind links too.

use std::collections::BTreeSet;

use super::batch::Skipped;
use super::file_change::FileChange;
use super::paths::is_within;
use super::repository::{Repository, empty_tree};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::{Git, LINK_MODE, SUBMODULE_MODE, joined, submodule};

#[derive(Default)]
pub(super) struct Changes {
    pub files: Vec<FileChange>,
    /// Submodules that changed, and could not be looked into.
    pub unseen: Vec<Skipped>,
    /// The links of either side.
    links: BTreeSet<String>,
}

pub(super) fn list(repository: &Repository) -> Result<Changes> {
    let mut changes = Changes::default();
    let old = repository.commit(Side::Old).unwrap_or("HEAD");
    changes.add_from(repository, &repository.git, "", old, repository.commit(Side::New))?;
    // A link that led nowhere before had no data behind it.
    let behind_links: Vec<_> =
        changes.links.iter().flat_map(|link| changes.behind(repository, link).unwrap_or_default()).collect();
    changes.extend(behind_links);
    Ok(changes)
}

fn run(git: &Git, arguments: &[&str]) -> Result<String> {
    git.output(arguments)?
        .map_err(|cause| Error::new(ErrorKind::Io, format_args!("git could not list the changes ({cause})")))
}

impl Changes {
    /// Adds those that are not listed yet.
    pub fn extend(&mut self, more: Vec<FileChange>) {
        let mut listed: BTreeSet<String> = self.files.iter().flat_map(FileChange::paths).map(String::from).collect();
        for change in more {
            if change.latest().is_some_and(|path| listed.insert(path.into())) {
                self.files.push(change);
            }
        }
    }

    /// What changed in the files that `path` is or holds, wherever links lead, under the names that they have there.
    pub fn behind(&self, repository: &Repository, path: &str) -> Result<Vec<FileChange>> {
        let old = repository.files(Side::Old, path)?;
        // A link that now leads nowhere has lost all that was behind it.
        let new = repository.files(Side::New, path).unwrap_or_default();
        let mut found = Vec::new();
        for (file, real) in &old {
            match new.get(file) {
                // Git tells of its own files, and knows when one is only left out of a sparse checkout.
                None if real == file && !self.links.iter().any(|link| is_within(file, link)) => {}
                None => found.push(FileChange::deleted(file)),
                Some(now) if now != real || (real != file && self.files.iter().any(|change| change.has_path(real))) => {
                    found.push(FileChange::modified(file));
                }
                Some(_) => {}
            }
        }
        found.extend(new.keys().filter(|file| !old.contains_key(*file)).map(|file| FileChange::added(file)));
        Ok(found)
    }

    /// `git` runs in the repository or submodule at `prefix`. With no `new` id, its working tree is meant.
    fn add_from(
        &mut self,
        repository: &Repository,
        git: &Git,
        prefix: &str,
        old: &str,
        new: Option<&str>,
    ) -> Result<()> {
        let mut arguments = vec![
            "diff",
            "--raw",
            "--no-abbrev",
            "-z",
            "--find-renames",
            "--no-ext-diff",
            "--ignore-submodules=none",
            old,
        ];
        arguments.extend(new.into_iter().chain(["--"]));
        let listing = run(git, &arguments)?;
        let mut fields = listing.split_terminator('\0');
        // `:MODE MODE ID ID STATUS`, a path, and for a rename another.
        while let (Some(description), Some(first)) = (fields.next(), fields.next()) {
            let [old_mode, new_mode, old_id, new_id, status] = description[1..].split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let second = if status.starts_with('R') { fields.next().unwrap_or(first) } else { first };
            let old = Entry::new(old_mode, old_id, joined(prefix, first));
            let new_side = Entry::new(new_mode, new_id, joined(prefix, second));
            self.add_entries(repository, old, new_side, new.is_none());
        }
        for line in run(git, &["ls-tree", "-r", "-z", old])?.split('\0').filter(|line| line.starts_with(LINK_MODE)) {
            self.links.extend(line.split_once('\t').map(|(_, path)| joined(prefix, path)));
        }
        if new.is_none() {
            self.add_untracked(repository, git, prefix)?;
        }
        Ok(())
    }

    fn add_entries(
        &mut self,
        repository: &Repository,
        old: Option<Entry<'_>>,
        new: Option<Entry<'_>>,
        is_working_tree: bool,
    ) {
        self.links.extend(new.iter().filter(|entry| entry.mode == LINK_MODE).map(|entry| entry.path.clone()));
        let [old_file, new_file] =
            [&old, &new].map(|entry| entry.as_ref().filter(|entry| entry.mode != SUBMODULE_MODE));
        if old_file.is_some() || new_file.is_some() {
            let path = |entry: &Entry<'_>| entry.path.clone();
            self.files.push(FileChange { old: old_file.map(path), new: new_file.map(path) });
        }
        let [old, new] = [old, new].map(|entry| entry.filter(|entry| entry.mode == SUBMODULE_MODE));
        let parts = match (&old, &new) {
            (Some(old), Some(new)) if old.path == new.path => vec![(&old.path, Some(old.id), Some(new.id))],
            _ => {
                let went = old.iter().map(|old| (&old.path, Some(old.id), None));
                went.chain(new.iter().map(|new| (&new.path, None, Some(new.id)))).collect()
            }
        };
        for (path, old_id, new_id) in parts {
            if let Err(error) = self.add_submodule(repository, path, old_id, new_id, is_working_tree) {
                self.unseen.push(Skipped { added: old_id.is_none(), ..Skipped::failure(path, &error) });
            }
        }
    }

    /// An id is `None` on a side that lacks the submodule.
    fn add_submodule(
        &mut self,
        repository: &Repository,
        path: &str,
        old: Option<&str>,
        new: Option<&str>,
        is_working_tree: bool,
    ) -> Result<()> {
        let is_checked_out = is_working_tree && new.is_some() && repository.top.join(path).join(".git").exists();
        let mut git = Git::at(&repository.top.join(path));
        for commit in old.into_iter().chain(new.filter(|_| !is_checked_out)) {
            git = submodule(&repository.top, path, commit)?;
        }
        let nothing = empty_tree(&git)?;
        let new = if is_checked_out { None } else { Some(new.unwrap_or(&nothing)) };
        self.add_from(repository, &git, path, old.unwrap_or(&nothing), new)
    }

    fn add_untracked(&mut self, repository: &Repository, git: &Git, prefix: &str) -> Result<()> {
        for path in run(git, &["ls-files", "-z", "--others", "--exclude-standard"])?.split_terminator('\0') {
            let path = joined(prefix, path);
            if repository.top.join(&path).is_symlink() {
                self.links.insert(path.clone());
            }
            // A file that was only taken out of the index is listed as deleted, and is still there.
            match self.files.iter_mut().find(|change| change.new.is_none() && change.has_path(&path)) {
                Some(change) => change.new = Some(path),
                None => self.files.push(FileChange::added(&path)),
            }
        }
        Ok(())
    }
}

/// One side of a line of `git diff --raw`.
struct Entry<'a> {
    mode: &'a str,
    id: &'a str,
    path: String,
}

impl<'a> Entry<'a> {
    /// `None` for a side that lacks it.
    fn new(mode: &'a str, id: &'a str, path: String) -> Option<Self> {
        if mode == "000000" { None } else { Some(Self { mode, id, path }) }
    }
}
