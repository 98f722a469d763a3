//! What checking rows and checking a profile both come to, so that the two word it alike.

use crate::contract::checklist::Check;
use crate::contract::{Clause, duration};
use crate::execution::rows::Spool;
use crate::model::value::time::NANOS_PER_SECOND;
use crate::model::value::{LogicalType, time};

/// What a source showed.
pub(super) struct Checked {
    pub checks: Vec<Check>,
    pub rows: u64,
    pub notes: Vec<String>,
    /// Only if they were asked for.
    pub offending_rows: Option<Spool>,
}

/// `newest` is in nanoseconds since 1970.
pub(super) fn freshness(clause: &Clause, allowed: u64, newest: Option<i128>, now: jiff::Timestamp) -> Check {
    let Some(newest) = newest else {
        return Check::new(
            clause.check(),
            &clause.columns,
            Some(false),
            format!("promises {clause}, and holds no time"),
        );
    };
    let lag = u64::try_from((now.as_nanosecond() - newest) / i128::from(NANOS_PER_SECOND)).unwrap_or(0);
    let spelled = time::spell(newest, &LogicalType::timestamp(Some("UTC")));
    let message = format!("promises {clause}; the newest value, {spelled}, is {} old", duration(lag));
    Check::new(clause.check(), &clause.columns, Some(lag <= allowed), message)
}
