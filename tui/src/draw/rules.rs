//! The rules in force, and what hit them.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::parts::{
    Lines, cell, labelled, paragraph, position, put, span, split, split_first_line, text_width, title_bar,
};
use crate::keys::Screen;
use crate::look::{self, BOLD, DIM, PLAIN};
use crate::text::{cut, grouped};
use crate::{App, Rule};

/// More hits than these are counted, not listed.
const MOST_HITS: usize = 200;

impl App<'_> {
    pub(super) fn draw_rules(&mut self, buffer: &mut Buffer, area: Rect) {
        let length = self.judged().map_or(0, |judged| judged.rules.len());
        let [sets, area] = split_first_line(area);
        let choices = self.comparison.judgements.iter().enumerate().flat_map(|(index, judged)| {
            let (mark, style) = if index == self.judgement { ("›", BOLD.underlined()) } else { (" ", PLAIN) };
            let (bump, colour) = judged.bump.map_or(("none", DIM), look::standing);
            [
                span(&format!(" {mark}"), BOLD),
                span(&cut(&judged.rules_name, 18), style),
                span(": ", DIM),
                span(bump, colour),
            ]
        });
        put(buffer, sets, [Line::from_iter(choices)]);

        let [list, detail] = split(buffer, area, length);
        let [head, body] = split_first_line(list);
        let window = self.window(body, length);
        let rules = &self.comparison.judgements[self.judgement].rules;
        let at = self.at(Screen::Rules);
        let hit = rules.iter().filter(|rule| !rule.hits.is_empty()).count();
        title_bar(buffer, head, &format!("{hit} hit, listed first"), &position(at, length));
        let label_width = rules.iter().map(|rule| look::standing(rule.standing).0.len()).max().unwrap_or(0) + 2;
        self.put_list(buffer, window, |item| {
            let rule = &rules[item];
            let (label, style) = look::standing(rule.standing);
            let (hits, styles) = match rule.hits.len() {
                0 => (String::new(), [DIM; 2]),
                1 => ("1 hit".into(), [style, PLAIN]),
                count => (format!("{} hits", grouped(count as u64)), [style, PLAIN]),
            };
            let name = cell(&rule.name, usize::from(body.width).saturating_sub(label_width + 14), styles[1]);
            vec![cell(label, label_width, styles[0]), name, span(&format!("{hits:>11}"), BOLD)]
        });

        let Some(rule) = rules.get(at) else { return };
        let title = rule.name.clone();
        let lines = describe(rule, text_width(detail));
        self.put_detail(buffer, detail, &title, lines);
    }
}

fn describe(rule: &Rule, room: usize) -> Lines {
    let mut lines = paragraph(&rule.meaning, room, PLAIN);
    lines.extend(paragraph(&rule.origin, room, DIM));
    lines.push(Line::default());
    lines.push(Line::styled(if rule.hits.is_empty() { "Nothing hit it." } else { "Hit by" }, BOLD));
    for (_, description) in rule.hits.iter().take(MOST_HITS) {
        lines.extend(labelled(span("- ", DIM), description, room, PLAIN));
    }
    if rule.hits.len() > MOST_HITS {
        lines.push(Line::styled(format!("and {} more, in view 2", rule.hits.len() - MOST_HITS), DIM));
    }
    lines
}
