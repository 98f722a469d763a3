//! The thresholds of findings on whole columns.

/// Shares are quotients, so one that is exactly on a threshold can fall short of it by this much.
pub(crate) const EPSILON: f64 = 1e-12;

// Chance

/// The chance that two samples of one population give any statistical finding. The promise is 1 in
/// 100, and the rest is margin for the approximations in the tests.
pub(crate) const FALSE_ALARM_BUDGET: f64 = 0.005;
/// A column meets at most two tests: of its distribution, and of its outliers or its shapes.
pub(crate) const TESTS_PER_COLUMN: f64 = 2.0;
/// Fewer values than this are a handful, of which nothing statistical is claimed.
pub(crate) const MIN_SAMPLE: u64 = 10;
/// Lists as long as this are not of one length by luck, however few they are.
pub(crate) const LONG_VECTOR: u64 = 8;
/// Cells expected to hold fewer values are pooled: Cochran's condition for the chi-squared test.
pub(crate) const MIN_EXPECTED_COUNT: f64 = 5.0;

// Counts

/// A share of nulls that moves by less than a point is noise in any table that grows.
pub(crate) const NULL_SHARE_STEP: f64 = 0.01;
/// The share of distinct values falls as a table grows, so only a move of ten points is told.
pub(crate) const DISTINCT_SHARE_STEP: f64 = 0.1;

// Identifiers

/// Integers that fill this much of their range were handed out, not measured.
pub(crate) const DENSE_SHARE: f64 = 0.8;
/// Fewer integers than this can fill their range by luck.
pub(crate) const MIN_DENSE_VALUES: u64 = 10;
/// Ids that go on at more than this many times their old spacing were renumbered, not continued.
pub(crate) const MAX_ID_SPEEDUP: f64 = 4.0;

// Distributions

/// Large samples make any distance significant. This is the least Kolmogorov–Smirnov distance that matters.
pub(crate) const KS_STEP: f64 = 0.1;
/// A mean that moves by this share of itself shows in figures that are published with three digits.
pub(crate) const MEAN_STEP: f64 = 0.01;
/// Around zero, rounding alone moves a mean by any share of itself, but not by this share of the deviation.
pub(crate) const MEAN_NOISE: f64 = 1e-6;
/// The share of the old rows that may be missing from an append: late corrections, mostly.
pub(crate) const HISTORY_SLACK: f64 = 0.01;
/// An append may fill up the last old period, so only what is added below this quantile counts against it.
pub(crate) const SETTLED_QUANTILE: f64 = 0.9;

// Outliers

/// A profile proves no smaller share: its grid has a point at 1% from each end.
pub(crate) const OUTLIER_SHARE: f64 = 0.01;
/// Where more of the values lie outside the old range, the whole distribution has moved.
pub(crate) const MAX_OUTLIER_SHARE: f64 = 0.5;
/// A period that grows may skip time, but not 25 years.
pub(crate) const MAX_PAUSE_SECONDS: f64 = 25.0 * 365.0 * 86_400.0;
/// Among no more distinct values than this, a 0 is one more code and no placeholder.
pub(crate) const MAX_CODES_WITH_ZERO: u64 = 20;
/// A tail that only grew has values between the old range and its end. A placeholder has under this share of its own count there.
pub(crate) const MAX_SHARE_BESIDE_PLACEHOLDER: f64 = 0.25;

// Rescaling

