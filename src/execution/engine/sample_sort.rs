//! Sample sort: a sample cuts the values into ranges of about equal counts, and each range is sorted
//! on its own.
//!
//! A range fits a core's cache, and only a few are unpacked at a time, so no second copy of a column
//! is ever held.

use super::counting_sort::{min_max, prefix_sums};

const VALUES_PER_RANGE: usize = 1 << 14;
const MOST_RANGES: usize = 1 << 12;
/// A block keeps a bound for each range, which must stay small beside its values.
const FEWEST_PER_BLOCK_AND_RANGE: usize = 8;
const SAMPLES_PER_RANGE: usize = 16;
/// So many searches run side by side, to hide the wait for each step.
const LANES: usize = 8;
/// The most values that are left to an insertion sort.
const LONGEST_INSERTION: usize = 24;

/// Cuts the values into ranges of about equal counts.
pub(super) struct Splitters {
    /// Where each range starts. Their number is a power of two, so every search takes the same steps.
    lower_bounds: Vec<u64>,
}

impl Splitters {
    /// For `count` values in `blocks` blocks. `sample` gives about as many of them as it is asked for.
    pub fn new(count: usize, blocks: usize, sample: impl FnOnce(usize) -> Vec<u64>) -> Self {
        let wanted = (count / VALUES_PER_RANGE).min(count / blocks / FEWEST_PER_BLOCK_AND_RANGE).clamp(1, MOST_RANGES);
        let ranges = 1 << wanted.ilog2();
        let mut sample = sample(ranges * SAMPLES_PER_RANGE);
        sample.sort_unstable();
        Self { lower_bounds: (0..ranges).map(|range| sample[range * sample.len() / ranges]).collect() }
    }

    pub fn ranges(&self) -> usize {
        self.lower_bounds.len()
    }

    /// Puts the items in the order of their ranges. Returns where each range starts, and then the end.
    pub fn group<T: Copy>(&self, items: &mut [T], value: impl Fn(T) -> u64) -> Vec<u32> {
        let mut ranges = Vec::with_capacity(items.len() + LANES);
        for chunk in items.chunks(LANES) {
            // A short last chunk repeats its last item.
            let values = std::array::from_fn(|lane| value(chunk[lane.min(chunk.len() - 1)]));
            ranges.extend(self.search(values).map(|range| range as u16));
        }
        ranges.truncate(items.len());

        let mut starts = vec![0; self.ranges() + 1];
        for &range in &ranges {
            starts[usize::from(range) + 1] += 1;
        }
        prefix_sums(&mut starts);

        let mut next = starts.clone();
        let ungrouped = items.to_vec();
        for (item, range) in ungrouped.into_iter().zip(ranges) {
            let place = &mut next[usize::from(range)];
            items[*place as usize] = item;
            *place += 1;
        }
        starts
    }

    /// The range of each value, by binary searches with no branch for the processor to guess wrong.
    #[inline(always)]
    fn search(&self, values: [u64; LANES]) -> [usize; LANES] {
        let mut found = [0; LANES];
        let mut step = self.ranges() / 2;
        while step > 0 {
            for (range, value) in found.iter_mut().zip(values) {
                let higher = *range + step;
                *range = std::hint::select_unpredictable(self.lower_bounds[higher] <= value, higher, *range);
            }
            step /= 2;
        }
        found
    }
}

/// Sorts the values of one range.
pub(super) fn sort_range(mut values: Vec<u64>) -> Vec<u64> {
    // Too few to be worth the bins, or too many for the cache.
    if !(LONGEST_INSERTION..=32 * VALUES_PER_RANGE).contains(&values.len()) {
        values.sort_unstable();
        return values;
    }
    let mut nearly_sorted = distribute(values);
    bubble_once(&mut nearly_sorted);
    insertion_sort(&mut nearly_sorted);
    nearly_sorted
}

/// Bucket sort. Within a narrow range, values are spread about evenly, so arithmetic puts each near
/// its place: none ends up more than [`LONGEST_INSERTION`] from it.
fn distribute(values: Vec<u64>) -> Vec<u64> {
    let (least, most) = min_max(&values);
    let spread_bits = u64::BITS - (most - least).leading_zeros();
    let bin_bits = values.len().ilog2() + 2;
    let shift = spread_bits.saturating_sub(bin_bits);
    let bin = |value: u64| ((value - least) >> shift) as usize;

    let mut next = vec![0u32; bin(most) + 2];
    for &value in &values {
        next[bin(value) + 1] += 1;
    }
    // Without a shift, the values of a bin are equal and need no sorting.
    let has_crowded_bin = shift > 0 && next.iter().max().is_some_and(|count| *count as usize > LONGEST_INSERTION);
    prefix_sums(&mut next);

    let mut binned = vec![0; values.len()];
    for value in values {
        let place = &mut next[bin(value)];
        binned[*place as usize] = value;
        *place += 1;
    }
    if has_crowded_bin {
        // Filling a bin has moved its next place to its end.
        let mut start = 0;
        for end in next {
            let end = end as usize;
            if end - start > LONGEST_INSERTION {
                binned[start..end].sort_unstable();
            }
            start = end;
        }
    }
    binned
}

/// One pass of bubble sort, without branches. Most bins hold one value or two, so this leaves the
/// insertion sort little to guess at.
fn bubble_once(values: &mut [u64]) {
    let last = values.len() - 1;
    let mut carried = values[0];
    for place in 0..last {
        let following = values[place + 1];
        values[place] = carried.min(following);
        carried = carried.max(following);
    }
    values[last] = carried;
}

fn insertion_sort(values: &mut [u64]) {
    for end in 1..values.len() {
        let value = values[end];
        let mut place = end;
        while place > 0 && values[place - 1] > value {
            values[place] = values[place - 1];
            place -= 1;
        }
        values[place] = value;
    }
}
