//! The report on two versions of a dataset, which is what the library returns.
//!
//! It owns all that it shows, so it can be rendered or judged by other rules without reading again.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::assessment::Assessment;
use super::columns::{ColumnDiff, ModifiedColumns};
use super::contents::Contents;
use super::json::{self, Classified};
use super::story::Story;
use super::terminal::{self, Page, Terminal};
use super::{Standing, changelog, headline, html, markdown};
use crate::error::Result;
use crate::execution::rows::RowDiff;
use crate::model::{Acceptance, Change, Extent, History, Pairing, Profile, Update};
use crate::profile_file::StoredDataset;
use crate::verdict::{ColumnsRead, Consumer, Finding, Impact, Rules, Severity, Version, apply_acceptances};

/// The facts that a report is made from.
pub(crate) struct Comparison<'a> {
    pub profiles: [&'a Profile; 2],
    pub pairing: &'a Pairing<'a>,
    pub changes: Vec<Change>,
    pub identical: Option<bool>,
    /// What was set aside in reading, and differs or was not compared.
    pub unlike_asides: Option<String>,
    pub extent: Extent,
    pub rows: Option<RowDiff>,
    /// These two are only for the browser.
    pub inferred_rows: Option<RowDiff>,
    pub history: Option<History>,
    /// `None` where the data is identical, or its content was not compared.
    pub update: Option<Update>,
    /// The paired columns, by their new names, whose values are proven to be the same: in all rows, or
    /// in every kept row where no row came or went.
    pub proven_unchanged: Vec<String>,
    pub notes: Vec<String>,
    pub consumers: &'a [Consumer],
}

impl Comparison<'_> {
    /// In the new version's order, with the removed columns last.
    fn columns(&self) -> Vec<ColumnDiff> {
        let mut modified = ModifiedColumns::named_by(&self.changes);
        if let Some(rows) = &self.rows {
            for column in &rows.summary().columns {
                modified.insert(&column.name);
            }
        }
        let mut revised_rows = HashMap::new();
        for (name, rows) in self.update.iter().flat_map(|update| &update.revised_columns) {
            modified.insert(name);
            revised_rows.insert(name, *rows);
        }
        let proven: HashSet<&String> = self.proven_unchanged.iter().collect();
        let mut placed = Vec::new();
        for pair in &self.pairing.pairs {
            let is_proven = proven.contains(&pair.new.name);
            if !is_proven && pair.same_values() == Some(false) {
                modified.insert(&pair.new.name);
            }
            let old_name = if pair.is_renamed() { &pair.old.name } else { &pair.new.name };
            let status = modified.status_of_pair(old_name, &pair.new.name, is_proven);
            let mut column = ColumnDiff::paired(status, pair.old, pair.new);
            column.revised_rows = revised_rows.get(&pair.new.name).copied().unwrap_or(0);
            placed.push((pair.new_view.column, column));
        }
        for new in &self.pairing.added {
            placed.push((new.index, ColumnDiff::added(new.column)));
        }
        placed.sort_by_key(|(place, _)| *place);

        let mut columns: Vec<_> = placed.into_iter().map(|(_, column)| column).collect();
        for old in &self.pairing.removed {
            columns.push(ColumnDiff::removed(old.column));
        }
        columns
    }
}

/// What changed between two versions, and the bump that it deserves.
///
/// It displays as the terminal report, 80 columns wide and without colour.
#[derive(Debug, Clone)]
pub struct Report {
    pub(crate) profiles: Arc<[Profile; 2]>,
    pub(crate) columns: Arc<[ColumnDiff]>,
    pub(crate) rules: Rules,
    assessment: Assessment,
    /// All that hold for the new version, whether a finding has their id or not.
    acceptances: Vec<Acceptance>,
    columns_read: Vec<ColumnsRead>,
    rows: Option<RowDiff>,
    inferred_rows: Option<RowDiff>,
    pub(crate) history: Option<Arc<History>>,
}

