//! The findings, by severity.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::parts::{Lines, behead, cell, labelled, paragraph, position, rule, split, text_width};
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, PLAIN};
use crate::text::width;
use crate::{App, Finding, Standing};

impl App<'_> {
    pub(super) fn draw_findings(&mut self, buffer: &mut Buffer, area: Rect) {
        let length = self.judged().map_or(0, |judged| judged.findings.len());
        if length == 0 {
            let lines = paragraph("Nothing was found. The columns are in view 2.", text_width(area), PLAIN);
            return self.put_text(buffer, area, "Findings", lines);
        }
        let [list, detail] = split(buffer, area, length);
        let [head, body] = behead(list);
        let window = self.window(body, length);
        let (findings, at) = (&self.comparison.judgements[self.judgement].findings, self.at(Screen::Findings));
        let counts =
            findings.chunk_by(|a, b| a.standing == b.standing).filter(|group| group[0].standing != Standing::Note);
        let counts: Vec<_> =
            counts.map(|group| format!("{} {}", group.len(), look::standing(group[0].standing).0)).collect();
        rule(
            buffer,
            head,
            &if counts.is_empty() { "No findings".into() } else { counts.join(", ") },
            &position(at, length),
        );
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
        let title = if findings[at].standing == Standing::Note { "Note" } else { "Why" };
        self.put_detail(buffer, detail, title, describe(&findings[at], text_width(detail)));
    }
}

fn describe(finding: &Finding, room: usize) -> Lines {
    let mut lines = paragraph(&finding.description, room, BOLD);
    lines.push(Line::default());
    let label_width = finding.facts.iter().map(|(label, _)| width(label)).max().unwrap_or(0) + 2;
    for (label, value) in &finding.facts {
        lines.extend(labelled(cell(label, label_width, DIM), value, room, PLAIN));
    }
    for text in &finding.explanation {
        lines.push(Line::default());
        lines.extend(paragraph(text, room, PLAIN));
    }
    lines
}
