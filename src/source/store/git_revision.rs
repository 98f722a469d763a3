//! A git revision as a checkout of it would look: links are followed, and submodules entered.
//!
//! What cannot be followed is an error, and never an absent file.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hashbrown::HashMap;

use super::bookkeeping::is_hidden;
use super::file_system::with_slashes;
use super::git_command::Git;
use crate::error::{Error, ErrorKind, Result};
use crate::text::quoted;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;
pub(crate) const LINK_MODE: &str = "120000";
pub(crate) const SUBMODULE_MODE: &str = "160000";
const FOLDER_MODE: &str = "40000";

pub(crate) struct Revision {
    top: PathBuf,
    root: Node,
    /// By the id of each folder that was listed.
    listings: RefCell<HashMap<String, Rc<Listing>>>,
}

/// The mode and the id of each name in a folder.
type Listing = BTreeMap<String, (String, String)>;

/// A file or a folder.
#[derive(Clone)]
pub(crate) struct Node {
    /// In the repository or submodule that has it.
    pub(super) git: Git,
    pub id: String,
    pub is_folder: bool,
    /// From the top, through no link.
    pub real_path: String,
}

impl Revision {
    /// `id` is that of a commit or a tree of the repository at `top`.
    pub fn new(top: &Path, id: &str) -> Self {
        Self::read_by(&Git::at(top), id)
    }

    /// `git` runs at the top. Revisions that share it read through one process.
    pub fn read_by(git: &Git, id: &str) -> Self {
        let root = Node { git: git.clone(), id: id.into(), is_folder: true, real_path: String::new() };
        Self { top: git.folder().into(), root, listings: RefCell::default() }
    }

    /// `path` starts at the top.
    pub fn find(&self, path: &str) -> Result<Option<Node>> {
        let mut trail = vec![self.root.clone()];
        self.walk(&mut trail, path, &mut 0)
    }

    /// Goes on from the last folder of `trail`, which holds those above it too.
    fn walk(&self, trail: &mut Vec<Node>, path: &str, links: &mut usize) -> Result<Option<Node>> {
        for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
            if name == ".." {
                trail.pop();
                if trail.is_empty() {
                    return Ok(None);
                }
                continue;
            }
            let Some(folder) = trail.last().filter(|node| node.is_folder).cloned() else { return Ok(None) };
            let listing = self.listing(&folder)?;
            let Some((mode, id)) = listing.get(name) else { return Ok(None) };
            let real_path = joined(&folder.real_path, name);
            match mode.as_str() {
                LINK_MODE => {
                    self.follow(trail, &Node { id: id.clone(), is_folder: false, real_path, ..folder }, links)?
                }
                SUBMODULE_MODE => {
                    let git = submodule(&self.top, &real_path, id)?;
                    trail.push(Node { git, id: id.clone(), is_folder: true, real_path });
                }
                _ => trail.push(Node { id: id.clone(), is_folder: mode == FOLDER_MODE, real_path, ..folder }),
            }
        }
        Ok(trail.last().cloned())
    }

    /// Leaves `trail` at the link's target.
    fn follow(&self, trail: &mut Vec<Node>, link: &Node, links: &mut usize) -> Result<()> {
        *links += 1;
        let mut target = link.git.output(&["cat-file", "blob", &link.id])?.unwrap_or_default();
        if let Ok(from_top) = Path::new(&target).strip_prefix(&self.top) {
            target = format!("./{}", with_slashes(from_top));
            trail.truncate(1);
        }
        let may_be_inside = *links <= MOST_LINKS && !target.is_empty() && !target.starts_with('/');
        if may_be_inside && self.walk(trail, &target, links)?.is_some() {
            return Ok(());
        }
        let cause =
            format!("{} is a link to {}, which this revision does not have", quoted(&link.real_path), quoted(&target));
        Err(Error::new(ErrorKind::Unsupported, cause).advise("commit the data, or a profile of it"))
    }

    fn listing(&self, folder: &Node) -> Result<Rc<Listing>> {
        if let Some(listing) = self.listings.borrow().get(&folder.id) {
            return Ok(listing.clone());
        }
        let unlisted = |cause: &str| {
            Error::new(ErrorKind::Io, format_args!("git could not list a folder ({cause})"))
                .advise("in a partial clone, fetch it first")
        };
        let tree =
            folder.git.copy_object(&format!("{}^{{tree}}", folder.id)).map_err(|error| unlisted(error.cause()))?;
        let listing = parse_tree(&tree.slice(0, tree.len())?, folder.id.len() / 2);
        let listing = Rc::new(listing.ok_or_else(|| unlisted("its tree is damaged"))?);
        self.listings.borrow_mut().insert(folder.id.clone(), listing.clone());
        Ok(listing)
    }

    /// The files below a folder, by their paths from it. `visit` is asked of each path, a folder's too, before it is followed.
    pub fn files(&self, folder: &Node, visit: &dyn Fn(&str) -> Result<bool>) -> Result<Vec<(String, Result<Node>)>> {
        let mut files = Vec::new();
        // Each folder with its path, and the real paths of those that led to it.
        let mut pending = vec![(folder.clone(), String::new(), Vec::new())];
        while let Some((folder, prefix, mut way)) = pending.pop() {
            if way.contains(&folder.real_path) {
                return Err(Error::limit(format_args!("the link {} leads in a circle", quoted(&prefix))));
            }
            way.push(folder.real_path.clone());
            for name in self.listing(&folder)?.keys() {
                let path = joined(&prefix, name);
                if !visit(&path)? {
                    continue;
                }
                match self.find(&joined(&folder.real_path, name)) {
                    Ok(Some(node)) if node.is_folder && !is_hidden(name) => pending.push((node, path, way.clone())),
                    Ok(Some(node)) if !node.is_folder => files.push((path, Ok(node))),
                    Ok(_) => {}
                    Err(error) => files.push((path, Err(error))),
                }
            }
        }
        Ok(files)
    }
}