impl Report {
    pub(crate) fn new(comparison: Comparison<'_>, current_version: Version, rules: Rules) -> Result<Self> {
        let columns = comparison.columns();
        let findings = comparison.changes.into_iter().map(|change| rules.classify(change)).collect();
        let assessment = Assessment::new(findings, comparison.identical, comparison.notes, current_version)?;
        Ok(Self {
            assessment: Assessment {
                update: comparison.update,
                unlike_asides: comparison.unlike_asides,
                extent: comparison.extent,
                ..assessment
            },
            profiles: Arc::new(comparison.profiles.map(Profile::clone)),
            columns: columns.into(),
            rules,
            acceptances: Vec::new(),
            columns_read: comparison.consumers.iter().map(|consumer| consumer.among(comparison.pairing)).collect(),
            rows: comparison.rows,
            inferred_rows: comparison.inferred_rows,
            history: comparison.history.map(Arc::new),
        }
        .accepting(Vec::new()))
    }

    /// The same facts under other rules. Nothing is read again.
    #[must_use]
    pub fn reclassify(&self, rules: &Rules) -> Self {
        let findings = self.findings().iter().map(|finding| rules.classify(finding.change().clone())).collect();
        let mut report = self.clone();
        report.assessment.findings = findings;
        report.rules = rules.clone();
        report.accepting(Vec::new())
    }

    /// With these acceptances, beside those that it has.
    pub(crate) fn accepting(mut self, acceptances: Vec<Acceptance>) -> Self {
        self.acceptances.extend(acceptances);
        apply_acceptances(&mut self.assessment.findings, &self.acceptances);
        self.assessment.consumers =
            self.columns_read.iter().map(|read| read.impact(self.findings(), self.update(), &self.rules)).collect();
        self
    }

    /// The acceptances of its findings, each once.
    pub(crate) fn acceptances_used(&self) -> Vec<&Acceptance> {
        let own = |finding: &&Finding| finding.acceptance.as_ref().map(|accepted| accepted.id.as_str()) == finding.id();
        self.findings().iter().filter(own).filter_map(|finding| finding.acceptance.as_ref()).collect()
    }

    /// The strongest severity among the findings. `None` if the version stays.
    pub fn bump(&self) -> Option<Severity> {
        self.assessment.bump()
    }

    /// The old version's number.
    pub fn current_version(&self) -> Version {
        self.assessment.current_version
    }

    /// The number that the new version deserves.
    pub fn next_version(&self) -> Version {
        self.assessment.next_version()
    }

    /// Every finding, the ignored and the unclassified too.
    pub fn findings(&self) -> &[Finding] {
        &self.assessment.findings
    }

    /// What the change means to each of [`Options::consumers`](crate::Options::consumers).
    pub fn consumers(&self) -> &[Impact] {
        &self.assessment.consumers
    }

    /// Whether both hold the same data, row order aside. `None` where content could not be compared.
    pub fn identical(&self) -> Option<bool> {
        self.assessment.identical
    }

    /// What happened to the rows. `None` where the data is identical, or its content was not compared.
    pub fn update(&self) -> Option<&Update> {
        self.assessment.update.as_ref()
    }

    /// What was assumed, skipped or not checked.
    pub fn notes(&self) -> &[String] {
        &self.assessment.notes
    }

    /// The differing rows, if rows were compared.
    pub fn rows(&self) -> Option<&RowDiff> {
        self.rows.as_ref()
    }

    /// What `datasemver diff --json` prints.
    pub fn to_json(&self) -> String {
        let datasets = self.profiles.each_ref().map(|profile| StoredDataset::new(profile, false));
        json::render(&self.contents(false), datasets)
    }

    /// What `datasemver diff --format markdown` prints.
    pub fn to_markdown(&self) -> String {
        self.markdown(false)
    }

    /// What `datasemver diff --format html` prints: one page that loads nothing.
    pub fn to_html(&self) -> String {
        self.html().render()
    }

