//! Finds the branch that a pull request would go to, so that a commit is judged as that request will be.

use std::path::Path;

use crate::error::Result;
use crate::source::Git;

/// Where the remote does not say which is its default.
const USUAL_NAMES: [&str; 4] = ["origin/main", "origin/master", "main", "master"];

/// The default branch. It is `HEAD` on that branch itself, and where none shares a commit with this one.
pub(crate) fn base_of_branch(folder: &Path) -> Result<String> {
    let git = Git::at(folder);
    let branch_at = |link: &str| Ok::<_, crate::Error>(git.output(&["symbolic-ref", "--quiet", "--short", link])?.ok());
    let (own, stated) = (branch_at("HEAD")?, branch_at("refs/remotes/origin/HEAD")?);
    for name in stated.as_deref().into_iter().chain(USUAL_NAMES) {
        if git.resolve(name)?.is_none() {
            continue;
        }
        let is_own = own.as_deref() == Some(name.strip_prefix("origin/").unwrap_or(name));
        if is_own || git.output(&["merge-base", name, "HEAD"])?.is_err() {
            break;
        }
        return Ok(name.into());
    }
    Ok("HEAD".into())
}
