//! A workbook that is named without a sheet is one dataset, so every sheet of it counts.

use crate::error::Result;
use crate::source::sheet_names;
use crate::text::quoted;
use crate::verdict::Presence;
use crate::{Options, Report, RowOptions, Severity, Source, analyze};

pub(super) struct Sheets {
    /// That of the sheet with the gravest change.
    pub report: Option<Report>,
    pub bump: Option<Severity>,
    pub notes: Vec<String>,
}

/// `None` unless both are workbooks and one has several sheets. Row options hold for the first alone.
pub(super) fn compare(old: &Source, new: &Source, options: &Options) -> Result<Option<Sheets>> {
    let (before, after) = (sheet_names(old)?, sheet_names(new)?);
    if before.is_empty() || after.is_empty() || before.len() + after.len() == 2 {
        return Ok(None);
    }
    let plain = Options { rows: RowOptions::default(), ..options.clone() };
    let mut sheets = Sheets { report: None, bump: None, notes: Vec::new() };
    for (place, name) in before.iter().chain(after.iter().filter(|name| !before.contains(name))).enumerate() {
        let (bump, told) = match (before.contains(name), after.contains(name)) {
            (true, false) => (Some(Presence::Removed.bump()), "was removed".into()),
            (false, _) => (Some(Presence::Added.bump()), "was added".into()),
            _ => match analyze(old.sheet(name), new.sheet(name), if place == 0 { options } else { &plain }) {
                Ok(report) => {
                    let (bump, gravity) =
                        (report.bump(), |report: &Report| (report.bump(), !report.findings().is_empty()));
                    if sheets.report.as_ref().is_none_or(|gravest| gravity(&report) > gravity(gravest)) {
                        sheets.report = Some(report);
                    }
                    let Some(bump) = bump else { continue };
                    (Some(bump), format!("has a {bump} change"))
                }
                Err(_) if crate::profile(old.sheet(name), &plain).is_err() => {
                    (None, "held no table, and was not compared".into())
                }
                Err(error) => return Err(error),
            },
        };
        sheets.bump = sheets.bump.max(bump);
        sheets.notes.push(format!("the sheet {} {told}", quoted(name)));
    }
    Ok(Some(sheets))
}
