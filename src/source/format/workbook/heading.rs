//! Finds the rows of a sheet's header, and joins a header of several rows into one name for each column.
//!
//! Rows are joined only where merged cells, or labels that span repeated names, show that they belong together.

use std::collections::HashSet;
use std::ops::Range;

use calamine::Data;

use super::area::Area;
use super::book::SheetCell;
use super::grid::spell_serial;
use crate::model::value::{number, time};

const MOST_HEADER_ROWS: usize = 4;

/// A row that is not blank.
pub(super) struct HeadRow {
    pub number: u32,
    labels: Vec<Label>,
}

/// A cell that is not blank.
struct Label {
    text: String,
    kind: Kind,
    /// More than the cell itself, if it is merged.
    area: Area,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Word,
    /// A year or a date, which may name a column.
    Period,
    Value,
}

impl HeadRow {
    /// `None` for a blank row.
    pub fn new(cells: &[SheetCell], area_of: impl Fn(&SheetCell) -> Area) -> Option<Self> {
        let filled = cells.iter().filter(|cell| !cell.is_blank());
        let labels: Vec<Label> = filled.map(|cell| Label::new(&cell.value, area_of(cell))).collect();
        Some(Self { number: labels.first()?.area.top, labels })
    }

    /// The label that covers that column.
    fn at(&self, column: u32) -> Option<&Label> {
        let after = self.labels.partition_point(|label| label.area.left <= column);
        self.labels[..after].last().filter(|label| label.area.has_column(column))
    }

    fn is_all(&self, kind: Kind) -> bool {
        self.labels.iter().all(|label| label.kind == kind)
    }

    fn has_values(&self) -> bool {
        self.labels.iter().any(|label| label.kind == Kind::Value)
    }

    fn repeats_a_name(&self) -> bool {
        let mut seen = HashSet::new();
        self.labels.iter().any(|label| !seen.insert(&label.text))
    }
}

impl Label {
    fn new(value: &Data, area: Area) -> Self {
        let text = match value {
            Data::DateTime(serial) => spell_serial(serial),
            _ => value.to_string().trim().to_owned(),
        };
        let is_year = text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year));
        let kind = if is_year || time::parse(text.as_bytes()).is_some() {
            Kind::Period
        } else if matches!(value, Data::String(_)) && number::parse(text.as_bytes()).is_none() {
            Kind::Word
        } else {
            Kind::Value
        };
        Self { text, kind, area }
    }
}

/// The header's place among the first rows of a sheet. What lies above it is titles.
pub(super) fn find(rows: &mut [HeadRow]) -> Range<usize> {
    let Some(names) = first_full_row(rows) else { return 0..rows.len().min(1) };
    if names > 0 {
        widen_spanning_labels(rows, names - 1);
    }
    widen_spanning_labels(rows, names);
    let mut header = names..names + 1;
    while header.len() < MOST_HEADER_ROWS && header.start > 0 && heads_next_row(&rows[header.start - 1..]) {
        header.start -= 1;
    }
    if rows[header.start].has_values() {
        return header;
    }
    while header.len() < MOST_HEADER_ROWS && header.end < rows.len() {
        let (above, next) = (&rows[header.clone()], &rows[header.end]);
        let reaches_it = above.iter().flat_map(|row| &row.labels).any(|label| label.area.bottom >= next.number);
        if !reaches_it && !heads_next_row(&rows[header.end - 1..]) && !names_the_index(above, next) {
            break;
        }
        header.end += 1;
    }
    header
}

/// The cells that take the place of these rows, in the last of them.
pub(super) fn join(header: &[HeadRow]) -> Vec<SheetCell> {
    let Some(last) = header.last() else { return Vec::new() };
    let mut columns: Vec<u32> = header.iter().flat_map(|row| &row.labels).map(|label| label.area.left).collect();
    columns.sort_unstable();
    columns.dedup();
    let mut cells = Vec::new();
    for column in columns {
        let mut words: Vec<&str> = header.iter().filter_map(|row| row.at(column)).map(|label| &*label.text).collect();
        words.dedup();
        cells.push(SheetCell::new(last.number, column, Data::String(words.join(" "))));
    }
    cells
}

