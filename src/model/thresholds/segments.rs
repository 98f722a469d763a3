//! The thresholds by which differing rows are said to concentrate in a segment.

/// Fewer rows are read sooner than a sentence about them, and often share a value by mere nearness.
pub(crate) const MIN_SEGMENT_ROWS: u64 = 5;
/// A segment holds more than this share of the rows of one kind. Otherwise most of them are elsewhere.
pub(crate) const MIN_SEGMENT_SHARE: f64 = 0.5;
/// That share is this far above the value's share of all rows: all against seven in ten, or half against a fifth.
/// With millions of rows, the slightest lean is beyond chance and still no place to look.
pub(crate) const MIN_SEGMENT_EXCESS: f64 = 0.3;
/// The chance of naming any segment when the differing rows are spread at random.
pub(crate) const SEGMENT_FALSE_ALARM: f64 = 0.001;
/// Of each kind of row. A third would only narrow down what two have shown.
pub(crate) const MOST_SEGMENTS: usize = 2;
/// This many rows of a kind tell a share to within about 0.016.
pub(crate) const SEGMENT_SAMPLE_ROWS: u64 = 1000;
/// A value is counted in every differing row if its sampled share misses the thresholds by less than this, which is
/// six such errors.
pub(crate) const SEGMENT_SAMPLE_SLACK: f64 = 0.1;
