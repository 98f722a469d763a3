//! The commits that touched a dataset or its sidecars, along first parents and through renames.

use std::collections::BTreeSet;

use xxhash_rust::xxh3::Xxh3;

use crate::error::{Error, ErrorKind, Result};
use crate::project::recognise::{is_data_file, pattern_in};
use crate::source::{Companion, Git, Revision, Source, is_hidden, split_name};

pub(super) struct Commit {
    pub id: String,
    /// When it was committed, as `2026-12-20`.
    pub date: String,
    pub parent: Option<String>,
    /// The dataset's, from the top.
    pub path: String,
    /// The same for the same bytes. `None` if the dataset is not there.
    pub content: Option<String>,
}

pub(super) struct Walk<'a> {
    /// At the top.
    pub git: &'a Git,
    pub sheet: Option<&'a str>,
}

impl Walk<'_> {
    /// The oldest first.
    pub fn commits(&self, tip: &str, path: &str) -> Result<Vec<Commit>> {
        let mut commits = Vec::new();
        let mut next = Some((tip.to_owned(), path.to_owned()));
        while let Some((tip, path)) = next.take() {
            let mut touching = self.touching(&tip, &path)?.into_iter().peekable();
            while let Some(commit) = touching.next() {
                let is_added =
                    commit.content.is_some() && touching.peek().is_none_or(|before| before.content.is_none());
                if is_added && let Some(parent) = &commit.parent {
                    next = self.former_path(parent, &commit)?.map(|former| (parent.clone(), former));
                }
                commits.push(commit);
                if next.is_some() {
                    break;
                }
            }
        }
        commits.reverse();
        Ok(commits)
    }

    /// The newest first.
    fn touching(&self, tip: &str, path: &str) -> Result<Vec<Commit>> {
        let source = Source::committed(self.git, tip, path, self.sheet);
        let sidecars = [Companion::Version, Companion::Acceptances].map(|kind| source.companion_name(kind));
        let mut watched: BTreeSet<String> = sidecars.iter().flatten().map(|name| literal(name)).collect();
        watched.insert(pathspec(path));
        // Each round may find links, whose targets must be watched too.
        loop {
            let mut arguments = vec!["rev-list", "--first-parent", "--date=short", "--format=>%H %cd %P", tip, "--"];
            arguments.extend(watched.iter().map(String::as_str));
            let lines = run(self.git, &arguments)?;
            let watched_before = watched.len();
            let mut commits = Vec::new();
            for line in lines.lines().filter_map(|line| line.strip_prefix('>')) {
                let mut fields = line.split_whitespace().map(String::from);
                let (Some(id), Some(date)) = (fields.next(), fields.next()) else { continue };
                let (content, link_target) = self.content(&id, path);
                watched.extend(link_target.as_deref().map(literal));
                // The parent that is printed is the true one, since none of the options rewrites parents.
                commits.push(Commit { id, date, parent: fields.next(), path: path.into(), content });
            }
            if watched.len() == watched_before {
                return Ok(commits);
            }
        }
    }

    /// What tells its bytes from others, and its real path if a link leads there.
    pub fn content(&self, commit: &str, path: &str) -> (Option<String>, Option<String>) {
        let revision = Revision::read_by(self.git, commit);
        let content = match revision.find(path) {
            Ok(Some(node)) => return (Some(node.id), Some(node.real_path).filter(|real| real != path)),
            Ok(None) => content_of_matches(&revision, path),
            Err(error) => Err(error),
        };
        // What cannot be found is taken for a version of its own, so that opening it tells why.
        (content.unwrap_or_else(|_| Some(commit.into())), None)
    }

    /// Where `parent` has the dataset that `commit` seems to add.
    fn former_path(&self, parent: &str, commit: &Commit) -> Result<Option<String>> {
        let arguments =
            ["diff-tree", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=DR", parent, &commit.id];
        let compared = match self.git.output(&arguments)? {
            Ok(listing) => listing,
            // A partial clone may lack the content that shows a rename. The names are still there.
            Err(_) => {
                run(self.git, &arguments.map(|word| if word == "--find-renames" { "--no-renames" } else { word }))?
            }
        };
        let path = commit.path.as_str();
        let (mut moved, mut namesakes) = (Vec::new(), BTreeSet::new());
        let mut fields = compared.split_terminator('\0');
        while let (Some(status), Some(old)) = (fields.next(), fields.next()) {
            if !status.starts_with('R') {
                namesakes.extend(namesake(old, path));
            } else if let Some(rest) = fields.next().and_then(|new| new.strip_prefix(path))
                && (rest.is_empty() || rest.starts_with('/'))
            {
                moved.extend(old.strip_suffix(rest));
            }
        }
        // Git sees no rename in a change of format. A name tells it, unless several have that name.
        if namesakes.len() == 1 {
            moved.extend(namesakes);
        }
        moved.dedup();
        // A folder that only gave a part away is another dataset.
        Ok(moved.into_iter().find(|former| self.content(&commit.id, former).0.is_none()).map(String::from))
    }
}

/// The deleted data file, or the folder around it, that is called as `path` is but for its extension.
/// It lies in the same folder, or has the very same name.
fn namesake<'a>(deleted: &'a str, path: &str) -> Option<&'a str> {
    if !is_data_file(deleted) {
        return None;
    }
    let stem = split_name(path).0;
    if split_name(deleted).0 == stem || deleted.rsplit('/').next() == path.rsplit('/').next() {
        return Some(deleted);
    }
    deleted.strip_prefix(stem).filter(|rest| rest.starts_with('/')).map(|_| &deleted[..stem.len()])
}

/// `None` unless `path` is a pattern that some files match.
fn content_of_matches(revision: &Revision, path: &str) -> Result<Option<String>> {
    let Some((folder, pattern)) = pattern_in(path) else { return Ok(None) };
    let Some(folder) = revision.find(&folder)?.filter(|node| node.is_folder) else { return Ok(None) };
    let is_wanted = |path: &str| Ok(pattern.may_lead_to_match(path) && !path.split('/').any(is_hidden));
    let mut files = revision.files(&folder, &is_wanted)?;
    files.retain(|(path, _)| pattern.matches(path));
    if files.is_empty() {
        return Ok(None);
    }
    let mut hash = Xxh3::new();
    for (name, file) in files {
        hash.update(format!("{name}\0{}", file?.id).as_bytes());
    }
    Ok(Some(hash.digest128().to_string()))
}

/// Has git match the files of the dataset at `path`.
pub(super) fn pathspec(path: &str) -> String {
    if pattern_in(path).is_none() {
        return literal(path);
    }
    format!(":(glob){}", path.replace('\\', r"\\").replace('[', r"\["))
}

fn literal(path: &str) -> String {
    format!(":(literal){path}")
}

pub(super) fn run(git: &Git, arguments: &[&str]) -> Result<String> {
    git.output(arguments)?
        .map_err(|cause| Error::new(ErrorKind::Io, format_args!("git could not read the history ({cause})")))
}
