//! The file of accepted findings. People read it in reviews and may add comments, so entries are appended or cut out,
//! and the rest stays as it is.

use std::fmt::Write;
use std::path::Path;

use serde::Deserialize;
use toml::Spanned;

use crate::error::{Error, ErrorKind, Result};
use crate::model::{Acceptance, is_finding_id};
use crate::settings::toml::line_of;
use crate::text::{quoted, string_literal};
use crate::{atomic_file, file_lock, settings};

const VERSION: &str = "1";
const PREFACE: &str =
    "# Findings that were looked at and accepted. Each id names one change of one content, and no later one.
# `datasemver accept` adds an entry, and `datasemver release` clears them. Delete an entry to take it back.
";

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping")]
struct File {
    acceptance_version: String,
    #[serde(default)]
    accepted: Vec<Spanned<Acceptance>>,
}

pub(crate) fn parse(text: &str) -> Result<Vec<Acceptance>> {
    if text.trim().is_empty() {
        return Ok(Vec::new());
    }
    let file: File = settings::toml::parse(text)?;
    if file.acceptance_version != VERSION {
        let cause = format!("its acceptance_version is {}", quoted(&file.acceptance_version));
        return Err(Error::new(ErrorKind::Unsupported, cause).advise("upgrade datasemver"));
    }
    for entry in &file.accepted {
        let line = line_of(text, entry.span());
        let Acceptance { id, reason, .. } = entry.get_ref();
        if !is_finding_id(id) {
            let error = Error::usage(format_args!("{} is no finding's id", quoted(id)));
            return Err(error.on_line(line).advise("copy it from the report"));
        }
        check_reason(reason).map_err(|error| error.on_line(line))?;
    }
    Ok(file.accepted.into_iter().map(Spanned::into_inner).collect())
}

pub(crate) fn check_reason(reason: &str) -> Result<()> {
    if reason.trim().is_empty() {
        return Err(Error::usage("an acceptance needs a reason").advise("say why the change is harmless"));
    }
    Ok(())
}

/// Empty if there is no such file.
pub(crate) fn load(path: &Path) -> Result<Vec<Acceptance>> {
    read(path).and_then(|text| parse(&text)).map_err(|error| error.of(path.display()))
}

fn read(path: &Path) -> Result<String> {
    match settings::read_text(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        outcome => outcome,
    }
}

/// Returns those of `acceptances` that the file did not have. It keeps the reason that it has for the others.
pub(crate) fn add<'a>(path: &Path, acceptances: &'a [Acceptance]) -> Result<Vec<&'a Acceptance>> {
    let update = |target: &Path| {
        let mut text = read(target)?;
        let known = parse(&text)?;
        let is_new = |acceptance: &&Acceptance| known.iter().all(|other| other.id != acceptance.id);
        let added: Vec<&Acceptance> = acceptances.iter().filter(is_new).collect();
        if added.is_empty() {
            return Ok(added);
        }
        let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        if text.trim().is_empty() {
            text = format!("{PREFACE}acceptance_version = {VERSION}");
        }
        text.truncate(text.trim_end().len());
        text.push_str(line_end);
        for acceptance in &added {
            text.push_str(&entry(acceptance).replace('\n', line_end));
        }
        // A list that was written in one line cannot be continued.
        parse(&text)?;
        atomic_file::write(path, text.as_bytes())?;
        Ok(added)
    };
    file_lock::while_locked(path, update).map_err(|error| error.of(path.display()))
}

/// The text of the file without the entries that have these ids.
pub(crate) fn without(text: &str, ids: &[&str]) -> Result<String> {
    let mut kept = parse(text)?;
    kept.retain(|acceptance| !ids.contains(&acceptance.id.as_str()));
    let file: File = settings::toml::parse(text)?;
    let starts: Vec<_> = file.accepted.iter().map(|entry| (line_of(text, entry.span()), &entry.get_ref().id)).collect();
    let mut rest = String::new();
    for (number, line) in (1..).zip(text.split_inclusive('\n')) {
        let owner = starts.iter().rfind(|(start, _)| *start <= number);
        if line.starts_with('#') || owner.is_none_or(|(_, id)| !ids.contains(&id.as_str())) {
            rest.push_str(line);
        }
    }
    if parse(&rest).is_ok_and(|left| left == kept) {
        return Ok(rest);
    }
    // Entries that share a line cannot be cut out by lines.
    Ok(format!("{PREFACE}acceptance_version = {VERSION}\n{}", kept.iter().map(entry).collect::<String>()))
}

fn entry(Acceptance { id, finding, reason, date }: &Acceptance) -> String {
    let mut entry = String::from("\n[[accepted]]\n");
    for (key, value) in [("id", id), ("finding", finding), ("reason", reason), ("date", date)] {
        let _ = writeln!(entry, "{key} = {}", string_literal(value));
    }
    entry
}
