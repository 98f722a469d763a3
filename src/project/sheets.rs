//! A workbook that is named without a sheet is one dataset, so every sheet of it counts.

use crate::error::Result;
use crate::source::{is_empty_sheet, sheet_names};
use crate::text::quoted;
use crate::verdict::Presence;
use crate::{Options, Report, RowOptions, Severity, Source, analyze};

/// How two versions of a dataset differ, over all of its sheets.
#[derive(Default)]
pub(super) struct Difference {
    /// That of the sheet with the gravest change.
    pub report: Option<Report>,
    pub bump: Option<Severity>,
    pub notes: Vec<String>,
}

/// Sheet by sheet if both are workbooks and one has several, and else as one table. Row options and
/// the kind of update hold for the first sheet alone.
pub(super) fn compare(old: &Source, new: &Source, options: &Options) -> Result<Difference> {
    let before = sheet_names(old)?;
    let after = sheet_names(new)?;
    if before.is_empty() || after.is_empty() || (before.len() == 1 && after.len() == 1) {
        let report = analyze(old, new, options)?;
        return Ok(Difference { bump: report.bump(), report: Some(report), notes: Vec::new() });
    }
    let without_rows = Options { rows: RowOptions::default(), update: None, ..options.clone() };
    let mut difference = Difference::default();
    for (place, name) in before.iter().enumerate() {
        if !after.contains(name) {
            difference.record(name, Some(Presence::Removed.bump()), "was removed");
            continue;
        }
        let options = if place == 0 { options } else { &without_rows };
        match analyze(old.sheet(name), new.sheet(name), options) {
            Ok(report) => difference.add_report(name, report),
            Err(_) if is_empty_sheet(old, name)? => {
                if !is_empty_sheet(new, name)? {
                    difference.record(name, Some(Presence::Added.bump()), "was empty, and is filled now");
                }
            }
            Err(error) => return Err(error),
        }
    }
    for name in after.iter().filter(|name| !before.contains(name)) {
        difference.record(name, Some(Presence::Added.bump()), "was added");
    }
    Ok(difference)
}

impl Difference {
    /// `predicate` completes "the sheet 'name' …".
    fn record(&mut self, sheet: &str, bump: Option<Severity>, predicate: &str) {
        self.bump = self.bump.max(bump);
        self.notes.push(format!("the sheet {} {predicate}", quoted(sheet)));
    }

    fn add_report(&mut self, sheet: &str, report: Report) {
        if let Some(bump) = report.bump() {
            self.record(sheet, Some(bump), &format!("has a {bump} change"));
        }
        let gravity = |report: &Report| (report.bump(), !report.findings().is_empty());
        if self.report.as_ref().is_none_or(|gravest| gravity(&report) > gravity(gravest)) {
            self.report = Some(report);
        }
    }
}
