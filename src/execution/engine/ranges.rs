//! Sorts by ranges of values, so that each step fits a core's cache and no second copy of a column
//! is ever held.

const VALUES_PER_RANGE: usize = 1 << 15;
const MOST_RANGES: usize = 1 << 12;
/// A block keeps a bound for each range, which must stay small beside its values.
const FEWEST_PER_BLOCK_AND_RANGE: usize = 8;
const SAMPLES_PER_RANGE: usize = 16;
/// So many searches run side by side, to hide the wait for each step.
const LANES: usize = 8;
const LONGEST_INSERTION: usize = 24;

/// Cuts the values into ranges of about equal counts.
pub(super) struct Splitters(Vec<u64>);

impl Splitters {
    /// `sample` gives the values at about this many even steps.
    pub fn new(count: usize, blocks: usize, sample: impl FnOnce(usize) -> Vec<u64>) -> Self {
        let wanted = (count / VALUES_PER_RANGE).min(count / blocks / FEWEST_PER_BLOCK_AND_RANGE).clamp(1, MOST_RANGES);
        let ranges = 1 << wanted.ilog2();
        let mut sample = sample(ranges * SAMPLES_PER_RANGE);
        sample.sort_unstable();
        Self((0..ranges).map(|range| sample[range * sample.len() / ranges]).collect())
    }

    pub fn ranges(&self) -> usize {
        self.0.len()
    }

    /// Puts the items in the order of their ranges. Returns where each range starts, and then the end.
    pub fn group<T: Copy>(&self, items: &mut [T], value: impl Fn(T) -> u64) -> Vec<u32> {
        let mut ranges = Vec::with_capacity(items.len() + LANES);
        for chunk in items.chunks(LANES) {
            let values: [u64; LANES] = std::array::from_fn(|lane| value(chunk[lane.min(chunk.len() - 1)]));
            let (mut found, mut step) = ([0; LANES], self.0.len() / 2);
            while step > 0 {
                for (range, value) in found.iter_mut().zip(values) {
                    *range = std::hint::select_unpredictable(self.0[*range + step] <= value, *range + step, *range);
                }
                step /= 2;
            }
            ranges.extend(found.map(|range| range as u16));
        }
        let mut next = vec![0; self.0.len() + 1];
        ranges[..items.len()].iter().for_each(|range| next[usize::from(*range) + 1] += 1);
        accumulate(&mut next);
        let (starts, ungrouped) = (next.clone(), items.to_vec());
        for (item, range) in ungrouped.into_iter().zip(ranges) {
            items[next[usize::from(range)] as usize] = item;
            next[usize::from(range)] += 1;
        }
        starts
    }
}

fn accumulate(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}

/// Within a narrow range, values are spread about evenly, so arithmetic puts each near its place.
pub(super) fn sort(mut values: Vec<u64>) -> Vec<u64> {
    if !(LONGEST_INSERTION..=16 * VALUES_PER_RANGE).contains(&values.len()) {
        values.sort_unstable();
        return values;
    }
    let (least, most) = values.iter().fold((u64::MAX, 0), |(least, most), value| (least.min(*value), most.max(*value)));
    let shift = (u64::BITS - (most - least).leading_zeros()).saturating_sub(values.len().ilog2() + 2);
    let bin = |value: u64| ((value - least) >> shift) as usize;
    let mut next = vec![0u32; bin(most) + 2];
    values.iter().for_each(|value| next[bin(*value) + 1] += 1);
    let is_crowded = shift > 0 && next.iter().max().is_some_and(|count| *count as usize > LONGEST_INSERTION);
    accumulate(&mut next);
    let mut sorted = vec![0; values.len()];
    for value in values {
        sorted[next[bin(value)] as usize] = value;
        next[bin(value)] += 1;
    }
    if is_crowded {
        let crowded =
            [0].iter().chain(&next).zip(&next).filter(|(start, end)| (*end - *start) as usize > LONGEST_INSERTION);
        crowded.for_each(|(start, end)| sorted[*start as usize..*end as usize].sort_unstable());
    }
    // Most bins hold one value or two. A pass without branches leaves insertion little to guess at.
    let (mut carried, last) = (sorted[0], sorted.len() - 1);
    for place in 0..last {
        (sorted[place], carried) = (carried.min(sorted[place + 1]), carried.max(sorted[place + 1]));
    }
    sorted[last] = carried;
    for end in 1..sorted.len() {
        let (value, mut place) = (sorted[end], end);
        while place > 0 && sorted[place - 1] > value {
            sorted[place] = sorted[place - 1];
            place -= 1;
        }
        sorted[place] = value;
    }
    sorted
}
