//! What follows the `@` in the address of a Delta table, or of an Iceberg table on Trino.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use super::query::split_query;
use super::url_parts::Scheme;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::source) enum TableVersion {
    Number(u64),
    /// The last that was committed by then.
    AsOf(Timestamp),
}

impl TableVersion {
    /// The table and the version, if the text ends in `@v12`, `@2026-01-31` or `@2026-01-31T08:00`.
    pub(super) fn split(text: &str) -> Option<(&str, Self)> {
        let (table, version) = text.rsplit_once('@')?;
        if let Some(number) = version.strip_prefix('v') {
            return Some((table, Self::Number(number.parse().ok()?)));
        }
        // A day stands for its end, so that it has the versions that a log dates on it.
        let in_utc = |time: DateTime| TimeZone::UTC.to_timestamp(time).ok();
        let time = if version.contains(':') {
            version.parse().ok().or_else(|| in_utc(version.parse().ok()?))
        } else {
            in_utc(version.parse::<Date>().ok()?.to_datetime(Time::MAX))
        };
        Some((table, Self::AsOf(time?)))
    }

    /// What follows the `://`, without the `@` and the snapshot's id or the time that may end a table's name on Trino.
    pub(super) fn split_from_trino<'a>(scheme: &Scheme<'a>) -> (&'a str, Option<Self>) {
        let by_id = || {
            let (table, id) = scheme.rest.rsplit_once('@')?;
            Some((table, Self::Number(id.parse().ok()?)))
        };
        let may_have_one = scheme.name == "trino" && split_query(scheme.rest).is_none();
        match by_id().or_else(|| Self::split(scheme.rest)) {
            Some((table, version)) if may_have_one && table.contains('#') => (table, Some(version)),
            _ => (scheme.rest, None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_a_number_a_day_or_a_time() {
        let version = |text| TableVersion::split(text).map(|(_, version)| version);
        let as_of = |time: &str| Some(TableVersion::AsOf(time.parse().unwrap()));
        assert_eq!(TableVersion::split("a@b/t@v12"), Some(("a@b/t", TableVersion::Number(12))));
        assert_eq!(version("t@2026-01-31"), as_of("2026-01-31T23:59:59.999999999Z"));
        assert_eq!(version("t@2026-01-31 08:00"), as_of("2026-01-31T08:00Z"));
        assert_eq!(version("t@2026-01-31T08:00+02:00"), as_of("2026-01-31T06:00Z"));
        assert_eq!(["me@work.csv", "t@v1.csv", "t@2026-02-30"].map(version), [None; 3]);
    }
}
