//! The report in a terminal: the verdict, then ever more detail.

mod columns;
mod rows;
pub(crate) mod style;

use anstyle::Style;
use hashbrown::HashMap;
use style::{BOLD, DIM, paint, wrap};
use unicode_width::UnicodeWidthStr;

use super::story::{Standing, Story, by_standing};
use super::{Report, words};
use crate::text::{counted, grouped};

/// Without `verbose`, this many are shown of one kind of finding, of columns and of changelog lines.
const MOST_ALIKE: usize = 10;

#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    pub width: usize,
    pub verbose: bool,
}

/// Text that is being laid out.
pub(crate) struct Page {
    text: String,
    width: usize,
    most_alike: usize,
}

impl Terminal {
    pub fn page(self) -> Page {
        Page {
            text: String::new(),
            width: self.width.clamp(30, 120),
            most_alike: if self.verbose { usize::MAX } else { MOST_ALIKE },
        }
    }

    /// With the codes of colours, which the output stream strips where they are not wanted.
    pub fn render(self, report: &Report) -> String {
        let mut page = self.page();
        let (verdict, step) = report.verdict();
        let badge = paint(style::of_severity(report.bump()), &verdict);
        page.hanging(&format!("{badge}  "), verdict.len() + 2, &step, BOLD);
        page.paragraph(0, &report.sources(), Style::new());
        page.paragraph(0, &report.size(), DIM);
        for (standing, stories) in by_standing(&report.stories()) {
            page.findings(standing, stories);
        }
        page.columns(report);
        if let Some(rows) = report.rows() {
            page.rows(rows.summary());
        }
        page.notes(&report.notes);
        if let Some(entry) = report.changelog_entry() {
            page.changelog(&entry);
        }
        page.text
    }
}

fn colour(story: &Story<'_>) -> Style {
    story.finding.severity().map_or(BOLD, |severity| style::of_severity(Some(severity)))
}

impl Page {
    pub fn into_text(self) -> String {
        self.text
    }

    pub fn notes(&mut self, notes: &[String]) {
        if !notes.is_empty() {
            self.heading("Notes", BOLD);
            notes.iter().for_each(|note| self.hanging("  - ", 4, note, Style::new()));
        }
    }

    pub fn line(&mut self, line: &str) {
        self.text.extend([line.trim_end(), "\n"]);
    }

    pub fn heading(&mut self, title: &str, style: Style) {
        self.line("");
        self.paragraph(0, title, style);
    }

    pub fn paragraph(&mut self, indent: usize, text: &str, style: Style) {
        self.hanging(&" ".repeat(indent), indent, text, style);
    }

    /// `lead` is `indent` cells wide, and stands before the first line.
    pub fn hanging(&mut self, lead: &str, indent: usize, text: &str, style: Style) {
        let blank = " ".repeat(indent);
        for (index, line) in wrap(text, self.width.saturating_sub(indent)).iter().enumerate() {
            self.line(&format!("{}{}", if index == 0 { lead } else { &blank }, paint(style, line)));
        }
    }

    pub fn more(&mut self, rest: &str) {
        self.paragraph(2, &format!("… and {rest}; -v shows all"), DIM);
    }

    fn findings(&mut self, standing: Standing, stories: &[Story<'_>]) {
        self.heading(standing.title(), colour(&stories[0]));
        self.stories(stories);
    }

    /// A report's findings and row counts, without headings.
    pub fn digest(&mut self, report: &Report) {
        self.stories(&report.stories());
        if let Some(summary) = report.rows().map(crate::RowDiff::summary) {
            self.paragraph(4, &format!("{}: {}", words::row_heading(summary), words::row_counts(summary)), DIM);
        }
    }

    fn stories(&mut self, stories: &[Story<'_>]) {
        let mut seen = HashMap::new();
        for story in stories {
            let count = seen.entry(story.finding.change.kind).or_insert(0);
            *count += 1;
            if *count <= self.most_alike {
                self.story(story);
            }
        }
        for kind in crate::ChangeKind::ALL {
            if let Some(rest @ 1..) = seen.get(kind).map(|count| count.saturating_sub(self.most_alike)) {
                self.more(&format!("{} more of {kind}", grouped(rest as u64)));
            }
        }
    }

    fn story(&mut self, story: &Story<'_>) {
        let change = &story.finding.change;
        let rule = story.rule();
        self.hanging(&format!("  {} ", paint(colour(story), "•")), 4, change.description(), Style::new());
        let used = 4 + wrap(change.description(), self.width - 4).last().map_or(0, |line| line.width());
        match self.width.checked_sub(used + rule.width()) {
            Some(gap @ 2..) => {
                self.text.pop();
                self.line(&format!("{}{}", " ".repeat(gap), paint(DIM, rule)));
            }
            _ => {
                for line in wrap(&rule, self.width - 4) {
                    self.line(&format!("{}{}", " ".repeat(self.width.saturating_sub(line.width())), paint(DIM, line)));
                }
            }
        }
    }

    fn changelog(&mut self, entry: &str) {
        self.heading("Changelog entry", BOLD);
        for (index, section) in entry.split("\n\n").enumerate() {
            if index > 0 {
                self.line("");
            }
            let mut lines = section.lines();
            for line in lines.by_ref().take(self.most_alike.saturating_add(1)) {
                match line.strip_prefix("- ") {
                    Some(item) => self.hanging("  - ", 4, item, Style::new()),
                    None => self.paragraph(2, line, DIM),
                }
            }
            if let rest @ 1.. = lines.count() {
                self.more(&counted(rest as u64, "more line"));
            }
        }
    }
}
