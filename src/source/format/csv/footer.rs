//! Tells the notes below a table from its last rows. In doubt, a line is a row.

use super::sample::{Record, is_value};

pub(super) const MOST_LINES: usize = 30;
const OPENINGS: [&str; 23] = [
    "source",
    "sources",
    "data source",
    "note",
    "notes",
    "footnote",
    "footnotes",
    "generated",
    "exported",
    "last updated",
    "quelle",
    "stand",
    "anmerkung",
    "fuente",
    "fonte",
    "nota",
    "bron",
    "källa",
    "источник",
    "注",
    "资料来源",
    "数据来源",
    "出典",
];

/// One of the last rows of a file.
pub(super) struct Line {
    pub record: Record,
    pub follows_blank: bool,
    /// It has more or fewer fields than the table.
    pub is_ragged: bool,
}

/// How many of the last `lines` are notes. The first never is. With `is_aligned`, spaces have split every sentence.
pub(super) fn count(lines: &[Line], is_aligned: bool) -> usize {
    for first in 1..lines.len() {
        if is_footer(&lines[first..], &lines[..first], is_aligned) {
            return lines.len() - first;
        }
    }
    0
}

fn is_footer(lines: &[Line], above: &[Line], is_aligned: bool) -> bool {
    let (top, last_row) = (&lines[0], &above[above.len() - 1].record);
    let is_prose = |line: &Line| {
        let record = &line.record;
        let Some(start) = record.filled().next().filter(|cell| !is_value(cell)) else { return false };
        let has_words = start.contains(&b' ') || opens_note(start) || is_rule(start);
        let is_split = record.is_split_sentence() && !last_row.is_split_sentence();
        (has_words && (record.filled_count() == 1 || is_split)) || (is_aligned && line.is_ragged)
    };
    let start = top.record.filled().next().unwrap_or_default();
    let is_announced = opens_note(start) && !above.iter().any(|line| opens_note(line.record.cell(0)));
    let is_sentence = start.split(|byte| *byte == b' ').count() > 2;
    if top.follows_blank {
        let has_no_figures =
            |line: &Line| opens_note(line.record.cell(0)) || !line.record.filled().skip(1).any(is_value);
        // Where every row follows a blank line, one more sets nothing apart.
        let is_only_gap = !above[above.len() - 1].follows_blank;
        let is_words_for_figures = is_sentence && above.iter().all(|line| line.record.filled().any(is_value));
        let may_open = is_opening(start) || is_words_for_figures;
        let is_open = is_announced || (is_only_gap && may_open && !top.record.filled().any(is_value));
        if lines.len() > 1 && !is_only_gap && !is_open {
            return false;
        }
        return lines.iter().all(|line| is_prose(line) || (is_open && has_no_figures(line)));
    }
    let is_among_values = above.len() > 1 && above.iter().all(|line| is_value(line.record.cell(0)));
    let is_ruled_off = is_rule(start) && top.record.filled_count() == 1;
    let stands_out = is_ruled_off || (is_announced && (top.is_ragged || last_row.filled().any(is_value)));
    (stands_out || (is_among_values && is_sentence && top.is_ragged)) && lines.iter().all(is_prose)
}

fn is_rule(cell: &[u8]) -> bool {
    cell.len() > 4 && cell.iter().all(|byte| matches!(byte, b'_' | b'='))
}

/// As `Source: …` and `© …` do.
fn opens_note(cell: &[u8]) -> bool {
    let text = String::from_utf8_lossy(cell);
    text.starts_with('©') || text.split_once([':', '：']).is_some_and(|(word, _)| is_opening(word.as_bytes()))
}

fn is_opening(word: &[u8]) -> bool {
    OPENINGS.contains(&String::from_utf8_lossy(word).trim().to_lowercase().as_str())
}
