//! All that a renderer may show. Renderers see only this, so they need not know what was compared.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};

use super::assessment::Assessment;
use super::columns::{ColumnDiff, Status};
use super::listing::{self, Line};
use super::story::{Standing, is_routine};
use super::{headline, words};
use crate::execution::rows::Summary;
use crate::text::printable;

/// Arrays of two hold the old version first.
pub(super) struct Contents<'a> {
    pub assessment: &'a Assessment,
    pub sources: [&'a str; 2],
    /// `None` where there is no data to count.
    pub row_counts: Option<[u64; 2]>,
    pub column_counts: [u64; 2],
    pub columns: &'a [ColumnDiff],
    /// `None` unless rows were compared.
    pub rows: Option<&'a Summary>,
    /// Every finding is listed, each on its own.
    pub verbose: bool,
}

impl Contents<'_> {
    /// `old.csv → new.csv`
    pub fn source_step(&self) -> String {
        let [old, new] = self.sources;
        printable(&format!("{old} → {new}")).into_owned()
    }

    /// `100 → 120 rows, 5 columns`
    pub fn size(&self) -> String {
        let columns = words::count_step(self.column_counts, "column");
        match self.row_counts {
            Some(rows) => format!("{}, {columns}", words::count_step(rows, "row")),
            None => columns,
        }
    }

    /// `100 → 120 rows, 5 columns; aligned on 'id' (inferred)`
    pub fn facts(&self) -> String {
        match self.assessment.update.as_ref().and_then(headline::alignment) {
            Some(alignment) => format!("{}; {alignment}", self.size()),
            None => self.size(),
        }
    }

    /// The findings as they are listed.
    pub fn lines(&self) -> Vec<Line<'_>> {
        listing::of_report(self.assessment, self.verbose)
    }

    /// The columns of which there is something to tell, and the others. That rows came and went is
    /// nothing to tell of each column.
    pub fn split_columns(&self) -> (Vec<&ColumnDiff>, Vec<&ColumnDiff>) {
        let mut named = HashSet::new();
        for finding in self.assessment.findings.iter().filter(|finding| !is_routine(finding)) {
            named.extend(finding.change().column.iter().chain(&finding.change().also_about));
        }
        if let Some(update) = &self.assessment.update {
            named.extend(update.revised_columns.iter().map(|(name, _)| name));
        }
        if let Some(rows) = self.rows {
            named.extend(rows.columns.iter().map(|column| &column.name));
        }
        self.columns.iter().partition(|column| match column.status {
            Status::Added | Status::Removed | Status::Renamed => true,
            Status::Modified => self.verbose || named.contains(&column.name),
            Status::Unchanged | Status::Unverified => false,
        })
    }

    /// The columns that the listed findings are about, each with the standing of its gravest.
    pub fn listed_columns(&self) -> HashMap<&str, Standing> {
        let mut gravest = HashMap::new();
        for story in self.lines().into_iter().flat_map(|line| line.stories) {
            let change = story.finding.change();
            for name in change.column.iter().chain(&change.also_about) {
                gravest.entry(name.as_str()).or_insert(story.standing);
            }
        }
        gravest
    }

    /// The columns of which there is something to tell: by their gravest finding, then by their revised rows.
    pub fn ranked_columns(&self) -> Vec<&ColumnDiff> {
        let listed = self.listed_columns();
        let (mut columns, _) = self.split_columns();
        columns.sort_by_key(|column| {
            let standing = listed.get(column.name.as_str()).copied().unwrap_or(Standing::Ignored);
            (standing, Reverse(column.revised_rows))
        });
        columns
    }
}
