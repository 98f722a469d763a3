//! What can be done with the selected finding.

use std::collections::HashSet;

use super::state::{App, Purpose};
use super::work::BUSY;
use crate::keys::Screen;
use crate::{Finding, Standing, Task};

impl App<'_> {
    /// Goes to the rows behind it, by way of a key if none is known, or else to the column that it is about.
    pub(super) fn open_finding(&mut self) {
        let needs_key = self.comparison.rows.is_none() && self.comparison.keyless_reason.is_none();
        match self.selected_finding().map(|finding| (finding.is_about_rows, finding.lead.clone())) {
            Some((true, _)) if needs_key => self.enter(Screen::Keys),
            Some((_, Some(lead))) => self.follow(lead),
            _ => self.open_column_of_finding(),
        }
    }

    /// Goes on to the rows of a finding from before the key was picked. Under that key it may be worded otherwise.
    pub(super) fn follow_earlier(&mut self, earlier: &Finding) {
        let place_of = |is_it: &dyn Fn(&Finding) -> bool| self.findings().iter().position(is_it);
        let place = place_of(&|finding| finding.description == earlier.description)
            .or_else(|| place_of(&|finding| finding.column.is_some() && finding.column == earlier.column));
        let Some(place) = place else { return };
        self.cursors[Screen::Findings as usize].at = place;
        if let Some(lead) = self.findings()[place].lead.clone() {
            self.follow(lead);
        }
    }

    pub(super) fn open_column_of_finding(&mut self) {
        match self.selected_finding().and_then(|finding| finding.column) {
            Some(column) => {
                self.enter(Screen::Columns);
                self.select_column(column);
            }
            None if self.screen == Screen::Overview && self.length() > 0 => self.enter(Screen::Findings),
            None => self.message = Some("This is about no one column.".into()),
        }
    }

    pub(super) fn chart_column_of_finding(&mut self) {
        let column = self.selected_finding().and_then(|finding| self.comparison.columns.get(finding.column?));
        let place = self
            .comparison
            .history
            .as_ref()
            .zip(column)
            .and_then(|(history, column)| history.measures.iter().position(|measure| *measure == column.name));
        self.measure = place.unwrap_or(self.measure);
    }

    pub(super) fn first_revised_measure(&self) -> Option<usize> {
        let revised = self.comparison.columns.iter().filter(|column| column.mismatches.is_some());
        let revised: HashSet<&String> = revised.map(|column| &column.name).collect();
        self.comparison.history.as_ref()?.measures.iter().position(|measure| revised.contains(measure))
    }

    pub(super) fn chart_other_measure(&mut self, by: i64) {
        match self.comparison.history.as_ref().map_or(0, |history| history.measures.len()) {
            0 => self.message = Some("This table has no column of numbers along a period to chart.".into()),
            count => self.measure = (self.measure as i64 + by).rem_euclid(count as i64) as usize,
        }
    }

    pub(super) fn ask_for_reason(&mut self) {
        let refusal = match (self.selected_finding(), &self.comparison.unacceptable_reason) {
            _ if self.work.is_some() => BUSY,
            (_, Some(reason)) => reason,
            (Some(finding), _) if finding.standing == Standing::Accepted => "This is accepted already.",
            (Some(finding), _) if finding.id.is_some() && finding.standing < Standing::Unclassified => {
                return self.ask(Purpose::Reason, "");
            }
            _ => "This does not raise the version, so there is nothing to accept.",
        };
        self.message = Some(refusal.into());
    }

    pub(super) fn accept(&mut self, reason: String) {
        if let Some(id) = self.selected_finding().and_then(|finding| finding.id.clone()) {
            self.start(Task::Accept { id, reason });
        }
    }

    pub(super) fn switch_rules(&mut self) {
        let selected = self.selected_finding().map(|finding| finding.description.clone());
        self.judgement = (self.judgement + 1) % self.comparison.judgements.len().max(1);
        let same = self.findings().iter().position(|finding| Some(&finding.description) == selected.as_ref());
        self.cursors[Screen::Findings as usize].at = same.unwrap_or(0);
    }
}
