//! Joins a digest's periods into stretches that are few enough to store.
//!
//! Most cuts lie on a grid whose cells are a power of two wide. Such grids nest, so the stretches of
//! two versions can be compared at the coarser one's cuts, however far the data has grown or moved.

use super::calendar::Calendar;
use super::stretch::{Digest, Stretch};

const MOST_CELLS: u64 = 48;
/// The latest periods stay apart, since that is where the next version will differ.
const LATEST_PERIODS: usize = 8;
/// A fingerprint confirms a guess at all the rows behind it, so it should stand for several.
const FEWEST_ROWS: u64 = 5;

impl Digest {
    pub fn coarsened(&self) -> Self {
        // Cells that are mostly large enough seldom need joining, which would move cuts off the grid.
        let most_cells = (self.totals().rows / (2 * FEWEST_ROWS)).clamp(2, MOST_CELLS);
        let shift = (0..i64::BITS).find(|shift| self.cells(*shift) <= most_cells).unwrap_or(i64::BITS - 1);
        let calendar = Calendar::new(self, self);
        let first_of_latest = self.stretches.len().saturating_sub(LATEST_PERIODS);
        // Lost history shows as a hole, and only between stretches.
        let after_widest_hole = (1..self.stretches.len()).max_by_key(|index| hole(&self.stretches, *index, &calendar));

        let mut stretches: Vec<Stretch> = Vec::new();
        for (index, stretch) in self.stretches.iter().enumerate() {
            let stays_apart = index >= first_of_latest || Some(index) == after_widest_hole;
            match stretches.last_mut() {
                Some(open) if !stays_apart && open.first >> shift == stretch.first >> shift => open.extend(*stretch),
                _ => stretches.push(*stretch),
            }
        }
        join_small(&mut stretches, &calendar);
        Self { stretches, ..self.clone() }
    }

    /// How many cells that are `1 << shift` wide have rows.
    fn cells(&self, shift: u32) -> u64 {
        self.stretches.chunk_by(|a, b| a.first >> shift == b.first >> shift).count() as u64
    }
}

/// The size of the hole before a stretch that is not the first.
fn hole(stretches: &[Stretch], index: usize, calendar: &Calendar<'_>) -> u64 {
    calendar.room(stretches[index - 1].last, stretches[index].first)
}

/// Joins each stretch of too few rows to its nearer neighbour.
fn join_small(stretches: &mut Vec<Stretch>, calendar: &Calendar<'_>) {
    while stretches.len() > 1
        && let Some(small) = stretches.iter().position(|stretch| stretch.totals.rows < FEWEST_ROWS)
    {
        let is_last = small + 1 == stretches.len();
        let joins_earlier =
            is_last || (small > 0 && hole(stretches, small, calendar) < hole(stretches, small + 1, calendar));
        let later = if joins_earlier { small } else { small + 1 };
        let removed = stretches.remove(later);
        stretches[later - 1].extend(removed);
    }
}
