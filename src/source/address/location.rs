//! A store, and a place in it.

use std::fmt;
use std::path::{Path, PathBuf};

use super::remote::{BucketAddress, WebAddress};
use crate::source::store::file_system::with_slashes;
use crate::source::store::git_command::Git;

#[derive(Clone)]
pub(in crate::source) enum Location {
    Stdin,
    Path(PathBuf),
    Git {
        revision: String,
        path: String,
        /// Git at the top of the repository, if that is known, as it is for the many versions of a history.
        repository: Option<Git>,
    },
    Web(WebAddress),
    Bucket(BucketAddress),
}

impl Location {
    /// The path within the store, whose extension tells the format. Empty for standard input.
    pub fn path(&self) -> &Path {
        match self {
            Self::Stdin => Path::new(""),
            Self::Path(path) => path,
            Self::Git { path, .. } => Path::new(path),
            Self::Web(address) => Path::new(&address.path),
            Self::Bucket(address) => Path::new(&address.key),
        }
    }

    /// Another path in the same store. `None` for a store that has no folders.
    pub fn at(&self, path: &Path) -> Option<Self> {
        let from_here = || if path.as_os_str().is_empty() { Path::new("./.") } else { path };
        match self {
            Self::Stdin | Self::Web(_) => None,
            Self::Path(_) => Some(Self::Path(from_here().into())),
            Self::Git { revision, repository, .. } => Some(Self::Git {
                revision: revision.clone(),
                path: with_slashes(from_here()),
                repository: repository.clone(),
            }),
            Self::Bucket(address) => Some(Self::Bucket(address.at(&with_slashes(path)))),
        }
    }

    /// A file or folder within this folder.
    pub fn join(&self, below: &str) -> Option<Self> {
        self.at(&self.path().join(below))
    }

    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Web(_) | Self::Bucket(_))
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stdin => f.write_str("-"),
            Self::Path(path) => write!(f, "{}", path.display()),
            Self::Git { revision, path, .. } => write!(f, "git:{revision}:{path}"),
            Self::Web(address) => address.fmt(f),
            Self::Bucket(address) => address.fmt(f),
        }
    }
}
