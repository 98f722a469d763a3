//! The thresholds by which rows are aligned, and an update is classified and judged.

// Keys

/// Panels by period, place, group and measure need four. More columns are unique by luck.
pub(crate) const MAX_KEY_COLUMNS: u32 = 4;
/// Published tables repeat a key now and then, and it is their key all the same.
pub(crate) const MAX_KEY_REPEAT_SHARE: f64 = 0.005;
/// Where fewer of the old rows are found again, the versions are two samples.
pub(crate) const MIN_FOUND_SHARE: f64 = 0.5;
/// A key under which this share of the old cells is found again ends the search: no other could do much better.
pub(crate) const CONVINCING_AGREEMENT: f64 = 0.9;
/// Keys that come this near to the best agreement are as good, and the most natural of them is taken.
pub(crate) const SAME_AGREEMENT: f64 = 0.98;
/// Under a real key, two rows keep their order of size, or their labels, three times in four.
pub(crate) const MIN_ASSOCIATION: f64 = 0.5;
/// The chance that a row counter passes for a key.
pub(crate) const KEY_SIGNIFICANCE: f64 = 0.001;
/// Fewer pairs than this seldom reach that significance, so names or equal values must do.
pub(crate) const MIN_ROWS_TO_TEST_A_KEY: usize = 20;
/// Rows that repeat more than this allows are found again in any sample of their population.
pub(crate) const MIN_DISTINCT_ROW_SHARE: f64 = 0.8;

// Periods and series

/// A row's period does not change, though a few are corrected. The time of its last edit does.
pub(crate) const MIN_STEADY_PERIOD_SHARE: f64 = 0.9;
/// A label with fewer rows than this is no series.
pub(crate) const MIN_ROWS_PER_SERIES: usize = 3;
/// In a window, at least this share of the removed rows are the oldest. The rest are corrections.
pub(crate) const DROPPED_SHARE: f64 = 0.95;
/// This share of the kept rows may be older than the start of a window: open cases that are carried on.
pub(crate) const STRAGGLER_SHARE: f64 = 0.01;
/// A window whose rows fall by more than this share has shrunk, unless it also moved far.
pub(crate) const MAX_WINDOW_SHRINKAGE: f64 = 0.2;
/// Busy periods may give way to quiet ones, with up to this many rows dropped for each that is added.
pub(crate) const MAX_DROPPED_PER_ADDED: u64 = 2;
/// Fewer rows than this in a run of lost periods are corrections.
pub(crate) const MIN_LOST_ROWS: u64 = 5;
/// Periods lost here and there, or one series, matter from this share of the old version.
pub(crate) const MIN_LOST_SHARE: f64 = 0.02;
/// The chance that rows which were removed at random look like a lost period or series.
pub(crate) const LOSS_SIGNIFICANCE: f64 = 0.001;

// Few rows

/// In a table of current events, a row is as likely to come as to go. Below this chance, too many went.
pub(crate) const TURNOVER_SIGNIFICANCE: f64 = 0.005;
/// A share of nulls among a few other rows may rise by this many standard deviations.
pub(crate) const NULL_DEVIATIONS: f64 = 3.0;
/// This many rows are no longer a few, whatever chance could do.
pub(crate) const MANY_ROWS: u64 = 30;
/// Below this chance, a small table's column that has no values left was emptied.
pub(crate) const EMPTY_SIGNIFICANCE: f64 = 0.01;

// Added rows

/// Fewer odd rows than this are slips, not a bad batch.
pub(crate) const MIN_ODD_ROWS: u64 = 5;
/// The usual rate comes from this many stretches, each as long as the batch. It is a year of months.
pub(crate) const RECENT_STRETCHES: usize = 12;
/// What under this share of the old values have is not part of the column's habits.
pub(crate) const RARE_SHARE: f64 = 0.02;
/// Entries that come together share their habits, as one country's regions do. Such lots are smaller than this.
pub(crate) const LARGE_LOT: usize = 200;
/// Nulls, zeros and odd shapes are a fault from this share of a batch on.
pub(crate) const BAD_BATCH_SHARE: f64 = 0.5;
/// They must also pass the worst earlier stretch by this much, since real rates swing more than chance allows.
pub(crate) const CLEAR_OF_HISTORY: f64 = 0.4;
/// Sentinels, respellings and copies have no innocent cause, so this share of a batch is enough.
pub(crate) const STRAY_SHARE: f64 = 0.2;
/// That this many different rows all come an even number of times has a chance of under 1 in 30,000.
pub(crate) const MIN_DOUBLED_ROWS: usize = 15;
/// A common value, or a new label, is a fault only where nearly every added row has one.
pub(crate) const WHOLE_BATCH_SHARE: f64 = 0.9;
/// A number is far out from this many times the greatest old one.
pub(crate) const FAR_OUT_FACTOR: f64 = 10.0;