/// A factor this close to 1 is noise.
pub(crate) const MIN_FACTOR_CHANGE: f64 = 1e-4;
/// The values must have moved by this many times what rounding could explain.
pub(crate) const CLEAR_OF_ROUNDING: f64 = 10.0;
/// Zeros stay under any factor, and a zone's offset may be 0 for half the year, so a quarter moving is enough.
pub(crate) const MIN_MOVED_SHARE: f64 = 0.25;
/// The factors that fit must lie within this share of one another, or the values are too coarse to name one.
pub(crate) const MAX_FACTOR_SPREAD: f64 = 0.1;
/// Two distinct values fit some factor too easily, even to the last digit.
pub(crate) const MIN_VALUES_FOR_EXACT_FACTOR: usize = 3;
/// With rounding allowed for, it takes this many to rule out luck.
pub(crate) const MIN_VALUES_FOR_ROUNDED_FACTOR: usize = 8;
/// Fewer distinct values on both sides of zero can mirror themselves by luck.
pub(crate) const MIN_VALUES_FOR_SIGN_CHANGE: usize = 20;
/// Two distributions this close are alike however large the samples, since grids alone differ by a little.
pub(crate) const NEGLIGIBLE_KS: f64 = 0.03;
/// No two time zones are further apart.
pub(crate) const MAX_ZONE_OFFSET_SECONDS: f64 = 26.0 * 3600.0;
/// Among fewer distinct times, two offsets an hour apart are no sign of summer time.
pub(crate) const MIN_TIMES_FOR_SUMMER_TIME: usize = 20;
/// The hour that autumn repeats puts a few times out of order, so only this share must have one of the two offsets.
pub(crate) const SUMMER_TIME_SHARE: f64 = 0.9;

// Labels and text

/// The population stability index from which a shift is customarily called moderate.
pub(crate) const PSI_STEP: f64 = 0.1;
/// The share that stands in for none in that index, since the logarithm of 0 has no value.
pub(crate) const PSI_FLOOR: f64 = 1e-4;
/// Integers with more distinct values than this are counts or measures, not codes.
pub(crate) const MAX_CODES: usize = 20;
/// A code repeats: there are at least this many rows for each.
pub(crate) const MIN_ROWS_PER_CODE: u64 = 4;
/// A format has changed when no more than half the values could keep their shape.
pub(crate) const MAX_SHAPE_OVERLAP: f64 = 0.5;

// Renames and swaps

/// Names this alike differ by an abbreviation or a suffix: three edits in ten letters.
pub(crate) const SIMILAR_NAME: f64 = 0.7;
/// Under a similar name, it is enough that the values are more alike than not.
pub(crate) const SIMILAR_VALUES: f64 = 0.5;
/// Under another name, the values must be this alike, and agree in their extremes or labels.
pub(crate) const NEARLY_SAME_VALUES: f64 = 0.95;
/// Columns with fewer distinct values often share their extremes, as percentages and ratings do.
pub(crate) const MIN_DISTINCT_FOR_RENAME: u64 = 20;
/// Any two flags have the same two labels.
pub(crate) const MIN_LABELS_FOR_RENAME: u64 = 3;
/// Matched rows prove a rename if this share of them agree, whatever the names. The rest may have been revised.
pub(crate) const RENAMED_ROWS_SHARE: f64 = 0.8;
/// Fractions agree within this share of themselves, since a rename often comes with another rounding.
pub(crate) const EQUAL_VALUES: f64 = 0.01;
/// Where under half the matched rows are even this close, the columns are two, however alike they look.
pub(crate) const CLOSE_VALUES: f64 = 0.1;
/// Fewer rows than this, the commonest value aside, neither prove nor refute a rename.
pub(crate) const MIN_TELLING_ROWS: usize = 3;
/// With fewer distinct values than this, two columns can have the same counts by luck.
pub(crate) const MIN_DISTINCT_FOR_SWAP: u64 = 10;
/// Where no more columns than this changed and another did not, the rows are the same and even flags prove a swap.
pub(crate) const MAX_CHANGED_BESIDE_SWAP: usize = 3;
/// Where rows came or went, a column must be this like the other's old values. Samples of one population are.
pub(crate) const SWAPPED_VALUES: f64 = 0.9;
/// Fewer matched rows than this prove no pattern.
pub(crate) const MIN_MATCHED_ROWS: u64 = 8;