/// Each entry is a mode in octal, a space, a name, a zero byte and an id of `id_bytes`.
fn parse_tree(mut bytes: &[u8], id_bytes: usize) -> Option<Listing> {
    let mut listing = Listing::new();
    while !bytes.is_empty() {
        let (description, rest) = bytes.split_at(memchr::memchr(0, bytes)?);
        let (id, rest) = rest[1..].split_at_checked(id_bytes)?;
        let description = String::from_utf8_lossy(description);
        let (mode, name) = description.split_once(' ')?;
        let id = id.iter().map(|byte| format!("{byte:02x}")).collect();
        // Some writers pad the mode of a folder.
        listing.insert(name.into(), (mode.trim_start_matches('0').into(), id));
        bytes = rest;
    }
    Some(listing)
}

/// With `/`, unless either is empty.
pub(crate) fn joined(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() { format!("{folder}{name}") } else { format!("{folder}/{name}") }
}

/// Git in a clone of the submodule at `path` that has this commit. That of a removed one stays in the repository's own folder.
pub(crate) fn submodule(top: &Path, path: &str, commit: &str) -> Result<Git> {
    let mut clones = Vec::new();
    if top.join(path).join(".git").exists() {
        clones.push(Git::at(&top.join(path)));
    }
    if let Ok(kept) = Git::at(top).output(&["rev-parse", "--git-path", &format!("modules/{path}")])?
        && top.join(&kept).join("HEAD").is_file()
    {
        clones.push(Git::in_storage(&top.join(kept)));
    }
    for git in clones {
        if git.resolve(&format!("{commit}^{{tree}}"))?.is_some() {
            return Ok(git);
        }
    }
    let cause = format!("this clone lacks commit {commit:.12} of the submodule {}", quoted(path));
    Err(Error::new(ErrorKind::Io, cause)
        .advise("run `git submodule update --init` and fetch its history, or list it under ignore if it holds no data"))
}
