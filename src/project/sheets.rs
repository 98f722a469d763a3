//! A workbook that is named without a sheet is one dataset, so every sheet of it counts.

use crate::error::Result;
use crate::source::Sheets;
use crate::text::quoted;
use crate::verdict::Presence;
use crate::{Consumer, Impact, Options, Report, RowOptions, Severity, Source, analyze, profile};

/// How two versions of a dataset differ, over all of its sheets.
#[derive(Default)]
pub(super) struct Difference {
    /// That of the sheet with the gravest change.
    pub report: Option<Report>,
    pub bump: Option<Severity>,
    pub consumers: Vec<Impact>,
    pub notes: Vec<String>,
}

/// Sheet by sheet if both are workbooks and one has several, and else as one table. Row options and
/// the kind of update hold for the first sheet alone.
pub(super) fn compare(old: &Source, new: &Source, options: &Options) -> Result<Difference> {
    let (old, new) = match (Sheets::open(old)?, Sheets::open(new)?) {
        (Some(old), Some(new)) if have_several(&old, &new) => (old, new),
        _ => {
            let report = analyze(old, new, options)?;
            let consumers = report.consumers().to_vec();
            return Ok(Difference { bump: report.bump(), consumers, report: Some(report), notes: Vec::new() });
        }
    };
    let (before, after) = (&old.names, &new.names);
    // A consumer's column may be on any sheet.
    let consumers = &options.consumers;
    let options = &Options { consumers: consumers.iter().map(Consumer::unchecked).collect(), ..options.clone() };
    let mut columns = indexmap::IndexSet::new();
    let without_rows = Options { rows: RowOptions::default(), update: None, ..options.clone() };
    let mut difference = Difference { consumers: Impact::on_all(consumers, None), ..Difference::default() };
    for (place, name) in before.iter().enumerate() {
        if !after.contains(name) {
            difference.record(name, Some(Presence::Removed.bump()), "was removed");
            difference.add_impacts(&Impact::on_all(consumers, Some(Presence::Removed.bump())));
            continue;
        }
        let options = if place == 0 { options } else { &without_rows };
        match analyze(old.source(name), new.source(name), options) {
            Ok(report) => {
                columns.extend(report.profiles.iter().flat_map(|profile| profile.column_names()).map(String::from));
                difference.add_report(name, report);
            }
            Err(_) if old.is_empty(name)? => {
                if !new.is_empty(name)? {
                    difference.record(name, Some(Presence::Added.bump()), "was empty, and is filled now");
                }
            }
            Err(error) => return Err(error),
        }
    }
    for name in after.iter().filter(|name| !before.contains(name)) {
        difference.record(name, Some(Presence::Added.bump()), "was added");
    }
    if !consumers.is_empty() {
        let gone = before.iter().filter(|name| !after.contains(name)).map(|name| old.source(name));
        let come = after.iter().filter(|name| !before.contains(name)).map(|name| new.source(name));
        // A sheet that holds no table has no columns.
        for sheet in gone.chain(come).filter_map(|sheet| profile(sheet, &without_rows).ok()) {
            columns.extend(sheet.column_names().map(String::from));
        }
        let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
        consumers.iter().try_for_each(|consumer| consumer.check_against(&columns))?;
    }
    Ok(difference)
}

fn have_several(old: &Sheets, new: &Sheets) -> bool {
    let counts = [old.names.len(), new.names.len()];
    !counts.contains(&0) && counts != [1, 1]
}

impl Difference {
    /// `predicate` completes "the sheet 'name' …".
    fn record(&mut self, sheet: &str, bump: Option<Severity>, predicate: &str) {
        self.bump = self.bump.max(bump);
        self.notes.push(format!("the sheet {} {predicate}", quoted(sheet)));
    }

    /// For each consumer, the graver counts.
    pub fn add_impacts(&mut self, impacts: &[Impact]) {
        self.consumers = Impact::gravest(self.consumers.iter().chain(impacts));
    }

    fn add_report(&mut self, sheet: &str, report: Report) {
        self.add_impacts(report.consumers());
        if let Some(bump) = report.bump() {
            self.record(sheet, Some(bump), &format!("has a {bump} change"));
        }
        let gravity = |report: &Report| (report.bump(), !report.findings().is_empty());
        if self.report.as_ref().is_none_or(|gravest| gravity(&report) > gravity(gravest)) {
            self.report = Some(report);
        }
    }
}
