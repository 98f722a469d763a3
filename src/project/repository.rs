//! Two revisions of a git repository. Their names are resolved once, so a branch that moves cannot mix versions.

use std::path::{Component, Path, PathBuf};

use super::batch::Data;
use super::recognise::profile_names;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Side;
use crate::source::{Git, Source};
use crate::text::quoted;

/// What the user asked to have compared.
pub(crate) struct Range<'a> {
    /// A folder in the repository. `paths` start there.
    pub folder: &'a Path,
    pub from: &'a str,
    /// `None` for the working tree.
    pub to: Option<&'a str>,
    pub paths: &'a [PathBuf],
    pub selectors: &'a [String],
}

pub(super) struct Repository {
    pub git: Git,
    pub top: PathBuf,
    /// Commits by side. The new one is `None` for the working tree.
    pub commits: [Option<String>; 2],
    pub names: [String; 2],
}

impl Repository {
    pub fn open(top: PathBuf, range: &Range<'_>) -> Result<Self> {
        let git = Git::at(&top);
        let resolve = |name: &str| {
            let commit =
                git.output(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")])?;
            commit.map_err(|_| {
                let hint =
                    git.remedy_if_shallow().unwrap_or("check the name; a branch that was only fetched is origin/NAME");
                Error::new(ErrorKind::NotFound, format_args!("git knows no revision {}", quoted(name))).advise(hint)
            })
        };
        let commits = [Some(resolve(range.from)?), range.to.map(resolve).transpose()?];
        Ok(Self { git, top, commits, names: [range.from.into(), range.to.unwrap_or("workspace").into()] })
    }

    pub fn commit(&self, side: Side) -> Option<&str> {
        self.commits[side as usize].as_deref()
    }

    /// Whether git has it on that side.
    pub fn holds(&self, side: Side, path: &str) -> Result<bool> {
        let Some(commit) = self.commit(side) else { return Ok(self.top.join(path).exists()) };
        Ok(self.git.output(&["rev-parse", "--verify", "--quiet", &format!("{commit}:./{path}")])?.is_ok())
    }

    pub fn source(&self, side: Side, path: &str) -> Source {
        let address = self.top.join(path);
        match self.commit(side) {
            Some(commit) => Source::new(format!("git:{commit}:{}", address.display())).shown_as(self.label(side, path)),
            None => Source::new(address).shown_as(path),
        }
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
        for profile in profile_names(path) {
            if !self.holds(side, &profile)? {
                continue;
            }
            let written = self.git.output(&["--literal-pathspecs", "rev-list", "-1", commit, "--", &profile])?;
            if !changed_since(&written.unwrap_or_default())? {
                return Ok(Some(Data::StandIn(self.source(side, &profile))));
            }
            let name = quoted(&self.label(side, &profile));
            notes.push(format!("{name} is older than its data and was not used; `datasemver profile` renews it"));
        }
        Ok(None)
    }

    /// A path from the top, with `/` between its parts. `None` if it is outside.
    pub fn path_from_top(&self, folder: &Path, path: &Path) -> Option<String> {
        let mut whole = crate::source::real_path(&Path::new(".").join(folder)).ok()?;
        for part in path.components() {
            match part {
                Component::ParentDir => {
                    whole.pop();
                }
                Component::CurDir => {}
                other => whole.push(other),
            }
        }
        Some(whole.strip_prefix(&self.top).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }
}
