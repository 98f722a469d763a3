//! The samples in which segments are sought. They are drawn while the differing rows are merged, which is in the order
//! of their keys and not of the files.

use crate::execution::rows::RowKind;
use crate::execution::rows::sample::SampleRate;
use crate::model::Side;
use crate::model::thresholds::SEGMENT_SAMPLE_ROWS;
use crate::model::value::hash::mix;

pub(in crate::execution::rows) struct SegmentSample {
    /// By [`RowKind`].
    differing: [Reservoir; 3],
    /// The rate at which the identical rows were drawn.
    rate: SampleRate,
    /// Both records of rows that were paired by key. Some are equal within a tolerance, and so in no other sample.
    paired: Vec<[Vec<u8>; 2]>,
    pairs_seen: usize,
}

/// The version whose values place a row in a segment. A changed row's new value is the change, and explains nothing.
pub(super) fn telling_side(kind: RowKind) -> Side {
    if kind == RowKind::Added { Side::New } else { Side::Old }
}

impl SegmentSample {
    /// `most_rows` is how many fit in memory.
    pub fn new(rate: SampleRate, most_rows: u64) -> Self {
        let room = most_rows.min(SEGMENT_SAMPLE_ROWS) as usize;
        let differing = std::array::from_fn(|_| Reservoir { room, seen: 0, records: Vec::new() });
        Self { differing, rate, paired: Vec::new(), pairs_seen: 0 }
    }

    pub fn add_differing(&mut self, kind: RowKind, records: [&[u8]; 2]) {
        self.differing[kind as usize].add(records[telling_side(kind) as usize]);
    }

    pub fn add_paired(&mut self, records: [&[u8]; 2]) {
        if self.rate.takes_row(Side::New, 0, self.pairs_seen) {
            self.paired.push(records.map(<[u8]>::to_vec));
        }
        self.pairs_seen += 1;
    }

    pub(super) fn differing(&self, kind: RowKind) -> Vec<&[u8]> {
        self.differing[kind as usize].records.iter().map(Vec::as_slice).collect()
    }

    /// A uniform sample of the rows that are in both versions, as one of them has them.
    pub(super) fn kept<'a>(&'a self, identical: &'a [Vec<u8>], side: Side) -> Vec<&'a [u8]> {
        let paired = self.paired.iter().map(|records| &records[side as usize]);
        identical.iter().chain(paired).map(Vec::as_slice).collect()
    }
}

/// A uniform sample of a fixed size from a stream of unknown length (Vitter's algorithm R).
struct Reservoir {
    room: usize,
    seen: u64,
    records: Vec<Vec<u8>>,
}

impl Reservoir {
    fn add(&mut self, record: &[u8]) {
        self.seen += 1;
        if self.records.len() < self.room {
            self.records.push(record.to_vec());
        } else if let Some(replaced) = self.records.get_mut((mix(self.seen) % self.seen) as usize) {
            record.clone_into(replaced);
        }
    }
}
