//! Styles, and what is left of them on a plain terminal. Only the terminal's own palette is used,
//! so that it reads on light and dark alike, and no meaning rests on colour alone.

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Style};

use crate::{Kind, Standing};

/// What the terminal can show.
#[derive(Debug, Clone, Copy)]
pub struct Look {
    pub colour: bool,
    pub ascii: bool,
}

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dim();
pub const OLD: Style = Style::new().fg(Color::Magenta);
pub const NEW: Style = Style::new().fg(Color::Cyan);
pub const REVISED: Style = Style::new().fg(Color::Yellow);
pub const ALARM: Style = Style::new().fg(Color::Red).bold();
pub const CALM: Style = Style::new().fg(Color::Green).bold();

pub fn standing(standing: Standing) -> (&'static str, Style) {
    match standing {
        Standing::Major => ("major", ALARM),
        Standing::Minor => ("minor", BOLD.fg(Color::Yellow)),
        Standing::Accepted => ("accepted", CALM),
        Standing::Patch => ("patch", BOLD.fg(Color::Blue)),
        Standing::Unclassified => ("unclassified", PLAIN),
        Standing::Ignored => ("ignored", DIM),
        Standing::Note => ("note", DIM),
    }
}

/// Its sign, its name and its style.
pub fn kind(kind: Kind) -> (&'static str, &'static str, Style) {
    match kind {
        Kind::Changed => ("~", "changed", PLAIN),
        Kind::Removed => ("-", "removed", OLD),
        Kind::Added => ("+", "added", NEW),
    }
}

impl Look {
    pub(crate) fn apply(self, buffer: &mut Buffer) {
        for cell in &mut buffer.content {
            if !self.colour {
                cell.fg = Color::Reset;
                cell.bg = Color::Reset;
            }
            if self.ascii && !cell.symbol().is_ascii() {
                cell.set_char(match cell.symbol() {
                    "→" | "›" | "≥" => '>',
                    "←" | "‹" | "≤" => '<',
                    "↑" | "▲" => '^',
                    "↓" => 'v',
                    "─" | "–" => '-',
                    "│" => '|',
                    "…" | "±" => '~',
                    "█" | "■" => '#',
                    "▒" => '=',
                    "░" | "□" => ':',
                    "▁" => '_',
                    "▓" => '%',
                    "•" => '*',
                    "·" => '.',
                    "∅" => '0',
                    _ => '?',
                });
            }
        }
    }
}