// Steps in size

/// A smaller step is within what seasons and prices do.
pub(crate) const MIN_ABRUPT_FACTOR: f64 = 1.25;
/// A step is abrupt at this many times the greatest earlier one, as logarithms.
pub(crate) const CLEAR_OF_EARLIER_STEPS: f64 = 3.0;
/// Fewer earlier steps than this are no yardstick.
pub(crate) const MIN_EARLIER_STEPS: u64 = 3;
/// Three in four later values keep this share of a step that lasts.
pub(crate) const LASTING_SHARE: f64 = 0.75;
/// A series agrees with a step if its own lies within this share of it, as logarithms.
pub(crate) const STEP_SPREAD: f64 = 0.1;
/// This share of the series, or of the kept rows, must agree on a factor. The rest may have been revised.
pub(crate) const AGREEING_SHARE: f64 = 0.9;
/// This many series do not take the same step by chance.
pub(crate) const MIN_AGREEING_SERIES: u64 = 10;
/// Where they agree, a factor such as that from miles to kilometres is a change of unit.
pub(crate) const MIN_AGREED_UNIT_FACTOR: f64 = 1.5;
/// Otherwise it takes this factor, and a level that the column never had. Outbreaks and crashes stay below it.
pub(crate) const MIN_UNIT_FACTOR: f64 = 5.0;
/// From this factor on, nothing but the column's own history excuses a step. Minutes to seconds is above it.
pub(crate) const SURE_UNIT_FACTOR: f64 = 40.0;
/// A change of unit is at least this many times the greatest earlier step.
pub(crate) const UNIT_OVER_EARLIER_STEPS: f64 = 3.0;
/// The same as logarithms, which counts where the column has always been wild.
pub(crate) const UNIT_OVER_EARLIER_LOG_STEPS: f64 = 1.5;

// Kept rows

/// A factor this close to 1 is a revision. Real rebasings of price series ran from 1.001 to 1.039.
pub(crate) const MAX_REBASING: f64 = 0.05;
/// Kept values that leapt by a large factor agree on it within this share, as logarithms: a factor of 2 at 100.
pub(crate) const LEAP_SPREAD: f64 = 0.15;
/// A column has moved once this share of its kept rows differ.
pub(crate) const MOVED_SHARE: f64 = 0.25;
/// A label is mapped if this share of its rows went to one other label.
pub(crate) const MAPPED_SHARE: f64 = 0.95;
/// A mapping that touches less of the table corrects a name.
pub(crate) const MIN_RECODED_SHARE: f64 = 0.1;
/// Shuffled values have an association of about 0, and revised ones of over a half.
pub(crate) const MAX_MISJOINED_ASSOCIATION: f64 = 0.25;
/// A misjoined column still holds this share of its old values.
pub(crate) const MIN_REUSED_SHARE: f64 = 0.9;
/// Where a fresh sample would reuse no more than this, the old values themselves prove that they were moved.
pub(crate) const MAX_REUSED_BY_CHANCE: f64 = 0.6;
/// A smaller move only clears up the noise of floating point.
pub(crate) const MIN_ROUNDING: f64 = 1e-6;
/// In a snapshot, a column whose values have this Kolmogorov–Smirnov distance has left its range.
pub(crate) const LEAP_DISTANCE: f64 = 0.8;
/// That is suspect if the other measures stayed within this distance.
pub(crate) const DRIFT_DISTANCE: f64 = 0.3;
/// Values pile up on one that hardly occurred before if it gains this share of the rows.
pub(crate) const PILED_SHARE: f64 = 0.1;
/// The time of a last edit or reading moves on by less than three years. A date of birth that is overwritten moves further.
pub(crate) const MAX_CLOCK_SECONDS: f64 = 3.0 * 365.0 * 86_400.0;
/// The estimate of a factor comes from rounded values, so it is off by about this share.
pub(crate) const FACTOR_ERROR: f64 = 1e-3;
/// An update explains nothing unless this share of the kept rows was compared, or is proven equal.
pub(crate) const MIN_VERIFIED_SHARE: f64 = 0.9;
