//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::error::{Error, Result};
use crate::leftovers::Leftover;

pub(crate) fn write(path: &Path, content: &[u8]) -> Result<()> {
    write_with(path, |out| Ok(out.write_all(content)?))
}

/// For drafts, which must not replace what someone has edited.
pub(crate) fn refuse_existing(path: &Path) -> Result<()> {
    if path.exists() {
        return Err(Error::usage("this file exists already")
            .of(path.display())
            .advise("edit it, or move it away first"));
    }
    Ok(())
}

/// Fills a temporary file beside `path`, then moves it into place.
pub(crate) fn write_with(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    replace(path, fill).map_err(|error| error.of(path.display()))
}

fn replace(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<()> {
    // Through a symbolic link, so that the link stays one.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(&target).ok();
    if existing.as_ref().is_some_and(|found| !found.is_file()) {
        return Err(Error::usage("this is not a regular file").advise("name a file to write"));
    }
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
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
