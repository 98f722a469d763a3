//! Times that all moved by one zone's offset, or by the two of a zone with summer time.

use std::fmt;

use crate::model::thresholds::{
    MAX_ZONE_OFFSET_SECONDS, MIN_MOVED_SHARE, MIN_TIMES_FOR_SUMMER_TIME, SUMMER_TIME_SHARE,
};

const HOUR: f64 = 3600.0;
/// Every zone's offset is a multiple of it.
const QUARTER_HOUR: f64 = 900.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct ZoneMove {
    pub seconds: f64,
    has_summer_time: bool,
}

/// `moves` are in seconds, and stand for `distinct` different times.
pub(super) fn fit(moves: &[(f64, f64)], distinct: usize) -> Option<ZoneMove> {
    let to_the_millisecond = |seconds: f64| (seconds * 1e3).round() / 1e3;
    let mut offsets: Vec<f64> = moves.iter().map(|(old, new)| to_the_millisecond(new - old)).collect();
    offsets.sort_by(f64::total_cmp);
    let (least, most) = (*offsets.first()?, *offsets.last()?);
    let share = |test: &dyn Fn(f64) -> bool| {
        offsets.iter().filter(|offset| test(**offset)).count() as f64 / offsets.len() as f64
    };

    let has_summer_time = most - least == HOUR
        && distinct >= MIN_TIMES_FOR_SUMMER_TIME
        && share(&|offset| offset == least || offset == most) >= SUMMER_TIME_SHARE;
    if (least != most && !has_summer_time) || share(&|offset| offset != 0.0) < MIN_MOVED_SHARE {
        return None;
    }
    // London differs from UTC only in summer, so where the usual offset is 0 the other one is told.
    let median = offsets[offsets.len() / 2];
    let seconds = if median == 0.0 { least + most } else { median };
    // A whole day is a date that moved, not a zone.
    let is_zone =
        seconds % QUARTER_HOUR == 0.0 && seconds % (24.0 * HOUR) != 0.0 && seconds.abs() <= MAX_ZONE_OFFSET_SECONDS;
    if is_zone { Some(ZoneMove { seconds, has_summer_time }) } else { None }
}

/// Completes "Column 'name' …".
impl fmt::Display for ZoneMove {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let direction = if self.seconds < 0.0 { "earlier" } else { "later" };
        let season = if self.has_summer_time { " (by an hour more or less in part of the year)" } else { "" };
        write!(f, "moved {} h {direction}{season}, as if its time zone had changed", self.seconds.abs() / HOUR)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(hours: impl Fn(u32) -> f64) -> Option<(f64, bool)> {
        let moves: Vec<_> =
            (0..40).map(|day| (f64::from(day) * 86_400.0, f64::from(day) * 86_400.0 + hours(day) * HOUR)).collect();
        fit(&moves, moves.len()).map(|moved| (moved.seconds, moved.has_summer_time))
    }

    #[test]
    fn real_zones_are_found_and_other_moves_are_not() {
        // Kathmandu, New York and London.
        assert_eq!(moved(|_| 5.75), Some((20_700.0, false)));
        assert_eq!(moved(|day| if day < 25 { -5.0 } else { -4.0 }), Some((-18_000.0, true)));
        assert_eq!(moved(|day| if day < 25 { 0.0 } else { 1.0 }), Some((3600.0, true)));
        assert_eq!([moved(|_| 24.0), moved(|_| 0.1), moved(|_| 30.0), moved(|day| f64::from(day % 3))], [None; 4]);
    }
}
