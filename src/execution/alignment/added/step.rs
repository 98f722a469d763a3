//! The greatest lasting jump in the size of a column's numbers, from the old rows into the added ones.
//!
//! Both are cut into slices of whole periods. A series' level in a slice is the median logarithm of its
//! values, and a slice's step is the median, over the series, of the move from their last level. So neither
//! the sizes of the series nor which of them report has a say. The old version's steps are the yardstick.

use super::batch::{AddedBatch, BATCH_SLICES};
use crate::execution::alignment::role::Role;
use crate::execution::alignment::statistics::{median, quantile};
use crate::execution::alignment::timeline::Series;
use crate::execution::rows::SampleColumn;
use crate::model::Step;
use crate::model::thresholds::{
    AGREEING_SHARE, LASTING_SHARE, MIN_ABRUPT_FACTOR, MIN_EARLIER_STEPS, RARE_SHARE, STEP_SPREAD,
};

/// Rows that are in no series need this many to a slice, for its median to hold still.
const SHORTEST_MIXED_SLICE: usize = 20;
const MOST_GROUPINGS: usize = 4;

pub(super) fn find(batch: &AddedBatch<'_>, column: usize) -> Option<Step> {
    if let Some(series) = batch.series() {
        return measure(batch, column, series);
    }
    let mut step = measure(batch, column, &Series::by(batch.sample, &[]))?;
    if step.size() < MIN_ABRUPT_FACTOR {
        return Some(step);
    }
    // The added rows may only be of other groups than usual, so the jump must hold within each grouping.
    let labels = (0..batch.roles.len())
        .filter(|other| *other != column && matches!(batch.roles[*other], Role::Id | Role::Label | Role::Code));
    let groupings = labels.map(|label| Series::by(batch.sample, &[label]));
    let recurring = groupings.filter(|groups| groups.old_count > 1 && groups.old_count * 3 <= batch.sample.old.rows);
    for groups in recurring.take(MOST_GROUPINGS) {
        if let Some(within) = measure(batch, column, &groups)
            && within.size().ln() < step.size().ln() / 2.0
        {
            step = within;
        }
    }
    step.agreeing_series = 0;
    if batch.timeline.is_none() {
        step.is_unprecedented = lies_outside_old_values(batch, column);
    }
    Some(step)
}

/// The same on the numbers themselves, as a multiple of the greatest earlier move. It is for columns with negative
/// values, whose logarithms mislead. Positive ones grow by ever larger amounts as a matter of course.
pub(super) fn jump_over_earlier(batch: &AddedBatch<'_>, column: usize) -> Option<f64> {
    let mut values = [&batch.sample.old, &batch.sample.new].into_iter().flat_map(|side| &side.columns[column].values);
    if batch.timeline.is_none() || !values.any(|value| value.number < 0.0) {
        return None;
    }
    let one_series = Series::by(batch.sample, &[]);
    let moves = Moves::follow(batch, column, batch.series().unwrap_or(&one_series), |number| number)?;
    let earlier = moves.comparable_sizes();
    let worst = earlier.iter().copied().fold(0.0, f64::max);
    if earlier.len() as u64 >= MIN_EARLIER_STEPS && worst > 0.0 { Some(moves.jump().size.abs() / worst) } else { None }
}

/// With no time to go by, new entries may well be small or large ones. Their median must be beyond nearly all old values.
fn lies_outside_old_values(batch: &AddedBatch<'_>, column: usize) -> bool {
    let mut old = sizes(&batch.sample.old.columns[column], &batch.history);
    let added = median(&mut sizes(&batch.sample.new.columns[column], &batch.rows));
    added < quantile(&mut old, RARE_SHARE) || added > quantile(&mut old, 1.0 - RARE_SHARE)
}

/// The logarithms of the absolute values. Zero and null have none.
fn sizes(column: &SampleColumn, rows: &[usize]) -> Vec<f64> {
    rows.iter().map(|row| column.values[*row].number.abs().ln()).filter(|size| size.is_finite()).collect()
}

/// Cuts rows that are in the order of their periods into slices of at least `length`. The last may be shorter.
fn slices<'r>(rows: &'r [usize], periods: Option<&[Option<i64>]>, length: usize) -> Vec<&'r [usize]> {
    let mut slices = Vec::new();
    let mut start = 0;
    for end in 1..=rows.len() {
        let period_ends =
            end == rows.len() || periods.is_none_or(|periods| periods[rows[end]] != periods[rows[end - 1]]);
        if period_ends && (end - start >= length || end == rows.len()) {
            slices.push(&rows[start..end]);
            start = end;
        }
    }
    slices
}

#[derive(Clone, Copy)]
struct Levels {
    last: f64,
    least: f64,
    most: f64,
}

/// How the series moved into one slice.
struct Move {
    /// The median, on the tracker's scale.
    size: f64,
    values: usize,
    series: usize,
    agreeing: usize,
    /// The series that are now at a level which they never had.
    beyond: usize,
}

/// Follows each series from slice to slice.
struct Tracker {
    levels: Vec<Option<Levels>>,
    scale: fn(f64) -> f64,
}