    /// The entry for the next version, in Markdown. `None` if there is no bump.
    pub fn changelog_entry(&self) -> Option<String> {
        changelog::entry(&self.assessment)
    }

    /// Puts the entry above the others in a changelog, which is made if need be. Returns whether it
    /// did: not if there is no bump, or the file has an entry for this version already.
    pub fn write_changelog(&self, path: impl AsRef<Path>) -> Result<bool> {
        match self.changelog_entry() {
            Some(entry) => changelog::add_to_file(path.as_ref(), &entry, self.next_version()),
            None => Ok(false),
        }
    }
}

/// The parts that front ends lay out in their own way.
impl Report {
    fn contents(&self, verbose: bool) -> Contents<'_> {
        let profiles = self.profiles.each_ref();
        Contents {
            assessment: &self.assessment,
            sources: profiles.map(Profile::source),
            row_counts: Some(profiles.map(Profile::row_count)),
            column_counts: profiles.map(|profile| profile.columns.len() as u64),
            columns: &self.columns,
            rows: self.rows().map(RowDiff::summary),
            verbose,
        }
    }

    /// The verdict in a word or two, and the version step that goes with it.
    pub(crate) fn verdict(&self) -> (String, String) {
        (self.assessment.verdict(), self.assessment.version_step())
    }

    /// Those that were asked for, or else those that were aligned for the verdict and kept to be browsed.
    pub(crate) fn rows_to_browse(&self) -> Option<&RowDiff> {
        self.rows.as_ref().or(self.inferred_rows.as_ref())
    }

    /// What happened to the rows.
    pub(crate) fn headline(&self) -> Option<String> {
        self.assessment.headline()
    }

    /// What happened, in one line.
    pub(crate) fn summary(&self) -> String {
        super::summary::line(&self.assessment)
    }

    /// How the rows were aligned, if they were.
    pub(crate) fn alignment(&self) -> Option<String> {
        headline::alignment(self.update()?)
    }

    pub(crate) fn size(&self) -> String {
        self.contents(false).size()
    }

    /// The size, and how the rows were aligned.
    pub(crate) fn facts(&self) -> String {
        self.contents(false).facts()
    }

    pub(crate) fn stories(&self) -> Vec<Story<'_>> {
        self.assessment.stories()
    }

    /// The description of each that is not ignored, and follows from no other.
    pub(crate) fn counted_findings(&self) -> Vec<(Standing, String)> {
        let stories = self.stories().into_iter().filter(|story| story.standing != Standing::Ignored);
        stories.map(|story| (story.standing, story.finding.change().description().to_owned())).collect()
    }

    pub(crate) fn classified(&self) -> impl Iterator<Item = Classified<'_>> {
        self.findings().iter().map(Classified::new)
    }

    pub(crate) fn to_text(&self, terminal: Terminal) -> String {
        terminal::render(&self.contents(terminal.verbose), terminal)
    }

    /// The findings and row counts, without headings.
    pub(crate) fn write_digest(&self, page: &mut Page, verbose: bool) {
        terminal::write_digest(page, &self.contents(verbose));
    }

    pub(crate) fn markdown(&self, verbose: bool) -> String {
        markdown::render(&self.contents(verbose))
    }

    /// All that follows the verdict and the headline, under headings of that level.
    pub(crate) fn markdown_details(&self, level: usize, verbose: bool) -> String {
        markdown::details(&self.contents(verbose), level)
    }

    fn html(&self) -> html::Document<'_> {
        html::Document { contents: self.contents(false), rules: &self.rules, rows: self.rows() }
    }

    /// With a place for the rows, which the dashboard fills.
    pub(crate) fn html_body(&self) -> String {
        self.html().dashboard_body()
    }

    /// All that follows the verdict and the headline.
    pub(crate) fn html_details(&self) -> String {
        self.html().details()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.to_text(Terminal { width: 80, verbose: false });
        anstream::adapter::strip_str(&text).fmt(f)
    }
}
