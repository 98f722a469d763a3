//! Files that are written whole or not at all.

use std::fs::{self, File};
use std::io::ErrorKind::PermissionDenied;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};
use crate::leftovers::{Leftover, uninterrupted};

const MOST_LINKS: u32 = 16;
/// For how long, and how often, a refused rename is tried again.
const PATIENCE: Duration = Duration::from_secs(3);
const RETRY: Duration = Duration::from_millis(10);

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
    // It would make a folder such as `s3:` here, and pass for an upload.
    if path.to_string_lossy().contains("://") {
        return Err(Error::usage("nothing is written to a server").advise("write a file here, and upload that"));
    }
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
    Draft::new(path, fill).and_then(|draft| draft.move_into_place()).map_err(|error| error.of(path.display()))
}

/// A file's next content, complete and on the disk beside it.
struct Draft {
    file: Leftover,
    target: PathBuf,
}

impl Draft {
    fn new(path: &Path, fill: impl FnOnce(&mut BufWriter<&File>) -> Result<()>) -> Result<Self> {
        // Through a symbolic link, so that the link stays one.
        let target = writable_target(path)?;
        let existing = fs::metadata(&target).ok();
        let folder = target.parent().unwrap_or(&target);
        fs::create_dir_all(folder)?;
        // Made with the usual permissions: tempfile's own would hide the result from other users.
        let draft = tempfile::Builder::new().prefix(".datasemver-").make_in(folder, |name| File::create_new(name))?;
        let file = Leftover::new(draft.path());
        let mut out = BufWriter::new(draft.as_file());
        fill(&mut out)?;
        out.flush()?;
        drop(out);
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        draft.as_file().sync_all()?;
        draft.keep().map_err(|failure| failure.error)?;
        Ok(Self { file, target })
    }

    fn move_into_place(&self) -> Result<()> {
        let start = Instant::now();
        loop {
            match fs::rename(self.file.path(), &self.target) {
                // Windows may refuse while another run, or a virus scanner, is reading the file.
                Err(error) if cfg!(windows) && error.kind() == PermissionDenied && start.elapsed() < PATIENCE => {
                    std::thread::sleep(RETRY);
                }
                outcome => return Ok(outcome?),
            }
        }
    }
}

/// `None` if there is no such file.
pub(crate) fn content(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::from(error).of(path.display())),
    }
}

/// Writes all of the files in their order, or none. One without content is removed.
pub(crate) fn write_together<'a>(files: impl IntoIterator<Item = (&'a Path, Option<&'a [u8]>)>) -> Result<()> {
    let mut steps = Vec::new();
    for (path, content) in files {
        steps.push(Step::prepare(path, content).map_err(|error| error.of(path.display()))?);
    }
    uninterrupted(|| take_all(&steps))
}

/// The change to one file, and its undoing. Both are prepared, so a full disk cannot stop either.
struct Step<'a> {
    path: &'a Path,
    /// `None` where there is no file.
    before: Option<Draft>,
    after: Option<Draft>,
}

impl<'a> Step<'a> {
    fn prepare(path: &'a Path, after: Option<&[u8]>) -> Result<Self> {
        let draft = |bytes: &[u8]| Draft::new(path, |out| Ok(out.write_all(bytes)?));
        Ok(Self {
            path,
            before: content(path)?.as_deref().map(draft).transpose()?,
            after: after.map(draft).transpose()?,
        })
    }

    fn put(&self, state: Option<&Draft>) -> Result<()> {
        match state {
            Some(draft) => draft.move_into_place(),
            None => Ok(fs::remove_file(target(self.path)?)?),
        }
    }
}

fn take_all(steps: &[Step<'_>]) -> Result<()> {
    for (taken, step) in steps.iter().enumerate() {
        let Err(error) = step.put(step.after.as_ref()) else { continue };
        let mut error = error.of(step.path.display());
        for earlier in steps[..taken].iter().rev() {
            if earlier.put(earlier.before.as_ref()).is_err() {
                error = error.advise(format_args!("{} was written and could not be put back", earlier.path.display()));
            }
        }
        return Err(error);
    }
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

    #[test]
    fn a_failed_move_undoes_the_earlier_ones() {
        let folder = tempfile::tempdir().unwrap();
        let [replaced, made, removed, blocked] = ["a", "b", "c", "d"].map(|name| folder.path().join(name));
        write(&replaced, b"kept").unwrap();
        write(&removed, b"kept").unwrap();
        let next = Some(&b"next"[..]);
        let steps = [(&replaced, next), (&made, next), (&removed, None), (&blocked, next)]
            .map(|(path, content)| Step::prepare(path, content).unwrap());
        fs::create_dir(&blocked).unwrap();
        assert!(take_all(&steps).is_err());
        drop(steps);
        assert_eq!([&replaced, &removed].map(|path| fs::read(path).unwrap()), [b"kept", b"kept"]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}