impl Tracker {
    /// `None` if no series of the slice was seen before.
    fn advance(&mut self, column: &SampleColumn, series_of: &[usize], rows: &[usize]) -> Option<Move> {
        let mut sizes: Vec<(usize, f64)> =
            rows.iter().map(|row| (series_of[*row], (self.scale)(column.values[*row].number))).collect();
        sizes.retain(|(series, size)| size.is_finite() && *series < self.levels.len());
        sizes.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut moves = Vec::new();
        let mut beyond = 0;
        for of_series in sizes.chunk_by(|a, b| a.0 == b.0) {
            let (series, level) = of_series[of_series.len() / 2];
            let mut levels = Levels { last: level, least: level, most: level };
            if let Some(before) = self.levels[series] {
                moves.push(level - before.last);
                beyond += usize::from(level < before.least || level > before.most);
                levels.least = level.min(before.least);
                levels.most = level.max(before.most);
            }
            self.levels[series] = Some(levels);
        }
        let size = median(&mut moves)?;
        let agreeing = moves.iter().filter(|moved| (*moved - size).abs() <= STEP_SPREAD * size.abs()).count();
        Some(Move { size, values: sizes.len(), series: moves.len(), agreeing, beyond })
    }
}

/// How a column moved from slice to slice.
struct Moves {
    earlier: Vec<Move>,
    /// Within the batch, from the greatest lasting move on.
    from_jump: Vec<Move>,
}

impl Moves {
    /// `None` if no move of the batch lasts.
    fn follow(batch: &AddedBatch<'_>, column: usize, series: &Series, scale: fn(f64) -> f64) -> Option<Self> {
        let (old, new) = (&batch.sample.old.columns[column], &batch.sample.new.columns[column]);
        let mut length = batch.rows.len().div_ceil(BATCH_SLICES);
        if batch.timeline.is_none() {
            length = batch.rows.len();
        } else if batch.series().is_none() {
            length = length.max(SHORTEST_MIXED_SLICE).min(batch.rows.len());
        }
        // The history is cut from its end, so that the slice before the batch is a full one.
        let latest_first: Vec<usize> = batch.history.iter().rev().copied().collect();
        let old_length = batch.in_old_rows(length).min(batch.history.len().div_ceil(BATCH_SLICES));
        let old_slices = slices(&latest_first, batch.timeline.map(|timeline| &timeline.old[..]), old_length);
        let new_slices = slices(&batch.rows, batch.timeline.map(|timeline| &timeline.new[..]), length);

        let mut tracker = Tracker { levels: vec![None; series.old_count], scale };
        let earlier =
            old_slices.iter().rev().filter_map(|rows| tracker.advance(old, &series.of_old_row, rows)).collect();
        let mut moves: Vec<Move> =
            new_slices.iter().filter_map(|rows| tracker.advance(new, &series.of_new_row, rows)).collect();
        let lasting = (0..moves.len()).filter(|place| lasts(&moves[*place..]));
        let place = lasting.max_by(|a, b| moves[*a].size.abs().total_cmp(&moves[*b].size.abs()))?;
        Some(Self { earlier, from_jump: moves.split_off(place) })
    }

    fn jump(&self) -> &Move {
        &self.from_jump[0]
    }

    /// Of the earlier moves. A median over a few series swings more than one over many, so it is no yardstick for that.
    fn comparable_sizes(&self) -> Vec<f64> {
        let usual_series = self.earlier.iter().map(|earlier| earlier.series).max().unwrap_or(0).min(self.jump().series);
        self.earlier
            .iter()
            .filter(|earlier| earlier.series * 2 >= usual_series)
            .map(|earlier| earlier.size.abs())
            .collect()
    }
}

fn measure(batch: &AddedBatch<'_>, column: usize, series: &Series) -> Option<Step> {
    let moves = Moves::follow(batch, column, series, |number| number.abs().ln())?;
    let (jump, earlier) = (moves.jump(), moves.comparable_sizes());
    let old = &batch.sample.old.columns[column].values;
    let negative = old.iter().filter(|value| value.number < 0.0).count();
    let positive = old.iter().filter(|value| value.number > 0.0).count();
    let mostly_agree = jump.agreeing as f64 >= AGREEING_SHARE * jump.series as f64;
    Some(Step {
        factor: jump.size.exp(),
        rows: moves.from_jump.iter().map(|later| later.values as u64).sum(),
        worst_factor: earlier.iter().copied().fold(0.0, f64::max).exp(),
        earlier_steps: earlier.len() as u64,
        agreeing_series: if mostly_agree { jump.agreeing as u64 } else { 0 },
        is_unprecedented: jump.beyond * 2 > jump.series,
        has_both_signs: negative.min(positive) as f64 > RARE_SHARE * (negative + positive) as f64,
    })
}

/// Whether the level stays where the first of these moves took it. A spike comes back.
fn lasts(moves: &[Move]) -> bool {
    let mut level = 0.0;
    let mut levels = Vec::new();
    for later in moves {
        level += later.size;
        levels.push(level * moves[0].size.signum());
    }
    quantile(&mut levels, 0.25) >= Some(LASTING_SHARE * moves[0].size.abs())
}
