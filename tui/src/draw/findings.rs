//! The findings, by severity.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::parts::{Lines, cell, facts, paragraph, position, split, split_first_line, text_width, title_bar};
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, PLAIN};
use crate::{App, Finding, Standing};

impl App<'_> {
    pub(super) fn draw_findings(&mut self, buffer: &mut Buffer, area: Rect) {
        let length = self.findings().len();
        if length == 0 {
            let lines = paragraph("Nothing was found. The columns are in view 3.", text_width(area), PLAIN);
            return self.put_text(buffer, area, "Findings", lines);
        }
        let [list, detail] = split(buffer, area, length);
        self.put_findings(buffer, list, length);
        let Some(finding) = self.selected_finding() else { return };
        let title = if finding.standing == Standing::Note { "Note" } else { "Why" };
        self.put_detail(buffer, detail, title, describe(finding, text_width(detail)));
    }

    /// The first `length` of them, under a title.
    pub(super) fn put_findings(&mut self, buffer: &mut Buffer, area: Rect, length: usize) {
        let [head, body] = split_first_line(area);
        let window = self.window(body, length);
        let findings = &self.findings()[..length];
        title_bar(buffer, head, &tally(findings), &position(self.at(Screen::Findings), length));
        let label_width =
            findings.iter().map(|finding| look::standing(finding.standing).0.len()).max().unwrap_or(0) + 2;
        self.put_list(buffer, window, |item| {
            let (label, style) = look::standing(findings[item].standing);
            let text_style = if findings[item].standing >= Standing::Ignored { DIM } else { PLAIN };
            vec![
                cell(label, label_width, style),
                cell(&findings[item].description, usize::from(body.width).saturating_sub(label_width + 3), text_style),
            ]
        });
    }
}

/// Such as `2 major, 1 patch`. The findings are in the order of their standing.
fn tally(findings: &[Finding]) -> String {
    let mut counts = Vec::new();
    for group in findings.chunk_by(|a, b| a.standing == b.standing) {
        let standing = group[0].standing;
        if standing != Standing::Note {
            let (label, _) = look::standing(standing);
            counts.push(format!("{} {label}", group.len()));
        }
    }
    if counts.is_empty() { "No findings".into() } else { counts.join(", ") }
}

fn describe(finding: &Finding, room: usize) -> Lines {
    let mut lines = paragraph(&finding.description, room, BOLD);
    lines.push(Line::default());
    lines.extend(facts(&finding.facts, room));
    for text in &finding.explanation {
        lines.push(Line::default());
        lines.extend(paragraph(text, room, PLAIN));
    }
    lines
}
