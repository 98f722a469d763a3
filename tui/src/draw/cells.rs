//! A row's values as text, and a change as `old → new`.

use ratatui::text::Span;

use super::parts::{cell, span, width_of};
use crate::look::{self, BOLD, DIM, NEW, OLD, PLAIN};
use crate::text::{cut, width};
use crate::{Row, Transition};

const NULL: &str = "∅";
const ARROW: &str = " → ";
const ARROW_WIDTH: usize = 3;
/// The most characters that are shown before the first one that differs.
const CONTEXT: usize = 12;

/// Quoted where it would not show, or its padding would not. Empty where the row is not.
pub fn shown(value: Option<&Option<String>>) -> String {
    match value {
        None => String::new(),
        Some(None) => NULL.into(),
        Some(Some(text)) if text.is_empty() || text.trim() != text || text == NULL => format!("'{text}'"),
        Some(Some(text)) => text.clone(),
    }
}

/// Two texts, each cut to its room. Their shared start gives way, so that what differs is in sight.
pub fn differing_parts([old, new]: [String; 2], [old_room, new_room]: [usize; 2]) -> [String; 2] {
    if width(&old) <= old_room && width(&new) <= new_room {
        return [old, new];
    }
    let shared: Vec<(usize, char)> =
        old.char_indices().zip(new.chars()).take_while(|((_, a), b)| a == b).map(|(at, _)| at).collect();
    let end_of_shared = shared.last().map_or(0, |(at, c)| at + c.len_utf8());
    let room = old_room.min(new_room);
    let (old_rest, new_rest) = (width(&old[end_of_shared..]), width(&new[end_of_shared..]));
    // Where the differing ends are short, all the other room goes to what leads up to them.
    let spare = old_room.saturating_sub(old_rest + 1).min(new_room.saturating_sub(new_rest + 1));
    let context = spare.max((room / 3).min(CONTEXT));
    let within_context = |(at, _): &&(usize, char)| width(&old[*at..end_of_shared]) <= context;
    let start = shared.iter().rev().take_while(within_context).last().map_or(end_of_shared, |(at, _)| *at);
    let lead = if start > 0 { "…" } else { "" };
    [cut(&format!("{lead}{}", &old[start..]), old_room), cut(&format!("{lead}{}", &new[start..]), new_room)]
}

/// At most `room` wide.
pub fn change([old, new]: [String; 2], room: usize) -> Vec<Span<'static>> {
    let shared = room.saturating_sub(ARROW_WIDTH);
    let old_room = width(&old).min((shared / 2).max(shared.saturating_sub(width(&new))));
    let [old, new] = differing_parts([old, new], [old_room, shared - old_room]);
    vec![span(&old, OLD), span(&cut(ARROW, room), BOLD), span(&new, NEW.bold())]
}

/// The room that shows the cell in full.
pub fn natural_width(row: &Row, column: usize) -> usize {
    let standing = width(&shown(row.standing(column)));
    if row.differs_in(column) { width(&shown(row.old.get(column))) + ARROW_WIDTH + standing } else { standing }
}

/// Exactly `room` wide.
pub fn value_cell(row: &Row, column: usize, room: usize, is_number: bool) -> Vec<Span<'static>> {
    let standing = shown(row.standing(column));
    let mut spans = if row.differs_in(column) {
        change([shown(row.old.get(column)), standing], room)
    } else {
        vec![span(&cut(&standing, room), if standing == NULL { DIM } else { look::kind(row.kind).2 })]
    };
    let padding = cell("", room.saturating_sub(width_of(&spans)), PLAIN);
    spans.insert(if is_number { 0 } else { spans.len() }, padding);
    spans
}

/// With the sign of its kind first. At most `room` wide after that.
pub fn transition(transition: &Transition, room: usize) -> Vec<Span<'static>> {
    let [old, new] = transition.each_ref().map(|value| shown(value.as_ref()));
    let alone = |sign: &str, value: &str, style| vec![span(sign, BOLD.patch(style)), span(&cut(value, room), style)];
    match transition {
        [None, _] => alone("+ ", &new, NEW),
        [_, None] => alone("- ", &old, OLD),
        [before, after] if before == after => alone("= ", &new, DIM),
        _ => [vec![span("~ ", BOLD)], change([old, new], room)].concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(old: &str, new: &str, room: usize) -> [String; 2] {
        differing_parts([old.into(), new.into()], [room, room])
    }

    #[test]
    fn a_long_text_shows_the_part_that_differs() {
        let long = |middle: &str| format!("{} {middle} {}", "lorem ipsum".repeat(9), "dolor".repeat(9));
        assert_eq!(
            parts(&long("cat"), &long("dog"), 15),
            ["…psum cat dolor…", "…psum dog dolor…"].map(|text| cut(text, 15))
        );
        assert_eq!(parts("https://example.org/a/1", "https://example.org/a/2", 10), ["…e.org/a/1", "…e.org/a/2"]);
        assert_eq!(parts("東京都庁前駅一", "東京都庁前駅二", 7), ["…前駅一", "…前駅二"]);
        assert_eq!(parts("abcdefghij", "abcdefghijk", 5), ["…hij", "…hijk"]);
        assert_eq!(parts("short", "brief", 5), ["short", "brief"]);
    }
}
