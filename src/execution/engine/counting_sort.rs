//! Counting sort, for numbers that lie so close together that each possible one can have a counter.

/// The least and the greatest value. For no values they are `u64::MAX` and 0, which widen no range.
#[inline]
pub(super) fn min_max(values: &[u64]) -> (u64, u64) {
    let mut least = u64::MAX;
    let mut most = 0;
    for &value in values {
        least = least.min(value);
        most = most.max(value);
    }
    (least, most)
}

/// Turns the sizes of groups into where each group ends.
pub(super) fn prefix_sums(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += *count;
        *count = total;
    }
}

/// Counts in single bytes, which keeps the counters in the cache.
pub(super) struct Counters {
    counts: Vec<u8>,
    /// An offset is listed once for each time that its counter wrapped round.
    carries: Vec<u64>,
}

impl Counters {
    pub fn new(greatest_offset: u64) -> Self {
        Self { counts: vec![0; greatest_offset as usize + 1], carries: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, offset: u64) {
        let count = &mut self.counts[offset as usize];
        *count = count.wrapping_add(1);
        if *count == 0 {
            self.carries.push(offset);
        }
    }

    /// Each offset that came, in rising order, with its count.
    pub fn into_counts(self) -> impl Iterator<Item = (u64, u64)> {
        let Self { counts, mut carries } = self;
        carries.sort_unstable_by(|a, b| b.cmp(a));
        (0..).zip(counts).filter_map(move |(offset, low_byte)| {
            let mut count = u64::from(low_byte);
            while carries.pop_if(|carry| *carry == offset).is_some() {
                count += 1 << u8::BITS;
            }
            (count > 0).then_some((offset, count))
        })
    }
}