/// The first row that is too full for a title, unless a fuller row of words follows a blank one.
fn first_full_row(rows: &[HeadRow]) -> Option<usize> {
    let fullest = rows.iter().map(|row| row.labels.len()).max()?;
    let first = rows.iter().position(|row| row.labels.len() > 1.max(fullest / 2))?;
    for index in first + 1..rows.len() {
        let row = &rows[index];
        let is_set_apart = rows[index - 1].number.saturating_add(1) < row.number;
        let is_fuller = rows[..index].iter().all(|above| above.labels.len() < row.labels.len());
        if is_set_apart && is_fuller && row.is_all(Kind::Word) {
            return Some(index);
        }
    }
    Some(first)
}

/// Labels that are not merged still span the blanks to their right, if that tells repeated names below them apart.
fn widen_spanning_labels(rows: &mut [HeadRow], index: usize) {
    let [upper, lower, ..] = &mut rows[index..] else { return };
    let is_merged = upper.labels.iter().any(|label| label.area.is_wide());
    if is_merged || upper.number.saturating_add(1) != lower.number || !lower.repeats_a_name() || lower.has_values() {
        return;
    }
    let starts: Vec<u32> = upper.labels.iter().map(|label| label.area.left).collect();
    let mut groups: Vec<Vec<&Label>> = vec![Vec::new(); starts.len()];
    for label in &lower.labels {
        if let Some(group) = starts.partition_point(|start| *start <= label.area.left).checked_sub(1) {
            groups[group].push(label);
        }
    }
    // Rows of data repeat a word by chance. A header repeats a whole run of names, as in Q1 Q2 Q1 Q2.
    let runs = groups.iter().filter(|group| group.len() > 1);
    let runs: Vec<Vec<&str>> = runs.map(|group| group.iter().map(|label| &*label.text).take(2).collect()).collect();
    if !runs.windows(2).any(|pair| pair[0] == pair[1] && pair[0][0] != pair[0][1]) {
        return;
    }
    for (label, group) in upper.labels.iter_mut().zip(groups) {
        label.area.right = group.last().map_or(label.area.right, |last| last.area.right);
    }
}

/// Whether the first of these rows labels groups of the names in the second.
fn heads_next_row(rows: &[HeadRow]) -> bool {
    let [upper, lower, below @ ..] = rows else { return false };
    // A cell that is alone in its row is a title.
    if upper.has_values() || upper.labels.len() == 1 {
        return false;
    }
    if upper.labels.iter().any(|label| label.area.bottom >= lower.number) {
        return true;
    }
    let is_adjacent = upper.labels.iter().any(|label| label.area.bottom.saturating_add(1) == lower.number);
    if !is_adjacent || lower.has_values() {
        return false;
    }
    let group_of = |name: &Label| upper.at(name.area.left).filter(|label| label.area.right > name.area.right);
    let groups: HashSet<u32> = lower.labels.iter().filter_map(group_of).map(|label| label.area.left).collect();
    let is_grouped = |name: &Label| upper.at(name.area.left).is_some_and(|label| groups.contains(&label.area.left));
    if groups.is_empty() || lower.labels.iter().any(|name| name.kind == Kind::Period && !is_grouped(name)) {
        return false;
    }
    // One merged cell is the value of a line such as "Prepared by", unless a column's whole name stands beside it.
    let has_whole_name = upper.labels.iter().any(|label| lower.at(label.area.left).is_none());
    if groups.len() == 1 && !has_whole_name {
        return false;
    }
    let has_unlabelled_name = lower.labels.iter().any(|name| upper.at(name.area.left).is_none());
    let is_above_data = below.iter().take(3).any(|row| {
        let mut values = row.labels.iter().filter(|cell| cell.kind == Kind::Value);
        values.any(|cell| lower.at(cell.area.left).is_some())
    });
    is_above_data || (groups.len() > 1 && (has_unlabelled_name || lower.repeats_a_name()))
}

/// Below a header of several rows, pandas gives the names of the row labels a row of their own.
fn names_the_index(header: &[HeadRow], next: &HeadRow) -> bool {
    let [_, .., last] = header else { return false };
    let is_unnamed = |label: &Label| header.iter().all(|row| row.at(label.area.left).is_none());
    last.number.saturating_add(1) == next.number && next.is_all(Kind::Word) && next.labels.iter().all(is_unnamed)
}
