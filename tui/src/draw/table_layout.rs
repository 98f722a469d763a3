//! Which columns of the rows are in sight, and how wide each is.

use super::cells::natural_width;
use crate::App;
use crate::text::width;

pub const GAP: usize = 2;
pub const DIVIDER: &str = "│ ";
/// Before any column gets more than these, as many as possible are brought into sight. Two timestamps and an arrow fit the second.
const MODEST: usize = 22;
const MODEST_IF_CHANGED: usize = 43;
const MODEST_TITLE: usize = 14;
/// A text that would be cut anyway may fill a last gap of this width.
const NARROWEST_EXCERPT: usize = 12;
const NARROWEST_KEY: usize = 4;

/// A column that is in sight.
pub struct Placed {
    /// Its place in the rows' columns.
    pub column: usize,
    pub width: usize,
    /// What would show its title and every value in full.
    natural: usize,
}

/// The columns that are in sight: the key's, which stay put, and those that scroll.
pub struct TableLayout {
    pub frozen: Vec<Placed>,
    pub moving: Vec<Placed>,
}

impl App<'_> {
    /// Fits the columns to `room`, and scrolls to the selected one.
    pub(super) fn lay_out(&mut self, shown: &[usize], room: usize) -> TableLayout {
        let (key, scrolling) = shown.split_at(self.key_length());
        let mut frozen: Vec<Placed> = key.iter().map(|column| self.modest(*column)).collect();
        while taken(&frozen) > room * 2 / 5 {
            match frozen.iter_mut().max_by_key(|placed| placed.width) {
                Some(widest) if widest.width > NARROWEST_KEY => widest.width -= 1,
                _ => break,
            }
        }
        let divider = if key.is_empty() { 0 } else { width(DIVIDER) };
        // The last column needs no gap after it.
        let mut left = (room + GAP).saturating_sub(taken(&frozen) + divider);
        self.rows.column.step(0, shown.len());
        self.scroll_to_selected(scrolling, left);

        let mut moving = Vec::new();
        for column in &scrolling[self.rows.first_column..] {
            let placed = self.modest(*column);
            let available = left.saturating_sub(GAP);
            let may_be_cut = moving.is_empty() || (placed.natural > placed.width && available >= NARROWEST_EXCERPT);
            if placed.width > available && !may_be_cut {
                break;
            }
            left = left.saturating_sub(placed.width + GAP);
            moving.push(Placed { width: placed.width.min(available), ..placed });
        }
        share_out(left, frozen.iter_mut().chain(&mut moving).collect());
        TableLayout { frozen, moving }
    }

    /// The column at the least width at which it reads well.
    fn modest(&mut self, column: usize) -> Placed {
        let in_page = self.rows.page.iter().map(|row| natural_width(row, column));
        let values = in_page.fold(self.rows.widths[column], usize::max).max(1);
        self.rows.widths[column] = values;
        let has_arrow = self.rows.query.sort.is_some_and(|sort| sort.column == column);
        let title = width(&self.row_columns()[column].name) + usize::from(has_arrow);
        let most = if self.rows.mismatches[column] > 0 { MODEST_IF_CHANGED } else { MODEST };
        Placed { column, width: values.min(most).max(title.min(MODEST_TITLE)), natural: values.max(title) }
    }

    /// Scrolls as little as keeps the selected column in sight, and no further than the last one needs.
    fn scroll_to_selected(&mut self, scrolling: &[usize], room: usize) {
        let Some(last) = scrolling.len().checked_sub(1) else {
            self.rows.first_column = 0;
            return;
        };
        let selected = self.rows.column.at.saturating_sub(self.key_length());
        let least = self.first_that_fits_with(&scrolling[..=selected], room);
        let most = self.first_that_fits_with(&scrolling[..=last], room);
        self.rows.first_column = self.rows.first_column.min(selected).min(most).max(least);
    }

    /// The place of the first column that is in sight when the last is at the edge.
    fn first_that_fits_with(&mut self, columns: &[usize], room: usize) -> usize {
        let mut used = 0;
        let fits = |column: &&usize| {
            used += self.modest(**column).width + GAP;
            used <= room
        };
        columns.len() - columns.iter().rev().take_while(fits).count().max(1)
    }
}

fn taken(columns: &[Placed]) -> usize {
    columns.iter().map(|placed| placed.width + GAP).sum()
}

/// Gives the spare room to the columns that are cut, evenly.
fn share_out(mut spare: usize, mut columns: Vec<&mut Placed>) {
    columns.sort_by_key(|placed| placed.natural - placed.width);
    let count = columns.len();
    for (served, placed) in columns.into_iter().enumerate() {
        let more = (placed.natural - placed.width).min(spare / (count - served));
        placed.width += more;
        spare -= more;
    }
}
