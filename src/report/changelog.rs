//! The changelog entry, and its place in the file.

use std::fmt::Write;
use std::path::Path;
use std::{fs, io};

use super::Report;
use super::markdown::escape;
use super::story::{Standing, by_standing};
use crate::atomic_file;
use crate::error::{Error, Result};
use crate::verdict::Version;

impl Report {
    /// The entry for the next version, in Markdown. `None` if there is no bump.
    pub fn changelog_entry(&self) -> Option<String> {
        self.bump()?;
        let mut entry = format!("## [{}] - {}\n", self.next_version(), self.date);
        for (standing, stories) in by_standing(&self.stories()).filter(|(standing, _)| *standing <= Standing::Patch) {
            let _ = write!(entry, "\n### {}\n", standing.title());
            entry.extend(stories.iter().map(|story| format!("- {}\n", escape(story.finding.change.description()))));
        }
        Some(entry)
    }

    /// Puts the entry above the others in a changelog, which is made if need be. Returns whether it
    /// did: not if there is no bump, or the file has an entry for this version already.
    pub fn write_changelog(&self, path: impl AsRef<Path>) -> Result<bool> {
        let path = path.as_ref();
        let Some(entry) = self.changelog_entry() else { return Ok(false) };
        let existing = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| Error::from(error).of(path.display()))?,
        };
        if existing.contains(&0) {
            return Err(Error::usage("this is not a changelog in UTF-8")
                .of(path.display())
                .advise("save it as UTF-8, or name another file"));
        }
        insert(&existing, &entry, self.next_version())
            .map_or(Ok(false), |updated| atomic_file::write(path, &updated).map(|()| true))
    }
}

/// Works on bytes, so that what the file holds stays as it is, whatever its encoding.
fn insert(existing: &[u8], entry: &str, version: Version) -> Option<Vec<u8>> {
    let body = existing.strip_prefix("\u{feff}".as_bytes()).unwrap_or(existing);
    let (mut position, mut place, mut has_title, mut in_code) = (0, None, false, false);
    for line in body.split_inclusive(|byte| *byte == b'\n') {
        in_code ^= line.starts_with(b"```");
        has_title |= !in_code && place.is_none() && (line.starts_with(b"# ") || line.starts_with(b"==="));
        if let Some(heading) = line.strip_prefix(b"## ").filter(|_| !in_code).map(String::from_utf8_lossy) {
            let name = heading.trim().trim_start_matches('[').split([']', ' ']).next().unwrap_or_default();
            if name.parse().ok() == Some(version) {
                return None;
            }
            place = place.or((!name.eq_ignore_ascii_case("unreleased")).then_some(position));
        }
        position += line.len();
    }
    let (above, below) =
        body.split_at(place.unwrap_or(if has_title || body.starts_with(b"## ") { body.len() } else { 0 }));
    let above = above.trim_ascii_end();
    let line_end = if body.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let (entry, gap) = (entry.trim_end().replace('\n', line_end), line_end.repeat(2));
    let title = if has_title { "" } else { "# Changelog" };
    let parts: Vec<&[u8]> =
        [title.as_bytes(), above, entry.as_bytes(), below].into_iter().filter(|part| !part.is_empty()).collect();
    let end = if below.is_empty() { line_end } else { "" };
    Some([&existing[..existing.len() - body.len()], &parts.join(gap.as_bytes()), end.as_bytes()].concat())
}

#[cfg(test)]
mod tests {
    fn insert(existing: &str) -> Option<String> {
        super::insert(existing.as_bytes(), "## [2.0.0]\n", "2.0.0".parse().unwrap())
            .map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn the_entry_goes_above_the_releases_and_keeps_the_rest() {
        assert_eq!(insert("").unwrap(), "# Changelog\n\n## [2.0.0]\n");
        assert_eq!(
            insert("## Unreleased\n## 1.0.0\n").unwrap(),
            "# Changelog\n\n## Unreleased\n\n## [2.0.0]\n\n## 1.0.0\n"
        );
        assert_eq!(insert("Log\n===\n").unwrap(), "Log\n===\n\n## [2.0.0]\n");
        assert_eq!(insert("notes\n").unwrap(), "# Changelog\n\n## [2.0.0]\n\nnotes\n");
        assert_eq!(
            insert("\u{feff}# Changelog\r\nIntro\r\n## [Unreleased]\r\n- x\r\n## [1.0.0]\r\n").unwrap(),
            "\u{feff}# Changelog\r\nIntro\r\n## [Unreleased]\r\n- x\r\n\r\n## [2.0.0]\r\n\r\n## [1.0.0]\r\n"
        );
    }

    #[test]
    fn a_version_is_entered_once() {
        assert_eq!(insert("# Changelog\n## [3.0.0]\n## v2.0.0 - then\n"), None);
        assert!(insert("# Changelog\n## [12.0.0]\n").is_some());
    }
}
