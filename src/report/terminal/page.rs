//! Lays text out to a terminal's width. It knows headings, paragraphs and lists, and nothing of reports.

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::style::{BOLD, DIM, fit, paint, wrap};
use crate::text::printable;

/// Without `verbose`, this many are shown of one kind of finding, of columns and of changelog lines.
const MOST_ALIKE: usize = 10;

#[derive(Clone, Copy)]
pub(crate) struct Terminal {
    pub width: usize,
    pub verbose: bool,
}

impl Terminal {
    pub fn page(self) -> Page {
        let most_alike = if self.verbose { usize::MAX } else { MOST_ALIKE };
        Page { text: String::new(), width: self.width.clamp(30, 120), most_alike }
    }
}

/// Text that is being laid out.
pub(crate) struct Page {
    text: String,
    pub(super) width: usize,
    /// How many items of one list are shown.
    pub(super) most_alike: usize,
}

impl Page {
    pub fn into_text(self) -> String {
        self.text
    }

    pub fn line(&mut self, line: &str) {
        self.text.push_str(line.trim_end());
        self.text.push('\n');
    }

    /// The line that opens a page: a verdict in colour, and what it is about.
    pub fn banner(&mut self, verdict: &str, colour: Style, subject: &str) {
        self.hanging(&format!("{}  ", paint(colour, verdict)), verdict.len() + 2, subject, BOLD);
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
        let mut lead = lead;
        for line in wrap(text, self.width.saturating_sub(indent)) {
            self.line(&format!("{lead}{}", paint(style, line)));
            lead = &blank;
        }
    }

    /// An item of a plain list.
    pub fn item(&mut self, text: &str) {
        self.hanging("  - ", 4, text, Style::new());
    }

    /// An item behind a coloured dot.
    pub fn bullet(&mut self, colour: Style, text: &str) {
        self.hanging(&format!("  {} ", paint(colour, "•")), 4, text, Style::new());
    }

    /// A bullet with a tag at the right margin: on its last line if there is room, or else below.
    pub(super) fn tagged_bullet(&mut self, colour: Style, text: &str, tag: &str) {
        self.bullet(colour, text);
        let room = self.width - 4;
        let used = wrap(text, room).last().map_or(0, |line| line.width());
        let gap = room.saturating_sub(used + tag.width());
        if gap >= 2 {
            // Takes back the line end.
            self.text.pop();
            self.line(&format!("{}{}", " ".repeat(gap), paint(DIM, tag)));
            return;
        }
        for line in wrap(tag, room) {
            let padding = " ".repeat(self.width.saturating_sub(line.width()));
            self.line(&format!("{padding}{}", paint(DIM, line)));
        }
    }

    /// A name in bold, cut to half of the width, and the facts on it.
    pub(super) fn labelled(&mut self, name: &str, facts: &str) {
        let name = printable(name);
        let name = fit(&name, name.width().min(self.width / 2));
        self.hanging(&format!("  {}  ", paint(BOLD, &name)), name.width() + 4, facts, DIM);
    }

    pub fn notes(&mut self, notes: &[String]) {
        if notes.is_empty() {
            return;
        }
        self.heading("Notes", BOLD);
        for note in notes {
            self.item(note);
        }
    }

    /// How many of a list of `count` items are not shown.
    pub(super) fn left_out(&self, count: usize) -> u64 {
        count.saturating_sub(self.most_alike) as u64
    }

    /// Ends a list that was cut short.
    pub(super) fn more(&mut self, rest: &str) {
        self.paragraph(2, &format!("… and {rest}; -v shows all"), DIM);
    }
}
