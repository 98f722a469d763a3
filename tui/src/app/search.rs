//! Searching a view. Rows are searched a few at a time, so that keys are still heard.

use super::state::{App, Scan};
use crate::keys::Screen;
use crate::text::{grouped, mentions};
use crate::{ListEntry, Transition};

const CELLS_PER_TICK: usize = 100_000;

impl App<'_> {
    /// Begins `skip` items away from the selected one, and goes round once.
    pub(super) fn search(&mut self, forward: bool, skip: usize) {
        if self.needle.is_empty() {
            self.message = Some("Press / and type what to search for.".into());
            return;
        }
        let items = self.searchable();
        let length = if self.screen == Screen::Rows { self.length() } else { items.len() };
        let at = self.at(self.screen).min(length.saturating_sub(1));
        let away = |steps: usize| {
            let item = if forward { at + steps } else { at + length - steps };
            item % length.max(1)
        };
        if self.screen == Screen::Rows && length > 0 {
            self.scan = Some(Scan { forward, next: away(skip), left: length });
            return self.continue_scan();
        }
        self.conclude_search((skip..length + skip).map(away).find(|item| mentions(&items[*item], &self.needle)));
    }

    fn conclude_search(&mut self, found: Option<usize>) {
        match found {
            Some(item) => {
                self.message = None;
                self.select(item);
            }
            None => self.message = Some(format!("Nothing here matches '{}'.", self.needle)),
        }
    }

    /// The text of each item that the screen lists.
    fn searchable(&self) -> Vec<String> {
        if let Some(listing) = self.listing.as_ref().filter(|_| self.screen == Screen::List) {
            let text = |entry: &ListEntry| {
                [&entry.verdict, &entry.name, &entry.step, &entry.summary].map(String::as_str).join("\n")
            };
            return listing.entries.iter().map(text).collect();
        }
        let Some(judged) = self.judged() else { return Vec::new() };
        let comparison = &self.comparison;
        match (self.screen, &comparison.rows, self.selected_row()) {
            (Screen::Overview | Screen::Findings, ..) => {
                judged.findings.iter().take(self.length()).map(|finding| finding.description.clone()).collect()
            }
            (Screen::Tally, ..) => {
                let values =
                    |(values, _): &(Transition, u64)| values.clone().map(|value| value.flatten().unwrap_or_default());
                self.tally.counts.iter().map(|counted| values(counted).join("\n")).collect()
            }
            (Screen::Columns, ..) => {
                self.listed_columns().into_iter().map(|column| comparison.columns[column].name.clone()).collect()
            }
            (Screen::Rules, ..) => judged.rules.iter().map(|rule| rule.name.clone()).collect(),
            (Screen::Keys, ..) => comparison.key_choices.iter().map(|choice| choice.name.clone()).collect(),
            (Screen::Changelog, ..) => {
                judged.changelog.iter().flat_map(|entry| entry.lines().map(String::from)).collect()
            }
            (Screen::Row, Some(rows), Some(row)) => {
                let values = |column: usize| {
                    [&row.old, &row.new].map(|side| side.get(column).cloned().flatten().unwrap_or_default()).join("\n")
                };
                self.fields_of_row()
                    .into_iter()
                    .map(|column| format!("{}\n{}", rows.columns[column].name, values(column)))
                    .collect()
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn continue_scan(&mut self) {
        let Some(Scan { forward, next, left }) = self.scan.take().filter(|_| self.screen == Screen::Rows) else {
            return;
        };
        let length = self.length();
        let most = (CELLS_PER_TICK / self.rows.mismatches.len().max(1)).clamp(1, left);
        let range = if forward { next..length.min(next + most) } else { (next + 1).saturating_sub(most)..next + 1 };
        let rows = match self.host.page(&self.rows.query, range.start as u64, range.len()) {
            Ok(rows) => rows,
            Err(failure) => {
                self.failure = Some(failure);
                return;
            }
        };
        let mut hits = rows.iter().zip(range.clone()).filter_map(|(row, item)| {
            let holds = |value: &Option<String>| value.as_ref().is_some_and(|value| mentions(value, &self.needle));
            Some((item, row.new.iter().position(holds).or_else(|| row.old.iter().position(holds))?))
        });
        let nearest_hit = if forward { hits.next() } else { hits.next_back() };
        let left = left - range.len();
        if let Some((item, column)) = nearest_hit {
            self.select_row_column(column);
            self.conclude_search(Some(item));
        } else if left == 0 {
            self.conclude_search(None);
        } else {
            self.message = Some(format!("Searching, with {} rows to go. Esc stops.", grouped(left as u64)));
            let next = if forward { range.end } else { range.start + length - 1 };
            self.scan = Some(Scan { forward, next: next % length, left });
        }
    }
}
