//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::leftovers::Leftover;

const MOST_LINKS: u32 = 16;

pub(crate) fn write(path: &Path, content: &[u8]) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(content)?))
}

/// The file that a write to `path` would make or replace: an absolute path without links. It need not exist.
pub(crate) fn target(path: &Path) -> Result<PathBuf> {
    follow(&std::path::absolute(path)?, MOST_LINKS)
}

/// Like `canonicalize`, but it goes on through what is not there yet, as in `new/../orders.csv`.
fn follow(path: &Path, links_left: u32) -> Result<PathBuf> {
    if let Ok(real) = path.canonicalize() {
        return Ok(real);
    }
    let Some(parent) = path.parent() else { return Ok(path.to_owned()) };
    let mut folder = follow(parent, links_left)?;
    let Some(name) = path.file_name() else {
        // The path ends in `..`.
        folder.pop();
        return Ok(folder);
    };
    let file = folder.join(name);
    match fs::read_link(&file) {
        Ok(_) if links_left == 0 => Err(Error::usage("its links lead in a circle").advise("name a file to write")),
        Ok(link) => follow(&folder.join(link), links_left - 1),
        Err(_) => Ok(file.canonicalize().unwrap_or(file)),
    }
}

/// The [`target`], unless what is there must not be replaced. A rename asks only for the folder's permission.
pub(crate) fn writable_target(path: &Path) -> Result<PathBuf> {
    let target = target(path)?;
    // A link to a pipe, such as /dev/stdout, leads to no path.
    let Ok(existing) = fs::metadata(path).or_else(|_| fs::metadata(&target)) else { return Ok(target) };
    if !existing.is_file() {
        return Err(Error::usage("this is not a regular file").advise("name a file to write"));
    }
    if existing.permissions().readonly() {
        return Err(
            Error::new(ErrorKind::Io, "this file is read-only").advise("make it writable, or name another file")
        );
    }
    Ok(target)
}

/// Fills a temporary file beside `path`, then moves it into place.
pub(crate) fn write_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    replace(path, fill).map_err(|error| error.of(path.display()))
}

fn replace(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    // Through a symbolic link, so that the link stays one.
    let target = writable_target(path)?;
    let existing = fs::metadata(&target).ok();
    let folder = target.parent().unwrap_or(&target);
    fs::create_dir_all(folder)?;
    // Made with the usual permissions: tempfile's own would hide the result from other users.
    let draft = tempfile::Builder::new().prefix(".datasemver-").make_in(folder, |name| File::create_new(name))?;
    let _on_interruption = Leftover::new(draft.path());
    let mut out = BufWriter::new(draft.as_file());
    fill(&mut out)?;
    out.flush()?;
    drop(out);
    if let Some(existing) = existing {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&target).map_err(|failure| failure.error)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_keeps_the_old_content_and_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("CHANGELOG.md");
        write(&path, b"kept").unwrap();
        let failed = write_with(&path, |out| {
            out.write_all(b"half")?;
            Err(Error::usage("stopped"))
        });
        assert!(failed.is_err());
        assert_eq!(fs::read(&path).unwrap(), b"kept");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
